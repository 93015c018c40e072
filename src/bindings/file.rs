//! `RobotsFile`, to which Python adds its other methods. The hot methods are called with no Python in between.

use std::borrow::Cow;
use std::sync::OnceLock;

use bytes::Bytes;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use pyo3::{IntoPyObjectExt, intern};
use smallvec::SmallVec;

use super::OutOfScopeError;
use super::agent_cache::{
    AgentCache, is_latest_single_agent, latest_agent, remembered_agent, single_agent,
};
use super::arguments::{agent_of, dialect_named, is_immutable, shared, text, text_list, url_error};
use super::batch::allowed_by;
use super::extensible::Extensible;
use super::net::answer_of;
use super::url_objects::url_argument;
use super::urls::{Urls, for_each_listed};
use super::verdict::Verdict;
use crate::analysis::Access;
use crate::crawlers::Agent;
use crate::robots::values::Signal;
use crate::robots::{Decision, Refusal, RobotsFile, RuleSet};
use crate::sites::allows_url;
use crate::syntax::Key;
use crate::target::Dialect;

/// Parsing less than this takes less time than letting other threads run would.
const SHORT_FILE: usize = 64 << 10;

/// The verdicts on this many URLs need no allocation of their own.
const SHORT_LIST: usize = 32;

/// Where a file is from, as far as that is known.
struct Provenance {
    response: Option<Py<PyAny>>,
    name: Option<Py<PyString>>,
    fetched_at: Option<f64>,
    retry: OnceLock<Retry>,
}

/// When a cache will fetch the file again, by its own clock.
struct Retry {
    at: f64,
    clock: Py<PyAny>,
}

#[pyclass(extends = Extensible, frozen, subclass, weakref, name = "RobotsFile", module = "robotsfile")]
pub struct File {
    pub inner: RobotsFile,
    provenance: Option<Box<Provenance>>,
    agent_cache: AgentCache,
}

impl File {
    #[inline(always)]
    pub fn decide(
        &self,
        url: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> PyResult<Decision> {
        self.decide_cached(url, user_agent).map_or_else(|| self.decide_by_name(url, user_agent), Ok)
    }

    /// Returns `None` if neither the file nor the thread has the agent cached, or if the URL is not
    /// valid UTF-8 or gets no verdict.
    #[inline(always)]
    pub fn decide_cached(
        &self,
        url: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> Option<Decision> {
        let url = url.cast_exact::<PyString>().ok()?.to_str().ok()?.as_bytes();
        let Some(choice) = self.agent_cache.find(user_agent) else {
            return self.decide_on_new_file(url, user_agent);
        };
        Some(self.inner.chosen(choice).decide(&self.inner.path_of(url).ok()?))
    }

    /// A file that has an index is left to `decide_by_name`, which caches the agent.
    #[inline(never)]
    fn decide_on_new_file(&self, url: &[u8], user_agent: &Bound<'_, PyAny>) -> Option<Decision> {
        if self.inner.is_indexed() {
            return None;
        }
        self.inner.check(url, &*latest_agent(user_agent)?).ok()
    }

    /// The verdicts on a short list. Returns `None` unless both the file and the thread have the
    /// agent cached.
    #[inline(always)]
    pub fn allowed_cached<'py>(
        &self,
        urls: &Bound<'py, PyList>,
        user_agent: &Bound<'py, PyAny>,
    ) -> Option<Bound<'py, PyList>> {
        if urls.len() > SHORT_LIST || !is_latest_single_agent(user_agent) {
            return None;
        }
        let set = self.inner.chosen(self.agent_cache.find(user_agent)?);
        let mut allowed = SmallVec::<[Option<bool>; SHORT_LIST]>::new();
        for_each_listed(
            urls,
            #[inline(always)]
            |url| allowed.push(allows_url(&set, url)),
        )
        .ok()?;
        PyList::new(urls.py(), &allowed).ok()
    }

