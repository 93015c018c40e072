//! Reads the HTTP answers out of a WARC file, plain or packed, and reads on past any damage.

mod digest;
mod head;
mod http_message;
mod packing;
mod parts;
mod record;
mod window;

use std::io;

use bytes::Bytes;
pub use packing::Source;
pub use parts::{Joined, Part, ranges};

use crate::dates::Moment;
use crate::http::{Answer, FailureKind};

/// One answer to one request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capture {
    pub url: String,
    pub seen: Option<Moment>,
    /// How the fetch ends if `location` cannot be followed.
    pub answer: Answer,
    /// Where a redirect leads, or the URL of the capture that a revisit repeats.
    pub location: Option<String>,
    /// Only a success has one, and a revisit leaves it out.
    pub body: Option<Bytes>,
    /// The name by which a revisit finds its body.
    pub digest: Option<String>,
    /// The date of the capture that a revisit repeats.
    pub original_seen: Option<Moment>,
}

impl Capture {
    pub fn is_damaged(&self) -> bool {
        self.answer.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Damaged)
    }
}

#[derive(Debug, Default)]
pub struct Archive {
    pub captures: Vec<Capture>,
    /// How many records were read, of all types.
    pub records: usize,
    /// How many could not be read. One that still tells its URL is a damaged capture instead.
    pub damaged: usize,
}

impl Archive {
    /// At most one byte more than `limit` is kept of a body. Damage to the file is counted, so an
    /// error means that the disk could not be read.
    pub fn read(source: impl Source, limit: usize) -> io::Result<Archive> {
        Ok(Part::read(source, 0..u64::MAX, limit)?.archive)
    }

    fn append(&mut self, other: Archive) {
        self.captures.extend(other.captures);
        self.records += other.records;
        self.damaged += other.damaged;
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use flate2::write::GzEncoder;

    use super::*;

    fn record(host: &str, extra_length: usize) -> Vec<u8> {
        let block = "HTTP/1.1 200 OK\r\n\r\nUser-agent: *\nDisallow: /";
        let length = block.len() + extra_length;
        let fields =
            format!("WARC-Type: response\r\nWARC-Target-URI: <{host}>\r\nContent-Length: {length}");
        format!("WARC/1.0\r\n{fields}\r\n\r\n{block}\r\n\r\n").into_bytes()
    }

    fn packed(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn read(parts: &[&[u8]]) -> (String, usize) {
        let content = parts.concat();
        let summary = |archive: Archive| {
            (archive.captures.iter().map(|capture| capture.url.as_str()).collect(), archive.damaged)
        };
        let whole = summary(Archive::read(Cursor::new(&content), 1000).unwrap());
        for size in [1, 37, 150] {
            assert_eq!(summary(read_in_parts(&content, size)), whole, "in parts of {size}");
        }
        whole
    }

    fn read_in_parts(content: &[u8], size: u64) -> Archive {
        let open = || Ok(Cursor::new(content));
        let mut file = Joined::default();
        for range in ranges(content.len() as u64, size) {
            file.add(Part::read(Cursor::new(content), range, 1000).unwrap(), open).unwrap();
        }
        file.archive
    }

    #[test]
    fn a_wrong_length_costs_one_record() {
        let (a, c) = (record("a", 0), record("c", 0));
        for extra in [9, 90, 9000] {
            let plain = [&a[..], &record("b", extra), &c].concat();
            assert_eq!(read(&[&plain]), ("ac".into(), 1));
            assert_eq!(read(&[&packed(&plain)]), ("ac".into(), 1));
        }
    }

    #[test]
    fn damage_anywhere_in_a_member_costs_at_most_that_record() {
        let [a, b, c] = ["a", "b", "c"].map(|host| packed(&record(host, 0)));
        assert_eq!(read(&[&a, &b, &c]), ("abc".into(), 0));
        // The first ten bytes are mostly a time stamp that nothing checks.
        for at in 10..b.len() {
            let mut flipped = b.clone();
            flipped[at] ^= 0x55;
            assert_eq!(read(&[&a, &flipped, &c]), ("ac".into(), 1), "{at}");
            assert_eq!(read(&[&a, &b[..at], &c]), ("ac".into(), 1), "{at}");
        }
    }

    #[test]
    fn a_record_inside_another_is_not_read() {
        let inner = String::from_utf8(record("b", 0)).unwrap();
        let fields = format!("WARC-Type: resource\r\nContent-Length: {}", inner.len());
        let outer = format!("WARC/1.0\r\n{fields}\r\n\r\n{inner}\r\n\r\n");
        assert_eq!(read(&[&record("a", 0), outer.as_bytes(), &record("c", 0)]), ("ac".into(), 0));
    }

    #[test]
    fn zstd_frames_are_read_with_their_dictionary_and_past_damage() {
        let dictionary = record("z", 0);
        let mut packer = zstd::bulk::Compressor::with_dictionary(3, &dictionary).unwrap();
        packer.include_checksum(true).unwrap();
        let [a, b, c] = ["a", "b", "c"].map(|host| packer.compress(&record(host, 0)).unwrap());
        for stored in [zstd::bulk::compress(&dictionary, 3).unwrap(), dictionary] {
            let length = (stored.len() as u32).to_le_bytes();
            let opening = [b"\x5d\x2a\x4d\x18", &length[..], &stored].concat();
            assert_eq!(read(&[&opening, &a, &b, &c]), ("abc".into(), 0));
            assert_eq!(read(&[&opening, &a, &b[..b.len() - 6], &c]), ("ac".into(), 1));
        }
    }
}
