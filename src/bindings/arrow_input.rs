//! Reads an Arrow column of strings in place, through the Arrow PyCapsule protocol.

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::ArrayStreamReader;
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::{ArrowError, DataType};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::columns::Columns;
use super::parallel::Rows;

pub struct Chunk {
    array: ArrayRef,
    /// For a dictionary, where each row's string is among the values.
    keys: Vec<usize>,
}

/// `None` if the object is no Arrow column. Of our own columns, the one called `url` is read.
pub fn chunks(object: &Bound<'_, PyAny>) -> PyResult<Option<Vec<Chunk>>> {
    let arrays = if let Ok(table) = object.cast::<Columns>() {
        Ok(table.get().arrays("url")?.cloned().collect())
    } else if object.hasattr("__arrow_c_array__")? {
        let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) =
            object.call_method0("__arrow_c_array__")?.extract()?;
        let schema = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
        let array = array.pointer_checked(Some(c"arrow_array"))?.cast::<FFI_ArrowArray>();
        // SAFETY: by the protocol, capsules of these names hold a matching, valid schema and array,
        // and both capsules outlive this call. `from_raw` marks the array as moved out of its one.
        let data = unsafe { from_ffi(FFI_ArrowArray::from_raw(array.as_ptr()), schema.as_ref()) };
        data.map(|data| vec![make_array(data)])
    } else if object.hasattr("__arrow_c_stream__")? {
        let capsule: Bound<PyCapsule> = object.call_method0("__arrow_c_stream__")?.extract()?;
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: by the protocol, a capsule of this name holds a valid stream. `from_raw` marks
        // the stream as moved out of it, so only the reader releases it.
        unsafe { ArrayStreamReader::from_raw(stream.cast().as_ptr()) }.and_then(Iterator::collect)
    } else {
        return Ok(None);
    };
    let unreadable =
        |error: ArrowError| PyValueError::new_err(format!("cannot read the column: {error}"));
    arrays.map_err(unreadable)?.into_iter().map(Chunk::new).collect::<PyResult<_>>().map(Some)
}

impl Chunk {
    pub fn new(array: ArrayRef) -> PyResult<Chunk> {
        use DataType::{Binary, BinaryView, LargeBinary, LargeUtf8, Null, Utf8, Utf8View};
        let dictionary = array.as_any_dictionary_opt();
        let kind = dictionary.map_or(&array, |dictionary| dictionary.values()).data_type();
        if !matches!(kind, Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView | Null) {
            return Err(PyTypeError::new_err(format!(
                "urls must be one column of strings, not of {kind}"
            )));
        }
        let filled = dictionary.filter(|dictionary| !dictionary.values().is_empty());
        Ok(Chunk {
            keys: filled.map(|dictionary| dictionary.normalized_keys()).unwrap_or_default(),
            array,
        })
    }
}

impl Rows for Chunk {
    fn count(&self) -> usize {
        self.array.len()
    }

    #[inline(always)]
    fn read<'a>(&'a self, rows: std::ops::Range<usize>, mut visit: impl FnMut(Option<&'a [u8]>)) {
        let dictionary = self.array.as_any_dictionary_opt();
        let values = dictionary.map_or(&self.array, |dictionary| dictionary.values());
        let (row_nulls, value_nulls) = (self.array.nulls(), values.nulls());
        let mut visit_all = |value: &dyn Fn(usize) -> Option<&'a [u8]>| {
            for row in rows.clone() {
                let index =
                    if dictionary.is_some() { self.keys.get(row).copied() } else { Some(row) };
                let index = index.filter(|&index| {
                    row_nulls.is_none_or(|nulls| nulls.is_valid(row))
                        && value_nulls.is_none_or(|nulls| nulls.is_valid(index))
                });
                visit(index.and_then(value));
            }
        };
        macro_rules! visit_as {
            ($typed:expr) => {{
                let typed = $typed;
                visit_all(&|index| Some(typed.value(index).as_ref()))
            }};
        }
        match values.data_type() {
            DataType::Utf8 => visit_as!(values.as_string::<i32>()),
            DataType::LargeUtf8 => visit_as!(values.as_string::<i64>()),
            DataType::Utf8View => visit_as!(values.as_string_view()),
            DataType::Binary => visit_as!(values.as_binary::<i32>()),
            DataType::LargeBinary => visit_as!(values.as_binary::<i64>()),
            DataType::BinaryView => visit_as!(values.as_binary_view()),
            _ => visit_all(&|_| None),
        }
    }
}
