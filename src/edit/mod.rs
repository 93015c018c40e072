//! Changes to a file's bytes, each proven to do what was meant and nothing else.

mod comments;
mod draft;
mod reading;
mod signals;
mod splice;
mod summary;

mod proof;

mod group_editor;
mod intent;
mod new_groups;
mod opt_out;
mod patch;
mod rule_plan;
mod tidy;
mod unblock;

mod learn;

pub use intent::{Edited, Whom, set_verdict};
pub use learn::{
    CrawledUrl, Cut, KeptUrls, Learnt, LearntRule, block_urls, classify_crawled, cut_in,
    is_tracking_parameter, narrowing, rules_for_waste, rules_that_open, whole_name_rules,
};
pub use opt_out::{OptOut, opt_out_answers};
pub use patch::{Opening, Patch, apply_patches};
pub use proof::{EditError, Pattern, pushes_record_past_limit, reads_the_same};
pub use reading::changes_managed_block;
pub use splice::{Edit, splice};
pub use summary::RuleChanges;
pub use tidy::{Removal, Tidied, tidy};
pub use unblock::{Unblocked, unblock};
