//! An output format of one's own: each key and value as they are, with nothing between records.

use std::io::{BufWriter, Write};

use howdah::formats::{
    ChunkEncoder, Error, FormatContext, OutputFormat, RecordWriter, Result, TextOutputFormat,
};
use howdah::fs::{FileSystemExt, OutputFile, Path};
use howdah::writable::DataType;

pub(super) struct RowOutputFormat;

impl OutputFormat for RowOutputFormat {
    fn check(&self, context: &FormatContext) -> Result<()> {
        TextOutputFormat.check(context)
    }

    fn create(
        &self,
        context: &FormatContext,
        path: &Path,
        _: DataType,
        _: DataType,
    ) -> Result<Box<dyn RecordWriter>> {
        let file =
            BufWriter::with_capacity(256 << 10, context.file_systems.get(path)?.create(path)?);
        Ok(Box::new(RowWriter {
            path: path.clone(),
            file,
            written: 0,
        }))
    }
}

struct RowWriter {
    path: Path,
    file: BufWriter<Box<dyn OutputFile>>,
    written: u64,
}

impl RecordWriter for RowWriter {
    fn write(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.write_chunk(key).and_then(|()| self.write_chunk(value))
    }

    /// Offering this lets every core format the output of one reducer.
    fn chunk_encoder(&self) -> Option<Box<dyn ChunkEncoder>> {
        Some(Box::new(RowOutputFormat))
    }

    fn write_chunk(&mut self, chunk: &[u8]) -> Result<()> {
        self.written += chunk.len() as u64;
        self.file.write_all(chunk).map_err(|source| Error::Write {
            path: self.path.clone(),
            source,
        })
    }

    fn close(self: Box<Self>) -> Result<u64> {
        let RowWriter {
            path,
            file,
            written,
        } = *self;
        let file = file.into_inner().map_err(|error| Error::Write {
            path,
            source: error.into_error(),
        })?;
        file.close()?;
        Ok(written)
    }
}

impl ChunkEncoder for RowOutputFormat {
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<()> {
        chunk.extend_from_slice(key);
        chunk.extend_from_slice(value);
        Ok(())
    }

    fn finish(&mut self, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}
