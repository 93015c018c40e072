//! The known crawlers.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{agent_of, argument, exact_text, text};
use super::arrays::{categories, flags, texts};
use super::columns::Columns;
use super::file::File;
use crate::analysis::has_own_group;
use crate::crawlers::{self, Agent, Crawler, SETS, Task};

#[pyfunction]
pub fn catalogue() -> PyResult<Columns> {
    let rows = || crawlers::catalogue().iter();
    let text = |cell: fn(&Crawler) -> String| texts(rows().map(|row| Some(cell(row))));
    let category = |cell: fn(&Crawler) -> &'static str| {
        categories(rows().map(|row| Some(cell(row))), str::to_owned)
    };
    Columns::of([
        ("crawler", text(|row| row.name.into())),
        ("operator", category(|row| row.operator)),
        ("purpose", category(|row| row.purpose)),
        ("sets", categories(rows().map(|row| Some(SETS.map(|set| row.is_in(set)))), set_names)),
        ("fallbacks", text(|row| row.fallbacks.join(", "))),
        ("ignores_global", flags(rows().map(|row| row.ignores_global))),
        ("honours_crawl_delay", flags(rows().map(|row| row.honours_crawl_delay))),
        ("ignores_robots", category(|row| row.ignores_robots)),
        ("first_hand", flags(rows().map(|row| Some(row.first_hand)))),
        ("source", text(|row| row.source.into())),
        ("successor", texts(rows().map(|row| row.successor))),
        ("note", text(|row| row.note.into())),
        ("address_lists", text(|row| row.address_lists.join(", "))),
    ])
}

/// `membership` has a flag for each of [`SETS`]. The set of all crawlers goes without saying.
fn set_names(membership: [bool; SETS.len()]) -> String {
    let mut names = Vec::new();
    for (set, is_member) in SETS.into_iter().zip(membership) {
        if is_member && set != "all" {
            names.push(set);
        }
    }
    names.join(", ")
}

/// Who a name or header is. `purpose` and `caveat` come from the catalogue.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Identity {
    name: String,
    /// Each name in the header that it answers to, in order. The first is `name`.
    names: Vec<String>,
    purpose: Option<&'static str>,
    caveat: Option<String>,
    ignores_crawl_delay: bool,
    is_training_group: bool,
}

#[pyfunction]
pub fn identify(user_agent: &Bound<'_, PyAny>) -> PyResult<Identity> {
    let agent = agent_of(user_agent)?;
    let names = std::iter::once(&agent.name).chain(&agent.other_names);
    Ok(Identity {
        name: text(&agent.name).into(),
        names: names.map(|name| text(name).into()).collect(),
        purpose: agent.crawler.map(|crawler| crawler.purpose),
        ignores_crawl_delay: agent.ignores_crawl_delay(),
        is_training_group: agent.is_training_group(),
        caveat: agent.crawler.and_then(Crawler::caveat),
    })
}

/// The crawlers that a name such as "ChatGPT" stands for. There are none unless it is a brand.
#[pyfunction]
pub fn crawlers_of_brand(name: &Bound<'_, PyAny>) -> PyResult<Vec<&'static str>> {
    Ok(crawlers::brand(&argument("a name", name)?).unwrap_or_default().to_vec())
}

/// The crawlers that a public list of AI crawlers has, but the set `ai` does not.
#[pyfunction]
pub fn listed_but_not_ai() -> Vec<&'static str> {
    crawlers::listed_but_not_ai().map(|crawler| crawler.name).collect()
}

/// The crawlers that names, headers and sets stand for. A name that has a group in one of the
/// files is never taken for a misspelling.
#[pyfunction]
pub fn named_crawlers<'py>(
    py: Python<'py>,
    names: Vec<Bound<'py, PyAny>>,
    files: Vec<PyRef<'py, File>>,
    for_edit: bool,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let names =
        names.iter().map(|name| argument("a crawler", name)).collect::<PyResult<Vec<_>>>()?;
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    let files: Vec<_> = files.iter().map(|file| &file.inner).collect();
    let task = if for_edit { Task::Edit } else { Task::Check };
    let crawlers =
        crawlers::named_crawlers(&names, task, |agent: &Agent| has_own_group(agent, &files))
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
    crawlers.iter().map(|name| exact_text(py, name)).collect()
}
