//! Keeps the user names and passwords of URLs out of sight.

use std::borrow::Cow;

use memchr::{memchr, memchr3, memmem, memrchr};

use super::is_space;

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
    if memchr(b'@', text).is_none() {
        return Cow::Borrowed(text);
    }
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
    Cow::Owned(kept)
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
            ("Disallow: /*://*@", "Disallow: /*://*@"),
            ("://:://@", "://:://@"),
        ] {
            assert_eq!(without_credentials(text.as_bytes()), kept.as_bytes());
        }
    }
}
