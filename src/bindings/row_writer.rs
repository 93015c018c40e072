//! Writes Arrow columns as the rows of CSV or JSON, on all cores.

use std::cell::OnceCell;
use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{Array, ArrayRef, BinaryViewArray, BooleanArray, LargeStringArray};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{argument, exact_text};
use super::columns::Columns;
use crate::lists::parallel;
use crate::lists::write::{self, Escaping};

/// A thread writes this many rows at a time.
const ROWS_PER_PART: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    /// Each row is an object on a line of its own, with a comma before it.
    Json,
}

enum Values<'a> {
    Flags(&'a BooleanArray),
    Integers(&'a [i64]),
    Floats(&'a [f64]),
    Times(&'a [i64]),
    Texts {
        offsets: &'a [i64],
        text: &'a [u8],
    },
    /// Text that no format has to change, as one look at the whole column has shown.
    PlainTexts {
        offsets: &'a [i64],
        text: &'a [u8],
    },
    /// Text that may not be UTF-8.
    RawTexts {
        offsets: &'a [i64],
        text: &'a [u8],
    },
    Bytes(&'a BinaryViewArray),
    /// Each label is spelled once, when it is first needed.
    Categories {
        keys: &'a [i32],
        labels: &'a LargeStringArray,
        spelled: Vec<OnceCell<Vec<u8>>>,
    },
}

pub struct ColumnWriter<'a> {
    values: Values<'a>,
    nulls: Option<&'a NullBuffer>,
    format: Format,
    escaping: Escaping,
}

impl<'a> ColumnWriter<'a> {
    pub fn new(array: &'a ArrayRef, format: Format, escaping: Escaping) -> Self {
        let values = match array.data_type() {
            DataType::Boolean => Values::Flags(array.as_boolean()),
            DataType::Int64 => Values::Integers(array.as_primitive::<Int64Type>().values()),
            DataType::Float64 => Values::Floats(array.as_primitive::<Float64Type>().values()),
            DataType::Timestamp(..) => {
                Values::Times(array.as_primitive::<TimestampMicrosecondType>().values())
            }
            DataType::BinaryView => Values::Bytes(array.as_binary_view()),
            DataType::LargeBinary => {
                let array = array.as_binary::<i64>();
                Values::RawTexts { offsets: array.value_offsets(), text: array.value_data() }
            }
            DataType::Dictionary(..) => {
                let array = array.as_dictionary::<Int32Type>();
                let labels = array.values().as_string();
                Values::Categories {
                    keys: array.keys().values(),
                    labels,
                    spelled: vec![OnceCell::new(); labels.len()],
                }
            }
            _ => {
                let array = array.as_string::<i64>();
                let (offsets, text) = (array.value_offsets(), array.value_data());
                if write::is_plain_column(&text[offsets[0] as usize..offsets[array.len()] as usize])
                {
                    Values::PlainTexts { offsets, text }
                } else {
                    Values::Texts { offsets, text }
                }
            }
        };
        ColumnWriter { values, nulls: array.nulls(), format, escaping }
    }

    #[inline(always)]
    pub fn write(&self, row: usize, out: &mut Vec<u8>) {
        if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return self.null(out);
        }
        let cell = |offsets: &[i64], text: &'a [u8]| {
            &text[offsets[row] as usize..offsets[row + 1] as usize]
        };
        match &self.values {
            Values::PlainTexts { offsets, text } if self.format == Format::Csv => {
                out.extend_from_slice(cell(offsets, text))
            }
            Values::PlainTexts { offsets, text } | Values::Texts { offsets, text } => {
                self.text(cell(offsets, text), out)
            }
            Values::RawTexts { offsets, text } => self.raw_text(cell(offsets, text), out),
            Values::Bytes(array) => self.raw_text(array.value(row), out),
            Values::Flags(array) if array.value(row) => out.extend_from_slice(b"true"),
            Values::Flags(_) => out.extend_from_slice(b"false"),
            Values::Integers(values) => write::integer(values[row], out),
            Values::Floats(values) if !values[row].is_finite() && self.format == Format::Json => {
                self.null(out)
            }
            Values::Floats(values) => write::float(values[row], out),
            Values::Times(values) => self.text(&time_text(values[row]), out),
            Values::Categories { keys, labels, spelled } => {
                let key = keys[row] as usize;
                out.extend_from_slice(spelled[key].get_or_init(|| {
                    let mut label = Vec::new();
                    self.text(labels.value(key).as_bytes(), &mut label);
                    label
                }));
            }
        }
    }

    #[inline(always)]
    fn null(&self, out: &mut Vec<u8>) {
        if self.format == Format::Json {
            out.extend_from_slice(b"null");
        }
    }

    #[inline(always)]
    fn text(&self, cell: &[u8], out: &mut Vec<u8>) {
        match self.format {
            Format::Csv => write::csv_text(cell, self.escaping, out),
            Format::Json => write::json_text(cell, out),
        }
    }

    fn raw_text(&self, cell: &[u8], out: &mut Vec<u8>) {
        match self.format {
            Format::Csv => write::odd_csv_text(cell, self.escaping, out),
            Format::Json => write::json_text(cell, out),
        }
    }
}

/// As Python writes a time in UTC.
fn time_text(microseconds: i64) -> Vec<u8> {
    let layout = if microseconds % 1_000_000 == 0 {
        "%Y-%m-%d %H:%M:%S%:z"
    } else {
        "%Y-%m-%d %H:%M:%S%.6f%:z"
    };
    let mut text = Vec::new();
    if let Some(time) = chrono::DateTime::from_timestamp_micros(microseconds) {
        // Writing to a vector cannot fail.
        let _ = write!(text, "{}", time.format(layout));
    }
    text
}

/// Columns of one length, and how the text of each is to be escaped.
pub struct Rows<'a> {
    pub columns: Vec<(ArrayRef, Escaping)>,
    /// The cells that have no heading, by row. They are numbered on from `own_width`.
    pub extra_cells: &'a [(usize, Vec<Vec<u8>>)],
    pub own_width: usize,
}

