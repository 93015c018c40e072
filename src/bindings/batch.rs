//! Verdicts for many URLs, as lists and columns.

use std::collections::BTreeSet;

use foldhash::HashMap;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{agent_of, bytes_of, text};
use super::arrays::{categories, decision_arrays, flags, floats, integers, texts};
use super::columns::Columns;
use super::file::File;
use super::sources::Source;
use super::url_columns::url_columns;
use super::urls::Urls;
use crate::crawlers::Agent;
use crate::robots::{Decision, OperatorReading, Reason, RuleSet};
use crate::sites::{FileId, NoVerdict, locate};
use crate::target::Target;

type Outcome = Result<(FileId, Decision), NoVerdict>;

#[inline(always)]
fn decide(set: &RuleSet, url: Option<&[u8]>) -> Option<Decision> {
    Some(set.decide(&set.file.path_of(url?).ok()?))
}

#[pyfunction]
pub fn allowed_list(
    file: &File,
    urls: Urls<'_>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<Vec<Option<bool>>> {
    let agent = agent_of(user_agent)?;
    let set = file.inner.select(&agent).set;
    urls.map(|url| decide(&set, url).map(|decision| decision.allowed))
}

/// One crawler for all the rows, or one for each.
struct Agents {
    distinct: Vec<Option<Agent>>,
    by_row: Option<Vec<u32>>,
}

impl Agents {
    fn read(user_agents: &Bound<'_, PyAny>, rows: usize) -> PyResult<Agents> {
        if bytes_of(user_agents).is_some() || user_agents.is_none() {
            return Ok(Agents {
                distinct: vec![Some((*agent_of(user_agents)?).clone())],
                by_row: None,
            });
        }
        let headers = user_agents.extract::<Urls>()?.frozen()?;
        if headers.len() != rows {
            let count = headers.len();
            return Err(PyValueError::new_err(format!(
                "there are {rows} URLs but {count} user agents"
            )));
        }
        let (mut distinct, mut places) = (Vec::new(), HashMap::default());
        let place = |header: Option<_>| {
            *places.entry(header).or_insert_with(|| {
                distinct.push(header.and_then(|header| Agent::parse(header).ok()));
                distinct.len() as u32 - 1
            })
        };
        let by_row = Some(headers.arrow_values().map(place).collect());
        Ok(Agents { distinct, by_row })
    }

    #[inline]
    fn of(&self, row: usize) -> Result<&Agent, NoVerdict> {
        let place = self.by_row.as_ref().map_or(0, |places| places[row]);
        self.distinct[place as usize].as_ref().ok_or(NoVerdict::InvalidAgent)
    }
}

fn outcomes(
    source: &Source,
    urls: &Urls,
    user_agents: &Bound<'_, PyAny>,
) -> PyResult<Vec<Outcome>> {
    let (files, agents) = (source.files(), Agents::read(user_agents, urls.len())?);
    urls.map_blocks(Err(NoVerdict::Missing), |first_row, urls, outcomes| {
        for ((row, located), outcome) in (first_row..).zip(locate(files, urls)).zip(outcomes) {
            *outcome = located
                .and_then(|(id, path)| Ok((id, files.file(id).decide(agents.of(row)?, &path))));
        }
    })
}

/// One column, `allowed`.
#[pyfunction]
pub fn allowed_column(
    source: Source,
    urls: Urls<'_>,
    user_agents: &Bound<'_, PyAny>,
) -> PyResult<Columns> {
    let allowed = match (&source, bytes_of(user_agents)) {
        (Source::One(file), Some(_)) => {
            flags(allowed_list(file.get(), urls, user_agents)?.into_iter())
        }
        (_, Some(_)) => super::comparison::allowed(&source, &urls, &*agent_of(user_agents)?)?,
        _ => {
            let outcomes = outcomes(&source, &urls.frozen()?, user_agents)?;
            flags(outcomes.iter().map(|outcome| outcome.ok().map(|(_, decision)| decision.allowed)))
        }
    };
    Columns::of([("allowed", allowed)])
}

/// A row for each URL, and how many are of sites that are not in the set, or were unreachable.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Judged {
    pub columns: Columns,
    pub unknown: usize,
    pub unreachable: usize,
    /// The documented habits by which a crawler would give some URL the other verdict.
    pub departures: Vec<String>,
}

fn departures(
    source: &Source,
    urls: &Urls,
    outcomes: &[Outcome],
    user_agents: &Bound<'_, PyAny>,
) -> PyResult<Vec<String>> {
    let (files, agents) = (source.files(), Agents::read(user_agents, urls.len())?);
    let departing = |agent: &Agent| agent.crawler.filter(|crawler| !crawler.departures.is_empty());
    let (mut readings, mut found, mut rows) =
        (HashMap::default(), BTreeSet::new(), outcomes.iter().enumerate());
    if agents.distinct.iter().flatten().any(|agent| departing(agent).is_some()) {
        urls.for_each(|url| {
            if let (Some((row, Ok((id, _)))), Some(url)) = (rows.next(), url)
                && let Ok(agent) = agents.of(row)
                && let Some(crawler) = departing(agent)
                && let Ok(target) = Target::parse(url, files.dialect())
            {
                let reading = readings
                    .entry((*id, std::ptr::from_ref(agent)))
                    .or_insert_with(|| OperatorReading::new(files.file(*id), agent));
                found.extend(
                    reading
                        .departure_at(&target.path)
                        .map(|departure| (crawler.name, departure.habit())),
                );
            }
        })?;
    }
    Ok(found.into_iter().map(|(name, habit)| format!("{name} {habit}")).collect())
}

#[pyfunction]
pub fn check_columns(
    source: Source,
    urls: Urls<'_>,
    user_agents: &Bound<'_, PyAny>,
) -> PyResult<Judged> {
    let (files, urls) = (source.files(), urls.frozen()?);
    let outcomes = outcomes(&source, &urls, user_agents)?;
    let [allowed, line, rule] = decision_arrays(|| {
        outcomes
            .iter()
            .map(|outcome| outcome.ok().map(|(id, decision)| (move || files.file(id), decision)))
    });
    let reasons = || outcomes.iter().map(|outcome| outcome.map(|(_, decision)| decision.reason));
    let name = |reason: Result<Reason, NoVerdict>| {
        reason.map_or_else(NoVerdict::name, Reason::name).to_owned()
    };
    let reason = categories(reasons().map(Some), name);
    let verdicts =
        Columns::of([("allowed", allowed), ("line", line), ("rule", rule), ("reason", reason)])?;
    let departures = departures(&source, &urls, &outcomes, user_agents)?;
    Ok(Judged {
        departures,
        columns: url_columns(urls)?.insert(1, &verdicts)?,
        unknown: reasons().filter(|&reason| reason == Err(NoVerdict::UnknownSite)).count(),
        unreachable: reasons().filter(|&reason| reason == Ok(Reason::Unreachable)).count(),
    })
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
    let outcomes = urls.map(|url| decide(&set, url).map(|decision| decision.rule))?;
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
