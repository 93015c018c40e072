//! How people name several crawlers: names, headers and sets, in any mix.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::agent::split_fallbacks;
use super::descriptions::described_crawlers;
use super::training_group::is_training_group;
use super::{
    Agent, SETS, TRAINING_GROUP, brand, catalogue, find, major_crawlers, misspells_training_group,
};
use crate::syntax::{excerpt, is_space, slips, starts_with_ignore_case, trim};
use crate::target::{SwappedArguments, unwrapped};

#[derive(Debug, PartialEq)]
pub enum NamingError {
    Url(Vec<u8>),
    /// A name that would quietly be taken for an unknown crawler, and what was likely meant.
    NearMiss {
        written: Vec<u8>,
        meant: String,
    },
    /// Words that describe crawlers, such as "search engines", and the set that has those.
    Description {
        written: Vec<u8>,
        set: Option<&'static str>,
    },
}

impl std::fmt::Display for NamingError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            NamingError::Url(url) => write!(out, "{}", SwappedArguments.describe(url)),
            NamingError::Description { written, set } => {
                write!(out, "'{}' is no crawler's name: ", excerpt(written))?;
                match set {
                    Some("all") => write!(
                        out,
                        "write 'all' for every crawler, search engines too, or a set such as \
                         'ai-training'"
                    ),
                    Some(set) => write!(out, "write '{set}' for the set of those crawlers"),
                    None => write!(
                        out,
                        "write their names, which 'robotsfile crawlers' lists, or one of the sets {}",
                        SETS.join(", ")
                    ),
                }
            }
            NamingError::NearMiss { written, meant } => {
                let written = excerpt(written);
                write!(
                    out,
                    "no crawler or set is called '{written}': did you mean '{meant}'? \
                     If it is a crawler's real name, write '{written}/1'"
                )
            }
        }
    }
}

/// What the names are wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    /// A set stands for its main crawlers, which keeps a result readable.
    Check,
    /// A set stands for every crawler of its purpose, and the names will be written into a file.
    /// A set that has the training crawlers brings the shared opt-out with it.
    Edit,
}

/// A name or header for each crawler that the items stand for, once each. An item may hold several,
/// with commas between. `is_in_file` vouches for a name that the catalogue does not have.
pub fn named_crawlers(
    items: &[&[u8]],
    task: Task,
    is_in_file: impl Fn(&Agent) -> bool,
) -> Result<Vec<Vec<u8>>, NamingError> {
    let mut crawlers = DistinctCrawlers::default();
    for entry in items.iter().flat_map(|item| entries(item)) {
        if let Some(set) = set_named(entry) {
            for crawler in catalogue() {
                let is_member = match task {
                    Task::Check => crawler.is_in(set),
                    Task::Edit => crawler.serves(set),
                };
                if is_member {
                    crawlers.add(crawler.name.as_bytes(), crawler.name.as_bytes());
                }
            }
            if task == Task::Edit && matches!(set, "ai" | "ai-training") {
                crawlers.add(TRAINING_GROUP.as_bytes(), TRAINING_GROUP.as_bytes());
            }
            continue;
        }
        let agent = Agent::parse(entry).map_err(|_| NamingError::Url(entry.to_vec()))?;
        let is_bare_name = *agent.name == *unwrapped(entry);
        if is_bare_name && !is_known(&agent.name) {
            let written = agent.name.to_vec();
            // A check for `bots` gets the verdict of `*`, which is the one that was meant.
            let would_mislead = task == Task::Edit || written.contains(&b' ');
            if let Some(described) = described_crawlers(&written)
                && would_mislead
                && (task == Task::Edit || !is_in_file(&agent))
            {
                return Err(NamingError::Description { written, set: described.set });
            }
            if let Some(meant) = near_miss(&written)
                && !is_in_file(&agent)
            {
                return Err(NamingError::NearMiss { written, meant });
            }
        }
        crawlers.add(&agent.name, entry);
    }
    Ok(crawlers.headers)
}

/// Whether the item is a set or a list, and so may stand for more than one crawler.
pub fn is_set_or_list(item: &[u8]) -> bool {
    entries(item)
        .into_iter()
        .enumerate()
        .any(|(place, entry)| place > 0 || set_named(entry).is_some())
}

/// One header for each crawler, in the order in which the crawlers were first named.
#[derive(Default)]
struct DistinctCrawlers {
    headers: Vec<Vec<u8>>,
    /// The place in `headers` of each lower-case name.
    places: HashMap<Vec<u8>, usize>,
}

impl DistinctCrawlers {
    /// A crawler that is named again keeps its first header, unless the new one lists fallbacks, or
    /// is the first to have other names.
    fn add(&mut self, name: &[u8], header: &[u8]) {
        match self.places.entry(name.to_ascii_lowercase()) {
            Entry::Vacant(place) => {
                place.insert(self.headers.len());
                self.headers.push(header.to_vec());
            }
            Entry::Occupied(place) => {
                let (_, mut fallbacks) = split_fallbacks(header);
                let adds_names =
                    has_other_names(header) && !has_other_names(&self.headers[*place.get()]);
                if fallbacks.next().is_some() || adds_names {
                    self.headers[*place.get()] = header.to_vec();
                }
            }
        }
    }
}

fn has_other_names(header: &[u8]) -> bool {
    Agent::parse(header).is_ok_and(|agent| !agent.other_names.is_empty())
}

