//! The site's own pages, as a user lists them: each once, with its weight and its redirects.

use foldhash::{HashMap, HashMapExt};

use super::{Extent, OpenRows, Severity};
use crate::analysis::Flip;
use crate::lists::parallel;
use crate::lists::redirects::{Hop, Redirects, UrlKey};
use crate::matcher::RuleId;
use crate::robots::{RobotsFile, RuleSet};

/// To lose less of the clicks than this is worth a look, but need not stop a launch.
const LEAST_GRAVE_SHARE: f64 = 0.01;

pub fn severity_of_losing(weight: f64, total: f64) -> Severity {
    if weight < LEAST_GRAVE_SHARE * total { Severity::Warning } else { Severity::Error }
}

pub struct ListedPages<'a> {
    pages: Vec<Page<'a>>,
    weight: f64,
    open: OpenRows,
}

struct Page<'a> {
    /// The first row that has its URL.
    row: usize,
    url: &'a [u8],
    weight: f64,
    hops: Vec<Hop>,
}

/// A page that a crawler cannot reach.
#[derive(Clone, Debug, PartialEq)]
pub struct LostPage {
    pub row: usize,
    pub weight: f64,
    /// The blocked URL that it redirects to, if the page itself is allowed.
    pub redirect: Option<String>,
    /// The path that is blocked: its own, or that of the redirect.
    pub path: Vec<u8>,
    pub rule: Option<RuleId>,
    /// What kind of loss it is, once a judgement has weighed it.
    pub extent: Extent,
}

impl<'a> ListedPages<'a> {
    /// `targets` and `weights` are empty, or have a value for each URL. The rows of one URL, as in
    /// an export by date or query, add up.
    pub fn new(urls: &[Option<&'a [u8]>], targets: &[Option<&'a [u8]>], weights: &[f64]) -> Self {
        let redirects = Redirects::new(urls, targets);
        let mut pages = Vec::<Page>::new();
        let mut places = HashMap::with_capacity(urls.len());
        for (row, &url) in urls.iter().enumerate() {
            let Some((url, key)) = url.and_then(|url| Some((url, UrlKey::of(url)?))) else {
                continue;
            };
            let place = *places.entry(key).or_insert(pages.len());
            if place == pages.len() {
                pages.push(Page { row, url, weight: 0.0, hops: redirects.chain(url) });
            }
            pages[place].weight += weights.get(row).copied().unwrap_or_default();
        }
        ListedPages { pages, weight: weights.iter().sum(), open: OpenRows::default() }
    }

    pub fn none() -> ListedPages<'static> {
        ListedPages { pages: Vec::new(), weight: 0.0, open: OpenRows::default() }
    }

    /// With the rows that were sifted out of the list, which count only in its totals.
    pub fn beside(self, open: OpenRows) -> Self {
        ListedPages { weight: self.weight + open.weight, open, ..self }
    }

    /// How grave it is that search loses pages of that weight.
    pub fn severity_of_losing(&self, weight: f64) -> Severity {
        severity_of_losing(weight, self.weight)
    }

    /// The URL of a lost page.
    pub fn url_of(&self, row: usize) -> &'a [u8] {
        self.pages[self.pages.partition_point(|page| page.row < row)].url
    }

    /// Each page's URL, with the total of its rows.
    pub fn weights(&self) -> impl Iterator<Item = (&'a [u8], f64)> {
        self.pages.iter().map(|page| (page.url, page.weight))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// A column of noughts, as a new site has, tells no page from another.
    pub fn has_weights(&self) -> bool {
        self.weight > 0.0
    }

    /// Whether pages of that weight are known to matter. Without weights, all listed pages are.
    pub(super) fn matter(&self, weight: f64) -> bool {
        !self.has_weights() || weight > 0.0
    }

    /// The count and weight of the pages that either file covers, or that redirect to such a URL.
    pub(super) fn totals(&self, old: &RobotsFile, new: &RobotsFile) -> (usize, f64) {
        let covered = self.pages.iter().filter(|page| page.paths(old, new).next().is_some());
        covered.fold((self.open.pages, self.open.weight), |(count, weight), page| {
            (count + 1, weight + page.weight)
        })
    }

    /// The pages that `set` keeps a crawler from, and that `other` lets it reach.
    pub(super) fn lost(&self, set: &RuleSet, other: &RuleSet) -> Vec<LostPage> {
        let files = [set.file, other.file];
        let lost = |page: &Page| {
            page.first_block(set, files).filter(|_| page.first_block(other, files).is_none())
        };
        parallel::filter_map(&self.pages, lost)
    }

    /// The allowed pages that redirect into a block under both sets.
    pub(super) fn redirected_into_blocks(&self, old: &RuleSet, new: &RuleSet) -> Vec<LostPage> {
        let files = [old.file, new.file];
        let lost = |page: &Page| {
            page.first_block(old, files)?;
            page.first_block(new, files).filter(|lost| lost.redirect.is_some())
        };
        self.pages.iter().filter(|page| !page.hops.is_empty()).filter_map(lost).collect()
    }
}

impl Page<'_> {
    /// The path of each URL on the way that the files cover, and which hop it is, if it is one.
    fn paths(
        &self,
        old: &RobotsFile,
        new: &RobotsFile,
    ) -> impl Iterator<Item = (std::borrow::Cow<'_, [u8]>, Option<&Hop>)> {
        // A file with no URL judges by the path alone, which would be wrong for another site.
        let knows_its_site = old.origin().is_some() || new.origin().is_some();
        let hops = self.hops.iter().filter(move |hop| knows_its_site || hop.is_on_same_site);
        let urls = hops.map(|hop| (hop.url.as_bytes(), Some(hop)));
        let urls = std::iter::once((self.url, None)).chain(urls);
        urls.filter_map(move |(url, hop)| Some((Flip::path_of(url, old, new)?, hop)))
    }

    fn first_block(&self, set: &RuleSet, [one, other]: [&RobotsFile; 2]) -> Option<LostPage> {
        self.paths(one, other).find_map(|(path, hop)| {
            let decision = set.decide(&path);
            (!decision.allowed).then(|| LostPage {
                row: self.row,
                weight: self.weight,
                redirect: hop.map(|hop| hop.url.clone()),
                path: path.into_owned(),
                rule: decision.rule,
                extent: Extent::OtherUrls,
            })
        })
    }
}
