//! Many files by origin and by date, and batches of URLs judged by one file or many. No network.

mod origin_map;

mod files;
mod when;

mod batch;

mod flags;

mod history;
mod stored;

mod comparison;
mod set;

mod site_rows;

mod capture_rows;
mod captures;
mod packing;
mod revisits;

mod archives;
mod url_lists;

#[cfg(test)]
mod testing;

pub use archives::{ArchiveError, Archives};
pub use batch::{Gaps, Habit, HabitFinder, Outcome, RowAgents, allows_url, decide_block};
pub use capture_rows::{CaptureRow, error_of_capture, respelled};
pub use captures::{Losses, NoRobotsFile, damage_among, set_of_captures};
pub use comparison::{Comparison, RecentComparisons};
pub use files::{FetchedSites, FileId, Files, Located, NoVerdict, locate};
pub use flags::{Cause, FlagColumns, Flags};
pub use origin_map::{Host, OriginMap, Scheme};
pub use packing::{pack, unpack};
pub use set::{Dates, Mangled, SiteEntry, SiteSet, SiteVersion, Skipped};
pub use site_rows::{SiteRow, SiteRows, answer_of_row};
pub use stored::Stored;
pub use url_lists::{
    HostCounter, origin_asked_about, site_without_credentials, with_origin, written_site,
};
pub use when::{RowMoment, When};
