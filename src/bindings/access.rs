//! What a file means for each of some crawlers: for one file, and as the rows of an audit.

use pyo3::prelude::*;

use super::arguments::{agent_of, text};
use super::arrays::{categories, integers};
use super::columns::Columns;
use super::file::{File, access_of};
use crate::analysis::{self, Access};
use crate::crawlers::Agent;
use crate::robots::RobotsFile;

/// `reason` is the one that an audit gives.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Default)]
pub struct CrawlerAccess {
    crawler: String,
    access: Option<&'static str>,
    group: Option<String>,
    reason: &'static str,
    purpose: Option<&'static str>,
    crawl_delay: Option<f64>,
    content_signals: Option<String>,
    note: Option<String>,
}

impl CrawlerAccess {
    fn with_no_file(agent: &Agent) -> CrawlerAccess {
        CrawlerAccess {
            crawler: text(&agent.name).into(),
            reason: "invalid-site",
            purpose: agent.crawler.map(|known| known.purpose),
            note: agent.crawler.and_then(|known| known.caveat()),
            ..CrawlerAccess::default()
        }
    }

    fn of(py: Python<'_>, file: &RobotsFile, agent: &Agent) -> PyResult<CrawlerAccess> {
        let selection = file.select(agent);
        // This fills the cache without holding up other threads, or Ctrl-C for long.
        access_of(py, &selection.set);
        py.check_signals()?;
        let analysis::CrawlerAccess { access, reason } = analysis::CrawlerAccess::of(&selection);
        let signals = selection.content_signals(b"/").into_iter();
        let signals: Vec<_> =
            signals.map(|(label, signal)| format!("{label}={}", signal.word())).collect();
        Ok(CrawlerAccess {
            access: access.map(Access::name),
            group: selection.group_name().map(|name| text(name).into()),
            reason,
            crawl_delay: selection.crawl_delay(),
            content_signals: (!signals.is_empty()).then(|| signals.join(", ")),
            ..CrawlerAccess::with_no_file(agent)
        })
    }
}

#[pyfunction]
pub fn access_by_crawler(
    file: &File,
    crawlers: Vec<Bound<'_, PyAny>>,
) -> PyResult<Vec<CrawlerAccess>> {
    crawlers
        .iter()
        .map(|name| CrawlerAccess::of(name.py(), &file.inner, &*agent_of(name)?))
        .collect()
}

/// A site's file, or why what was given is no site.
#[derive(FromPyObject)]
pub enum Found {
    File(Py<File>),
    Error(String),
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Audited {
    columns: Columns,
    /// The sites for which the work limit was reached.
    unfinished: Vec<String>,
}

#[pyfunction]
pub fn audit_columns(
    py: Python<'_>,
    sites: Vec<Bound<'_, PyAny>>,
    files: Vec<Found>,
    crawlers: Vec<Bound<'_, PyAny>>,
) -> PyResult<Audited> {
    let sites = sites
        .iter()
        .map(|site| Ok(text(&super::arguments::argument("a site", site)?).into_owned()));
    let sites = sites.collect::<PyResult<Vec<_>>>()?;
    let agents = crawlers.iter().map(agent_of).collect::<PyResult<Vec<_>>>()?;
    let mut rows = Vec::with_capacity(sites.len() * agents.len());
    for (site, found) in sites.iter().zip(&files) {
        let (file, trouble) = match found {
            Found::File(file) => {
                let file = &file.get().inner;
                let error = || file.answer().and_then(|answer| answer.error.clone());
                (Some(file), file.defect().map(|defect| defect.to_string()).or_else(error))
            }
            Found::Error(error) => (None, Some(error.clone())),
        };
        let status = file.and_then(|file| file.answer()?.status);
        for agent in &agents {
            let row = file.map_or_else(
                || Ok(CrawlerAccess::with_no_file(agent)),
                |file| CrawlerAccess::of(py, file, agent),
            )?;
            rows.push((site, status, CrawlerAccess { note: trouble.clone().or(row.note), ..row }));
        }
    }
    let column = |cell: fn(&CrawlerAccess) -> Option<&str>| {
        categories(rows.iter().map(|(_, _, row)| cell(row)), str::to_owned)
    };
    let columns = Columns::of([
        ("site", categories(rows.iter().map(|&(site, ..)| Some(site)), String::clone)),
        ("crawler", column(|row| Some(&row.crawler))),
        ("access", column(|row| row.access)),
        ("group", column(|row| row.group.as_deref())),
        ("reason", column(|row| Some(row.reason))),
        ("status", integers(rows.iter().map(|(_, status, _)| status.map(i64::from)))),
        ("purpose", column(|row| row.purpose)),
        ("content_signals", column(|row| row.content_signals.as_deref())),
        ("note", column(|row| row.note.as_deref())),
    ])?;
    let unfinished = rows.iter().filter(|(_, _, row)| row.reason == "work-limit");
    let mut unfinished: Vec<_> = unfinished.map(|&(site, ..)| site.clone()).collect();
    unfinished.dedup();
    Ok(Audited { columns, unfinished })
}