/// Splits an item at its commas, except those that are inside a header.
fn entries(item: &[u8]) -> Vec<&[u8]> {
    let mut entries = Vec::new();
    let mut start = 0;
    let mut comment_depth = 0_usize;
    for (at, &byte) in item.iter().enumerate() {
        match byte {
            b'(' => comment_depth += 1,
            b')' => comment_depth = comment_depth.saturating_sub(1),
            b',' if comment_depth == 0 && !header_continues(&item[start..at], &item[at + 1..]) => {
                entries.push(trim(&item[start..at]));
                start = at + 1;
            }
            _ => {}
        }
    }
    entries.push(trim(&item[start..]));
    entries.retain(|entry| !entry.is_empty());
    entries
}

/// Whether the text after a comma is more of the browser-style header that stands before it.
fn header_continues(before: &[u8], after: &[u8]) -> bool {
    let next = after.split(|&byte| byte == b',').next().unwrap_or_default();
    starts_with_ignore_case(trim(before), "mozilla/")
        && next.starts_with(b" ")
        && !is_known(trim(next))
        && !starts_with_ignore_case(trim(next), "mozilla/")
}

fn set_named(name: &[u8]) -> Option<&'static str> {
    SETS.into_iter().find(|set| name.eq_ignore_ascii_case(set.as_bytes()))
}

fn is_known(name: &[u8]) -> bool {
    find(name).is_some() || set_named(name).is_some() || is_training_group(name)
}

/// A name's letters and digits in lower case, for comparing spellings.
pub fn letters(name: &[u8]) -> Vec<u8> {
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect()
}

/// What was likely meant by an unknown name: a brand's crawlers, a list, or a name much like it.
fn near_miss(written: &[u8]) -> Option<String> {
    if written.len() < 2 || written.len() > 200 {
        return None;
    }
    if misspells_training_group(written) {
        return Some(TRAINING_GROUP.to_owned());
    }
    if let Some(crawlers) = brand(written) {
        return Some(crawlers.join(","));
    }
    let words = written.split(|&byte| is_space(byte) || b";|+".contains(&byte));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if words.len() > 1 && words.iter().all(|word| is_known(word)) {
        return Some(excerpt(&words.join(&b',')));
    }
    let written = letters(written);
    let names = SETS.into_iter().chain(major_crawlers().map(|crawler| crawler.name));
    let close_names = names.filter_map(|name| Some((distance(&written, name)?, name)));
    let (_, closest) = close_names.min_by_key(|&(distance, _)| distance)?;
    Some(closest.to_owned())
}

/// How many slips the written letters are from a known name, or `None` if they are too many.
fn distance(written: &[u8], known: &str) -> Option<usize> {
    let known = letters(known.as_bytes());
    // Leaving off a common ending, as in `ai-train`, counts as one slip.
    if matches!(known.strip_prefix(written), Some(b"bot" | b"spider" | b"user" | b"ing")) {
        return Some(1);
    }
    let most = if known.len() > 8 { 2 } else { 1 };
    slips(written, &known, most)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(item: &str) -> Result<Vec<String>, String> {
        named_for(Task::Check, item)
    }

    fn named_for(task: Task, item: &str) -> Result<Vec<String>, String> {
        match named_crawlers(&[item.as_bytes()], task, |agent| *agent.name == *b"Googlebat") {
            Ok(names) => {
                Ok(names.into_iter().map(|name| String::from_utf8(name).unwrap()).collect())
            }
            Err(NamingError::NearMiss { meant, .. }) => Err(meant),
            Err(error) => Err(error.to_string()),
        }
    }

    #[test]
    fn commas_part_names_but_not_headers() {
        let header = "Mozilla/5.0 (KHTML, like Gecko) Foo, like Bar GPTBot/1.0";
        let found = named(&format!("Googlebot/2.1,mybot, {header}, bingbot,GOOGLEBOT,"));
        assert_eq!(found.unwrap(), ["Googlebot/2.1", "mybot", header, "bingbot"]);
    }

    #[test]
    fn training_has_the_control_tokens_and_archives() {
        let training = named("AI-training").unwrap();
        let has = |name: &str| training.contains(&name.to_owned());
        let names = ["GPTBot", "Google-Extended", "CCBot", "OAI-SearchBot", "Googlebot"];
        assert_eq!(names.map(has), [true, true, true, false, false]);
        assert!(SETS.iter().all(|set| named(set).unwrap().len() > 5));
    }

    #[test]
    fn a_near_miss_gets_its_suggestion() {
        for (written, meant) in [
            ("Googelbot", "Googlebot"),
            ("serach", "search"),
            ("ai_training", "ai-training"),
            ("ai-train", "ai-training"),
            ("GPT Bot", "GPTBot"),
            ("Bing", "bingbot"),
            ("OpenAI", "GPTBot,OAI-SearchBot,ChatGPT-User"),
            ("Googlebot bingbot", "Googlebot,bingbot"),
        ] {
            assert_eq!(named(written), Err(meant.to_owned()));
        }
    }

    #[test]
    fn an_edit_writes_no_description_as_a_name() {
        for (written, advice) in [
            ("all crawlers", "write 'all'"),
            ("Everyone", "write 'all'"),
            ("bots", "write 'all'"),
            ("search engines", "write 'search'"),
            ("AI training bots", "write 'ai-training'"),
            ("ai-bots", "write 'ai'"),
            ("LLMs", "write 'ai'"),
            ("price comparison crawlers", "write their names"),
            ("???", "write their names"),
        ] {
            let error = named_for(Task::Edit, written).unwrap_err();
            assert!(error.contains(advice), "{error}");
        }
        for name in ["bot", "Offline Explorer", "360Spider", "bots/1", "*", "Echobot Bot"] {
            assert_eq!(named_for(Task::Edit, name).unwrap(), [name]);
        }
    }

    #[test]
    fn other_names_pass() {
        for name in ["Googelbot/1", "Googlebat", "mybot", "a", "*", "Yandex", "ai/1", "Scrapy"] {
            assert_eq!(named(name).unwrap(), [name]);
        }
    }
}
