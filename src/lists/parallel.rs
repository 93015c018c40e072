//! Shares a few large pieces of work among the cores.

use std::sync::{LazyLock, Mutex};

pub fn core_count() -> usize {
    // Asking reads several files on Linux.
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *COUNT
}

/// The results are in the order of the items. The threads end with the call, so a process that
/// forks later inherits no dead pool.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    let threads = core_count().min(items.len());
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let next = || queue.lock().ok()?.next();
    let run = || {
        while let Some((item, result)) = next() {
            *result = Some(work(item));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If no thread can be had, the others do its share.
            drop(std::thread::Builder::new().spawn_scoped(scope, run));
        }
        run();
    });
    results.into_iter().flatten().collect()
}

/// As `filter_map` over a long slice, in its order.
pub fn filter_map<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Option<R> + Sync,
) -> Vec<R> {
    const ITEMS_AT_A_TIME: usize = 16_384;
    let parts = map(items.chunks(ITEMS_AT_A_TIME).collect(), |part| {
        part.iter().filter_map(&work).collect::<Vec<_>>()
    });
    let mut results = Vec::with_capacity(parts.iter().map(Vec::len).sum());
    parts.into_iter().for_each(|part| results.extend(part));
    results
}
