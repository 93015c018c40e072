//! Which rules never decide a URL, and which can go without changing a verdict.

use std::cell::OnceCell;

use super::Search;
use super::rivals::Rivals;
use crate::matcher::RuleId;
use crate::robots::{RobotsFile, RuleSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It changes some verdict, or there is no telling: no crawler obeys it, or work ran out.
    Needed,
    /// No real URL matches it.
    Unmatchable,
    /// Wherever it matches, a rule of the opposite effect outranks it, such as this one.
    Beaten(RuleId),
    /// Without it, its URLs get the same verdict: from this rule, or from none.
    Redundant(Option<RuleId>),
}

/// The fate of each rule. All that are not needed can go together.
pub fn fates(file: &RobotsFile, search: &Search) -> Vec<Fate> {
    let sets: Vec<_> = file.rule_sets().map(|set| (set, OnceCell::new())).collect();
    let mut sets_of_group = vec![Vec::new(); file.groups().len()];
    for entry in &sets {
        entry.0.groups.iter().for_each(|&group| sets_of_group[group as usize].push(entry));
    }

    let rules = file.rules();
    let mut fates = vec![Fate::Needed; rules.count() as usize];
    // From the end, so that of two rules that stand in for each other the first one stays.
    let obeyed = file.groups().iter().zip(sets_of_group).filter(|(_, sets)| !sets.is_empty());
    for (group, sets) in obeyed.rev() {
        for id in group.rules.clone().rev() {
            let fate_in_all = || {
                let mut all = Fate::Unmatchable;
                for (set, rivals) in &sets {
                    match (all, fate_in(id, set, rivals, &fates, search)) {
                        (_, Fate::Needed) => return Fate::Needed,
                        (Fate::Redundant(_), _) | (_, Fate::Unmatchable) => {}
                        (_, fate) => all = fate,
                    }
                }
                all
            };
            // An index page's line stays for as long as the folder rule that it implies does.
            let implied = Some(id + 1).filter(|&next| next < rules.count() && rules[next].implied);
            if implied.is_some_and(|next| fates[next as usize] == Fate::Needed) {
                continue;
            }
            fates[id as usize] = search.if_certain(fate_in_all).unwrap_or(Fate::Needed);
        }
    }
    fates
}

fn fate_in<'a>(
    id: RuleId,
    set: &RuleSet<'a>,
    rivals: &OnceCell<Rivals<'a>>,
    fates: &[Fate],
    search: &Search,
) -> Fate {
    if !search.spend(1) {
        return Fate::Needed;
    }
    let (rules, dialect) = (set.rules(), set.file.dialect());
    let (pattern, allow) = (rules.pattern(id), rules[id].allow);
    let stays = |rule: RuleId| fates[rule as usize] == Fate::Needed;
    let heir = |path: &[u8]| search.winner_among(set, path, |rule| rule != id && stays(rule));
    let outranks =
        |heir: Option<RuleId>| heir.is_some_and(|heir| rules.rank(heir) > rules.rank(id));
    let matches = |path: &[u8]| crate::matcher::pattern::matches(pattern, path);
    let matters = |path: &[u8]| {
        let heir = heir(path);
        set.allows(heir) != allow && !outranks(heir) && matches(path)
    };
    if search.find(dialect, &[pattern], &matters).is_some() {
        return Fate::Needed;
    }

    let beaten_by = |path: &[u8]| {
        let opposed = search.winner_among(set, path, |rule| rules[rule].allow != allow);
        opposed.filter(|_| outranks(opposed))
    };
    let unbeaten = |path: &[u8]| matches(path) && beaten_by(path).is_none();
    let Some(example) = search.find(dialect, &[pattern], &unbeaten) else {
        let example = search.find(dialect, &[pattern], &matches);
        return example.and_then(|path| beaten_by(&path)).map_or(Fate::Unmatchable, Fate::Beaten);
    };
    let rivals = rivals.get_or_init(|| {
        search.spend(8 * set.members().count());
        Rivals::new(set)
    });
    let rivals = rivals.of(pattern, !allow).take_while(|_| search.spend(1));
    let mut weaker = rivals.filter(|&rival| stays(rival) && !outranks(Some(rival)));
    if weaker
        .any(|rival| search.find(dialect, &[pattern, rules.pattern(rival)], &matters).is_some())
    {
        return Fate::Needed;
    }
    Fate::Redundant(heir(&example).filter(|&heir| rules[heir].allow == allow))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::crawlers::Agent;
    use crate::testing::{dialects, file, global_group, rule_lines, seeded, short_paths};

    fn fates_of(text: &str) -> Vec<Fate> {
        fates(&file(text), &Search::limited())
    }

    #[test]
    fn names_the_rule_that_beats_or_covers_each() {
        let text =
            "User-agent: *\nDisallow: /a\nDisallow: /a/b\nDisallow: /c\nAllow: /c*\nAllow: d";
        let expected = [Fate::Needed, Fate::Redundant(Some(0)), Fate::Beaten(3)];
        assert_eq!(fates_of(text)[..3], expected);
        assert_eq!(fates_of(text)[4], Fate::Unmatchable);
    }

    #[test]
    fn a_rule_that_one_of_its_agents_needs_is_needed() {
        let text = "User-agent: a\nDisallow: /\nUser-agent: a\nUser-agent: b\nDisallow: /x";
        assert_eq!(fates_of(text), [Fate::Needed, Fate::Needed]);
    }

    proptest! {
        #![proptest_config(seeded(1500))]
        #[test]
        fn rules_that_are_not_needed_can_all_go(
            rules in rule_lines("[/*][ab/*]{0,3}\\$?", 7),
            dialect in dialects(),
        ) {
            let (whole, agent) = (global_group(&rules, dialect), Agent::unnamed());
            let fates = fates(&whole, &Search::limited());
            let needed = rules.iter().zip(&fates).filter(|(_, fate)| **fate == Fate::Needed);
            let lean = global_group(&needed.map(|(rule, _)| rule.clone()).collect::<Vec<_>>(), dialect);
            for path in short_paths() {
                let decision = whole.decide(&agent, path);
                prop_assert_eq!(decision.allowed, lean.decide(&agent, path).allowed);
                let fate = decision.rule.map(|id| fates[id as usize]);
                prop_assert!(!matches!(fate, Some(Fate::Beaten(_) | Fate::Unmatchable)));
            }
        }
    }
}
