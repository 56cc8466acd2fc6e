//! What happens to a segment's bytes between the merge and the file.

use std::io::{self, BufReader, Read, Write};

use howdah_codec::{Codec, Encoder};
use howdah_security::SpillKey;

use super::Segment;
use super::checksum::{ChecksumReader, ChecksumWriter};
use super::sealed::{SealedReader, SealedWriter};
use crate::error::corrupt;

/// Two lengths of -1.
const END_MARKER: [u8; 2] = [0xFF; 2];

/// How spills and map outputs are stored. The default is Hadoop's plain IFile.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    /// Compresses each segment, as Hadoop does.
    pub codec: Option<Codec>,
    /// Encrypts and authenticates each segment, in place of its checksum. Java cannot read these.
    pub key: Option<SpillKey>,
}

impl Layer {
    pub(super) fn writer<'a>(&self, file: impl Write + 'a) -> io::Result<SegmentWriter<'a>> {
        let guarded: Box<dyn Finish> = match &self.key {
            Some(key) => Box::new(SealedWriter::new(key, file)?),
            None => Box::new(ChecksumWriter::new(file)),
        };
        let output = match self.codec {
            Some(codec) => Box::new(codec.writer(guarded)),
            None => guarded,
        };
        Ok(SegmentWriter { output, raw_len: 0 })
    }

    /// `None` if the segment holds no records.
    pub(super) fn reader<'a>(
        &self,
        stored: impl Read + Send + 'a,
        segment: Segment,
    ) -> io::Result<Option<SegmentReader<'a>>> {
        let remaining = record_bytes(segment)?;
        if remaining == 0 {
            return Ok(None);
        }
        let checked = self.checked(stored, segment)?;
        let input = match self.codec {
            Some(codec) => Box::new(codec.reader(checked)),
            None => checked,
        };
        Ok(Some(SegmentReader { input, remaining }))
    }

    /// Reads a segment through to its checksum, and says whether it holds records.
    pub(super) fn check(&self, stored: impl Read + Send, segment: Segment) -> io::Result<bool> {
        let mut checked = BufReader::with_capacity(64 << 10, self.checked(stored, segment)?);
        let len = io::copy(&mut checked, &mut io::sink())?;
        if self.codec.is_none() && len != segment.raw_len {
            return Err(corrupt("a segment is not as long as its index says"));
        }
        Ok(record_bytes(segment)? > 0)
    }

    fn checked<'a>(
        &self,
        stored: impl Read + Send + 'a,
        segment: Segment,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match &self.key {
            Some(key) => Box::new(SealedReader::new(key, stored, segment.stored_len)?),
            None => Box::new(ChecksumReader::new(stored, segment.stored_len)),
        })
    }

    /// About how much memory reading one segment takes.
    pub(crate) fn reader_bytes(&self) -> usize {
        let codec = match self.codec {
            None => 0,
            Some(Codec::Deflate | Codec::Gzip) => 128 << 10,
            Some(Codec::Snappy | Codec::Lz4) => 512 << 10,
            Some(Codec::Zstd | Codec::Bzip2) => 4 << 20,
        };
        codec + self.key.as_ref().map_or(0, |_| super::sealed::CHUNK)
    }
}

fn record_bytes(segment: Segment) -> io::Result<u64> {
    let bytes = segment.raw_len.checked_sub(END_MARKER.len() as u64);
    bytes.ok_or_else(|| corrupt("a segment is too short for its end marker"))
}

/// A writer whose output is whole only once it is finished.
pub(super) trait Finish: Write {
    /// Gives the number of bytes that reached the file.
    fn finish(self: Box<Self>) -> io::Result<u64>;
}

impl Finish for Encoder<Box<dyn Finish + '_>> {
    fn finish(self: Box<Self>) -> io::Result<u64> {
        Encoder::finish(*self)?.finish()
    }
}

pub(super) struct SegmentWriter<'a> {
    output: Box<dyn Finish + 'a>,
    raw_len: u64,
}

impl SegmentWriter<'_> {
    pub(super) fn write(&mut self, records: &[u8]) -> io::Result<()> {
        self.raw_len += records.len() as u64;
        self.output.write_all(records)
    }

    pub(super) fn finish(mut self, start: u64) -> io::Result<Segment> {
        self.write(&END_MARKER)?;
        Ok(Segment {
            start,
            raw_len: self.raw_len,
            stored_len: self.output.finish()?,
        })
    }
}

/// The framed records of one segment. The read that takes the last of them also checks the whole.
pub(crate) struct SegmentReader<'a> {
    input: Box<dyn Read + Send + 'a>,
    remaining: u64,
}

impl SegmentReader<'_> {
    /// How many bytes of records are left.
    pub(crate) fn remaining(&self) -> u64 {
        self.remaining
    }

    pub(crate) fn read_exact(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        self.input.read_exact(buffer)?;
        self.remaining -= buffer.len() as u64;
        if self.remaining == 0 {
            let mut end = Vec::new();
            self.input
                .by_ref()
                .take(END_MARKER.len() as u64 + 1)
                .read_to_end(&mut end)?;
            if end != END_MARKER {
                return Err(corrupt("a segment does not end where its index says"));
            }
        }
        Ok(())
    }
}
