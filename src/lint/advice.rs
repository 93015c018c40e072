//! Words for advice that would do harm in some files, if it were always put in the same way.

use super::groups::UNNAMED;
use super::patterns::has_literal_text;
use crate::analysis::Search;
use crate::harm::shut_out;
use crate::matcher::RuleId;
use crate::robots::{Group, RobotsFile};
use crate::syntax::{Key, Line};

/// To follow advice that could make a rule match nearly every URL.
pub const COVERS_THE_SITE: &str =
    "Name the paths that are meant: a '*' here would cover most of the site.";

/// The group whose lines this one is among.
pub fn group_at<'a>(file: &'a RobotsFile, line: &Line) -> Option<&'a Group> {
    let agents = file.agent_lines();
    let above = agents[..agents.partition_point(|agent| agent.line <= line.number)].last()?;
    Some(&file.groups()[above.group as usize])
}

/// How to take the line out so that no group runs into another, as the end of a sentence.
pub fn how_to_remove(file: &RobotsFile, line: &Line) -> &'static str {
    how_to_remove_among(file, line, |_| false)
}

/// The same, where the rules above it that `may_go` get that advice too.
pub fn how_to_remove_among(
    file: &RobotsFile,
    line: &Line,
    may_go: impl Fn(RuleId) -> bool,
) -> &'static str {
    let is_agent = line.record.is_some_and(|record| record.key == Key::UserAgent);
    if is_agent && group_at(file, line).is_some_and(|group| group.agents.len() == 1) {
        "remove the whole group, with its rules"
    } else if keeps_groups_apart(file, line, may_go) {
        "put an empty 'Disallow:' in its place"
    } else {
        "remove the line"
    }
}

/// Whether two groups would run together without the line and the rules above it that `may_go`.
pub fn keeps_groups_apart(file: &RobotsFile, line: &Line, may_go: impl Fn(RuleId) -> bool) -> bool {
    let Some(group) = group_at(file, line) else { return false };
    let agents = file.agents_of(group);
    let is_last_group = group.agents.end as usize == file.agent_lines().len();
    match line.record.map(|record| record.key) {
        Some(Key::UserAgent) => false,
        Some(key) if key.is_rule() => {
            let goes = |id: RuleId| {
                let number = file.rules()[id].line;
                number == line.number || (number < line.number && may_go(id))
            };
            !is_last_group && group.rules.clone().all(goes)
        }
        // Its author took it to end a group, and some parsers do.
        _ => agents[agents.len() - 1].line > line.number,
    }
}

/// Whether the line's group has a `Disallow` for every URL.
pub fn group_blocks_all(file: &RobotsFile, line: &Line) -> bool {
    let rules = file.rules();
    let blocks_all = |id| !rules[id].allow && !has_literal_text(rules.pattern(id));
    group_at(file, line).is_some_and(|group| group.rules.clone().any(blocks_all))
}

/// The command that takes crawlers' names out of a file, with the rules that were theirs alone.
pub fn unblock_command(names: &[&str]) -> String {
    format!("'robotsfile unblock FILE -a {}'", names.join(","))
}

/// Under a `*` that is shut out too, it takes a group of their own to let the crawlers in.
pub fn let_in_command(file: &RobotsFile, names: &[&str], search: &Search) -> String {
    if shut_out(&file.select(&UNNAMED).set, search).is_some() {
        format!("'robotsfile allow FILE -a {}'", names.join(","))
    } else {
        unblock_command(names)
    }
}
