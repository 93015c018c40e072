//! Which URLs of a list an edit flips, and which rules are the cause.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;

use crate::robots::{Decision, RobotsFile, RuleSet};

/// How two files decide one real URL differently.
#[derive(Clone, Copy)]
pub struct Flip {
    pub before: Decision,
    pub after: Decision,
}

/// The rule that is responsible for a flip, by its line. It has none if the cause is that one of
/// the files was unreachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuleChange {
    Added(Option<u32>),
    Removed(Option<u32>),
}

impl Flip {
    /// The path to compare, if the URL is for either file. A file with no URL of its own is a draft
    /// for the other's site.
    pub fn path_of<'a>(url: &'a [u8], old: &RobotsFile, new: &RobotsFile) -> Option<Cow<'a, [u8]>> {
        match (old.origin(), new.origin()) {
            (Some(_), Some(_)) => old.path_of(url).or_else(|_| new.path_of(url)).ok(),
            (Some(_), None) => old.path_of(url).ok(),
            (None, _) => new.path_of(url).ok(),
        }
    }

    /// Returns `None` if the verdict stands or if the URL is for neither file.
    pub fn of(url: &[u8], old: &RuleSet, new: &RuleSet) -> Option<Flip> {
        let path = Flip::path_of(url, old.file, new.file)?;
        let before = old.decide(&path);
        let after = new.decide(&path);
        (before.allowed != after.allowed).then_some(Flip { before, after })
    }

    /// The stronger of the two deciding rules is responsible, since it cannot be in both files.
    pub fn cause(&self, old: &RobotsFile, new: &RobotsFile) -> RuleChange {
        let before = self.before.rule.map(|id| &old.rules()[id]);
        let after = self.after.rule.map(|id| &new.rules()[id]);
        if after.map(|rule| rule.strength()) > before.map(|rule| rule.strength()) {
            RuleChange::Added(after.map(|rule| rule.line))
        } else {
            RuleChange::Removed(before.map(|rule| rule.line))
        }
    }
}

/// A URL that flips, and where it is in its list.
pub struct FlippedRow {
    pub row: usize,
    pub flip: Flip,
}

/// Picks the rows that flip out of the results of [`Flip::of`] for a whole list.
pub fn flipped_rows(results: Vec<Option<Flip>>) -> Vec<FlippedRow> {
    let rows = results.into_iter().enumerate();
    rows.filter_map(|(row, flip)| Some(FlippedRow { row, flip: flip? })).collect()
}

/// One added or removed rule, and the URLs that it flips.
#[derive(Debug, PartialEq)]
pub struct FlipCause {
    pub change: RuleChange,
    pub urls: usize,
    pub weight: f64,
    pub first_row: usize,
}

/// The causes with the most weight come first, and then those with the most URLs. `weights` has
/// one for each row of the whole list. `is_new_url` says whether a row is the first with its URL.
pub fn flip_causes(
    flipped: &[FlippedRow],
    old: &RobotsFile,
    new: &RobotsFile,
    weights: Option<&[f64]>,
    mut is_new_url: impl FnMut(usize) -> bool,
) -> Vec<FlipCause> {
    let mut by_change = HashMap::default();
    for &FlippedRow { row, flip } in flipped {
        let change = flip.cause(old, new);
        let first = FlipCause { change, urls: 0, weight: 0.0, first_row: row };
        let cause = by_change.entry(change).or_insert(first);
        cause.urls += usize::from(is_new_url(row));
        if let Some(weights) = weights {
            cause.weight += weights[row];
        }
    }
    let mut causes: Vec<_> = by_change.into_values().collect();
    causes.sort_by_key(|cause| (Reverse(cause.urls), cause.first_row));
    causes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    causes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{agent, file};

    #[test]
    fn causes_are_ranked_by_weight_and_then_by_urls() {
        let old = file("User-agent: *\nDisallow: /a");
        let new = file("User-agent: *\n\nDisallow: /b");
        let agent = agent("a");
        let [before, after] = [&old, &new].map(|file| file.select(&agent).set);
        let results = [b"/c", b"/a", b"/b", b"/b"].map(|url| Flip::of(url, &before, &after));
        let flipped = flipped_rows(results.to_vec());

        let expected = [
            FlipCause { change: RuleChange::Removed(Some(2)), urls: 1, weight: 5.0, first_row: 1 },
            FlipCause { change: RuleChange::Added(Some(3)), urls: 2, weight: 3.0, first_row: 2 },
        ];
        assert_eq!(
            flip_causes(&flipped, &old, &new, Some(&[9.0, 5.0, 1.0, 2.0]), |_| true),
            expected
        );
        assert_eq!(
            flip_causes(&flipped, &old, &new, None, |_| true)[0].change,
            RuleChange::Added(Some(3))
        );
    }

    #[test]
    fn a_draft_covers_only_the_site_of_the_other_file() {
        let live = file("").located_at(b"https://a.example").unwrap();
        let draft = file("");
        for (old, new) in [(&live, &draft), (&draft, &live)] {
            assert_eq!(*Flip::path_of(b"https://a.example/x", old, new).unwrap(), *b"/x");
            assert_eq!(Flip::path_of(b"https://b.example/x", old, new), None);
        }
    }
}
