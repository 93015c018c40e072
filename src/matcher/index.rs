//! Finds the few rules of a set that could match a path.
//!
//! Each rule hangs in a radix tree under its literal head, so one walk along the path meets every
//! rule whose head the path starts with, and few others.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::trigrams::Trigrams;
use super::{Contest, RuleId, Rules, pattern};
use crate::syntax::vector::{is, position};

/// With more rules than this under one head, reading the path's trigrams beats trying each rule.
const CROWD: usize = 4;

/// Nodes are in breadth-first order, so a node's children and rules end where the next node's start.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The label is the bytes that lead here from the parent, less the first, which is in
    /// `first_bytes`. Its start turns nearly every path away without a look at the file.
    label_start: u32,
    label_length: u16,
    /// Some rules with this head are among the trigrams.
    crowded: bool,
    first_child: u32,
    first_rule: u32,
}

pub struct Index {
    nodes: Box<[Node]>,
    first_bytes: Box<[u8]>,
    rules: Box<[RuleId]>,
    trigrams: Option<Trigrams>,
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

        let (mut nodes, mut first_bytes) = (Vec::new(), vec![0]);
        let (mut listed, mut crowds) = (Vec::new(), Vec::new());
        // Each entry is a run of heads that share their first `known` bytes.
        let mut queue = VecDeque::from([(&heads[..], 0)]);
        while let Some((run, known)) = queue.pop_front() {
            let mut node = Node::at(first_bytes.len(), listed.len());
            if let (Some((first, _)), Some((last, _))) = (run.first(), run.last()) {
                let shared = first[known..].iter().zip(&last[known..]).take_while(|(a, b)| a == b);
                let depth = known + shared.count();
                node.label_start = first_four(&first[known..depth]);
                node.label_length = (depth - known) as u16;

                let (here, below) =
                    run.split_at(run.partition_point(|(head, _)| head.len() == depth));
                for &(_, id) in here {
                    let to_crowd = here.len() > CROWD && Trigrams::can_hold(rules.pattern(id));
                    node.crowded |= to_crowd;
                    if to_crowd { &mut crowds } else { &mut listed }.push(id);
                }
                for child in below.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                    first_bytes.push(child[0].0[depth]);
                    queue.push_back((child, depth + 1));
                }
            }
            nodes.push(node);
        }
        nodes.push(Node::at(first_bytes.len(), listed.len()));
        // Padding lets a search of any node's children read whole vectors.
        first_bytes.extend([0; 16]);
        Index {
            nodes: nodes.into(),
            first_bytes: first_bytes.into(),
            rules: listed.into(),
            trigrams: (!crowds.is_empty()).then(|| Trigrams::new(rules, &crowds)),
        }
    }

    /// Offers the contest every rule that matches the path, among a few that do not.
    #[inline(always)]
    pub fn search(&self, path: &[u8], contest: &mut Contest<impl FnMut(RuleId) -> bool>) {
        let (mut at, mut rest, mut crowded, mut unchecked) = (0, path, false, false);
        loop {
            let (node, next) = (&self.nodes[at], &self.nodes[at + 1]);
            let length = usize::from(node.label_length);
            let mask = ((1_u64 << (8 * length.min(4))) - 1) as u32;
            if (rest.len() < length) | (first_four(rest) & mask != node.label_start) {
                break;
            }
            rest = &rest[length..];
            crowded |= node.crowded;
            unchecked |= length > 4;
            let depth = path.len() - rest.len();
            for &id in &self.rules[node.first_rule as usize..next.first_rule as usize] {
                contest.offer(id, |pattern| {
                    let (head, tail) = pattern.split_at(depth);
                    pattern::tail_matches(tail, rest) && (!unchecked || path.starts_with(head))
                });
            }

            let Some((&byte, after)) = rest.split_first() else { break };
            let children = (next.first_child - node.first_child) as usize;
            let row = &self.first_bytes[node.first_child as usize..][..(children | 15) + 1];
            match position([row], |[bytes]| is(bytes, byte)) {
                Some(child) if child < children => at = node.first_child as usize + child,
                _ => break,
            }
            rest = after;
        }
        if crowded && let Some(trigrams) = &self.trigrams {
            trigrams.search(path, |id| contest.offer(id, |rule| pattern::matches(rule, path)));
        }
    }
}

#[inline(always)]
fn first_four(bytes: &[u8]) -> u32 {
    match bytes.first_chunk() {
        Some(&word) => u32::from_le_bytes(word),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)),
    }
}

impl Node {
    fn at(first_child: usize, first_rule: usize) -> Node {
        Node { first_child: first_child as u32, first_rule: first_rule as u32, ..Node::default() }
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
            lines in rule_lines("(/|/\\*|\\*|/a)[abc/*é]{0,6}(/index\\.html)?\\$?", 40),
            paths in prop::collection::vec("/([abc/]|%C3%A9){0,12}", 20),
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
