//! The named sets of crawlers.

use super::{Crawler, catalogue};

pub const SETS: [&str; 4] = ["common", "search", "ai", "all"];

/// The crawlers of a set, in the catalogue's order. `None` if no set has the name.
pub fn members(name: &[u8]) -> Option<impl Iterator<Item = &'static Crawler> + use<>> {
    let set = SETS.into_iter().find(|set| name == set.as_bytes())?;
    Some(catalogue().iter().filter(move |crawler| set == "all" || crawler.sets.contains(&set)))
}

/// The names with each set spelled out, and each crawler once.
pub fn expand_sets(names: &[&[u8]]) -> Vec<Vec<u8>> {
    let mut crawlers = Vec::new();
    for &name in names {
        match members(name) {
            Some(set) => crawlers.extend(set.map(|crawler| crawler.name.as_bytes())),
            None => crawlers.push(name),
        }
    }
    let mut seen = foldhash::HashSet::default();
    crawlers.into_iter().filter(|&name| seen.insert(name)).map(<[u8]>::to_vec).collect()
}
