//! `Disallow` lines that keep other rules in force where a new `Allow` would outrank them.

use super::lines::{allowing, deleting, opens_more_than};
use crate::crawlers::Agent;
use crate::edit::Patch;
use crate::harm::trim_end;
use crate::matcher::RuleId;
use crate::matcher::pattern::matches;
use crate::robots::{RobotsFile, RuleSet};

/// Nobody would make a longer edit by hand.
const MAX_GUARDS: usize = 10;

/// The rules that have to yield if the paths are to be open.
pub fn rules_against(set: &RuleSet, paths: &[&[u8]]) -> Vec<RuleId> {
    let blocks_one = |id| paths.iter().any(|path| matches(set.rules().pattern(id), path));
    disallows(set).filter(|&id| blocks_one(id)).collect()
}

pub fn disallows<'a>(set: &'a RuleSet) -> impl Iterator<Item = RuleId> + 'a {
    set.members().filter(|&id| !set.rules()[id].allow)
}

/// Says again each rule that one of the `allows` outranks, unless it is `yielding`.
pub fn guards_for(set: &RuleSet, yielding: &[RuleId], allows: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let is_for_one_url = |allow: &[u8]| allow.ends_with(b"$") && !allow.contains(&b'*');
    let mut guards = Vec::new();
    for other in disallows(set).filter(|id| !yielding.contains(id)) {
        let other = set.rules().pattern(other);
        let stronger = || allows.iter().filter(|allow| allow.len() >= other.len());
        let length = stronger().map(Vec::len).max().unwrap_or_default() + 1;
        for allow in stronger().filter(|allow| !is_for_one_url(allow)) {
            let guard = overlap(allow, other).map(|guard| padded(guard, length));
            guards.extend(guard.filter(|guard| !guards.contains(guard)));
        }
    }
    guards
}

/// A pattern for what the `other` blocks of all that the `allow` may open.
fn overlap(allow: &[u8], other: &[u8]) -> Option<Vec<u8>> {
    let (allow_start, other_start) = (before_wildcard(allow), before_wildcard(other));
    if allow_start == b"/" && other_start == other && !other.contains(&b'?') {
        Some([other, &allow[1..]].concat())
    } else if other_start.starts_with(allow_start) {
        Some(other.to_vec())
    } else if allow_start.starts_with(other_start) && other.contains(&b'*') {
        let folder = allow_start.strip_suffix(b"/").unwrap_or(allow_start);
        Some([folder, &other[other_start.len()..]].concat())
    } else {
        None
    }
}

fn before_wildcard(pattern: &[u8]) -> &[u8] {
    trim_end(pattern, b"$").split(|&byte| byte == b'*').next().unwrap_or_default()
}

/// More stars match nothing more, but the longer rule wins. One for a single URL has no room.
fn padded(mut pattern: Vec<u8>, length: usize) -> Vec<u8> {
    let stars = vec![b'*'; length.saturating_sub(pattern.len())];
    let end = (!pattern.ends_with(b"$")).then_some(pattern.len());
    if let Some(place) = end.or_else(|| memchr::memchr(b'*', &pattern)) {
        pattern.splice(place..place, stars);
    }
    pattern
}

/// The `allows` and the `guards` go above each of the rules. There is no patch if the guards are
/// too many.
pub fn allowing_with_guards(
    file: &RobotsFile,
    rules: &[RuleId],
    allows: &[Vec<u8>],
    guards: &[Vec<u8>],
) -> Option<Patch> {
    let mut patch = allowing(file, rules, allows);
    for &id in rules {
        let line = |guard: &Vec<u8>| (file.rules()[id].line, [b"Disallow: ", &guard[..]].concat());
        patch.added.extend(guards.iter().map(line));
    }
    (guards.len() <= MAX_GUARDS).then_some(patch)
}

/// Whether the patch leaves blocked all that any rule but these blocks.
pub fn spares_other_rules(
    file: &RobotsFile,
    agent: &Agent,
    rules: &[RuleId],
    patch: &Patch,
) -> bool {
    let without_them = deleting(file, rules, &|_| false).tried_on(file);
    let both = without_them.zip(patch.tried_on(file));
    both.is_some_and(|(most, new)| {
        !opens_more_than(&new.select(agent).set, &most.select(agent).set)
    })
}
