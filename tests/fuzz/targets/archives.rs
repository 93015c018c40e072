#![no_main]

use std::io::Cursor;

use robotsfile::documents::warc::Archive;
use robotsfile::http::compression::decompress;
use robotsfile::lists::url_cell::{self, Context};
use robotsfile::sites::Captures;

const LIMIT: usize = 100;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let head = format!(
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.example/robots.txt\r\n\
         Content-Length: {}\r\n\r\n",
        data.len()
    );
    for content in [data, &[head.as_bytes(), data, b"\r\n\r\n", data].concat()] {
        let mut captures = Captures::default();
        for capture in Archive::read(Cursor::new(content), LIMIT).unwrap().captures {
            assert!(capture.body.len() <= LIMIT + 1);
            captures.add(capture);
        }
        captures.resolve_revisits();
        captures.into_set(robotsfile_fuzz::dialect(data));
    }
    for encoding in ["gzip", "deflate", "br", "zstd"] {
        assert!(decompress(data, encoding, LIMIT).unwrap_or_default().len() <= LIMIT);
    }
    if let Ok((url, _)) = url_cell::read(data, Context { is_line: true, may_have_columns: true }) {
        assert!(!url.contains(['\r', '\n']));
    }
});
