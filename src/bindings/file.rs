//! The base class of `RobotsFile`. Its hot methods are called with no Python in between.

use std::borrow::Cow;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::OutOfScopeError;
use super::arguments::{agent_of, argument, dialect_named, shared, text};
use super::regulars::Regulars;
use super::verdict::Verdict;
use crate::analysis::{Access, Stance};
use crate::matcher::RuleId;
use crate::robots::values::{Clock, Signal, USES};
use crate::robots::{Answer, Decision, Refusal, RobotsFile};
use crate::syntax::{Key, Lines, shown};

/// Parsing less than this takes less time than letting other threads run would.
const SHORT_FILE: usize = 64 << 10;

/// Its line, whether it allows, its pattern as written, and its whole text.
pub type RuleRow<'a> = (u32, bool, Cow<'a, str>, Cow<'a, str>);
/// Its first line, its agents and its rules.
type GroupRow<'a> = (u32, Vec<Cow<'a, str>>, Vec<RuleRow<'a>>);
/// Requests, seconds, and the hours in which that holds.
type RateRow = (u32, u64, Option<(Clock, Clock)>);

#[pyclass(frozen, subclass, module = "robotsfile._core")]
pub struct File {
    pub inner: RobotsFile,
    /// How the server answered, or None if the file was not fetched.
    #[pyo3(get)]
    response: Option<Py<PyAny>>,
    regulars: Regulars,
}

impl File {
    #[inline(always)]
    fn decide(&self, url: &Bound<'_, PyAny>, user_agent: &Bound<'_, PyAny>) -> PyResult<Decision> {
        self.decide_as_usual(url, user_agent)
            .map_or_else(|| self.decide_by_name(url, user_agent), Ok)
    }

    /// `None` unless the crawler is a regular and the URL is a sound string.
    #[inline(always)]
    pub fn decide_as_usual(
        &self,
        url: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> Option<Decision> {
        let choice = self.regulars.find(user_agent)?;
        let url = url.cast_exact::<PyString>().ok()?.to_str().ok()?;
        Some(self.inner.chosen(choice).decide(&self.inner.path_of(url.as_bytes()).ok()?))
    }

    #[inline(never)]
    fn decide_by_name(
        &self,
        url: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> PyResult<Decision> {
        let (agent, url) = (agent_of(user_agent)?, argument("url", url)?);
        let decision =
            self.inner.check(&url, &agent).map_err(|refusal| self.error(&refusal, &url))?;
        if self.inner.is_indexed() && self.regulars.find(user_agent).is_none() {
            self.regulars.remember(user_agent, || self.inner.choose(&agent).0);
        }
        Ok(decision)
    }

    #[cold]
    fn error(&self, refusal: &Refusal, url: &[u8]) -> PyErr {
        let message = self.inner.explain_refusal(refusal, url);
        match refusal {
            Refusal::Invalid(_) => PyValueError::new_err(message),
            Refusal::OutOfScope(_) => OutOfScopeError::new_err(message),
        }
    }

    pub fn rule_row(&self, id: RuleId) -> RuleRow<'_> {
        let (rules, content) = (self.inner.rules(), self.inner.content());
        let pattern = rules.line(id).record.map_or(&[][..], |record| record.value.of(content));
        (rules[id].line, rules[id].allow, text(pattern), text(rules.text(id)))
    }
}

#[pymethods]
impl File {
    #[new]
    #[pyo3(signature = (content, url=None, dialect="google", response=None))]
    fn new(
        content: &Bound<'_, PyAny>,
        url: Option<&Bound<'_, PyAny>>,
        dialect: &str,
        response: Option<Bound<'_, PyAny>>,
    ) -> PyResult<File> {
        let (body, dialect) = (shared("content", content)?, dialect_named(dialect)?);
        let is_short = body.len() < SHORT_FILE;
        let answer = |response: &Bound<'_, PyAny>| -> PyResult<Answer> {
            Ok(Answer {
                status: response.getattr("status")?.extract()?,
                error: response.getattr("error")?.extract()?,
                given_up: response.getattr("given_up")?.extract()?,
            })
        };
        let answer = response.as_ref().map(answer).transpose()?;
        let parse = || match answer {
            Some(answer) => RobotsFile::from_answer(answer, body, dialect),
            None => RobotsFile::sharing(body, dialect),
        };
        let mut inner = if is_short { parse() } else { content.py().detach(parse) };
        if let Some(url) = url {
            let url = argument("url", url)?;
            inner = inner
                .located_at(&url)
                .map_err(|error| PyValueError::new_err(error.describe(&url)))?;
        }
        Ok(File { inner, response: response.map(Bound::unbind), regulars: Regulars::default() })
    }

    /// Whether the crawler may fetch the URL.
    ///
    /// `url` is a full URL or a path. `user_agent` is a crawler's name or its whole header.
    fn can_fetch(&self, url: &Bound<'_, PyAny>, user_agent: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.decide(url, user_agent)?.allowed)
    }

    /// As `can_fetch`, but the `Verdict` also says which line decided, and why.
    fn check(
        slf: Bound<'_, Self>,
        url: Bound<'_, PyAny>,
        user_agent: Bound<'_, PyAny>,
    ) -> PyResult<Verdict> {
        let decision = slf.get().decide(&url, &user_agent)?;
        Verdict::of(slf, url, user_agent, decision)
    }

