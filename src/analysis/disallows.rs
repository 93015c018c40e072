//! A quick way to set aside the paths that a file blocks for no crawler at all, which are most.

use crate::http::Availability;
use crate::matcher::Index;
use crate::robots::RobotsFile;

/// The `Disallow` rules of all groups together.
pub struct Disallows<'a> {
    file: &'a RobotsFile,
    index: Index,
}

impl<'a> Disallows<'a> {
    pub fn of(file: &'a RobotsFile) -> Disallows<'a> {
        let rules = file.rules();
        Disallows {
            file,
            index: Index::new(rules, (0..rules.count()).filter(|&id| !rules[id].allow)),
        }
    }

    #[inline]
    pub fn may_block(&self, path: &[u8]) -> bool {
        let all = self.file.rule_set(&[]).with_index(Some(&self.index));
        self.file.availability() == Availability::Unreachable
            || all.winner(path, |_| true).is_some()
    }
}