    /// The crawler's `Crawl-delay`. Returns `None` if the agent is not cached.
    #[inline(always)]
    pub fn crawl_delay_cached(&self, user_agent: &Bound<'_, PyAny>) -> Option<Option<f64>> {
        let kept = self.agent_cache.known(user_agent).map(|known| &known.crawl_delay);
        if let Some(&delay) = kept.and_then(OnceLock::get) {
            return Some(delay);
        }
        let delay = self.inner.crawl_delay(&*latest_agent(user_agent)?);
        Some(kept.map_or(delay, |kept| *kept.get_or_init(|| delay)))
    }

    #[inline(never)]
    fn decide_by_name(
        &self,
        url: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> PyResult<Decision> {
        let is_new = !self.inner.is_indexed();
        let agent = if is_new { remembered_agent(user_agent) } else { agent_of(user_agent) }?;
        let url = url_argument(url)?;
        let decision =
            self.inner.check(&url, &agent).map_err(|refusal| self.error(&refusal, &url))?;
        self.cache_agent(user_agent, &agent);
        Ok(decision)
    }

    /// The verdict on each URL for `agent`, which is the crawler that `user_agent` names.
    #[inline]
    pub fn allowed(
        &self,
        urls: &Urls,
        user_agent: &Bound<'_, PyAny>,
        agent: &Agent,
    ) -> PyResult<Vec<Option<bool>>> {
        if let Some(choice) = self.agent_cache.find(user_agent) {
            return allowed_by(&self.inner.chosen(choice), urls);
        }
        let allowed =
            self.inner.ask(agent, urls.len(), |selection| allowed_by(&selection.set, urls));
        // A list gains little from the cache, so it takes only the slot that needs no allocation.
        if self.agent_cache.is_empty() {
            self.cache_agent(user_agent, agent);
        }
        allowed
    }

    #[inline]
    fn cache_agent(&self, user_agent: &Bound<'_, PyAny>, agent: &Agent) {
        if self.inner.is_indexed() && self.agent_cache.find(user_agent).is_none() {
            self.agent_cache.remember(user_agent, || self.inner.choose(agent).0);
        }
    }

    pub fn seconds_to_retry(&self, py: Python<'_>) -> PyResult<Option<f64>> {
        let Some(retry) = self.provenance.as_ref().and_then(|known| known.retry.get()) else {
            return Ok(None);
        };
        let now: f64 = retry.clock.bind(py).call0()?.extract()?;
        Ok(Some((retry.at - now).max(0.0)))
    }

    #[cold]
    fn error(&self, refusal: &Refusal, url: &[u8]) -> PyErr {
        let message = self.inner.explain_refusal(refusal, url);
        match refusal {
            Refusal::Invalid(_) => PyValueError::new_err(message),
            Refusal::OutOfScope(_) => OutOfScopeError::new_err(message),
        }
    }
}

/// Parses a file that is long, has a URL or was fetched. This stands apart from the usual call,
/// which would otherwise copy the parsed file at each of these steps.
#[inline(never)]
fn parse(
    py: Python<'_>,
    body: Bytes,
    dialect: Dialect,
    url: Option<&Bound<'_, PyAny>>,
    response: Option<&Bound<'_, PyAny>>,
) -> PyResult<RobotsFile> {
    let is_short = body.len() < SHORT_FILE;
    let answer = response.map(answer_of).transpose()?;
    let parse = || match answer {
        Some(answer) => RobotsFile::from_answer(answer, body, dialect),
        None => RobotsFile::from_bytes(body, dialect),
    };
    let file = if is_short { parse() } else { py.detach(parse) };
    let Some(url) = url else { return Ok(file) };
    let url = url_argument(url)?;
    file.located_at(&url).map_err(|error| url_error(error, &url))
}

/// Tells a fetched file when the next try is due, for `Verdict.retry_after`.
#[pyfunction]
pub fn note_retry(file: &File, at: f64, clock: Py<PyAny>) {
    if let Some(provenance) = &file.provenance {
        provenance.retry.get_or_init(|| Retry { at, clock });
    }
}

/// As [`Access::of`], but other threads may run while it is worked out for a long file.
pub fn access_of(py: Python<'_>, set: &RuleSet) -> Option<Access> {
    let is_pending = set.cached_access().is_some_and(|cache| cache.get().is_none());
    if is_pending && set.file.content().len() > SHORT_FILE / 8 {
        py.detach(|| Access::of(set))
    } else {
        Access::of(set)
    }
}

#[pymethods]
impl File {
    #[new]
    #[inline(always)]
    #[pyo3(signature = (content, url=None, dialect="google", response=None, name=None, fetched_at=None))]
    fn new(
        content: &Bound<'_, PyAny>,
        url: Option<&Bound<'_, PyAny>>,
        dialect: &str,
        response: Option<Bound<'_, PyAny>>,
        name: Option<Py<PyString>>,
        fetched_at: Option<f64>,
    ) -> PyResult<PyClassInitializer<File>> {
        let body = shared("content", content)?;
        let dialect = dialect_named(dialect)?;
        let is_usual = body.len() < SHORT_FILE && url.is_none() && response.is_none();
        let inner = if is_usual {
            RobotsFile::from_bytes(body, dialect)
        } else {
            parse(content.py(), body, dialect, url, response.as_ref())?
        };
        let has_provenance = response.is_some() || name.is_some() || fetched_at.is_some();
        let response = response.map(Bound::unbind);
        let provenance = has_provenance
            .then(|| Box::new(Provenance { response, name, fetched_at, retry: OnceLock::new() }));
        let file = File { inner, provenance, agent_cache: AgentCache::default() };
        Ok(PyClassInitializer::from(Extensible).add_subclass(file))
    }

