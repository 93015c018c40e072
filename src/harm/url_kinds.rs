//! What is lost with a blocked URL, where the rule does not block nearly all of the site.

use super::class::{Class, IMAGE_CRAWLER};
use super::routine::{is_cart_or_login, is_in_routine_parameter, is_sign_in};
use super::{
    Audience, Extent, PageFileGuesser, blocked_images, is_blocked_on_purpose, is_for_page_files,
    is_image, is_page_file, is_routine,
};
use crate::analysis::{Search, catch_all_rule};
use crate::matcher::RuleId;
use crate::robots::RuleSet;
use crate::syntax::Key;

/// No rule holds the byte 0xFF, so only a rule for any name with that ending can match these.
const PAGES_WITH_COMMON_ENDINGS: [&[u8]; 2] = [b"/\xFF/", b"/\xFF.html"];

/// `pattern` is that of the rule that blocks the path.
pub fn kind_of_url(path: &[u8], pattern: &[u8]) -> Extent {
    // A rule for any query is meant for sorted lists too, but `/s` is not meant for `/search`.
    if is_blocked_on_purpose(path)
        || is_cart_or_login(path)
        || is_sign_in(path)
        || ((is_for_any_query(pattern) || is_routine(pattern)) && is_routine(path))
        || is_in_routine_parameter(pattern, path)
    {
        Extent::Routine
    } else if is_page_file(path) {
        Extent::PageFiles
    } else if is_image(path) {
        Extent::Images
    } else {
        Extent::OtherUrls
    }
}

pub fn is_for_any_query(pattern: &[u8]) -> bool {
    pattern.ends_with(b"?") || pattern.ends_with(b"?*")
}

/// The rules that block every URL that ends in `/`, or in `.html`.
pub fn common_ending_rules(set: &RuleSet) -> Vec<RuleId> {
    let decisions = PAGES_WITH_COMMON_ENDINGS.into_iter().map(|path| set.decide(path));
    let mut rules: Vec<_> =
        decisions.filter(|one| !one.allowed).filter_map(|one| one.rule).collect();
    rules.dedup();
    rules
}

/// Tells what a rule of the new file is for, where no real URL shows it.
pub struct RuleGuesser<'a> {
    class: &'a Class<'a>,
    search: &'a Search,
    page_files: PageFileGuesser<'a>,
    catch_all: Option<RuleId>,
    /// The rules that block a common ending, or a sitemap that the file names.
    ending_rules: Vec<RuleId>,
    sitemap_rules: Vec<RuleId>,
}

impl<'a> RuleGuesser<'a> {
    pub fn new(class: &'a Class<'a>, search: &'a Search) -> Self {
        let set = &class.after;
        let rule_for = |path: &[u8]| set.decide(path).rule;
        let sitemaps = set.file.values(Key::Sitemap).take(10).chain([&b"/sitemap.xml"[..]]);
        RuleGuesser {
            class,
            search,
            page_files: PageFileGuesser::new(set),
            catch_all: catch_all_rule(set),
            ending_rules: common_ending_rules(set),
            sitemap_rules: sitemaps
                .filter_map(|url| rule_for(&set.file.path_of(url).ok()?))
                .collect(),
        }
    }

    /// The `Disallow` rules that may have a `valuable_kind`.
    pub fn candidates(&self) -> impl Iterator<Item = RuleId> {
        let set = self.class.after;
        let may_have_any = self.is_for_search() || self.class.has(IMAGE_CRAWLER);
        set.members().take_while(move |_| may_have_any).filter(move |&id| !set.rules()[id].allow)
    }

    /// What the rule blocks, if that is known to be of value to these crawlers.
    pub fn valuable_kind(&self, rule: RuleId) -> Option<Extent> {
        let set = &self.class.after;
        // A rule for everything is judged as a block of the site, and not by what it also catches.
        if self.catch_all == Some(rule) {
            return None;
        }
        if self.is_for_search() {
            if self.ending_rules.contains(&rule) {
                return Some(Extent::CommonEnding);
            }
            if self.page_files.blocked_by(rule, self.search).is_some_and(|files| files.is_certain) {
                return Some(Extent::PageFiles);
            }
            if self.sitemap_rules.contains(&rule) {
                return Some(Extent::Sitemap);
            }
        }
        let blocks_images = self.class.has(IMAGE_CRAWLER) && blocked_images(set, rule).is_some();
        blocks_images.then_some(Extent::Images)
    }

    /// What an edit blocks through the rule. If it does so by taking out an `Allow`, then that
    /// one's pattern says more of what is lost.
    pub fn kind(&self, rule: RuleId, removed_allow: Option<&[u8]>) -> Extent {
        let pattern = removed_allow.unwrap_or(self.class.after.rules().pattern(rule));
        if let Some(extent) = self.valuable_kind(rule) {
            extent
        } else if is_routine(pattern) || is_blocked_on_purpose(pattern) {
            Extent::Routine
        } else if self.is_for_search() && removed_allow.is_some_and(is_for_page_files) {
            Extent::PageFiles
        } else {
            Extent::OtherUrls
        }
    }

    fn is_for_search(&self) -> bool {
        self.class.audience() == Audience::WebSearch
    }
}
