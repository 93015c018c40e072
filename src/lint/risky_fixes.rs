//! Takes back the fixes that would shut a search crawler out of the whole site.

use super::advice::how_to_remove;
use super::finding::Place;
use super::groups::{BINGBOT, GOOGLEBOT};
use super::patterns::has_literal_text;
use super::{Finding, Fix};
use crate::analysis::Search;
use crate::crawlers::Agent;
use crate::edit::splice;
use crate::harm::shut_out;
use crate::robots::RobotsFile;
use crate::syntax::{AgentValue, Key, Line, Lines, contains, listed};

/// Each trial parses the file again. A fix that cannot be tried is not offered.
const MAX_PARSED_BYTES: usize = 8 << 20;

pub fn withhold(file: &RobotsFile, findings: &mut [Finding]) {
    let content = file.content();
    let search = Search::limited();
    let mut parsed_bytes = 0;
    for finding in findings {
        // A risky fix is taken off its finding, and put back only if the trial clears it.
        let is_risky = |fix: &mut Fix| !fix.safe && may_shut_out(content, finding.place, fix);
        let Some(fix) = finding.note.fix.take_if(is_risky) else { continue };
        parsed_bytes += content.len();
        if parsed_bytes > MAX_PARSED_BYTES.max(content.len()) {
            continue;
        }
        let fixed = file.edited(&splice(content, [&fix.edit]).unwrap_or_default());
        let shut_out = newly_shut_out(file, &fixed, &search);
        if !shut_out.is_empty() {
            let line =
                finding.place.map(|place| Line::at(content, place.whole_line.start, place.line));
            // The fix for a list of names puts each on a line of its own.
            let splits_names = contains(&fix.edit.replacement, "User-agent: ");
            let remedy = match line {
                _ if splits_names && fix.edit.span.is_empty() => "leave this group as it is",
                _ if splits_names => "leave that name out",
                Some(line) => how_to_remove(file, &line),
                None => "remove the line",
            };
            let names = listed(&shut_out);
            finding.note.help += &format!(
                " But that would shut {names} out of the whole site: if that is not meant, {remedy}."
            );
        } else if search.is_complete() {
            finding.note.fix = Some(fix);
        }
    }
}

/// The search crawlers that the new file shuts out of the whole site, and the old one does not.
fn newly_shut_out(old: &RobotsFile, new: &RobotsFile, search: &Search) -> Vec<&'static str> {
    let is_shut_out =
        |file: &RobotsFile, agent: &Agent| shut_out(&file.select(agent).set, search).is_some();
    search_agents()
        .filter(|agent| is_shut_out(new, agent) && !is_shut_out(old, agent))
        .filter_map(|agent| Some(agent.crawler?.name))
        .collect()
}

fn search_agents() -> impl Iterator<Item = &'static Agent> {
    [&*GOOGLEBOT, &*BINGBOT].into_iter()
}

/// Whether the mended line could name a search crawler, or is a rule for every URL.
fn may_shut_out(content: &[u8], place: Option<Place>, fix: &Fix) -> bool {
    let edit = fix.edit.span;
    let line = place.map_or(edit, |place| place.whole_line);
    let before = &content[line.start.min(edit.start)..edit.start];
    let after = &content[edit.end..line.end.max(edit.end)];
    let text = [before, &fix.edit.replacement, after].concat();
    Lines::new(&text).filter_map(|line| line.record).any(|record| {
        let value = AgentValue(record.value.of(&text));
        let answers = |agent: &Agent| {
            agent.aliases.iter().any(|alias| alias.name.eq_ignore_ascii_case(value.token()))
        };
        match record.key {
            Key::UserAgent => search_agents().any(answers),
            Key::Disallow => !value.0.is_empty() && !has_literal_text(value.0),
            _ => false,
        }
    })
}
