//! Sitemaps, delays and the other records that change no verdict.

use std::collections::BTreeMap;

use super::group_index::answers_to;
use super::values::{self, Clock, RequestRate, Signal, Statement};
use super::{RobotsFile, Selection};
use crate::matcher::pattern;
use crate::syntax::Key;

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
            // Finding the crawler's own line matters only if a record stands among the agents.
            let among_agents = records.first().is_some_and(|r| r.agents_above < group.agents.end);
            let own_line = alias.filter(|_| among_agents).and_then(|alias| {
                let mut lines = file.agents_of(group).iter();
                lines.position(|line| answers_to(file.agent_value(line), alias).is_some())
            });
            let own_line = group.agents.start + own_line.unwrap_or(0) as u32;
            &records[records.partition_point(|record| record.agents_above <= own_line)..]
        });
        in_group.filter(move |record| record.key == key).map(|record| file.value_of(record))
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

    /// What `Content-Signal` and `Content-Usage` say of a comparable path. In each the longest
    /// matching path wins, and where statements still differ the stricter one does.
    pub fn content_signals(&self, path: &[u8]) -> BTreeMap<&'static str, Signal> {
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
        add(&mut self.values(Key::ContentUsage).filter_map(values::content_usage));
        signals
    }
}
