//! The storage behind `RobotsSet`, from columns or from WARC files.

use std::iter::{RepeatN, repeat_n};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::ArrayRef;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{agent_of, dialect_named, url_error};
use super::arrays::{categories, integers, shared_bytes, texts, timestamps};
use super::captures::{captures_of_rows, read_archives};
use super::columns::Columns;
use super::moments::Moments;
use super::net::{FailureParts, parts_of};
use super::site_rows::RowColumns;
use super::url_objects::url_argument;
use crate::crawlers::Agent;
use crate::documents::warc::Capture;
use crate::http::{Answer, Failure, FailureKind};
use crate::sites::{
    self, Comparison, FileId, Losses, RecentComparisons, SiteRow, SiteRows, Skipped,
    set_of_captures,
};
use crate::syntax::excerpt;
use crate::target::{Dialect, redact};

#[pyclass(frozen, module = "robotsfile._core")]
pub struct SiteSet {
    pub inner: sites::SiteSet,
    comparisons: Mutex<RecentComparisons>,
    /// How many rows have no site, and what the first has in its place.
    #[pyo3(get)]
    unusable_rows: (usize, Option<String>),
    /// The file of each record that could not be read, sorted.
    #[pyo3(get)]
    damaged_records: Vec<String>,
    #[pyo3(get)]
    lost_revisits: usize,
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct StoredFile {
    origin: String,
    body: Py<PyBytes>,
    status: Option<u16>,
    failure: Option<FailureParts>,
}

impl SiteSet {
    fn of(inner: sites::SiteSet, rows: Skipped, losses: Losses) -> SiteSet {
        SiteSet {
            inner,
            comparisons: Mutex::default(),
            unusable_rows: (rows.count, rows.first),
            damaged_records: losses.damaged,
            lost_revisits: losses.lost_revisits,
        }
    }

    /// `source` says where the captures are from.
    fn of_captures(
        py: Python<'_>,
        (captures, unusable): (Vec<Capture>, Skipped),
        dialect: Dialect,
        source: &str,
    ) -> PyResult<SiteSet> {
        match py.detach(|| set_of_captures(captures, dialect)) {
            Ok((set, losses)) => Ok(SiteSet::of(set, unusable, losses)),
            Err(_) => Err(PyValueError::new_err(format!(
                "there is no robots.txt in {source}: no capture is of a site's /robots.txt"
            ))),
        }
    }

    /// After the files comes a row for each damaged record, so that a saved table still tells of it.
    fn answer_columns(&self, files: &[FileId]) -> [(&'static str, ArrayRef); 4] {
        let damage = |file: &String| Failure::new(FailureKind::Damaged, file.as_str());
        let lost: Vec<_> =
            self.damaged_records.iter().map(|file| Answer::new(None, Some(damage(file)))).collect();
        let stored = || files.iter().map(|&id| self.inner.stored(id));
        let answers = || stored().map(|file| &file.answer).chain(&lost);
        let availabilities = answers().map(|answer| Some(answer.availability().name()));
        let errors = answers().map(|answer| answer.failure.as_ref().map(ToString::to_string));
        let bodies = stored().map(|file| file.body_if_any()).chain(self.blanks());
        [
            ("status", integers(answers().map(|answer| answer.status.map(i64::from)))),
            ("availability", categories(availabilities, str::to_owned)),
            ("error", texts(errors)),
            ("body", shared_bytes(bodies)),
        ]
    }

    /// An empty cell for each row that stands for a damaged record.
    fn blanks<T: Clone>(&self) -> RepeatN<Option<T>> {
        repeat_n(None, self.damaged_records.len())
    }

    pub fn comparison(&self, agents: &[Agent], purpose: Option<&'static str>) -> Arc<Comparison> {
        let mut recent = self.comparisons.lock().unwrap_or_else(PoisonError::into_inner);
        recent.get_or_make(&self.inner, agents, purpose)
    }
}

#[pymethods]
impl SiteSet {
    /// Each row from `settled_from` on counts from its date, whatever came before it.
    #[staticmethod]
    #[pyo3(signature = (columns, dialect, settled_from = usize::MAX))]
    fn from_sites(columns: RowColumns, dialect: &str, settled_from: usize) -> PyResult<SiteSet> {
        let mut rows = SiteRows::new(dialect_named(dialect)?, columns.len());
        let mut skipped = Skipped::default();
        let mut losses = Losses::default();
        let mut numbers = 0..;
        columns.for_each(|row, body, keep| {
            let site = row.url.unwrap_or_default();
            let answer = sites::answer_of_row(row.status, body.is_some(), row.error);
            let row = SiteRow {
                site,
                seen: row.seen,
                answer: &answer,
                body: body.unwrap_or_default(),
                is_settled: numbers.next() >= Some(settled_from),
            };
            if rows.add(row, keep) {
                return;
            }
            match answer.failure.filter(|failure| failure.kind == FailureKind::Damaged) {
                Some(damage) => losses.damaged.push(damage.detail.into()),
                None => skipped.add(1, || excerpt(&redact(site))),
            }
        })?;
        losses.damaged.sort_unstable();
        Ok(SiteSet::of(rows.into_set(), skipped, losses))
    }

