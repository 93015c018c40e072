//! Which row of a list is its heading, and which column has its URLs.
//!
//! One rule stands above the others: a row that holds a URL is never a title or a heading.

use super::sample::{SampleRow, Wanted, is_called, most};
use crate::lists::ListError;
use crate::lists::kind::is_link_formula;
use crate::syntax::excerpt;

const PICK_ONE: &str = "pick one with --column";

/// The sample, parted into what stands above the list and the list itself.
pub struct Sheet<'a> {
    wanted: Wanted<'a>,
    /// The titles and the heading.
    pub above: &'a [SampleRow],
    pub body: &'a [SampleRow],
    pub width: usize,
}

impl<'a> Sheet<'a> {
    /// With `has_schema`, the format says that the first row is the heading.
    pub fn new(rows: &'a [SampleRow], wanted: Wanted<'a>, has_schema: bool) -> Sheet<'a> {
        let whole = Sheet { wanted, above: &[], body: rows, width: 0 };
        let (above, body) = rows.split_at(if has_schema { 1 } else { whole.count_rows_above() });
        let sheet = Sheet { above, body, ..whole };
        let count_of = |width: usize| sheet.data().filter(|row| row.cells.len() == width).count();
        let usual =
            sheet.data().rev().map(|row| row.cells.len()).max_by_key(|&width| count_of(width));
        Sheet { width: above.last().map(|row| row.cells.len()).or(usual).unwrap_or(1), ..sheet }
    }

    pub fn data(&self) -> impl DoubleEndedIterator<Item = &'a SampleRow> + use<'a> {
        self.body.iter().filter(|row| row.is_data)
    }

    pub fn heading(&self) -> &'a [String] {
        self.above.last().map_or(&[], |row| &row.cells)
    }

    /// The heading is the fullest row above the first URL, and best one that names the column.
    /// Every row below it is kept, so that a bad one is reported and not skipped.
    fn count_rows_above(&self) -> usize {
        let above = &self.body[..self.body.iter().take_while(|row| !row.is_data).count()];
        // A sentence that was split at its commas counts as one cell.
        let filled = |row: &SampleRow| {
            let cells = if row.is_spaced() { &row.cells[..1] } else { &row.cells[..] };
            cells.iter().filter(|cell| !cell.trim().is_empty()).count()
        };
        let best = above
            .iter()
            .enumerate()
            .rev()
            .max_by_key(|(_, row)| (self.names_column(row), filled(row)));
        if let Some((at, row)) = best
            && (self.names_column(row) || filled(row) > 1)
        {
            return at + 1;
        }
        let is_title = |row: &&SampleRow| {
            row.cell(0).trim().contains(' ') && !self.wanted.kind.holds_value(row.cell(0))
        };
        if above.len() < self.body.len() { above.iter().take_while(is_title).count() } else { 0 }
    }

    /// A name counts only above a column of URLs, since "page" may be a value in another.
    fn names_column(&self, row: &SampleRow) -> bool {
        let has_data = self.data().next().is_some();
        let mut names =
            row.cells.iter().enumerate().filter(|(_, cell)| self.wanted.is_heading(cell));
        names.any(|(at, _)| !has_data || self.has_values(at, self.data()))
    }

    /// Whether at least half of the column's filled cells are values.
    fn has_values(&self, at: usize, rows: impl Iterator<Item = &'a SampleRow>) -> bool {
        let cells: Vec<_> =
            rows.map(|row| row.cell(at)).filter(|cell| !cell.trim().is_empty()).collect();
        let values = cells.iter().filter(|cell| self.wanted.kind.is_value(cell)).count();
        values > 0 && 2 * values >= cells.len()
    }

    pub fn refuse_urls_in_titles(&self) -> Result<(), ListError> {
        // A title with a URL in it passes for data, and so hides a heading below it.
        let is_heading =
            |row: &SampleRow| !row.is_data && row.cells.len() > 1 && self.names_column(row);
        let titles = match self.above {
            [] => &self.body[..self.body.iter().take(20).position(is_heading).unwrap_or(0)],
            above => above,
        };
        match titles
            .iter()
            .flat_map(|row| &row.cells)
            .find(|cell| self.wanted.kind.holds_value(cell))
        {
            Some(cell) => Err(ListError::new(
                format!("'{}' holds a URL, but stands above the list", excerpt(cell.as_bytes())),
                "move it below the heading if it is to be checked, or start its line with '#'",
            )),
            None => Ok(()),
        }
    }

    /// Finds the column that the user names or numbers.
    pub fn position(&self, choice: &str) -> Result<usize, ListError> {
        let by_name = self.heading().iter().position(|name| is_called(name, choice));
        let by_number = choice.parse().ok().filter(|number| (1..=self.width).contains(number));
        by_name.or(by_number.map(|number| number - 1)).ok_or_else(|| {
            let named =
                (0..self.heading().len().min(20)).filter(|&at| !self.heading()[at].is_empty());
            let mut present = named.map(|at| self.label(at)).collect::<Vec<_>>().join(", ");
            if present.is_empty() {
                present = format!("1 to {}", self.width);
            }
            ListError::no_column(
                format!("there is no column '{}', only {present}", excerpt(choice.as_bytes())),
                "",
            )
        })
    }

    fn label(&self, at: usize) -> String {
        match self.heading().get(at).filter(|name| !name.is_empty()) {
            Some(name) => format!("'{}'", excerpt(name.as_bytes())),
            None => (at + 1).to_string(),
        }
    }

    pub fn url_column(&self, is_only_sheet: bool) -> Result<usize, ListError> {
        if let Some(choice) = self.wanted.column {
            return self.position(choice);
        }
        let noun = self.wanted.kind.noun();
        match self.likely_columns(is_only_sheet)[..] {
            [] => Err(ListError::no_column(format!("no column holds {noun}s"), PICK_ONE)),
            [only] => Ok(only),
            ref several => {
                let names: Vec<_> = several.iter().take(5).map(|&at| self.label(at)).collect();
                let problem = format!(
                    "the {noun} column is ambiguous, as it could be {}",
                    names.join(" and ")
                );
                Err(ListError::new(problem, PICK_ONE))
            }
        }
    }

    /// The columns that have both a usual heading and values, or else those with values alone.
    fn likely_columns(&self, is_only_sheet: bool) -> Vec<usize> {
        let heading = self.heading();
        let by_name: Vec<_> =
            (0..heading.len()).filter(|&at| self.wanted.kind.is_heading(&heading[at])).collect();
        // One row of two with a URL is how Search Console lists its filters.
        if !is_only_sheet && by_name.is_empty() && !most(self.body.iter().map(|row| row.is_data)) {
            return Vec::new();
        }
        let mut found: Vec<_> =
            (0..self.width).filter(|&at| self.has_values(at, self.body.iter())).collect();
        if found.iter().any(|at| by_name.contains(at)) {
            found.retain(|at| by_name.contains(at));
        } else if by_name.is_empty() && self.width > 1 {
            found.retain(|&at| !self.has_prose(at));
        }
        let is_plain_list =
            self.width == 1 && (self.data().next().is_some() || self.body.is_empty());
        if !found.is_empty() || !is_only_sheet {
            found
        } else if by_name.is_empty() && is_plain_list {
            vec![0]
        } else {
            by_name
        }
    }

    /// A column of documents that each start with their URL is not a column of URLs.
    fn has_prose(&self, at: usize) -> bool {
        let cells = self.data().filter_map(|row| row.cells.get(at));
        most(cells.map(|cell| cell.split_whitespace().nth(3).is_some() && !is_link_formula(cell)))
    }
}
