//! The fields that stand before a record's block.

use super::digest::Digest;
use crate::dates::{self, Moment};

pub const RECORD_START: &[u8] = b"WARC/1.";

/// The standard's types of record, less `response` and `revisit`.
const TYPES_WITHOUT_ANSWER: [&str; 6] =
    ["request", "metadata", "warcinfo", "resource", "conversion", "continuation"];

pub struct Head {
    pub length: usize,
    pub block_length: usize,
    /// Only a record that holds an HTTP answer, or may have, has this.
    pub response: Option<ResponseFields>,
}

pub struct ResponseFields {
    pub url: String,
    pub date: Option<Moment>,
    /// Its date or its type cannot be read. No digest covers the head, so nothing else shows this.
    pub is_garbled: bool,
    pub is_truncated: bool,
    pub is_revisit: bool,
    pub block_digest: Option<Digest>,
    /// It is kept as written, since it also names the body that a revisit repeats.
    pub payload_digest: Option<String>,
    pub refers_to_url: Option<String>,
    pub refers_to_date: Option<Moment>,
}

impl Head {
    /// Gives `None` unless the bytes start with a whole head.
    pub fn parse(bytes: &[u8]) -> Option<Head> {
        let after_start = bytes.strip_prefix(RECORD_START)?;
        let fields = &after_start[memchr::memchr(b'\n', after_start)? + 1..];
        let head = Head::of_fields(fields).or_else(|| {
            let (unfolded, length) = unfolded(fields)?;
            Some(Head { length, ..Head::of_fields(&unfolded)? })
        })?;
        Some(Head { length: bytes.len() - fields.len() + head.length, ..head })
    }

    fn of_fields(fields: &[u8]) -> Option<Head> {
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let httparse::Status::Complete((length, headers)) =
            httparse::parse_headers(fields, &mut headers).ok()?
        else {
            return None;
        };
        let field = |name: &str| {
            let header = headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(header.value)
        };
        let text = |name| field(name).map(String::from_utf8_lossy);
        let url = |name| text(name).map(|url| url.trim_matches(['<', '>']).to_owned());
        let kind = field("WARC-Type")?;
        let is_revisit = kind.eq_ignore_ascii_case(b"revisit");
        let is_answer = is_revisit || kind.eq_ignore_ascii_case(b"response");
        // Writers may add types of their own, so an unknown one is damage only where rules may be.
        let may_have_been_answer = || {
            !TYPES_WITHOUT_ANSWER.iter().any(|known| kind.eq_ignore_ascii_case(known.as_bytes()))
                && url("WARC-Target-URI").is_some_and(|url| is_of_robots_file(&url))
        };
        let mut response = None;
        if is_answer || may_have_been_answer() {
            let date = field("WARC-Date").map(dates::read);
            response = Some(ResponseFields {
                url: url("WARC-Target-URI")?,
                date: date.flatten(),
                is_garbled: !is_answer || date == Some(None),
                is_truncated: field("WARC-Truncated").or(field("WARC-Segment-Number")).is_some(),
                is_revisit,
                block_digest: field("WARC-Block-Digest").and_then(Digest::parse),
                payload_digest: text("WARC-Payload-Digest").map(String::from),
                refers_to_url: url("WARC-Refers-To-Target-URI"),
                refers_to_date: field("WARC-Refers-To-Date").and_then(dates::read),
            });
        }
        Some(Head { length, block_length: text("Content-Length")?.parse().ok()?, response })
    }
}

fn is_of_robots_file(url: &str) -> bool {
    url.split(['?', '#']).next().is_some_and(|start| start.ends_with("/robots.txt"))
}

/// The fields with each line that starts with white space joined to the one before, and how many
/// bytes they took. No value that we read has a space in it, so a fold leaves none.
fn unfolded(fields: &[u8]) -> Option<(Vec<u8>, usize)> {
    let mut joined = Vec::new();
    let mut length = 0;
    for line in fields.split_inclusive(|&byte| byte == b'\n') {
        length += line.len();
        match line {
            b"\r\n" | b"\n" => return Some(([&joined, line].concat(), length)),
            [b' ' | b'\t', ..] => {
                joined.truncate(joined.trim_ascii_end().len());
                joined.extend(line.trim_ascii());
                joined.extend(b"\r\n");
            }
            // This is the next record, so the head has no end.
            _ if line.starts_with(RECORD_START) => return None,
            _ => joined.extend(line),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_may_be_folded_over_lines() {
        let head = "WARC/1.0\r\nWARC-Type:\r\n response\r\nX-Note: one\r\n\ttwo\r\n\
            WARC-Target-URI: https://a.example/\r\n  robots.txt\r\nContent-Length: 7\r\n\r\n";
        let parsed = Head::parse(format!("{head}a block").as_bytes()).unwrap();
        assert_eq!((parsed.length, parsed.block_length), (head.len(), 7));
        assert_eq!(parsed.response.unwrap().url, "https://a.example/robots.txt");
    }
}
