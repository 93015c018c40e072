//! Reads a URL into the path and query that a crawler would send.

use std::borrow::Cow;

use memchr::{memchr, memchr3, memrchr};

use super::{Dialect, Origin};
use crate::syntax::vector::{Bytes, is, position, within};
use crate::syntax::{credentials_length, excerpt, trim, without_credentials};

pub const URL_LIMIT: usize = 32_768;

#[derive(Debug, PartialEq, Eq)]
pub struct Target<'a> {
    /// All that stands before the path, as written: empty for a bare path.
    pub site: &'a [u8],
    pub path: Cow<'a, [u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UrlError {
    TooLong,
    NotAUrl,
    BadHost,
    NoSite,
    NotHttp,
}

impl UrlError {
    pub fn describe(self, url: &[u8]) -> String {
        let length = url.len();
        let url = excerpt(&redact(url));
        match self {
            UrlError::TooLong => format!("the URL has {length} bytes; the limit is {URL_LIMIT}"),
            UrlError::NotAUrl => format!(
                "'{url}' is neither a URL nor a path: write a full URL such as \
                 https://example.com/page, or a path that starts with /"
            ),
            UrlError::BadHost => format!("'{url}' has no valid host and port"),
            UrlError::NoSite => format!(
                "'{url}' names no site whose robots.txt could be fetched: write a full URL such as \
                 https://example.com/page"
            ),
            UrlError::NotHttp => format!("'{url}' cannot be fetched: only http and https can"),
        }
    }
}

impl<'a> Target<'a> {
    #[inline(always)]
    pub fn parse(url: &'a [u8], dialect: Dialect) -> Result<Self, UrlError> {
        if url.len() > URL_LIMIT {
            return Err(UrlError::TooLong);
        }
        let Some(site_length) = plain_site_length(url) else {
            return Target::parse_slowly(url, dialect);
        };
        let (site, path) = url.split_at(site_length);
        let path = if path.is_empty() {
            Cow::Borrowed(&b"/"[..])
        } else if is_plain_path(path, dialect) {
            Cow::Borrowed(path)
        } else {
            Cow::Owned(sent_path(trim(path), dialect))
        };
        Ok(Target { site, path })
    }

    /// Reads any URL, including those that `plain_site_length` does not recognise.
    #[cold]
    fn parse_slowly(url: &'a [u8], dialect: Dialect) -> Result<Self, UrlError> {
        let url = trim(url);
        let (site, rest) = split_site(url);
        if site.is_empty() {
            if !matches!(rest.first(), None | Some(b'/')) {
                return Err(UrlError::NotAUrl);
            }
        } else if scheme_length(site).is_some() {
            Origin::parse(site, "https").ok_or(UrlError::BadHost)?;
        } else if !(rest.starts_with(b"/") && is_bare_host(site)) {
            return Err(UrlError::NotAUrl);
        }
        Ok(Target { site, path: Cow::Owned(sent_path(rest, dialect)) })
    }
}

/// Where the path starts, if the URL is a bare path or has a plain HTTP host and port.
#[inline(always)]
fn plain_site_length(url: &[u8]) -> Option<usize> {
    let host_start = match url {
        [b'/', ..] => return Some(0),
        _ if url.starts_with(b"https://") => 8,
        _ if url.starts_with(b"http://") => 7,
        _ => return None,
    };
    let outside_host = |[bytes]: [Bytes; 1]| {
        // Setting bit 0x20 turns a letter to lower case.
        let letter = within(bytes | Bytes::splat(0x20), b'a', b'z');
        // This range has `-`, `.` and the digits, but also `/`, which ends the host.
        !(letter | within(bytes, b'-', b'9')) | is(bytes, b'/')
    };
    let host_length =
        position([&url[host_start..]], outside_host).unwrap_or(url.len() - host_start);
    let mut end = host_start + host_length;
    if url.get(end) == Some(&b':') {
        let digits = url[end + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        // A port that is missing or out of range is left to the slow reader.
        str::from_utf8(&url[end + 1..][..digits]).ok()?.parse::<u16>().ok()?;
        end += 1 + digits;
    }
    (host_length > 0 && matches!(url.get(end), None | Some(b'/'))).then_some(end)
}

/// Whether a path that starts with `/` is certain to be sent just as it is written.
#[inline(always)]
fn is_plain_path(path: &[u8], dialect: Dialect) -> bool {
    // Each byte is read beside the one before it, to find the `/.` that may start a dot segment.
    let odd = |[before, bytes]: [Bytes; 2]| {
        dialect.may_change(bytes) | is(bytes, b'*') | (is(before, b'/') & is(bytes, b'.'))
    };
    let mut rest = path;
    while let Some(before) = position([&rest[..rest.len() - 1], &rest[1..]], odd) {
        let Some(length) = dialect.kept_in_url(&rest[before + 1..]) else { return false };
        rest = &rest[before + length..];
    }
    true
}

/// The length of a leading `scheme://`.
pub(super) fn scheme_length(url: &[u8]) -> Option<usize> {
    let in_scheme = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let length = url.iter().take_while(in_scheme).count();
    (url.first()?.is_ascii_alphabetic() && url[length..].starts_with(b"://")).then_some(length + 3)
}

/// Splits a URL before its path, query or fragment, whichever comes first.
pub fn split_site(url: &[u8]) -> (&[u8], &[u8]) {
    let host_start = scheme_length(url).unwrap_or(0);
    let host_length = memchr3(b'/', b'?', b'#', &url[host_start..]);
    url.split_at(host_length.map_or(url.len(), |length| host_start + length))
}

/// Tells `example.com` and `localhost:8000` from the first folder of a relative path.
pub fn is_bare_host(site: &[u8]) -> bool {
    let host = &site[memrchr(b'@', site).map_or(0, |at| at + 1)..];
    let has_port = memrchr(b':', host).is_some_and(|at| at > 0 && at + 1 < host.len());
    let has_dot = memchr(b'.', host).is_some_and(|at| at > 0 && at + 1 < host.len());
    (has_port || has_dot) && !host.ends_with(b":") && Origin::parse(site, "https").is_some()
}

/// The comparable path without the fragment, which a crawler never sends.
fn sent_path(rest: &[u8], dialect: Dialect) -> Vec<u8> {
    comparable_path(&rest[..memchr(b'#', rest).unwrap_or(rest.len())], dialect)
}

/// Escapes a path and query, and resolves the `.` and `..` segments of the path.
pub fn comparable_path(raw: &[u8], dialect: Dialect) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(raw.len() + 8);
    if !raw.starts_with(b"/") {
        escaped.push(b'/');
    }
    dialect.escape_url(raw, &mut escaped);
    let (path, query) = escaped.split_at(memchr(b'?', &escaped).unwrap_or(escaped.len()));
    if !path.windows(2).any(|pair| pair == b"/.") {
        return escaped;
    }
    let mut resolved = Vec::with_capacity(escaped.len());
    for segment in path[1..].split(|&byte| byte == b'/') {
        match segment {
            b"." => {}
            b".." => resolved.truncate(memrchr(b'/', &resolved).unwrap_or(0)),
            _ => resolved.extend(b"/".iter().chain(segment)),
        }
    }
    if path.ends_with(b"/.") || path.ends_with(b"/..") {
        resolved.push(b'/');
    }
    resolved.extend_from_slice(query);
    resolved
}

