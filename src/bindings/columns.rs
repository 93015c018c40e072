//! The storage behind `Table`: Arrow arrays, handed out whole or as Python values.

use std::hash::Hash;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, DictionaryArray, Int32Array, Int64Array, LargeStringArray,
    RecordBatch, RecordBatchIterator,
};
use arrow_schema::DataType;
use foldhash::HashMap;
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyList, PyString};

use super::arguments::{argument, text};

#[pyclass(frozen, module = "robotsfile._core")]
pub struct Columns(RecordBatch);

impl Columns {
    pub fn of<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> PyResult<Columns> {
        let nullable = columns.into_iter().map(|(name, array)| (name, array, true));
        let batch = RecordBatch::try_from_iter_with_nullable(nullable);
        batch.map(Columns).map_err(|error| PyValueError::new_err(error.to_string()))
    }
}

pub fn flags(values: impl Iterator<Item = Option<bool>>) -> ArrayRef {
    Arc::new(values.collect::<BooleanArray>())
}

pub fn integers(values: impl Iterator<Item = Option<i64>>) -> ArrayRef {
    Arc::new(values.collect::<Int64Array>())
}

pub fn texts(values: impl Iterator<Item = Option<impl AsRef<str>>>) -> ArrayRef {
    Arc::new(values.collect::<LargeStringArray>())
}

/// Each distinct value is labelled once. Values with one label share a category, as pandas demands.
pub fn categories<T: Hash + Eq + Copy>(
    values: impl Iterator<Item = Option<T>>,
    label: impl Fn(T) -> String,
) -> ArrayRef {
    let (mut keys, mut labels) = (HashMap::default(), HashMap::<String, i32>::default());
    let mut key = |value: T| {
        *keys.entry(value).or_insert_with(|| {
            let next = labels.len() as i32;
            *labels.entry(label(value)).or_insert(next)
        })
    };
    let keys: Int32Array = values.map(|value| value.map(&mut key)).collect();
    let mut labels: Vec<_> = labels.into_iter().collect();
    labels.sort_unstable_by_key(|&(_, key)| key);
    Arc::new(DictionaryArray::new(keys, texts(labels.into_iter().map(|(label, _)| Some(label)))))
}

#[pymethods]
impl Columns {
    /// From the name, kind and values of each column.
    #[new]
    fn new(columns: Vec<(String, String, Bound<'_, PyAny>)>) -> PyResult<Columns> {
        let array = |kind: &str, values: &Bound<'_, PyAny>| -> PyResult<ArrayRef> {
            if kind == "flag" {
                return Ok(flags(values.extract::<Vec<_>>()?.into_iter()));
            } else if kind == "integer" {
                return Ok(integers(values.extract::<Vec<_>>()?.into_iter()));
            }
            let objects: Vec<Option<Bound<'_, PyAny>>> = values.extract()?;
            let bytes = objects
                .iter()
                .map(|cell| cell.as_ref().map(|cell| argument("a cell", cell)).transpose());
            let bytes = bytes.collect::<PyResult<Vec<_>>>()?;
            let cells = bytes.iter().map(Option::as_deref);
            Ok(match kind {
                "category" => categories(cells, |cell| text(cell).into_owned()),
                _ => texts(cells.map(|cell| cell.map(text))),
            })
        };
        let arrays =
            columns.iter().map(|(name, kind, values)| Ok((name.as_str(), array(kind, values)?)));
        Columns::of(arrays.collect::<PyResult<Vec<_>>>()?)
    }

    fn __len__(&self) -> usize {
        self.0.num_rows()
    }

    /// The name and kind of each column.
    fn kinds(&self) -> Vec<(&str, &'static str)> {
        let kind = |data_type: &DataType| match data_type {
            DataType::Boolean => "flag",
            DataType::Int64 => "integer",
            DataType::Dictionary(..) => "category",
            _ => "text",
        };
        self.0
            .schema_ref()
            .fields()
            .iter()
            .map(|field| (field.name().as_str(), kind(field.data_type())))
            .collect()
    }

    /// The values of a column from one row up to another.
    fn values<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        start: usize,
        stop: usize,
    ) -> PyResult<Bound<'py, PyList>> {
        let column =
            self.0.column_by_name(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
        let start = start.min(column.len());
        let column = column.slice(start, stop.clamp(start, column.len()) - start);
        match column.data_type() {
            DataType::Boolean => PyList::new(py, column.as_boolean()),
            DataType::Int64 => PyList::new(py, column.as_primitive::<Int64Type>()),
            DataType::Dictionary(..) => {
                let column = column.as_dictionary::<Int32Type>();
                let (labels, mut made) = (column.values().as_string::<i64>(), HashMap::default());
                let mut label = |key: i32| {
                    made.entry(key)
                        .or_insert_with(|| PyString::new(py, labels.value(key as usize)))
                        .clone()
                };
                PyList::new(py, column.keys().iter().map(|key| key.map(&mut label)))
            }
            _ => PyList::new(py, column.as_string::<i64>()),
        }
    }

    /// The protocol lets a producer ignore the schema that is asked for.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let batches = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(
            py,
            FFI_ArrowArrayStream::new(Box::new(batches)),
            c"arrow_array_stream",
        )
    }
}
