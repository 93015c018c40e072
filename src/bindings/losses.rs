//! What the blocked URLs of a list are worth.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{floats, integers, labels, texts};
use super::columns::Columns;
use super::urls::Urls;
use crate::lists::{self, Block};

#[pyclass(module = "robotsfile._core")]
pub struct Losses {
    inner: lists::Losses,
    crawlers: Vec<String>,
}

/// One crawler's verdicts.
struct Verdicts<'a> {
    allowed: Vec<Option<bool>>,
    lines: ArrayRef,
    rules: Vec<Option<&'a str>>,
}

#[pymethods]
impl Losses {
    /// A crawler's name may be empty, where it goes without saying.
    #[new]
    fn new(crawlers: Vec<String>) -> Losses {
        Losses { inner: lists::Losses::default(), crawlers }
    }

    /// `verdicts` has those of each crawler. A row whose weight is None is passed over.
    fn add(
        &mut self,
        urls: Urls<'_>,
        weights: &Columns,
        verdicts: Vec<PyRef<'_, Columns>>,
    ) -> PyResult<()> {
        let mut by_crawler = Vec::new();
        for table in &verdicts {
            by_crawler.push(Verdicts {
                allowed: table.flags("allowed")?.into_iter().flatten().collect(),
                lines: table.whole_array("line")?,
                rules: table.arrays("rule")?.flat_map(labels).collect(),
            });
        }
        let urls = urls.frozen()?;
        if by_crawler.len() != self.crawlers.len()
            || by_crawler.iter().any(|one| one.allowed.len() != urls.len())
        {
            return Err(PyValueError::new_err("the verdicts do not fit the URLs"));
        }
        let weights = weights
            .arrays("weight")?
            .filter_map(AsArray::as_primitive_opt::<Float64Type>)
            .flatten();
        let mut blocks = Vec::new();
        for (row, (url, weight)) in urls.arrow_values().zip(weights).enumerate() {
            // A row with no verdict may be the list's own total, so its weight is left out.
            let Some(weight) =
                weight.filter(|_| by_crawler.iter().any(|one| one.allowed[row].is_some()))
            else {
                continue;
            };
            self.inner.judged_weight += weight;
            blocks.clear();
            for (crawler, one) in
                by_crawler.iter().enumerate().filter(|(_, one)| one.allowed[row] == Some(false))
            {
                let lines =
                    one.lines.as_primitive_opt::<Int64Type>().filter(|lines| lines.is_valid(row));
                blocks.push(Block {
                    crawler,
                    line: lines.map(|lines| lines.value(row)),
                    rule: one.rules[row],
                });
            }
            if !blocks.is_empty() {
                self.inner.add_blocked(url.unwrap_or_default(), weight, &blocks);
            }
        }
        Ok(())
    }

    /// For a URL that `add` took as allowed, but that redirects into a block.
    fn add_redirect(
        &mut self,
        url: &str,
        weight: f64,
        crawler: usize,
        line: Option<i64>,
        rule: Option<&str>,
    ) {
        self.inner.add_blocked(url.as_bytes(), weight, &[Block { crawler, line, rule }]);
    }

    #[getter]
    fn judged_weight(&self) -> f64 {
        self.inner.judged_weight
    }

    #[getter]
    fn blocked_weight(&self) -> f64 {
        self.inner.blocked_weight
    }

    fn totals(&self) -> PyResult<Columns> {
        let totals = self.inner.totals();
        let rows = || totals.iter();
        Columns::of([
            (
                "crawler",
                texts(
                    rows()
                        .map(|row| self.crawlers.get(row.crawler).filter(|name| !name.is_empty())),
                ),
            ),
            ("line", integers(rows().map(|row| row.line))),
            ("rule", texts(rows().map(|row| row.rule.as_ref()))),
            ("urls", integers(rows().map(|row| Some(row.urls as i64)))),
            ("weight", floats(rows().map(|row| Some(row.weight)))),
        ])
    }

    fn heaviest(&self) -> PyResult<Columns> {
        let rows = self.inner.heaviest();
        let whom = |places: &[usize]| {
            places
                .iter()
                .filter_map(|&at| Some(&**self.crawlers.get(at)?))
                .collect::<Vec<_>>()
                .join(", ")
        };
        Columns::of([
            ("url", texts(rows.iter().map(|row| Some(&row.url)))),
            ("weight", floats(rows.iter().map(|row| Some(row.weight)))),
            ("crawlers", texts(rows.iter().map(|row| Some(whom(&row.crawlers))))),
            ("line", integers(rows.iter().map(|row| row.line))),
            ("rule", texts(rows.iter().map(|row| row.rule.as_ref()))),
        ])
    }
}
