//! Crawlers that have several groups, and what the other checks of groups share.

use std::cell::LazyCell;
use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt, HashSet};
use smallvec::SmallVec;

use super::finding::note;
use super::report::Report;
use super::{Check, Severity};
use crate::crawlers::{Agent, find};
use crate::robots::{AgentLine, Group, RobotsFile};
use crate::syntax::{excerpt, managed_lines};

pub const CHECKS: &[&Check] = &[&REPEATED];

const REPEATED: Check = Check {
    code: "repeated-group",
    severity: Severity::Info,
    explanation: "Google merges all groups that name a crawler, but some crawlers read only the \
        first. It is no finding if the later group adds nothing, or if the first is in the block \
        that Cloudflare manages.",
    example: "User-agent: *\nDisallow: /cart/\n\nUser-agent: *\nDisallow: /drafts/\n",
    mended: "User-agent: *\nDisallow: /cart/\nDisallow: /drafts/\n",
};

pub static GOOGLEBOT: LazyLock<Agent> = LazyLock::new(|| Agent::named("Googlebot"));
pub static BINGBOT: LazyLock<Agent> = LazyLock::new(|| Agent::named("bingbot"));
pub static UNNAMED: LazyLock<Agent> = LazyLock::new(Agent::unnamed);

/// Reports, for each group, the first of its names that an earlier group has too.
pub fn check_repeated(report: &mut Report) {
    let file = report.file;
    if file.groups().len() < 2 {
        return;
    }
    let managed = LazyCell::new({
        let content = report.content;
        move || managed_lines(content)
    });
    let mut first_mentions = HashMap::<_, &AgentLine>::with_capacity(file.agent_lines().len());
    for group in file.groups() {
        let mut repeat = None;
        for agent in file.agents_of(group) {
            let name = name_of(file, agent);
            if name.is_empty() {
                continue;
            }
            let first = *first_mentions.entry(name).or_insert(agent);
            if repeat.is_none()
                && first.group != agent.group
                && adds_rules(report, &file.groups()[first.group as usize], group)
                && !managed.contains(&first.line)
            {
                repeat = Some((agent, first));
            }
        }
        let Some((agent, first)) = repeat else { continue };
        let line = report.line(agent.line);
        report.add(&REPEATED, &line, line.text, || {
            let name = excerpt(&name_of(file, agent));
            let message = format!("'{name}' already has a group, on line {}", first.line);
            note(message, "Keep a crawler's rules in one group.")
        });
    }
}

/// Whether a crawler that stops at the first group misses anything in the later one.
fn adds_rules(report: &Report, first: &Group, later: &Group) -> bool {
    if !report.search.spend(first.rules.len() + later.rules.len()) {
        return false;
    }
    let rules = report.file.rules();
    let rule = |id| (rules[id].allow, rules.pattern(id));
    let known: HashSet<_> = first.rules.clone().map(rule).collect();
    later.rules.clone().any(|id| !known.contains(&rule(id)))
}

pub fn name_of(file: &RobotsFile, line: &AgentLine) -> SmallVec<[u8; 32]> {
    let value = file.agent_value(line);
    let mut name = SmallVec::from_slice(if value.is_global() { b"*" } else { value.whole() });
    name.make_ascii_lowercase();
    name
}

/// How much a mistake in a crawler's rules matters. The most important comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Googlebot,
    Global,
    Search,
    Ai,
    Minor,
}

pub fn importance(file: &RobotsFile, line: &AgentLine) -> Importance {
    let value = file.agent_value(line);
    match find(value.whole()) {
        Some(crawler) if crawler.name == "Googlebot" => Importance::Googlebot,
        _ if value.is_global() => Importance::Global,
        Some(crawler) if crawler.is_in("search") || crawler.name == "Yandex" => Importance::Search,
        Some(crawler) if crawler.is_in("ai") && crawler.purpose != "control-token" => {
            Importance::Ai
        }
        _ => Importance::Minor,
    }
}

pub fn by_importance<'a>(file: &RobotsFile, lines: &'a [AgentLine]) -> Vec<&'a AgentLine> {
    let mut lines: Vec<_> = lines.iter().collect();
    lines.sort_by_cached_key(|line| importance(file, line));
    lines
}
