//! What an edit changes beside verdicts: sitemaps, delays and content signals.

use foldhash::{HashMap, HashSet};

use super::Search;
use crate::crawlers::Agent;
use crate::robots::{RobotsFile, Selection};
use crate::syntax::{Key, escape_for_display};

#[derive(Debug, PartialEq)]
pub struct RecordChange {
    pub key: Key,
    /// Empty for a record of the whole file.
    pub agents: Vec<String>,
    pub before: Option<String>,
    pub after: Option<String>,
}

const GROUP_KEYS: [Key; 5] =
    [Key::CrawlDelay, Key::RequestRate, Key::VisitTime, Key::ContentSignal, Key::ContentUsage];

pub fn record_changes(
    old: &RobotsFile,
    new: &RobotsFile,
    agents: &[Agent],
    search: &Search,
) -> Vec<RecordChange> {
    let sitemap =
        |before, after| RecordChange { key: Key::Sitemap, agents: Vec::new(), before, after };
    let removed = sitemaps_only_in(old, new).map(|url| sitemap(Some(url), None));
    let added = sitemaps_only_in(new, old).map(|url| sitemap(None, Some(url)));
    let mut changes: Vec<_> = removed.chain(added).collect();

    let mut places = HashMap::default();
    let is_used = |key: &Key| old.values(*key).chain(new.values(*key)).next().is_some();
    for key in GROUP_KEYS.into_iter().filter(is_used) {
        for agent in agents.iter().take_while(|_| search.spend(1)) {
            let setting = |file: &RobotsFile| setting(&file.select(agent), key, search);
            let (before, after) = (setting(old), setting(new));
            if before == after {
                continue;
            }
            let place =
                *places.entry((key, before.clone(), after.clone())).or_insert(changes.len());
            if place == changes.len() {
                changes.push(RecordChange { key, agents: Vec::new(), before, after });
            }
            changes[place].agents.push(escape_for_display(&agent.name));
        }
    }
    changes
}

fn sitemaps_only_in<'a>(
    file: &'a RobotsFile,
    other: &'a RobotsFile,
) -> impl Iterator<Item = String> {
    let mut seen: HashSet<_> = other.values(Key::Sitemap).collect();
    file.values(Key::Sitemap).filter(move |url| seen.insert(url)).map(escape_for_display)
}

/// The value in force, spelled so that equal settings are equal strings.
fn setting(selection: &Selection, key: Key, search: &Search) -> Option<String> {
    let values: Vec<_> = selection.values(key).collect();
    search.spend(
        selection.set.groups.len() + values.iter().map(|value| 16 + value.len()).sum::<usize>(),
    );
    match key {
        Key::CrawlDelay => selection.crawl_delay().map(|seconds| seconds.to_string()),
        Key::ContentSignal | Key::ContentUsage => {
            let tidy = |value: &[u8]| {
                escape_for_display(value).split(',').map(str::trim).collect::<Vec<_>>().join(", ")
            };
            let mut statements: Vec<_> = values.into_iter().map(tidy).collect();
            statements.sort_unstable();
            statements.dedup();
            (!statements.is_empty()).then(|| statements.join("; "))
        }
        _ => values.first().map(|value| escape_for_display(value)),
    }
}
