//! Removes the rules that no parser needs.

use foldhash::{HashMap, HashSet};

use super::reason::Reason;
use crate::analysis::{RuleEffect, Search, is_within, rule_effects};
use crate::edit::comments;
use crate::edit::draft::{Draft, GroupLines};
use crate::edit::reading::{Reading, without_managed_block};
use crate::matcher::pattern::head;
use crate::robots::RobotsFile;

pub fn remove_repeated(draft: &mut Draft) -> Vec<(usize, Reason)> {
    remove(draft, &HashMap::default())
}

/// A rule goes only if it is redundant in every reading, and without Cloudflare's block too.
pub fn remove_redundant(draft: &mut Draft) -> Vec<(usize, Reason)> {
    let content = draft.content();
    let own = without_managed_block(content);
    let mut files = (own.as_deref().into_iter().chain([content]))
        .flat_map(|content| Reading::all_for(content).iter().rev().map(|one| one.parse(content)));
    // The first is the strictest, so the rules that it gives as reasons count for every parser.
    let mut redundant = files.next().map(|file| redundant_rules(&file)).unwrap_or_default();
    for file in files {
        if redundant.is_empty() {
            break;
        }
        let also = redundant_rules(&file);
        redundant.retain(|at, _| also.contains_key(at));
    }
    // A parser that reads some loose lines and not others may need a rule that opposes one.
    let rules = draft.groups.iter().flat_map(|group| &group.rules);
    let loose_effects: HashSet<_> =
        rules.filter(|&&at| draft.is_loose(at)).map(|&at| draft.is_allow(at)).collect();
    redundant.retain(|&at, _| !loose_effects.contains(&!draft.is_allow(at)));
    remove(draft, &redundant)
}

/// The rules that no verdict depends on, by the index of their line.
fn redundant_rules(file: &RobotsFile) -> HashMap<usize, Reason> {
    let rules = file.rules();
    let search = Search::limited();
    let index_of = |id: u32| rules[id].line as usize - 1;
    let mut found = HashMap::default();
    for (id, effect) in (0..).zip(rule_effects(file, &search)) {
        let reason = match effect {
            _ if rules[id].implied => continue,
            // `Allow: /` is how people say that the rest is open.
            RuleEffect::Redundant(None) if rules.pattern(id) != b"/" => Reason::ChangesNothing,
            RuleEffect::Redundant(Some(cover)) => {
                let is_whole =
                    || is_within(rules.pattern(id), rules.pattern(cover), file.dialect(), &search);
                match search.if_certain(is_whole) {
                    Some(true) => Reason::Within(index_of(cover)),
                    _ => Reason::SharedWith(index_of(cover)),
                }
            }
            _ => continue,
        };
        found.insert(index_of(id), reason);
    }
    found
}

/// Removes the redundant rules, and those that repeat one of their group.
fn remove(draft: &mut Draft, redundant: &HashMap<usize, Reason>) -> Vec<(usize, Reason)> {
    let needless = draft.groups.iter().flat_map(|group| needless_in(draft, group, redundant));
    let needless: Vec<_> = needless.collect();
    for &(at, _) in &needless {
        draft.remove(at);
    }
    for &(at, reason) in &needless {
        match reason {
            Reason::Repeats(first) if !draft.is_removed(first) => {
                comments::move_to_twin(draft, at, first)
            }
            _ => draft.keep_comments_of(at),
        }
    }
    needless
}

fn needless_in(
    draft: &Draft,
    group: &GroupLines,
    redundant: &HashMap<usize, Reason>,
) -> Vec<(usize, Reason)> {
    let (allows, disallows): (Vec<_>, Vec<_>) =
        group.rules.iter().partition(|&&at| draft.is_allow(at));
    let mut firsts = HashMap::default();
    let mut needless = Vec::new();
    for &at in group.rules.iter().filter(|&&at| !draft.is_managed(at)) {
        let first = *firsts.entry(draft.rule_identity(at)).or_insert(at);
        let opposed = if draft.is_allow(at) { &disallows } else { &allows };
        if first != at {
            needless.push((at, Reason::Repeats(first)));
        } else if let Some(&reason) = redundant.get(&at)
            && !matters_as_first_match(draft, at, reason, opposed)
        {
            needless.push((at, reason));
        }
    }
    // A group that lost its last well-formed rule would run into the next one, so its first stays.
    let is_well_formed = |at: usize| !draft.is_loose(at);
    let well_formed = group.rules.iter().filter(|&&at| is_well_formed(at)).count();
    if needless.iter().filter(|&&(at, _)| is_well_formed(at)).count() == well_formed
        && let Some(place) = needless.iter().position(|&(at, _)| is_well_formed(at))
    {
        needless.remove(place);
    }
    needless
}

/// Whether a crawler that obeys the first match would, without the rule, meet one of the `opposed`
/// before the rule that stands in for it.
fn matters_as_first_match(draft: &Draft, at: usize, reason: Reason, opposed: &[usize]) -> bool {
    let (Reason::Within(cover) | Reason::SharedWith(cover)) = reason else { return false };
    let own = head(draft.value(at));
    let below = &opposed[opposed.partition_point(|&other| other < at)..];
    below.iter().take_while(|&&other| other < cover).any(|&other| {
        let theirs = head(draft.value(other));
        own.starts_with(theirs) || theirs.starts_with(own)
    })
}
