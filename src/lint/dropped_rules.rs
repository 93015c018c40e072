//! Groups that let a crawler past the `*` rules, which it no longer reads.

use foldhash::HashSet;

use super::finding::{insertion_at, note};
use super::groups::{Importance, UNNAMED, by_importance, importance};
use super::report::{Report, cite};
use super::{Check, Severity};
use crate::analysis::{Access, Search};
use crate::crawlers::{Agent, Via};
use crate::harm::{Audience, PageFileGuesser, shut_out};
use crate::matcher::RuleId;
use crate::robots::RuleSet;
use crate::syntax::{Key, Line, excerpt};

pub const CHECKS: &[&Check] = &[&DROPS_GLOBAL];

const DROPS_GLOBAL: Check = Check {
    code: "group-drops-global-rules",
    severity: Severity::Warning,
    explanation: "A crawler that has a group of its own ignores the `*` group, so it may fetch what \
        that group blocks. It is info unless the crawler brings visits, as search and AI search do, and also if the \
        group repeats most of the `*` rules. A file that blocks everything for `*` and lets some in \
        by name is not a finding. Nor is an `Allow` that outranks the `*` rule, or a group that only \
        lets in a crawler of another kind, such as Twitterbot.",
    example: "User-agent: *\nDisallow: /cart/\n\nUser-agent: Googlebot\nDisallow: /drafts/\n",
    mended: "User-agent: *\nDisallow: /cart/\n\nUser-agent: Googlebot\nDisallow: /drafts/\nDisallow: /cart/\n",
};

pub fn check(report: &mut Report) {
    let file = report.file;
    let rules = file.rules();
    let search = report.search.clone();
    let global = file.select(&UNNAMED).set;
    if file.groups().len() < 2
        || global.members().next().is_none()
        || shut_out(&global, &search).is_some()
    {
        return;
    }
    // A group of its own may be there just to let a crawler at the files that pages need.
    let page_files = PageFileGuesser::new(&global);
    let blocks_page_files = |id: RuleId| {
        !rules[id].allow && page_files.blocked_by(id, &search).is_some_and(|files| files.is_certain)
    };
    let is_sound = |&id: &RuleId| !report.is_faulty(rules[id].line) && !blocks_page_files(id);
    let faultless: Vec<_> = global.members().filter(is_sound).collect();
    let mut tried_sets = HashSet::from_iter([global.identity()]);
    let mut reported_groups = HashSet::default();
    for agent_line in by_importance(file, file.agent_lines()) {
        // Sites use a group that only allows to let link previews, ads and the like past the rules.
        let is_minor = importance(file, agent_line) == Importance::Minor;
        let mut group_rules = file.groups()[agent_line.group as usize].rules.clone();
        if is_minor && group_rules.all(|id| rules[id].allow) {
            continue;
        }
        let Ok(agent) = Agent::of_line(file.agent_value(agent_line).whole()) else { continue };
        let obeys_global = agent.aliases.iter().any(|alias| alias.via == Via::Global);
        let own = file.select(&agent).set;
        // A value that is not a bare name may be read as the name of another group's crawler.
        let obeys_this_group = own.groups.contains(&agent_line.group);
        if !obeys_global
            || !obeys_this_group
            || reported_groups.contains(&agent_line.group)
            || !tried_sets.insert(own.identity())
            || Access::within(&own, &search) == Access::None
        {
            continue;
        }
        let comparison = Comparison { global, own, candidates: &faultless, search: &search };
        let Some((rule, path)) = comparison.first_dropped_disallow() else { continue };
        reported_groups.insert(agent_line.group);

        // A minor crawler joins the warning for a more important one, if there is one.
        let is_warning = if is_minor || !Audience::of(&agent).has_value() {
            report.has_any(&DROPS_GLOBAL)
        } else {
            !comparison.repeats_most()
        };
        let severity = if is_warning { Severity::Warning } else { Severity::Info };
        let line = report.line(agent_line.line);
        let group_end = insertion_at(last_line_of(report, agent_line.group).whole.end);
        let newline = report.newline();
        report.add_folded(&DROPS_GLOBAL, severity, &line, line.text, || {
            let message = format!(
                "{} obeys only its own group, so it may fetch {}, which {} blocks for others",
                excerpt(&agent.name),
                excerpt(&path),
                cite(file, rule)
            );
            note(message, "Repeat the '*' rules that this crawler is to obey.").fix(
                "repeat the '*' rules",
                group_end,
                comparison.lines_to_repeat(newline),
            )
        });
    }
}