/// The URL with any byte that is not UTF-8 percent-encoded, as it would be sent.
pub fn as_text(url: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(url) {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    for chunk in url.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(percent_encoding::percent_encode(chunk.invalid(), percent_encoding::CONTROLS));
    }
    Cow::Owned(text)
}

/// The URL without its user name and password, or those of a URL in its query.
pub fn redact(url: &[u8]) -> Cow<'_, [u8]> {
    let own = without_own_credentials(url);
    match without_credentials(&own) {
        Cow::Owned(clean) if clean.len() < own.len() => Cow::Owned(clean),
        _ => own,
    }
}

fn without_own_credentials(url: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'@', url).is_none() {
        return Cow::Borrowed(url);
    }
    let trimmed = trim(url);
    let (site, _) = split_site(trimmed);
    let (scheme, rest) = trimmed.split_at(scheme_length(site).unwrap_or(0));
    let length = if !scheme.is_empty() {
        credentials_length(rest)
    } else if site.contains(&b':') && !site.starts_with(b"mailto:") {
        memrchr(b'@', site).map_or(0, |at| at + 1)
    } else {
        // The text is an e-mail address, or no URL at all.
        0
    };
    if length == 0 {
        return Cow::Borrowed(url);
    }
    Cow::Owned([scheme, &rest[length..]].concat())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{dialects, seeded};

    fn path(url: &str) -> Result<String, UrlError> {
        let target = Target::parse(url.as_bytes(), Dialect::Google)?;
        Ok(String::from_utf8(target.path.into_owned()).unwrap())
    }

    #[test]
    fn paths_are_what_a_crawler_sends() {
        for (url, sent) in [
            ("", "/"),
            ("https://a.example?q#top", "/?q"),
            (" ftp://a.example/é b\n", "/%C3%A9%20b"),
            ("localhost:8000/a/./b/../c/..", "/a/"),
            ("a.example//a/%2e%2e/;?/../", "//a/%2E%2E/;?/../"),
            ("/../..", "/"),
        ] {
            assert_eq!(path(url).as_deref(), Ok(sent));
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for url in ["page.html", "private/x", "mailto:x", "../x", "./x", "?q", "#top", "a b.c/d"] {
            assert_eq!(path(url), Err(UrlError::NotAUrl), "{url}");
        }
        for url in ["https://", "file:///x", "http://[a/", "http://a:99999/", "http://a\\b/"] {
            assert_eq!(path(url), Err(UrlError::BadHost), "{url}");
        }
        assert_eq!(path(&"/".repeat(URL_LIMIT + 1)), Err(UrlError::TooLong));
    }

    #[test]
    fn odd_hosts_that_redaction_would_misread_are_refused() {
        assert_eq!(Target::parse(b"http://a:\r2/@b", Dialect::Google), Err(UrlError::BadHost));
        assert_eq!(Target::parse(b"@a.b://c.example", Dialect::Google), Err(UrlError::NotAUrl));
    }

    #[test]
    fn credentials_are_redacted_and_nothing_else_is() {
        for (url, safe) in [
            ("https://me:p@ss@a.example/@x", "https://a.example/@x"),
            ("https://me:p/ss@a.example/", "https://a.example/"),
            ("me:pass@a.example", "a.example"),
            ("https://a.example:81/@x", "https://a.example:81/@x"),
            ("http://a.example:/x@y", "http://a.example:/x@y"),
            ("mailto:me@a.example", "mailto:me@a.example"),
        ] {
            assert_eq!(redact(url.as_bytes()), safe.as_bytes());
        }
    }

    proptest! {
        #![proptest_config(seeded(5000))]

        #[test]
        fn the_fast_path_agrees_with_the_slow_one(
            url in "(https?://[a-cA_]{0,20}(\\.com)?(:[0-9]{0,5})?)?(/[a/.?]{0,20}[ -~é\t]?[a/.]{0,20}(%[27Ca][0Eac]?|[~!/.]){0,4})?",
            dialect in dialects(),
        ) {
            let url = url.as_bytes();
            prop_assert_eq!(Target::parse(url, dialect), Target::parse_slowly(url, dialect));
        }
    }
}
