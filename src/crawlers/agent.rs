//! A caller's crawler, as the list of names under which it looks for a group.

use super::{Crawler, find};
use crate::syntax::is_space;
use crate::target::{SwappedArguments, crawler_name};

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

#[derive(Clone, Debug)]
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

impl Agent {
    /// Reads a bare name or a whole `User-Agent` header.
    pub fn parse(header: &[u8]) -> Result<Agent, SwappedArguments> {
        Ok(Agent::new(crawler_name(header, |name| find(name).is_some())?))
    }

    pub fn named(name: &str) -> Agent {
        Agent::new(Some(name.as_bytes()))
    }

    pub fn unnamed() -> Agent {
        Agent::new(None)
    }

    /// Whether a lower-case name is its own or that of a crawler that it falls back to.
    pub fn answers_to(&self, name: &[u8]) -> bool {
        self.aliases.iter().any(|alias| alias.via != Via::Global && *alias.name == *name)
    }

    fn new(name: Option<&[u8]>) -> Agent {
        let first_word = name
            .and_then(|name| name.iter().position(|&byte| is_space(byte)).map(|end| &name[..end]));
        let crawler = name.and_then(find).or_else(|| find(first_word?));
        let fallbacks = crawler.iter().flat_map(|crawler| &crawler.fallbacks);
        let obeys_global = crawler.is_none_or(|crawler| crawler.ignores_global != Some(true));

        let aliases = (name.map(|name| (name, Via::Own)).into_iter())
            .chain(first_word.map(|word| (word, Via::FirstWord)))
            .chain(fallbacks.map(|name| (name.as_bytes(), Via::Fallback)))
            .chain(obeys_global.then_some((&b""[..], Via::Global)))
            .map(|(name, via)| Alias { name: name.to_ascii_lowercase().into(), via })
            .collect();
        Agent { name: name.unwrap_or(b"*").into(), crawler, aliases }
    }
}
