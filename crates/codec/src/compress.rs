//! Compression of every codec behind one incremental interface.

use flate2::FlushCompress;
#[cfg(feature = "zstd")]
use zstd::stream::raw::{self, Operation};

use crate::{Codec, Error, blocks};

/// The room that a library is given for its next piece of output.
const OUTPUT_STEP: usize = 32 << 10;

/// Compresses buffer after buffer, keeping its tables between them.
pub struct Compressor {
    pub(crate) codec: Codec,
    pub(crate) level: i32,
    /// Made on first use, and again wherever a library cannot be reset.
    state: Option<Box<dyn Compress>>,
}

impl Compressor {
    /// A compressor at Hadoop's default level.
    pub fn new(codec: Codec) -> Self {
        let level = match codec {
            Codec::Deflate | Codec::Gzip => 6,
            Codec::Bzip2 => 9,
            Codec::Snappy | Codec::Lz4 => 0,
            Codec::Zstd => 3,
        };
        let state = None;
        Self {
            codec,
            level,
            state,
        }
    }

    /// A compressor at `level`: 0 to 9 for deflate and gzip, 1 to 9 for bzip2 (its block size in
    /// units of 100 kB) and up to 22 for zstd. Snappy and LZ4 have only level 0.
    pub fn with_level(codec: Codec, level: i32) -> Result<Self, Error> {
        let levels = match codec {
            Codec::Deflate | Codec::Gzip => 0..=9,
            Codec::Bzip2 => 1..=9,
            Codec::Snappy | Codec::Lz4 => 0..=0,
            Codec::Zstd => -(1 << 17)..=22,
        };
        if !levels.contains(&level) {
            return Err(Error::Level {
                codec,
                level,
                levels,
            });
        }
        Ok(Self {
            level,
            ..Self::new(codec)
        })
    }

    /// Another with the same codec and level.
    pub(crate) fn fresh(&self) -> Self {
        Self {
            state: None,
            ..*self
        }
    }

    /// Appends `input` to `output` as one whole stream.
    pub fn compress(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        self.feed(input, true, output)
    }

    /// Adds `input` to the current stream, and ends that stream if this is its `last` piece.
    pub(crate) fn feed(
        &mut self,
        mut input: &[u8],
        last: bool,
        output: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let mut state = match self.state.take() {
            Some(state) => state,
            None => self.start()?,
        };
        let failed = |reason| Error::library(self.codec, reason);
        while !input.is_empty() {
            input = &input[state.take(input, output).map_err(failed)?..];
        }
        while last && !state.end(output).map_err(failed)? {}
        if !last || state.reset() {
            self.state = Some(state);
        }
        Ok(())
    }

    fn start(&self) -> Result<Box<dyn Compress>, Error> {
        let level = self.level.unsigned_abs();
        Ok(match self.codec {
            Codec::Deflate => {
                Box::new(flate2::Compress::new(flate2::Compression::new(level), true))
            }
            Codec::Gzip => Box::new(flate2::Compress::new_gzip(
                flate2::Compression::new(level),
                15,
            )),
            Codec::Bzip2 => Box::new(bzip2::Compress::new(bzip2::Compression::new(level), 0)),
            Codec::Snappy => Box::new(blocks::Writer::snappy()),
            Codec::Lz4 => Box::new(blocks::Writer::lz4()),
            #[cfg(feature = "zstd")]
            Codec::Zstd => Box::new(
                zstd_encoder(self.level).map_err(|error| Error::library(self.codec, error))?,
            ),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => return Err(Error::ZstdDisabled),
        })
    }
}

/// A compression library's own error.
pub(crate) type LibraryError = Box<dyn std::error::Error>;

/// One library's compressor.
pub(crate) trait Compress: Send {
    /// Takes some of `input`, which is not empty, and appends whatever is ready to `output`.
    /// Returns how much it took.
    fn take(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<usize, LibraryError>;

    /// Appends more of the stream's end to `output`, and says whether that was all.
    fn end(&mut self, output: &mut Vec<u8>) -> Result<bool, LibraryError>;

    /// Prepares for another stream, or returns false if only a new compressor can.
    fn reset(&mut self) -> bool;
}

/// The libraries write only into a vector's spare capacity.
pub(crate) fn with_room(output: &mut Vec<u8>) -> &mut Vec<u8> {
    output.reserve(OUTPUT_STEP);
    output
}

impl Compress for flate2::Compress {
    fn take(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<usize, LibraryError> {
        let before = self.total_in();
        self.compress_vec(input, with_room(output), FlushCompress::None)?;
        Ok((self.total_in() - before) as usize)
    }

    fn end(&mut self, output: &mut Vec<u8>) -> Result<bool, LibraryError> {
        let status = self.compress_vec(&[], with_room(output), FlushCompress::Finish)?;
        Ok(status == flate2::Status::StreamEnd)
    }

    fn reset(&mut self) -> bool {
        flate2::Compress::reset(self);
        true
    }
}

impl Compress for bzip2::Compress {
    fn take(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<usize, LibraryError> {
        let before = self.total_in();
        self.compress_vec(input, with_room(output), bzip2::Action::Run)?;
        Ok((self.total_in() - before) as usize)
    }

    fn end(&mut self, output: &mut Vec<u8>) -> Result<bool, LibraryError> {
        let status = self.compress_vec(&[], with_room(output), bzip2::Action::Finish)?;
        Ok(status == bzip2::Status::StreamEnd)
    }

    fn reset(&mut self) -> bool {
        false
    }
}

#[cfg(feature = "zstd")]
fn zstd_encoder(level: i32) -> std::io::Result<raw::Encoder<'static>> {
    let mut encoder = raw::Encoder::new(level)?;
    encoder.set_parameter(raw::CParameter::ChecksumFlag(true))?;
    Ok(encoder)
}

#[cfg(feature = "zstd")]
impl Compress for raw::Encoder<'static> {
    fn take(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<usize, LibraryError> {
        let (mut source, filled) = (raw::InBuffer::around(input), output.len());
        self.run(
            &mut source,
            &mut raw::OutBuffer::around_pos(with_room(output), filled),
        )?;
        Ok(source.pos())
    }

    fn end(&mut self, output: &mut Vec<u8>) -> Result<bool, LibraryError> {
        let filled = output.len();
        Ok(self.finish(
            &mut raw::OutBuffer::around_pos(with_room(output), filled),
            true,
        )? == 0)
    }

    fn reset(&mut self) -> bool {
        self.reinit().is_ok()
    }
}
