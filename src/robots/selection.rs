//! Which rules a crawler obeys.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::group_index::{GroupIndex, GroupSet, answers_to};
use super::{Decision, Reason, RobotsFile};
use crate::crawlers::{Agent, Alias};
use crate::http::Availability;
use crate::matcher::{BestMatch, Index, RuleId, Rules, pattern};

/// A crawler asks most hosts little, so a file is indexed only after this many checks.
const CHECKS_BEFORE_INDEXING: u8 = 8;
/// Building the indexes takes longer than trying every rule on a list of this many URLs.
const MOST_AT_ONCE_WITHOUT_INDEX: usize = 24;

/// How much of a site a crawler may fetch. `analysis` works it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    All,
    Some,
    None,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Access::All => "all",
            Access::Some => "some",
            Access::None => "none",
        }
    }
}

/// The merged rules of some groups.
#[derive(Clone, Copy)]
pub struct RuleSet<'a> {
    pub file: &'a RobotsFile,
    pub groups: &'a [u32],
    index: Option<&'a Index>,
    access: Option<&'a OnceLock<Option<Access>>>,
}

/// A crawler's rules, and the alias that led to them.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub set: RuleSet<'a>,
    pub alias: Option<&'a Alias>,
}

/// Stands for one choice of groups in one file, or for none.
#[derive(Clone, Copy)]
pub struct GroupSetId(Option<u32>);

impl RobotsFile {
    #[inline(always)]
    pub fn select<'a>(&'a self, agent: &'a Agent) -> Selection<'a> {
        let (choice, alias) = self.choose(agent);
        Selection { set: self.chosen(choice), alias }
    }

    /// Which groups the crawler obeys, and the alias that led to them. A caller can keep the id.
    #[inline(always)]
    pub fn choose<'a>(&self, agent: &'a Agent) -> (GroupSetId, Option<&'a Alias>) {
        let group_index = self.group_index();
        let found =
            agent.aliases.iter().find_map(|alias| Some((group_index.choice(alias)?, alias)));
        let (number, alias) = found.unzip();
        (GroupSetId(number), alias)
    }

    /// The rules of the groups that [`RobotsFile::choose`] chose in this file.
    #[inline(always)]
    pub fn chosen(&self, choice: GroupSetId) -> RuleSet<'_> {
        match choice.0 {
            Some(number) => self.indexed(&self.group_index().group_sets[number as usize]),
            None => self.rule_set(&[]),
        }
    }

    #[inline(always)]
    pub fn is_indexed(&self) -> bool {
        self.group_index.get().is_some()
    }

    /// Each distinct choice of groups that a crawler can make.
    pub fn rule_sets(&self) -> impl Iterator<Item = RuleSet<'_>> {
        self.group_index().group_sets.iter().map(|choice| self.indexed(choice))
    }

    /// The merged rules of any groups, with no index.
    #[inline]
    pub fn rule_set<'a>(&'a self, groups: &'a [u32]) -> RuleSet<'a> {
        RuleSet { file: self, groups, index: None, access: None }
    }

    /// Decides for a comparable path, without building anything for the first few questions.
    #[inline(always)]
    pub fn decide(&self, agent: &Agent, path: &[u8]) -> Decision {
        self.ask(agent, 1, |selection| selection.set.decide(path))
    }

    /// Gives `answer` the crawler's rules, to which it puts this many questions. For the first few
    /// questions to a file, nothing is built.
    #[inline(always)]
    pub fn ask<T>(
        &self,
        agent: &Agent,
        questions: usize,
        answer: impl FnOnce(Selection) -> T,
    ) -> T {
        let mut groups = SmallVec::new();
        let selection = if self.can_do_without_index(questions) {
            let alias = self.find_groups(agent, &mut groups);
            Selection { set: self.rule_set(&groups), alias }
        } else {
            self.select(agent)
        };
        answer(selection)
    }

    /// Counts the questions, and says no once the file has been asked enough to be worth indexing.
    #[inline(always)]
    fn can_do_without_index(&self, questions: usize) -> bool {
        if self.is_indexed() || questions > MOST_AT_ONCE_WITHOUT_INDEX {
            return false;
        }
        let asked = self.unindexed_checks.load(Ordering::Relaxed);
        if asked >= CHECKS_BEFORE_INDEXING {
            return false;
        }
        self.unindexed_checks.store(asked + questions as u8, Ordering::Relaxed);
        true
    }

    /// The groups that a crawler obeys, found without the group index.
    #[inline]
    pub fn groups_for(&self, agent: &Agent) -> SmallVec<[u32; 4]> {
        let mut groups = SmallVec::new();
        self.find_groups(agent, &mut groups);
        groups
    }

    /// Fills the empty list with the groups that a crawler obeys, and gives the alias that led to them.
    fn find_groups<'a>(
        &self,
        agent: &'a Agent,
        groups: &mut SmallVec<[u32; 4]>,
    ) -> Option<&'a Alias> {
        agent.aliases.iter().find(|alias| {
            for line in &self.agents {
                if answers_to(self.agent_value(line), alias).is_some()
                    && groups.last() != Some(&line.group)
                {
                    groups.push(line.group);
                }
            }
            !groups.is_empty()
        })
    }

    #[inline(always)]
    fn group_index(&self) -> &GroupIndex {
        self.group_index.get_or_init(|| GroupIndex::new(self))
    }

    #[inline(always)]
    fn indexed<'a>(&'a self, choice: &'a GroupSet) -> RuleSet<'a> {
        RuleSet {
            file: self,
            groups: &choice.groups,
            index: self.group_index().index(self, choice),
            access: Some(&choice.access),
        }
    }
}

