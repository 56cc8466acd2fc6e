//! Records of one length, with nothing between them.

use std::io::{self, Read};

use howdah_splits::{Planner, Split, SplitPlan};
use howdah_writable::DataType;

use super::divide::divide;
use super::file::{SplitSource, codec_of, record_limit, single_file};
use super::{InputFormat, Position, RecordReader, stored_offset};
use crate::window::Window;
use crate::{Error, FormatContext, RawRecord, Result, keys};

/// Records of [`keys::FIXED_RECORD_LENGTH`] bytes, as `BytesWritable`, each with its offset as a
/// `LongWritable` key. A compressed file is not split, and a partial last record is an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct FixedLengthInputFormat;

impl InputFormat for FixedLengthInputFormat {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        record_length(context)?;
        Ok(Planner::new(&context.conf, &context.file_systems)
            .splittable(|path| codec_of(path).is_none())
            .plan()?)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        let length = record_length(context)?;
        let source = SplitSource::open(&context.file_systems, single_file(split)?)?;
        let offset = source.start().next_multiple_of(length as u64);
        let (input, end): (Box<dyn Read + Send>, _) = match source.codec() {
            None => (Box::new(source.reader_at(offset)), source.range().end),
            Some(codec) => (
                Box::new(
                    source
                        .decompressed(codec)
                        .map_err(|error| source.error(None, error))?,
                ),
                u64::MAX,
            ),
        };
        Ok(Box::new(FixedReader {
            window: Window::new(input, offset),
            length,
            end,
            offset,
            key: [0; 8],
            source,
        }))
    }

    fn divide(&self, _: &FormatContext, split: &Split, count: usize) -> Result<Option<Vec<Split>>> {
        Ok(divide(split, count, |path| {
            codec_of(path).is_none().then_some(1)
        }))
    }
}

fn record_length(context: &FormatContext) -> Result<usize> {
    let limit = record_limit(&context.conf)?;
    let length = usize::try_from(context.conf.get_i32(keys::FIXED_RECORD_LENGTH, 0)?);
    length
        .ok()
        .filter(|length| (1..=limit).contains(length))
        .ok_or_else(|| {
            let problem = format!(
                "must be set to the bytes in a record, from 1 to {limit} ({})",
                keys::RECORD_LIMIT
            );
            Error::setting(keys::FIXED_RECORD_LENGTH, problem)
        })
}

struct FixedReader {
    window: Window<Box<dyn Read + Send>>,
    length: usize,
    /// Records that start at or after this offset belong to later splits.
    end: u64,
    offset: u64,
    key: [u8; 8],
    source: SplitSource,
}

impl FixedReader {
    #[inline]
    fn has_record(&mut self) -> io::Result<bool> {
        if self.window.position() >= self.end {
            return Ok(false);
        }
        self.offset = self.window.position();
        match (
            self.window.fill_to(self.length)?,
            self.window.unread().len(),
        ) {
            (true, _) => Ok(true),
            (false, 0) => Ok(false),
            (false, partial) => {
                let message = format!(
                    "the last record has {partial} bytes, but {} is {}",
                    keys::FIXED_RECORD_LENGTH,
                    self.length
                );
                Err(io::Error::new(io::ErrorKind::InvalidData, message))
            }
        }
    }
}

impl RecordReader for FixedReader {
    fn types(&self) -> (DataType, DataType) {
        (DataType::LONG, DataType::BYTES)
    }

    fn next(&mut self) -> Result<Option<RawRecord<'_>>> {
        if !self
            .has_record()
            .map_err(|error| self.source.error(Some(self.offset), error))?
        {
            return Ok(None);
        }
        self.key = stored_offset(self.offset);
        Ok(Some((&self.key, self.window.take(self.length))))
    }

    fn position(&self) -> Position {
        self.source.position(self.offset)
    }

    fn progress(&self) -> f32 {
        self.source.progress()
    }

    fn bytes_read(&self) -> u64 {
        self.source.bytes_read()
    }
}
