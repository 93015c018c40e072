//! Who is asking: the catalogue of known crawlers, and the names that a crawler answers to.

mod agent;
mod catalogue;
mod sets;

pub use agent::{Agent, Alias, Via};
pub use catalogue::{Crawler, catalogue, find};
pub use sets::{SETS, expand_sets};
