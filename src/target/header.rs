//! Finds the crawler's name in a bare name or a whole `User-Agent` header.

use super::url::scheme_length;
use crate::syntax::{excerpt, is_space, starts_with_ignore_case, trim};

/// The agent looks like a URL.
#[derive(Debug, PartialEq, Eq)]
pub struct SwappedArguments;

impl SwappedArguments {
    pub fn describe(&self, header: &[u8]) -> String {
        format!(
            "'{}' is a URL, not a crawler: the arguments look swapped, and the URL comes first",
            excerpt(header)
        )
    }
}

/// Products that browsers put in their own headers.
const BROWSER_PRODUCTS: &str = "mozilla applewebkit khtml like gecko chrome chromium \
    headlesschrome crios safari version mobile firefox fxios focus seamonkey edge edg edga edgios \
    opera opr opt opios presto msie trident iemobile samsungbrowser yabrowser yowser ucbrowser \
    miuibrowser huaweibrowser vivaldi brave whale silk gsa ddg duckduckgo electron konqueror \
    epiphany ubuntu fedora debian build windows linux android";

/// The name, or `None` for `*`, nothing, or a plain browser. `is_known` recognises a crawler.
pub fn crawler_name(
    header: &[u8],
    is_known: impl Fn(&[u8]) -> bool,
) -> Result<Option<&[u8]>, SwappedArguments> {
    let header = trim(header);
    if header.starts_with(b"/") || scheme_length(header).is_some() {
        return Err(SwappedArguments);
    }
    if ["mozilla/", "opera/"].iter().any(|start| starts_with_ignore_case(header, start)) {
        let known = words(header).map(before_version).find(|name| is_known(name));
        return Ok(known.or_else(|| first_foreign_product(header)));
    }
    Ok(Some(before_version(header)).filter(|name| !matches!(name, [] | [b'*'])))
}

fn before_version(product: &[u8]) -> &[u8] {
    trim(product.split(|byte| b"/(".contains(byte)).next().unwrap_or_default())
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|&byte| is_space(byte) || b";(),".contains(&byte));
    words.filter(|word| !word.is_empty() && !is_contact(word))
}

fn is_contact(word: &[u8]) -> bool {
    let is_host_and_path = before_version(word).contains(&b'.')
        && word.split(|&byte| byte == b'/').nth(1).is_some_and(|path| !starts_with_digit(path));
    word.starts_with(b"+")
        || word.contains(&b'@')
        || scheme_length(word).is_some()
        || starts_with_ignore_case(word, "www.")
        || is_host_and_path
}

fn starts_with_digit(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_digit)
}

fn is_foreign(word: &[u8]) -> bool {
    let name = before_version(word);
    let is_browsers = |product: &str| name.eq_ignore_ascii_case(product.as_bytes());
    name.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
        && !name.starts_with(b"[")
        && !BROWSER_PRODUCTS.split(' ').any(is_browsers)
}

fn first_foreign_product(header: &[u8]) -> Option<&[u8]> {
    let (mut depth, mut after_compatible) = (0_usize, false);
    for piece in header.split_inclusive(|byte| b";()".contains(byte)) {
        let (entry, closer) = match piece {
            [entry @ .., closer @ (b';' | b'(' | b')')] => (trim(entry), *closer),
            _ => (trim(piece), 0),
        };
        let is_compatible = entry.eq_ignore_ascii_case(b"compatible");
        let first = words(entry).next().filter(|word| entry.starts_with(word) && is_foreign(word));
        let found = match first {
            _ if is_compatible => None,
            Some(_) if after_compatible => entry.split(|&byte| byte == b'+').next(),
            _ if depth == 0 => words(entry).find(|word| is_foreign(word)),
            // In a comment, only `name/1.0` is a product: the rest describes the device.
            _ => first.filter(|&word| word == entry && word.contains(&b'/')),
        };
        if let Some(product) = found {
            return Some(before_version(product));
        }
        after_compatible = is_compatible;
        depth = (depth + usize::from(closer == b'(')).saturating_sub(usize::from(closer == b')'));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(header: &str) -> Option<&str> {
        let found = crawler_name(header.as_bytes(), |name| name == b"Knownbot").unwrap();
        found.map(|name| str::from_utf8(name).unwrap())
    }

    #[test]
    fn crawlers_are_found() {
        for (header, expected) in [
            ("Sogou web spider/4.0", "Sogou web spider"),
            ("mybot (+https://a.example)", "mybot"),
            ("Mozilla/5.0 Other/1 (KHTML, like Gecko; compatible; Knownbot/1.0)", "Knownbot"),
            ("Mozilla/5.0 (compatible; Yahoo! Slurp; http://a.example/Knownbot)", "Yahoo! Slurp"),
            ("Mozilla/5.0 (X11; Linux) Chrome/130.0 Safari/537.36 mybot/2", "mybot"),
            ("Mozilla/5.0 (Macintosh) Safari/605 (mybot/0.1; +http://a.example)", "mybot"),
            ("Mozilla/5.0 (compatible; archive.org_bot +http://a.example)", "archive.org_bot"),
        ] {
            assert_eq!(name(header), Some(expected));
        }
    }

    #[test]
    fn browsers_have_no_name() {
        for header in [
            "",
            " * ",
            "Mozilla/5.0 (compatible; MSIE 9.0; Windows NT 6.1; Trident/5.0)",
            "Mozilla/5.0 (Linux; Android 6; Nexus 5X Build/MMB29P) Chrome/1 Mobile Safari/5 Edg/1",
            "Mozilla/5.0 (X11; rv:130.0) Gecko/20100101 Firefox/130.0 (+https://a.example/Knownbot)",
        ] {
            assert_eq!(name(header), None, "{header}");
        }
    }

    #[test]
    fn a_url_is_not_an_agent() {
        assert_eq!(crawler_name(b"/a", |_| false), Err(SwappedArguments));
        assert_eq!(crawler_name(b"https://a.example", |_| false), Err(SwappedArguments));
    }
}
