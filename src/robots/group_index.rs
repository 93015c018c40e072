//! From a name to its groups in one step, with one index for each distinct choice of groups.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use super::{Access, RobotsFile};
use crate::crawlers::{Alias, Via};
use crate::matcher::Index;
use crate::syntax::AgentValue;

/// The name by which a line answers to an alias, as the file spells it.
pub fn answers_to<'a>(value: AgentValue<'a>, alias: &Alias) -> Option<&'a [u8]> {
    if alias.via == Via::Global {
        return value.is_global().then_some(b"*");
    }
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

pub struct GroupIndex {
    /// For each lower-case name, its choice as a name and as a first word.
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
            let join = |groups: &mut Vec<u32>| {
                if groups.last() != Some(&agent.group) {
                    groups.push(agent.group);
                }
            };
            if value.is_global() {
                join(&mut global);
            }
            let token = Some(value.token()).filter(|&token| token != value.whole());
            for (name, uses) in [(Some(value.whole()), 2), (token, 1)] {
                if let Some(name @ [_, ..]) = name {
                    let lists = named.entry(name.to_ascii_lowercase().into()).or_default();
                    lists[..uses].iter_mut().for_each(join);
                }
            }
        }

        let mut distinct = HashMap::<Vec<u32>, u32>::default();
        let mut number = |groups: Vec<u32>| {
            let next = distinct.len() as u32;
            (!groups.is_empty()).then(|| *distinct.entry(groups).or_insert(next))
        };
        let global = number(global);
        let named = named.into_iter().map(|(name, lists)| (name, lists.map(&mut number))).collect();
        let mut lists: Vec<_> = distinct.into_iter().collect();
        lists.sort_unstable_by_key(|&(_, number)| number);
        let sizes = lists.iter().flat_map(|(groups, _)| groups);
        let rule_total = sizes.map(|&group| file.groups[group as usize].rules.len()).sum();
        let choice = |(groups, _): (Vec<_>, _)| GroupSet {
            groups: groups.into(),
            index: OnceLock::new(),
            access: OnceLock::new(),
        };
        let rules_left = AtomicUsize::new(8 * file.rules.count() as usize);
        GroupIndex {
            named,
            rule_total,
            global,
            group_sets: lists.into_iter().map(choice).collect(),
            rules_left,
        }
    }

    /// Its place among the group sets.
    #[inline(always)]
    pub fn choice(&self, alias: &Alias) -> Option<u32> {
        match alias.via {
            Via::Global => self.global,
            via => self.named.get(&alias.name)?[usize::from(via == Via::FirstWord)],
        }
    }

    #[inline(always)]
    pub fn index<'a>(&self, file: &RobotsFile, choice: &'a GroupSet) -> Option<&'a Index> {
        let build = || {
            let ranges =
                choice.groups.iter().map(|&group| file.groups[group as usize].rules.clone());
            let size: usize = ranges.clone().map(|range| range.len()).sum();
            let spend = |left: usize| left.checked_sub(size);
            let wanted = size > 1
                && self
                    .rules_left
                    .fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend)
                    .is_ok();
            wanted.then(|| Box::new(Index::new(&file.rules, ranges.flatten())))
        };
        choice.index.get_or_init(build).as_deref()
    }
}
