//! A list of files that is built from directories' listings without copying the long ones.

use howdah_fs::FileStatus;

/// Shorter batches are joined, so that a store can be asked about many files at once.
const FULL_BATCH: usize = 512;

/// Files in order, in batches. A planner that takes a batch at a time finds it in the cache.
#[derive(Default)]
pub(super) struct Files(pub(super) Vec<Vec<FileStatus>>);

impl Files {
    pub(super) fn add(&mut self, mut batch: Vec<FileStatus>) {
        match self.0.last_mut() {
            Some(last) if last.len().max(batch.len()) < FULL_BATCH => last.append(&mut batch),
            _ if batch.is_empty() => {}
            _ => self.0.push(batch),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub(super) fn into_vec(self) -> Vec<FileStatus> {
        let mut all = Vec::with_capacity(self.len());
        all.extend(self.0.into_iter().flatten());
        all
    }
}
