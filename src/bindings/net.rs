//! What the code that fetches has to ask: where a site is, what it answered, and when to ask again.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use super::arguments::{argument, dialect_named, exact_text};
use super::file::File;
use super::url_objects::url_argument;
use crate::http::{self, Answer, Availability, Failure, FailureKind, Reply};
use crate::robots::{self, Serve};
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
    let text = url_argument(url)?;
    let site = target::Site::parse_http(&text)
        .map_err(|error| PyValueError::new_err(error.describe(&text)))?;
    Ok(Site {
        origin: site.origin.as_str().to_owned(),
        path: exact_text(url.py(), site.path_and_query())?.unbind(),
        credentials: site.credentials,
    })
}

/// A failure's kind and detail, from which Python makes a `FetchFailure`.
pub type FailureParts = (&'static str, String);

pub fn parts_of(failure: &Failure) -> FailureParts {
    (failure.kind.name(), failure.detail.to_string())
}

fn kind_named(name: &str) -> PyResult<FailureKind> {
    FailureKind::named(name)
        .ok_or_else(|| PyValueError::new_err(format!("{name:?} is no kind of failure")))
}

/// What the core says of a failure.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct FailureFacts {
    words: String,
    is_ours: bool,
    means_no_server: bool,
}

#[pyfunction]
pub fn failure_facts(kind: &str, detail: &str) -> PyResult<FailureFacts> {
    let kind = kind_named(kind)?;
    Ok(FailureFacts {
        words: Failure::new(kind, detail).to_string(),
        is_ours: kind.is_ours(),
        means_no_server: kind.means_no_server(),
    })
}

pub fn answer_of(response: &Bound<'_, PyAny>) -> PyResult<Answer> {
    let failure = response.getattr("failure")?;
    let failure = if failure.is_none() {
        None
    } else {
        let kind = kind_named(failure.getattr("kind")?.extract()?)?;
        Some(Box::new(Failure::new(kind, failure.getattr("detail")?.extract::<String>()?)))
    };
    let answer = Answer {
        status: response.getattr("status")?.extract()?,
        failure,
        given_up: response.getattr("given_up")?.extract()?,
        redirect_end: None,
    };
    match response.getattr("redirects")?.try_iter()?.last() {
        Some(url) => Ok(answer.redirected_to(&argument("a redirect", &url?)?)),
        None => Ok(answer),
    }
}

/// Whether what we have is not the site's rules, as with a 403, a web page or source code.
#[pyfunction]
pub fn hides_rules(file: &File) -> bool {
    file.inner.hides_rules()
}

/// What one response comes to. At most one of its fields is set.
#[derive(Default)]
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct ReplyOutcome {
    body: Option<Py<PyBytes>>,
    redirect: Option<String>,
    failure: Option<FailureParts>,
}

/// `body` has its chunks joined, but is not decoded. `is_cut` means that more of it was to come.
#[pyfunction]
pub fn read_reply(
    url: &Bound<'_, PyAny>,
    status: u16,
    headers: Vec<(PyBackedBytes, PyBackedBytes)>,
    body: Bound<'_, PyBytes>,
    is_cut: bool,
    limit: usize,
) -> PyResult<ReplyOutcome> {
    let (py, url) = (url.py(), url_argument(url)?);
    let headers: Vec<_> = headers.iter().map(|(name, value)| (&name[..], &value[..])).collect();
    let reply = Reply { url: &url, status, headers: &headers, body: body.as_bytes(), is_cut };
    let outcome =
        if reply.is_encoded() { py.detach(|| reply.outcome(limit)) } else { reply.outcome(limit) };
    let mut found = ReplyOutcome::default();
    match outcome {
        // The usual body is unchanged, and a second copy would stay in memory with the file.
        http::Outcome::Body(read) if read == body.as_bytes() => found.body = Some(body.unbind()),
        http::Outcome::Body(read) => found.body = Some(PyBytes::new(py, &read).unbind()),
        http::Outcome::Redirect(target) => found.redirect = Some(target),
        http::Outcome::Failed(failure) => found.failure = Some(parts_of(&failure)),
        http::Outcome::StatusOnly => {}
    }
    Ok(found)
}

/// A response's error or status, in words.
#[pyfunction]
pub fn outcome(response: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(answer_of(response)?.cause())
}

/// A failed response's cause in words, with where any redirect led.
#[pyfunction]
pub fn why_unreachable(response: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(answer_of(response)?.why_unreachable())
}

/// The URL without its user name and password.
#[pyfunction]
pub fn redact<'py>(url: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    exact_text(url.py(), &crate::target::redact(&url_argument(url)?))
}

/// Whether two URLs are of one site, but for the scheme or a leading `www.`.
#[pyfunction]
pub fn are_twins(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|url| crate::target::Site::parse(url.as_bytes()));
    one.is_ok_and(|one| other.is_ok_and(|other| one.origin.is_twin_of(&other.origin)))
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

    fn not_counting_as_outage(&self, before: Option<&Freshness>) -> Freshness {
        Freshness(self.0.not_counting_as_outage(before.map(|before| before.0)))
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
pub fn handover_failure(status: Option<u16>) -> Option<FailureParts> {
    Answer::handed_over(status).failure.as_deref().map(parts_of)
}
