//! Who is asking: the catalogue of known crawlers, and the names that a crawler answers to.

mod agent;
mod catalogue;
mod naming;

pub use agent::{Agent, Alias, Via};
pub use catalogue::{Crawler, catalogue, find};
pub use naming::{NamingError, SETS, named_crawlers};
