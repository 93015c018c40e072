//! Why a line is not needed, in words for the site's owner.

use crate::edit::draft::Draft;
use crate::syntax::excerpt;

/// Each holds the index of the line that does its job.
#[derive(Clone, Copy)]
pub enum Reason {
    Repeats(usize),
    Within(usize),
    /// Several rules share the job, and this is one of them.
    SharedWith(usize),
    /// It is an `Allow` that opens nothing.
    ChangesNothing,
    NameMovedTo(usize),
    MergedWith(usize),
}

impl Reason {
    /// `numbers` has the number by which each line is to be cited.
    pub fn in_words(self, draft: &Draft, at: usize, numbers: &[u32]) -> String {
        let verb = if draft.is_allow(at) { "allow" } else { "block" };
        let cite = |other: usize| format!("{}, '{}',", numbers[other], excerpt(draft.text(other)));
        match self {
            Reason::Repeats(other) => format!("It repeats line {}.", numbers[other]),
            Reason::Within(other) => {
                format!("Line {} already {verb}s all of these URLs.", cite(other))
            }
            Reason::SharedWith(other) => {
                format!("Line {} and other rules already {verb} all of these URLs.", cite(other))
            }
            Reason::ChangesNothing => {
                "It opens nothing: every URL that it decides is allowed without it.".to_owned()
            }
            Reason::NameMovedTo(other) => {
                format!("Moved to the group on line {}, which has the same rules.", numbers[other])
            }
            Reason::MergedWith(other) => {
                format!("Line {} says the same, and the two groups are now one.", numbers[other])
            }
        }
    }
}
