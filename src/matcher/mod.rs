//! Which rule wins for a path.

mod index;
pub mod pattern;
mod rules;
mod shared;
mod tree;
mod trigrams;

pub use index::Index;
pub use rules::{BestMatch, Rule, RuleId, RuleList, Rules};
pub use shared::{RulePool, SharedRules};
