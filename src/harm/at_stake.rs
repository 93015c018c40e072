//! The rules that a listed URL has to match for a file, or an edit, to cost it.

use foldhash::HashSet;

use super::class::all_agents;
use super::{Audience, shut_out};
use crate::analysis::{RuleFilter, Search};
use crate::crawlers::{Agent, SEARCH_CRAWLERS};
use crate::robots::{RobotsFile, RuleSet};

pub struct AtStake<'a> {
    pub files: [&'a RobotsFile; 2],
    filters: Vec<RuleFilter<'a>>,
}

/// Whether the judgement of a file as it stands counts the listed URLs that these rules block. To
/// count them for a lesser crawler that is shut out would say nothing more.
pub(super) fn counts_urls(audience: Audience, set: &RuleSet) -> bool {
    audience == Audience::WebSearch
        || (audience.has_value() && shut_out(set, &Search::limited()).is_none())
}

impl<'a> AtStake<'a> {
    pub fn in_file(file: &'a RobotsFile) -> AtStake<'a> {
        let mut seen = HashSet::default();
        let mut groups = HashSet::default();
        for agent in all_agents(&[file]) {
            let (audience, set) = (Audience::of(&agent), file.select(&agent).set);
            if seen.insert((audience, set.identity())) && counts_urls(audience, &set) {
                groups.extend(set.groups);
            }
        }
        let wanted: HashSet<_> = groups
            .into_iter()
            .flat_map(|group: u32| file.groups()[group as usize].rules.clone())
            .collect();
        let filter = RuleFilter::new(file, |id| wanted.contains(&id) && !file.rules()[id].allow);
        AtStake { files: [file, file], filters: vec![filter] }
    }

    /// The rules that come or go for some crawler, and those that block search in the new file.
    pub fn in_edit(old: &'a RobotsFile, new: &'a RobotsFile, asked: &[Agent]) -> AtStake<'a> {
        let search = Search::limited();
        let (mut in_old, mut in_new) = (HashSet::default(), HashSet::default());
        let mut seen = HashSet::default();
        for agent in all_agents(&[old, new]).iter().chain(asked) {
            let (before, after) = (old.select(agent).set, new.select(agent).set);
            if seen.insert((before.identity(), after.identity()))
                && search.spend(8 * (before.members().count() + after.members().count()))
            {
                in_old.extend(only_in(&before, &after));
                in_new.extend(only_in(&after, &before));
            }
            if !search.is_complete() {
                break;
            }
        }
        for agent in SEARCH_CRAWLERS.map(Agent::named) {
            in_new.extend(new.select(&agent).set.members().filter(|&id| !new.rules()[id].allow));
        }
        // Past the work limit, any rule may be one that changes.
        let filter = |file, wanted: &HashSet<u32>| {
            RuleFilter::new(file, |id| !search.is_complete() || wanted.contains(&id))
        };
        AtStake { files: [old, new], filters: vec![filter(old, &in_old), filter(new, &in_new)] }
    }

    #[inline]
    pub fn has(&self, path: &[u8]) -> bool {
        self.filters.iter().any(|filter| filter.matches(path))
    }
}

fn only_in(set: &RuleSet, other: &RuleSet) -> Vec<u32> {
    let meaning =
        |set: &RuleSet<'_>, id: u32| (set.rules().pattern(id).to_vec(), set.rules()[id].strength());
    let shared: HashSet<_> = other.members().map(|id| meaning(other, id)).collect();
    set.members().filter(|&id| !shared.contains(&meaning(set, id))).collect()
}