impl Rows<'_> {
    fn write(&self, names: &[&str], format: Format) -> Vec<u8> {
        let Some((first, first_escaping)) = self.columns.first() else { return Vec::new() };
        let writers: Vec<_> = self
            .columns
            .iter()
            .map(|(array, escaping)| ColumnWriter::new(array, format, *escaping))
            .collect();
        let keys: Vec<_> =
            names.iter().enumerate().map(|(at, name)| json_key(name, at == 0)).collect();
        let mut extra_cells = self.extra_cells.iter().peekable();
        let mut out = Vec::new();
        for row in 0..first.len() {
            let start = out.len();
            if format == Format::Csv {
                for writer in &writers {
                    writer.write(row, &mut out);
                    out.push(b',');
                }
            } else {
                for (writer, key) in writers.iter().zip(&keys) {
                    out.extend_from_slice(key);
                    writer.write(row, &mut out);
                }
            }
            if let Some((_, cells)) = extra_cells.next_if(|(at, _)| *at == row) {
                self.write_extra(cells, format, *first_escaping, &mut out);
            }
            end_row(start, format, &mut out);
            // The first rows show how much room all will take.
            if row == 31 {
                out.reserve(out.len() * first.len() / 28);
            }
        }
        out
    }

    fn write_extra(
        &self,
        cells: &[Vec<u8>],
        format: Format,
        escaping: Escaping,
        out: &mut Vec<u8>,
    ) {
        for (number, cell) in (self.own_width + 1..).zip(cells) {
            if format == Format::Csv {
                write::odd_csv_text(cell, escaping, out);
                out.push(b',');
            } else {
                out.extend(json_key(&format!("column {number}"), false));
                write::json_text(cell, out);
            }
        }
    }
}

/// All that stands before a value in JSON.
fn json_key(name: &str, is_first: bool) -> Vec<u8> {
    let mut key = if is_first { b",\n    {".to_vec() } else { b", ".to_vec() };
    write::json_text(name.as_bytes(), &mut key);
    key.extend(b": ");
    key
}

#[inline(always)]
fn end_row(start: usize, format: Format, out: &mut Vec<u8>) {
    if format == Format::Json {
        return out.push(b'}');
    }
    out.pop();
    // One empty cell would be an empty line, which readers skip.
    if out.len() == start {
        out.extend(b"\"\"");
    }
    out.push(b'\n');
}

pub fn written<'py>(
    py: Python<'py>,
    parts: Vec<Rows>,
    names: &[&str],
    format: Format,
) -> Vec<Bound<'py, PyBytes>> {
    let texts = py.detach(|| parallel::map(parts, |rows| rows.write(names, format)));
    texts.into_iter().map(|text| PyBytes::new(py, &text)).collect()
}

fn table_rows<'py>(py: Python<'py>, table: &Columns, format: Format) -> Vec<Bound<'py, PyBytes>> {
    let mut parts = Vec::new();
    for batch in table.batches() {
        for start in (0..batch.num_rows()).step_by(ROWS_PER_PART) {
            let part = batch.slice(start, ROWS_PER_PART.min(batch.num_rows() - start));
            let columns =
                part.columns().iter().map(|array| (array.clone(), Escaping::ForDisplay)).collect();
            parts.push(Rows { columns, extra_cells: &[], own_width: 0 });
        }
    }
    written(py, parts, &table.names(), format)
}

#[pyfunction]
pub fn csv_rows<'py>(py: Python<'py>, table: &Columns) -> Vec<Bound<'py, PyBytes>> {
    table_rows(py, table, Format::Csv)
}

#[pyfunction]
pub fn json_rows<'py>(py: Python<'py>, table: &Columns) -> Vec<Bound<'py, PyBytes>> {
    table_rows(py, table, Format::Json)
}

/// One cell as a CSV file has it. With `is_users`, its line breaks and encoding stay.
#[pyfunction]
pub fn csv_cell<'py>(cell: &Bound<'py, PyAny>, is_users: bool) -> PyResult<Bound<'py, PyAny>> {
    let escaping = if is_users { Escaping::Controls } else { Escaping::ForDisplay };
    let mut out = Vec::new();
    write::odd_csv_text(&argument("a cell", cell)?, escaping, &mut out);
    exact_text(cell.py(), &out)
}
