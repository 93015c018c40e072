//! What the blocked URLs of a list are worth. It takes the list a row at a time.

use foldhash::HashMap;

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
    heaviest: Vec<BlockedUrl>,
    /// A URL must weigh more than this to be among the heaviest, once there are enough.
    threshold: Option<f64>,
}

impl Losses {
    /// `blocks` must not be empty.
    pub fn add_blocked(&mut self, url: &[u8], weight: f64, blocks: &[Block]) {
        self.blocked_weight += weight;
        for &block in blocks {
            let total = self.total_of(block);
            total.urls += 1;
            total.weight += weight;
        }
        if self.threshold.is_some_and(|threshold| weight <= threshold) {
            return;
        }
        self.heaviest.push(BlockedUrl {
            url: String::from_utf8_lossy(url).into(),
            weight,
            crawlers: blocks.iter().map(|block| block.crawler).collect(),
            line: blocks[0].line,
            rule: blocks[0].rule.map(String::from),
        });
        if self.heaviest.len() == 2 * MOST_KEPT {
            self.threshold = self.heaviest().last().map(|url| url.weight);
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
    pub fn heaviest(&mut self) -> &[BlockedUrl] {
        self.heaviest.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        self.heaviest.truncate(MOST_KEPT);
        &self.heaviest
    }

    /// A total for each crawler and rule, the heaviest first.
    pub fn totals(&self) -> Vec<RuleTotal> {
        let mut totals = self.totals.clone();
        totals.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        totals
    }
}
