//! The keys that a line can have.

use super::starts_with_ignore_case;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    UserAgent,
    Allow,
    Disallow,
    Sitemap,
    CrawlDelay,
    RequestRate,
    VisitTime,
    ContentSignal,
    ContentUsage,
    /// The scanner reads these two as `Disallow` and `Allow`, as Google does. A parsed file keeps
    /// them under these keys, as preferences.
    DisallowAiTraining,
    AllowAiTraining,
    License,
    Host,
    CleanParam,
    /// `Noindex` and its kin, which belong in a meta tag.
    Indexing,
    /// Seen in real files and known to Google's reporter, but with no effect.
    Unused,
    Unknown,
}

#[derive(Clone, Copy, Default)]
pub struct KeySet(u32);

impl KeySet {
    #[inline]
    pub fn insert(&mut self, key: Key) {
        self.0 |= 1 << key as u32;
    }

    #[inline]
    pub fn contains(self, key: Key) -> bool {
        self.0 & 1 << key as u32 != 0
    }
}

/// Google matches its own keys by prefix, and takes these misspellings and no others.
const PREFIXES: [(&str, Key); 12] = [
    ("user-agent", Key::UserAgent),
    ("allow", Key::Allow),
    ("disallow", Key::Disallow),
    ("sitemap", Key::Sitemap),
    ("useragent", Key::UserAgent),
    ("user agent", Key::UserAgent),
    ("dissallow", Key::Disallow),
    ("dissalow", Key::Disallow),
    ("disalow", Key::Disallow),
    ("diasllow", Key::Disallow),
    ("disallaw", Key::Disallow),
    ("site-map", Key::Sitemap),
];

/// How the key of a record is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Exact,
    /// One of the misspellings that Google accepts.
    KnownSlip,
    /// `DisallowAITraining` or `AllowAITraining`, with or without hyphens, which only starts like a rule.
    AiTraining,
    /// Any other word that starts with a key, such as `Disallowed`.
    Longer,
}

impl Key {
    pub const SPELLINGS: [(&str, Key); 17] = [
        ("User-agent", Key::UserAgent),
        ("Allow", Key::Allow),
        ("Disallow", Key::Disallow),
        ("Sitemap", Key::Sitemap),
        ("Crawl-delay", Key::CrawlDelay),
        ("Request-rate", Key::RequestRate),
        ("Visit-time", Key::VisitTime),
        ("Content-Signal", Key::ContentSignal),
        ("Content-Usage", Key::ContentUsage),
        ("License", Key::License),
        ("Host", Key::Host),
        ("Clean-param", Key::CleanParam),
        ("Noindex", Key::Indexing),
        ("Nofollow", Key::Indexing),
        ("Noarchive", Key::Indexing),
        ("Domain", Key::Unused),
        ("Revisit-after", Key::Unused),
    ];

    pub fn read(text: &[u8]) -> Key {
        if let Some(&(_, key)) =
            PREFIXES.iter().find(|(start, _)| starts_with_ignore_case(text, start))
        {
            return key;
        }
        let spelling =
            Key::SPELLINGS.iter().find(|(name, _)| text.eq_ignore_ascii_case(name.as_bytes()));
        spelling.map_or(Key::Unknown, |&(_, key)| key)
    }

    /// The usual spelling. A key that has several, such as `Indexing`, gives the first.
    pub fn name(self) -> &'static str {
        match self {
            Key::DisallowAiTraining => "DisallowAITraining",
            Key::AllowAiTraining => "AllowAITraining",
            _ => Key::SPELLINGS.iter().find(|(_, key)| *key == self).map_or("", |(name, _)| name),
        }
    }

    /// `written` is text that reads as this key.
    pub fn spelling(self, written: &[u8]) -> Spelling {
        let is = |word: &str| written.eq_ignore_ascii_case(word.as_bytes());
        let is_without_marks = |word: &str| {
            let letters = written.iter().filter(|byte| !b"-_ ".contains(byte));
            letters.map(u8::to_ascii_lowercase).eq(word.bytes())
        };
        if !self.is_standard() || is(self.name()) {
            Spelling::Exact
        } else if is_without_marks("disallowaitraining") || is_without_marks("allowaitraining") {
            Spelling::AiTraining
        } else if PREFIXES.iter().any(|(word, _)| is(word)) {
            Spelling::KnownSlip
        } else {
            Spelling::Longer
        }
    }

    pub fn is_rule(self) -> bool {
        matches!(self, Key::Allow | Key::Disallow)
    }

    pub fn is_training_directive(self) -> bool {
        matches!(self, Key::DisallowAiTraining | Key::AllowAiTraining)
    }

    /// Whether the record says how content may be used.
    pub fn is_preference(self) -> bool {
        matches!(self, Key::ContentSignal | Key::ContentUsage) || self.is_training_directive()
    }

    /// Whether Google acts on the key.
    pub fn is_standard(self) -> bool {
        matches!(self, Key::UserAgent | Key::Allow | Key::Disallow | Key::Sitemap)
    }
}
