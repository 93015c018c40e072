//! The validator's findings, as plain values.

use pyo3::prelude::*;

use super::file::File;
use super::urls::Urls;
use crate::lint::{Finding, Options, snippet};

type Name = &'static str;
/// Code, severity, line, column, message, help, the fix's description and safety, and a snippet.
type FindingRow = (
    Name,
    Name,
    Option<u32>,
    Option<usize>,
    String,
    String,
    Option<(String, bool)>,
    Option<String>,
);
/// Code, severity, and how many such findings are left out.
type OmittedRow = (Name, Name, usize);

/// `snippets` is the name to show for the file and whether to use colour, if snippets are wanted.
#[pyfunction]
pub fn lint(
    py: Python<'_>,
    file: &File,
    urls: Option<Urls<'_>>,
    ignored: Vec<String>,
    snippets: Option<(String, bool)>,
) -> PyResult<(Vec<FindingRow>, Vec<OmittedRow>)> {
    let urls = urls.map(|urls| urls.map(|url| url.map(<[u8]>::to_vec))).transpose()?;
    let urls: Option<Vec<_>> = urls.map(|urls| urls.into_iter().flatten().collect());
    let options = Options { urls: urls.as_deref(), ignored: &ignored, ..Options::default() };
    let (findings, content) =
        (py.detach(|| crate::lint::lint(&file.inner, &options)), file.inner.content());
    let row = |finding: Finding| {
        let snippet =
            snippets.as_ref().map(|(name, coloured)| snippet(&finding, content, name, *coloured));
        let Finding { check, severity, place, note } = finding;
        let (line, column) = place.map(|place| (place.line, place.column(content))).unzip();
        let fix = note.fix.map(|fix| (fix.description, fix.safe));
        (check.code, severity.name(), line, column, note.message, note.help, fix, snippet)
    };
    let omitted = findings
        .omitted
        .into_iter()
        .map(|((code, severity), count)| (code, severity.name(), count));
    Ok((findings.shown.into_iter().map(row).collect(), omitted.collect()))
}

/// The fixed content, or None if there is nothing to fix.
#[pyfunction]
pub fn fix(py: Python<'_>, file: &File, unsafe_too: bool, ignored: Vec<String>) -> Option<Vec<u8>> {
    py.detach(|| crate::lint::fix(&file.inner, unsafe_too, &ignored))
        .map(|fixed| fixed.content().to_vec())
}

/// Each check's code, severity, explanation, example and mended example.
#[pyfunction]
pub fn checks() -> Vec<(Name, Name, Name, Name, Name)> {
    crate::lint::checks()
        .map(|check| {
            (check.code, check.severity.name(), check.explanation, check.example, check.mended)
        })
        .collect()
}

/// The hunks of a unified diff, safe to show.
#[pyfunction]
pub fn unified_diff(old: &[u8], new: &[u8]) -> String {
    crate::lint::unified_diff(old, new)
}
