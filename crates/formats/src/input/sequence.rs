//! SequenceFiles as input.

use std::io;

use howdah_splits::{Planner, Split, SplitPlan};
use howdah_writable::DataType;

use super::divide::divide;
use super::file::{MeteredFile, SplitSource, record_limit, single_file};
use super::{InputFormat, Position, RecordReader};
use crate::sequence::{Reader, SYNC_INTERVAL};
use crate::{FormatContext, RawRecord, Result};

/// The records of [SequenceFiles](crate::sequence), and of MapFiles among the inputs' subdirectories.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SequenceFileInputFormat {
    /// Of the types that each file names. A class that howdah does not know comes as `AsBinary` gives it.
    #[default]
    Typed,
    /// As `Text`, the way text output prints them. The classes must be known.
    AsText,
    /// As `BytesWritable`, holding the bytes that their `write` methods wrote.
    AsBinary,
}

impl InputFormat for SequenceFileInputFormat {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        record_limit(&context.conf)?;
        let planner = Planner::new(&context.conf, &context.file_systems);
        Ok(planner
            .min_split_size(SYNC_INTERVAL as u64)
            .directory_member("data")
            .plan()?)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        let source = SplitSource::open(&context.file_systems, single_file(split)?)?;
        let reader = Reader::for_split(source.reader_at(0), source.range())
            .map_err(|error| source.error(None, error))?;
        let reader = reader.with_limit(record_limit(&context.conf)?);
        let classes = [&reader.header().key_class, &reader.header().value_class];
        if *self == Self::AsText
            && let Some(class) = classes
                .into_iter()
                .find(|class| DataType::for_class(class).is_none())
        {
            let message = format!(
                "only Java can turn a {class} into text; SequenceFileAsBinaryInputFormat gives its bytes"
            );
            return Err(source.error(None, io::Error::new(io::ErrorKind::Unsupported, message)));
        }
        Ok(Box::new(SequenceReader {
            reader,
            form: *self,
            key: Vec::new(),
            value: Vec::new(),
            source,
        }))
    }

    fn divide(&self, _: &FormatContext, split: &Split, count: usize) -> Result<Option<Vec<Split>>> {
        Ok(divide(split, count, |_| Some(SYNC_INTERVAL as u64)))
    }
}

struct SequenceReader {
    reader: Reader<MeteredFile>,
    form: SequenceFileInputFormat,
    /// The last record as text.
    key: Vec<u8>,
    value: Vec<u8>,
    source: SplitSource,
}

impl RecordReader for SequenceReader {
    fn types(&self) -> (DataType, DataType) {
        match self.form {
            SequenceFileInputFormat::Typed => self.reader.types(),
            SequenceFileInputFormat::AsText => (DataType::TEXT, DataType::TEXT),
            SequenceFileInputFormat::AsBinary => (DataType::BYTES, DataType::BYTES),
        }
    }

    fn next(&mut self) -> Result<Option<RawRecord<'_>>> {
        let (offset, (key_type, value_type)) = (self.reader.next_offset(), self.reader.types());
        let record = match self.form {
            SequenceFileInputFormat::AsBinary => self.reader.next_raw(),
            _ => self.reader.next_record(),
        };
        match record.map_err(|error| self.source.error(Some(offset), error))? {
            Some((key, value)) if self.form == SequenceFileInputFormat::AsText => Ok(Some((
                as_text(key_type, key, &mut self.key)?,
                as_text(value_type, value, &mut self.value)?,
            ))),
            record => Ok(record),
        }
    }

    fn position(&self) -> Position {
        self.source.position(self.reader.offset())
    }

    fn progress(&self) -> f32 {
        self.source.progress()
    }

    fn bytes_read(&self) -> u64 {
        self.source.bytes_read()
    }
}

fn as_text<'a>(data_type: DataType, stored: &[u8], text: &'a mut Vec<u8>) -> Result<&'a [u8]> {
    text.clear();
    data_type.write_text(stored, text)?;
    Ok(text)
}
