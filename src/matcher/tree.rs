//! A radix tree in which each rule hangs under its literal head.
//!
//! One walk along a path meets every rule whose head the path starts with, and few others.

use std::collections::VecDeque;

use super::index::CROWD;
use super::trigrams::Trigrams;
use super::{Contest, RuleId, Rules, pattern};
use crate::syntax::vector::{is, position};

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

pub struct Tree {
    /// A bit for the first four bytes of each head, or for a shorter head whole.
    gate: [u64; 8],
    nodes: Box<[Node]>,
    first_bytes: Box<[u8]>,
    rules: Box<[RuleId]>,
}

impl Tree {
    /// The heads are sorted and at least two bytes long. Also returns the rules left to the trigrams.
    pub fn new(rules: &Rules, heads: &[(&[u8], RuleId)]) -> (Tree, Vec<RuleId>) {
        let mut gate = [0; 8];
        for (word, bit) in heads.iter().map(|(head, _)| gate_bit(first_four(head))) {
            gate[word] |= 1 << bit;
        }
        let (mut nodes, mut first_bytes) = (Vec::new(), vec![0]);
        let (mut listed, mut crowds) = (Vec::new(), Vec::new());
        // Each entry is a run of heads that share their first `known` bytes.
        let mut queue = VecDeque::from([(heads, 0)]);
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
        (
            Tree {
                gate,
                nodes: nodes.into(),
                first_bytes: first_bytes.into(),
                rules: listed.into(),
            },
            crowds,
        )
    }

    /// Returns whether the trigrams hold more rules that could match.
    #[inline(always)]
    pub fn search(&self, path: &[u8], contest: &mut Contest<impl FnMut(RuleId) -> bool>) -> bool {
        let start = first_four(path);
        let bits = [start, start & 0xFF_FFFF, start & 0xFFFF].map(gate_bit);
        bits.iter().fold(0, |open, &(word, bit)| open | self.gate[word] >> bit) & 1 != 0
            && self.walk(path, contest)
    }

    #[inline(always)]
    fn walk(&self, path: &[u8], contest: &mut Contest<impl FnMut(RuleId) -> bool>) -> bool {
        let (mut at, mut rest, mut crowded, mut unchecked) = (0, path, false, false);
        loop {
            let (node, next) = (&self.nodes[at], &self.nodes[at + 1]);
            let length = usize::from(node.label_length);
            let mask = ((1_u64 << (8 * length.min(4))) - 1) as u32;
            if (rest.len() < length) | (first_four(rest) & mask != node.label_start) {
                return crowded;
            }
            rest = &rest[length..];
            crowded |= node.crowded;
            unchecked |= length > 4;
            let depth = path.len() - rest.len();
            for &id in &self.rules[node.first_rule as usize..next.first_rule as usize] {
                contest.offer(id, |pattern| {
                    let (head, tail) = pattern.split_at(depth);
                    (!unchecked || path.starts_with(head)) && pattern::tail_matches(tail, rest)
                });
            }

            let Some((&byte, after)) = rest.split_first() else { return crowded };
            let children = (next.first_child - node.first_child) as usize;
            let row = &self.first_bytes[node.first_child as usize..][..(children | 15) + 1];
            match position([row], |[bytes]| is(bytes, byte)) {
                Some(child) if child < children => at = node.first_child as usize + child,
                _ => return crowded,
            }
            rest = after;
        }
    }
}

#[inline(always)]
fn gate_bit(start: u32) -> (usize, u32) {
    let hash = start.wrapping_mul(0x9E37_79B1) >> 23;
    (hash as usize / 64, hash % 64)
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
