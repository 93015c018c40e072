//! Which rules never decide a URL, and which can go without changing a verdict.

use std::cell::OnceCell;

use super::Search;
use super::overlaps::Overlaps;
use crate::matcher::RuleId;
use crate::robots::{RobotsFile, RuleSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleEffect {
    /// It changes some verdict, or there is no telling: no crawler obeys it, or work ran out.
    Needed,
    /// No real URL matches it.
    Unmatchable,
    /// Wherever it matches, a rule of the opposite effect outranks it, such as this one.
    Outranked(RuleId),
    /// Without it, its URLs get the same verdict: from this rule, or from none.
    Redundant(Option<RuleId>),
}

/// The effect of each rule. Each that is not needed can go alone, the redundant ones can go
/// together, and so can all.
pub fn rule_effects(file: &RobotsFile, search: &Search) -> Vec<RuleEffect> {
    let sets: Vec<_> = file.rule_sets().map(|set| (set, OnceCell::new())).collect();
    let mut sets_of_group = vec![Vec::new(); file.groups().len()];
    for entry in &sets {
        entry.0.groups.iter().for_each(|&group| sets_of_group[group as usize].push(entry));
    }

    let rules = file.rules();
    let mut effects = vec![RuleEffect::Needed; rules.count() as usize];
    // Whether a `Disallow`, and an `Allow`, has been found that is not needed.
    let mut has_dropped = [false; 2];
    // From the end, so that of two rules that stand in for each other the first one stays.
    let obeyed = file.groups().iter().zip(sets_of_group).filter(|(_, sets)| !sets.is_empty());
    for (group, sets) in obeyed.rev() {
        for id in group.rules.clone().rev() {
            let effect_in_all = |stays: &dyn Fn(RuleId) -> bool| {
                let mut all = RuleEffect::Unmatchable;
                for (set, overlaps) in &sets {
                    match (all, effect_in(id, set, overlaps, stays, search)) {
                        (_, RuleEffect::Needed) => return RuleEffect::Needed,
                        (RuleEffect::Redundant(_), _) | (_, RuleEffect::Unmatchable) => {}
                        (_, effect) => all = effect,
                    }
                }
                all
            };
            // An index page's line stays for as long as the folder rule that it implies does.
            let implied = Some(id + 1).filter(|&next| next < rules.count() && rules[next].implied);
            if implied.is_some_and(|next| effects[next as usize] == RuleEffect::Needed) {
                continue;
            }
            let effect = || {
                let effect = effect_in_all(&|rule| effects[rule as usize] == RuleEffect::Needed);
                // It may be redundant only because a rule of the opposite effect is to go too.
                let is_needed_if = |stays: &dyn Fn(RuleEffect) -> bool| {
                    let stays = |rule| Some(rule) != implied && stays(effects[rule as usize]);
                    effect_in_all(&stays) == RuleEffect::Needed
                };
                let is_needed = matches!(effect, RuleEffect::Redundant(_))
                    && has_dropped[usize::from(!rules[id].allow)]
                    && (is_needed_if(&|_| true)
                        || is_needed_if(&|other| !matches!(other, RuleEffect::Redundant(_))));
                if is_needed { RuleEffect::Needed } else { effect }
            };
            let effect = search.if_certain(effect).unwrap_or(RuleEffect::Needed);
            effects[id as usize] = effect;
            has_dropped[usize::from(rules[id].allow)] |= effect != RuleEffect::Needed;
        }
    }
    effects
}

fn effect_in<'a>(
    id: RuleId,
    set: &RuleSet<'a>,
    overlaps: &OnceCell<Overlaps<'a>>,
    stays: &dyn Fn(RuleId) -> bool,
    search: &Search,
) -> RuleEffect {
    if !search.spend(1) {
        return RuleEffect::Needed;
    }
    let (rules, dialect) = (set.rules(), set.file.dialect());
    let (pattern, allow) = (rules.pattern(id), rules[id].allow);
    let replacement =
        |path: &[u8]| search.winner_among(set, path, |rule| rule != id && stays(rule));
    let outranks = |replacement: Option<RuleId>| {
        replacement.is_some_and(|replacement| rules.rank(replacement) > rules.rank(id))
    };
    let matches = |path: &[u8]| crate::matcher::pattern::matches(pattern, path);
    let matters = |path: &[u8]| {
        let replacement = replacement(path);
        set.allows(replacement) != allow && !outranks(replacement) && matches(path)
    };
    if search.find(dialect, &[pattern], &matters).is_some() {
        return RuleEffect::Needed;
    }

    let outranked_by = |path: &[u8]| {
        let opposed = search.winner_among(set, path, |rule| rules[rule].allow != allow);
        opposed.filter(|_| outranks(opposed))
    };
    let not_outranked = |path: &[u8]| matches(path) && outranked_by(path).is_none();
    let Some(example) = search.find(dialect, &[pattern], &not_outranked) else {
        let example = search.find(dialect, &[pattern], &matches);
        return example
            .and_then(|path| outranked_by(&path))
            .map_or(RuleEffect::Unmatchable, RuleEffect::Outranked);
    };
    let overlaps = overlaps.get_or_init(|| {
        search.spend(8 * set.members().count());
        Overlaps::new(set)
    });
    let overlaps = overlaps.of(pattern, !allow).take_while(|_| search.spend(1));
    let mut weaker = overlaps.filter(|&other_id| stays(other_id) && !outranks(Some(other_id)));
    if weaker.any(|other_id| {
        search.find(dialect, &[pattern, rules.pattern(other_id)], &matters).is_some()
    }) {
        return RuleEffect::Needed;
    }
    RuleEffect::Redundant(
        replacement(&example).filter(|&replacement| rules[replacement].allow == allow),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::crawlers::Agent;
    use crate::testing::{dialects, file, global_group, rule_lines, seeded, short_paths};

    fn effects_of(text: &str) -> Vec<RuleEffect> {
        rule_effects(&file(text), &Search::limited())
    }

    #[test]
    fn names_the_rule_that_outranks_or_covers_each() {
        let text =
            "User-agent: *\nDisallow: /a\nDisallow: /a/b\nDisallow: /c\nAllow: /c*\nAllow: d";
        let expected =
            [RuleEffect::Needed, RuleEffect::Redundant(Some(0)), RuleEffect::Outranked(3)];
        assert_eq!(effects_of(text)[..3], expected);
        assert_eq!(effects_of(text)[4], RuleEffect::Unmatchable);
    }

    #[test]
    fn a_rule_that_one_of_its_agents_needs_is_needed() {
        let text = "User-agent: a\nDisallow: /\nUser-agent: a\nUser-agent: b\nDisallow: /x";
        assert_eq!(effects_of(text), [RuleEffect::Needed, RuleEffect::Needed]);
    }

    #[test]
    fn a_rule_that_holds_back_an_outranked_one_is_needed() {
        let effects = effects_of("User-agent: *\nDisallow: /aa\nAllow: /*\nDisallow: /");
        assert_eq!(effects[1..], [RuleEffect::Needed, RuleEffect::Outranked(1)]);
        let effects = effects_of("User-agent: *\nAllow: /a\nAllow: /a*\nDisallow: /a");
        assert_eq!(effects[..2], [RuleEffect::Needed, RuleEffect::Redundant(Some(0))]);
    }

    proptest! {
        #![proptest_config(seeded(1500))]
        #[test]
        fn each_rule_that_is_not_needed_can_go_alone(
            rules in rule_lines("[/*][ab/*]{0,3}\\$?", 6),
            dialect in dialects(),
        ) {
            let (whole, agent) = (global_group(&rules, dialect), Agent::unnamed());
            for (at, effect) in rule_effects(&whole, &Search::limited()).into_iter().enumerate() {
                let lean = global_group(&[&rules[..at], &rules[at + 1..]].concat(), dialect);
                let agrees = |path: &Vec<u8>| whole.decide(&agent, path).allowed == lean.decide(&agent, path).allowed;
                prop_assert!(effect == RuleEffect::Needed || short_paths().iter().all(agrees));
            }
        }

        #[test]
        fn rules_that_are_not_needed_can_all_go(
            rules in rule_lines("[/*][ab/*]{0,3}\\$?", 7),
            outranked_stay: bool,
            dialect in dialects(),
        ) {
            let (whole, agent) = (global_group(&rules, dialect), Agent::unnamed());
            let effects = rule_effects(&whole, &Search::limited());
            let needed = rules.iter().zip(&effects).filter(|(_, effect)| match effect {
                RuleEffect::Outranked(_) => outranked_stay,
                effect => **effect == RuleEffect::Needed,
            });
            let lean = global_group(&needed.map(|(rule, _)| rule.clone()).collect::<Vec<_>>(), dialect);
            for path in short_paths() {
                let decision = whole.decide(&agent, path);
                prop_assert_eq!(decision.allowed, lean.decide(&agent, path).allowed);
                let effect = decision.rule.map(|id| effects[id as usize]);
                prop_assert!(!matches!(effect, Some(RuleEffect::Outranked(_) | RuleEffect::Unmatchable)));
            }
        }
    }
}
