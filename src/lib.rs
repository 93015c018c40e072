//! Every decision that robotsfile makes about a robots.txt file.
//!
//! A module imports only from those listed before it.

pub mod dates;

pub mod syntax;

pub mod target;

pub mod http;

pub mod matcher;

pub mod crawlers;

pub mod robots;

pub mod analysis;

pub mod lists;

pub mod harm;

pub mod edit;

pub mod lint;

pub mod remedy;

pub mod logs;

pub mod documents;

pub mod sites;

#[cfg(feature = "python")]
mod bindings;

#[cfg(test)]
mod testing;
