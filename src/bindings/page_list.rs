//! A site's own URLs, as the judgement of harm and the validator take them.

use arrow_array::cast::AsArray;
use pyo3::prelude::*;

use super::arguments::owned_agents;
use super::arrays::labels;
use super::columns::Columns;
use super::file::File;
use super::row_writer::{ColumnWriter, Format};
use crate::harm::{self, AtStake, ListedPages, OpenRows};
use crate::lists::hash_of_row;
use crate::lists::write::Escaping;

/// A list with the column `url`, and the rows that have been sifted out of it.
#[pyclass(frozen, module = "robotsfile._core")]
pub struct Pages {
    list: Columns,
    /// The names of the columns of weights and of redirects.
    weight: Option<String>,
    redirect: Option<String>,
    pub open: OpenRows,
}

impl Pages {
    fn texts(&self, name: Option<&str>) -> PyResult<Vec<Option<&[u8]>>> {
        let Some(name) = name else { return Ok(Vec::new()) };
        let mut texts = Vec::with_capacity(self.list.count_rows());
        for array in self.list.arrays(name)? {
            match array.as_string_opt::<i64>() {
                Some(cells) => texts.extend(cells.iter().map(|text| text.map(str::as_bytes))),
                None => texts.extend(labels(array).into_iter().map(|text| text.map(str::as_bytes))),
            }
        }
        Ok(texts)
    }

    pub fn urls(&self) -> PyResult<Vec<Option<&[u8]>>> {
        self.texts(Some("url"))
    }

    fn weights(&self) -> PyResult<Vec<f64>> {
        self.weight.as_deref().map_or(Ok(Vec::new()), |name| self.list.floats(name))
    }

    pub fn has_more_than_urls(&self) -> bool {
        self.weight.is_some() || self.redirect.is_some()
    }

    pub fn listed(&self) -> PyResult<ListedPages<'_>> {
        let targets = self.texts(self.redirect.as_deref())?;
        Ok(ListedPages::new(&self.urls()?, &targets, &self.weights()?).beside(self.open))
    }
}

#[pymethods]
impl Pages {
    /// `open` has the count of the rows that were sifted out, of their pages, and their weight.
    #[new]
    fn new(
        list: &Columns,
        weight: Option<String>,
        redirect: Option<String>,
        open: (usize, usize, f64),
    ) -> Pages {
        let (rows, pages, total) = open;
        Pages {
            list: list.clone(),
            weight,
            redirect,
            open: OpenRows { rows, pages, weight: total },
        }
    }

    /// The rows that the edit from `old` could cost or, with no `old`, the file as it stands. The
    /// heaviest come first. It also gives what `new` takes as `open`.
    fn sifted(
        &self,
        py: Python<'_>,
        old: Option<&File>,
        new: &File,
        crawlers: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<(Columns, (usize, usize, f64))> {
        let asked = owned_agents(&crawlers)?;
        py.detach(|| {
            let (urls, targets, weights) =
                (self.urls()?, self.texts(self.redirect.as_deref())?, self.weights()?);
            let mut batches = self.list.numbered().peekable();
            let mut current = (0, Vec::new());
            let mut line = Vec::new();
            // The rows are asked for in order.
            let hash = |row: usize| {
                while let Some((first, batch)) = batches.next_if(|&(first, _)| first <= row) {
                    let writer = |array| ColumnWriter::new(array, Format::Csv, Escaping::Controls);
                    current = (first, batch.columns().iter().map(writer).collect());
                }
                let (first, writers) = &current;
                line.clear();
                for writer in writers {
                    writer.write(row - first, &mut line);
                    line.push(b',');
                }
                hash_of_row([&line[..]])
            };
            let at_stake = match old {
                Some(old) => AtStake::in_edit(&old.inner, &new.inner, &asked),
                None => AtStake::in_file(&new.inner),
            };
            let sifted = harm::sift(&urls, &targets, &weights, &at_stake, hash);
            let OpenRows { rows, pages, weight } = sifted.open;
            Ok((self.list.gathered(&sifted.rows)?, (rows, pages, weight)))
        })
    }
}
