//! Partitions records into a sort buffer, and spills it whenever it fills.

use std::sync::Arc;

use super::SortBuffer;
use crate::run::{Block, Run};
use crate::{Error, Result, Runs, Shuffle, Sink, spill};

pub(crate) struct Sorter {
    shuffle: Arc<Shuffle>,
    capacity: usize,
    /// Made for the first record, so that an idle worker reserves nothing.
    buffer: Option<SortBuffer>,
    spills: Vec<Run>,
    records: u64,
    bytes: u64,
    largest_record: usize,
}

impl Sorter {
    pub(crate) fn new(shuffle: Arc<Shuffle>, capacity: usize) -> Sorter {
        Sorter {
            shuffle,
            capacity,
            buffer: None,
            spills: Vec::new(),
            records: 0,
            bytes: 0,
            largest_record: 0,
        }
    }

    #[cold]
    fn make_room_and_push(&mut self, partition: u32, key: &[u8], value: &[u8]) -> Result<()> {
        let partitions = self.shuffle.partitions.get();
        let buffer = match self.buffer.take() {
            Some(full) => self.spill(full)?,
            None => SortBuffer::new(self.capacity, partitions)?,
        };
        if self.buffer.insert(buffer).push(partition, key, value) {
            return Ok(());
        }
        // The record is larger than the whole buffer, so it becomes a spill of its own.
        let alone = SortBuffer::holding(partition, key, value, partitions)?;
        self.spill(alone).map(drop)
    }

    fn spill(&mut self, buffer: SortBuffer) -> Result<SortBuffer> {
        if buffer.is_empty() {
            return Ok(buffer);
        }
        self.bytes += buffer.bytes().len() as u64;
        let shuffle = &self.shuffle;
        let (buffer, spill) = buffer.drain(&shuffle.cores, |runs| {
            spill::merge_to_disk(shuffle, shuffle.budget, runs)
        });
        self.spills.push(spill?);
        Ok(buffer)
    }

    /// Sorts what is still in memory, and gives up every run.
    pub(crate) fn finish(mut self) -> Runs {
        if let Some(buffer) = self.buffer {
            self.bytes += buffer.bytes().len() as u64;
            self.spills.extend(buffer.into_runs(&self.shuffle.cores));
        }
        Runs {
            runs: self.spills,
            records: self.records,
            bytes: self.bytes,
            largest_record: self.largest_record,
        }
    }
}

impl Sink for Sorter {
    #[inline(always)]
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let partitions = self.shuffle.partitions.get();
        let partition = if partitions == 1 {
            0
        } else {
            (self.shuffle.partitioner)(key)?
        };
        if partition >= partitions {
            return Err(Error::Partition {
                partition,
                partitions,
            });
        }
        self.records += 1;
        self.largest_record = self.largest_record.max(key.len() + value.len());
        match self
            .buffer
            .as_mut()
            .is_some_and(|buffer| buffer.push(partition, key, value))
        {
            true => Ok(()),
            false => self.make_room_and_push(partition, key, value),
        }
    }
}
