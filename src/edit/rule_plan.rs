//! Which rules to add to others, so that every URL of a pattern gets one verdict.

use foldhash::HashSet;

use super::proof::Pattern;
use super::reading::Reading;
use crate::analysis::{Search, counterexample_among, is_within};
use crate::matcher::pattern::head;
use crate::target::Dialect;

/// After so many narrower rules, one that outranks them all is easier to read.
const MAX_NARROWER_RULES: usize = 6;

/// Every URL of the patterns is to be allowed, or every one blocked.
pub struct Goal<'a> {
    pub patterns: &'a [Pattern],
    pub allow: bool,
    /// Whether the plain rules are only added, so that a longer `Allow` still wins.
    pub yields: bool,
    /// Whether a new group is to go without any signal that invites training.
    pub drops_invitation: bool,
    pub search: Search,
}

impl Goal<'_> {
    fn plans(&self) -> impl Iterator<Item = Plan<'_>> {
        self.patterns.iter().map(|pattern| Plan {
            pattern,
            allow: self.allow,
            search: &self.search,
        })
    }

    /// A rule for each pattern, just as it was written.
    pub fn plain_lines(&self) -> Vec<Vec<u8>> {
        self.plans().map(|plan| plan.plain_line()).collect()
    }

    /// Whether some pattern has every URL of a rule with this value.
    pub fn covers(&self, value: &[u8]) -> bool {
        !self.yields && self.plans().any(|plan| plan.covers(value))
    }

    /// The rules to add to the kept ones to reach the goal. None goes beyond the patterns.
    pub fn additions(&self, kept: &[&[u8]]) -> Vec<Vec<u8>> {
        self.additions_for(&self.plans().collect::<Vec<_>>(), kept)
    }

    /// The plain rules usually do, and then one look at all of them saves a look at each.
    fn additions_for(&self, plans: &[Plan], kept: &[&[u8]]) -> Vec<Vec<u8>> {
        if plans.len() <= 1 && !self.yields {
            return plans.iter().flat_map(|plan| plan.additions(kept)).collect();
        }
        let present: HashSet<_> = kept.iter().copied().collect();
        let mut plain: Vec<_> = plans.iter().map(Plan::plain_line).collect();
        plain.retain(|line| !present.contains(&line[..]));
        let patterns: Vec<_> = plans.iter().map(|plan| plan.pattern).collect();
        if self.yields || obstacle(&patterns, self.allow, kept, &plain, &self.search).is_none() {
            return plain;
        }
        let (first, second) = plans.split_at(plans.len() / 2);
        [self.additions_for(first, kept), self.additions_for(second, kept)].concat()
    }
}

/// The part of a goal that is about one pattern.
struct Plan<'a> {
    pattern: &'a Pattern,
    allow: bool,
    search: &'a Search,
}

impl Plan<'_> {
    fn plain_line(&self) -> Vec<u8> {
        self.line(&self.pattern.written)
    }

    fn line(&self, value: &[u8]) -> Vec<u8> {
        let key: &[u8] = if self.allow { b"Allow: " } else { b"Disallow: " };
        [key, value].concat()
    }

    fn covers(&self, value: &[u8]) -> bool {
        let ours = head(&self.pattern.written);
        let theirs = head(value);
        // Comparing the literal heads settles most rules with no search, unless one has escapes.
        let is_plain = |head: &[u8]| head.is_ascii() && !head.contains(&b'%');
        let may_cover =
            theirs.starts_with(ours) || ours == b"/" || !is_plain(ours) || !is_plain(theirs);
        may_cover
            && !value.is_empty()
            && Dialect::BOTH.into_iter().all(|dialect| {
                let mut rule = Vec::new();
                dialect.escape_rule(value, &mut rule);
                is_within(&rule, self.pattern.compared(dialect), dialect, self.search)
            })
    }

    fn additions(&self, kept: &[&[u8]]) -> Vec<Vec<u8>> {
        let mut added = Vec::new();
        while let Some(obstacle) = self.obstacle(kept, &added) {
            let next =
                if added.is_empty() { self.plain_line() } else { self.narrower_line(&obstacle) };
            if added.contains(&next) || added.len() > MAX_NARROWER_RULES {
                return self.padded(kept);
            }
            added.push(next);
        }
        added
    }

    /// A rule that outranks the obstacle within the pattern, as `/private/*.css` does `/*.css`.
    fn narrower_line(&self, obstacle: &[u8]) -> Vec<u8> {
        let written = &self.pattern.written[..];
        match obstacle.iter().position(|&byte| byte == b'*') {
            Some(star) if !written.ends_with(b"$") => {
                self.line(&[written, &obstacle[star..]].concat())
            }
            _ => self.plain_line(),
        }
    }

    /// A single rule, padded with stars until it outranks the others. More stars make a rule
    /// longer, and so stronger, but match nothing more.
    fn padded(&self, kept: &[&[u8]]) -> Vec<Vec<u8>> {
        let mut value = self.pattern.written.clone();
        // In a pattern that ends in `$`, stars can only go next to one that it already has.
        let place = if !value.ends_with(b"$") {
            value.len()
        } else if let Some(star) = value.iter().position(|&byte| byte == b'*') {
            star
        } else {
            return vec![self.plain_line()];
        };
        // Each round outranks one more rule.
        for _ in 0..kept.len() {
            let Some(obstacle) = self.obstacle(kept, &[self.line(&value)]) else { break };
            // `Allow` wins a tie, so only a `Disallow` has to be longer than the obstacle.
            let length = if self.allow { obstacle.len() } else { obstacle.len() + 1 };
            let stars = length.saturating_sub(value.len()).max(1);
            value.splice(place..place, vec![b'*'; stars]);
        }
        vec![self.line(&value)]
    }

    fn obstacle(&self, kept: &[&[u8]], added: &[Vec<u8>]) -> Option<Vec<u8>> {
        obstacle(&[self.pattern], self.allow, kept, added, self.search)
    }
}

/// The pattern of a rule by which some URL still gets the wrong verdict, or `None` if none does. It
/// is empty if the URL is allowed because no rule matches it.
fn obstacle(
    patterns: &[&Pattern],
    allow: bool,
    kept: &[&[u8]],
    added: &[Vec<u8>],
    search: &Search,
) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = vec![b"User-agent: *"];
    lines.extend(kept);
    lines.extend(added.iter().map(Vec::as_slice));
    let content = lines.join(&b'\n');
    Reading::all_for(&content).iter().find_map(|reading| {
        let file = reading.parse(&content);
        let set = file.rule_sets().next()?;
        let patterns = patterns.iter().map(|pattern| pattern.compared(file.dialect()));
        let path = counterexample_among(&set, patterns, allow, search)?;
        Some(set.decide(&path).rule.map_or(Vec::new(), |id| file.rules().pattern(id).to_vec()))
    })
}
