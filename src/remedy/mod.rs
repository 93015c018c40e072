//! What to do about a file: what each rule costs the site, and the exact lines that mend it.

mod lines;

mod guards;

mod exceptions;

mod needed_files;
mod openings;

mod choice;
mod costs;
mod prescription;

pub use choice::{Remedy, RemedyKind};
pub use costs::{BlockedPage, KnownPages, RuleCost, rule_costs};
pub use needed_files::open_urls;
pub use openings::{delete_rule, empty_rule, let_in, sitemap_line_fix};