    #[staticmethod]
    fn from_captures(py: Python<'_>, columns: RowColumns, dialect: &str) -> PyResult<SiteSet> {
        SiteSet::of_captures(py, captures_of_rows(columns)?, dialect_named(dialect)?, "the table")
    }

    /// `name` is what an error calls the files.
    #[staticmethod]
    fn from_warc(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        dialect: &str,
        name: &str,
    ) -> PyResult<SiteSet> {
        let dialect = dialect_named(dialect)?;
        let captures = read_archives(py, &paths, dialect)?;
        SiteSet::of_captures(py, (captures, Skipped::default()), dialect, name)
    }

    /// How many of the answers that it was made from had a date, and how many had none.
    #[getter]
    fn dates(&self) -> (usize, usize) {
        (self.inner.dates().known, self.inner.dates().missing)
    }

    #[getter]
    fn outdated_origins(&self) -> usize {
        self.inner.dates().outdated_origins
    }

    /// How many sites have a body in a form that hides its rules, and the first of their hosts.
    fn mangled(&self) -> (usize, Option<String>) {
        let mangled = self.inner.mangled();
        (mangled.sites, mangled.first_host)
    }

    fn __len__(&self) -> usize {
        self.inner.sites().count()
    }

    fn can_fetch(
        &self,
        url: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> PyResult<Option<bool>> {
        let agent = agent_of(user_agent)?;
        let url = url_argument(url)?;
        self.inner.can_fetch(&url, &agent).map_err(|error| url_error(error, &url))
    }

    fn get(
        &self,
        py: Python<'_>,
        url: &Bound<'_, PyAny>,
        at: Option<&Moments>,
    ) -> PyResult<Option<StoredFile>> {
        let url = url_argument(url)?;
        let moment = Moments::of_rows(at, 1)?.next().flatten();
        let found = self.inner.look_up(&url, moment).map_err(|error| url_error(error, &url))?;
        Ok(found.map(|(origin, stored)| StoredFile {
            origin,
            body: PyBytes::new(py, &stored.body).unbind(),
            status: stored.answer.status,
            failure: stored.answer.failure.as_deref().map(parts_of),
        }))
    }

    /// Each origin or bare domain, sorted.
    fn names(&self) -> Vec<String> {
        self.inner.sorted_sites().into_iter().map(|(name, _)| name).collect()
    }

    /// A row for each site, and then one for each damaged record.
    fn columns(&self) -> PyResult<Columns> {
        let (names, files): (Vec<_>, Vec<_>) = self.inner.sorted_sites().into_iter().unzip();
        let site = ("site", texts(names.iter().map(Some).chain(self.blanks())));
        Columns::of([site].into_iter().chain(self.answer_columns(&files)))
    }

    /// A row for each version of each site, and then one for each damaged record.
    fn versions(&self) -> PyResult<Columns> {
        let versions = self.inner.versions();
        let files: Vec<_> = versions.iter().map(|version| version.file).collect();
        let site = (
            "site",
            texts(versions.iter().map(|version| Some(&version.site)).chain(self.blanks())),
        );
        let seen =
            ("seen", timestamps(versions.iter().map(|version| version.seen).chain(self.blanks())));
        Columns::of([site, seen].into_iter().chain(self.answer_columns(&files)))
    }
}
