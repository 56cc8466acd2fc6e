//! From a job's input files to its mappers' records.

mod delimiter;
mod divide;
mod file;
mod fixed;
mod lines;
mod multiple;
mod nline;
mod sequence;
mod source;
mod text;

use std::fmt;

use howdah_fs::Path;
use howdah_splits::{Split, SplitPlan};
use howdah_writable::DataType;

pub(crate) use file::{DEFAULT_RECORD_LIMIT, too_long};
pub use fixed::FixedLengthInputFormat;
pub use multiple::{MultipleInputs, file_split, input_index};
pub use nline::NLineInputFormat;
pub use sequence::SequenceFileInputFormat;
pub use text::{
    CombineTextInputFormat, KeyValueTextInputFormat, TextInputFormat, VerbatimTextInputFormat,
};

use crate::{FormatContext, RawRecord, Result};

/// Cuts a job's input into splits, and reads each split as records.
///
/// The splits of a plan together give every record of the input exactly once. A plan may be made in
/// one process and its splits read in others.
pub trait InputFormat: Send + Sync {
    /// Checks the format's settings and plans the splits, by the rules of the API that
    /// `mapred.mapper.new-api` selects.
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan>;

    /// Starts reading one split.
    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>>;

    /// About `count` pieces whose records, in order, are exactly those of `split`; `None` if it
    /// cannot be divided.
    fn divide(
        &self,
        _context: &FormatContext,
        _split: &Split,
        _count: usize,
    ) -> Result<Option<Vec<Split>>> {
        Ok(None)
    }

    /// Like [`divide`](Self::divide), for a caller that drops keys which are mere offsets. This can
    /// divide bzip2 text too, whose offsets count from wherever the reading began.
    fn divide_ignoring_keys(
        &self,
        context: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        self.divide(context, split, count)
    }
}

/// The records of one split.
pub trait RecordReader: Send {
    /// The types of the keys and of the values.
    fn types(&self) -> (DataType, DataType);

    /// The next record, borrowed until the next call. The reader is of no more use after an error.
    fn next(&mut self) -> Result<Option<RawRecord<'_>>>;

    /// Several values at once, each followed by an LF and holding none, if the next records are
    /// plain lines. Otherwise nothing is read, and [`next`](Self::next) has the next record.
    fn next_lines(&mut self) -> &[u8] {
        &[]
    }

    /// Where the last record came from, or the first of the last lines.
    fn position(&self) -> Position;

    /// How much of the split has been read, from 0 to 1.
    fn progress(&self) -> f32;

    /// How many of the split's bytes have been read, as they are stored.
    fn bytes_read(&self) -> u64;

    /// How many lines were skipped for reaching [`keys::MAX_LINE_LENGTH`](crate::keys::MAX_LINE_LENGTH).
    fn skipped_lines(&self) -> u64 {
        0
    }
}

/// The place of a record, for messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The file.
    pub path: Path,
    /// The offset in it. In compressed text, this counts the bytes of the text.
    pub offset: u64,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at byte {}", self.path, self.offset)
    }
}

/// The stored form of `offset` as a `LongWritable`.
#[inline(always)]
fn stored_offset(offset: u64) -> [u8; 8] {
    (offset ^ (1 << 63)).to_be_bytes()
}

fn fraction(done: u64, total: u64) -> f32 {
    if total == 0 {
        1.0
    } else {
        done as f32 / total as f32
    }
}
