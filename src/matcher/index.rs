//! Finds the few rules of a set that could match a path.

use std::cmp::Reverse;

use super::tree::Tree;
use super::trigrams::Trigrams;
use super::{Contest, RuleId, Rules, pattern};
use crate::syntax::vector::{position, within};

/// With more rules than this to try, reading the path's trigrams beats trying each rule.
pub(super) const CROWD: usize = 4;

pub struct Index {
    /// The rules that start with more than a `/`.
    tree: Tree,
    /// The others, such as `/*.pdf`: for a path with no [`has_marks`], and for one with.
    floating: [Shortlist; 2],
    marks_matter: bool,
    trigrams: Option<Trigrams>,
}

#[derive(PartialEq)]
struct Shortlist {
    to_try: Box<[RuleId]>,
    /// The rest are among the trigrams.
    crowded: bool,
}

impl Shortlist {
    fn new(rules: &Rules, members: impl Iterator<Item = RuleId>) -> Shortlist {
        let mut to_try: Vec<_> = members.collect();
        let count = to_try.len();
        to_try.retain(|&id| count <= CROWD || !Trigrams::can_hold(rules.pattern(id)));
        Shortlist { crowded: to_try.len() < count, to_try: to_try.into() }
    }
}

/// Most wildcard rules are aimed at queries, and most paths have none of a query's punctuation.
#[inline(always)]
fn has_marks(bytes: &[u8]) -> bool {
    position([bytes], |[bytes]| within(bytes, b'%', b'&') | within(bytes, b':', b'?')).is_some()
}

impl Index {
    pub fn new(rules: &Rules, members: impl Iterator<Item = RuleId>) -> Index {
        let mut heads: Vec<_> = members.map(|id| (pattern::head(rules.pattern(id)), id)).collect();
        heads.sort_unstable_by(|a, b| {
            let order = |id| (Reverse(rules[id].strength()), rules.pattern(id), id);
            a.0.cmp(b.0).then_with(|| order(a.1).cmp(&order(b.1)))
        });
        // Of identical rules, only the first can win.
        heads.dedup_by_key(|&mut (_, id)| (rules[id].strength(), rules.pattern(id)));
        heads.retain(|(head, _)| matches!(head, [] | [b'/', ..]));
        let (floating, rooted) = heads.split_at(heads.partition_point(|(head, _)| head.len() < 2));

        let (tree, mut crowds) = Tree::new(rules, rooted);
        let all = floating.iter().map(|&(_, id)| id);
        let unmarked = all.clone().filter(|&id| !has_marks(rules.pattern(id)));
        let floating = [Shortlist::new(rules, unmarked), Shortlist::new(rules, all.clone())];
        crowds
            .extend(all.filter(|&id| floating[1].crowded && Trigrams::can_hold(rules.pattern(id))));
        let trigrams = (!crowds.is_empty()).then(|| Trigrams::new(rules, &crowds));
        Index { tree, marks_matter: floating[0] != floating[1], floating, trigrams }
    }

    /// Offers the contest every rule that matches the path, among a few that do not.
    #[inline(always)]
    pub fn search(&self, path: &[u8], contest: &mut Contest<impl FnMut(RuleId) -> bool>) {
        let met_crowd = self.tree.search(path, contest);
        let floating = &self.floating[usize::from(self.marks_matter && has_marks(path))];
        for &id in &floating.to_try {
            contest.offer(id, |rule| pattern::matches(rule, path));
        }
        if (met_crowd | floating.crowded)
            && let Some(trigrams) = &self.trigrams
        {
            trigrams.search(path, |id| contest.offer(id, |rule| pattern::matches(rule, path)));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{dialects, global_group, rule_lines, seeded};

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn agrees_with_trying_every_rule(
            lines in rule_lines("(/|/\\*|\\*|/a)[abc/*é=]{0,7}(/index\\.html)?\\$?", 40),
            paths in prop::collection::vec("/([abc/=]|%C3%A9){0,12}", 20),
            dialect in dialects(),
        ) {
            let file = global_group(&lines, dialect);
            let rules = file.rules();
            let index = Index::new(rules, 0..rules.count());
            for path in paths.iter().map(String::as_bytes) {
                let mut contest = Contest::new(rules, |_| true);
                index.search(path, &mut contest);
                let matching = (0..rules.count()).filter(|&id| pattern::matches(rules.pattern(id), path));
                prop_assert_eq!(contest.winner(), matching.max_by_key(|&id| rules.rank(id)));
            }
        }
    }
}
