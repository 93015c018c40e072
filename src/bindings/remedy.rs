//! What each rule costs, and the patches that mend it.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{owned_agent, owned_agents, text};
use super::file::File;
use super::page_list::Pages;
use crate::edit;
use crate::harm::guards_privacy;
use crate::remedy::{self, KnownPages};
use crate::robots::RobotsFile;
use crate::syntax::{Lines, excerpt};
use crate::target::redact;

#[pyclass(frozen, module = "robotsfile._core")]
#[derive(Clone)]
pub struct Patch {
    inner: edit::Patch,
    /// The number and text of each line that goes.
    #[pyo3(get)]
    removed: Vec<(u32, String)>,
    /// Each new line, with the number of the line that it goes above.
    #[pyo3(get)]
    added: Vec<(u32, String)>,
    /// If no line goes: those that the new ones stand above, which show where that is.
    #[pyo3(get)]
    context: Vec<(u32, String)>,
}

impl Patch {
    fn of(inner: edit::Patch, file: &RobotsFile) -> Patch {
        let content = file.content();
        let lines = |is_wanted: &dyn Fn(u32) -> bool| {
            let wanted = Lines::new(content).filter(|line| is_wanted(line.number));
            wanted.map(|line| (line.number, text(line.whole.of(content)).into())).collect()
        };
        let follows_new_line = |number| inner.added.iter().any(|&(above, _)| above == number);
        Patch {
            removed: lines(&|number| inner.removed.contains(&number)),
            context: lines(&|number| inner.removed.is_empty() && follows_new_line(number)),
            added: inner.added.iter().map(|(above, line)| (*above, text(line).into())).collect(),
            inner,
        }
    }
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct BlockedPage {
    url: String,
    weight: f64,
    is_listed: bool,
    is_in_sitemap: bool,
    redirect: Option<String>,
}

#[pyclass(frozen, module = "robotsfile._core")]
pub struct RuleCost {
    pages: Vec<remedy::BlockedPage>,
    #[pyo3(get)]
    lines: Vec<u32>,
    #[pyo3(get)]
    rule: String,
    #[pyo3(get)]
    pattern: String,
    #[pyo3(get)]
    crawlers: Vec<&'static str>,
    #[pyo3(get)]
    extent: &'static str,
    #[pyo3(get)]
    is_site_wide: bool,
    #[pyo3(get)]
    shuts_out: bool,
    #[pyo3(get)]
    is_googles: bool,
    #[pyo3(get)]
    severity: &'static str,
    #[pyo3(get)]
    is_new: bool,
    #[pyo3(get)]
    weight: f64,
    /// `None` if the block does no known harm.
    #[pyo3(get)]
    remedy: Option<&'static str>,
    #[pyo3(get)]
    is_owners_choice: bool,
    /// Whether the rule's name suggests that it is there for something private.
    #[pyo3(get)]
    guards_privacy: bool,
    #[pyo3(get)]
    patch: Option<Patch>,
}

impl RuleCost {
    fn of(cost: remedy::RuleCost, file: &RobotsFile) -> RuleCost {
        let rules = file.rules();
        let kind = cost.remedy.as_ref().map(|remedy| remedy.kind);
        RuleCost {
            lines: cost.rules.iter().map(|&id| rules[id].line).collect(),
            rule: excerpt(rules.text(cost.rules[0])),
            pattern: excerpt(rules.written_pattern(cost.rules[0])),
            extent: cost.extent.name(),
            is_site_wide: cost.extent.is_site_wide(),
            shuts_out: cost.extent.shuts_out(),
            is_googles: cost.is_googles(),
            severity: cost.severity.name(),
            is_new: cost.is_new,
            weight: cost.weight(),
            remedy: kind.map(remedy::RemedyKind::name),
            is_owners_choice: kind.is_some_and(remedy::RemedyKind::is_owners_choice),
            guards_privacy: guards_privacy(rules.pattern(cost.rules[0])),
            patch: cost.remedy.and_then(|remedy| Some(Patch::of(remedy.patch?, file))),
            crawlers: cost.crawlers,
            pages: cost.pages,
        }
    }
}

#[pymethods]
impl RuleCost {
    #[getter]
    fn page_count(&self) -> usize {
        self.pages.len()
    }