    /// Whether the crawler may fetch "all", "some" or "none" of the site's URLs.
    fn access(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<&'static str> {
        Ok(Access::of(&self.inner.select(&*agent_of(user_agent)?).set).name())
    }

    /// The crawler's `Crawl-delay` in seconds, or None.
    fn crawl_delay(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<Option<f64>> {
        Ok(self.inner.select(&*agent_of(user_agent)?).crawl_delay())
    }

    /// The seconds between requests that satisfy both `Crawl-delay` and `Request-rate`, or None.
    fn request_interval(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<Option<f64>> {
        Ok(self.inner.select(&*agent_of(user_agent)?).request_interval())
    }

    /// What `Content-Signal` and `Content-Usage` permit for the URL, which is "/" by default.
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
        let url = url.map(|url| argument("url", url)).transpose()?.unwrap_or_default();
        let path = self.inner.path_of(&url).map_err(|refusal| self.error(&refusal, &url))?;
        let signals = PyDict::new(user_agent.py());
        for (label, signal) in self.inner.select(&agent).content_signals(&path) {
            match signal {
                Signal::Permitted(permitted) => signals.set_item(label, permitted)?,
                Signal::Use(level) => signals.set_item(label, USES[level])?,
            }
        }
        Ok(signals)
    }

    /// The file's bytes.
    #[getter]
    fn content(&self) -> &[u8] {
        self.inner.content()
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

    /// The values of the `Sitemap` lines.
    #[getter]
    fn sitemaps(&self) -> Vec<Cow<'_, str>> {
        self.inner.values(Key::Sitemap).map(text).collect()
    }

    /// The values of the `License` lines.
    #[getter]
    fn licenses(&self) -> Vec<Cow<'_, str>> {
        self.inner.values(Key::License).map(text).collect()
    }

    /// The values of the `Clean-param` lines.
    #[getter]
    fn clean_params(&self) -> Vec<Cow<'_, str>> {
        self.inner.values(Key::CleanParam).map(text).collect()
    }

    /// The value of the first `Host` line, or None.
    #[getter]
    fn preferred_host(&self) -> Option<Cow<'_, str>> {
        self.inner.values(Key::Host).next().map(text)
    }

    fn _request_rate(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<Option<RateRow>> {
        let rate = self.inner.select(&*agent_of(user_agent)?).request_rate();
        Ok(rate.map(|rate| (rate.requests, rate.seconds, rate.window)))
    }

    fn _visit_time(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<Option<(Clock, Clock)>> {
        Ok(self.inner.select(&*agent_of(user_agent)?).visit_time())
    }

    /// The crawler's access, the group that it obeys, and the reason that an audit gives.
    fn _stance(
        &self,
        user_agent: &Bound<'_, PyAny>,
    ) -> PyResult<(Option<&'static str>, Option<String>, &'static str)> {
        let agent = agent_of(user_agent)?;
        let selection = self.inner.select(&agent);
        let Stance { access, reason } = Stance::of(&selection);
        Ok((access.map(Access::name), selection.group_name().map(|name| text(name).into()), reason))
    }

    fn _groups(&self) -> Vec<GroupRow<'_>> {
        let file = &self.inner;
        let row = |group| {
            let agents = file.agents_of(group);
            let names = agents.iter().map(|agent| text(file.agent_value(agent).0));
            let written = group.rules.clone().filter(|&id| !file.rules()[id].implied);
            (agents[0].line, names.collect(), written.map(|id| self.rule_row(id)).collect())
        };
        file.groups().iter().map(row).collect()
    }

    /// The first line of each group.
    fn _group_lines(&self) -> Vec<u32> {
        self.inner.groups().iter().map(|group| self.inner.agents_of(group)[0].line).collect()
    }

    /// How many lines count, and how many groups and rules they hold.
    fn _counts(&self) -> (usize, usize, usize) {
        let rules = self.inner.rules();
        let written = (0..rules.count()).filter(|&id| !rules[id].implied);
        (Lines::new(self.inner.counted()).count(), self.inner.groups().len(), written.count())
    }

    /// For each wanted line: its number, its key, whether it opens a group, and its text and
    /// comment, cut short and safe to show.
    fn _lines(&self, mut wanted: Vec<u32>) -> Vec<(u32, &'static str, bool, String, String)> {
        const LONGEST: usize = 300;
        let (file, content) = (&self.inner, self.inner.content());
        let cut = |bytes: &[u8]| {
            bytes.get(..=LONGEST).map_or_else(|| shown(bytes), |head| shown(head) + "...")
        };
        wanted.sort_unstable();
        let lines = Lines::new(content).take(wanted.last().map_or(0, |&last| last as usize));
        let row = |line: crate::syntax::Line| {
            let opens = file
                .groups()
                .binary_search_by_key(&line.number, |group| file.agents_of(group)[0].line);
            let (text, comment) = line.whole.of(content).split_at(line.text.end - line.whole.start);
            (
                line.number,
                line.record.map_or("", |record| record.key.name()),
                opens.is_ok(),
                cut(text),
                cut(comment),
            )
        };
        lines.filter(|line| wanted.binary_search(&line.number).is_ok()).map(row).collect()
    }
}
