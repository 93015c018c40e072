//! A caller's crawler, as the list of names under which it looks for a group.

use super::{Crawler, Departure, find};
use crate::syntax::{is_space, trim};
use crate::target::{SwappedArguments, crawler_name, with_spaces};

/// How a crawler came to its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Own,
    /// The first word of its name, which counts only against a line's whole value.
    FirstWord,
    Fallback,
    Global,
}

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Via::Own | Via::FirstWord => "own",
            Via::Fallback => "fallback",
            Via::Global => "global",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    /// In lower case, and empty for the global group.
    pub name: Box<[u8]>,
    pub via: Via,
}

#[derive(Clone, Debug)]
pub struct Agent {
    /// As the caller spelled it, or `*` for a crawler with no name.
    pub name: Box<[u8]>,
    pub crawler: Option<&'static Crawler>,
    /// In the order in which they are tried.
    pub aliases: Vec<Alias>,
}

/// A header may end in a comment such as `(fallbacks: a, b)`, as Python's `Crawler` writes it.
pub(super) fn split_fallbacks(header: &[u8]) -> (&[u8], impl Iterator<Item = &[u8]>) {
    let start = memchr::memrchr(b'(', header).unwrap_or_default();
    let list =
        header[start..].strip_prefix(b"(fallbacks:").and_then(|rest| rest.strip_suffix(b")"));
    let names = list.unwrap_or_default().split(|&byte| byte == b',').map(trim);
    (list.map_or(header, |_| &header[..start]), names.filter(|name| !name.is_empty()))
}

impl Agent {
    /// Reads a bare name or a whole `User-Agent` header.
    pub fn parse(header: &[u8]) -> Result<Agent, SwappedArguments> {
        let (header, fallbacks) = split_fallbacks(header);
        let header = with_spaces(header);
        let name = crawler_name(&header, |name| find(name).is_some())?;
        Ok(Agent::new(name, fallbacks))
    }

    pub fn named(name: &str) -> Agent {
        Agent::new(Some(name.as_bytes()), std::iter::empty())
    }

    pub fn unnamed() -> Agent {
        Agent::new(None, std::iter::empty())
    }

    /// Whether a meta tag or header with this lower-case name is for it. Applebot borrows
    /// Googlebot's group, but not its tags.
    pub fn heeds_tags_for(&self, name: &[u8]) -> bool {
        let operators =
            self.crawler.zip(find(name)).map(|(own, other)| (own.operator, other.operator));
        self.aliases.iter().any(|alias| alias.via != Via::Global && *alias.name == *name)
            && operators.is_none_or(|(own, other)| own == other)
    }

    pub fn departs(&self, departure: Departure) -> bool {
        self.crawler.is_some_and(|crawler| crawler.departures.contains(&departure))
    }

    pub fn ignores_crawl_delay(&self) -> bool {
        self.crawler.is_some_and(|crawler| crawler.honours_crawl_delay == Some(false))
    }

    fn new<'a>(name: Option<&[u8]>, fallbacks: impl Iterator<Item = &'a [u8]>) -> Agent {
        let first_word = name
            .and_then(|name| name.iter().position(|&byte| is_space(byte)).map(|end| &name[..end]));
        let crawler = name.and_then(find).or_else(|| find(first_word?));
        let documented = crawler.iter().flat_map(|crawler| &crawler.fallbacks);
        let fallbacks = fallbacks.chain(documented.map(|name| name.as_bytes()));
        let obeys_global = crawler.is_none_or(|crawler| crawler.ignores_global != Some(true));

        let aliases = (name.map(|name| (name, Via::Own)).into_iter())
            .chain(first_word.map(|word| (word, Via::FirstWord)))
            .chain(fallbacks.map(|name| (name, Via::Fallback)))
            .chain(obeys_global.then_some((&b""[..], Via::Global)))
            .map(|(name, via)| Alias { name: name.to_ascii_lowercase().into(), via })
            .collect();
        Agent { name: name.unwrap_or(b"*").into(), crawler, aliases }
    }
}
