//! Text input: lines, key-value lines, and lines of many files to a split.

use howdah_fs::{FileSystems, Path};
use howdah_splits::{FileSplit, Planner, Split, SplitPlan};
use howdah_writable::DataType;
use memchr::memmem::Finder;

use super::divide::divide;
use super::file::{SplitSource, codec_of};
use super::lines::{LineSettings, Lines};
use super::{InputFormat, Position, RecordReader, fraction, stored_offset};
use crate::{Error, FormatContext, RawRecord, Result, keys, separator};

/// Each piece of bzip2 text decodes a block that is not its own, so it should hold several.
const SMALLEST_BZIP2_PIECE: u64 = 1 << 20;

/// Lines, as `Text`, each with its offset as a `LongWritable` key. The default input.
///
/// A line ends at LF, CR or CRLF, or at [`keys::RECORD_DELIMITER`]. A file is decompressed if its
/// name ends in a codec's extension, and turned into UTF-8 if a byte-order mark shows it to be UTF-16.
/// All other bytes pass through.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextInputFormat;

impl InputFormat for TextInputFormat {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        Ok(planner(context)?.plan()?)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        TextReader::open(context, split, OffsetKeys::<false>::default())
    }

    fn divide(&self, _: &FormatContext, split: &Split, count: usize) -> Result<Option<Vec<Split>>> {
        Ok(divide(split, count, |path| {
            codec_of(path).is_none().then_some(1)
        }))
    }

    fn divide_ignoring_keys(
        &self,
        _: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        Ok(divide(split, count, smallest_piece))
    }
}

/// Lines cut at the first [`keys::KEY_VALUE_SEPARATOR`], a tab by default, into a `Text` key and
/// value. A line with no separator is all key. Otherwise like [`TextInputFormat`].
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyValueTextInputFormat;

impl InputFormat for KeyValueTextInputFormat {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        SeparatedKeys::configured(context)?;
        TextInputFormat.plan(context)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        TextReader::open(context, split, SeparatedKeys::configured(context)?)
    }

    fn divide(
        &self,
        context: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        TextInputFormat.divide_ignoring_keys(context, split, count)
    }
}

/// [`TextInputFormat`] with each line's ending left on it, so that the values, one after another,
/// are the split's text.
#[derive(Clone, Copy, Debug, Default)]
pub struct VerbatimTextInputFormat;

impl InputFormat for VerbatimTextInputFormat {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        TextInputFormat.plan(context)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        TextReader::open(context, split, OffsetKeys::<true>::default())
    }

    fn divide(
        &self,
        context: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        TextInputFormat.divide(context, split, count)
    }
}

/// [`TextInputFormat`] with many small files, or blocks, packed into each split.
#[derive(Clone, Copy, Debug, Default)]
pub struct CombineTextInputFormat;

impl InputFormat for CombineTextInputFormat {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        Ok(planner(context)?.plan_combined()?)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        TextInputFormat.open(context, split)
    }

    fn divide(
        &self,
        context: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        TextInputFormat.divide(context, split, count)
    }

    fn divide_ignoring_keys(
        &self,
        context: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        TextInputFormat.divide_ignoring_keys(context, split, count)
    }
}

fn planner(context: &FormatContext) -> Result<Planner<'_>> {
    LineSettings::configured(&context.conf)?;
    Ok(Planner::new(&context.conf, &context.file_systems)
        .splittable(|path| smallest_piece(path).is_some()))
}

fn smallest_piece(path: &Path) -> Option<u64> {
    codec_of(path).map_or(Some(1), |codec| {
        codec.is_splittable().then_some(SMALLEST_BZIP2_PIECE)
    })
}

/// How a line becomes a key and a value.
trait Keys: Send + 'static {
    const TYPE: DataType;
    const KEEPS_ENDING: bool = false;

    fn record<'a>(&'a mut self, offset: u64, line: &'a [u8]) -> RawRecord<'a>;
}

#[derive(Default)]
struct OffsetKeys<const VERBATIM: bool>([u8; 8]);

impl<const VERBATIM: bool> Keys for OffsetKeys<VERBATIM> {
    const TYPE: DataType = DataType::LONG;
    const KEEPS_ENDING: bool = VERBATIM;

