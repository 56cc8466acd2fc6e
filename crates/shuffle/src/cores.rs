use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The cores that nobody is using. Sorts and merges borrow them for helper threads.
///
/// A worker that runs out of tasks lends its core, so the last busy task, or the only one, still
/// has the whole machine.
#[derive(Debug, Default)]
pub struct Cores(AtomicUsize);

impl Cores {
    /// Sets the number of idle cores. Call it while no sort or merge is running.
    pub fn set_idle(&self, count: usize) {
        self.0.store(count, Relaxed);
    }

    /// Adds one idle core.
    pub fn lend(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub(crate) fn borrow(&self) -> Option<BorrowedCore<'_>> {
        self.0
            .fetch_update(Relaxed, Relaxed, |idle| idle.checked_sub(1))
            .ok()
            .map(|_| BorrowedCore(self))
    }
}

pub(crate) struct BorrowedCore<'a>(&'a Cores);

impl Drop for BorrowedCore<'_> {
    fn drop(&mut self) {
        self.0.lend();
    }
}
