//! From a task's records to its output file.

mod compression;
mod file;
mod lazy;
mod null;
mod sequence;
mod text;

use howdah_fs::Path;
use howdah_writable::DataType;

pub use lazy::LazyOutputFormat;
pub use null::NullOutputFormat;
pub use sequence::SequenceFileOutputFormat;
pub use text::TextOutputFormat;

use crate::{Error, FormatContext, Result};

/// How much a writer gathers before it writes. Small, since a task may hold many outputs open.
pub(crate) const WRITE_SIZE: usize = 64 << 10;

/// Makes the files that a job's records are written to.
pub trait OutputFormat: Send + Sync {
    /// Checks, before the job starts, the format's settings and that the output is set and absent.
    fn check(&self, context: &FormatContext) -> Result<()>;

    /// Starts a file of records of these types. It must not exist yet.
    ///
    /// The task chooses `path`, such as `part-r-00000` in its work directory. The format may add a
    /// codec's extension.
    fn create(
        &self,
        context: &FormatContext,
        path: &Path,
        key: DataType,
        value: DataType,
    ) -> Result<Box<dyn RecordWriter>>;
}

/// One output file. It is whole only after [`close`](Self::close), and of no more use after an error.
pub trait RecordWriter: Send {
    /// Adds a key and value, given in their stored forms.
    fn write(&mut self, key: &[u8], value: &[u8]) -> Result<()>;

    /// What this writer puts between a `Text` key and value, if it writes each record as just
    /// those three and an LF. It then takes such lines ready-made.
    fn line_separator(&self) -> Option<&[u8]> {
        None
    }

    /// Adds records that are already whole lines, each with the [separator](Self::line_separator).
    fn write_lines(&mut self, _lines: &[u8]) -> Result<()> {
        Err(Error::other("this output format takes no lines"))
    }

    /// A new encoder with which another thread can prepare records for this file; `None` if the
    /// format has none.
    fn chunk_encoder(&self) -> Option<Box<dyn ChunkEncoder>> {
        None
    }

    /// Adds a finished chunk from one of this writer's encoders, after all that was added before.
    fn write_chunk(&mut self, _chunk: &[u8]) -> Result<()> {
        Err(Error::other("this output format takes no chunks"))
    }

    /// Finishes the file and returns its length.
    fn close(self: Box<Self>) -> Result<u64>;
}

/// Formats records, and compresses them where the format allows, away from the writer's thread.
///
/// A chunk starts as an empty buffer, takes any number of records, and is finished once. The encoder
/// is then ready for another.
pub trait ChunkEncoder: Send {
    /// Adds a key and value, given in their stored forms.
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<()>;

    /// Makes `chunk` ready for [`RecordWriter::write_chunk`].
    fn finish(&mut self, chunk: &mut Vec<u8>) -> Result<()>;
}

/// Empties a write buffer, giving back what a long record made it take.
pub(crate) fn reset(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(4 * WRITE_SIZE);
}