    #[inline(always)]
    fn record<'a>(&'a mut self, offset: u64, line: &'a [u8]) -> RawRecord<'a> {
        self.0 = stored_offset(offset);
        (&self.0, line)
    }
}

struct SeparatedKeys(Finder<'static>);

impl SeparatedKeys {
    fn configured(context: &FormatContext) -> Result<Self> {
        match separator::configured(&context.conf, keys::KEY_VALUE_SEPARATOR)?.as_str() {
            "" => Err(Error::setting(
                keys::KEY_VALUE_SEPARATOR,
                "is empty; unset it to cut lines at a tab",
            )),
            separator => Ok(Self(Finder::new(separator).into_owned())),
        }
    }
}

impl Keys for SeparatedKeys {
    const TYPE: DataType = DataType::TEXT;

    #[inline(always)]
    fn record<'a>(&'a mut self, _: u64, line: &'a [u8]) -> RawRecord<'a> {
        self.0.find(line).map_or((line, &[]), |end| {
            (&line[..end], &line[end + self.0.needle().len()..])
        })
    }
}

/// The lines of each file in a split, in turn.
struct TextReader<K> {
    lines: Lines,
    keys: K,
    source: SplitSource,
    later_files: std::vec::IntoIter<FileSplit>,
    file_systems: FileSystems,
    length: u64,
    /// Of the files before `source`.
    earlier_bytes: u64,
    earlier_skipped: u64,
}

impl<K: Keys> TextReader<K> {
    fn open(context: &FormatContext, split: &Split, keys: K) -> Result<Box<dyn RecordReader>> {
        let (first, later) = split
            .files()
            .split_first()
            .ok_or_else(|| Error::WrongSplit(split.to_string()))?;
        let (source, lines) = open_lines(
            &context.file_systems,
            first,
            &LineSettings::configured(&context.conf)?,
        )?;
        Ok(Box::new(Self {
            lines,
            keys,
            source,
            later_files: Vec::from(later).into_iter(),
            file_systems: context.file_systems.clone(),
            length: split.len(),
            earlier_bytes: 0,
            earlier_skipped: 0,
        }))
    }

    #[cold]
    fn open_next_file(&mut self) -> Result<bool> {
        let Some(file) = self.later_files.next() else {
            return Ok(false);
        };
        let next = open_lines(&self.file_systems, &file, self.lines.settings())?;
        (self.earlier_bytes, self.earlier_skipped) = (self.bytes_read(), self.skipped_lines());
        (self.source, self.lines) = next;
        Ok(true)
    }
}

pub(super) fn open_lines(
    file_systems: &FileSystems,
    split: &FileSplit,
    settings: &LineSettings,
) -> Result<(SplitSource, Lines)> {
    let source = SplitSource::open(file_systems, split)?;
    let lines = Lines::open(&source, settings).map_err(|error| source.error(None, error))?;
    Ok((source, lines))
}

impl<K: Keys> RecordReader for TextReader<K> {
    fn types(&self) -> (DataType, DataType) {
        (K::TYPE, DataType::TEXT)
    }

    fn next(&mut self) -> Result<Option<RawRecord<'_>>> {
        while !self
            .lines
            .advance()
            .map_err(|error| self.source.error(Some(self.lines.offset()), error))?
        {
            if !self.open_next_file()? {
                return Ok(None);
            }
        }
        let line = match K::KEEPS_ENDING {
            true => self.lines.record_with_ending(),
            false => self.lines.record(),
        };
        Ok(Some(self.keys.record(self.lines.offset(), line)))
    }

    fn next_lines(&mut self) -> &[u8] {
        // The other readers' values are not the bare lines.
        match K::TYPE == DataType::LONG && !K::KEEPS_ENDING {
            true => self.lines.take_plain(),
            false => &[],
        }
    }

    fn position(&self) -> Position {
        self.source.position(self.lines.offset())
    }

    fn progress(&self) -> f32 {
        fraction(self.bytes_read(), self.length)
    }

    fn bytes_read(&self) -> u64 {
        self.earlier_bytes + self.source.bytes_read()
    }

    fn skipped_lines(&self) -> u64 {
        self.earlier_skipped + self.lines.skipped()
    }
}
