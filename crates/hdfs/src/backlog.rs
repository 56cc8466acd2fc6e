//! The last bytes written to a file, kept until the DataNodes must have had them.

use std::collections::VecDeque;

use bytes::Bytes;

#[derive(Default)]
pub(crate) struct Backlog {
    /// The offset in the file of the first chunk.
    start: u64,
    chunks: VecDeque<Bytes>,
    len: u64,
}

impl Backlog {
    /// Adds `chunk`, and lets go of whatever lies more than `kept` bytes before it.
    pub(crate) fn push(&mut self, chunk: Bytes, kept: u64) {
        while let Some(old) = (self.chunks).pop_front_if(|old| self.len - old.len() as u64 >= kept)
        {
            self.start += old.len() as u64;
            self.len -= old.len() as u64;
        }
        self.len += chunk.len() as u64;
        self.chunks.push_back(chunk);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kept_offset_gives_the_rest_of_the_file() {
        let mut backlog = Backlog::default();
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
