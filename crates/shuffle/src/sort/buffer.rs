//! One block of memory holding records at its front and their entries at its back.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::thread;

use memmap2::MmapMut;

use super::order;
use crate::entry::{self, Entry, MAX_OFFSET, PREFIX_LEN};
use crate::run::{Block, Run};
use crate::{Cores, Error, Result, hardware, record};

const ENTRY: usize = size_of::<Entry>();

/// Below this, a thread costs more than it sorts.
const MIN_ENTRIES_PER_THREAD: usize = 1 << 15;

/// The two ends grow towards each other, so the buffer is full exactly when its capacity is used,
/// whatever the size of the records.
pub(crate) struct SortBuffer {
    region: MmapMut,
    records_end: usize,
    entries_start: usize,
    partitions: u32,
    /// What is left of an entry's prefix after the partition, which leads it so that one sort
    /// orders both.
    key_prefix_len: usize,
}

impl SortBuffer {
    /// A buffer of `capacity` bytes, or as much of that as the address space has room for.
    pub(crate) fn new(capacity: usize, partitions: u32) -> Result<SortBuffer> {
        let mut bytes = (capacity as u64).min(MAX_OFFSET) as usize;
        let region = loop {
            match hardware::reserve(bytes.next_multiple_of(ENTRY)) {
                Ok(region) => break region,
                Err(_) if bytes > 1 << 24 => bytes /= 4,
                Err(cause) => return Err(Error::Memory { bytes, cause }),
            }
        };
        let partition_len = (u32::BITS - (partitions - 1).leading_zeros()).div_ceil(8) as usize;
        Ok(SortBuffer {
            records_end: 0,
            entries_start: region.len(),
            region,
            partitions,
            key_prefix_len: PREFIX_LEN - partition_len,
        })
    }

    /// A buffer just large enough for one record, with that record in it.
    pub(crate) fn holding(
        partition: u32,
        key: &[u8],
        value: &[u8],
        partitions: u32,
    ) -> Result<SortBuffer> {
        let bytes = Self::room_for(key, value);
        let mut buffer = SortBuffer::new(bytes, partitions)?;
        match buffer.push(partition, key, value) {
            true => Ok(buffer),
            false => Err(Error::Memory {
                bytes,
                cause: io::ErrorKind::OutOfMemory.into(),
            }),
        }
    }

    #[inline(always)]
    fn room_for(key: &[u8], value: &[u8]) -> usize {
        record::MAX_HEADER + key.len() + value.len() + ENTRY
    }

    /// Adds a record, unless there is no room for it.
    #[inline(always)]
    #[must_use]
    pub(crate) fn push(&mut self, partition: u32, key: &[u8], value: &[u8]) -> bool {
        let free = &mut self.region[self.records_end..self.entries_start];
        if free.len() < Self::room_for(key, value) {
            return false;
        }
        let size = record::write(key, value, free);
        let prefix = if self.key_prefix_len == PREFIX_LEN {
            entry::prefix_of(key, PREFIX_LEN)
        } else {
            partition_bits(partition, self.key_prefix_len)
                | entry::prefix_of(key, self.key_prefix_len)
        };
        let entry = prefix | entry::location_of(self.records_end, size);
        let slot = free.len() - ENTRY;
        free[slot..].copy_from_slice(&entry.to_ne_bytes());
        self.records_end += size;
        self.entries_start -= ENTRY;
        true
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.records_end == 0
    }

    fn clear(&mut self) {
        self.records_end = 0;
        self.entries_start = self.region.len();
    }

    /// Sorts the records, in one stretch for this thread and one for each idle core. Gives each
    /// stretch's partition boundaries.
    fn sort(&mut self, cores: &Cores) -> Vec<Vec<usize>> {
        let (bytes, entries) = self.region.split_at_mut(self.entries_start);
        let (bytes, entries): (&[u8], &mut [Entry]) = (bytes, bytemuck::cast_slice_mut(entries));
        let (partitions, key_prefix_len) = (self.partitions, self.key_prefix_len);
        let most_helpers = (entries.len() / MIN_ENTRIES_PER_THREAD).saturating_sub(1);
        let helpers: Vec<_> = std::iter::from_fn(|| cores.borrow())
            .take(most_helpers)
            .collect();
        let stretch_len = entries.len().div_ceil(helpers.len() + 1).max(1);

        let sort_stretch = |(number, stretch): (usize, &mut [Entry])| {
            order::by_prefix(stretch);
            let starts = (1..partitions).map(|partition| {
                stretch.partition_point(|&entry| entry < partition_bits(partition, key_prefix_len))
            });
            let bounds = [0].into_iter().chain(starts).chain([stretch.len()]);
            let bounds = bounds.map(|at| number * stretch_len + at).collect();
            order::break_ties(stretch, bytes, key_prefix_len);
            bounds
        };
        thread::scope(|scope| {
            let mut stretches = entries.chunks_mut(stretch_len).enumerate();
            let own = stretches.next();
            let others: Vec<_> = stretches
                .map(|stretch| scope.spawn(|| sort_stretch(stretch)))
                .collect();
            let others = others
                .into_iter()
                .map(|other| other.join().expect("sorting does not panic"));
            own.map(sort_stretch).into_iter().chain(others).collect()
        })
    }

    /// Sorts the records and gives them up as runs.
    pub(crate) fn into_runs(mut self, cores: &Cores) -> Vec<Run> {
        let stretches = self.sort(cores);
        runs(&Arc::new(self), stretches)
    }

    /// Sorts the records, lends them to `read` as runs, and comes back empty.
    pub(crate) fn drain<T>(
        mut self,
        cores: &Cores,
        read: impl FnOnce(&[Run]) -> T,
    ) -> (SortBuffer, T) {
        let stretches = self.sort(cores);
        let shared = Arc::new(self);
        let result = read(&runs(&shared, stretches));
        let mut buffer = Arc::into_inner(shared).expect("the runs are gone");
        buffer.clear();
        (buffer, result)
    }
}

#[inline(always)]
fn partition_bits(partition: u32, key_prefix_len: usize) -> Entry {
    Entry::from(partition) << (128 - 8 * (PREFIX_LEN - key_prefix_len))
}

fn runs(buffer: &Arc<SortBuffer>, stretches: Vec<Vec<usize>>) -> Vec<Run> {
    let ranges = |bounds: Vec<usize>| {
        bounds
            .windows(2)
            .map(|pair| pair[0]..pair[1])
            .collect::<Vec<Range<_>>>()
    };
    stretches
        .into_iter()
        .map(|bounds| Run::Sorted {
            block: buffer.clone(),
            partitions: ranges(bounds),
        })
        .collect()
}

impl Block for SortBuffer {
    fn bytes(&self) -> &[u8] {
        &self.region[..self.records_end]
    }

    fn entries(&self) -> &[Entry] {
        bytemuck::cast_slice(&self.region[self.entries_start..])
    }
}
