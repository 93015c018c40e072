//! Which rules to add to others, so that every URL of a pattern gets one verdict.

use super::proof::Pattern;
use crate::analysis::{Search, counterexample, is_within};
use crate::matcher::pattern::head;
use crate::robots::RobotsFile;
use crate::target::Dialect;

/// After so many narrower rules, one that outranks them all is easier to read.
const MOST_NARROWER_RULES: usize = 6;

pub struct Goal<'a> {
    pub pattern: &'a Pattern,
    pub allow: bool,
    pub search: Search,
}

impl Goal<'_> {
    pub fn line(&self, value: &[u8]) -> Vec<u8> {
        [if self.allow { &b"Allow: "[..] } else { b"Disallow: " }, value].concat()
    }

    /// Whether the pattern has every URL of a rule with this value.
    pub fn covers(&self, value: &[u8]) -> bool {
        let (ours, theirs) = (head(&self.pattern.written), head(value));
        // Escapes aside, this rules most out with no search.
        let is_plain = |head: &[u8]| head.is_ascii() && !head.contains(&b'%');
        let may_cover =
            theirs.starts_with(ours) || ours == b"/" || !is_plain(ours) || !is_plain(theirs);
        may_cover
            && !value.is_empty()
            && Dialect::BOTH.into_iter().all(|dialect| {
                let mut rule = Vec::new();
                dialect.escape_rule(value, &mut rule);
                is_within(&rule, self.pattern.compared(dialect), dialect, &self.search)
            })
    }

    /// The lines to add to these. None of them reaches beyond the pattern.
    pub fn additions(&self, kept: &[&[u8]]) -> Vec<Vec<u8>> {
        let written = &self.pattern.written[..];
        let mut added = Vec::new();
        while let Some(obstacle) = self.obstacle(kept, &added) {
            let next = if added.is_empty() {
                self.line(written)
            } else {
                // As `/private/*.css` outranks `/*.css` within `/private/`.
                let rest = obstacle.iter().position(|&byte| byte == b'*').map(|at| &obstacle[at..]);
                self.line(
                    &[written, rest.filter(|_| !written.ends_with(b"$")).unwrap_or_default()]
                        .concat(),
                )
            };
            if added.contains(&next) || added.len() > MOST_NARROWER_RULES {
                return self.padded(kept);
            }
            added.push(next);
        }
        added
    }

    /// More stars make a rule longer, and so stronger, but match nothing more.
    fn padded(&self, kept: &[&[u8]]) -> Vec<Vec<u8>> {
        let mut value = self.pattern.written.clone();
        let end = (!value.ends_with(b"$")).then_some(value.len());
        let Some(place) = end.or_else(|| value.iter().position(|&byte| byte == b'*')) else {
            return vec![self.line(&value)];
        };
        // Each round outranks one more rule.
        for _ in 0..kept.len() {
            let Some(obstacle) = self.obstacle(kept, &[self.line(&value)]) else { break };
            let longer = obstacle.len() + usize::from(!self.allow);
            value.splice(place..place, vec![b'*'; longer.saturating_sub(value.len()).max(1)]);
        }
        vec![self.line(&value)]
    }

    /// The rule by which some URL gets the other verdict. It is empty if that takes no rule.
    fn obstacle(&self, kept: &[&[u8]], added: &[Vec<u8>]) -> Option<Vec<u8>> {
        let lines = kept.iter().copied().chain(added.iter().map(Vec::as_slice));
        let content =
            [&b"User-agent: *"[..]].into_iter().chain(lines).collect::<Vec<_>>().join(&b'\n');
        Dialect::BOTH.into_iter().find_map(|dialect| {
            let file = RobotsFile::parse(&content, dialect);
            let set = file.rule_sets().next()?;
            let path =
                counterexample(&set, self.pattern.compared(dialect), self.allow, &self.search)?;
            Some(set.decide(&path).rule.map_or(Vec::new(), |id| file.rules().pattern(id).to_vec()))
        })
    }
}
