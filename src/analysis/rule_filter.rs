//! A quick way to set aside the paths that none of some rules match, which are most.

use crate::http::Availability;
use crate::matcher::{Index, RuleId};
use crate::robots::RobotsFile;

/// Some rules of a file, from any of its groups.
pub struct RuleFilter<'a> {
    file: &'a RobotsFile,
    index: Index,
}

impl<'a> RuleFilter<'a> {
    pub fn new(file: &'a RobotsFile, is_wanted: impl Fn(RuleId) -> bool) -> RuleFilter<'a> {
        let rules = file.rules();
        RuleFilter {
            file,
            index: Index::new(rules, (0..rules.count()).filter(|&id| is_wanted(id))),
        }
    }

    /// A file that is unreachable blocks every path, and so matches all.
    #[inline]
    pub fn matches(&self, path: &[u8]) -> bool {
        let all = self.file.rule_set(&[]).with_index(Some(&self.index));
        self.file.availability() == Availability::Unreachable
            || all.winner(path, |_| true).is_some()
    }
}