impl<'a> Selection<'a> {
    /// The name, as the file spells it, or the `*`, whose rules are used.
    pub fn group_name(&self) -> Option<&'a [u8]> {
        let file = self.set.file;
        let first = &file.groups[*self.set.groups.first()? as usize];
        file.agents_of(first)
            .iter()
            .find_map(|line| answers_to(file.agent_value(line), self.alias?))
    }
}

impl<'a> RuleSet<'a> {
    pub fn rules(&self) -> &'a Rules {
        &self.file.rules
    }

    /// A key that is equal for two selections from one file if they chose the same groups.
    pub fn identity(&self) -> (*const u32, usize) {
        (self.groups.as_ptr(), self.groups.len())
    }

    /// The same rules with another index, which must have been built from exactly these rules.
    #[inline(always)]
    pub fn with_index(self, index: Option<&'a Index>) -> Self {
        RuleSet { index, ..self }
    }

    pub fn cached_access(&self) -> Option<&'a OnceLock<Option<Access>>> {
        self.access
    }

    /// Its part, from 0 to 1, of the rules that the file's group sets have among them.
    pub fn share_of_file(&self) -> f64 {
        self.file.count_rules(self.groups) as f64 / self.file.group_index().rule_total.max(1) as f64
    }

    /// The set's rules, in line order.
    #[inline]
    pub fn members(&self) -> impl Iterator<Item = RuleId> + use<'a> {
        let file = self.file;
        self.groups.iter().flat_map(|&group| file.groups[group as usize].rules.clone())
    }

    /// The best matching rule among those that `admit` lets in.
    #[inline(always)]
    pub fn winner(&self, path: &[u8], admit: impl FnMut(RuleId) -> bool) -> Option<RuleId> {
        let Some(index) = self.index else { return self.winner_without_index(path, admit) };
        let mut best = BestMatch::new(self.rules(), admit);
        index.search(path, &mut best);
        best.winner()
    }

    #[inline(never)]
    fn winner_without_index(
        &self,
        path: &[u8],
        admit: impl FnMut(RuleId) -> bool,
    ) -> Option<RuleId> {
        let mut best = BestMatch::new(self.rules(), admit);
        for &group in self.groups {
            best.try_each(self.file.groups[group as usize].rules.clone(), path);
        }
        best.winner()
    }

    /// Whether a path with this winner is allowed.
    #[inline]
    pub fn allows(&self, winner: Option<RuleId>) -> bool {
        match winner {
            Some(id) => self.rules()[id].allow,
            None => self.file.availability != Availability::Unreachable,
        }
    }

    #[inline(always)]
    pub fn decide(&self, path: &[u8]) -> Decision {
        if self.file.dialect.exempts(path) {
            return Decision { allowed: true, reason: Reason::RobotsFileItself, rule: None };
        }
        let rule = self.winner(path, |_| true);
        let reason = match self.file.availability {
            Availability::Parsed if rule.is_some() => Reason::Rule,
            Availability::Parsed if self.groups.is_empty() => Reason::NoMatchingGroup,
            Availability::Parsed => Reason::NoMatchingRule,
            Availability::NoFile => Reason::NoRobotsFile,
            Availability::Unreachable => Reason::Unreachable,
        };
        Decision { allowed: self.allows(rule), reason, rule }
    }

    /// What the rules say of every path, where that is plain without a search.
    pub fn fixed_verdict(&self) -> Option<bool> {
        let rules = self.rules();
        let matches_all = |id| pattern::matches_everything(rules.pattern(id));
        if self.members().all(|id| rules[id].allow) {
            return Some(true);
        }
        if self.members().all(|id| !rules[id].allow) && self.members().any(matches_all) {
            return Some(false);
        }
        None
    }

    /// Every line with a matching rule, the winner first.
    pub fn matches(&self, path: &[u8]) -> Vec<RuleId> {
        let rules = self.rules();
        let mut found: Vec<_> =
            self.members().filter(|&id| pattern::matches(rules.pattern(id), path)).collect();
        found.dedup_by_key(|id| rules[*id].line);
        found.sort_unstable_by_key(|&id| std::cmp::Reverse(rules.rank(id)));
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{agent, file, seeded};

    #[test]
    fn a_file_is_indexed_for_a_long_list_or_after_a_few_questions() {
        let is_indexed_after = |lists: &[usize]| {
            let file = file("User-agent: *\nDisallow: /a");
            lists.iter().for_each(|&questions| file.ask(&agent("a"), questions, |_| ()));
            file.is_indexed()
        };
        assert!(!is_indexed_after(&[1; 8]) && is_indexed_after(&[1; 9]));
        assert!(!is_indexed_after(&[7, 24]) && is_indexed_after(&[24, 1]));
        assert!(is_indexed_after(&[25]));
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn unindexed_answers_agree_with_the_group_index(
            text in "(User-agent: (\\*|[aAb]{1,2})?(1| b|/2|\\*)?\n|(Disa|A)llow: [/*]?[a*]{0,4}\\$?\n|Crawl-delay: [1-3]\n){0,12}",
            name in "\\*|[aAb]{1,2}(1| b| c)?",
        ) {
            let (file, agent) = (file(&text), agent(&name));
            let answers = |selection: Selection| {
                let name = selection.group_name().map(<[u8]>::to_vec);
                (selection.set.decide(b"/aaa"), selection.set.decide(b"/"), selection.crawl_delay(), name)
            };
            let early = file.ask(&agent, 1, answers);
            prop_assert!(!file.is_indexed());
            prop_assert_eq!(early, answers(file.select(&agent)));
        }
    }
}
