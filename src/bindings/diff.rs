//! The difference between two files.

use std::cmp::Reverse;

use foldhash::HashMap;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{agent_of, exact_text, text};
use super::arrays::decision_arrays;
use super::columns::Columns;
use super::file::File;
use super::urls::Urls;
use crate::analysis::{Diff, Flip, Section, distinct_agents, global_followers};
use crate::crawlers::Agent;

#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct AccessChange {
    before: &'static str,
    after: &'static str,
}

/// Crawlers that obey the same groups as each other, and example paths that flip for them.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct GroupChange {
    crawlers: Vec<Py<PyAny>>,
    /// None if the work limit was reached first.
    access: Option<AccessChange>,
    examples: Vec<String>,
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct SettingChange {
    directive: &'static str,
    crawlers: Vec<String>,
    before: Option<String>,
    after: Option<String>,
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Changes {
    groups: Vec<Py<GroupChange>>,
    settings: Vec<SettingChange>,
    /// The listed crawlers that have no group of their own, but follow another's.
    by_fallback: Vec<String>,
    complete: bool,
}

#[pyfunction]
pub fn diff(
    py: Python<'_>,
    old: &File,
    new: &File,
    crawlers: Option<Vec<Bound<'_, PyAny>>>,
) -> PyResult<Changes> {
    let (old, new) = (&old.inner, &new.inner);
    if old.dialect() != new.dialect() {
        return Err(PyValueError::new_err("both files must be read in one dialect"));
    }
    let chosen = crawlers.map(|names| {
        names.iter().map(|name| Ok((*agent_of(name)?).clone())).collect::<PyResult<_>>()
    });
    let chosen = chosen.transpose()?;
    let diff =
        py.detach(|| Diff::new(old, new, chosen.unwrap_or_else(|| distinct_agents(&[old, new]))));

    let name = |agent: &Agent| exact_text(py, &agent.name).map(Bound::unbind);
    let group = |section: &Section| {
        let change = GroupChange {
            crawlers: section.agents.iter().map(name).collect::<PyResult<_>>()?,
            access: section
                .access
                .map(|(before, after)| AccessChange { before: before.name(), after: after.name() }),
            examples: section.examples.iter().map(|path| text(path).into()).collect(),
        };
        Py::new(py, change)
    };
    let by_fallback = diff.by_fallback(old, new).map(|agent| text(&agent.name).into()).collect();
    let groups = diff.sections.iter().map(group).collect::<PyResult<_>>()?;
    let settings = diff.records.into_iter().map(|change| SettingChange {
        directive: change.key.name(),
        crawlers: change.agents,
        before: change.before,
        after: change.after,
    });
    Ok(Changes { groups, settings: settings.collect(), by_fallback, complete: diff.complete })
}

/// The known crawlers that `*` stands for in both files.
#[pyfunction]
pub fn unnamed_crawlers(old: &File, new: &File) -> Vec<&'static str> {
    global_followers(&[&old.inner, &new.inner]).map(|crawler| crawler.name).collect()
}

/// How many URLs a rule flips, by being added or removed, their weight, and the first's row.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct FlipCause {
    urls: usize,
    added: bool,
    weight: f64,
    first_row: usize,
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Flips {
    /// Where each URL that flips is among all.
    rows: Vec<usize>,
    /// Its verdict, line and rule, before and after.
    columns: Columns,
    /// The weightiest first, and then the busiest.
    causes: Vec<FlipCause>,
}

/// The rows whose URL is missing, invalid, or for neither file.
#[pyfunction]
pub fn uncovered_rows(old: &File, new: &File, urls: Urls<'_>) -> PyResult<Vec<usize>> {
    let is_covered = |url: &[u8]| Flip::path_of(url, &old.inner, &new.inner).is_some();
    let covered = urls.map(|url| url.is_some_and(is_covered))?;
    Ok((0..covered.len()).filter(|&row| !covered[row]).collect())
}

/// `weights` names a column of the list.
#[pyfunction]
pub fn flipped(
    old: &File,
    new: &File,
    list: &Bound<'_, Columns>,
    user_agent: &Bound<'_, PyAny>,
    weights: Option<&str>,
) -> PyResult<Flips> {
    let (old, new, agent) = (&old.inner, &new.inner, agent_of(user_agent)?);
    let (before, after) = (old.select(&agent).set, new.select(&agent).set);
    let (urls, weights): (Urls, _) =
        (list.extract()?, weights.map(|name| list.get().floats(name)).transpose()?);
    let flips = urls.map(|url| Flip::of(url?, &before, &after))?.into_iter().enumerate();
    let flips: Vec<_> = flips.filter_map(|(row, flip)| Some((row, flip?))).collect();

    let mut causes = HashMap::default();
    for &(first_row, flip) in &flips {
        let (added, line) = flip.cause(old, new);
        let cause = causes.entry((added, line)).or_insert(FlipCause {
            urls: 0,
            added,
            weight: 0.0,
            first_row,
        });
        cause.urls += 1;
        cause.weight += weights.as_ref().map_or(0.0, |weights| weights[first_row]);
    }
    let mut causes: Vec<_> = causes.into_values().collect();
    causes.sort_by_key(|cause| (Reverse(cause.urls), cause.first_row));
    causes.sort_by(|a, b| b.weight.total_cmp(&a.weight));

    let before = decision_arrays(|| flips.iter().map(|(_, flip)| Some((|| old, flip.before))));
    let after = decision_arrays(|| flips.iter().map(|(_, flip)| Some((|| new, flip.after))));
    let names = [
        "allowed_before",
        "line_before",
        "rule_before",
        "allowed_after",
        "line_after",
        "rule_after",
    ];
    let columns = Columns::of(names.into_iter().zip(before.into_iter().chain(after)))?;
    Ok(Flips { rows: flips.into_iter().map(|(row, _)| row).collect(), columns, causes })
}
