//! `Verdict`: a decision, with its explanation worked out only when it is asked for.

use std::borrow::Cow;
use std::rc::Rc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use super::arguments::{agent_of, argument, exact_text, is_immutable, text, url_error};
use super::contents::RuleLine;
use super::extensible::Extensible;
use super::file::File;
use super::harm::Effect;
use super::url_objects::{text_of_url_object, url_argument};
use crate::analysis::group_line_of;
use crate::crawlers::Agent;
use crate::harm;
use crate::robots::{Decision, OperatorReading, Reason, RobotsFile};
use crate::sites::origin_asked_about;
use crate::target::{Origin, Target, redact};

#[pyclass(extends = Extensible, frozen, subclass, module = "robotsfile")]
pub struct Verdict {
    /// The `RobotsFile` that was asked.
    #[pyo3(get)]
    robots: Py<File>,
    url: Py<PyAny>,
    user_agent: Py<PyAny>,
    decision: Decision,
}

impl Verdict {
    #[inline(always)]
    pub fn of(
        robots: Bound<'_, File>,
        url: Bound<'_, PyAny>,
        user_agent: Bound<'_, PyAny>,
        decision: Decision,
    ) -> PyResult<PyClassInitializer<Verdict>> {
        let url = frozen(url)?;
        let user_agent = frozen(user_agent)?;
        let verdict = Verdict { robots: robots.unbind(), url, user_agent, decision };
        Ok(PyClassInitializer::from(Extensible).add_subclass(verdict))
    }

    fn file(&self) -> &RobotsFile {
        &self.robots.get().inner
    }

    fn agent(&self, py: Python<'_>) -> PyResult<Rc<Agent>> {
        agent_of(self.user_agent.bind(py))
    }

    fn compared_path(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        compared_path(self.file(), self.url.bind(py))
    }

    /// What two verdicts must share to be equal.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let origin = origin_asked_about(self.file(), &url_argument(self.url.bind(py))?);
        let place = (origin.as_ref().map(Origin::as_str), self.path(py)?);
        (self.allowed(), self.line(), self.rule(), self.reason(), self.group(py)?, place)
            .into_pyobject(py)
    }
}

/// The argument, or a copy if its owner could change it later.
#[inline(always)]
fn frozen(object: Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
    if is_immutable(&object) {
        return Ok(object.unbind());
    }
    if let Some(text) = text_of_url_object(&object) {
        return Ok(text.into_any().unbind());
    }
    Ok(PyBytes::new(object.py(), &argument("text", &object)?).into_any().unbind())
}

fn compared_path(file: &RobotsFile, url: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    let url = url_argument(url)?;
    let target = Target::parse(&url, file.dialect()).map_err(|error| url_error(error, &url))?;
    Ok(target.path.into_owned())
}

#[pymethods]
impl Verdict {
    #[new]
    #[pyo3(signature = (robots, url, user_agent, line = None))]
    fn new(
        robots: Bound<'_, File>,
        url: Bound<'_, PyAny>,
        user_agent: Bound<'_, PyAny>,
        line: Option<u32>,
    ) -> PyResult<PyClassInitializer<Verdict>> {
        let file = &robots.get().inner;
        let decision = match line {
            Some(line) => file.decision_of_line(line),
            None => file.decide(&*agent_of(&user_agent)?, &compared_path(file, &url)?),
        };
        Verdict::of(robots, url, user_agent, decision)
    }

    /// Whether the crawler may fetch the URL.
    #[getter]
    fn allowed(&self) -> bool {
        self.decision.allowed
    }

    /// The number of the deciding line, from 1, or None if no rule decided.
    #[getter]
    fn line(&self) -> Option<u32> {
        self.decision.rule.map(|id| self.file().rules()[id].line)
    }

