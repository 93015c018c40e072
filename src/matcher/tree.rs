//! A radix tree in which each rule hangs under its literal head.
//!
//! One walk along a path meets every rule whose head the path starts with, and few others.

use std::collections::VecDeque;

use super::index::MAX_TRIED_IN_TURN;
use super::trigrams::Trigrams;
use super::{BestMatch, RuleId, Rules, pattern};
use crate::syntax::vector::{is, position};

/// Nodes are in breadth-first order, so a node's children and rules end where the next node's start.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The label is the bytes that lead here from the parent, less the first, which is in
    /// `first_bytes`. Its start turns nearly every path away without a look at the file.
    label_prefix: u32,
    label_length: u16,
    /// Some rules with this head are among the trigrams.
    uses_trigrams: bool,
    first_child: u32,
    first_rule: u32,
}

/// A bit for the hash of each head's first four bytes, or of a shorter head whole. A path whose
/// first two, three and four bytes all miss it starts with no head.
struct PrefixFilter([u64; 8]);

impl PrefixFilter {
    fn new<'a>(heads: impl Iterator<Item = &'a [u8]>) -> PrefixFilter {
        let mut words = [0; 8];
        for (word, bit) in heads.map(|head| PrefixFilter::bit(first_four(head))) {
            words[word] |= 1 << bit;
        }
        PrefixFilter(words)
    }

    #[inline(always)]
    fn may_match(&self, path: &[u8]) -> bool {
        let start = first_four(path);
        let bits = [start, start & 0xFF_FFFF, start & 0xFFFF].map(PrefixFilter::bit);
        bits.iter().fold(0, |found, &(word, bit)| found | self.0[word] >> bit) & 1 != 0
    }

    #[inline(always)]
    fn bit(start: u32) -> (usize, u32) {
        let hash = start.wrapping_mul(0x9E37_79B1) >> 23;
        (hash as usize / 64, hash % 64)
    }
}

pub struct Tree {
    filter: PrefixFilter,
    nodes: Box<[Node]>,
    first_bytes: Box<[u8]>,
    rules: Box<[RuleId]>,
}

impl Tree {
    /// The heads are sorted and at least two bytes long. Also returns the rules left to the trigrams.
    pub fn new(rules: &Rules, heads: &[(&[u8], RuleId)]) -> (Tree, Vec<RuleId>) {
        let filter = PrefixFilter::new(heads.iter().map(|&(head, _)| head));
        let (mut nodes, mut first_bytes) = (Vec::new(), vec![0]);
        let (mut listed, mut for_trigrams) = (Vec::new(), Vec::new());
        // Each entry is a run of heads that share their first `known` bytes.
        let mut queue = VecDeque::from([(heads, 0)]);
        while let Some((run, known)) = queue.pop_front() {
            let mut node = Node::at(first_bytes.len(), listed.len());
            if let (Some((first, _)), Some((last, _))) = (run.first(), run.last()) {
                let shared = first[known..].iter().zip(&last[known..]).take_while(|(a, b)| a == b);
                let depth = known + shared.count();
                node.label_prefix = first_four(&first[known..depth]);
                node.label_length = (depth - known) as u16;

                let (here, below) =
                    run.split_at(run.partition_point(|(head, _)| head.len() == depth));
                for &(_, id) in here {
                    let by_trigram =
                        here.len() > MAX_TRIED_IN_TURN && Trigrams::can_hold(rules.pattern(id));
                    node.uses_trigrams |= by_trigram;
                    if by_trigram { &mut for_trigrams } else { &mut listed }.push(id);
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
        (
            Tree {
                filter,
                nodes: nodes.into(),
                first_bytes: first_bytes.into(),
                rules: listed.into(),
            },
            for_trigrams,
        )
    }

    #[inline(always)]
    pub fn preload_filter(&self) -> usize {
        (self.filter.0[0] ^ self.filter.0[7]) as usize
    }

    /// Returns whether the trigrams hold more rules that could match.
    #[inline(always)]
    pub fn search(&self, path: &[u8], best: &mut BestMatch<impl FnMut(RuleId) -> bool>) -> bool {
        self.filter.may_match(path) && self.walk(path, best)
    }

    #[inline(always)]
    fn walk(&self, path: &[u8], best: &mut BestMatch<impl FnMut(RuleId) -> bool>) -> bool {
        let (mut at, mut rest, mut uses_trigrams, mut unchecked) = (0, path, false, false);
        loop {
            let (node, next) = (&self.nodes[at], &self.nodes[at + 1]);
            let length = usize::from(node.label_length);
            let mask = ((1_u64 << (8 * length.min(4))) - 1) as u32;
            if (rest.len() < length) | (first_four(rest) & mask != node.label_prefix) {
                return uses_trigrams;
            }
            rest = &rest[length..];
            uses_trigrams |= node.uses_trigrams;
            unchecked |= length > 4;
            let depth = path.len() - rest.len();
            for &id in &self.rules[node.first_rule as usize..next.first_rule as usize] {
                best.offer(id, |pattern| {
                    let (head, tail) = pattern.split_at(depth);
                    (!unchecked || path.starts_with(head)) && pattern::tail_matches(tail, rest)
                });
            }

            let Some((&byte, after)) = rest.split_first() else { return uses_trigrams };
            let children = (next.first_child - node.first_child) as usize;
            let row = &self.first_bytes[node.first_child as usize..][..(children | 15) + 1];
            match position([row], |[bytes]| is(bytes, byte)) {
                Some(child) if child < children => at = node.first_child as usize + child,
                _ => return uses_trigrams,
            }
            rest = after;
        }
    }
}

/// Padded with zeros, which no head holds.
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
