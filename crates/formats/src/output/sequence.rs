//! Records as a SequenceFile.

use howdah_codec::Codec;
use howdah_conf::Configuration;
use howdah_fs::Path;
use howdah_writable::DataType;

use super::compression::OutputCodec;
use super::file::{CountedFile, check_output_is_absent};
use super::{ChunkEncoder, OutputFormat, RecordWriter};
use crate::sequence::{Compression, DEFAULT_BLOCK_SIZE, Encoder, Header, Writer};
use crate::{Error, FormatContext, Result, keys};

/// Writes a [SequenceFile](crate::sequence), compressed by record or by block if the job asks.
#[derive(Clone, Copy, Debug, Default)]
pub struct SequenceFileOutputFormat;

impl OutputFormat for SequenceFileOutputFormat {
    fn check(&self, context: &FormatContext) -> Result<()> {
        Settings::configured(&context.conf)?;
        check_output_is_absent(context)
    }

    fn create(
        &self,
        context: &FormatContext,
        path: &Path,
        key: DataType,
        value: DataType,
    ) -> Result<Box<dyn RecordWriter>> {
        let Settings {
            compression,
            codec,
            block_size,
        } = Settings::configured(&context.conf)?;
        let header = Header::new(key, value, compression);
        let file = CountedFile::create(context, path)?;
        let writer = Writer::tuned(
            file,
            &header,
            codec.map(OutputCodec::compressor),
            block_size,
        )
        .with_types(key, value);
        Ok(Box::new(SequenceWriter {
            writer,
            codec,
            path: path.clone(),
        }))
    }
}

struct Settings {
    compression: Compression,
    codec: Option<OutputCodec>,
    block_size: usize,
}

impl Settings {
    fn configured(conf: &Configuration) -> Result<Self> {
        let codec = OutputCodec::configured(conf, Codec::Deflate)?;
        let kind = conf
            .get(keys::COMPRESS_TYPE)?
            .map(|kind| kind.trim().to_ascii_uppercase());
        let compression = match (codec, kind.as_deref().unwrap_or("RECORD")) {
            (None, _) | (_, "NONE") => Compression::None,
            (Some(chosen), "RECORD") => Compression::Record(chosen.codec),
            (Some(chosen), "BLOCK") => Compression::Block(chosen.codec),
            (_, kind) => {
                return Err(Error::setting(
                    keys::COMPRESS_TYPE,
                    format!("is {kind:?}, but must be NONE, RECORD or BLOCK"),
                ));
            }
        };
        let block_size = conf
            .get_i32(keys::SEQUENCE_BLOCK_SIZE, DEFAULT_BLOCK_SIZE as i32)?
            .max(0) as usize;
        Ok(Self {
            compression,
            codec: codec.filter(|_| compression != Compression::None),
            block_size,
        })
    }
}

struct SequenceWriter {
    writer: Writer<CountedFile>,
    codec: Option<OutputCodec>,
    path: Path,
}

impl RecordWriter for SequenceWriter {
    fn write(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.writer
            .append(key, value)
            .map_err(|error| Error::write(&self.path, error))
    }

    fn chunk_encoder(&self) -> Option<Box<dyn ChunkEncoder>> {
        let encoder = self.writer.fork(self.codec.map(OutputCodec::compressor));
        Some(Box::new(SequenceEncoder {
            encoder,
            path: self.path.clone(),
        }))
    }

    fn write_chunk(&mut self, chunk: &[u8]) -> Result<()> {
        self.writer
            .append_encoded(chunk)
            .map_err(|error| Error::write(&self.path, error))
    }

    fn close(self: Box<Self>) -> Result<u64> {
        self.writer
            .finish()
            .map_err(|error| Error::write(&self.path, error))?
            .close()
    }
}

struct SequenceEncoder {
    encoder: Encoder,
    path: Path,
}

impl ChunkEncoder for SequenceEncoder {
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<()> {
        self.encoder
            .record(key, value, chunk)
            .map_err(|error| Error::write(&self.path, error))
    }

    fn finish(&mut self, chunk: &mut Vec<u8>) -> Result<()> {
        self.encoder
            .flush(chunk)
            .map_err(|error| Error::write(&self.path, error))
    }
}
