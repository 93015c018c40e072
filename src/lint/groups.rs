//! Groups that hold other agents or rules than they seem to.

use foldhash::{HashMap, HashSet};

use super::finding::note;
use super::reach::site_block;
use super::report::{Report, cite};
use super::{Check, Severity};
use crate::analysis::{Access, Search, flips};
use crate::crawlers::{Agent, Via, find};
use crate::matcher::RuleId;
use crate::robots::{AgentLine, RobotsFile, RuleSet, Selection, answers_to};
use crate::syntax::{Key, Line, Span, excerpt, starts_with_ignore_case, trim};

pub const CHECKS: &[&Check] = &[&MERGED, &DROPS_GLOBAL, &REPEATED];

pub const MERGED: Check = Check {
    code: "merged-groups",
    severity: Severity::Error,
    explanation: "Only `Allow` or `Disallow` ends a run of `User-agent` lines. `Crawl-delay`, \
        `Sitemap` and blank lines do not, so the agents above them get the rules below. It is info \
        when no verdict depends on it.",
    example: "User-agent: bingbot\nCrawl-delay: 5\n\nUser-agent: GPTBot\nDisallow: /drafts/\n",
    mended: "User-agent: bingbot\nCrawl-delay: 5\nDisallow:\n\nUser-agent: GPTBot\nDisallow: /drafts/\n",
};

const DROPS_GLOBAL: Check = Check {
    code: "group-drops-global-rules",
    severity: Severity::Warning,
    explanation: "A crawler that has a group of its own ignores the `*` group, so it may fetch what \
        that group blocks. It is info unless the crawler is one of search or AI. A file that blocks everything for `*` and lets some in by name is not a \
        finding, nor is an `Allow` that outranks the `*` rule.",
    example: "User-agent: *\nDisallow: /cart/\n\nUser-agent: Googlebot\nDisallow: /drafts/\n",
    mended: "User-agent: *\nDisallow: /cart/\n\nUser-agent: Googlebot\nDisallow: /drafts/\nDisallow: /cart/\n",
};

const REPEATED: Check = Check {
    code: "repeated-group",
    severity: Severity::Info,
    explanation: "Google merges all groups that name a crawler, but some crawlers read only the \
        first.",
    example: "User-agent: *\nDisallow: /cart/\n\nUser-agent: *\nDisallow: /drafts/\n",
    mended: "User-agent: *\nDisallow: /cart/\nDisallow: /drafts/\n",
};

pub fn check(report: &mut Report) {
    (0..report.file.groups().len()).for_each(|group| check_merged(report, group));
    check_repeated(report);
    check_dropped_rules(report);
}

fn name_of(file: &RobotsFile, line: &AgentLine) -> Vec<u8> {
    let value = file.agent_value(line);
    if value.is_global() { b"*".to_vec() } else { value.whole().to_ascii_lowercase() }
}

/// The last record between each two agents of a group, with how many agents stand above it.
fn dividers(report: &Report, agents: &[AgentLine]) -> Vec<(Line, usize)> {
    let file = report.file;
    let divider = |above: usize| {
        let between = (agents[above - 1].line + 1..agents[above].line)
            .rev()
            .map(|number| report.line(number));
        let mut records = between.clone().filter(|line| {
            line.record.is_some_and(|record| record.has_colon || record.key != Key::Unknown)
        });
        // Blank lines in a list of named crawlers are mere layout. But `*` needs no company, and
        // a rule that is commented out once ended a group.
        let is_global = file.agent_value(&agents[above - 1]).is_global();
        let has_gap = || between.clone().any(|line| is_global || hides_rule(report.content, &line));
        Some((
            records.next().or_else(|| has_gap().then(|| report.line(agents[above - 1].line)))?,
            above,
        ))
    };
    (1..agents.len()).filter_map(divider).collect()
}

fn hides_rule(content: &[u8], line: &Line) -> bool {
    let comment = trim(line.whole.of(content));
    let text = trim(&comment[comment.iter().take_while(|&&byte| byte == b'#').count()..]);
    ["disallow:", "allow:"].iter().any(|key| starts_with_ignore_case(text, key))
}