    /// Whether the crawler may fetch the URL.
    ///
    /// `url` is a full URL or a path. `user_agent` is a crawler's name or its whole header.
    fn can_fetch(&self, url: &Bound<'_, PyAny>, user_agent: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.decide(url, user_agent)?.allowed)
    }

    /// `can_fetch` for each URL, with None for one that is missing, invalid or not covered.
    ///
    /// A pandas, Polars or Arrow column gives the same kind of column, a Polars expression gives an
    /// expression, and anything else a list. `user_agent` may be a column as long as `urls`.
    #[pyo3(signature = (urls, user_agent, at=None))]
    fn can_fetch_many<'py>(
        slf: &Bound<'py, Self>,
        urls: &Bound<'py, PyAny>,
        user_agent: &Bound<'py, PyAny>,
        at: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = slf.py();
        if let Ok(list) = urls.cast_exact::<PyList>()
            && at.is_none()
            && is_immutable(user_agent)
            && let Some(agent) = single_agent(user_agent)
        {
            let urls = Urls::Objects(list.clone());
            return slf.get().allowed(&urls, user_agent, &agent)?.into_bound_py_any(py);
        }
        slf.call_method1(intern!(py, "_can_fetch_any"), (urls, user_agent, at))
    }

    /// As `can_fetch`, but the `Verdict` also says which line decided, and why.
    fn check(
        slf: Bound<'_, Self>,
        url: Bound<'_, PyAny>,
        user_agent: Bound<'_, PyAny>,
    ) -> PyResult<Py<Verdict>> {
        let decision = slf.get().decide(&url, &user_agent)?;
        Py::new(slf.py(), Verdict::of(slf, url, user_agent, decision)?)
    }

    /// Whether the crawler may fetch "all", "some" or "none" of the site's URLs.
    ///
    /// It is "unknown" for a file with so many overlapping wildcards that the work limit is reached.
    fn access(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<&'static str> {
        let agent = agent_of(user_agent)?;
        Ok(access_of(user_agent.py(), &self.inner.select(&agent).set)
            .map_or("unknown", Access::name))
    }

