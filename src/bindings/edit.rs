//! Edits by intent, and the check of a pattern that `verify` makes.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::EditError;
use super::arguments::{argument, owned_agent, owned_agents, text};
use super::file::File;
use super::harm::Effect;
use super::urls::Urls;
use crate::analysis::{self, Search};
use crate::crawlers::Agent;
use crate::edit::{self, Pattern, Whom};
use crate::robots::RobotsFile;
use crate::target::Dialect;

#[pyfunction]
pub fn is_tracking_parameter(name: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(edit::is_tracking_parameter(&argument("name", name)?))
}

/// `changed` are the crawlers that were named, and `followers` those that fall back on them.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Edited {
    content: Py<PyBytes>,
    changed: Vec<String>,
    followers: Vec<String>,
    only_by_cloudflare: Vec<String>,
    only_by_global: Vec<String>,
    search_block: Option<Effect>,
    refusal_that_blocks_search: Option<(u32, String)>,
    missed_search: Vec<String>,
    invitation: Option<(u32, String)>,
    opt_out: Option<&'static str>,
}

impl Edited {
    fn of(py: Python<'_>, edited: edit::Edited) -> Edited {
        Edited {
            content: PyBytes::new(py, &edited.content).unbind(),
            changed: names(&edited.changed),
            followers: names(&edited.followers),
            only_by_cloudflare: names(&edited.only_by_cloudflare),
            only_by_global: names(&edited.only_by_global),
            search_block: edited.search_block.map(Effect::of),
            refusal_that_blocks_search: edited.refusal_that_blocks_search,
            missed_search: names(&edited.missed_search),
            invitation: edited.invitation,
            opt_out: edited.opt_out.map(edit::OptOut::name),
        }
    }
}

fn names(agents: &[Agent]) -> Vec<String> {
    agents.iter().map(|agent| text(&agent.name).into()).collect()
}

pub fn refused(error: edit::EditError) -> PyErr {
    EditError::new_err(error.0)
}

/// Python's `Whom`. If `headers` is None, the edit is for every crawler.
#[derive(FromPyObject)]
pub struct Choice<'py> {
    headers: Option<Vec<Bound<'py, PyAny>>>,
    has_opt_out: bool,
}

fn whom(choice: Choice) -> PyResult<Whom> {
    Ok(match choice.headers {
        Some(names) => Whom::Named(owned_agents(&names)?),
        None if choice.has_opt_out => Whom::EveryoneAndTrainingGroup,
        None => Whom::Everyone,
    })
}

/// Whether the file has a training group that gives this answer for some path.
#[pyfunction]
pub fn opt_out_answers(content: &[u8], permitted: bool) -> bool {
    edit::opt_out_answers(&RobotsFile::parse(content, Dialect::Google), permitted)
}

