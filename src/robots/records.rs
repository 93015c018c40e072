//! Sitemaps, delays and the other records that change no verdict.

use super::file::OtherLine;
use super::group_index::answers_to;
use super::values::{self, Clock, RequestRate};
use super::{Group, RobotsFile, Selection};
use crate::crawlers::{Agent, Alias};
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
    /// The values, in line order, of a record that belongs to the whole file.
    pub fn values(&self, key: Key) -> impl Iterator<Item = &[u8]> {
        let lines = self.others.iter().filter(move |other| other.key == key);
        lines.map(|other| self.value_of(other)).filter(|value| !value.is_empty())
    }

    /// Whether the file has a `Crawl-delay` or `Request-rate` for any crawler.
    pub fn has_delays(&self) -> bool {
        self.other_keys.contains(Key::CrawlDelay) || self.other_keys.contains(Key::RequestRate)
    }

    /// The crawler's `Crawl-delay`. Most files have none, and then no group need be chosen.
    #[inline]
    pub fn crawl_delay(&self, agent: &Agent) -> Option<f64> {
        if !self.has_delays() {
            return None;
        }
        self.ask(agent, 1, |selection| selection.crawl_delay())
    }

    /// See [`Selection::request_interval`].
    pub fn request_interval(&self, agent: &Agent) -> Option<f64> {
        if !self.has_delays() {
            return None;
        }
        self.ask(agent, 1, |selection| selection.request_interval())
    }

    /// The group's records of this key that stand below a `User-agent` line that names the alias.
    fn records_for<'a>(
        &'a self,
        group: &'a Group,
        alias: Option<&'a Alias>,
        key: Key,
    ) -> impl Iterator<Item = &'a OtherLine> {
        let start = self.others.partition_point(|other| other.agents_above <= group.agents.start);
        let end = self.others.partition_point(|other| other.agents_above <= group.agents.end);
        // Either of the two training directives ends the run of agents for the other too.
        let records = self.others[start..end].iter().filter(move |record| {
            record.key == key || (key.is_training_directive() && record.key.is_training_directive())
        });
        // Their drafts make these rules, so each ends the run of agents that it is for.
        let ends_run = key == Key::ContentUsage || key.is_training_directive();

        let mut agents_passed = group.agents.start;
        let mut is_named = false;
        records.filter(move |record| {
            let new_agents = &self.agents[agents_passed as usize..record.agents_above as usize];
            agents_passed = record.agents_above;
            if ends_run && !new_agents.is_empty() {
                is_named = false;
            }
            // Some line of the group names the crawler, so if all are above there is no need to
            // find it.
            is_named = is_named
                || new_agents.len() == group.agents.len()
                || alias.is_none_or(|alias| {
                    new_agents
                        .iter()
                        .any(|line| answers_to(self.agent_value(line), alias).is_some())
                });
            is_named && record.key == key
        })
    }
}

impl<'a> Selection<'a> {
    /// The values, in line order, of a record that belongs to the agents above it in its group.
    pub fn values(&self, key: Key) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let file = self.set.file;
        let alias = self.alias;
        let groups = self.set.groups.iter().map(|&group| &file.groups[group as usize]);
        let records = groups.flat_map(move |group| file.records_for(group, alias, key));
        records.map(|record| file.value_of(record))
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
}