    /// The crawler's `Crawl-delay` in seconds, or None.
    fn crawl_delay(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<Option<f64>> {
        Ok(self.inner.crawl_delay(&*remembered_agent(user_agent)?))
    }

    /// The seconds between requests that satisfy both `Crawl-delay` and `Request-rate`, or None.
    fn request_interval(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<Option<f64>> {
        Ok(self.inner.request_interval(&*remembered_agent(user_agent)?))
    }

    /// Which uses the file permits for the URL, which is "/" by default.
    ///
    /// It reads `Content-Signal`, `Content-Usage`, `DisallowAITraining`, `AllowAITraining` and the
    /// `__usage_ai-training` group, and the stricter statement wins.
    ///
    /// "search", "ai-input" and "ai-train" map to True or False, and "use" to its word. What the
    /// file does not state is absent.
    #[pyo3(signature = (user_agent, url=None))]
    fn content_signals<'py>(
        &self,
        user_agent: &Bound<'py, PyAny>,
        url: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let agent = agent_of(user_agent)?;
        let url = url.map(|url| url_argument(url)).transpose()?.unwrap_or_default();
        let path = self.inner.path_of(&url).map_err(|refusal| self.error(&refusal, &url))?;
        let signals = PyDict::new(user_agent.py());
        for (label, signal) in self.inner.select(&agent).content_signals(&path) {
            match signal {
                Signal::Permitted(permitted) => signals.set_item(label, permitted)?,
                Signal::Use(_) => signals.set_item(label, signal.word())?,
            }
        }
        Ok(signals)
    }

    /// The file's bytes.
    #[getter]
    fn content(&self) -> &[u8] {
        self.inner.content()
    }

    /// How the server answered, or None if the file was not fetched.
    #[getter]
    fn response(&self) -> Option<&Py<PyAny>> {
        self.provenance.as_ref()?.response.as_ref()
    }

    /// The name of the file on disk that it was read from, or None.
    #[getter]
    fn name(&self) -> Option<&Py<PyString>> {
        self.provenance.as_ref()?.name.as_ref()
    }

    /// When it was fetched, in seconds since 1970, or None.
    #[getter]
    fn fetched_at(&self) -> Option<f64> {
        self.provenance.as_ref()?.fetched_at
    }

    /// The file's own URL, or None if that is not known.
    #[getter]
    fn url(&self) -> Option<&str> {
        self.inner.url()
    }

    /// "google" or "rfc9309".
    #[getter]
    fn dialect(&self) -> &'static str {
        self.inner.dialect().name()
    }

    /// "parsed", "no-robots-file" (all is allowed) or "unreachable" (all is blocked).
    #[getter]
    fn availability(&self) -> &'static str {
        self.inner.availability().name()
    }

    /// Why verdicts may mislead, if the file is not UTF-8 text, a web page or too large. Or None.
    #[getter]
    fn warning(&self) -> Option<String> {
        self.inner.defect().map(|defect| defect.to_string())
    }

    /// The values of the `User-agent` lines.
    #[getter]
    fn user_agents<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        text_list(py, self.inner.agent_lines().iter().map(|line| self.inner.agent_value(line).0))
    }

    /// The values of the `Sitemap` lines.
    #[getter]
    fn sitemaps<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        text_list(py, self.inner.values(Key::Sitemap))
    }

    /// The values of the `License` lines.
    #[getter]
    fn licenses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        text_list(py, self.inner.values(Key::License))
    }

    /// The values of the `Clean-param` lines.
    #[getter]
    fn clean_params<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        text_list(py, self.inner.values(Key::CleanParam))
    }

    /// The value of the first `Host` line, or None.
    #[getter]
    fn preferred_host(&self) -> Option<Cow<'_, str>> {
        self.inner.values(Key::Host).next().map(text)
    }
}
