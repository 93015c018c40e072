//! A batch of URLs from Python, and ways to go through it that Ctrl-C can stop.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::LargeBinaryBuilder;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::arrow_input::{Chunk, chunks};
use super::parallel::{EachBlock, EachRow, Judge, ROWS_PER_THREAD, Rows, STRIDE, fill, strides};
use super::url_objects::url_bytes;

/// How many rows before its turn a list's item is prefetched.
const LOOK_AHEAD: usize = 6;
/// How many items of a long list are taken out for the threads at a time.
const BLOCK: usize = 8 * ROWS_PER_THREAD;

/// Stands for an item that is present but is no string. No URL reader accepts it.
const NOT_A_STRING: &[u8] = b"(not a string)";

pub enum Urls<'py> {
    Objects(Bound<'py, PyList>),
    Arrow(Python<'py>, Vec<Chunk>),
}

impl<'py> FromPyObject<'_, 'py> for Urls<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(list) = object.cast::<PyList>() {
            return Ok(Urls::Objects(list.to_owned()));
        }
        Ok(match chunks(&object)? {
            Some(chunks) => Urls::Arrow(object.py(), chunks),
            None => Urls::Objects(object.py().get_type::<PyList>().call1((object,))?.cast_into()?),
        })
    }
}

impl Urls<'_> {
    pub fn copy(&self) -> PyResult<ArrayRef> {
        let mut column = LargeBinaryBuilder::with_capacity(self.len(), 64 * self.len());
        self.for_each(|url| column.append_option(url))?;
        Ok(Arc::new(column.finish()))
    }

    /// Makes the URLs safe to read more than once. A list is copied, since another thread may
    /// change it at any time.
    pub fn frozen(self) -> PyResult<Self> {
        match &self {
            Urls::Objects(list) => Ok(Urls::Arrow(list.py(), vec![Chunk::new(self.copy()?)?])),
            Urls::Arrow(..) => Ok(self),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Urls::Objects(list) => list.len(),
            Urls::Arrow(_, chunks) => chunks.iter().map(Chunk::count).sum(),
        }
    }

    /// Visits the URLs in order. A missing URL is `None`.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Option<&[u8]>)) -> PyResult<()> {
        match self {
            Urls::Objects(list) => for_each_listed(list, visit)?,
            Urls::Arrow(py, chunks) => {
                for (chunk, rows) in strides(chunks) {
                    chunk.read(rows, &mut visit);
                    py.check_signals()?;
                }
            }
        }
        Ok(())
    }

    /// A large batch is judged without the interpreter's lock, and on all cores.
    #[inline(always)]
    pub fn map<T: Clone + Send>(
        &self,
        judge: impl Fn(Option<&[u8]>) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        if matches!(self, Urls::Objects(list) if list.len() < 2 * ROWS_PER_THREAD) {
            let mut results = Vec::with_capacity(self.len());
            self.for_each(
                #[inline(always)]
                |url| results.push(judge(url)),
            )?;
            return Ok(results);
        }
        self.judge_all(judge(None), &EachRow(judge))
    }

    /// As `map`, for a judge that is given a row's number and the URLs from there on.
    pub fn map_blocks<T: Clone + Send>(
        &self,
        blank: T,
        judge: impl Fn(usize, &[Option<&[u8]>], &mut [T]) + Sync,
    ) -> PyResult<Vec<T>> {
        self.judge_all(blank, &EachBlock(judge))
    }

    #[inline(always)]
    fn judge_all<T: Clone + Send>(&self, blank: T, judge: &impl Judge<T>) -> PyResult<Vec<T>> {
        let mut results = Vec::with_capacity(self.len());
        match self {
            Urls::Objects(list) => {
                for start in (0..list.len()).step_by(BLOCK) {
                    // These references keep the strings alive, whatever happens to the list.
                    let items: Vec<_> = list.iter().skip(start).take(BLOCK).collect();
                    let block = [items.iter().map(url_of).collect::<Vec<_>>()];
                    let done = results.len();
                    results.resize(done + items.len(), blank.clone());
                    list.py().detach(|| fill(&block, &mut results[done..], done, judge))?;
                    list.py().check_signals()?;
                }
            }
            Urls::Arrow(py, chunks) => {
                results.resize(self.len(), blank);
                py.detach(|| fill(chunks, &mut results, 0, judge))?;
            }
        }
        Ok(results)
    }

    /// The rows of a batch that is [`Urls::frozen`].
    pub fn arrow_values(&self) -> impl Iterator<Item = Option<&[u8]>> {
        let chunks = if let Urls::Arrow(_, chunks) = self { &chunks[..] } else { &[] };
        strides(chunks).flat_map(|(chunk, rows)| {
            let mut values = Vec::with_capacity(rows.len());
            chunk.read(rows, |value| values.push(value));
            values
        })
    }
}

/// As [`Urls::for_each`], for a list.
#[inline(always)]
pub fn for_each_listed(
    list: &Bound<'_, PyList>,
    mut visit: impl FnMut(Option<&[u8]>),
) -> PyResult<()> {
    let length = list.len();
    (1..LOOK_AHEAD.min(length)).for_each(|row| prefetch(list, row));
    for row in 0..length {
        // Other code may shorten the list meanwhile.
        let Ok(item) = list.get_item(row) else { break };
        if row + LOOK_AHEAD < length {
            prefetch(list, row + LOOK_AHEAD);
        }
        visit(url_of(&item).as_deref());
        if row % STRIDE == STRIDE - 1 {
            list.py().check_signals()?;
        }
    }
    Ok(())
}

#[inline(always)]
fn url_of<'a>(item: &'a Bound<'_, PyAny>) -> Option<Cow<'a, [u8]>> {
    match url_bytes(item) {
        Some(url) => Some(url),
        None if is_missing(item) => None,
        None => Some(Cow::Borrowed(NOT_A_STRING)),
    }
}

/// Whether the item is `None`, or what NumPy and pandas put in its place.
#[cold]
pub fn is_missing(item: &Bound<'_, PyAny>) -> bool {
    item.is_none()
        || item.get_type().name().is_ok_and(|name| name == "NAType" || name == "NaTType")
        || item.extract::<f64>().is_ok_and(f64::is_nan)
}

/// Starts loading a list's item into the processor's cache. Waiting for a string that is not there
/// takes longer than judging it.
#[inline(always)]
fn prefetch(list: &Bound<'_, PyList>, index: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        use pyo3::ffi;
        // SAFETY: the list is live, and `PyList_GetItem` checks the index. The item is never read:
        // a prefetch is only a hint, which is sound for any address.
        unsafe {
            let item = ffi::PyList_GetItem(list.as_ptr(), index as ffi::Py_ssize_t).cast::<i8>();
            if item.is_null() {
                ffi::PyErr_Clear();
            }
            for offset in [0, 64, 128] {
                _mm_prefetch::<_MM_HINT_T0>(item.wrapping_add(offset));
            }
        }
    }
    // Other processors make no use of the arguments.
    let _ = (list, index);
}
