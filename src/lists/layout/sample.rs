//! The first rows of a list, from which its layout is told.

use std::borrow::Cow;

use crate::lists::Kind;
use crate::lists::split::Splitter;

pub const SAMPLE_LINES: usize = 200;

/// What kind of list is wanted, and the heading or number of the column if the user gave one.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub kind: Kind,
    pub column: Option<&'a str>,
}

impl Wanted<'_> {
    pub fn is_heading(self, cell: &str) -> bool {
        self.kind.is_heading(cell) || self.column.is_some_and(|name| is_called(cell, name))
    }
}

pub fn is_called(heading: &str, name: &str) -> bool {
    heading.trim().to_lowercase() == name.trim().to_lowercase()
}

pub fn most(flags: impl Iterator<Item = bool>) -> bool {
    let (set, all) = flags.fold((0, 0), |(set, all), flag| (set + usize::from(flag), all + 1));
    2 * set > all
}

pub struct SampleRow {
    pub cells: Vec<String>,
    pub bytes: Vec<Vec<u8>>,
    /// Whether some cell is a value of the kind that is wanted.
    pub is_data: bool,
    /// Where the next row starts: an offset in a text, or else a row's number.
    pub end: usize,
    pub is_ended: bool,
}

impl SampleRow {
    pub fn new(bytes: &[&[u8]], kind: Kind, end: usize, is_ended: bool) -> SampleRow {
        let cells: Vec<String> =
            bytes.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect();
        let is_data = cells.iter().any(|cell| kind.is_value(cell));
        SampleRow {
            cells,
            bytes: bytes.iter().map(|cell| cell.to_vec()).collect(),
            is_data,
            end,
            is_ended,
        }
    }

    pub fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    /// Whether a space follows the first separator, as it would in a sentence.
    pub fn is_spaced(&self) -> bool {
        self.cell(1).starts_with(' ')
    }
}

pub fn rows_of(text: &[u8], separator: Option<u8>, kind: Kind) -> Vec<SampleRow> {
    let mut rows = Vec::new();
    Splitter::plain(separator).each_row(text, true, |row| {
        if !is_skipped(row.cells, kind) {
            rows.push(SampleRow::new(row.cells, kind, row.end, row.is_ended));
        }
    });
    rows
}

/// Whether the row is empty or a comment. `#` may also head or number the rows of a table, and it
/// starts a spreadsheet's errors.
#[inline]
pub fn is_skipped(cells: &[&[u8]], kind: Kind) -> bool {
    if matches!(cells, [[b'$'..=b'~', ..], ..]) {
        return false;
    }
    let mut cells = cells.iter().map(|cell| String::from_utf8_lossy(cell));
    let first = cells.next().unwrap_or_default();
    let is_filled = |cell: Cow<str>| !cell.trim().is_empty();
    match first.trim().strip_prefix('#') {
        Some("") => !cells.any(is_filled),
        Some(rest)
            if ["N/A", "REF!", "VALUE!", "NAME?"].iter().any(|error| rest.starts_with(error)) =>
        {
            false
        }
        Some(_) => !cells.any(|cell| kind.is_value(&cell)),
        None => !is_filled(first) && !cells.any(is_filled),
    }
}
