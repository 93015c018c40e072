//! The judgement of harm.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::owned_agents;
use super::file::File;
use super::page_list::Pages;
use super::urls::Urls;
use crate::crawlers::Agent;
use crate::harm::{self, Audience, Severity};
use crate::lists::redirects::Redirects;

#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct EffectCause {
    line: u32,
    rule: String,
    state: &'static str,
    pages: usize,
    weight: f64,
    example_row: Option<usize>,
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct Effect {
    severity: &'static str,
    rank: u32,
    audience: &'static str,
    extent: &'static str,
    blocks: bool,
    shuts_out: bool,
    crawlers: Vec<String>,
    who: String,
    clause: String,
    cost: &'static str,
    causes: Vec<EffectCause>,
    counts_weight: bool,
    remains: bool,
}

impl Effect {
    pub fn of(effect: harm::Effect) -> Effect {
        let cause = |cause: &harm::Cause| EffectCause {
            line: cause.line,
            rule: cause.text.clone(),
            state: cause.state.name(),
            pages: cause.pages,
            weight: cause.weight,
            example_row: cause.example_row,
        };
        Effect {
            severity: effect.severity.name(),
            rank: effect.rank(),
            audience: effect.harm.audience.name(),
            extent: effect.harm.extent.name(),
            blocks: effect.blocks,
            shuts_out: effect.shuts_out(),
            who: effect.who(),
            clause: effect.clause(),
            cost: effect.cost(),
            causes: effect.causes.iter().map(cause).collect(),
            remains: effect.remains,
            counts_weight: effect.counts_weight,
            crawlers: effect.crawlers,
        }
    }
}

/// The lost pages are given as four lists of one length.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Judgement {
    effects: Vec<Effect>,
    lost_rows: Vec<usize>,
    lost_weights: Vec<f64>,
    lost_redirects: Vec<Option<String>>,
    lost_for: Vec<String>,
    pages_lost_already: usize,
    weight_lost_already: f64,
    pages: usize,
    weight: f64,
    touches_search: bool,
    complete: bool,
}

impl Judgement {
    fn of(found: harm::Judgement) -> Judgement {
        let pages = || found.lost.iter().map(|(page, _)| page);
        let losers = |places: &[usize]| {
            places.iter().map(|&place| &*found.losers[place]).collect::<Vec<_>>().join(", ")
        };
        Judgement {
            lost_rows: pages().map(|page| page.row).collect(),
            lost_weights: pages().map(|page| page.weight).collect(),
            lost_redirects: pages().map(|page| page.redirect.clone()).collect(),
            lost_for: found.lost.iter().map(|(_, places)| losers(places)).collect(),
            pages_lost_already: found.lost_already.len(),
            weight_lost_already: found.lost_already.iter().map(|page| page.weight).sum(),
            pages: found.pages,
            weight: found.weight,
            touches_search: found.touches_search,
            complete: found.complete,
            effects: found.effects.into_iter().map(Effect::of).collect(),
        }
    }
}

/// What the edit from `old` costs or, with no `old`, the file as it stands.
#[pyfunction]
pub fn judge_harm(
    old: Option<&File>,
    new: &Bound<'_, File>,
    crawlers: Option<Vec<Bound<'_, PyAny>>>,
    pages: &Pages,
) -> PyResult<Judgement> {
    let (py, new) = (new.py(), &new.get().inner);
    let asked = crawlers.as_deref().map(owned_agents).transpose()?;
    py.detach(|| {
        let pages = pages.listed()?;
        Ok(Judgement::of(match old {
            Some(old) => harm::of_edit(&old.inner, new, asked, &pages),
            None => harm::of_file(new, asked, &pages),
        }))
    })
}

/// The worst of what the file does to Google and Bing, if it blocks nearly all of the site.
#[pyfunction]
pub fn search_block(file: &File) -> Option<Effect> {
    harm::search_block(&file.inner).map(Effect::of)
}

/// The crawlers by who they are, such as "Google, Bing and most other crawlers".
#[pyfunction]
pub fn who(crawlers: Vec<String>) -> String {
    harm::who(&crawlers)
}

/// Whether the path is that of a photograph.
#[pyfunction]
pub fn is_image(path: &str) -> bool {
    harm::is_image(path.as_bytes())
}

/// Whether blocking the crawler costs the owner anything.
#[pyfunction]
pub fn has_value(crawler: &str) -> bool {
    Audience::of(&Agent::named(crawler)).has_value()
}

/// What a site loses when it blocks the crawler.
#[pyfunction]
pub fn audience(crawler: &str) -> &'static str {
    Audience::of(&Agent::named(crawler)).name()
}

/// Whether the path is that of a cart, a login, a search or a sorted list.
#[pyfunction]
pub fn is_routine(path: &str) -> bool {
    harm::is_routine(path.as_bytes())
}

/// How grave it is that search loses that much of a list's weight.
#[pyfunction]
pub fn severity_of_losing(weight: f64, total: f64) -> &'static str {
    harm::severity_of_losing(weight, total).name()
}

/// Whether the path is that of a page on which to sign in.
#[pyfunction]
pub fn looks_private(path: &str) -> bool {
    harm::looks_private(path.as_bytes())
}

#[pyfunction]
pub fn is_data_file(path: &str) -> bool {
    harm::is_data_file(path.as_bytes())
}

#[pyfunction]
pub fn is_sign_in(path: &str) -> bool {
    harm::is_sign_in(path.as_bytes())
}

/// The rank of something of that severity that is not known to block any crawler.
#[pyfunction]
pub fn rank_of(severity: &str) -> PyResult<u32> {
    let mut severities = [Severity::Error, Severity::Warning, Severity::Info].into_iter();
    let known = severities.find(|known| known.name() == severity);
    Ok(harm::rank(known.ok_or_else(|| PyValueError::new_err("no such severity"))?, None))
}

/// How many of the URLs have a redirect that cannot be read.
#[pyfunction]
pub fn unreadable_redirects(urls: Urls<'_>, targets: Urls<'_>) -> PyResult<usize> {
    let (urls, targets) = (urls.frozen()?, targets.frozen()?);
    let urls: Vec<_> = urls.arrow_values().collect();
    Ok(Redirects::new(&urls, &targets.arrow_values().collect::<Vec<_>>()).unreadable)
}

/// For each URL, the URLs that it leads to, each with whether it is on the same site.
#[pyfunction]
pub fn redirect_chains(urls: Urls<'_>, targets: Urls<'_>) -> PyResult<Vec<Vec<(String, bool)>>> {
    let (urls, targets) = (urls.frozen()?, targets.frozen()?);
    let urls: Vec<_> = urls.arrow_values().collect();
    let redirects = Redirects::new(&urls, &targets.arrow_values().collect::<Vec<_>>());
    let chain = |url: &Option<&[u8]>| {
        let hops = redirects.chain(url.unwrap_or_default());
        hops.into_iter().map(|hop| (hop.url, hop.is_on_same_site)).collect()
    };
    Ok(urls.iter().map(chain).collect())
}
