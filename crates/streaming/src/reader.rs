//! The input formats that come with Streaming.

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_formats::keys::{OLD_INPUT_FORMAT, RECORD_DELIMITER};
use howdah_formats::{
    FormatContext, InputFormat, KeyValueTextInputFormat, Position, RawRecord, RecordReader,
    SequenceFileInputFormat, TextInputFormat,
};
use howdah_splits::{Split, SplitPlan};
use howdah_writable::DataType;
use memchr::memmem;

use crate::classes;
use crate::error::{Error, Result};
use crate::settings::READER_PREFIX;

/// The job's input format, if it is one of these.
pub(crate) fn configured(conf: &Configuration) -> Result<Option<Arc<dyn InputFormat>>> {
    let format = conf.get_trimmed(OLD_INPUT_FORMAT)?.unwrap_or_default();
    if classes::find(&[("streaming.AutoInputFormat", ())], &format).is_some() {
        return Ok(Some(Arc::new(AutoInputFormat)));
    }
    let setting = |name| format!("{READER_PREFIX}{name}");
    let Some(reader) = classes::configured(conf, &setting("class"), classes::READERS)? else {
        return Ok(None);
    };
    if reader == classes::Reader::Lines {
        return Ok(Some(Arc::new(KeyValueTextInputFormat)));
    }
    if conf.get_bool(&setting("slowmatch"), false)? {
        let problem =
            "marks are matched as plain text, not as regular expressions, and inside CDATA too";
        return Err(Error::setting(&setting("slowmatch"), true, problem));
    }
    let mark = |name| {
        let mark = conf.get(&setting(name))?.filter(|mark| !mark.is_empty());
        mark.ok_or_else(|| {
            Error::Usage(format!(
                "-inputreader StreamXmlRecordReader needs ,{name}=TEXT"
            ))
        })
    };
    Ok(Some(Arc::new(Marks {
        begin: mark("begin")?,
        end: mark("end")?,
    })))
}

/// Reads each file as a SequenceFile if it starts as one, and otherwise as text.
pub(crate) struct AutoInputFormat;

impl InputFormat for AutoInputFormat {
    fn plan(&self, context: &FormatContext) -> howdah_formats::Result<SplitPlan> {
        TextInputFormat.plan(context)
    }

    fn open(
        &self,
        context: &FormatContext,
        split: &Split,
    ) -> howdah_formats::Result<Box<dyn RecordReader>> {
        let mut start = [u8::MAX; 4];
        if let Some(file) = howdah_formats::file_split(split) {
            context
                .file_systems
                .get(&file.path)?
                .open(&file.path)?
                .read_at(0, &mut start)?;
        }
        match start {
            // The version tells it from text that starts with the same letters.
            [b'S', b'E', b'Q', ..=6] => SequenceFileInputFormat::Typed.open(context, split),
            _ => TextInputFormat.open(context, split),
        }
    }
}

/// `StreamXmlRecordReader`: a record is the text from a begin mark to an end mark. It reads text
/// that is delimited by the begin mark, which leaves splits and codecs to that format.
#[derive(Clone)]
struct Marks {
    begin: String,
    end: String,
}

impl Marks {
    fn delimited(&self, context: &FormatContext) -> FormatContext {
        let mut context = context.clone();
        context.conf.set(RECORD_DELIMITER, &self.begin);
        context
    }
}

impl InputFormat for Marks {
    fn plan(&self, context: &FormatContext) -> howdah_formats::Result<SplitPlan> {
        TextInputFormat.plan(&self.delimited(context))
    }

    fn open(
        &self,
        context: &FormatContext,
        split: &Split,
    ) -> howdah_formats::Result<Box<dyn RecordReader>> {
        Ok(Box::new(MarkedReader {
            pieces: TextInputFormat.open(&self.delimited(context), split)?,
            marks: self.clone(),
            in_preamble: howdah_formats::file_split(split).is_some_and(|file| file.start == 0),
            record: Vec::new(),
        }))
    }
}

struct MarkedReader {
    /// The text after each begin mark, up to the next.
    pieces: Box<dyn RecordReader>,
    marks: Marks,
    /// The first piece of a file comes before any mark.
    in_preamble: bool,
    record: Vec<u8>,
}

impl RecordReader for MarkedReader {
    fn types(&self) -> (DataType, DataType) {
        (DataType::TEXT, DataType::TEXT)
    }

    fn next(&mut self) -> howdah_formats::Result<Option<RawRecord<'_>>> {
        let (begin, end) = (self.marks.begin.as_bytes(), self.marks.end.as_bytes());
        if std::mem::take(&mut self.in_preamble) {
            self.pieces.next()?;
        }
        self.record.clear();
        while let Some((_, piece)) = self.pieces.next()? {
            let from = self.record.len().saturating_sub(end.len()).max(begin.len());
            self.record.extend_from_slice(begin);
            self.record.extend_from_slice(piece);
            if let Some(at) = memmem::find(&self.record[from..], end) {
                return Ok(Some((&self.record[..from + at + end.len()], &[])));
            }
        }
        if self.record.is_empty() {
            return Ok(None);
        }
        Err(howdah_formats::Error::other(format!(
            "{}: a record has no `{}`. Either the file is cut short, or records nest across the edge of a \
             split; then set mapreduce.input.fileinputformat.split.minsize above the file's size",
            self.position(),
            self.marks.end
        )))
    }

    fn position(&self) -> Position {
        self.pieces.position()
    }

    fn progress(&self) -> f32 {
        self.pieces.progress()
    }

    fn bytes_read(&self) -> u64 {
        self.pieces.bytes_read()
    }
}
