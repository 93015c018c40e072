//! Verdicts for many URLs, as lists and columns.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::LargeStringBuilder;
use foldhash::{HashMap, HashSet};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{agent_of, text};
use super::arrays::{byte_categories, categories, flags, floats, integers, texts};
use super::columns::Columns;
use super::file::File;
use super::urls::Urls;
use crate::robots::{Decision, RobotsFile, RuleSet};
use crate::target::{Dialect, Origin, Target, as_text, redact};

/// A file's decision, or why there is none.
type Outcome<'a> = Result<(&'a RobotsFile, Decision), &'static str>;

const MISSING: &str = "missing-url";
const INVALID: &str = "invalid-url";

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
    let (set, urls) = (file.inner.select(&agent).set, urls.frozen()?);
    verdict_table(url_column(&urls)?, &urls.map(|url| judge(&set, url))?)
}

/// The URLs in a form that reads the same every time. Only the functions here can read it.
#[pyfunction]
pub fn snapshot(urls: Urls<'_>) -> PyResult<Columns> {
    Columns::of([("url", urls.copy()?)])
}

/// How many of the URLs each host has. Bare paths and invalid URLs have none.
#[pyfunction]
pub fn host_counts(urls: Urls<'_>) -> PyResult<BTreeMap<String, usize>> {
    let mut by_site = HashMap::<Vec<u8>, usize>::default();
    urls.for_each(|url| {
        if let Some(Ok(target)) = url.map(|url| Target::parse(url, Dialect::Google)) {
            match by_site.get_mut(target.site) {
                Some(count) => *count += 1,
                None => drop(by_site.insert(target.site.to_vec(), 1)),
            }
        }
    })?;
    let mut by_host = BTreeMap::new();
    for (site, count) in by_site {
        if let Some(origin) = Origin::parse(&site, "https") {
            *by_host.entry(origin.host().to_owned()).or_default() += count;
        }
    }
    Ok(by_host)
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

/// Judges each URL by the file of its site, in the spelling of [`sites`]. A site whose file is
/// None can have none, and one that is not there was not asked.
#[pyfunction]
pub fn check_across(
    files: std::collections::HashMap<Vec<u8>, Option<Bound<'_, File>>>,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<Columns> {
    let agent = agent_of(user_agent)?;
    let files =
        files.iter().map(|(site, file)| (&site[..], file.as_ref().map(|file| &file.get().inner)));
    let sets: HashMap<_, _> =
        files.map(|(site, file)| (site, file.map(|file| file.select(&agent).set))).collect();
    let dialect = sets.values().flatten().next().map_or(Dialect::Google, |set| set.file.dialect());
    let outcomes = urls.map(|url| {
        let target = Target::parse(url.ok_or(MISSING)?, dialect).map_err(|_| INVALID)?;
        let set = sets.get(target.site).ok_or("not-checked")?.ok_or(INVALID)?;
        Ok((set.file, set.decide(&target.path)))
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
pub fn coverage(
    file: &File,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
    weights: Option<Vec<f64>>,
) -> PyResult<Coverage> {
    let agent = agent_of(user_agent)?;
    let (set, rules) = (file.inner.select(&agent).set, file.inner.rules());
    let (mut totals, mut undecided, mut skipped) = (vec![(0, 0.0); rules.count() as usize], 0, 0);
    let outcomes = urls.map(|url| judge(&set, url).ok().map(|(_, decision)| decision.rule))?;
    for (row, outcome) in outcomes.into_iter().enumerate() {
        match outcome {
            Some(Some(id)) => {
                // An implied rule follows the written one of its line.
                let (count, weight) = &mut totals[id as usize - usize::from(rules[id].implied)];
                *count += 1;
                *weight += weights.as_ref().and_then(|weights| weights.get(row)).unwrap_or(&0.0);
            }
            Some(None) => undecided += 1,
            None => skipped += 1,
        }
    }
    let written = || set.members().filter(|&id| !rules[id].implied);
    let weight =
        weights.map(|_| ("weight", floats(written().map(|id| Some(totals[id as usize].1)))));
    let columns = Columns::of(
        [
            ("line", integers(written().map(|id| Some(rules[id].line.into())))),
            ("rule", texts(written().map(|id| Some(text(rules.text(id)))))),
            ("allowed", flags(written().map(|id| Some(rules[id].allow)))),
            ("urls", integers(written().map(|id| Some(totals[id as usize].0)))),
        ]
        .into_iter()
        .chain(weight),
    )?;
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
