//! WARC files as captures, and captures as columns and back.

use std::path::PathBuf;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use super::arguments::dialect_named;
use super::arrays::{integers, shared_bytes, texts, timestamps};
use super::columns::Columns;
use super::site_rows::RowColumns;
use crate::documents::warc::Capture;
use crate::lists::parallel;
use crate::sites::{ArchiveError, Archives, Skipped, damage_among, error_of_capture};
use crate::syntax::excerpt;
use crate::target::{Dialect, redact};

const ROWS_A_BATCH: usize = 8192;

pub fn read_archives(
    py: Python<'_>,
    paths: &[PathBuf],
    dialect: Dialect,
) -> PyResult<Vec<Capture>> {
    let mut archives = Archives::open(paths, dialect.size_limit()).map_err(archive_error)?;
    while !archives.is_read() {
        py.detach(|| archives.read_some()).map_err(archive_error)?;
        py.check_signals()?;
    }
    archives.finish().map_err(archive_error)
}

fn archive_error(error: ArchiveError) -> PyErr {
    match error {
        // Python picks the subclass, such as `FileNotFoundError`, by the error's number.
        ArchiveError::Unreadable(path, error) => {
            let number = error.raw_os_error().unwrap_or(0);
            PyOSError::new_err((number, error.kind().to_string(), path.display().to_string()))
        }
        ArchiveError::NoRecords(Some(path)) => {
            PyValueError::new_err(format!("{} holds no WARC record", path.display()))
        }
        ArchiveError::NoRecords(None) => {
            PyValueError::new_err("an empty list of files holds no WARC record")
        }
    }
}

/// Returns the rows, and the file of each damaged record.
#[pyfunction]
pub fn read_captures(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    dialect: &str,
) -> PyResult<(Columns, Vec<String>)> {
    let captures = read_archives(py, &paths, dialect_named(dialect)?)?;
    let damage = damage_among(&captures);
    let mut parts: Vec<_> = captures.chunks(ROWS_A_BATCH).collect();
    if parts.is_empty() {
        parts.push(&[]);
    }
    let batches = py.detach(|| parallel::map(parts, columns_of));
    let batches = batches.into_iter().collect::<PyResult<Vec<_>>>()?;
    Ok((Columns::stacked(&batches)?, damage))
}

fn columns_of(captures: &[Capture]) -> PyResult<Columns> {
    let rows = || captures.iter();
    Columns::of([
        ("url", texts(rows().map(|row| Some(&row.url).filter(|url| !url.is_empty())))),
        ("seen", timestamps(rows().map(|row| row.seen))),
        ("status", integers(rows().map(|row| row.answer.status.map(i64::from)))),
        ("location", texts(rows().map(|row| row.location.as_ref()))),
        ("body", shared_bytes(rows().map(|row| row.body.as_deref()))),
        ("error", texts(rows().map(error_of_capture))),
        ("digest", texts(rows().map(|row| row.digest.as_ref()))),
        ("original_seen", timestamps(rows().map(|row| row.original_seen))),
    ])
}

/// Also returns the rows that have no URL.
pub fn captures_of_rows(columns: RowColumns) -> PyResult<(Vec<Capture>, Skipped)> {
    let mut captures = Vec::with_capacity(columns.len());
    let mut skipped = Skipped::default();
    columns.for_each(|mut row, body, keep| {
        let url = row.url.unwrap_or_default();
        row.body = body.map(|_| keep());
        match row.into_capture() {
            Some(capture) => captures.push(capture),
            None => skipped.add(1, || excerpt(&redact(url))),
        }
    })?;
    Ok((captures, skipped))
}
