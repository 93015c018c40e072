//! What a file or an edit costs the site's owner: who loses access, to how much, and through which
//! rule. The validator and every display rank and word their results by this.

mod audience;
mod images;
mod page_files;
mod site_block;

mod routine;

mod privacy;

mod rank;

mod at_stake;
mod attribution;
mod class;
mod url_kinds;

mod effect;
mod listed_pages;
mod sift;

mod words;

mod judge;

pub use at_stake::AtStake;
pub use attribution::is_news;
pub use audience::Audience;
pub use class::IMAGE_CRAWLER;
pub use effect::{Cause, Effect, RuleState};
pub use images::{BlockedImages, blocked_images, is_image};
pub use judge::{Judgement, of_edit, of_file, of_url, search_block};
pub use listed_pages::{ListedPages, LostPage, severity_of_losing};
pub use page_files::{
    BlockedPageFiles, PageFileGuesser, is_asset_folder, is_for_page_files, is_page_file, trim_end,
};
pub use privacy::{guards_privacy, is_data_file, is_kin, looks_private, looks_private_under};
pub use rank::{Extent, Harm, Severity, rank};
pub use routine::{is_blocked_on_purpose, is_cart_or_login, is_language, is_routine, is_sign_in};
pub use sift::{OpenRows, sift};
pub use site_block::{SiteBlock, shut_out, site_blocks};
pub use url_kinds::{common_ending_rules, is_for_any_query, kind_of_url};
pub use words::who;