/// The line that seems to end the crawler's group above the rule, and does not.
pub fn merge_behind(report: &Report, selection: &Selection, rule: RuleId) -> Option<u32> {
    let (file, alias) = (report.file, selection.alias?);
    let agents = file.agents_of(file.groups().iter().find(|group| group.rules.contains(&rule))?);
    let (divider, above) = dividers(report, agents).pop()?;
    let names_it = |line: &AgentLine| answers_to(file.agent_value(line), alias).is_some();
    (!agents[above..].iter().any(names_it)).then_some(divider.number)
}

/// How much a mistake in a line's rules matters, the most first.
fn importance(file: &RobotsFile, line: &AgentLine) -> u8 {
    let value = file.agent_value(line);
    match find(value.whole()) {
        Some(crawler) if crawler.name == "Googlebot" => 0,
        _ if value.is_global() => 1,
        Some(crawler) if crawler.is_in("search") || crawler.name == "Yandex" => 2,
        Some(crawler) if crawler.is_in("ai") && crawler.purpose != "control-token" => 3,
        _ => MINOR,
    }
}

const MINOR: u8 = 4;

fn by_importance<'a>(file: &RobotsFile, lines: &'a [AgentLine]) -> Vec<&'a AgentLine> {
    let mut lines: Vec<_> = lines.iter().collect();
    lines.sort_by_cached_key(|line| importance(file, line));
    lines
}

fn check_merged(report: &mut Report, number: usize) {
    let (file, search) = (report.file, report.search.clone());
    let agents = file.agents_of(&file.groups()[number]);
    let dividers = dividers(report, agents);
    let Some(&(divider, above)) = dividers.last() else { return };

    let below: HashSet<_> = agents[above..].iter().map(|line| name_of(file, line)).collect();
    let mut tried = HashSet::default();
    let affected = by_importance(file, &agents[..above])
        .into_iter()
        .filter(|line| !below.contains(&name_of(file, line)))
        .find_map(|line| {
            let value = file.agent_value(line);
            let agent = Agent::parse(value.whole())
                .ok()
                .filter(|agent| value.is_global() || *agent.name != *b"*")?;
            let merged = file.select(&agent).set;
            (tried.insert(merged.identity()) && search.spend(merged.groups.len())).then_some(())?;
            let own_groups: Vec<_> =
                merged.groups.iter().copied().filter(|&group| group as usize != number).collect();
            let path = flips(&file.rule_set(&own_groups), &merged, 1, &search).pop()?;
            let shuts_out = site_block(&merged, &search).map(|(rule, _)| rule);
            let rule = merged.decide(&path).rule?;
            Some((
                line,
                rule,
                if shuts_out == Some(rule) { b"the whole site".to_vec() } else { path },
            ))
        });

    let severity = if affected.is_some() { Severity::Error } else { Severity::Info };
    let (newline, content) = (report.newline(), report.content);
    report.add_as(&MERGED, severity, Some((&divider, divider.text)), || {
        let key = match divider.record.filter(|record| record.key != Key::UserAgent) {
            Some(record) => excerpt(record.key_span.of(content)),
            None => "a gap".to_owned(),
        };
        let effect = match &affected {
            Some((line, rule, path)) => format!(
                "'{}' on line {} also gets {}, which {} {}",
                excerpt(file.agent_value(line).0),
                line.line,
                cite(file, *rule),
                if file.rules()[*rule].allow { "allows" } else { "blocks" },
                excerpt(path),
            ),
            None => "the agents above and below it form one, though no verdict depends on that"
                .to_owned(),
        };
        let (mut span, mut split) =
            (Span { start: dividers[0].0.whole.end, end: dividers[0].0.whole.end }, Vec::new());
        for (line, _) in &dividers {
            split.extend([&content[span.end..line.whole.end], newline, b"Disallow:"].concat());
            span.end = line.whole.end;
        }
        note(
            format!("{key} does not end a group, so {effect}"),
            "Add an empty 'Disallow:' after this line to end the group.",
        )
        .fix("end the group", span, split)
    });
}

fn check_repeated(report: &mut Report) {
    let file = report.file;
    let mut firsts = HashMap::<_, &AgentLine>::default();
    for group in file.groups() {
        let mut repeats = file.agents_of(group).iter().filter_map(|agent| {
            let name = Some(name_of(file, agent)).filter(|name| !name.is_empty())?;
            let first = *firsts.entry(name).or_insert(agent);
            (first.group != agent.group).then_some((agent, first))
        });
        let Some((agent, first)) = repeats.next() else { continue };
        // The rest of the group's names must still be entered in `firsts`.
        repeats.for_each(drop);
        let line = report.line(agent.line);
        report.add(&REPEATED, &line, line.text, || {
            let message = format!(
                "'{}' already has a group, on line {}",
                excerpt(&name_of(file, agent)),
                first.line
            );
            note(message, "Keep a crawler's rules in one group.")
        });
    }
}

