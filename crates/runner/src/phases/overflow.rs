//! Keeps a job that is larger than the machine's memory from flooding the page cache.
//!
//! Left alone, the system fills every free page with what the job will never read again, and then
//! stalls it to take them back. Pages that the job gives up at once are reused for its next writes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use howdah_fs::{FileSystems, page_cache};
use howdah_shuffle::Shuffle;
use howdah_splits::Split;

pub(super) struct Overflow {
    memory: u64,
    input: u64,
    mapped: AtomicU64,
}

impl Overflow {
    /// For a job with `input` bytes on a machine with `memory`.
    pub(super) fn new(memory: u64, input: u64) -> Overflow {
        Overflow {
            memory,
            input,
            mapped: AtomicU64::new(0),
        }
    }

    /// Called when `piece` has been mapped.
    pub(super) fn relieve(&self, piece: &Split, shuffle: &Shuffle, file_systems: &FileSystems) {
        if !self.is_expected(piece.len(), shuffle.spilled().bytes) {
            return;
        }
        shuffle.spare_page_cache();
        let files = piece.files().iter();
        for part in files.filter(|part| part.path.to_local().is_some()) {
            let file = (file_systems.get(&part.path)).and_then(|store| store.open(&part.path));
            if let Some(descriptor) = file.as_ref().ok().and_then(|file| file.descriptor()) {
                page_cache::release(descriptor, part.start..part.start.saturating_add(part.len));
            }
        }
    }

    /// Whether the input, the spills and as much output would not all fit, at the rate so far. If they
    /// fit, or the job spills nothing, the input stays cached for the next job.
    fn is_expected(&self, newly_mapped: u64, spilled: u64) -> bool {
        let mapped = self.mapped.fetch_add(newly_mapped, Relaxed) + newly_mapped;
        let per_input_byte = 1.0 + 2.0 * spilled as f64 / mapped.max(1) as f64;
        spilled > 0 && self.input as f64 * per_input_byte > self.memory as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spills_so_far_say_whether_the_whole_job_will_fit() {
        let job = Overflow::new(2400, 1000);
        assert!(!job.is_expected(100, 0));
        assert!(!job.is_expected(100, 130));
        assert!(job.is_expected(100, 220));
        assert!(!Overflow::new(2400, 9000).is_expected(100, 0));
    }
}
