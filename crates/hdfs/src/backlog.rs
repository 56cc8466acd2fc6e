//! The last bytes written to a file, kept until the DataNodes must have had them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;

/// Past this, among all of a session's files, each keeps only its last chunk. A task may have
/// hundreds of outputs open.
const MOST_IN_ALL: u64 = 64 << 20;

pub(crate) struct Backlog {
    /// The offset in the file of the first chunk.
    start: u64,
    chunks: VecDeque<Bytes>,
    len: u64,
    len_of_all: Arc<AtomicU64>,
}

impl Backlog {
    /// `len_of_all` is shared by a session's backlogs.
    pub(crate) fn new(len_of_all: &Arc<AtomicU64>) -> Self {
        Self {
            start: 0,
            chunks: VecDeque::new(),
            len: 0,
            len_of_all: Arc::clone(len_of_all),
        }
    }

    /// Adds `chunk`, and lets go of whatever lies more than `wanted` bytes before it.
    pub(crate) fn push(&mut self, chunk: Bytes, wanted: u64) {
        let has_room = self.len_of_all.load(Relaxed) < MOST_IN_ALL;
        self.keep(if has_room { wanted } else { 0 });
        self.len += chunk.len() as u64;
        self.len_of_all.fetch_add(chunk.len() as u64, Relaxed);
        self.chunks.extend(Some(chunk).filter(|it| !it.is_empty()));
    }

    fn keep(&mut self, bytes: u64) {
        while let Some(old) = (self.chunks).pop_front_if(|old| self.len - old.len() as u64 >= bytes)
        {
            self.start += old.len() as u64;
            self.len -= old.len() as u64;
            self.len_of_all.fetch_sub(old.len() as u64, Relaxed);
        }
    }

    /// Whether writing can go on from `offset`.
    pub(crate) fn reaches(&self, offset: u64) -> bool {
        (self.start..=self.start + self.len).contains(&offset)
    }

    /// Some of the bytes from `offset` on, or none at the end.
    pub(crate) fn at(&self, offset: u64) -> Option<Bytes> {
        let mut start = self.start + self.len;
        self.chunks.iter().rev().find_map(|chunk| {
            let end = start;
            start -= chunk.len() as u64;
            (start..end)
                .contains(&offset)
                .then(|| chunk.slice((offset - start) as usize..))
        })
    }
}

impl Drop for Backlog {
    fn drop(&mut self) {
        self.keep(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_files_share_one_allowance_and_give_it_back() {
        let (all, chunk) = (Arc::default(), Bytes::from(vec![0; 1 << 20]));
        let mut files = [(); 20].map(|()| Backlog::new(&all));
        for _ in 0..10 {
            for file in &mut files {
                file.push(chunk.clone(), 14 << 20);
                assert!(all.load(Relaxed) <= MOST_IN_ALL + (20 << 20));
            }
        }
        assert!(files.iter().all(|file| file.reaches(9 << 20)));
        drop(files);
        assert_eq!(all.load(Relaxed), 0);
    }

    #[test]
    fn every_kept_offset_gives_the_rest_of_the_file() {
        let mut backlog = Backlog::new(&Arc::default());
        for chunk in ["012", "34", "", "567", "89"] {
            backlog.push(chunk.into(), 4);
        }
        assert!(!backlog.reaches(2) && !backlog.reaches(11));
        for offset in 3..=10 {
            let mut rest = Vec::new();
            while let Some(bytes) = backlog.at((offset + rest.len()) as u64) {
                rest.extend(bytes);
            }
            assert!(backlog.reaches(offset as u64));
            assert_eq!(rest, b"0123456789"[offset..]);
        }
    }
}
