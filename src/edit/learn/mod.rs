//! Rules that are learnt from a site's own URLs.

mod shape;
mod trust;

mod search;

mod crawled;
mod cuts;
mod narrow;

pub use crawled::{CrawledUrl, classify_crawled, is_tracking_parameter};
pub use cuts::{Cut, cut_in, whole_name_rules};
pub use narrow::{narrowing, rules_that_open};
pub use search::LearntRule;

use std::borrow::Cow;

use foldhash::HashSet;

use super::intent::{Edited, Whom, add_disallows, set_verdict};
use super::opt_out::OptOut;
use super::proof::{EditError, Pattern, ensure_editable, readings_of};
use super::reading::Reading;
use crate::crawlers::Agent;
use crate::matcher::pattern::matches;
use crate::robots::{Refusal, RobotsFile, RuleSet};
use crate::syntax::{excerpt, trim};
use crate::target::{Dialect, Origin, Target, UrlError, redact};
use search::{Examples, find_rules};

/// A file with more rules than this for single URLs cannot be kept up, and soon passes 500 KiB.
const MAX_RULES: usize = 5_000;

pub struct Learnt {
    pub edited: Edited,
    pub rules: Vec<LearntRule>,
    /// How many distinct paths the junk has.
    pub junk: usize,
    /// How many of the URLs to keep are the site's.
    pub kept: Option<usize>,
    /// How many of the URLs to keep are another site's.
    pub kept_elsewhere: usize,
    /// The junk that is another site's, without passwords.
    pub left_out: Vec<Vec<u8>>,
    pub blocked_already: usize,
    /// The junk that is left as it was, since no rule can catch it without a kept path.
    pub inseparable: Vec<Vec<u8>>,
    /// The kept paths that the file blocked before the edit, and still does.
    pub kept_but_blocked: Vec<Vec<u8>>,
}

/// A list's URLs, as Google compares them.
struct Listed<'a> {
    paths: Vec<Cow<'a, [u8]>>,
    of_other_sites: Vec<&'a [u8]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Block,
    Keep,
}

