//! Finds the rows that repeat another in every cell, whose weight would count twice.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use hashbrown::HashTable;

pub fn hash_of_row<'a>(cells: impl IntoIterator<Item = &'a [u8]>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    for cell in cells {
        hasher.write_usize(cell.len());
        hasher.write(cell);
    }
    hasher.finish()
}

/// The hashes of the rows that were seen. Among ten million rows, the chance that any two differ
/// and share a hash is three in a million.
#[derive(Default)]
pub struct RowSet(HashTable<u64>);

impl RowSet {
    pub fn with_capacity(rows: usize) -> RowSet {
        RowSet(HashTable::with_capacity(rows))
    }

    /// Returns whether the row is new.
    #[inline]
    pub fn insert(&mut self, hash: u64) -> bool {
        let is_new = !self.has(hash);
        if is_new {
            self.0.insert_unique(hash, hash, |&hash| hash);
        }
        is_new
    }

    #[inline]
    pub fn has(&self, hash: u64) -> bool {
        self.0.find(hash, |&other| other == hash).is_some()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
