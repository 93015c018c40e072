//! A batch of URLs from Python, and ways to go through it that Ctrl-C can stop.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyList;

use super::arguments::bytes_of;
use super::arrow_input::{Chunk, chunks};
use super::shortcuts::prefetch;

/// Rows between two looks at the clock or at signals.
const STRIDE: usize = 2048;
const LOOK_AHEAD: usize = 6;
const ROWS_FOR_A_THREAD: usize = 16_384;
/// Asking for signals takes the interpreter's lock, which other threads may be slow to give up.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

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
    pub fn len(&self) -> usize {
        match self {
            Urls::Objects(list) => list.len(),
            Urls::Arrow(_, chunks) => chunks.iter().map(Chunk::len).sum(),
        }
    }

    /// In order. A missing URL is `None`.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Option<&[u8]>)) -> PyResult<()> {
        match self {
            Urls::Objects(list) => {
                (0..LOOK_AHEAD).for_each(|row| prefetch(list, row));
                for (row, item) in list.iter().enumerate() {
                    prefetch(list, row + LOOK_AHEAD);
                    let bytes = bytes_of(&item);
                    visit(
                        bytes.as_deref().or_else(|| (!is_missing(&item)).then_some(NOT_A_STRING)),
                    );
                    if row % STRIDE == STRIDE - 1 {
                        list.py().check_signals()?;
                    }
                }
            }
            Urls::Arrow(py, chunks) => {
                for (chunk, rows) in strides(chunks) {
                    chunk.read(rows, &mut visit);
                    py.check_signals()?;
                }
            }
        }
        Ok(())
    }

    /// An Arrow column is judged without the interpreter's lock, and on all cores if it is large.
    #[inline(always)]
    pub fn map<T: Clone + Send>(
        &self,
        judge: impl Fn(Option<&[u8]>) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        let Urls::Arrow(py, chunks) = self else {
            let mut results = Vec::with_capacity(self.len());
            self.for_each(|url| results.push(judge(url)))?;
            return Ok(results);
        };
        let mut results = vec![judge(None); self.len()];
        py.detach(|| fill_in_parallel(chunks, &mut results, &judge))?;
        Ok(results)
    }
}

/// `None`, and what NumPy and pandas put in its place.
#[cold]
fn is_missing(item: &Bound<'_, PyAny>) -> bool {
    item.is_none()
        || item.get_type().name().is_ok_and(|name| name == "NAType" || name == "NaTType")
        || item.extract::<f64>().is_ok_and(f64::is_nan)
}

fn strides(chunks: &[Chunk]) -> impl Iterator<Item = (&Chunk, std::ops::Range<usize>)> {
    chunks.iter().flat_map(|chunk| {
        (0..chunk.len())
            .step_by(STRIDE)
            .map(move |start| (chunk, start..chunk.len().min(start + STRIDE)))
    })
}

/// The threads end with the call, so a process that forks later inherits no dead pool.
fn fill_in_parallel<T: Send>(
    chunks: &[Chunk],
    mut results: &mut [T],
    judge: &(impl Fn(Option<&[u8]>) -> T + Sync),
) -> PyResult<()> {
    let threads = match results.len() / ROWS_FOR_A_THREAD {
        0 | 1 => 1,
        useful => std::thread::available_parallelism().map_or(1, usize::from).min(useful),
    };
    let tasks = strides(chunks)
        .map_while(|(chunk, rows)| Some((chunk, results.split_off_mut(..rows.len())?, rows)));
    let tasks = Mutex::new(Some(tasks));
    let do_one = || {
        let (chunk, slots, rows) = tasks.lock().ok()?.as_mut()?.next()?;
        let mut slots = slots.iter_mut();
        chunk.read(rows, |url| slots.next().into_iter().for_each(|slot| *slot = judge(url)));
        Some(())
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If no thread can be had, the others do its share.
            drop(std::thread::Builder::new().spawn_scoped(scope, || while do_one().is_some() {}));
        }
        let mut last_look = Instant::now();
        while do_one().is_some() {
            if last_look.elapsed() > SIGNAL_INTERVAL {
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| drop(tasks.lock().map(|mut left| left.take())))?;
                last_look = Instant::now();
            }
        }
        Ok(())
    })
}
