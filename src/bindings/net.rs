//! What the code that fetches has to ask: where a site is, what it answered, and when to ask again.

use percent_encoding::{AsciiSet, percent_encode};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{argument, dialect_named, exact_text};
use crate::robots::{self, Answer, Serve};
use crate::target;

/// An HTTP URL or a bare host, taken apart.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Site {
    origin: String,
    /// `name:password`, decoded.
    credentials: Option<Vec<u8>>,
    /// All that follows the origin, less any fragment.
    path: Py<PyAny>,
}

#[pyfunction]
pub fn site(url: &Bound<'_, PyAny>) -> PyResult<Site> {
    let text = argument("url", url)?;
    let site = target::Site::parse_http(&text)
        .map_err(|error| PyValueError::new_err(error.describe(&text)))?;
    let path = site.rest.split(|&byte| byte == b'#').next().unwrap_or_default();
    Ok(Site {
        origin: site.origin.as_str().to_owned(),
        path: exact_text(url.py(), path)?.unbind(),
        credentials: site.credentials,
    })
}

pub fn answer_of(response: &Bound<'_, PyAny>) -> PyResult<Answer> {
    Ok(Answer {
        status: response.getattr("status")?.extract()?,
        error: response.getattr("error")?.extract()?,
        given_up: response.getattr("given_up")?.extract()?,
    })
}

/// A response's error or status, in words.
#[pyfunction]
pub fn outcome(response: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(answer_of(response)?.cause())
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

/// How many bytes of a file count.
#[pyfunction]
pub fn size_limit(dialect: &str) -> PyResult<usize> {
    Ok(dialect_named(dialect)?.size_limit())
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

/// Why a status that someone else's client got cannot be taken as it stands, if it cannot.
#[pyfunction]
pub fn handover_error(status: Option<u16>) -> Option<String> {
    Answer::handed_over(status).error
}
