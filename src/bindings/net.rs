//! What the code that fetches has to ask: where a site is, when to ask it again, and what a document holds.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, percent_encode};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{argument, dialect_named, exact_text, text};
use crate::robots::{self, Serve};
use crate::sitemap::Sitemap;
use crate::target::Site;

/// The origin of an HTTP URL or bare host, its `name:password`, and all that follows the origin.
#[pyfunction]
pub fn site<'py>(
    url: &Bound<'py, PyAny>,
) -> PyResult<(String, Option<Vec<u8>>, Bound<'py, PyAny>)> {
    let text = argument("url", url)?;
    let site =
        Site::parse_http(&text).map_err(|error| PyValueError::new_err(error.describe(&text)))?;
    Ok((site.origin.as_str().to_owned(), site.credentials, exact_text(url.py(), &site.rest)?))
}

/// The URL without its user name and password.
#[pyfunction]
pub fn redact<'py>(url: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    exact_text(url.py(), &crate::target::redact(&argument("url", url)?))
}

/// Where a link or redirect leads, or None if it is no URL.
#[pyfunction]
pub fn join(base: &Bound<'_, PyAny>, link: &Bound<'_, PyAny>) -> PyResult<Option<String>> {
    // Stray bytes are sent as they are, which takes escapes.
    let ascii =
        |url| argument("url", url).map(|url| percent_encode(&url, &AsciiSet::EMPTY).to_string());
    Ok(crate::target::join(&ascii(base)?, &ascii(link)?))
}

/// The name and attributes of each tag that matters to a crawler.
#[pyfunction]
pub fn page_tags(
    py: Python<'_>,
    html: &Bound<'_, PyAny>,
) -> PyResult<Vec<(String, BTreeMap<String, String>)>> {
    let html = argument("html", html)?;
    Ok(py.detach(|| crate::page::tags(&text(&html))))
}

/// How many bytes of a file count.
#[pyfunction]
pub fn size_limit(dialect: &str) -> PyResult<usize> {
    Ok(dialect_named(dialect)?.size_limit())
}

/// Whether it is an index, its URLs, and why those may be incomplete.
#[pyfunction]
pub fn read_sitemap(py: Python<'_>, content: &[u8]) -> (bool, Vec<String>, Option<String>) {
    let Sitemap { is_index, urls, problem } = py.detach(|| Sitemap::read(content));
    (is_index, urls, problem)
}

/// The history of one origin's fetches. Times are seconds on any steady clock.
#[pyclass(frozen, module = "robotsfile._core")]
pub struct Freshness(robots::Freshness);

#[pymethods]
impl Freshness {
    #[new]
    fn new() -> Freshness {
        Freshness(robots::Freshness::default())
    }

    #[staticmethod]
    fn after_answer(now: f64, cache_control: &str) -> Freshness {
        Freshness(robots::Freshness::after_answer(now, cache_control))
    }

    fn after_failure(&self, now: f64) -> Freshness {
        Freshness(self.0.after_failure(now))
    }

    fn serve(&self, now: f64) -> &'static str {
        match self.0.serve(now) {
            Serve::Latest => "latest",
            Serve::LastGood => "last-good",
            Serve::NoFile => "no-file",
        }
    }

    #[getter]
    fn fetch_at(&self) -> f64 {
        self.0.fetch_at
    }

    #[getter]
    fn failures(&self) -> u32 {
        self.0.failures
    }
}
