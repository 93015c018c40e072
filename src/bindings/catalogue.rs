//! The known crawlers.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{agent_of, text};

/// A dict for each crawler.
#[pyfunction]
pub fn catalogue(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    let row = |crawler: &crate::crawlers::Crawler| {
        let row = PyDict::new(py);
        row.set_item("crawler", crawler.name)?;
        row.set_item("operator", crawler.operator)?;
        row.set_item("purpose", crawler.purpose)?;
        row.set_item("sets", crawler.sets.join(", "))?;
        row.set_item("fallbacks", crawler.fallbacks.join(", "))?;
        row.set_item("ignores_global", crawler.ignores_global)?;
        row.set_item("honours_crawl_delay", crawler.honours_crawl_delay)?;
        row.set_item("ignores_robots", crawler.ignores_robots)?;
        row.set_item("first_hand", crawler.first_hand)?;
        row.set_item("source", crawler.source)?;
        row.set_item("note", crawler.note)?;
        Ok(row)
    };
    crate::crawlers::catalogue().iter().map(row).collect()
}

/// The crawler's name and, if it is a known one, its purpose and any caveat.
#[pyfunction]
pub fn identify(
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<(String, Option<&'static str>, Option<String>)> {
    let agent = agent_of(user_agent)?;
    let known = agent.crawler;
    Ok((
        text(&agent.name).into(),
        known.map(|crawler| crawler.purpose),
        known.and_then(|crawler| crawler.caveat()),
    ))
}