fn check_dropped_rules(report: &mut Report) {
    let (file, search, unnamed) = (report.file, report.search.clone(), Agent::unnamed());
    let (rules, global) = (file.rules(), file.select(&unnamed).set);
    if file.groups().len() < 2
        || global.members().next().is_none()
        || site_block(&global, &search).is_some()
    {
        return;
    }
    let sound: Vec<_> = global.members().filter(|&id| !report.is_faulty(rules[id].line)).collect();
    let (mut tried, mut reported) = (HashSet::from_iter([global.identity()]), HashSet::default());
    for line in by_importance(file, file.agent_lines()) {
        let Ok(agent) = Agent::parse(file.agent_value(line).whole()) else { continue };
        let obeys_global = agent.aliases.iter().any(|alias| alias.via == Via::Global);
        let own = file.select(&agent).set;
        // A value that is no bare name may be read as that of another group's crawler.
        if !obeys_global
            || !own.groups.contains(&line.group)
            || reported.contains(&line.group)
            || !tried.insert(own.identity())
            || Access::within(&own, &search) == Access::None
        {
            continue;
        }
        let candidates =
            || sound.iter().copied().take_while(|&id| search.spend(rules.pattern(id).len()));
        let example = |id| Some((id, dropped_path(id, &global, &own, &search)?));
        let Some((rule, path)) = candidates().filter(|&id| !rules[id].allow).find_map(example)
        else {
            continue;
        };
        reported.insert(line.group);
        let (agent_line, newline) = (report.line(line.line), report.newline());
        let last = last_line_of(report, line.group);
        let severity =
            if importance(file, line) < MINOR { Severity::Warning } else { Severity::Info };
        report.add_as(&DROPS_GLOBAL, severity, Some((&agent_line, agent_line.text)), || {
            let message = format!(
                "{} obeys only its own group, so it may fetch {}, which {} blocks for others",
                excerpt(&agent.name),
                excerpt(&path),
                cite(file, rule)
            );
            let written =
                candidates().filter(|&id| !rules[id].implied && rules.pattern(id) != b"/");
            let lines = written.filter_map(example).flat_map(|(id, _)| [newline, rules.text(id)]);
            let end = Span { start: last.whole.end, end: last.whole.end };
            let note = note(message, "Repeat the '*' rules that this crawler is to obey.");
            // Such a group is how a site lets link previews and the like past its rules.
            if severity == Severity::Info && own.members().all(|id| rules[id].allow) {
                return note;
            }
            note.fix("repeat the '*' rules", end, lines.collect::<Vec<_>>().concat())
        });
    }
}

/// A path that the global rule decides, that the crawler may fetch, and that the rule would decide
/// for the crawler too if it were repeated.
fn dropped_path(id: RuleId, global: &RuleSet, own: &RuleSet, search: &Search) -> Option<Vec<u8>> {
    let rules = global.rules();
    let gives_way =
        |rule: RuleId| rules[rule].allow && rules[rule].strength() < rules[id].strength();
    let is_unheeded = |path: &[u8]| {
        search.winner(own, path).is_none_or(gives_way) && search.winner(global, path) == Some(id)
    };
    search.find(global.file.dialect(), &[rules.pattern(id)], &is_unheeded)
}

/// The group's last rule, even an empty one, or else its last agent.
fn last_line_of(report: &Report, group: u32) -> Line {
    let file = report.file;
    let group = &file.groups()[group as usize];
    let last_agent = file.agent_lines()[group.agents.end as usize - 1].line;
    let last =
        report.line(group.rules.clone().next_back().map_or(last_agent, |id| file.rules()[id].line));
    let next =
        |line: &Line| (line.next < report.content.len()).then(|| report.line(line.number + 1));
    let key = |line: &Line| line.record.map_or(Key::Unknown, |record| record.key);
    let rest =
        std::iter::successors(next(&last), next).take_while(|line| key(line) != Key::UserAgent);
    rest.filter(|line| key(line).is_rule()).last().unwrap_or(last)
}
