//! Reads an HTTP answer as an archive has stored it.

use std::borrow::Cow;

use httparse::Status;

use super::compression::{CUT, GZIP_START, decompress};

#[derive(Debug, Default, PartialEq)]
pub struct Message {
    pub status: Option<u16>,
    pub location: Option<String>,
    pub body: Vec<u8>,
    pub error: Option<&'static str>,
}

impl Message {
    /// At most one byte more than `limit` is kept, and a cut beyond that does not matter.
    pub fn read(block: &[u8], is_cut: bool, limit: usize) -> Message {
        let mut rest = block;
        while let [b'H', b'T', b'T', b'P', b'/', _, b'.', _, b' ', b'1', ..] = rest
            && let Some(end) = memchr::memmem::find(rest, b"\r\n\r\n")
        {
            rest = &rest[end + 4..];
        }
        // Some crawlers write the answers of later versions as text, under their own number.
        if let [b'H', b'T', b'T', b'P', b'/', b'2' | b'3', rest @ ..] = rest {
            let rest = rest.strip_prefix(b".0").unwrap_or(rest);
            return Message::read_final(&[b"HTTP/1.1", rest].concat(), is_cut, limit);
        }
        Message::read_final(rest, is_cut, limit)
    }

    /// For a record that leaves the body out. It may leave out the head of a success too.
    pub fn read_head(block: &[u8]) -> Message {
        let Message { status, location, .. } = Message::read(block, false, 0);
        Message {
            status: status.or(block.is_empty().then_some(200)),
            location,
            ..Message::default()
        }
    }

    fn read_final(block: &[u8], is_cut: bool, limit: usize) -> Message {
        let mut headers = [httparse::EMPTY_HEADER; 256];
        let mut response = httparse::Response::new(&mut headers);
        let parsed = httparse::ParserConfig::default()
            .allow_spaces_after_header_name_in_responses(true)
            .allow_obsolete_multiline_headers_in_responses(true)
            .allow_multiple_spaces_in_response_status_delimiters(true)
            .ignore_invalid_headers_in_responses(true)
            .parse_response(&mut response, block);
        let (Ok(Status::Complete(start)), Some(status)) = (parsed, response.code) else {
            return Message { error: Some("the answer is not HTTP"), ..Message::default() };
        };
        let header = |name: &str| {
            let header =
                response.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(header.value.trim_ascii())
        };
        let mut message = Message { status: Some(status), ..Message::default() };
        if (300..400).contains(&status) && status != 304 {
            message.location = header("Location")
                .filter(|url| !url.is_empty())
                .map(|url| crate::target::as_text(url).into());
        } else if (200..300).contains(&status) {
            let whole = format!("/{}", block.len() - start);
            let is_part = status == 206
                && !header("Content-Range").is_some_and(|range| range.ends_with(whole.as_bytes()));
            match body(&block[start..], &header, is_cut || is_part, limit) {
                Ok(body) => message.body = body,
                Err(error) => message.error = Some(error),
            }
        }
        message
    }
}

/// Some crawlers store a body decoded, under the headers that it came with. So chunks and gzip
/// count only if the body starts as they do.
fn body<'a>(
    stored: &[u8],
    header: &dyn Fn(&str) -> Option<&'a [u8]>,
    mut is_cut: bool,
    limit: usize,
) -> Result<Vec<u8>, &'static str> {
    let is_chunked =
        header("Transfer-Encoding").is_some_and(|name| name.eq_ignore_ascii_case(b"chunked"));
    let encoding = header("Content-Encoding").unwrap_or_default().to_ascii_lowercase();
    let mut packed = Cow::Borrowed(stored);
    if is_chunked
        && stored.first().is_some_and(u8::is_ascii_hexdigit)
        && httparse::parse_chunk_size(stored).is_ok()
    {
        let (joined, is_whole) = joined_chunks(stored);
        (packed, is_cut) = (Cow::Owned(joined), is_cut || !is_whole);
    } else if let Some(length) = header("Content-Length").filter(|_| !is_chunked) {
        let length = str::from_utf8(length).ok().and_then(|length| length.parse::<usize>().ok());
        is_cut |= encoding.is_empty() && length.is_some_and(|length| length > stored.len());
    }
    let is_decoded = encoding.ends_with(b"gzip") && !packed.starts_with(&GZIP_START[..2]);
    let encoding = if is_decoded { "".into() } else { String::from_utf8_lossy(&encoding) };
    let body = decompress(&packed, &encoding, limit + 1)?;
    if is_cut && body.len() <= limit { Err(CUT) } else { Ok(body) }
}

/// With whether the last chunk was there.
fn joined_chunks(mut rest: &[u8]) -> (Vec<u8>, bool) {
    let mut joined = Vec::new();
    while let Ok(Status::Complete((start, size))) = httparse::parse_chunk_size(rest) {
        if size == 0 {
            return (joined, rest[0] == b'0');
        }
        let (chunk, after) = rest[start..].split_at(size.min((rest.len() - start) as u64) as usize);
        joined.extend_from_slice(chunk);
        let Some(after) = after.strip_prefix(b"\r\n") else { break };
        rest = after;
    }
    (joined, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(headers: &str, body: &str) -> Result<String, &'static str> {
        let message = Message::read(
            format!("HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}").as_bytes(),
            false,
            20,
        );
        message.error.map_or(Ok(String::from_utf8(message.body).unwrap()), Err)
    }

    #[test]
    fn a_body_is_read_whether_or_not_it_was_stored_decoded() {
        let chunked = "Transfer-Encoding: chunked\r\nX Frame: a";
        assert_eq!(read(chunked, "3\r\nAll\r\n2\r\now\r\n0\r\n\r\n").unwrap(), "Allow");
        assert_eq!(read(chunked, "Allow: /").unwrap(), "Allow: /");
        assert_eq!(read("Content-Encoding: gzip\r\nContent-Length: 99", "Allow").unwrap(), "Allow");
    }

    #[test]
    fn a_cut_matters_only_within_the_limit() {
        assert_eq!(read("Transfer-Encoding: chunked", "9\r\nAll"), Err(CUT));
        assert_eq!(read("Content-Length: 99", "Disallow: /"), Err(CUT));
        assert_eq!(read("Content-Length: 99", &"#".repeat(30)).unwrap().len(), 21);
        assert!(read("Content-Encoding: br", "x").is_err());
    }
}
