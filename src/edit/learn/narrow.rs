//! Proposes rules in place of one that catches real pages along with what it was meant for.

use super::cuts::{cut_in, whole_name_rules};
use super::search::{Examples, LearntRule, find_rules};
use crate::analysis::{Search, is_within};
use crate::harm::{Extent, kind_of_url};
use crate::lists::parallel;
use crate::matcher::RuleId;
use crate::matcher::pattern::matches;
use crate::robots::RuleSet;
use crate::syntax::{excerpt, listed};
use crate::target::Dialect;

/// More rules than this are no advice that a person would follow.
const MAX_RULES: usize = 6;

#[derive(Debug, PartialEq)]
pub enum Narrowing {
    /// These `Disallow` patterns still block the carts, searches and sorted lists.
    Replace(Vec<Vec<u8>>),
    /// These `Allow` patterns open the real pages.
    Open(Vec<Vec<u8>>),
}

impl Narrowing {
    /// What to do, to follow "If that is not meant, ". `rule` is the words for the wide rule.
    pub fn advice(&self, rule: &str) -> String {
        let lines = |key: &str, patterns: &[Vec<u8>]| {
            let line = |pattern: &Vec<u8>| format!("'{key}: {}'", String::from_utf8_lossy(pattern));
            listed(&patterns.iter().map(line).collect::<Vec<_>>())
        };
        match self {
            Narrowing::Replace(patterns) => {
                format!(
                    "replace {rule} with {}, unless it is also there for URLs that are not listed",
                    lines("Disallow", patterns)
                )
            }
            Narrowing::Open(patterns) => {
                let advice = format!("add {} next to {rule}", lines("Allow", patterns));
                if patterns
                    .iter()
                    .all(|pattern| pattern.ends_with(b"$") && !pattern.contains(&b'*'))
                {
                    return advice;
                }
                advice + ", which also opens any URL that matches but is not listed"
            }
        }
    }
}

/// `blocked` are the distinct paths of the site that the rule decides. Those that count as its harm
/// are to be opened, and those that it is meant for are to stay blocked. `is_by_weight` says that
/// the most valuable comes first.
pub fn narrowing(
    set: &RuleSet,
    rule: RuleId,
    blocked: &[&[u8]],
    is_by_weight: bool,
) -> Option<Narrowing> {
    let rules = set.rules();
    let wide = rules.pattern(rule);
    let (mut routine, mut pages) = (Vec::new(), Vec::new());
    let kinds = parallel::filter_map(blocked, |&path| Some((path, kind_of_url(path, wide))));
    for (path, kind) in kinds {
        if kind == Extent::Routine { routine.push(path) } else { pages.push(path) }
    }
    // A filtered list can be the page that brings the clicks, and no advice may keep it blocked.
    if pages.is_empty() || (is_by_weight && routine.first() == blocked.first()) {
        return None;
    }
    // If a weaker rule blocks a page too, then it stays blocked when this one is replaced.
    let opens = |path: &&[u8]| set.allows(set.winner(path, |id| id != rule));
    let can_be_replaced = pages.iter().all(opens);
    if can_be_replaced && let Some(patterns) = without_cut(wide, &routine, &pages) {
        return Some(Narrowing::Replace(patterns));
    }
    if !routine.is_empty()
        && can_be_replaced
        && let Some(found) = rules_within(wide, &routine, &pages)
        && found.iter().all(|rule| rule.is_general)
    {
        return Some(Narrowing::Replace(found.into_iter().map(|rule| rule.pattern).collect()));
    }
    rules_that_open(wide, &pages, &routine).map(Narrowing::Open)
}

/// A few `Allow` patterns that outrank `wide` for the pages, and leave the routine paths blocked.
pub fn rules_that_open(wide: &[u8], pages: &[&[u8]], routine: &[&[u8]]) -> Option<Vec<Vec<u8>>> {
    let found = rules_within(wide, pages, routine)?;
    // If the rule shows no purpose and the pages have nothing in common, it is wrong as a whole.
    if routine.is_empty() && !found.iter().all(|rule| rule.is_general) {
        return None;
    }
    // An `Allow` that no listed page needs could only let junk in.
    let needed = found.into_iter().filter(|rule| rule.caught > 0);
    let patterns: Vec<_> = needed.map(|rule| rule.pattern).collect();
    let outranks = |path: &&[u8]| {
        patterns.iter().any(|pattern| pattern.len() >= wide.len() && matches(pattern, path))
    };
    pages.iter().all(outranks).then_some(patterns)
}

