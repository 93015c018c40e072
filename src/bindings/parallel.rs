//! Shares a batch among the cores, in a way that Ctrl-C can stop.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

pub use crate::lists::parallel::core_count;

/// This many rows are judged between two looks at the clock or at signals.
pub const STRIDE: usize = 1024;
pub const ROWS_PER_THREAD: usize = 8192;
/// Asking for signals takes the interpreter's lock, which other threads may be slow to give up.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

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

/// Fills a result for each of some rows. `first_row` is where those start in the whole batch.
pub trait Judge<T>: Sync {
    fn judge(&self, chunk: &impl Rows, rows: Range<usize>, first_row: usize, results: &mut [T]);
}

/// Judges the rows one at a time.
pub struct EachRow<F>(pub F);

impl<T, F: Fn(Option<&[u8]>) -> T + Sync> Judge<T> for EachRow<F> {
    #[inline(always)]
    fn judge(&self, chunk: &impl Rows, rows: Range<usize>, _: usize, results: &mut [T]) {
        let mut slots = results.iter_mut();
        chunk.read(rows, |url| {
            if let Some(slot) = slots.next() {
                *slot = self.0(url);
            }
        });
    }
}

/// Judges the rows a block at a time, so that their cache misses can overlap.
pub struct EachBlock<F>(pub F);

impl<T, F: Fn(usize, &[Option<&[u8]>], &mut [T]) + Sync> Judge<T> for EachBlock<F> {
    fn judge(&self, chunk: &impl Rows, rows: Range<usize>, first_row: usize, results: &mut [T]) {
        // The data that this many rows need still fits in the processor's cache.
        const ROWS: usize = 128;
        let mut urls = Vec::with_capacity(rows.len());
        chunk.read(rows, |url| urls.push(url));
        for (block, (urls, results)) in urls.chunks(ROWS).zip(results.chunks_mut(ROWS)).enumerate()
        {
            self.0(first_row + block * ROWS, urls, results);
        }
    }
}

/// One stride of rows, and the place for their results.
struct Task<'a, R, T> {
    chunk: &'a R,
    rows: Range<usize>,
    first_row: usize,
    results: &'a mut [T],
}

/// Fills in a result for each row, on as many threads as are useful.
///
/// The threads end with the call, so a process that forks later inherits no dead pool.
pub fn fill<T: Send>(
    chunks: &[impl Rows],
    mut results: &mut [T],
    first_row: usize,
    judge: &impl Judge<T>,
) -> PyResult<()> {
    let threads = match results.len() / ROWS_PER_THREAD {
        0 | 1 => 1,
        useful => core_count().min(useful),
    };
    let mut next_row = first_row;
    let tasks = strides(chunks).map_while(|(chunk, rows)| {
        let first_row = next_row;
        next_row += rows.len();
        Some(Task { chunk, results: results.split_off_mut(..rows.len())?, rows, first_row })
    });
    // The queue becomes `None` when the call is interrupted.
    let queue = Mutex::new(Some(tasks));
    let next_task = || queue.lock().ok()?.as_mut()?.next();
    let run = |task: Task<_, T>| judge.judge(task.chunk, task.rows, task.first_row, task.results);
    std::thread::scope(|scope| {
        for _ in 1..threads {
            let work = || {
                while let Some(task) = next_task() {
                    run(task);
                }
            };
            // If no thread can be had, the others do its share.
            drop(std::thread::Builder::new().spawn_scoped(scope, work));
        }
        let mut last_look = Instant::now();
        while let Some(task) = next_task() {
            run(task);
            if last_look.elapsed() > SIGNAL_INTERVAL {
                if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                    if let Ok(mut queue) = queue.lock() {
                        *queue = None;
                    }
                    return Err(interrupt);
                }
                last_look = Instant::now();
            }
        }
        Ok(())
    })
}
