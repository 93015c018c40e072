//! Shares a batch among the cores, in a way that Ctrl-C can stop.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// Rows between two looks at the clock or at signals.
pub const STRIDE: usize = 1024;
pub const ROWS_PER_THREAD: usize = 8192;
/// Asking for signals takes the interpreter's lock, which other threads may be slow to give up.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// URLs that can be read without the interpreter's lock.
pub trait Rows: Sync {
    fn count(&self) -> usize;

    /// Calls `visit` with each of the rows in turn. A missing URL is `None`.
    fn read<'a>(&'a self, rows: Range<usize>, visit: impl FnMut(Option<&'a [u8]>));
}

impl Rows for Vec<Option<Cow<'_, [u8]>>> {
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn read<'a>(&'a self, rows: Range<usize>, visit: impl FnMut(Option<&'a [u8]>)) {
        self[rows].iter().map(Option::as_deref).for_each(visit);
    }
}

pub fn strides<R: Rows>(chunks: &[R]) -> impl Iterator<Item = (&R, Range<usize>)> {
    chunks.iter().flat_map(|chunk| {
        (0..chunk.count())
            .step_by(STRIDE)
            .map(move |start| (chunk, start..chunk.count().min(start + STRIDE)))
    })
}

/// The threads end with the call, so a process that forks later inherits no dead pool.
pub fn fill<T: Send>(
    chunks: &[impl Rows],
    mut results: &mut [T],
    judge: &(impl Fn(Option<&[u8]>) -> T + Sync),
) -> PyResult<()> {
    let threads = match results.len() / ROWS_PER_THREAD {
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
