//! Edits by intent, and the check of a pattern that `verify` makes.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::EditError;
use super::arguments::{agent_of, argument, text};
use super::file::File;
use crate::analysis::{self, Search};
use crate::crawlers::Agent;
use crate::edit::{self, Pattern, Whom};

/// `changed` are those that were named, and `followers` those that fall back on them.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Edited {
    content: Py<PyBytes>,
    changed: Vec<String>,
    followers: Vec<String>,
}

fn refused(error: edit::EditError) -> PyErr {
    EditError::new_err(error.0)
}

/// With no `crawlers`, it is for every one.
#[pyfunction]
pub fn set_verdict(
    file: &File,
    crawlers: Option<Vec<Bound<'_, PyAny>>>,
    pattern: &Bound<'_, PyAny>,
    allow: bool,
) -> PyResult<Edited> {
    let agent = |name: &Bound<'_, PyAny>| Ok((*agent_of(name)?).clone());
    let agents =
        crawlers.map(|names| names.iter().map(agent).collect::<PyResult<_>>()).transpose()?;
    let (py, whom) = (pattern.py(), agents.map_or(Whom::Everyone, Whom::Named));
    let pattern = Pattern::parse(&argument("pattern", pattern)?).map_err(refused)?;
    let edited =
        py.detach(|| edit::set_verdict(&file.inner, whom, &pattern, allow)).map_err(refused)?;
    let names = |agents: Vec<Agent>| agents.iter().map(|agent| text(&agent.name).into()).collect();
    Ok(Edited {
        content: PyBytes::new(py, &edited.content).unbind(),
        changed: names(edited.changed),
        followers: names(edited.followers),
    })
}

#[pyfunction]
pub fn tidy(py: Python<'_>, file: &File) -> PyResult<Vec<u8>> {
    py.detach(|| edit::tidy(&file.inner)).map_err(refused)
}

/// A path of the pattern whose verdict is not `allow`, and whether it is certain if there is none.
#[pyfunction]
pub fn counterexample(
    file: &File,
    user_agent: &Bound<'_, PyAny>,
    pattern: &Bound<'_, PyAny>,
    allow: bool,
) -> PyResult<(Option<String>, bool)> {
    let (py, file, agent) = (pattern.py(), &file.inner, (*agent_of(user_agent)?).clone());
    let pattern = Pattern::parse(&argument("pattern", pattern)?)
        .map_err(|error| PyValueError::new_err(error.0))?;
    Ok(py.detach(|| {
        let (set, search) = (file.select(&agent).set, Search::limited());
        let path = analysis::counterexample(&set, pattern.compared(file.dialect()), allow, &search);
        (path.map(|path| text(&path).into()), search.is_complete())
    }))
}

/// A name for each crawler that the file tells apart from the others.
#[pyfunction]
pub fn distinct_crawlers(file: &File) -> Vec<String> {
    analysis::distinct_agents(&[&file.inner]).iter().map(|agent| text(&agent.name).into()).collect()
}