impl<'a> Listed<'a> {
    /// A URL that cannot be read might be one that a rule would catch, so it stops the edit.
    fn read(file: &RobotsFile, urls: &[&'a [u8]], role: Role) -> Result<Listed<'a>, EditError> {
        let mut listed =
            Listed { paths: Vec::with_capacity(urls.len()), of_other_sites: Vec::new() };
        let verb = if role == Role::Keep { "keep" } else { "block" };
        // A page under `http` or without `www` is the same page to its owner.
        let is_twin = |other: &Origin| {
            role == Role::Keep && file.origin().is_some_and(|own| own.is_twin_of(other))
        };
        // An empty cell is no way to name the home page.
        for &url in urls.iter().filter(|url| !trim(url).is_empty()) {
            let unreadable = |error: UrlError| {
                EditError(format!("among the URLs to {verb}, {}", error.describe(url)))
            };
            match file.path_of(url) {
                Ok(path) if file.dialect() == Dialect::Google => listed.paths.push(path),
                Err(Refusal::OutOfScope(other)) if !is_twin(&other) => {
                    listed.of_other_sites.push(url)
                }
                Err(Refusal::Invalid(error)) => return Err(unreadable(error)),
                _ => {
                    listed.paths.push(Target::parse(url, Dialect::Google).map_err(unreadable)?.path)
                }
            }
        }
        if listed.paths.is_empty() {
            return Err(EditError(match listed.of_other_sites.first() {
                Some(url) => format!(
                    "the URLs to {verb} are all of another site than the file's, as {} is",
                    excerpt(&redact(url))
                ),
                None => format!("there are no URLs to {verb}"),
            }));
        }
        Ok(listed)
    }

    fn paths(&self) -> Vec<&[u8]> {
        self.paths.iter().map(AsRef::as_ref).collect()
    }
}

/// The pages that a user wants to stay open.
pub struct KeptUrls<'a>(Listed<'a>);

impl<'a> KeptUrls<'a> {
    pub fn read(file: &RobotsFile, urls: &[&'a [u8]]) -> Result<KeptUrls<'a>, EditError> {
        Listed::read(file, urls, Role::Keep).map(KeptUrls)
    }

    pub fn paths(&self) -> Vec<&[u8]> {
        self.0.paths()
    }

    /// How many are another site's, and so play no part.
    pub fn elsewhere(&self) -> usize {
        self.0.of_other_sites.len()
    }
}

/// Patterns for junk that crawlers asked for, in families such as the two for a parameter. Those
/// that catch most come first. A value from a log may be a secret, so no pattern has one.
pub fn rules_for_waste(file: &RobotsFile, junk: &[&[u8]], keep: &[&[u8]]) -> Vec<Vec<Vec<u8>>> {
    let has_value = |pattern: &[u8]| pattern[..pattern.len() - 1].contains(&b'=');
    let exceptions = exceptions(&file.rule_sets().collect::<Vec<_>>());
    let found = find_rules(&Examples {
        junk,
        is_settled: &vec![false; junk.len()],
        keep,
        has_keep: !keep.is_empty(),
        guarded: &exceptions.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        admit: &|pattern| Pattern::parse(pattern).is_ok() && !has_value(pattern),
    });
    let is_for_a_page = |rule: &LearntRule| !rule.pattern.iter().any(|byte| b"?=*".contains(byte));
    let families = found.rules.chunk_by(|one, next| one.family == next.family);
    let families = families.filter(|family| family[0].is_general || is_for_a_page(&family[0]));
    families.map(|family| family.iter().map(|rule| rule.pattern.clone()).collect()).collect()
}

/// Blocks the junk by a few general rules that spare the kept URLs. With no `keep`, it takes more
/// to believe a rule.
pub fn block_urls(
    file: &RobotsFile,
    whom: &Whom,
    junk: &[&[u8]],
    keep: Option<&[&[u8]]>,
) -> Result<Learnt, EditError> {
    ensure_editable(file)?;
    let listed_junk = Listed::read(file, junk, Role::Block)?;
    let listed_keep = keep.map(|urls| Listed::read(file, urls, Role::Keep)).transpose()?;
    let junk = distinct(listed_junk.paths());
    let keep = listed_keep.as_ref().map(Listed::paths).unwrap_or_default();

    let readings = readings_of(file.content());
    let agents = whom.agents(&readings[0].1);
    let sets = distinct_sets(&readings, &agents);
    let google_sets = distinct_sets(&readings[..1], &agents);

    let is_settled: Vec<_> =
        junk.iter().map(|path| sets.iter().all(|set| blocks(set, path))).collect();
    let exceptions = exceptions(&google_sets);
    let found = find_rules(&Examples {
        junk: &junk,
        is_settled: &is_settled,
        keep: &keep,
        has_keep: !keep.is_empty(),
        guarded: &exceptions.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        admit: &|pattern| Pattern::parse(pattern).is_ok(),
    });
    if found.rules.len() > MAX_RULES {
        return Err(EditError(format!(
            "these URLs have too little in common: they would take {} rules, and the limit is \
             {MAX_RULES}. Block their folders by a pattern, and leave those out of the list",
            found.rules.len()
        )));
    }
    let mut edited = add_disallows(file, whom, &patterns_of(found.rules.iter())?)?;
    let mut edited_for = agents.clone();
    if edited.opt_out == Some(OptOut::Withheld) {
        edited_for.retain(|agent| !agent.is_training_group());
    }
    let is_to_block = |at: usize| !is_settled[at] && found.inseparable.binary_search(&at).is_err();
    let to_block: Vec<_> =
        (0..junk.len()).filter(|&at| is_to_block(at)).map(|at| junk[at]).collect();
    let outranked = outranked_families(&edited.content, &edited_for, &found.rules, &to_block);
    if !outranked.is_empty() {
        // Starting from the old file keeps a padded rule from standing beside its plain form.
        let (padded, plain): (Vec<_>, Vec<_>) =
            found.rules.iter().partition(|rule| outranked.contains(&rule.family));
        let with_plain = add_disallows(file, whom, &patterns_of(plain.into_iter())?)?.content;
        let patterns = patterns_of(padded.into_iter())?;
        edited.content = set_verdict(&file.edited(&with_plain), whom, &patterns, false)?.content;
    }

    let is_blocked = |path: &&[u8]| google_sets.iter().any(|set| blocks(set, path));
    let kept_but_blocked = distinct(keep.iter().copied().filter(is_blocked).collect());
    let inseparable = found.inseparable.into_iter().filter(|&at| !is_settled[at]);
    Ok(Learnt {
        edited,
        rules: found.rules,
        junk: junk.len(),
        kept: listed_keep.is_some().then_some(keep.len()),
        kept_elsewhere: listed_keep.as_ref().map_or(0, |listed| listed.of_other_sites.len()),
        left_out: listed_junk.of_other_sites.iter().map(|url| redact(url).into_owned()).collect(),
        blocked_already: is_settled.iter().filter(|&&is_settled| is_settled).count(),
        inseparable: inseparable.map(|at| junk[at].to_vec()).collect(),
        kept_but_blocked: kept_but_blocked.into_iter().map(<[u8]>::to_vec).collect(),
    })
}

fn patterns_of<'a>(rules: impl Iterator<Item = &'a LearntRule>) -> Result<Vec<Pattern>, EditError> {
    rules.map(|rule| Pattern::parse(&rule.pattern)).collect()
}

/// The families of rules that must outrank an `Allow`, since it keeps some of their junk open.
fn outranked_families(
    content: &[u8],
    agents: &[Agent],
    rules: &[LearntRule],
    junk: &[&[u8]],
) -> HashSet<usize> {
    let readings = readings_of(content);
    let sets = distinct_sets(&readings, agents);
    let mut open: Vec<_> =
        junk.iter().filter(|path| !sets.iter().all(|set| blocks(set, path))).collect();
    let is_needed = |rule: &&LearntRule| {
        let count = open.len();
        open.retain(|path| !matches(&rule.pattern, path));
        open.len() < count
    };
    rules.iter().filter(is_needed).map(|rule| rule.family).collect()
}

fn distinct(mut paths: Vec<&[u8]>) -> Vec<&[u8]> {
    let mut seen = HashSet::default();
    paths.retain(|&path| seen.insert(path));
    paths
}

fn distinct_sets<'a>(
    readings: &'a [(Reading, RobotsFile)],
    agents: &'a [Agent],
) -> Vec<RuleSet<'a>> {
    let mut seen = HashSet::default();
    let sets =
        readings.iter().flat_map(|(_, file)| agents.iter().map(|agent| file.select(agent).set));
    sets.filter(|set| seen.insert(set.identity())).collect()
}

