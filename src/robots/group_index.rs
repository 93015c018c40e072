//! From a name to its groups in one step, with one index for each distinct choice of groups.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use super::{Access, RobotsFile};
use crate::crawlers::{Alias, Via};
use crate::matcher::Index;
use crate::syntax::AgentValue;

/// The name by which a line answers to an alias, as the file spells it.
#[inline(always)]
pub fn answers_to<'a>(value: AgentValue<'a>, alias: &Alias) -> Option<&'a [u8]> {
    if alias.via == Via::Global {
        return value.is_global().then_some(b"*");
    }
    // Most lines differ at the first byte. Setting bit 0x20 turns a letter to lower case.
    if let (Some(in_line), Some(in_name)) = (value.0.first(), alias.name.first())
        && in_line | 0x20 != in_name | 0x20
    {
        return None;
    }
    answers_to_name(value, alias)
}

fn answers_to_name<'a>(value: AgentValue<'a>, alias: &Alias) -> Option<&'a [u8]> {
    if !value.0.get(..alias.name.len())?.eq_ignore_ascii_case(&alias.name) {
        return None;
    }
    let as_token = alias.via != Via::FirstWord && value.token().len() == alias.name.len();
    (as_token || value.whole().len() == alias.name.len()).then(|| &value.0[..alias.name.len()])
}

/// The groups that some crawler obeys together.
pub struct GroupSet {
    pub groups: Box<[u32]>,
    index: OnceLock<Option<Box<Index>>>,
    pub access: OnceLock<Option<Access>>,
}

// A name can lead to other groups as a crawler's first word than as its full name, because a first
// word counts only against a line's whole value. These are the places of the two in a pair.
const AS_FULL_NAME: usize = 0;
const AS_FIRST_WORD: usize = 1;

pub struct GroupIndex {
    /// For each lower-case name, the group sets that it leads to [`AS_FULL_NAME`] and
    /// [`AS_FIRST_WORD`].
    named: HashMap<Box<[u8]>, [Option<u32>; 2]>,
    global: Option<u32>,
    pub group_sets: Vec<GroupSet>,
    /// The rules of all group sets, each counted once for every set that has it.
    pub rule_total: usize,
    /// How many more rules may be indexed. Without a bound, a file whose agents each add one group
    /// to a huge shared one would take memory for agents times rules.
    rules_left: AtomicUsize,
}

impl GroupIndex {
    pub fn new(file: &RobotsFile) -> GroupIndex {
        let mut global = Vec::new();
        let mut named = HashMap::<Box<[u8]>, [Vec<u32>; 2]>::default();
        for agent in &file.agents {
            let value = file.agent_value(agent);
            if value.is_global() {
                add_group(&mut global, agent.group);
            }
            let whole = value.whole();
            if !whole.is_empty() {
                let lists = named.entry(whole.to_ascii_lowercase().into()).or_default();
                add_group(&mut lists[AS_FULL_NAME], agent.group);
                add_group(&mut lists[AS_FIRST_WORD], agent.group);
            }
            let token = value.token();
            if !token.is_empty() && token != whole {
                let lists = named.entry(token.to_ascii_lowercase().into()).or_default();
                add_group(&mut lists[AS_FULL_NAME], agent.group);
            }
        }

        let mut distinct = DistinctGroupSets::default();
        let global = distinct.number(global);
        let named = named
            .into_iter()
            .map(|(name, lists)| (name, lists.map(|groups| distinct.number(groups))))
            .collect();
        let group_sets = distinct.into_group_sets();
        GroupIndex {
            named,
            global,
            rule_total: group_sets.iter().map(|set| file.count_rules(&set.groups)).sum(),
            group_sets,
            rules_left: AtomicUsize::new(8 * file.rules.count() as usize),
        }
    }

    /// The place in `group_sets` of the groups that answer to the alias, if any do.
    #[inline(always)]
    pub fn choice(&self, alias: &Alias) -> Option<u32> {
        match alias.via {
            Via::Global => self.global,
            // As a number, the flag is `AS_FULL_NAME` or `AS_FIRST_WORD`, which saves a branch.
            via => self.named.get(&alias.name)?[usize::from(via == Via::FirstWord)],
        }
    }

    /// The set's index, which is built on first use. A set has none if it has fewer than two rules,
    /// or more than `rules_left`.
    #[inline(always)]
    pub fn index<'a>(&self, file: &RobotsFile, set: &'a GroupSet) -> Option<&'a Index> {
        set.index.get_or_init(|| self.build_index(file, &set.groups)).as_deref()
    }

    fn build_index(&self, file: &RobotsFile, groups: &[u32]) -> Option<Box<Index>> {
        let size = file.count_rules(groups);
        if size < 2 {
            return None;
        }
        let spend = |left: usize| left.checked_sub(size);
        self.rules_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).ok()?;
        Some(Box::new(Index::new(&file.rules, file.rule_set(groups).members())))
    }
}

/// Lines come in order, so a group that is already in the list is its last.
fn add_group(groups: &mut Vec<u32>, group: u32) {
    if groups.last() != Some(&group) {
        groups.push(group);
    }
}

/// Numbers the distinct lists of groups, so that names with the same groups share one index.
#[derive(Default)]
struct DistinctGroupSets {
    numbers: HashMap<Vec<u32>, u32>,
}

impl DistinctGroupSets {
    /// An empty list gets no number.
    fn number(&mut self, groups: Vec<u32>) -> Option<u32> {
        if groups.is_empty() {
            return None;
        }
        let next = self.numbers.len() as u32;
        Some(*self.numbers.entry(groups).or_insert(next))
    }

    /// The sets in the order of their numbers.
    fn into_group_sets(self) -> Vec<GroupSet> {
        let mut lists: Vec<_> = self.numbers.into_iter().collect();
        lists.sort_unstable_by_key(|&(_, number)| number);
        let group_set = |(groups, _): (Vec<u32>, u32)| GroupSet {
            groups: groups.into(),
            index: OnceLock::new(),
            access: OnceLock::new(),
        };
        lists.into_iter().map(group_set).collect()
    }
}
