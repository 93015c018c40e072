//! Paths that two rule sets decide differently.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::Search;
use super::overlaps::Overlaps;
use crate::matcher::RuleId;
use crate::robots::RuleSet;

/// An example path for each added or removed rule that changes a verdict, up to `most`.
///
/// If a path flips, the rules that decide it before and after have opposite effects. If both were
/// in both sets, the same one would win both times. So one of them was added or removed.
pub fn flips(old: &RuleSet, new: &RuleSet, most: usize, search: &Search) -> Vec<Vec<u8>> {
    flips_among(old, new, most, &|_| true, search)
}

/// Only among the paths that `admit` lets in, which must be those that some pattern does not match.
pub fn flips_among(
    old: &RuleSet,
    new: &RuleSet,
    most: usize,
    admit: &dyn Fn(&[u8]) -> bool,
    search: &Search,
) -> Vec<Vec<u8>> {
    if !search.spend(old.groups.len() + new.groups.len()) {
        return Vec::new();
    }
    let (old_rules, new_rules) = (identities(old), identities(new));
    search.spend(4 * (old_rules.len() + new_rules.len()));

    let dialect = old.file.dialect();
    let mut paths = Vec::new();
    if old.allows(None) != new.allows(None) {
        let undecided =
            |path: &[u8]| old.decide(path).allowed != new.decide(path).allowed && admit(path);
        paths.extend(search.find(dialect, &[], &undecided));
    }
    // What an edit leaves alone at either end is in both sets.
    let same = |(before, after): &(&Identity, &Identity)| before.0 == after.0;
    let start = old_rules.iter().zip(&new_rules).take_while(same).count();
    let tails = old_rules[start..].iter().rev().zip(new_rules[start..].iter().rev());
    let end = tails.take_while(same).count();

    let mut reported = HashSet::default();
    for (own, own_rules, other, other_rules) in
        [(new, &new_rules, old, &old_rules), (old, &old_rules, new, &new_rules)]
    {
        let kept = LazyCell::new(|| other_rules.iter().map(|rule| rule.0).collect::<HashSet<_>>());
        let overlaps = LazyCell::new(|| Overlaps::new(other));
        for &(identity, id) in &own_rules[start..own_rules.len() - end] {
            if paths.len() >= most || !search.spend(4) {
                return paths;
            }
            if kept.contains(&identity) {
                continue;
            }
            let Some(path) = flip_by(id, own, other, &overlaps, admit, search) else { continue };
            if reported.insert((search.winner(old, &path), search.winner(new, &path))) {
                paths.push(path);
            }
        }
    }
    paths
}

/// A rule's pattern and strength, which are all that it means, and its place.
type Identity<'a> = ((&'a [u8], u32), RuleId);

fn identities<'a>(set: &RuleSet<'a>) -> Vec<Identity<'a>> {
    let rules = set.rules();
    set.members().map(|id| ((rules.pattern(id), rules[id].strength()), id)).collect()
}

/// A path that the rule decides in its own set, and that the other set decides the other way.
fn flip_by<'a>(
    id: RuleId,
    own: &RuleSet<'a>,
    other: &RuleSet<'a>,
    overlaps: &LazyCell<Overlaps<'a>, impl FnOnce() -> Overlaps<'a>>,
    admit: &dyn Fn(&[u8]) -> bool,
    search: &Search,
) -> Option<Vec<u8>> {
    let (dialect, pattern, allow) =
        (own.file.dialect(), own.rules().pattern(id), own.rules()[id].allow);
    let decides = |path: &[u8]| admit(path) && search.winner(own, path) == Some(id);
    let flips = |path: &[u8]| {
        decides(path) && other.allows(search.winner(other, path)) != allow && !dialect.exempts(path)
    };
    search.find(dialect, &[pattern], &flips).or_else(|| {
        search.find(dialect, &[pattern], &decides)?;
        let mut overlaps = overlaps.of(pattern, !allow).take_while(|_| search.spend(1));
        overlaps.find_map(|other_id| {
            search.find(dialect, &[pattern, other.rules().pattern(other_id)], &flips)
        })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::crawlers::Agent;
    use crate::testing::{dialects, global_group, rule_lines, seeded, short_paths};

    const PATTERN: &str = "[/*][ab/*]{0,3}\\$?";

    proptest! {
        #![proptest_config(seeded(3000))]
        #[test]
        fn agree_with_brute_force(
            kept in rule_lines(PATTERN, 5),
            removed in rule_lines(PATTERN, 2),
            added in rule_lines(PATTERN, 2),
            dialect in dialects(),
        ) {
            let old = global_group(&[removed, kept.clone()].concat(), dialect);
            let new = global_group(&[kept, added].concat(), dialect);
            let (agent, search) = (Agent::unnamed(), Search::limited());
            let found = flips(&old.select(&agent).set, &new.select(&agent).set, usize::MAX, &search);
            let verdicts = |path: &Vec<u8>| {
                (old.check(path, &agent).unwrap().allowed, new.check(path, &agent).unwrap().allowed)
            };

            prop_assert!(search.is_complete());
            let directions: HashSet<_> = found.iter().map(verdicts).collect();
            prop_assert!(directions.iter().all(|(before, after)| before != after));
            for flip in short_paths().iter().map(verdicts).filter(|(before, after)| before != after) {
                prop_assert!(directions.contains(&flip));
            }
        }
    }
}
