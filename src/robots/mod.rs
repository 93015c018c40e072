//! The immutable file: group choice, verdicts, other records, and cache policy. No I/O.

mod cache_policy;
mod file;
mod group_index;
mod operator_reading;
mod parse;
mod preferences;
mod records;
mod selection;
mod stand_ins;
pub mod values;
mod verdict;

pub use cache_policy::{Freshness, Serve};
pub use file::{AgentLine, Group, RobotsFile};
pub use group_index::answers_to;
pub use operator_reading::OperatorReading;
pub use preferences::{Signals, TRAINING_DIRECTIVES, meant_by_directive};
pub use records::GROUP_KEYS;
pub use selection::{Access, GroupSetId, RuleSet, Selection};
pub use stand_ins::hides_rules;
pub use verdict::{Decision, Reason, Refusal};