/// If `wide` catches the pages only by cutting into a word, the rules for its name as a whole. They
/// also open the pages of that kind which are not listed.
fn without_cut(wide: &[u8], catch: &[&[u8]], spare: &[&[u8]]) -> Option<Vec<Vec<u8>>> {
    let patterns = whole_name_rules(wide, cut_in(wide, spare.first()?)?);
    let is_caught = |path: &&[u8]| patterns.iter().any(|pattern| matches(pattern, path));
    let separates = catch.iter().all(is_caught) && !spare.iter().any(is_caught);
    (separates && patterns.iter().all(|pattern| is_short(pattern))).then_some(patterns)
}

fn is_short(pattern: &[u8]) -> bool {
    excerpt(pattern).as_bytes() == pattern
}

/// A few rules that catch all of the one list, none of the other, and less than `wide` does.
fn rules_within(wide: &[u8], catch: &[&[u8]], spare: &[&[u8]]) -> Option<Vec<LearntRule>> {
    let search = Search::limited();
    let within = |inner: &[u8], outer: &[u8]| is_within(inner, outer, Dialect::Google, &search);
    let found = find_rules(&Examples {
        junk: catch,
        is_settled: &vec![false; catch.len()],
        keep: spare,
        has_keep: true,
        guarded: &[],
        admit: &|pattern| within(pattern, wide) && !within(wide, pattern),
    });
    let is_usable = search.is_complete()
        && found.inseparable.is_empty()
        && (1..=MAX_RULES).contains(&found.rules.len())
        && found.rules.iter().all(|rule| is_short(&rule.pattern) && rule.pattern != wide);
    is_usable.then_some(found.rules)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crawlers::Agent;
    use crate::testing::file;

    fn advice(rule: &str, blocked: &[&str]) -> Option<String> {
        let (file, agent) = (file(&format!("User-agent: *\nDisallow: {rule}")), Agent::unnamed());
        let blocked: Vec<_> = blocked.iter().map(|path| path.as_bytes()).collect();
        narrowing(&file.select(&agent).set, 0, &blocked, false).map(|found| found.advice("it"))
    }

    #[test]
    fn a_wide_rule_gives_way_to_rules_for_its_junk() {
        assert_eq!(
            advice("/*?", &["/a?sort=1", "/b?page=2&sort=3", "/a?page=2"]).unwrap(),
            "replace it with 'Disallow: /*?sort=' and 'Disallow: /*?*&sort=', unless it is also \
             there for URLs that are not listed"
        );
    }

    #[test]
    fn a_rule_that_cuts_into_a_word_gives_way_to_the_whole_name() {
        assert_eq!(
            advice("/cart", &["/cart", "/cart/1", "/cartoons/a", "/cartridges"]).unwrap(),
            "replace it with 'Disallow: /cart/', 'Disallow: /cart?' and 'Disallow: /cart$', unless \
             it is also there for URLs that are not listed"
        );
    }

    #[test]
    fn a_url_that_counts_as_lost_is_never_kept_blocked() {
        assert!(advice("/*r=", &["/a?colour=red"]).unwrap().contains("'Disallow: /*?r=' and"));
        let mixed = advice("/*r=", &["/a?colour=red", "/p?r=1"]);
        assert!(mixed.is_none_or(|advice| !advice.contains("Disallow: /*?colour=")));
    }

    #[test]
    fn with_no_junk_in_sight_the_pages_are_opened() {
        assert_eq!(
            advice("/*?", &["/a?page=2", "/b?page=3"]).unwrap(),
            "add 'Allow: /*?page=' next to it, which also opens any URL that matches but is not listed"
        );
        let posts: Vec<_> = (0..20).map(|number| format!("/blog/post{number}")).collect();
        assert_eq!(advice("/blog/", &posts.iter().map(String::as_str).collect::<Vec<_>>()), None);
    }
}
