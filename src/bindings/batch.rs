//! Verdicts for many URLs, as lists and columns.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{agent_of, bytes_of, owned_agent, text};
use super::arrays::{categories, decision_arrays, flags, floats, integers, texts};
use super::columns::Columns;
use super::file::File;
use super::moments::Moments;
use super::sources::Source;
use super::url_columns::url_columns;
use super::urls::Urls;
use crate::analysis::{self, DecidedBy};
use crate::robots::{Reason, RuleSet};
use crate::sites::{
    Files, Gaps, Habit, HabitFinder, NoVerdict, Outcome, RowAgents, When, allows_url, decide_block,
};

#[pyfunction]
pub fn allowed_list(
    file: &File,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<Vec<Option<bool>>> {
    file.allowed(&urls, user_agent, &*agent_of(user_agent)?)
}

#[inline(never)]
pub fn allowed_by(set: &RuleSet, urls: &Urls) -> PyResult<Vec<Option<bool>>> {
    urls.map(
        #[inline(always)]
        |url| allows_url(set, url),
    )
}

/// `user_agents` is one crawler for all the rows, or a column with one for each.
fn row_agents(user_agents: &Bound<'_, PyAny>, rows: usize) -> PyResult<RowAgents> {
    if bytes_of(user_agents).is_some() || user_agents.is_none() {
        return Ok(RowAgents::same_for_all(owned_agent(user_agents)?));
    }
    let headers = user_agents.extract::<Urls>()?.frozen()?;
    if headers.len() != rows {
        let message = format!("there are {rows} URLs but {} user agents", headers.len());
        return Err(PyValueError::new_err(message));
    }
    Ok(RowAgents::from_headers(headers.arrow_values()))
}

fn outcomes(
    files: &dyn Files,
    urls: &Urls,
    agents: &RowAgents,
    when: When,
) -> PyResult<Vec<Outcome>> {
    urls.map_blocks(Err(NoVerdict::Missing), |first_row, urls, outcomes| {
        decide_block(files, agents, when, first_row, urls, outcomes);
    })
}

/// Returns one column, `allowed`.
#[pyfunction]
#[pyo3(signature = (source, urls, user_agents, at = None))]
pub fn allowed_column(
    source: Source,
    urls: Urls<'_>,
    user_agents: &Bound<'_, PyAny>,
    at: Option<&Moments>,
) -> PyResult<Columns> {
    let is_one_crawler = bytes_of(user_agents).is_some();
    let allowed = if !is_one_crawler {
        let urls = urls.frozen()?;
        let agents = row_agents(user_agents, urls.len())?;
        let outcomes = outcomes(source.files(), &urls, &agents, Moments::when(at, urls.len())?)?;
        flags(outcomes.iter().map(|outcome| outcome.ok().map(|(_, decision)| decision.allowed)))
    } else if let Source::One(file) = &source {
        flags(allowed_list(file.get(), urls, user_agents)?.into_iter())
    } else {
        super::comparison::allowed(&source, urls, &*agent_of(user_agents)?, at)?
    };
    Columns::of([("allowed", allowed)])
}

/// A row for each URL, and how many have no file to go by, for each cause.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Judged {
    columns: Columns,
    unknown: usize,
    unreachable: usize,
    no_capture_yet: usize,
    no_date: usize,
    /// The documented habits by which a crawler would give some URL the other verdict.
    quirks: Vec<String>,
}

impl Judged {
    pub fn new(columns: Columns, gaps: Gaps, habits: &[Habit]) -> Judged {
        let in_words = |habit: &Habit| format!("{} {}", habit.crawler, habit.quirk.habit());
        Judged {
            columns,
            unknown: gaps.unknown_site,
            unreachable: gaps.unreachable,
            no_capture_yet: gaps.no_capture_yet,
            no_date: gaps.no_date,
            quirks: habits.iter().map(in_words).collect(),
        }
    }
}

#[pyfunction]
#[pyo3(signature = (source, urls, user_agents, at = None))]
pub fn check_columns(
    source: Source,
    urls: Urls<'_>,
    user_agents: &Bound<'_, PyAny>,
    at: Option<&Moments>,
) -> PyResult<Judged> {
    let files = source.files();
    let urls = urls.frozen()?;
    let agents = row_agents(user_agents, urls.len())?;
    let outcomes = outcomes(files, &urls, &agents, Moments::when(at, urls.len())?)?;
    let verdicts = verdict_columns(files, &outcomes)?;
    let mut habits = Vec::new();
    if let Some(mut finder) = HabitFinder::new(files, &agents, &outcomes) {
        urls.for_each(|url| finder.look_at(url))?;
        habits = finder.finish();
    }
    let columns = url_columns(urls)?.insert(1, &verdicts)?;
    Ok(Judged::new(columns, Gaps::among(&outcomes), &habits))
}

fn verdict_columns(files: &dyn Files, outcomes: &[Outcome]) -> PyResult<Columns> {
    let arrays = decision_arrays(|| {
        outcomes
            .iter()
            .map(|outcome| outcome.ok().map(|(id, decision)| (move || files.file(id), decision)))
    });
    let reasons = outcomes.iter().map(|outcome| outcome.map(|(_, decision)| decision.reason));
    let name = |reason: Result<Reason, NoVerdict>| {
        reason.map_or_else(NoVerdict::name, Reason::name).to_owned()
    };
    Columns::of([
        ("allowed", arrays.allowed),
        ("line", arrays.line),
        ("rule", arrays.rule),
        ("reason", categories(reasons.map(Some), name)),
    ])
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Coverage {
    /// Each rule that the crawler obeys, and how many URLs it decides.
    columns: Columns,
    /// How many URLs no rule decides.
    undecided: usize,
    /// How many URLs have no verdict.
    skipped: usize,
}

#[pyfunction]
pub fn coverage(
    file: &File,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
    weights: Option<&Columns>,
) -> PyResult<Coverage> {
    let agent = agent_of(user_agent)?;
    let set = file.inner.select(&agent).set;
    let weights = weights.map(|column| column.floats("weight")).transpose()?;
    let decided = urls.map(|url| DecidedBy::of(&set, url))?;
    let counted = analysis::Coverage::count(&set, &decided, weights.as_deref().unwrap_or_default());

    let rules = set.rules();
    let rows = || counted.rules.iter();
    let mut columns = vec![
        ("line", integers(rows().map(|row| Some(rules[row.rule].line.into())))),
        ("rule", texts(rows().map(|row| Some(text(rules.text(row.rule)))))),
        ("allowed", flags(rows().map(|row| Some(rules[row.rule].allow)))),
        ("urls", integers(rows().map(|row| Some(row.urls as i64)))),
    ];
    if weights.is_some() {
        columns.push(("weight", floats(rows().map(|row| Some(row.weight)))));
    }
    let columns = Columns::of(columns)?;
    Ok(Coverage { columns, undecided: counted.undecided, skipped: counted.skipped })
}
