//! The rows of an analytics export that stand for no page: totals, and visits with no known page.

use super::numbers::any_number;
use crate::syntax::is_among;

const UNKNOWN_PAGES: [&str; 3] = ["(not set)", "(other)", "(not provided)"];

#[rustfmt::skip]
const TOTALS: [&str; 11] = [
    "total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtsumme", "total général",
    "total general", "totale", "totaal",
];

/// How to know a row of totals that has no label.
#[derive(Default)]
pub struct Totals {
    /// Such rows among the list's first ones.
    rows: Vec<Vec<Vec<u8>>>,
    /// If the list goes on, the sum of each column of numbers so far. No total can be smaller.
    least: Vec<Option<f64>>,
}

impl Totals {
    /// A total stands first and is larger than any other row, or it is the sum of the others.
    pub fn of(rows: &[&[Vec<u8>]], goes_on: bool) -> Totals {
        let (unlabelled, pages): (Vec<_>, Vec<_>) =
            rows.iter().copied().partition(|row| row[0].trim_ascii().is_empty());
        let column = |at: usize| {
            pages.iter().map(|row| any_number(row.get(at)?)).collect::<Option<Vec<_>>>()
        };
        let width = if pages.len() > 1 { pages[0].len() } else { 0 };
        let columns: Vec<_> = (0..width)
            .map(|at| column(at).filter(|numbers| numbers.iter().any(|&one| one > 0.0)))
            .collect();
        let is_total = |row: &&[Vec<u8>]| {
            let is_first = std::ptr::eq(*row, rows[0]);
            row.iter().zip(&columns).any(|(cell, numbers)| {
                let (Some(value), Some(numbers)) = (any_number(cell), numbers) else {
                    return false;
                };
                value == numbers.iter().sum::<f64>()
                    || (is_first && numbers.iter().all(|&one| one < value))
            })
        };
        let sums =
            columns.iter().map(|numbers| Some(numbers.as_ref().filter(|_| goes_on)?.iter().sum()));
        Totals {
            rows: unlabelled.into_iter().filter(is_total).map(<[_]>::to_vec).collect(),
            least: sums.collect(),
        }
    }

    pub fn is_no_page(&self, cells: &[&[u8]], url_column: usize) -> bool {
        let url = cells.get(url_column).copied().unwrap_or_default();
        if !url.trim_ascii().is_empty() {
            return has_label(url, &UNKNOWN_PAGES) || has_label(url, &TOTALS);
        }
        let reaches =
            |(cell, least): (&&[u8], &Option<f64>)| least.is_some() && any_number(cell) >= *least;
        let has_only_numbers = || cells.iter().all(|cell| any_number(cell).is_some());
        cells.iter().any(|cell| has_label(cell, &TOTALS))
            || (has_only_numbers()
                && (self.rows.iter().any(|row| row == cells)
                    || cells.iter().zip(&self.least).any(reaches)))
    }
}

fn has_label(cell: &[u8], labels: &[&str]) -> bool {
    let cell = cell.trim_ascii();
    let label = cell.strip_suffix(b":").unwrap_or(cell);
    is_among(label, labels)
}
