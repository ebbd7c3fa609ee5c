//! Runs many small calls to a storage at once.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::storage::Storage;
use crate::error::Result;

/// How many calls to make at once when they wait on a network or a disk, not on a core.
pub(super) const WAITING_CALLS: usize = 16;

/// The number of threads that the caller chose, or one for each core.
pub(super) fn threads_or_cores(threads: Option<usize>) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    threads.filter(|&threads| threads > 0).unwrap_or_else(cores)
}

/// How many threads are worth starting for this many calls to `storage`.
pub(super) fn callers(storage: &dyn Storage, threads: usize, calls: usize) -> usize {
    const LOCAL_CALLS_PER_THREAD: usize = 32;
    match threads {
        1 => 1,
        _ if storage.is_remote() => threads.max(WAITING_CALLS),
        _ => threads.min(calls / LOCAL_CALLS_PER_THREAD),
    }
}

/// Applies `work` to each item, on the calling thread and up to `threads - 1` more. The error is
/// that of the first item that fails.
pub(super) fn try_map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let threads = threads.min(items.len());
    if threads <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let run = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(index) else { return done };
            let result = work(item);
            if result.is_err() {
                next.store(items.len(), Relaxed);
            }
            done.push((index, result));
        }
    };
    let mut done = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(run)).collect();
        let mut done = run();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
