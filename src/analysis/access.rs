//! How much of a site a crawler may fetch.

use super::Search;
use super::witness::FILLER;
use crate::crawlers::Via;
use crate::matcher::RuleId;
use crate::robots::{Availability, RuleSet, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    All,
    Some,
    None,
}

/// The best of the rules that match every path.
pub fn catch_all_rule(set: &RuleSet) -> Option<RuleId> {
    set.winner(&[b'/', FILLER], |_| true)
}

impl Access {
    /// By the rules alone: that `rfc9309` always allows /robots.txt does not count.
    pub fn of(set: &RuleSet) -> Access {
        Access::within(set, &Search::unlimited())
    }

    pub fn within(set: &RuleSet, search: &Search) -> Access {
        let usual = set.allows(catch_all_rule(set));
        let differs = |path: &[u8]| set.allows(search.winner(set, path)) != usual;
        let mut exceptions = set.members().filter(|&id| set.rules()[id].allow != usual);
        let wins = |id| search.find(set.file.dialect(), &[set.rules().pattern(id)], &differs);
        match (exceptions.any(|id| wins(id).is_some()), usual) {
            (true, _) => Access::Some,
            (false, true) => Access::All,
            (false, false) => Access::None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Access::All => "all",
            Access::Some => "some",
            Access::None => "none",
        }
    }
}

/// What a site has chosen for a crawler.
pub struct CrawlerAccess {
    /// `None` after a failed fetch, which is no choice of the site's.
    pub access: Option<Access>,
    pub reason: &'static str,
}

impl CrawlerAccess {
    pub fn of(selection: &Selection) -> CrawlerAccess {
        let availability = selection.set.file.availability();
        let access = Access::of(&selection.set);
        let reason = match (availability, access, selection.alias.map(|alias| alias.via)) {
            (Availability::NoFile | Availability::Unreachable, ..) => availability.name(),
            (_, Access::All, _) => "open",
            (_, Access::Some, _) => "partly-restricted",
            (_, Access::None, Some(Via::Global)) => "blocked-by-global",
            (_, Access::None, Some(Via::Fallback)) => "blocked-by-fallback",
            (_, Access::None, _) => "blocked-by-name",
        };
        CrawlerAccess {
            access: (availability != Availability::Unreachable).then_some(access),
            reason,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::crawlers::Agent;
    use crate::testing::{dialects, global_group, rule_lines, seeded, short_paths};

    proptest! {
        #![proptest_config(seeded(1500))]
        #[test]
        fn agrees_with_brute_force(rules in rule_lines("[/*][ab/*]{0,2}\\$?", 5), dialect in dialects()) {
            let (file, agent) = (global_group(&rules, dialect), Agent::unnamed());
            let allowed = short_paths().iter().filter(|path| file.decide(&agent, path).allowed).count();
            let expected = match allowed {
                0 => Access::None,
                _ if allowed == short_paths().len() => Access::All,
                _ => Access::Some,
            };
            prop_assert_eq!(Access::of(&file.select(&agent).set), expected);
        }
    }
}
