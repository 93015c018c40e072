//! A site's own URLs, as the judgement of harm and the validator take them.

use arrow_array::cast::AsArray;
use foldhash::HashMap;
use pyo3::prelude::*;

use super::arguments::{owned_agents, text};
use super::arrays::labels;
use super::columns::Columns;
use super::file::File;
use super::row_writer::{ColumnWriter, Format};
use crate::harm::{self, AtStake, ListedPages, OpenRows};
use crate::lists::hash_of_row;
use crate::lists::redirects::UrlKey;
use crate::lists::write::Escaping;

/// A list with the column `url`, and the rows that have been sifted out of it.
#[pyclass(frozen, module = "robotsfile._core")]
pub struct Pages {
    list: Columns,
    /// The names of the columns of weights and of redirects.
    weight: Option<String>,
    redirect: Option<String>,
    /// Where some pages were seen to redirect, by their paths.
    seen_redirects: HashMap<Vec<u8>, String>,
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

    fn targets<'a>(&'a self, urls: &[Option<&[u8]>]) -> PyResult<Vec<Option<&'a [u8]>>> {
        let mut targets = self.texts(self.redirect.as_deref())?;
        if !self.seen_redirects.is_empty() {
            targets.resize(urls.len(), None);
            for (url, target) in urls.iter().zip(&mut targets) {
                let seen =
                    url.and_then(UrlKey::of).and_then(|key| self.seen_redirects.get(key.path()));
                *target = seen.map(String::as_bytes).or(*target);
            }
        }
        Ok(targets)
    }

    fn weights(&self) -> PyResult<Vec<f64>> {
        self.weight.as_deref().map_or(Ok(Vec::new()), |name| self.list.floats(name))
    }

    pub fn has_more_than_urls(&self) -> bool {
        self.weight.is_some() || self.redirect.is_some()
    }

    pub fn listed(&self) -> PyResult<ListedPages<'_>> {
        let urls = self.urls()?;
        Ok(ListedPages::new(&urls, &self.targets(&urls)?, &self.weights()?).beside(self.open))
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
        seen_redirects: Vec<(String, String)>,
    ) -> Pages {
        let by_path = |(url, target): (String, String)| {
            Some((UrlKey::of(url.as_bytes())?.path().to_vec(), target))
        };
        let (rows, pages, total) = open;
        Pages {
            list: list.clone(),
            weight,
            redirect,
            seen_redirects: seen_redirects.into_iter().filter_map(by_path).collect(),
            open: OpenRows { rows, pages, weight: total },
        }
    }

    /// What each page is worth. The list must have been sifted, so that no row repeats another.
    fn weights_by_page(&self, file: &File) -> PyResult<PageWeights> {
        let mut by_path = HashMap::<Vec<u8>, (usize, f64)>::default();
        let mut urls = Vec::new();
        for (url, weight) in self.listed()?.weights().filter(|&(_, weight)| weight > 0.0) {
            let Ok(path) = file.inner.path_of(url) else { continue };
            by_path.entry(path.into_owned()).or_insert((urls.len(), 0.0)).1 += weight;
            urls.push(text(url).into_owned());
        }
        Ok(PageWeights { urls, by_path })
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
            let (urls, weights) = (self.urls()?, self.weights()?);
            let targets = self.targets(&urls)?;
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

#[pyclass(frozen, module = "robotsfile._core")]
pub struct PageWeights {
    urls: Vec<String>,
    /// The place of the page's first URL, and its weight.
    by_path: HashMap<Vec<u8>, (usize, f64)>,
}

#[pymethods]
impl PageWeights {
    fn heaviest(&self, count: usize) -> Vec<&str> {
        let mut pages: Vec<_> = self.by_path.values().collect();
        pages.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        pages.iter().take(count).map(|(place, _)| &self.urls[*place][..]).collect()
    }

    /// The URL may spell the site in any way.
    fn of(&self, url: &str) -> f64 {
        let key = UrlKey::of(url.as_bytes());
        key.and_then(|key| self.by_path.get(key.path())).map_or(0.0, |&(_, weight)| weight)
    }
}
