//! From any number of runs to few enough to merge at once.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use crate::merge::{Unpacking, merge, read};
use crate::run::Run;
use crate::spill::{Stored, merge_to_disk, write_segments};
use crate::{Budget, CallerError, Encoder, Error, Index, MergeCounts, Records, Result, Shuffle};

/// A smaller spill is deleted in less time than a thread takes to start.
const SLOW_TO_DELETE: u64 = 1 << 20;

/// Sorted records from one or more collectors, in memory or spilled.
#[derive(Default)]
pub struct Runs {
    pub(crate) runs: Vec<Run>,
    pub(crate) records: u64,
    pub(crate) bytes: u64,
    pub(crate) largest_record: usize,
}

impl Runs {
    /// How many records were sorted. Under a fold or with packs, that is how many came out of the tables.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// The size of those records, framed as in an IFile.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Adds the runs of another collector of the same shuffle.
    pub fn append(&mut self, other: Runs) {
        self.runs.extend(other.runs);
        self.records += other.records;
        self.bytes += other.bytes;
        self.largest_record = self.largest_record.max(other.largest_record);
    }

    /// Merges spills, in as many passes as it takes, until the rest can be read side by side.
    pub fn settle(self, shuffle: &Arc<Shuffle>) -> Result<Shuffled> {
        let reader_bytes = shuffle.layer.reader_bytes() + 2 * self.largest_record;
        let mut budget = shuffle.budget;
        let mut runs = self.runs;
        if runs.iter().filter_map(Run::stored).count() > budget.fan_in(reader_bytes) {
            // Writing out what is in memory costs less than a pass, and frees it all for reading.
            let (on_disk, in_memory) = runs
                .into_iter()
                .partition(|run| run.stored().is_some_and(Stored::is_on_disk));
            runs = on_disk;
            runs.extend(move_to_disk(shuffle, in_memory)?);
            budget = budget.all_for_io();

            let fan_in = budget.fan_in(reader_bytes);
            while runs.len() > fan_in {
                runs.sort_by_key(|run| std::cmp::Reverse(run.stored().map(Stored::len)));
                // As in Huffman's method: the smallest first, and the odd few in the first merge.
                let count = (runs.len() - 2) % (fan_in - 1) + 2;
                let smallest = runs.split_off(runs.len() - count);
                runs.push(merge_to_disk(shuffle, budget, &smallest)?);
            }
        }
        Ok(Shuffled {
            shuffle: shuffle.clone(),
            budget,
            runs,
        })
    }
}

/// Writes runs that are in memory as one spill, or as several if they are too many to read at once.
pub(crate) fn move_to_disk(shuffle: &Shuffle, mut runs: Vec<Run>) -> Result<Vec<Run>> {
    let at_once = match runs.iter().any(|run| run.stored().is_some()) {
        true => shuffle.budget.fan_in(shuffle.layer.reader_bytes()),
        false => runs.len(),
    };
    let mut spills = Vec::new();
    while !runs.is_empty() {
        let group = runs.split_off(runs.len().saturating_sub(at_once));
        spills.push(merge_to_disk(shuffle, shuffle.budget, &group)?);
    }
    Ok(spills)
}

/// Map output that is ready to be read in key order. Each worker may read one partition at a time.
pub struct Shuffled {
    shuffle: Arc<Shuffle>,
    budget: Budget,
    runs: Vec<Run>,
}

impl Shuffled {
    /// Lets `consume` read a partition on this thread, while idle cores merge ahead of it.
    ///
    /// # Panics
    ///
    /// If there is no such partition.
    pub fn read<E: From<Error>>(
        &self,
        partition: u32,
        consume: impl FnOnce(Records) -> Result<(), E>,
    ) -> Result<MergeCounts, E> {
        read(
            &self.shuffle,
            self.budget,
            &self.runs,
            partition as usize,
            self.shuffle.is_packed(),
            consume,
        )
        .map_err(|error| self.damage(partition).map_or(error, E::from))
    }

    /// A segment's checksum comes at its end, so damage may first show as an error in the code
    /// that reads the records. This finds the true cause, unless the job is stopping.
    #[cold]
    fn damage(&self, partition: u32) -> Option<Error> {
        let Shuffle {
            layer, heartbeat, ..
        } = &*self.shuffle;
        (self.runs.iter().filter_map(Run::stored))
            .take_while(|_| heartbeat().is_ok())
            .find_map(|stored| stored.verify(layer, partition as usize).err())
    }

    /// Merges and encodes a partition's key ranges side by side, and gives the chunks to `write` in
    /// order, on this thread, each with the progress so far.
    ///
    /// # Panics
    ///
    /// If there is no such partition.
    pub fn encode<E: Encoder>(
        &self,
        partition: u32,
        new_encoder: impl Fn() -> E + Sync,
        mut write: impl FnMut(&[u8], f32) -> Result<(), CallerError>,
    ) -> Result<MergeCounts> {
        let (written, counts) = merge(
            &self.shuffle,
            self.budget,
            &self.runs,
            partition as usize,
            &|| Unpacking {
                encoder: new_encoder(),
                packed: self.shuffle.is_packed(),
            },
            |chunks| chunks.for_each(&mut |chunk, progress| Ok(write(chunk, progress)?)),
        )?;
        let written = written.map_err(|error| self.damage(partition).unwrap_or(error));
        written.map(|()| counts)
    }

    /// Writes every partition to `file` as Hadoop's `file.out`. `path` names it in errors.
    pub fn write_segments(&self, file: &File, path: &Path) -> Result<Index> {
        write_segments(&self.shuffle, self.budget, &self.runs, file, path)
    }
}

impl Drop for Shuffled {
    /// Freeing a large file's pages takes a tenth as long as sorting it did, so the workers share that.
    fn drop(&mut self) {
        let is_large = |run: &mut Run| {
            run.stored()
                .is_some_and(|spill| spill.len() > SLOW_TO_DELETE)
        };
        let mut spills = Vec::from_iter(self.runs.extract_if(.., is_large));
        let share = spills.len().div_ceil(self.budget.workers());
        thread::scope(|scope| {
            while spills.len() > share {
                let others = spills.split_off(spills.len() - share);
                // With no thread to be had, they are dropped here.
                let _ = thread::Builder::new().spawn_scoped(scope, move || drop(others));
            }
            drop(spills);
        });
    }
}
