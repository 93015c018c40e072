//! The validator and its fixes.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::file::File;
use super::page_list::Pages;
use crate::lint::{self, Options, UrlList};

#[pyclass(frozen, module = "robotsfile._core")]
pub struct Finding {
    inner: lint::Finding,
    file: Py<File>,
}

#[pymethods]
impl Finding {
    #[getter]
    fn code(&self) -> &'static str {
        self.inner.check.code
    }

    #[getter]
    fn severity(&self) -> &'static str {
        self.inner.severity.name()
    }

    #[getter]
    fn blocks_search(&self) -> bool {
        self.inner.blocks_search()
    }

    /// The lowest is the one to mend first.
    #[getter]
    fn rank(&self) -> f64 {
        self.inner.rank()
    }

    #[getter]
    fn line(&self) -> Option<u32> {
        self.inner.place.map(|place| place.line)
    }

    #[getter]
    fn column(&self) -> Option<usize> {
        self.inner.place.map(|place| place.column(self.file.get().inner.content()))
    }

    /// The column just past what is marked.
    #[getter]
    fn end_column(&self) -> Option<usize> {
        self.inner.place.map(|place| place.end_column(self.file.get().inner.content()))
    }

    #[getter]
    fn message(&self) -> &str {
        &self.inner.note.message
    }

    #[getter]
    fn help(&self) -> &str {
        &self.inner.note.help
    }

    /// What its fix does, if it has one.
    #[getter]
    fn fix(&self) -> Option<&str> {
        self.inner.note.fix.as_ref().map(|fix| fix.description.as_str())
    }

    #[getter]
    fn fix_is_safe(&self) -> bool {
        self.inner.note.fix.as_ref().is_some_and(|fix| fix.safe)
    }

    /// The file's content with this fix alone, if it has one that passes its proof.
    fn fixed_content(&self) -> Option<Vec<u8>> {
        lint::fix_one(&self.file.get().inner, &self.inner).map(|file| file.content().to_vec())
    }

    /// Its line with carets, for a terminal. `name` is the file's.
    fn snippet(&self, name: &str, coloured: bool) -> String {
        lint::snippet(&self.inner, self.file.get().inner.content(), name, coloured)
    }
}

/// How many findings of one code and severity are left out.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct Omitted {
    code: &'static str,
    severity: &'static str,
    count: usize,
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Findings {
    listed: Vec<Py<Finding>>,
    omitted: Vec<Omitted>,
    complete: bool,
}

fn url_list<'a>(all: &'a Pages, sifted: &'a Pages) -> PyResult<UrlList<'a>> {
    Ok(UrlList {
        all: all.urls()?.into_iter().flatten().collect(),
        at_risk: sifted.urls()?.into_iter().flatten().collect(),
        open_pages: sifted.open.pages,
        pages: sifted.has_more_than_urls().then(|| sifted.listed()).transpose()?,
    })
}

/// `list` has all the site's URLs, and the same once they are sifted by this file.
#[pyfunction]
pub fn diagnose(
    file: Bound<'_, File>,
    list: Option<(Bound<'_, Pages>, Bound<'_, Pages>)>,
    ignored: Vec<String>,
) -> PyResult<Findings> {
    let list = list.as_ref().map(|(all, sifted)| url_list(all.get(), sifted.get())).transpose()?;
    let options = Options { list: list.as_ref(), ignored: &ignored, for_fixing: false };
    let py = file.py();
    let robots = &file.get().inner;
    let lint::Findings { shown, omitted, complete } = py.detach(|| lint::lint(robots, &options));
    let listed =
        shown.into_iter().map(|inner| Py::new(py, Finding { inner, file: file.clone().unbind() }));
    let omitted = omitted.into_iter().map(|((code, severity), count)| Omitted {
        code,
        severity: severity.name(),
        count,
    });
    Ok(Findings { listed: listed.collect::<PyResult<_>>()?, omitted: omitted.collect(), complete })
}

/// What is wrong with a file as a whole.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Problem {
    code: &'static str,
    message: String,
    advice: String,
}

#[pyfunction]
pub fn file_problem(file: &File) -> Option<Problem> {
    let (check, note) = lint::file_problem(&file.inner)?;
    Some(Problem { code: check.code, message: note.message, advice: note.help })
}

#[pyfunction]
pub fn is_foreign(file: &File) -> bool {
    file.inner.is_foreign()
}

/// `count` is how many findings were fixed.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Fixed {
    content: Py<PyBytes>,
    count: usize,
}

/// Returns None if there is nothing to fix.
#[pyfunction]
pub fn fix(py: Python<'_>, file: &File, unsafe_too: bool, ignored: Vec<String>) -> Option<Fixed> {
    let lint::Fixed { file, count } = py.detach(|| lint::fix(&file.inner, unsafe_too, &ignored))?;
    Some(Fixed { content: PyBytes::new(py, file.content()).unbind(), count })
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Check {
    code: &'static str,
    severity: &'static str,
    explanation: &'static str,
    example: &'static str,
    mended: &'static str,
}

#[pyfunction]
pub fn checks() -> Vec<Check> {
    let check = |&lint::Check { code, severity, explanation, example, mended }| Check {
        code,
        severity: severity.name(),
        explanation,
        example,
        mended,
    };
    lint::checks().map(check).collect()
}

/// The hunks of a unified diff.
#[pyfunction]
pub fn unified_diff(old: &[u8], new: &[u8]) -> Vec<u8> {
    lint::unified_diff(old, new)
}
