//! Reads a web server's or a CDN's log of requests.

mod addresses;
mod combined;
mod fields;
mod json;
mod stream;
mod table;
mod time;

use std::borrow::Cow;

pub use addresses::without_addresses;
pub use stream::{Sink, Summary, read};

/// Each part is as the log has it, and empty if it has none.
#[derive(Debug, Default, PartialEq)]
pub struct Request<'a> {
    pub user_agent: Cow<'a, [u8]>,
    /// A path or a whole URL, with any query.
    pub target: Cow<'a, [u8]>,
    pub host: Cow<'a, [u8]>,
    pub status: Cow<'a, [u8]>,
    /// The log has no field for the query, which the target therefore lacks.
    pub hides_query: bool,
    time: Cow<'a, [u8]>,
}

impl Request<'_> {
    /// In seconds since 1970. A time with no zone is taken as UTC.
    pub fn time(&self) -> Option<i64> {
        time::read(&self.time)
    }
}

/// The target in `GET /a HTTP/1.1`. Servers also log what is no request at all, which has none.
fn target_in(request_line: &[u8]) -> &[u8] {
    let Some(space) = memchr::memchr(b' ', request_line) else { return b"" };
    let rest = &request_line[space + 1..];
    match memchr::memrchr(b' ', rest) {
        Some(end) if rest[end..].starts_with(b" HTTP/") => &rest[..end],
        _ => rest,
    }
}
