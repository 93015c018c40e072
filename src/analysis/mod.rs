//! Exact answers about all URLs at once, each found through a few witness URLs, and the
//! summaries of one file that build on them.

mod access;
mod audit;
mod coverage;
mod diff;
mod distinct_agents;
mod flips;
mod line_changes;
mod outline;
mod overlaps;
mod patterns;
mod record_changes;
mod rule_effects;
mod rule_filter;
mod training;
mod treatment;
mod unclear;
mod url_flips;
mod witness;

pub use access::catch_all_rule;
pub use audit::{AccessReason, AuditRow, Auditor, file_trouble};
pub use coverage::{Coverage, DecidedBy, RuleCoverage};
pub use diff::{Diff, Section};
pub use distinct_agents::{agents_to_prove, distinct_agents, global_followers, has_own_group};
pub use flips::{flips, flips_among};
pub use line_changes::{LineChange, fingerprint, line_changes};
pub use outline::{Size, SourceLine, group_line_of, source_lines};
pub use patterns::{counterexample, counterexample_among, is_within, matches_some_url};
pub use record_changes::{RecordChange, Subject, record_changes};
pub use rule_effects::{RuleEffect, rule_effects};
pub use rule_filter::RuleFilter;
pub use training::{OptOutLoss, Paths, SharedRefusal, signals_refuse_training};
pub use treatment::Treatment;
pub use unclear::has_unclear_opt_out;
pub use url_flips::{Flip, FlipCause, FlippedRow, RuleChange, flip_causes, flipped_rows};
pub use witness::Search;

pub use crate::robots::Access;
