//! The kinds of column that a table can have, each as one Arrow type.

use std::hash::Hash;
use std::sync::Arc;

use arrow_array::builder::BinaryViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{
    Array, ArrayRef, BooleanArray, DictionaryArray, Float64Array, Int32Array, Int64Array,
    LargeStringArray, TimestampMicrosecondArray, UInt32Array,
};
use arrow_schema::DataType;
use foldhash::HashMap;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use super::arguments::{argument, text};
use crate::robots::{Decision, RobotsFile};

pub fn flags(values: impl Iterator<Item = Option<bool>>) -> ArrayRef {
    Arc::new(values.collect::<BooleanArray>())
}

pub fn integers(values: impl Iterator<Item = Option<i64>>) -> ArrayRef {
    Arc::new(values.collect::<Int64Array>())
}

pub fn floats(values: impl Iterator<Item = Option<f64>>) -> ArrayRef {
    Arc::new(values.collect::<Float64Array>())
}

/// The values are microseconds since 1970.
pub fn timestamps(values: impl Iterator<Item = Option<i64>>) -> ArrayRef {
    Arc::new(values.collect::<TimestampMicrosecondArray>().with_timezone("UTC"))
}

pub fn texts(values: impl Iterator<Item = Option<impl AsRef<str>>>) -> ArrayRef {
    Arc::new(values.collect::<LargeStringArray>())
}

/// Each distinct value is labelled once. Values with one label share a category, as pandas demands.
pub fn categories<T: Hash + Eq + Copy>(
    values: impl Iterator<Item = Option<T>>,
    label: impl Fn(T) -> String,
) -> ArrayRef {
    let mut keys = HashMap::default();
    let mut labels = HashMap::<String, i32>::default();
    let mut key = |value: T| {
        *keys.entry(value).or_insert_with(|| {
            let next = labels.len() as i32;
            *labels.entry(label(value)).or_insert(next)
        })
    };
    // Most rows have the value of the row before, which saves hashing it.
    let mut last = None;
    let mut key = |value: T| match last {
        Some((same, key)) if same == value => key,
        _ => last.insert((value, key(value))).1,
    };
    let keys: Int32Array = values.map(|value| value.map(&mut key)).collect();
    let mut labels: Vec<_> = labels.into_iter().collect();
    labels.sort_unstable_by_key(|&(_, key)| key);
    Arc::new(DictionaryArray::new(keys, texts(labels.into_iter().map(|(label, _)| Some(label)))))
}

/// Categories for the few rows that have one.
pub fn sparse_categories(
    count: usize,
    rows: impl Iterator<Item = (usize, &'static str)>,
) -> ArrayRef {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Arc::new(DictionaryArray::new(
            Int32Array::new_null(count),
            texts(std::iter::empty::<Option<&str>>()),
        ));
    }
    categories((0..count).map(|row| Some(rows.next_if(|&(at, _)| at == row)?.1)), str::to_owned)
}

/// The values of a column of text or of categories. Any other has none.
pub fn labels(array: &ArrayRef) -> Vec<Option<&str>> {
    if let Some(dictionary) = array.as_dictionary_opt::<Int32Type>() {
        let names = dictionary.values().as_string::<i64>();
        return dictionary.keys().iter().map(|key| Some(names.value(key? as usize))).collect();
    }
    array
        .as_string_opt::<i64>()
        .map_or_else(|| vec![None; array.len()], |names| names.iter().collect())
}

/// One value of a column of categories.
pub fn label_at(array: &ArrayRef, row: usize) -> Option<&str> {
    let dictionary = array.as_dictionary::<Int32Type>();
    Some(dictionary.values().as_string::<i64>().value(dictionary.key(row)?))
}

/// Categories whose values are text from a file.
pub fn byte_categories<'a>(values: impl Iterator<Item = Option<&'a [u8]>>) -> ArrayRef {
    categories(values, |value| text(value).into_owned())
}

/// A column of bytes, in which rows that are the very same slice share one copy.
pub fn shared_bytes<'a>(values: impl Iterator<Item = Option<&'a [u8]>>) -> ArrayRef {
    let mut distinct = BinaryViewBuilder::new();
    let mut places = HashMap::default();
    let mut place = |value: &[u8]| {
        let next = places.len() as u32;
        *places.entry((value.as_ptr(), value.len())).or_insert_with(|| {
            distinct.append_value(value);
            next
        })
    };
    let places: UInt32Array = values.map(|value| value.map(&mut place)).collect();
    arrow_select::take::take(&distinct.finish(), &places, None).expect("each place was made above")
}

