//! Keeps the user names and passwords of URLs out of sight.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3, memmem, memrchr};

use super::vector::{find, is, position};
use super::{ends_with_ignore_case, first_word};

/// How many bytes at the start of what follows `://` are a user name and password, with the `@`.
pub fn credentials_length(rest: &[u8]) -> usize {
    let authority = &rest[..memchr3(b'/', b'?', b'#', rest).unwrap_or(rest.len())];
    // A raw `/`, `?` or `#` in a password ends the authority early, and leaves a port that is no
    // number.
    let port = memrchr(b':', authority).map_or(&[][..], |at| &authority[at + 1..]);
    let authority_is_whole =
        port.iter().all(u8::is_ascii_digit) || port.iter().any(|byte| b"@]".contains(byte));
    let searched = if authority_is_whole { authority } else { rest };
    memrchr(b'@', searched).map_or(0, |at| at + 1)
}

/// Removes the credentials from each URL in any text.
pub fn without_credentials(text: &[u8]) -> Cow<'_, [u8]> {
    if !has_at_sign(text) {
        return Cow::Borrowed(text);
    }
    let text = strip_after_two_slashes(text);
    // Browsers take `http:/name:password@host` for a URL too.
    let text = strip_after_scheme(&text, ":/", plain_credentials_length);
    // A URL that is a value in another URL's query is percent-encoded.
    let text = strip_after_scheme(&text, "%3A%2F%2F", escaped_credentials_length);
    let text = strip_after_scheme(&text, "%3a%2f%2f", escaped_credentials_length);
    Cow::Owned(text)
}

/// Whether the text has an `@`, raw or escaped. Without one, it has no password.
#[inline]
pub fn has_at_sign(text: &[u8]) -> bool {
    let escaped = |length: usize| {
        let rows = [&text[..length], &text[1..=length], &text[2..]];
        position(rows, |[first, second, third]| {
            is(first, b'%') & is(second, b'4') & is(third, b'0')
        })
    };
    find(text, b'@').is_some() || text.len().checked_sub(2).and_then(escaped).is_some()
}

/// The length of a leading `name:password@`.
fn plain_credentials_length(rest: &[u8]) -> Option<usize> {
    let authority = &rest[..memchr2(b'/', b'?', rest).unwrap_or(rest.len())];
    let at_sign = memchr(b'@', authority)?;
    authority[..at_sign].contains(&b':').then_some(at_sign + 1)
}

/// The length of a leading `name%3Apassword%40`.
fn escaped_credentials_length(rest: &[u8]) -> Option<usize> {
    let place_of = |mark: &str| {
        rest.windows(mark.len()).position(|part| part.eq_ignore_ascii_case(mark.as_bytes()))
    };
    let at_sign = place_of("%40")?;
    let colon = place_of("%3A")?;
    let authority_end =
        ["%2F", "&", "/"].into_iter().filter_map(place_of).min().unwrap_or(rest.len());
    (colon < at_sign && at_sign < authority_end).then_some(at_sign + "%40".len())
}

/// Removes the credentials that follow a scheme and `separator`. `measure` gives their length.
fn strip_after_scheme(
    text: &[u8],
    separator: &str,
    measure: fn(&[u8]) -> Option<usize>,
) -> Vec<u8> {
    const LONGEST_CREDENTIALS: usize = 512;
    let mut kept = Vec::with_capacity(text.len());
    let mut done = 0;
    for at in memmem::find_iter(text, separator) {
        let start = at + separator.len();
        let rest = first_word(&text[start..text.len().min(start + LONGEST_CREDENTIALS)]);
        let has_scheme =
            ["http", "https", "ftp"].iter().any(|name| ends_with_ignore_case(&text[..at], name));
        if !has_scheme || start < done || rest.starts_with(b"*") {
            continue;
        }
        if let Some(length) = measure(rest) {
            kept.extend_from_slice(&text[done..start]);
            done = start + length;
        }
    }
    kept.extend_from_slice(&text[done..]);
    kept
}

fn strip_after_two_slashes(text: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len());
    let mut done = 0;
    let mut starts = memmem::find_iter(text, "//")
        .filter(|&at| at == 0 || !text[at - 1].is_ascii_alphanumeric())
        .peekable();
    while let Some(start) = starts.next() {
        let end = starts.peek().copied().unwrap_or(text.len());
        let url = first_word(&text[start + 2..end]);
        let credentials = &url[..credentials_length(url)];
        // With no scheme and no password, `//a@b` is a path.
        let is_url = text[..start].ends_with(b":") || credentials.contains(&b':');
        // A rule such as `/*://*@` has only wildcards where the credentials would be.
        let has_secret = credentials.iter().any(|byte| !b"*:@".contains(byte));
        if is_url && has_secret {
            kept.extend_from_slice(&text[done..start + 2]);
            done = start + 2 + credentials.len();
        }
    }
    kept.extend_from_slice(&text[done..]);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_credentials_go() {
        for (text, kept) in [
            (
                "Sitemap: https://me:p@ss@a.example/@x # me@b",
                "Sitemap: https://a.example/@x # me@b",
            ),
            (
                "/go?to=http://me:p/w@a.example and ftp://token@b",
                "/go?to=http://a.example and ftp://b",
            ),
            ("Sitemap: //me:pw@a.example //a@b", "Sitemap: //a.example //a@b"),
            ("http:/me:pw@a.example/@x", "http:/a.example/@x"),
            (
                "/go?to=https%3A%2F%2Fme%3Apw%40a.example%2Fb%40",
                "/go?to=https%3A%2F%2Fa.example%2Fb%40",
            ),
            ("/go?to=http%3A%2F%2Fa%3A81%2F%40me", "/go?to=http%3A%2F%2Fa%3A81%2F%40me"),
            ("Disallow: /*://*@", "Disallow: /*://*@"),
            ("://:://@", "://:://@"),
        ] {
            assert_eq!(without_credentials(text.as_bytes()), kept.as_bytes());
        }
    }
}
