//! The reduce side of a shuffle whose maps ran elsewhere.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::run::Run;
use crate::shuffled::move_to_disk;
use crate::spill::Stored;
use crate::{Error, Index, Result, Runs, Segment, Shuffle};

/// A segment larger than this share of the memory goes straight to disk.
const LARGEST_IN_MEMORY: u64 = 2;

/// Gathers one partition's segments from map output files, in memory while they fit.
///
/// Several threads may add at once. The shuffle has one partition, and the maps' layer and fold.
pub struct Inbox {
    shuffle: Arc<Shuffle>,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    in_memory: Vec<Run>,
    on_disk: Vec<Run>,
    /// The bytes of `in_memory`.
    kept: u64,
    /// The bytes of segments that are on their way into memory.
    arriving: u64,
}

impl Inbox {
    /// An empty inbox.
    pub fn new(shuffle: &Arc<Shuffle>) -> Inbox {
        Inbox {
            shuffle: shuffle.clone(),
            held: Mutex::default(),
        }
    }

    /// Takes exactly `stored_len` bytes from `input`. `name` says in errors where they came from.
    ///
    /// The segment is checked before it is kept. After [`Error::Read`] the inbox is as it was, so
    /// the caller may fetch that segment again.
    pub fn add(&self, name: &str, input: impl Read, stored_len: u64, raw_len: u64) -> Result<()> {
        let index = Index {
            segments: vec![Segment {
                start: 0,
                raw_len,
                stored_len,
            }],
        };
        let in_memory = self.reserve(stored_len)?;
        let stored = if in_memory {
            let mut bytes = Vec::with_capacity(stored_len as usize);
            let copied = copy_exactly(name, input, stored_len, |part| {
                bytes.extend_from_slice(part);
                Ok(())
            });
            copied.map(|()| Stored::in_memory(name.to_owned(), bytes, index))
        } else {
            let (mut file, path) = self.shuffle.new_spill_file()?;
            copy_exactly(name, input, stored_len, |part| {
                file.write_all(part).map_err(Error::writing(&path))
            })?;
            self.shuffle.count_spill(0, stored_len);
            Ok(Stored::in_file(name.to_owned(), path, index))
        };
        let checked = stored.and_then(|stored| stored.check(&self.shuffle.layer));

        let mut held = self.held();
        if in_memory {
            held.arriving -= stored_len;
        }
        match checked? {
            None => {}
            Some(stored) if in_memory => {
                held.kept += stored_len;
                held.in_memory.push(Run::Stored(stored));
            }
            Some(stored) => held.on_disk.push(Run::Stored(stored)),
        }
        Ok(())
    }

    /// Makes room in memory for a segment, if it should go there.
    fn reserve(&self, bytes: u64) -> Result<bool> {
        let capacity = self.shuffle.budget.records() as u64;
        let mut held = self.held();
        if bytes > capacity / LARGEST_IN_MEMORY || held.arriving + bytes > capacity {
            return Ok(false);
        }
        if held.kept + held.arriving + bytes > capacity {
            let spills = move_to_disk(&self.shuffle, std::mem::take(&mut held.in_memory))?;
            held.on_disk.extend(spills);
            held.kept = 0;
        }
        held.arriving += bytes;
        Ok(true)
    }

    /// Gives up everything added.
    pub fn finish(&self) -> Runs {
        let Held {
            in_memory,
            mut on_disk,
            ..
        } = std::mem::take(&mut *self.held());
        on_disk.extend(in_memory);
        Runs {
            runs: on_disk,
            ..Runs::default()
        }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held
            .lock()
            .expect("a fold panicked while segments were being merged")
    }
}

/// Keeps a failure to read apart from a failure to write, since only the first is worth a retry.
fn copy_exactly(
    name: &str,
    input: impl Read,
    len: u64,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut input = input.take(len);
    let mut buffer = vec![0; len.min(128 << 10) as usize];
    while input.limit() > 0 {
        let part = input.limit().min(buffer.len() as u64) as usize;
        let cut_short = |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => crate::error::corrupt("a segment is cut short"),
            _ => error,
        };
        input
            .read_exact(&mut buffer[..part])
            .map_err(cut_short)
            .map_err(Error::reading(name))?;
        write(&buffer[..part])?;
    }
    Ok(())
}