pub struct DecisionArrays {
    pub allowed: ArrayRef,
    pub line: ArrayRef,
    pub rule: ArrayRef,
}

/// Each decision comes with a function that gives its file, which is called only if a rule decided.
pub fn decision_arrays<'a, Decisions, File>(decisions: impl Fn() -> Decisions) -> DecisionArrays
where
    Decisions: Iterator<Item = Option<(File, Decision)>>,
    File: Fn() -> &'a RobotsFile,
{
    let rule = |(file, decision): (File, Decision)| decision.rule.map(|id| (file().rules(), id));
    let rules = || decisions().map(|found| found.and_then(rule));
    DecisionArrays {
        allowed: flags(decisions().map(|found| found.map(|(_, decision)| decision.allowed))),
        line: integers(rules().map(|rule| rule.map(|(rules, id)| rules[id].line.into()))),
        rule: byte_categories(rules().map(|rule| rule.map(|(rules, id)| rules.text(id)))),
    }
}

pub fn kind_of(data_type: &DataType) -> &'static str {
    match data_type {
        DataType::Boolean => "flag",
        DataType::Int64 => "integer",
        DataType::Float64 => "float",
        DataType::Timestamp(..) => "timestamp",
        DataType::Dictionary(..) => "category",
        DataType::BinaryView => "bytes",
        _ => "text",
    }
}

pub fn array_of(kind: &str, values: &Bound<'_, PyAny>) -> PyResult<ArrayRef> {
    Ok(match kind {
        "flag" => flags(values.extract::<Vec<_>>()?.into_iter()),
        "integer" => integers(values.extract::<Vec<_>>()?.into_iter()),
        "float" => floats(values.extract::<Vec<_>>()?.into_iter()),
        "timestamp" => timestamps(values.extract::<Vec<_>>()?.into_iter()),
        "category" | "text" | "bytes" => {
            let objects: Vec<Option<Bound<'_, PyAny>>> = values.extract()?;
            let bytes = objects
                .iter()
                .map(|cell| cell.as_ref().map(|cell| argument("a cell", cell)).transpose());
            let bytes = bytes.collect::<PyResult<Vec<_>>>()?;
            let cells = bytes.iter().map(Option::as_deref);
            match kind {
                "text" => texts(cells.map(|cell| cell.map(text))),
                "bytes" => shared_bytes(cells),
                _ => byte_categories(cells),
            }
        }
        _ => return Err(PyValueError::new_err(format!("no column is of the kind '{kind}'"))),
    })
}

pub fn push_values<'py>(
    py: Python<'py>,
    array: &ArrayRef,
    out: &mut Vec<Bound<'py, PyAny>>,
) -> PyResult<()> {
    macro_rules! push {
        ($values:expr) => {
            $values.into_iter().try_for_each(|value| Ok(out.push(value.into_bound_py_any(py)?)))
        };
    }
    match array.data_type() {
        DataType::Boolean => push!(array.as_boolean()),
        DataType::Int64 => push!(array.as_primitive::<Int64Type>()),
        DataType::Float64 => push!(array.as_primitive::<Float64Type>()),
        DataType::Timestamp(..) => push!(array.as_primitive::<TimestampMicrosecondType>()),
        DataType::Dictionary(..) => {
            let array = array.as_dictionary::<Int32Type>();
            let labels = array.values().as_string::<i64>();
            let mut made = HashMap::default();
            let mut label = |key: i32| {
                made.entry(key)
                    .or_insert_with(|| PyString::new(py, labels.value(key as usize)))
                    .clone()
            };
            push!(array.keys().iter().map(|key| key.map(&mut label)))
        }
        DataType::BinaryView => {
            let mut made = HashMap::default();
            let mut object = |bytes: &[u8]| {
                made.entry((bytes.as_ptr(), bytes.len()))
                    .or_insert_with(|| PyBytes::new(py, bytes))
                    .clone()
            };
            push!(array.as_binary_view().iter().map(|bytes| bytes.map(&mut object)))
        }
        _ => push!(array.as_string::<i64>()),
    }
}
