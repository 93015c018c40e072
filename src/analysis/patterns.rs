//! Questions about every URL that a pattern matches. Patterns are given as they are compared.

use std::cell::LazyCell;

use super::Search;
use super::overlaps::Overlaps;
use crate::matcher::pattern::matches;
use crate::robots::RuleSet;
use crate::target::Dialect;

/// A path that matches the pattern, and whose verdict is not `allow`.
pub fn counterexample(
    set: &RuleSet,
    pattern: &[u8],
    allow: bool,
    search: &Search,
) -> Option<Vec<u8>> {
    counterexample_among(set, [pattern], allow, search)
}

/// As [`counterexample`], for the first of the patterns that has one.
pub fn counterexample_among<'a>(
    set: &RuleSet<'a>,
    patterns: impl IntoIterator<Item = &'a [u8]>,
    allow: bool,
    search: &Search,
) -> Option<Vec<u8>> {
    let dialect = set.file.dialect();
    let overlaps = LazyCell::new(|| Overlaps::new(set));
    patterns.into_iter().find_map(|pattern| {
        let is_wrong = |path: &[u8]| {
            set.allows(search.winner(set, path)) != allow
                && matches(pattern, path)
                && !dialect.exempts(path)
        };
        search.find(dialect, &[pattern], &is_wrong).or_else(|| {
            let mut opposed = overlaps.of(pattern, !allow).take_while(|_| search.spend(1));
            opposed
                .find_map(|id| search.find(dialect, &[pattern, set.rules().pattern(id)], &is_wrong))
        })
    })
}

pub fn matches_some_url(pattern: &[u8], dialect: Dialect, search: &Search) -> bool {
    search.find(dialect, &[pattern], &|path| matches(pattern, path)).is_some()
}

/// Whether `inner` matches some URL, and `outer` every one that it does.
pub fn is_within(inner: &[u8], outer: &[u8], dialect: Dialect, search: &Search) -> bool {
    let is_outside = |path: &[u8]| matches(inner, path) && !matches(outer, path);
    search.find(dialect, &[inner], &is_outside).is_none()
        && matches_some_url(inner, dialect, search)
}
