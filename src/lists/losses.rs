//! What the blocked URLs of a list are worth. It takes the list a row at a time.

use foldhash::HashMap;

use super::redirects::UrlKey;
use super::{RowSet, hash_of_row};

const MOST_KEPT: usize = 1_000;

/// A crawler, by its place among those that are judged, and the rule that blocks it.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub crawler: usize,
    pub line: Option<i64>,
    pub rule: Option<&'a str>,
}

#[derive(Clone)]
pub struct RuleTotal {
    pub crawler: usize,
    pub line: Option<i64>,
    pub rule: Option<String>,
    pub urls: usize,
    pub weight: f64,
}

pub struct BlockedUrl {
    pub url: String,
    pub weight: f64,
    pub crawlers: Vec<usize>,
    /// The line and the rule are those of the first crawler.
    pub line: Option<i64>,
    pub rule: Option<String>,
}

#[derive(Default)]
pub struct Losses {
    pub judged_weight: f64,
    pub blocked_weight: f64,
    totals: Vec<RuleTotal>,
    /// The files of several sites may have different rules on one line.
    places: HashMap<(usize, Option<i64>), HashMap<String, usize>>,
    /// The blocked URLs, and the place of each by its hash. The rows of one URL add up.
    urls: Vec<BlockedUrl>,
    url_places: HashMap<u64, usize>,
    /// Each URL with each crawler that it has been counted for.
    counted: RowSet,
}

impl Losses {
    /// `blocks` must not be empty.
    pub fn add_blocked(&mut self, url: &[u8], weight: f64, blocks: &[Block]) {
        self.blocked_weight += weight;
        let key = UrlKey::hash_of(url);
        for &block in blocks {
            let is_new = self
                .counted
                .insert(hash_of_row([&key.to_le_bytes()[..], &block.crawler.to_le_bytes()]));
            let total = self.total_of(block);
            total.urls += usize::from(is_new);
            total.weight += weight;
        }
        if let Some(&place) = self.url_places.get(&key) {
            self.urls[place].weight += weight;
        } else if weight != 0.0 || self.urls.len() < MOST_KEPT {
            self.url_places.insert(key, self.urls.len());
            self.urls.push(BlockedUrl {
                url: String::from_utf8_lossy(url).into(),
                weight,
                crawlers: blocks.iter().map(|block| block.crawler).collect(),
                line: blocks[0].line,
                rule: blocks[0].rule.map(String::from),
            });
        }
    }

    fn total_of(&mut self, Block { crawler, line, rule }: Block) -> &mut RuleTotal {
        let places = self.places.entry((crawler, line)).or_default();
        let text = rule.unwrap_or_default();
        let place = places.get(text).copied().unwrap_or_else(|| {
            places.insert(text.into(), self.totals.len());
            self.totals.push(RuleTotal {
                crawler,
                line,
                rule: rule.map(String::from),
                urls: 0,
                weight: 0.0,
            });
            self.totals.len() - 1
        });
        &mut self.totals[place]
    }

    /// The heaviest comes first.
    pub fn heaviest(&self) -> Vec<&BlockedUrl> {
        let mut urls: Vec<_> = self.urls.iter().collect();
        urls.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        urls.truncate(MOST_KEPT);
        urls
    }

    /// A total for each crawler and rule, the heaviest first.
    pub fn totals(&self) -> Vec<RuleTotal> {
        let mut totals = self.totals.clone();
        totals.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        totals
    }
}
