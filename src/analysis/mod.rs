//! Exact answers about all URLs at once, each found through a few witness URLs.

mod access;
mod diff;
mod distinct_agents;
mod flips;
mod overlaps;
mod patterns;
mod record_changes;
mod rule_effects;
mod treatment;
mod witness;

pub use access::{CrawlerAccess, catch_all_rule};
pub use diff::{Diff, Flip, Section};
pub use distinct_agents::{distinct_agents, global_followers};
pub use flips::{flips, flips_among};
pub use patterns::{counterexample, is_within, matches_some_url};
pub use record_changes::{RecordChange, record_changes};
pub use rule_effects::{RuleEffect, rule_effects};
pub use treatment::Treatment;
pub use witness::Search;

pub use crate::robots::Access;
