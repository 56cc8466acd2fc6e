//! Asking a store many questions at once.

use std::sync::Mutex;
use std::sync::PoisonError;
use std::thread;

use crate::Result;

/// From this many splits on, sorting or writing them is worth a second thread.
pub(crate) const MANY_SPLITS: usize = 10_000;
/// A thread is not worth starting for fewer items than this.
const ITEMS_PER_THREAD: usize = 4;
/// Enough batches that a slow one does not leave the other threads idle.
const BATCHES_PER_THREAD: usize = 16;

/// Applies `ask` to each item on up to `threads` threads. The answers, and which error is reported, are
/// those of a plain loop.
pub(crate) fn try_map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    ask: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let threads = threads.min(items.len().div_ceil(ITEMS_PER_THREAD));
    if threads <= 1 {
        return items.iter().map(ask).collect();
    }
    let batches = items.chunks(items.len().div_ceil(threads * BATCHES_PER_THREAD));
    let mut answers = Vec::from_iter(batches.clone().map(|_| Ok(Vec::new())));
    let queue = Mutex::new(batches.zip(&mut answers));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((batch, answer)) = next() {
            *answer = batch.iter().map(&ask).collect::<Result<Vec<R>>>();
            if answer.is_err() {
                // Only later batches are dropped, so this error or an earlier one is met first below.
                while next().is_some() {}
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot be had, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    let mut all = Vec::with_capacity(items.len());
    for answer in answers {
        all.append(&mut answer?);
    }
    Ok(all)
}

/// Does two jobs, side by side if `is_worth_a_thread`.
pub(crate) fn both<A, B: Send>(
    is_worth_a_thread: bool,
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    // Whichever thread comes to it first does it, so nothing is lost if none can be had.
    let second = Mutex::new(Some(second));
    let work = || {
        let job = second.lock().unwrap_or_else(PoisonError::into_inner).take();
        job.map(|job| job())
    };
    thread::scope(|scope| {
        let helper = is_worth_a_thread.then(|| thread::Builder::new().spawn_scoped(scope, work));
        let first = first();
        let second = work().or_else(|| {
            let joined = helper?.ok()?.join();
            joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        (first, second.expect("one of the threads did it"))
    })
}