    /// The deciding line as written, less its comment, or None.
    #[getter]
    fn rule(&self) -> Option<Cow<'_, str>> {
        self.decision.rule.map(|id| text(self.file().rules().text(id)))
    }

    /// "rule", "no-matching-rule", "no-matching-group", "no-robots-file", "unreachable" or
    /// "robots-file-itself".
    #[getter]
    fn reason(&self) -> &'static str {
        self.decision.reason.name()
    }

    /// The seconds from now until a client will try an unreachable robots.txt again. It is None for
    /// any other reason, and if no client fetched the file.
    #[getter]
    fn retry_after(&self, py: Python<'_>) -> PyResult<Option<f64>> {
        match self.decision.reason {
            Reason::Unreachable => self.robots.get().seconds_to_retry(py),
            _ => Ok(None),
        }
    }

    /// The reason in words, as they would follow "because".
    #[getter]
    fn grounds(&self) -> String {
        self.file().grounds(self.decision)
    }

    /// The name, or "*", whose rules were used, or None.
    #[getter]
    fn group(&self, py: Python<'_>) -> PyResult<Option<String>> {
        Ok(self.file().select(&*self.agent(py)?).group_name().map(|name| text(name).into()))
    }

    /// How the crawler came to its group: "own", "fallback" or "global". None if it has no group.
    #[getter]
    fn via(&self, py: Python<'_>) -> PyResult<Option<&'static str>> {
        Ok(self.file().select(&*self.agent(py)?).alias.map(|alias| alias.via.name()))
    }

    /// The crawler's best name in `user_agent`, or "*" if it has none.
    #[getter]
    fn crawler(&self, py: Python<'_>) -> PyResult<String> {
        Ok(text(&self.agent(py)?.name).into())
    }

    /// The URL that was asked about, less any user name and password.
    #[getter]
    fn url<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        exact_text(py, &redact(&url_argument(self.url.bind(py))?))
    }

    /// The path and query as they were compared.
    #[getter]
    fn path(&self, py: Python<'_>) -> PyResult<String> {
        Ok(text(&self.compared_path(py)?).into())
    }

    fn __bool__(&self) -> bool {
        self.allowed()
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.file().sentence(self.decision, &*self.agent(py)?, &self.compared_path(py)?))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<Verdict: {}>", self.__str__(py)?))
    }

    fn __eq__(&self, py: Python<'_>, other: &Verdict) -> PyResult<bool> {
        self.summary(py)?.eq(other.summary(py)?)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.summary(py)?.hash()
    }

    /// A pickle has no password. If a rule matched one in the query, the deciding line is kept too.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (class, url) = (py.get_type::<Verdict>(), self.url(py)?);
        let path = compared_path(self.file(), &url)?;
        if self.file().decide(&*self.agent(py)?, &path) == self.decision {
            return (class, (&self.robots, url, &self.user_agent)).into_pyobject(py);
        }
        (class, (&self.robots, url, &self.user_agent, self.line().unwrap_or(0))).into_pyobject(py)
    }
}

/// Every rule of the verdict's group that matches, the winner first.
#[pyfunction]
pub fn matching_rules(py: Python<'_>, verdict: &Verdict) -> PyResult<Vec<RuleLine>> {
    let file = verdict.file();
    let agent = verdict.agent(py)?;
    let found = file.select(&agent).set.matches(&verdict.compared_path(py)?);
    Ok(found.into_iter().map(|id| RuleLine::of(file, id)).collect())
}

/// The name that chose the verdict's group, if that is in the header but is not the best one.
#[pyfunction]
pub fn other_name_used(py: Python<'_>, verdict: &Verdict) -> PyResult<Option<String>> {
    Ok(verdict.file().other_name_used(&*verdict.agent(py)?).map(|name| text(name).into()))
}

/// The `user_agent` that was asked about, which may have more names than `Verdict.crawler`.
#[pyfunction]
pub fn user_agent_of(py: Python<'_>, verdict: &Verdict) -> Py<PyAny> {
    verdict.user_agent.clone_ref(py)
}

/// The first line of the group that holds the deciding rule.
#[pyfunction]
pub fn deciding_group_line(verdict: &Verdict) -> Option<u32> {
    group_line_of(verdict.file(), verdict.decision.rule?)
}

/// How the crawler's operator documents a reading that would give the other verdict, if it does.
#[pyfunction]
pub fn operator_caveat(py: Python<'_>, verdict: &Verdict) -> PyResult<Option<String>> {
    Ok(OperatorReading::new(verdict.file(), &*verdict.agent(py)?)
        .caveat_at(&verdict.compared_path(py)?))
}

/// What it costs that the URL is blocked, or None if it is allowed.
#[pyfunction]
pub fn verdict_effect(py: Python<'_>, verdict: &Verdict) -> PyResult<Option<Effect>> {
    let (agent, path) = (verdict.agent(py)?, verdict.compared_path(py)?);
    Ok(harm::of_url(verdict.file(), &agent, &path).map(Effect::of))
}
