//! The rules of a set that could match a path together with a given pattern.

use crate::matcher::{RuleId, pattern};
use crate::robots::RuleSet;

/// A set's rules by their literal heads: the `Disallow` rules, then the `Allow` rules.
pub struct Overlaps<'a>([Vec<(&'a [u8], RuleId)>; 2]);

impl<'a> Overlaps<'a> {
    pub fn new(set: &RuleSet<'a>) -> Self {
        let mut lists = [Vec::new(), Vec::new()];
        for id in set.members() {
            let head = pattern::head(set.rules().pattern(id));
            lists[usize::from(set.rules()[id].allow)].push((head, id));
        }
        lists.iter_mut().for_each(|list| list.sort_unstable());
        Overlaps(lists)
    }

    /// The rules with the given effect whose head starts with the pattern's, or is the start of it.
    pub fn of(&self, pattern: &'a [u8], allow: bool) -> impl Iterator<Item = RuleId> {
        let (head, mut run) = (pattern::head(pattern), &self.0[usize::from(allow)][..]);
        let mut shorter = Vec::new();
        for (depth, byte) in head.iter().enumerate() {
            let (ending, longer) = run.split_at(run.partition_point(|rule| rule.0.len() == depth));
            shorter.extend(Some(ending).filter(|rules| !rules.is_empty()));
            let start = longer.partition_point(|rule| rule.0[depth] < *byte);
            run = &longer[start..longer.partition_point(|rule| rule.0[depth] <= *byte)];
            if run.is_empty() {
                break;
            }
        }
        shorter.into_iter().flatten().chain(run).map(|&(_, id)| id)
    }
}
