//! Where a run's segments are kept.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

use howdah_fs::page_cache;
use tempfile::TempPath;

use super::{Index, Layer, SegmentReader};
use crate::{Error, Result, Shuffle};

/// A multiple of the largest page, since only whole pages are freed.
const RELEASE_STEP: u64 = 4 << 20;

pub(crate) struct Stored {
    /// For messages.
    name: String,
    place: Place,
    index: Index,
}

enum Place {
    /// Closed until it is merged, so that spills need no descriptors, and then shared by all the
    /// partitions' readers.
    File(TempPath, OnceLock<File>),
    Memory(Vec<u8>),
}

impl Stored {
    pub(crate) fn in_file(name: String, path: TempPath, index: Index) -> Stored {
        Stored {
            name,
            place: Place::File(path, OnceLock::new()),
            index,
        }
    }

    pub(crate) fn in_memory(name: String, bytes: Vec<u8>, index: Index) -> Stored {
        Stored {
            name,
            place: Place::Memory(bytes),
            index,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn len(&self) -> u64 {
        self.index.file_len()
    }

    pub(crate) fn is_on_disk(&self) -> bool {
        matches!(self.place, Place::File(..))
    }

    /// Checks the first segment without decompressing it. `None` if it holds no records.
    pub(crate) fn check(mut self, layer: &Layer) -> Result<Option<Stored>> {
        let segment = self.index.segments[0];
        let checked = self
            .bytes_from(segment.start, false)
            .and_then(|stored| layer.check(stored, segment));
        let has_records = checked.map_err(Error::reading(&self.name))?;
        if let Place::File(_, file) = &mut self.place {
            file.take();
        }
        Ok(has_records.then_some(self))
    }

    /// Reads a partition through to its checksum.
    pub(crate) fn verify(&self, layer: &Layer, partition: usize) -> Result<()> {
        let segment = self.index.segments[partition];
        let stored = self.bytes_from(segment.start, false);
        let checked = stored.and_then(|stored| layer.check(stored, segment));
        checked.map(drop).map_err(Error::reading(&self.name))
    }

    /// `None` if the partition is empty.
    pub(crate) fn open(
        &self,
        shuffle: &Shuffle,
        partition: usize,
    ) -> Result<Option<SegmentReader<'_>>> {
        let segment = self.index.segments[partition];
        let reader = self
            .bytes_from(segment.start, shuffle.spares_page_cache())
            .and_then(|stored| shuffle.layer.reader(stored, segment));
        reader.map_err(Error::reading(&self.name))
    }

    /// With `releases`, what has been read leaves the page cache.
    fn bytes_from(&self, position: u64, releases: bool) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match &self.place {
            Place::Memory(bytes) => Box::new(&bytes[position as usize..]),
            Place::File(path, shared) => {
                let file = match shared.get() {
                    Some(file) => file,
                    None => File::open(path).map(|file| shared.get_or_init(|| file))?,
                };
                Box::new(Positioned {
                    file,
                    position,
                    released: releases.then_some(position),
                })
            }
        })
    }
}

struct Positioned<'a> {
    file: &'a File,
    position: u64,
    /// How far the file has left the page cache, if it is to.
    released: Option<u64>,
}

impl Read for Positioned<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.file.read_at(buffer, self.position)?;
        self.position += len as u64;
        let step = self.position / RELEASE_STEP * RELEASE_STEP;
        if let Some(released) = self.released.filter(|&released| released < step) {
            page_cache::release(self.file.as_fd(), released..step);
            self.released = Some(step);
        }
        Ok(len)
    }
}
