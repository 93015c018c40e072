//! Finds the crawler's name in a bare name or a whole `User-Agent` header.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::percent_decode;

use super::url::scheme_length;
use crate::syntax::{ends_with_ignore_case, excerpt, is_space, starts_with_ignore_case, trim};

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
    epiphany ubuntu fedora debian build windows linux android compatible u cubot";

/// No known name of several words is longer.
const LONGEST_PHRASE: usize = 64;

/// The name, or `None` for `*`, nothing, or a plain browser. `is_known` recognises a crawler.
pub fn crawler_name(
    header: &[u8],
    is_known: impl Fn(&[u8]) -> bool,
) -> Result<Option<&[u8]>, SwappedArguments> {
    let header = unwrapped(header);
    if header.starts_with(b"/") || scheme_length(header).is_some() {
        return Err(SwappedArguments);
    }
    let is_name = |name: &&[u8]| !matches!(name, [] | [b'*']);
    // Crawlers of mobile pages pose as the phones of their day.
    if ["mozilla/", "opera/", "docomo/", "samsung-"]
        .iter()
        .any(|start| starts_with_ignore_case(header, start))
    {
        let mut entries = header.split(|byte| b";(),".contains(byte));
        let known = entries.find_map(|entry| known_product(entry, &is_known));
        return Ok(known.or_else(|| first_foreign_product(header)).filter(is_name));
    }
    Ok(Some(leading_name(header)).filter(is_name))
}

/// Less the field's name and the quotes that come with a header that is copied from a log.
pub fn unwrapped(mut text: &[u8]) -> &[u8] {
    const FIELD: &str = "user-agent:";
    loop {
        text = match trim(text) {
            [b'"', rest @ ..] | [rest @ .., b'"'] => rest,
            text if starts_with_ignore_case(text, FIELD) => &text[FIELD.len()..],
            text => return text,
        };
    }
}

/// A browser-style header with the spaces that IIS logs as `+`, and CloudFront as `%20`.
pub fn with_spaces(header: &[u8]) -> Cow<'_, [u8]> {
    let text = unwrapped(header);
    if !starts_with_ignore_case(text, "mozilla/") || text.contains(&b' ') {
        return header.into();
    }
    percent_decode(text).map(|byte| if byte == b'+' { b' ' } else { byte }).collect()
}

fn before_version(product: &[u8]) -> &[u8] {
    trim(product.split(|byte| b"/(;".contains(byte)).next().unwrap_or_default())
}

/// The text before any version, comment or address, less the punctuation that sets those off.
fn leading_name(text: &[u8]) -> &[u8] {
    let name = before_version(text);
    let starts_contact =
        |&at: &usize| is_space(name[at]) && is_contact(first_word(&text[at + 1..]));
    let end = (0..name.len()).find(starts_contact).unwrap_or(name.len());
    let is_cut = end < text.len() && text[end] != b'/';
    let is_part = |byte: &u8| *byte != b',' && !(is_cut && b" \t-:.|".contains(byte));
    unwrapped(&name[..name[..end].iter().rposition(is_part).map_or(0, |last| last + 1)])
}

fn first_word(text: &[u8]) -> &[u8] {
    text.split(|&byte| is_space(byte)).next().unwrap_or_default()
}

/// A known name in one part of a header. What follows "like" is only a comparison.
fn known_product(entry: &[u8], is_known: impl Fn(&[u8]) -> bool) -> Option<&[u8]> {
    let starts =
        (0..entry.len()).filter(|&at| !is_space(entry[at]) && (at == 0 || is_space(entry[at - 1])));
    let mut previous: &[u8] = b"";
    for start in starts {
        let word = first_word(&entry[start..]);
        let is_comparison = ["like", "with", "not"]
            .iter()
            .any(|mark| previous.eq_ignore_ascii_case(mark.as_bytes()));
        previous = word;
        if is_comparison || is_contact(word) {
            continue;
        }
        let name = before_version(word);
        let letters = name.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |last| last + 1);
        let phrase = leading_name(&entry[start..entry.len().min(start + LONGEST_PHRASE)]);
        if let Some(found) =
            [phrase, name, &name[..letters]].into_iter().find(|name| is_known(name))
        {
            return Some(found);
        }
    }
    None
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|&byte| is_space(byte) || b";(),".contains(&byte));
    words.filter(|word| !word.is_empty() && !is_contact(word))
}

fn is_contact(word: &[u8]) -> bool {
    // `archive.org_bot/heritrix` is a product, as no host ends so.
    let host = before_version(word);
    let ending = memchr::memrchr(b'.', host).map(|dot| &host[dot + 1..]);
    let is_host_and_path = ending.is_some_and(|ending| !ending.contains(&b'_'))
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
    static PRODUCTS: LazyLock<Vec<&str>> = LazyLock::new(|| BROWSER_PRODUCTS.split(' ').collect());
    let is_browsers = |product: &&str| name.eq_ignore_ascii_case(product.as_bytes());
    name.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
        && !name.starts_with(b"[")
        && !PRODUCTS.iter().any(is_browsers)
}

fn is_robot(word: &[u8]) -> bool {
    ["bot", "spider", "crawler"].iter().any(|end| ends_with_ignore_case(before_version(word), end))
}

fn first_foreign_product(header: &[u8]) -> Option<&[u8]> {
    let (mut depth, mut opens_product) = (0_usize, false);
    for piece in header.split_inclusive(|byte| b";()".contains(byte)) {
        let (entry, closer) = match piece {
            [entry @ .., closer @ (b';' | b'(' | b')')] => (trim(entry), *closer),
            _ => (trim(piece), 0),
        };
        let is_compatible = entry.eq_ignore_ascii_case(b"compatible");
        let first = words(entry).next().filter(|word| entry.starts_with(word) && is_foreign(word));
        let found = match first {
            _ if is_compatible => None,
            Some(_) if opens_product => entry.split(|&byte| byte == b'+').next(),
            _ if depth == 0 => words(entry).find(|word| is_foreign(word)),
            // The rest of a comment describes the device.
            _ => first.filter(|word| {
                is_robot(word) || (word.contains(&b'/') && words(entry).count() == 1)
            }),
        };
        if let Some(product) = found {
            return Some(leading_name(product));
        }
        opens_product =
            closer == b';' && (is_compatible || ends_with_ignore_case(entry, "like gecko"));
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
            ("mybot; (+https://a.example/bot)", "mybot"),
            ("mybot - https://a.example/bot", "mybot"),
            ("Mozilla/5.0 (X11) AppleWebKit/537 (KHTML, like Gecko; Finder) Chrome/1", "Finder"),
            ("Mozilla/5.0 (X11; Linux; TSMbot) Chrome/1", "TSMbot"),
            ("Mozilla/5.0 (compatible; Linux; Mail.RU_Bot/Robots/2.0)", "Mail.RU_Bot"),
            ("Mozilla/5.0 (compatible; a.org_bot/heritrix-1.15.4 +http://a.org)", "a.org_bot"),
            ("Mozilla/5.0 (compatible;acapbot/0.1;treat like Knownbot)", "acapbot"),
            ("mybot (+https://a.example)", "mybot"),
            ("DoCoMo/2.0 N905i(c100;TB) (compatible; Knownbot/2.1)", "Knownbot"),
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
            "Mozilla/5.0 User-agent: *",
            "Mozilla/5.0 (Linux; Android 9; CUBOT X19) AppleWebKit/537 (KHTML, like Gecko) Chrome/1",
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