fn blocks(set: &RuleSet, path: &[u8]) -> bool {
    Target::parse(path, set.file.dialect()).is_ok_and(|target| !set.decide(&target.path).allowed)
}

/// A path for each `Allow`. The owner opened those on purpose, so no guess may close them.
fn exceptions(sets: &[RuleSet]) -> Vec<Vec<u8>> {
    let mut paths = Vec::new();
    for set in sets {
        for id in set.members().filter(|&id| set.rules()[id].allow) {
            let mut path = set.rules().pattern(id).to_vec();
            path.retain(|byte| !b"*$".contains(byte));
            paths.extend(
                Target::parse(&path, Dialect::Google).map(|target| target.path.into_owned()),
            );
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{agent, file, seeded};

    fn bytes(paths: &[String]) -> Vec<&[u8]> {
        paths.iter().map(String::as_bytes).collect()
    }

    /// Each `#` in a template stands for thirty numbers.
    fn paths(templates: &str) -> Vec<String> {
        let numbered = |template: &str| {
            (10..40).map(|n| template.replace('#', &n.to_string())).collect::<Vec<_>>()
        };
        templates.split_whitespace().flat_map(numbered).collect()
    }

    fn learnt(text: &str, junk: &str, keep: Option<&str>) -> String {
        let (junk, keep) = (paths(junk), keep.map(paths));
        let keep = keep.as_deref().map(bytes);
        let whom = Whom::Named(vec![agent("*")]);
        let found = block_urls(&file(text), &whom, &bytes(&junk), keep.as_deref()).unwrap();
        let general = found.rules.iter().filter(|rule| rule.is_general);
        general.map(|rule| String::from_utf8_lossy(&rule.pattern)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_rules_are_those_that_a_consultant_writes() {
        for (junk, keep, rules) in [
            ("/a#?color=x /b#?page=2&color=y", "/a# /b#?page=2", "/*?color= /*?*&color="),
            ("/compare/a# /en/old/a#", "/a# /en/a#", "/compare/ /en/old/"),
            ("/docs/a#.pdf /b#.pdf", "/docs/a#", "/*.pdf$"),
            ("/blog/a#/feed/ /blog/a#/print", "/blog/a#/", "/*/feed/ /*/print$"),
            ("/shop/a#?tab=#", "/shop/a# /blog/a?tab=#", "/shop/*?tab= /shop/*?*&tab="),
            ("/wiki/Special:A#", "/wiki/A#", "/wiki/Special:"),
            ("/collections/c#/products/p#", "/collections/c# /products/p#", "/*/products/"),
            ("/a#;jsessionid=X#", "/a#", "/*;jsessionid="),
            ("/a#?nb=1&share=x", "/a#", "/*?share= /*?*&share="),
            ("/docs/a#.pdf", "/docs/a#", "/docs/*.pdf$"),
            ("/search?q=#&x=1 /search?y=#", "/a#", "/search?"),
        ] {
            assert_eq!(learnt("", junk, Some(keep)), rules);
        }
    }

    #[test]
    fn no_guess_blocks_the_home_page_or_assets() {
        for junk in
            ["/wp-content/a#", "/x/a#.js", "/a#?ver=1", "/a#.html", "/?a#=1", "/wp-a#", "/a#.txt"]
        {
            assert_eq!(learnt("", junk, Some("/about")), "", "{junk}");
        }
        assert_eq!(learnt("User-agent: *\nAllow: /old/style", "/old/a#", Some("/about")), "");
    }

    #[test]
    fn with_nothing_to_keep_no_section_is_blocked() {
        assert_eq!(learnt("", "/products/old#", None), "");
        assert_eq!(learnt("", "/shoes/a#?size=1&page=2", None), "/shoes/*?size= /shoes/*?*&size=");
        assert_eq!(learnt("", "/compare/a#", None), "/compare/");
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn all_junk_is_blocked_and_no_kept_path(
            junk in prop::collection::vec("(/(a|cart|x\\*|b[.]pdf)){1,3}(\\?((q|k)=[12]&?){1,2})?", 1..40),
            keep in prop::collection::vec("(/(a|cart|xy|b[.]pdf)){1,3}(\\?((q|k)=[12]&?){1,2})?", 1..8),
        ) {
            let (junk, keep, one) = (bytes(&junk), bytes(&keep), agent("a"));
            let old = file("User-agent: *\nAllow: /cart/a/a\n");
            let found = block_urls(&old, &Whom::Named(vec![one.clone()]), &junk, Some(&keep)).unwrap();
            let new = old.edited(&found.edited.content);
            for path in junk {
                prop_assert!(!new.decide(&one, path).allowed || found.inseparable.contains(&path.to_vec()));
            }
            prop_assert!(keep.iter().all(|path| new.decide(&one, path).allowed));
        }
    }
}
