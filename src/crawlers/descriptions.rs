//! Words for a kind of crawler, such as "search engines", which no crawler has as its name.

/// One of these at the end makes the words a description, whatever stands before it.
#[rustfmt::skip]
const PLURALS: &[&str] = &[
    "crawlers", "bots", "robots", "spiders", "scrapers", "agents", "engines", "searchengines",
    "llms", "ais", "chatbots", "assistants", "tools", "companies", "others", "everyone",
    "everybody", "everything", "anyone", "anybody",
];

/// These say nothing of which crawlers are meant, so alone they stand for all.
#[rustfmt::skip]
const GENERAL_WORDS: &[&str] = &[
    "all", "any", "every", "each", "the", "web", "user", "crawler", "bot", "robot", "spider",
    "agent", "crawlers", "bots", "robots", "spiders", "agents", "everyone", "everybody",
    "everything", "anyone", "anybody",
];

const SEARCH_WORDS: &[&str] = &["search", "engine", "engines", "searchengines"];
const AI_WORDS: &[&str] = &["ai", "ais", "llm", "llms", "chatbots", "assistants"];

pub struct Described {
    /// The set that has the crawlers, if one does.
    pub set: Option<&'static str>,
}

/// Gives `None` if the text may well be a crawler's name.
pub fn described_crawlers(written: &[u8]) -> Option<Described> {
    let text = String::from_utf8_lossy(written).to_lowercase();
    let words: Vec<_> = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let Some(last) = words.last() else {
        return (text != "*").then_some(Described { set: None });
    };
    let is_general = |word: &&str| GENERAL_WORDS.contains(word);
    let is_common = |word: &&str| {
        [PLURALS, GENERAL_WORDS, SEARCH_WORDS, AI_WORDS].iter().any(|list| list.contains(word))
    };
    // `my-bots` and `any-bot` may be names, as a name can have a hyphen but no space.
    let is_description = if text.contains(' ') {
        PLURALS.contains(last) || words.iter().all(is_common)
    } else {
        PLURALS.contains(last) && words.iter().all(is_common)
    };
    if !is_description {
        return None;
    }
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let set = if has(&["training"]) {
        Some("ai-training")
    } else if has(AI_WORDS) {
        Some(if has(SEARCH_WORDS) { "ai-search" } else { "ai" })
    } else if has(SEARCH_WORDS) {
        Some("search")
    } else {
        words.iter().all(is_general).then_some("all")
    };
    Some(Described { set })
}
