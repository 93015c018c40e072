//! Sitemaps, delays and the other records that change no verdict.

use std::collections::BTreeMap;

use super::group_index::answers_to;
use super::values::{self, Clock, RequestRate, Signal, Statement};
use super::{RobotsFile, Selection};
use crate::matcher::pattern;
use crate::syntax::Key;

pub type Signals = BTreeMap<&'static str, Signal>;

/// The records that belong to the agents above them.
pub const GROUP_KEYS: [Key; 6] = [
    Key::CrawlDelay,
    Key::RequestRate,
    Key::VisitTime,
    Key::ContentSignal,
    Key::ContentUsage,
    Key::License,
];

impl RobotsFile {
    pub fn has_content_signals(&self) -> bool {
        self.others.iter().any(|other| matches!(other.key, Key::ContentSignal | Key::ContentUsage))
    }

    /// The values, in line order, of a record that belongs to the whole file.
    pub fn values(&self, key: Key) -> impl Iterator<Item = &[u8]> {
        let lines = self.others.iter().filter(move |other| other.key == key);
        lines.map(|other| self.value_of(other)).filter(|value| !value.is_empty())
    }
}

impl<'a> Selection<'a> {
    /// The values, in line order, of a record that belongs to the agents above it in its group.
    pub fn values(&self, key: Key) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let (file, alias) = (self.set.file, self.alias);
        let in_group = self.set.groups.iter().flat_map(move |&group| {
            let group = &file.groups[group as usize];
            let below = |agents| file.others.partition_point(|other| other.agents_above <= agents);
            let records = &file.others[below(group.agents.start)..below(group.agents.end)];
            let (mut agents_passed, mut is_named) = (group.agents.start, false);
            records.iter().filter(move |record| record.key == key).filter(move |record| {
                let mut lines =
                    file.agents[agents_passed as usize..record.agents_above as usize].iter();
                // Its draft makes `Content-Usage` a rule, so it ends the run of agents that it is for.
                if key == Key::ContentUsage && lines.len() > 0 {
                    is_named = false;
                }
                agents_passed = record.agents_above;
                // Some line names the crawler, so if all are above there is no need to find it.
                is_named = is_named
                    || lines.len() == group.agents.len()
                    || alias.is_none_or(|alias| {
                        lines.any(|line| answers_to(file.agent_value(line), alias).is_some())
                    });
                is_named
            })
        });
        in_group.map(|record| file.value_of(record))
    }

    pub fn crawl_delay(&self) -> Option<f64> {
        self.values(Key::CrawlDelay).find_map(values::crawl_delay)
    }

    pub fn request_rate(&self) -> Option<RequestRate> {
        self.values(Key::RequestRate).find_map(values::request_rate)
    }

    pub fn visit_time(&self) -> Option<(Clock, Clock)> {
        self.values(Key::VisitTime).find_map(values::visit_time)
    }

    /// The seconds to leave between requests so as to keep to every delay and rate, at any hour.
    pub fn request_interval(&self) -> Option<f64> {
        let rates = self.values(Key::RequestRate).filter_map(values::request_rate);
        let intervals = rates.map(|rate| rate.seconds as f64 / f64::from(rate.requests));
        intervals.chain(self.crawl_delay()).reduce(f64::max)
    }

    /// Whether some content signal is for a part of the site only.
    pub fn has_signals_by_path(&self) -> bool {
        let mut values = self.values(Key::ContentSignal).chain(self.values(Key::ContentUsage));
        values.any(|value| value.starts_with(b"/"))
    }

    /// What `Content-Signal` and `Content-Usage` say of a comparable path. The second says nothing
    /// of one that is blocked.
    pub fn content_signals(&self, path: &[u8]) -> Signals {
        let has_usage = self.values(Key::ContentUsage).next().is_some();
        self.signals(path, has_usage && self.set.decide(path).allowed)
    }

    /// As they would be if the path were allowed.
    pub fn stated_signals(&self, path: &[u8]) -> Signals {
        self.signals(path, true)
    }

    /// Of each record the longest matching path wins, and then the stricter statement.
    fn signals(&self, path: &[u8], with_usage: bool) -> Signals {
        let mut signals = BTreeMap::new();
        let mut add = |statements: &mut dyn Iterator<Item = Statement>| {
            let matching = statements.filter_map(|statement| {
                let mut rule = Vec::new();
                let length =
                    self.set.file.dialect.escape_rule(statement.path.as_bytes(), &mut rule);
                pattern::matches(&rule, path).then_some((length, statement.signals))
            });
            let matching: Vec<_> = matching.collect();
            let longest = matching.iter().map(|(length, _)| *length).max();
            let winners = matching.iter().filter(|(length, _)| Some(*length) == longest);
            for &(label, signal) in winners.flat_map(|(_, signals)| signals) {
                signals.entry(label).and_modify(|kept| *kept = signal.min(*kept)).or_insert(signal);
            }
        };
        add(&mut self.values(Key::ContentSignal).filter_map(values::content_signal));
        if with_usage {
            add(&mut self.values(Key::ContentUsage).filter_map(values::content_usage));
        }
        signals
    }
}