/// Compares the `*` rules with the rules that a crawler obeys instead.
struct Comparison<'a> {
    global: RuleSet<'a>,
    own: RuleSet<'a>,
    /// The `*` rules that have no fault of their own.
    candidates: &'a [RuleId],
    search: &'a Search,
}

impl Comparison<'_> {
    /// The first `*` rule that blocks a path which the crawler may fetch, and that path.
    fn first_dropped_disallow(&self) -> Option<(RuleId, Vec<u8>)> {
        let rules = self.global.rules();
        self.candidates_within_limit()
            .filter(|&id| !rules[id].allow)
            .find_map(|id| Some((id, self.dropped_path(id)?)))
    }

    /// Whether the crawler's rules repeat most of the `*` group's `Disallow`s. Their author then
    /// knows how groups work, and may have left the rest out on purpose.
    fn repeats_most(&self) -> bool {
        let rules = self.global.rules();
        let disallows = |set: &RuleSet| -> HashSet<_> {
            let members = set.members().take_while(|_| self.search.spend(4));
            members.filter(|&id| !rules[id].allow).map(|id| rules.pattern(id)).collect()
        };
        let global = disallows(&self.global);
        2 * global.intersection(&disallows(&self.own)).count() > global.len()
    }

    /// The text of each dropped rule, with a line end before it.
    fn lines_to_repeat(&self, newline: &[u8]) -> Vec<u8> {
        let rules = self.global.rules();
        let mut lines = Vec::new();
        for id in self.candidates_within_limit() {
            if !rules[id].implied && rules.pattern(id) != b"/" && self.dropped_path(id).is_some() {
                lines.extend_from_slice(newline);
                lines.extend_from_slice(rules.text(id));
            }
        }
        lines
    }

    fn candidates_within_limit(&self) -> impl Iterator<Item = RuleId> {
        let rules = self.global.rules();
        self.candidates
            .iter()
            .copied()
            .take_while(move |&id| self.search.spend(rules.pattern(id).len()))
    }

    /// A path that the global rule decides, that the crawler may fetch, and that the rule would
    /// decide for the crawler too if it were repeated.
    fn dropped_path(&self, id: RuleId) -> Option<Vec<u8>> {
        let rules = self.global.rules();
        let is_weaker_allow =
            |rule: RuleId| rules[rule].allow && rules[rule].strength() < rules[id].strength();
        let is_dropped = |path: &[u8]| {
            self.search.winner(&self.own, path).is_none_or(is_weaker_allow)
                && self.search.winner(&self.global, path) == Some(id)
        };
        self.search.find(self.global.file.dialect(), &[rules.pattern(id)], &is_dropped)
    }
}

/// The group's last rule, even an empty one, or else its last agent.
fn last_line_of(report: &Report, group: u32) -> Line {
    let file = report.file;
    let group = &file.groups()[group as usize];
    let mut last = match group.rules.clone().next_back() {
        Some(id) => report.line(file.rules()[id].line),
        None => report.line(file.agent_lines()[group.agents.end as usize - 1].line),
    };
    // Empty rules are not stored, so they have to be looked for in the text.
    let mut line = last;
    while line.next < report.content.len() {
        line = report.line(line.number + 1);
        match line.record.map(|record| record.key) {
            Some(Key::UserAgent) => break,
            Some(key) if key.is_rule() => last = line,
            _ => {}
        }
    }
    last
}