    #[getter]
    fn in_list(&self) -> usize {
        self.pages.iter().filter(|page| page.is_listed).count()
    }

    #[getter]
    fn in_sitemap(&self) -> usize {
        self.pages.iter().filter(|page| page.is_in_sitemap).count()
    }

    #[getter]
    fn redirected(&self) -> usize {
        self.pages.iter().filter(|page| page.redirect.is_some()).count()
    }

    /// The most valuable come first.
    fn pages(&self, most: usize) -> Vec<BlockedPage> {
        let page = |page: &remedy::BlockedPage| BlockedPage {
            url: text(&redact(&page.url)).into(),
            weight: page.weight,
            is_listed: page.is_listed,
            is_in_sitemap: page.is_in_sitemap,
            redirect: page.redirect.as_ref().map(|url| text(&redact(url.as_bytes())).into()),
        };
        self.pages.iter().take(most).map(page).collect()
    }
}

/// The list and the sitemap each come with the `file` as it is placed for their URLs.
#[pyfunction]
pub fn rule_costs(
    file: &Bound<'_, File>,
    live: Option<&File>,
    list: Option<(Bound<'_, File>, Bound<'_, Pages>)>,
    sitemap: Option<(Bound<'_, File>, Bound<'_, Pages>)>,
) -> PyResult<Vec<RuleCost>> {
    let (py, file) = (file.py(), &file.get().inner);
    let mut given = Vec::new();
    for (source, is_sitemap) in [(&list, false), (&sitemap, true)] {
        if let Some((file, pages)) = source {
            given.push((&file.get().inner, pages.get().listed()?, is_sitemap));
        }
    }
    let sources: Vec<_> = given
        .iter()
        .map(|(file, pages, is_sitemap)| KnownPages { file, pages, is_sitemap: *is_sitemap })
        .collect();
    let costs = py.detach(|| remedy::rule_costs(file, live.map(|live| &live.inner), &sources));
    Ok(costs.into_iter().map(|cost| RuleCost::of(cost, file)).collect())
}

#[pyfunction]
pub fn let_in(file: &File, crawlers: Vec<Bound<'_, PyAny>>) -> PyResult<Option<Patch>> {
    let patch = remedy::let_in(&file.inner, &owned_agents(&crawlers)?);
    Ok(patch.map(|patch| Patch::of(patch, &file.inner)))
}

#[pyfunction]
pub fn open_urls(
    file: &File,
    user_agent: &Bound<'_, PyAny>,
    urls: Vec<String>,
) -> PyResult<Option<Patch>> {
    let urls: Vec<_> = urls.iter().map(String::as_bytes).collect();
    let patch = remedy::open_urls(&file.inner, &owned_agent(user_agent)?, &urls);
    Ok(patch.map(|patch| Patch::of(patch, &file.inner)))
}

#[pyfunction]
pub fn delete_rule(file: &File, line: u32) -> Option<Patch> {
    remedy::delete_rule(&file.inner, line).map(|patch| Patch::of(patch, &file.inner))
}

#[pyfunction]
pub fn empty_rule(file: &File, line: u32) -> Option<Patch> {
    remedy::empty_rule(&file.inner, line).map(|patch| Patch::of(patch, &file.inner))
}

#[pyfunction]
pub fn sitemap_line_fix(file: &File, line: u32) -> Option<Patch> {
    remedy::sitemap_line_fix(&file.inner, line).map(|patch| Patch::of(patch, &file.inner))
}

/// The content with all the patches, which must have been made for this file.
#[pyfunction]
pub fn apply_patches<'py>(
    py: Python<'py>,
    file: &File,
    patches: Vec<Bound<'py, Patch>>,
) -> PyResult<Bound<'py, PyBytes>> {
    let patches: Vec<_> = patches.iter().map(|patch| &patch.get().inner).collect();
    let content = edit::apply_patches(&file.inner, &patches).map_err(super::edit::refused)?;
    Ok(PyBytes::new(py, &content))
}
