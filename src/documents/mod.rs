//! Readers of the other documents that a site serves, and of the lists that users bring.

pub mod page;
pub mod sitemap;
pub mod url_cell;
