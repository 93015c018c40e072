//! What the code that fetches has to ask: where a site is, what it answered, and when to ask again.

use percent_encoding::{AsciiSet, percent_encode};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{argument, dialect_named, exact_text};
use crate::documents::compression;
use crate::robots::{self, Answer, Availability, Serve};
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

/// Whether two URLs are of one site, but for the scheme or a leading `www.`.
#[pyfunction]
pub fn are_twins(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|url| crate::target::Site::parse(url.as_bytes()));
    one.is_ok_and(|one| other.is_ok_and(|other| one.origin.is_twin_of(&other.origin)))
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

/// Whether the response is a failure, which blocks everything.
#[pyfunction]
pub fn is_unreachable(response: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(answer_of(response)?.availability() == Availability::Unreachable)
}

/// At most `most` bytes of a body, less its `Content-Encoding`.
#[pyfunction]
pub fn decompress(py: Python<'_>, body: &[u8], encoding: &str, most: usize) -> PyResult<Vec<u8>> {
    let work = || compression::decompress(body, encoding, most);
    if encoding.is_empty() { work() } else { py.detach(work) }.map_err(PyValueError::new_err)
}

/// The history of one origin's fetches. Times are seconds on any one clock.
#[pyclass(frozen, module = "robotsfile._core")]
pub struct Freshness(pub robots::Freshness);

#[pymethods]
impl Freshness {
    #[new]
    fn new(tried_at: f64, fetch_at: f64, failures: u32, outage: f64) -> Freshness {
        Freshness(robots::Freshness { tried_at, fetch_at, failures, outage })
    }

    #[staticmethod]
    fn after_answer(now: f64, cache_control: &str, expires_in: Option<f64>) -> Freshness {
        Freshness(robots::Freshness::after_answer(now, cache_control, expires_in))
    }

    #[staticmethod]
    fn after_failure(before: Option<&Freshness>, now: f64, retry_after: f64) -> Freshness {
        let before = before.map(|before| before.0);
        Freshness(robots::Freshness::after_failure(before, now, retry_after))
    }

    fn is_fresh(&self, now: f64) -> bool {
        self.0.is_fresh(now)
    }

    fn serve(&self, dialect: &str, has_good_copy: bool) -> PyResult<&'static str> {
        Ok(match self.0.serve(dialect_named(dialect)?, has_good_copy) {
            Serve::Latest => "latest",
            Serve::LastGood => "last-good",
            Serve::NoFile => "no-file",
        })
    }

    #[getter]
    fn tried_at(&self) -> f64 {
        self.0.tried_at
    }

    #[getter]
    fn fetch_at(&self) -> f64 {
        self.0.fetch_at
    }

    #[getter]
    fn failures(&self) -> u32 {
        self.0.failures
    }

    #[getter]
    fn outage(&self) -> f64 {
        self.0.outage
    }
}

/// Why a status that someone else's client got cannot be taken as it stands, if it cannot.
#[pyfunction]
pub fn handover_error(status: Option<u16>) -> Option<String> {
    Answer::handed_over(status).error
}
