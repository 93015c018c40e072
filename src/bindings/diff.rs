//! The difference between two files, as plain values.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{agent_of, exact_text, text};
use super::file::File;
use super::urls::Urls;
use crate::analysis::{Diff, Flip, Section, roster};
use crate::target::redact;

/// Crawlers, their access before and after, and example paths.
type SectionRow<'py> = (Vec<Bound<'py, PyAny>>, Option<(&'static str, &'static str)>, Vec<String>);
/// A directive, the crawlers that it is for, and its value before and after.
type RecordRow = (&'static str, Vec<String>, Option<String>, Option<String>);
/// A URL, whether it is now allowed, whether an added rule is responsible, and that rule's line.
type FlipRow<'py> = (Bound<'py, PyAny>, bool, bool, Option<u32>);

/// The last value says whether the result is complete.
#[pyfunction]
pub fn diff<'py>(
    py: Python<'py>,
    old: &File,
    new: &File,
    crawlers: Option<Vec<Bound<'py, PyAny>>>,
) -> PyResult<(Vec<SectionRow<'py>>, Vec<RecordRow>, bool)> {
    let (old, new) = (&old.inner, &new.inner);
    if old.dialect() != new.dialect() {
        return Err(PyValueError::new_err("both files must be read in one dialect"));
    }
    let chosen = crawlers.map(|names| {
        names.iter().map(|name| Ok((*agent_of(name)?).clone())).collect::<PyResult<_>>()
    });
    let chosen = chosen.transpose()?;
    let diff = py.detach(|| Diff::new(old, new, chosen.unwrap_or_else(|| roster(&[old, new]))));

    let section = |section: Section| {
        let names = section.agents.iter().map(|agent| exact_text(py, &agent.name));
        let access = section.access.map(|(before, after)| (before.name(), after.name()));
        Ok((
            names.collect::<PyResult<_>>()?,
            access,
            section.examples.iter().map(|path| text(path).into()).collect(),
        ))
    };
    let records = diff
        .records
        .into_iter()
        .map(|change| (change.key.name(), change.agents, change.before, change.after));
    Ok((
        diff.sections.into_iter().map(section).collect::<PyResult<_>>()?,
        records.collect(),
        diff.complete,
    ))
}

/// The URLs whose verdict for the crawler differs.
#[pyfunction]
pub fn flipped<'py>(
    old: &File,
    new: &File,
    urls: Urls<'py>,
    user_agent: &Bound<'py, PyAny>,
) -> PyResult<Vec<FlipRow<'py>>> {
    let (old, new, agent) = (&old.inner, &new.inner, agent_of(user_agent)?);
    let (before, after) = (old.select(&agent).set, new.select(&agent).set);
    let mut rows = Vec::new();
    urls.for_each(|url| {
        let Some((url, flip)) = url.and_then(|url| Some((url, Flip::of(url, &before, &after)?)))
        else {
            return;
        };
        let added = flip.is_by_added_rule(old, new);
        let (file, decision) = if added { (new, flip.after) } else { (old, flip.before) };
        let line = decision.rule.map(|id| file.rules()[id].line);
        rows.push(
            exact_text(user_agent.py(), &redact(url))
                .map(|url| (url, flip.after.allowed, added, line)),
        );
    })?;
    rows.into_iter().collect()
}
