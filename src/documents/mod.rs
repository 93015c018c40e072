//! Readers of the other documents that a site serves.

pub mod page;
pub mod sitemap;
