//! Verdicts for many URLs, as lists and columns.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::LargeStringBuilder;
use foldhash::{HashMap, HashSet};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{agent_of, text};
use super::arrays::{byte_categories, categories, flags, integers, texts};
use super::columns::Columns;
use super::file::File;
use super::urls::Urls;
use crate::robots::{Decision, RobotsFile, RuleSet};
use crate::target::{Dialect, Target, as_text, redact};

/// A file's decision, or why there is none.
type Outcome<'a> = Result<(&'a RobotsFile, Decision), &'static str>;

const MISSING: &str = "missing-url";

#[inline(always)]
fn judge<'a>(set: &RuleSet<'a>, url: Option<&[u8]>) -> Outcome<'a> {
    let path = set.file.path_of(url.ok_or(MISSING)?).map_err(|refusal| refusal.name())?;
    Ok((set.file, set.decide(&path)))
}

#[pyfunction]
pub fn allowed_list(
    file: &File,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<Vec<Option<bool>>> {
    let agent = agent_of(user_agent)?;
    let set = file.inner.select(&agent).set;
    urls.map(|url| judge(&set, url).ok().map(|(_, decision)| decision.allowed))
}

#[pyfunction]
pub fn allowed_column(
    file: &File,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<Columns> {
    Columns::of([("allowed", flags(allowed_list(file, urls, user_agent)?.into_iter()))])
}

#[pyfunction]
pub fn check_column(
    file: &File,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<Columns> {
    let agent = agent_of(user_agent)?;
    let set = file.inner.select(&agent).set;
    verdict_table(url_column(&urls)?, &urls.map(|url| judge(&set, url))?)
}

/// What stands before the path in each URL, as written, once each.
#[pyfunction]
pub fn sites<'py>(py: Python<'py>, urls: Urls<'py>) -> PyResult<Vec<Bound<'py, PyBytes>>> {
    let (mut seen, mut sites) = (HashSet::<Vec<u8>>::default(), Vec::new());
    urls.for_each(|url| {
        if let Some(Ok(target)) = url.map(|url| Target::parse(url, Dialect::Google))
            && !seen.contains(target.site)
        {
            seen.insert(target.site.to_vec());
            sites.push(PyBytes::new(py, target.site));
        }
    })?;
    Ok(sites)
}

/// Judges each URL by the file of its site, in the spelling of [`sites`].
#[pyfunction]
pub fn check_across(
    files: std::collections::HashMap<Vec<u8>, Bound<'_, File>>,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<Columns> {
    let agent = agent_of(user_agent)?;
    let sets: HashMap<_, _> =
        files.iter().map(|(site, file)| (&site[..], file.get().inner.select(&agent).set)).collect();
    let dialect = files.values().next().map_or(Dialect::Google, |file| file.get().inner.dialect());
    let outcomes = urls.map(|url| {
        let target = Target::parse(url.ok_or(MISSING)?, dialect).ok();
        let found = target.and_then(|target| Some((sets.get(target.site)?, target.path)));
        found.map(|(set, path)| (set.file, set.decide(&path))).ok_or("invalid-url")
    })?;
    verdict_table(url_column(&urls)?, &outcomes)
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Coverage {
    /// Each rule that the crawler obeys, and how many URLs it decides.
    columns: Columns,
    /// How many URLs no rule decides.
    undecided: usize,
    /// How many have no verdict.
    skipped: usize,
}

#[pyfunction]
pub fn coverage(file: &File, urls: Urls<'_>, user_agent: &Bound<'_, PyAny>) -> PyResult<Coverage> {
    let agent = agent_of(user_agent)?;
    let (set, rules) = (file.inner.select(&agent).set, file.inner.rules());
    let (mut counts, mut undecided, mut skipped) = (vec![0; rules.count() as usize], 0, 0);
    for outcome in urls.map(|url| judge(&set, url).ok().map(|(_, decision)| decision.rule))? {
        match outcome {
            // An implied rule follows the written one of its line.
            Some(Some(id)) => counts[id as usize - usize::from(rules[id].implied)] += 1,
            Some(None) => undecided += 1,
            None => skipped += 1,
        }
    }
    let written = || set.members().filter(|&id| !rules[id].implied);
    let columns = Columns::of([
        ("line", integers(written().map(|id| Some(rules[id].line.into())))),
        ("rule", texts(written().map(|id| Some(text(rules.text(id)))))),
        ("allowed", flags(written().map(|id| Some(rules[id].allow)))),
        ("urls", integers(written().map(|id| Some(counts[id as usize])))),
    ])?;
    Ok(Coverage { columns, undecided, skipped })
}

/// The URLs as one column called `url`, without passwords.
#[pyfunction]
pub fn url_columns(urls: Urls<'_>) -> PyResult<Columns> {
    Columns::of([("url", url_column(&urls)?)])
}

fn url_column(urls: &Urls<'_>) -> PyResult<ArrayRef> {
    let mut column = LargeStringBuilder::with_capacity(urls.len(), 64 * urls.len());
    urls.for_each(|url| column.append_option(url.map(redact).as_deref().map(as_text)))?;
    Ok(Arc::new(column.finish()))
}

/// Each decision's verdict, line and rule.
pub fn decision_arrays<'a, Decisions>(decisions: impl Fn() -> Decisions) -> [ArrayRef; 3]
where
    Decisions: Iterator<Item = Option<(&'a RobotsFile, Decision)>>,
{
    let rules = || decisions().map(|found| Some((found?.0.rules(), found?.1.rule?)));
    [
        flags(decisions().map(|found| Some(found?.1.allowed))),
        integers(rules().map(|rule| rule.map(|(rules, id)| rules[id].line.into()))),
        byte_categories(rules().map(|rule| rule.map(|(rules, id)| rules.text(id)))),
    ]
}

fn verdict_table(urls: ArrayRef, outcomes: &[Outcome]) -> PyResult<Columns> {
    let [allowed, line, rule] = decision_arrays(|| outcomes.iter().map(|outcome| outcome.ok()));
    let reasons = outcomes.iter().map(|outcome| {
        Some(outcome.map_or_else(|why| why, |(_, decision)| decision.reason.name()))
    });
    let reason = categories(reasons, str::to_owned);
    Columns::of([
        ("url", urls),
        ("allowed", allowed),
        ("line", line),
        ("rule", rule),
        ("reason", reason),
    ])
}
