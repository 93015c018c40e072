//! Keeps the user names and passwords of URLs out of sight.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3, memmem, memrchr};

use super::{contains, ends_with_ignore_case, is_space};

/// How many bytes at the start of what follows `://` are a user name and password, with the `@`.
pub fn credentials_length(rest: &[u8]) -> usize {
    let authority = &rest[..memchr3(b'/', b'?', b'#', rest).unwrap_or(rest.len())];
    // A raw `/`, `?` or `#` in a password ends the authority early, and leaves a port that is no number.
    let port = memrchr(b':', authority).map_or(&[][..], |at| &authority[at + 1..]);
    let is_port =
        port.iter().all(u8::is_ascii_digit) || port.iter().any(|byte| b"@]".contains(byte));
    memrchr(b'@', if is_port { authority } else { rest }).map_or(0, |at| at + 1)
}

/// Any text, less the credentials of each URL in it.
pub fn without_credentials(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'@', text).is_none() && !contains(text, "%40") {
        return Cow::Borrowed(text);
    }
    let text = after_one_slash(after_two_slashes(text));
    Cow::Owned(in_escaped_urls(&text))
}

/// Browsers take `http:/name:password@host` for a URL too.
fn after_one_slash(text: Vec<u8>) -> Vec<u8> {
    without_logins(&text, ":/", |rest| {
        let length = memchr(b'@', &rest[..memchr2(b'/', b'?', rest).unwrap_or(rest.len())])?;
        rest[..length].contains(&b':').then_some(length + 1)
    })
}

/// A URL that is a value in another's query.
fn in_escaped_urls(text: &[u8]) -> Vec<u8> {
    let login = |rest: &[u8]| {
        let find = |mark: &str| {
            rest.windows(mark.len()).position(|part| part.eq_ignore_ascii_case(mark.as_bytes()))
        };
        let (at, end) = (find("%40")?, ["%2F", "&", "/"].into_iter().filter_map(find).min());
        (end.is_none_or(|end| at < end) && find("%3A")? < at).then_some(at + 3)
    };
    without_logins(&without_logins(text, "%3A%2F%2F", login), "%3a%2f%2f", login)
}

/// `login` gives the length of the credentials at the start of what follows a scheme and `mark`.
fn without_logins(text: &[u8], mark: &str, login: impl Fn(&[u8]) -> Option<usize>) -> Vec<u8> {
    const LONGEST_LOGIN: usize = 512;
    let (mut kept, mut done) = (Vec::with_capacity(text.len()), 0);
    for at in memmem::find_iter(text, mark) {
        let start = at + mark.len();
        let rest = &text[start..text.len().min(start + LONGEST_LOGIN)];
        let rest = rest.split(|&byte| is_space(byte)).next().unwrap_or_default();
        let has_scheme =
            ["http", "https", "ftp"].iter().any(|name| ends_with_ignore_case(&text[..at], name));
        if let Some(length) =
            login(rest).filter(|_| has_scheme && start >= done && !rest.starts_with(b"*"))
        {
            kept.extend_from_slice(&text[done..start]);
            done = start + length;
        }
    }
    [&kept, &text[done..]].concat()
}

fn after_two_slashes(text: &[u8]) -> Vec<u8> {
    let (mut kept, mut done) = (Vec::with_capacity(text.len()), 0);
    let mut starts = memmem::find_iter(text, "//")
        .filter(|&at| at == 0 || !text[at - 1].is_ascii_alphanumeric())
        .peekable();
    while let Some(start) = starts.next() {
        let url = &text[start + 2..starts.peek().map_or(text.len(), |&next| next)];
        let url = url.split(|&byte| is_space(byte)).next().unwrap_or_default();
        let length = credentials_length(url);
        let has_scheme = text[..start].ends_with(b":");
        // `/*://*@` is a rule, and `//a@b` a path.
        if (has_scheme || url[..length].contains(&b':'))
            && url[..length].iter().any(|byte| !b"*:@".contains(byte))
        {
            kept.extend_from_slice(&text[done..start + 2]);
            done = start + 2 + length;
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
