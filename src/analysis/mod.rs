//! Exact answers about all URLs at once, each found through a few witness URLs.

mod access;
mod diff;
mod fates;
mod flips;
mod record_changes;
mod rivals;
mod roster;
mod witness;

pub use access::{Access, Stance, blanket_rule};
pub use diff::{Diff, Flip, Section};
pub use fates::{Fate, fates};
pub use flips::flips;
pub use record_changes::RecordChange;
pub use roster::roster;
pub use witness::Search;
