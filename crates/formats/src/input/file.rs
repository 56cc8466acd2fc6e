//! What the formats that read files share.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use howdah_codec::{Codec, Decoder};
use howdah_conf::Configuration;
use howdah_fs::{FileReader, FileSystems, InputFile, Path};
use howdah_splits::{FileSplit, Split};

use super::Position;
use crate::{Error, Result, keys};

pub(crate) const DEFAULT_RECORD_LIMIT: usize = 512 << 20;

pub(super) fn record_limit(conf: &Configuration) -> Result<usize> {
    // No Writable can be longer.
    Ok(conf
        .get_bytes(keys::RECORD_LIMIT, DEFAULT_RECORD_LIMIT as u64)?
        .min(i32::MAX as u64) as usize)
}

#[cold]
pub(crate) fn too_long(limit: usize) -> io::Error {
    let message = format!(
        "a record is longer than {limit} bytes; if the file is sound and in this format, raise {}",
        keys::RECORD_LIMIT
    );
    io::Error::new(io::ErrorKind::InvalidData, message)
}

pub(super) fn codec_of(path: &Path) -> Option<Codec> {
    Codec::for_path(path.name())
}

pub(super) fn single_file(split: &Split) -> Result<&FileSplit> {
    match split {
        Split::File(file) => Ok(file),
        other => Err(Error::WrongSplit(other.to_string())),
    }
}

/// A split's open file, which keeps count of how far it has been read.
pub(super) struct SplitSource {
    path: Path,
    file: Arc<dyn InputFile>,
    range: Range<u64>,
    reached: Arc<AtomicU64>,
}

impl SplitSource {
    pub(super) fn open(file_systems: &FileSystems, split: &FileSplit) -> Result<Self> {
        let file = file_systems.get(&split.path)?.open(&split.path)?;
        let range = split.start..split.start.saturating_add(split.len);
        if file.len() < range.end {
            let message = format!(
                "it has shrunk to {} bytes since the job was planned, when it had at least {}",
                file.len(),
                range.end
            );
            return Err(Error::read(
                &split.path,
                None,
                io::Error::new(io::ErrorKind::InvalidData, message),
            ));
        }
        file.expect_reads(range.clone());
        Ok(Self {
            path: split.path.clone(),
            file,
            range,
            reached: Arc::default(),
        })
    }

    pub(super) fn start(&self) -> u64 {
        self.range.start
    }

    pub(super) fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    pub(super) fn codec(&self) -> Option<Codec> {
        codec_of(&self.path)
    }

    pub(super) fn reader_at(&self, position: u64) -> MeteredFile {
        let reader = FileReader::at(Arc::clone(&self.file), position);
        MeteredFile {
            reader,
            reached: Arc::clone(&self.reached),
        }
    }

    /// The file from its start, for a look that is no progress through the split.
    pub(super) fn unmetered(&self) -> FileReader {
        FileReader::new(Arc::clone(&self.file))
    }

    /// The whole file, through `codec`.
    pub(super) fn decompressed(&self, codec: Codec) -> io::Result<Decoder<MeteredFile>> {
        if self.start() > 0 {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!("a split starts in the middle of its {codec} data"),
            ));
        }
        Ok(codec.reader(self.reader_at(0)))
    }

    /// Reading may stray outside the split, but that is not counted, so the splits add up to the file.
    pub(super) fn bytes_read(&self) -> u64 {
        self.reached
            .load(Ordering::Relaxed)
            .clamp(self.range.start, self.range.end)
            - self.range.start
    }

    pub(super) fn progress(&self) -> f32 {
        super::fraction(self.bytes_read(), self.range.end - self.range.start)
    }

    pub(super) fn position(&self, offset: u64) -> Position {
        Position {
            path: self.path.clone(),
            offset,
        }
    }

    #[cold]
    pub(super) fn error(&self, offset: Option<u64>, source: io::Error) -> Error {
        Error::read(&self.path, offset, source)
    }
}

/// A reader that tells its [`SplitSource`] where it has got to.
pub(super) struct MeteredFile {
    reader: FileReader,
    reached: Arc<AtomicU64>,
}

impl Read for MeteredFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.reached
            .fetch_max(self.reader.stream_position()?, Ordering::Relaxed);
        Ok(count)
    }
}

impl Seek for MeteredFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}
