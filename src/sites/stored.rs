//! The answers that a set holds. Identical ones are kept once.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use bytes::Bytes;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::FileId;
use crate::http::{Answer, Availability};
use crate::robots::{RobotsFile, hides_rules};
use crate::syntax::{Key, Lines};
use crate::target::Dialect;

pub struct Stored {
    pub body: Bytes,
    pub answer: Answer,
    pub(super) parsed: OnceLock<Box<RobotsFile>>,
}

impl Stored {
    /// Only a successful answer has a body.
    pub fn body_if_any(&self) -> Option<&[u8]> {
        (self.answer.availability() == Availability::Parsed).then_some(&self.body[..])
    }
}

/// How much an answer tells of a site's wishes. A later one replaces an earlier one only if it
/// tells as much.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Failure,
    /// Redirects that lead to no file. Records can form a loop that no crawler met.
    DeadEnd,
    /// A refusal or a web page in place of the file. A bot wall is not a change of mind.
    Wall,
    /// A robots.txt, or word that there is none.
    Real,
}

impl Standing {
    pub fn of(answer: &Answer, body: &[u8], dialect: Dialect) -> Standing {
        let is_real = match answer.availability() {
            Availability::Unreachable => return Standing::Failure,
            Availability::NoFile => matches!(answer.status, Some(404 | 410)),
            Availability::Parsed if answer.is_empty_stand_in(body) => false,
            Availability::Parsed => !hides_rules(body, dialect) && !only_echoes(body),
        };
        if is_real { Standing::Real } else { Standing::Wall }
    }
}

/// A bot wall may print the request's headers, and its `User-Agent` then reads as a line of a
/// robots.txt. A real file with other text also has a line that says something.
fn only_echoes(body: &[u8]) -> bool {
    let mut has_other_text = false;
    for line in Lines::new(body).filter(|line| !line.text.is_empty()) {
        let value = line.record.map_or(&[][..], |record| record.value.of(body));
        match line.record.map_or(Key::Unknown, |record| record.key) {
            Key::Unknown => has_other_text = true,
            // This is the header of that name, as in `Allow: GET, HEAD`.
            Key::Allow if value.first().is_some_and(u8::is_ascii_uppercase) => {}
            Key::UserAgent | Key::Host | Key::Unused => {}
            _ => return false,
        }
    }
    has_other_text
}

pub struct DistinctFiles {
    dialect: Dialect,
    files: Vec<Stored>,
    standings: Vec<Option<Standing>>,
    /// Each file's hash and id.
    ids: HashTable<(u32, FileId)>,
    hasher: RandomState,
}

impl DistinctFiles {
    pub fn new(dialect: Dialect) -> DistinctFiles {
        DistinctFiles {
            dialect,
            files: Vec::new(),
            standings: Vec::new(),
            ids: HashTable::new(),
            hasher: RandomState::default(),
        }
    }

    /// `keep` is called only for a body that is new.
    pub fn id_of(&mut self, answer: &Answer, body: &[u8], keep: impl FnOnce() -> Bytes) -> FileId {
        let body = if answer.availability() == Availability::Parsed { body } else { &[] };
        let hash = self.hasher.hash_one((answer, body)) as u32;
        // The table takes its tags from the high bits.
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let files = &mut self.files;
        let is_same = |&(known, id): &(u32, FileId)| {
            let stored = &files[id as usize];
            known == hash && stored.answer == *answer && stored.body == body
        };
        let entry = self.ids.entry(widened(hash), is_same, |&(hash, _)| widened(hash));
        let entry = entry.or_insert_with(|| {
            let body = if body.is_empty() { Bytes::new() } else { keep() };
            files.push(Stored { body, answer: answer.clone(), parsed: OnceLock::new() });
            (hash, files.len() as FileId - 1)
        });
        let &(_, id) = entry.get();
        id
    }

    pub fn get(&self, id: FileId) -> &Stored {
        &self.files[id as usize]
    }

    pub fn standing(&mut self, id: FileId) -> Standing {
        self.standings.resize(self.files.len(), None);
        let stored = &self.files[id as usize];
        *self.standings[id as usize]
            .get_or_insert_with(|| Standing::of(&stored.answer, &stored.body, self.dialect))
    }

    pub fn finish(mut self) -> Vec<Stored> {
        self.files.shrink_to_fit();
        self.files
    }
}

/// Orders the answers that one site gave at one moment, so that the order of rows does not matter.
/// The last counts, and that is the longest file if there is one.
pub fn tie_breaker<'a>(answer: &'a Answer, body: &'a [u8]) -> impl Ord + 'a {
    let failure = answer.failure.as_ref().map(ToString::to_string);
    (body.len(), body, std::cmp::Reverse(answer.status), failure)
}