#[pyfunction]
pub fn set_verdict(
    file: &File,
    crawlers: Choice<'_>,
    pattern: &Bound<'_, PyAny>,
    allow: bool,
) -> PyResult<Edited> {
    let py = pattern.py();
    let whom = whom(crawlers)?;
    let patterns = [Pattern::parse(&argument("pattern", pattern)?).map_err(refused)?];
    let edited = py.detach(|| edit::set_verdict(&file.inner, &whom, &patterns, allow));
    Ok(Edited::of(py, edited.map_err(refused)?))
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Unblocked {
    content: Py<PyBytes>,
    removed: Vec<String>,
    followers: Vec<String>,
    removed_opt_out: bool,
}

#[pyfunction]
pub fn unblock(py: Python<'_>, file: &File, crawlers: Choice<'_>) -> PyResult<Unblocked> {
    let whom = whom(crawlers)?;
    let done = py.detach(|| edit::unblock(&file.inner, &whom)).map_err(refused)?;
    Ok(Unblocked {
        content: PyBytes::new(py, &done.content).unbind(),
        removed: names(&done.removed),
        followers: names(&done.followers),
        removed_opt_out: done.removed_opt_out,
    })
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct LearntRule {
    pattern: String,
    caught: usize,
    example: Option<String>,
    is_general: bool,
}

/// `junk` and `kept` count the URLs that were used, and `left_out` the junk that is another site's.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Learnt {
    edited: Py<Edited>,
    rules: Vec<LearntRule>,
    junk: usize,
    kept: Option<usize>,
    kept_elsewhere: usize,
    left_out: Vec<String>,
    blocked_already: usize,
    inseparable: Vec<String>,
    kept_but_blocked: Vec<String>,
}

#[pyfunction]
pub fn block_urls(
    py: Python<'_>,
    file: &File,
    crawlers: Choice<'_>,
    junk: Urls<'_>,
    keep: Option<Urls<'_>>,
) -> PyResult<Learnt> {
    let whom = whom(crawlers)?;
    let (junk, keep) = (junk.frozen()?, keep.map(Urls::frozen).transpose()?);
    let junk: Vec<_> = junk.arrow_values().flatten().collect();
    let keep: Option<Vec<_>> = keep.as_ref().map(|keep| keep.arrow_values().flatten().collect());
    let learnt = py.detach(|| edit::block_urls(&file.inner, &whom, &junk, keep.as_deref()));
    let learnt = learnt.map_err(refused)?;
    let texts = |paths: Vec<Vec<u8>>| paths.iter().map(|path| text(path).into()).collect();
    let rule = |rule: edit::LearntRule| LearntRule {
        pattern: text(&rule.pattern).into(),
        caught: rule.caught,
        example: rule.example.map(|path| text(&path).into()),
        is_general: rule.is_general,
    };
    Ok(Learnt {
        edited: Py::new(py, Edited::of(py, learnt.edited))?,
        rules: learnt.rules.into_iter().map(rule).collect(),
        junk: learnt.junk,
        kept: learnt.kept,
        kept_elsewhere: learnt.kept_elsewhere,
        left_out: texts(learnt.left_out),
        blocked_already: learnt.blocked_already,
        inseparable: texts(learnt.inseparable),
        kept_but_blocked: texts(learnt.kept_but_blocked),
    })
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Tidied {
    content: Py<PyBytes>,
    /// The number and text of each line that went, and why.
    removals: Vec<(u32, String, String)>,
}

#[pyfunction]
pub fn tidy(py: Python<'_>, file: &File) -> PyResult<Tidied> {
    let tidied = py.detach(|| edit::tidy(&file.inner)).map_err(refused)?;
    Ok(Tidied {
        content: PyBytes::new(py, &tidied.content).unbind(),
        removals: tidied.removals.into_iter().map(|one| (one.line, one.text, one.reason)).collect(),
    })
}

/// The rules that an edit removed, each with its line, and those that it padded with stars.
#[pyfunction]
pub fn rule_changes(old: &File, new: &[u8]) -> (Vec<(u32, String)>, Vec<String>) {
    let changes = edit::RuleChanges::between(&old.inner, &old.inner.edited(new));
    (changes.removed, changes.padded)
}

#[pyfunction]
pub fn changes_managed_block(old: &[u8], new: &[u8]) -> bool {
    edit::changes_managed_block(old, new)
}

/// The numbers of the lines that Cloudflare writes, as the start and stop of a range.
#[pyfunction]
pub fn managed_lines(content: &[u8]) -> (u32, u32) {
    let lines = crate::syntax::managed_lines(content);
    (lines.start, lines.end)
}

/// For each crawler, the place of the first one that obeys the same groups.
#[pyfunction]
pub fn first_alike(file: &File, crawlers: Vec<Bound<'_, PyAny>>) -> PyResult<Vec<usize>> {
    let mut firsts = foldhash::HashMap::default();
    let agents = owned_agents(&crawlers)?;
    let first =
        |(place, agent)| *firsts.entry(file.inner.select(agent).set.identity()).or_insert(place);
    Ok(agents.iter().enumerate().map(first).collect())
}

/// Returns a path of the pattern whose verdict is not `allow`, and whether the search was complete.
/// If it was not, there may be such a path although none was found.
#[pyfunction]
pub fn counterexample(
    file: &File,
    user_agent: &Bound<'_, PyAny>,
    pattern: &Bound<'_, PyAny>,
    allow: bool,
) -> PyResult<(Option<String>, bool)> {
    let py = pattern.py();
    let file = &file.inner;
    let agent = owned_agent(user_agent)?;
    let pattern = Pattern::parse(&argument("pattern", pattern)?)
        .map_err(|error| PyValueError::new_err(error.0))?;
    Ok(py.detach(|| {
        let set = file.select(&agent).set;
        let search = Search::limited();
        let path = analysis::counterexample(&set, pattern.compared(file.dialect()), allow, &search);
        (path.map(|path| text(&path).into()), search.is_complete())
    }))
}

/// A name for each crawler that the file tells apart from the others.
#[pyfunction]
pub fn distinct_crawlers(file: &File) -> Vec<String> {
    names(&analysis::distinct_agents(&[&file.inner]))
}
