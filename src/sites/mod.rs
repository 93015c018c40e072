//! Many files by origin, and batches of URLs judged by one file or many. No I/O.

mod origin_map;

mod files;

mod batch;

mod flags;

mod comparison;
mod set;

mod captures;

mod archives;
mod url_lists;

#[cfg(test)]
mod testing;

pub use archives::{Archives, NoRecords};
pub use batch::{Gaps, Habit, HabitFinder, Outcome, RowAgents, allows_url, decide_block};
pub use captures::Captures;
pub use comparison::{Comparison, RecentComparisons};
pub use files::{FetchedSites, FileId, Files, Located, NoVerdict, locate};
pub use flags::{FlagColumns, Flags};
pub use origin_map::{Host, OriginMap, Scheme};
pub use set::{Mangled, SiteEntry, SiteSet, SiteSetBuilder, Skipped, Stored, answer_of_row};
pub use url_lists::{
    HostCounter, origin_asked_about, site_without_credentials, with_origin, written_site,
};
