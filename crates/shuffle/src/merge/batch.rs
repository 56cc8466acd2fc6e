//! Merges one batch into one chunk of output, folding on the way.

use std::ops::AddAssign;

use super::source::Slice;
use super::tournament::Tournament;
use crate::fold::Accumulator;
use crate::{CallerError, Result, pack, record};

/// Turns merged records into bytes. Each thread of a merge has its own.
pub trait Encoder {
    /// Appends one record to `chunk`.
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<(), CallerError>;

    /// Completes `chunk` after its last record.
    fn finish(&mut self, _chunk: &mut Vec<u8>) -> Result<(), CallerError> {
        Ok(())
    }
}

/// Encodes records as they lie in an IFile.
pub(crate) struct Framer;

impl Encoder for Framer {
    #[inline(always)]
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<(), CallerError> {
        record::append(key, value, chunk);
        Ok(())
    }
}

/// Gives an encoder each value of a pack as a record, if the values are packs.
pub(crate) struct Unpacking<E> {
    pub(crate) encoder: E,
    pub(crate) packed: bool,
}

impl<E: Encoder> Encoder for Unpacking<E> {
    #[inline(always)]
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<(), CallerError> {
        if !self.packed {
            return self.encoder.record(key, value, chunk);
        }
        let mut unread = pack::Unread::of(value)?;
        while !unread.is_empty() {
            self.encoder.record(key, unread.next(value)?, chunk)?;
        }
        Ok(())
    }

    fn finish(&mut self, chunk: &mut Vec<u8>) -> Result<(), CallerError> {
        self.encoder.finish(chunk)
    }
}

/// What came out of a merge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MergeCounts {
    /// Records, after any fold.
    pub records: u64,
    /// Distinct keys.
    pub keys: u64,
    /// The size of the records: framed as in an IFile, or as the caller's [`Encoder`] wrote them.
    pub bytes: u64,
}

impl AddAssign for MergeCounts {
    fn add_assign(&mut self, other: MergeCounts) {
        self.records += other.records;
        self.keys += other.keys;
        self.bytes += other.bytes;
    }
}

/// One key range of every run.
pub(super) struct Batch {
    pub(super) slices: Vec<Slice>,
    /// How many leading bytes all the keys share.
    pub(super) shared_len: usize,
    /// Whether the first key is the one that the batch before ended with.
    pub(super) continues_key: bool,
    /// How much of the merge is done with this batch, from 0 to 1.
    pub(super) progress: f32,
}

impl Batch {
    pub(super) fn merge(
        &self,
        accumulator: Option<&mut (dyn Accumulator + '_)>,
        packed: bool,
        encoder: &mut impl Encoder,
        chunk: &mut Vec<u8>,
    ) -> Result<MergeCounts> {
        let mut tournament = Tournament::new(&self.slices, self.shared_len);
        let mut counts = MergeCounts::default();
        chunk.clear();
        if let Some(accumulator) = accumulator {
            let mut next = tournament.next();
            while let Some(((key, mut value), _)) = next {
                let mut first = Some(value);
                loop {
                    next = tournament.next();
                    let Some(((_, another), true)) = next else {
                        break;
                    };
                    accumulator.add(first.take(), another)?;
                }
                if first.is_none() {
                    value = accumulator.finish()?;
                }
                encoder.record(key, value, chunk)?;
                counts += MergeCounts {
                    records: 1,
                    keys: 1,
                    bytes: 0,
                };
            }
        } else {
            while let Some(((key, value), repeats)) = tournament.next() {
                encoder.record(key, value, chunk)?;
                counts += MergeCounts {
                    records: if packed { pack::len(value) } else { 1 },
                    keys: u64::from(!repeats),
                    bytes: 0,
                };
            }
        }
        counts.keys -= u64::from(self.continues_key);
        // Finishing may compress the chunk, or add records that were held back.
        let unfinished = chunk.len();
        encoder.finish(chunk)?;
        counts.bytes = unfinished.max(chunk.len()) as u64;
        Ok(counts)
    }
}
