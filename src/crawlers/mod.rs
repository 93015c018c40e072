//! Who is asking: the catalogue of known crawlers, and the names that a crawler answers to.

mod agent;
mod brands;
mod catalogue;
mod conduct;
mod descriptions;
mod header_names;
mod libraries;
mod naming;
mod sets;
mod training_group;

pub use agent::{Agent, Alias, Via};
pub use brands::{brand, control_without_crawler};
pub use catalogue::{Crawler, Quirk, SEARCH_CRAWLERS, catalogue, find, major_crawlers};
pub use conduct::Conduct;
pub use libraries::is_library;
pub use naming::{NamingError, Task, is_set_or_list, letters, named_crawlers};
pub use sets::{SETS, listed_but_not_ai};
pub use training_group::{
    TRAINING_AGENT, TRAINING_GROUP, misses_training_group, misspells_training_group,
    names_training_group,
};
