//! The known crawlers.

use pyo3::prelude::*;

use super::arguments::{agent_of, argument, exact_text, text};
use super::arrays::{categories, flags, texts};
use super::columns::Columns;
use crate::crawlers::{self, Crawler};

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
        ("sets", categories(rows().map(|row| Some(&row.sets)), |sets| sets.join(", "))),
        ("fallbacks", text(|row| row.fallbacks.join(", "))),
        ("ignores_global", flags(rows().map(|row| row.ignores_global))),
        ("honours_crawl_delay", flags(rows().map(|row| row.honours_crawl_delay))),
        ("ignores_robots", category(|row| row.ignores_robots)),
        ("first_hand", flags(rows().map(|row| Some(row.first_hand)))),
        ("source", text(|row| row.source.into())),
        ("note", text(|row| row.note.into())),
    ])
}

/// Who a name or header is. `purpose` and `caveat` come from the catalogue.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Identity {
    name: String,
    purpose: Option<&'static str>,
    caveat: Option<String>,
}

#[pyfunction]
pub fn identify(user_agent: &Bound<'_, PyAny>) -> PyResult<Identity> {
    let agent = agent_of(user_agent)?;
    Ok(Identity {
        name: text(&agent.name).into(),
        purpose: agent.crawler.map(|crawler| crawler.purpose),
        caveat: agent.crawler.and_then(Crawler::caveat),
    })
}

/// The crawlers that names, headers and sets stand for.
#[pyfunction]
pub fn expand_crawlers<'py>(
    py: Python<'py>,
    names: Vec<Bound<'py, PyAny>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let names = names.iter().map(|name| agent_of(name).and(argument("a crawler", name)));
    let names = names.collect::<PyResult<Vec<_>>>()?;
    let crawlers = crawlers::expand_sets(&names.iter().map(AsRef::as_ref).collect::<Vec<_>>());
    crawlers.iter().map(|name| exact_text(py, name)).collect()
}
