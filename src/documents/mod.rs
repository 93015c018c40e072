//! Readers of the other documents that a site serves, and of the lists that users bring.

pub mod access_log;
pub mod compression;
mod http_message;
mod noindex;
pub mod page;
pub mod sitemap;
mod style;
pub mod url_cell;
pub mod warc;
