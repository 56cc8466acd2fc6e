//! Decompression of every codec behind one incremental interface.

use crate::compress::LibraryError;
use crate::{Codec, Error, blocks};

/// Decompresses buffer after buffer, keeping its tables between them.
pub struct Decompressor {
    codec: Codec,
    /// Made on first use, and again wherever a library cannot be reset.
    state: Option<Box<dyn Decompress>>,
    /// Whether the input may stop here.
    at_end: bool,
}

impl Decompressor {
    /// A decompressor for `codec`.
    pub fn new(codec: Codec) -> Self {
        let at_end = may_be_empty(codec);
        Self {
            codec,
            state: None,
            at_end,
        }
    }

    /// Appends what `input`, one or more whole streams, holds to `output`.
    ///
    /// Fails, leaving `output` as it was, if that is more than `limit` bytes.
    pub fn decompress(
        &mut self,
        input: &[u8],
        output: &mut Vec<u8>,
        limit: usize,
    ) -> Result<(), Error> {
        let start = output.len();
        self.at_end = may_be_empty(self.codec);
        let result = self.append(input, output, limit);
        if result.is_err() {
            output.truncate(start);
            self.state = None;
        }
        result
    }

    fn append(
        &mut self,
        mut input: &[u8],
        output: &mut Vec<u8>,
        limit: usize,
    ) -> Result<(), Error> {
        let start = output.len();
        let mut room = input.len().saturating_mul(3).max(64);
        let mut produced = 0;
        loop {
            if start + produced == output.len() {
                // One byte past the limit tells "exactly full" from "too large".
                room = room.max(produced).min((limit - produced).saturating_add(1));
                output.resize(output.len() + room, 0);
            }
            let step = self.step(input, &mut output[start + produced..])?;
            input = &input[step.read..];
            produced += step.written;
            if produced > limit {
                return Err(Error::TooLarge {
                    codec: self.codec,
                    limit,
                });
            }
            if step.ended {
                output.truncate(start + produced);
                return Ok(());
            }
        }
    }

    /// Makes some progress. An empty `input` is the end of the input, and `output` is not empty.
    /// [`Step::ended`] says that everything has been delivered.
    pub(crate) fn step(&mut self, input: &[u8], output: &mut [u8]) -> Result<Step, Error> {
        let codec = self.codec;
        if input.is_empty() && self.at_end {
            return Ok(Step {
                read: 0,
                written: 0,
                ended: true,
            });
        }
        let state = match &mut self.state {
            Some(state) => state,
            None => self.state.insert(start(codec)?),
        };
        let step = state.step(input, output).map_err(|reason| {
            reason
                .downcast()
                .map_or_else(|other| Error::corrupt(codec, other), |ours| *ours)
        })?;
        self.at_end = step.ended;
        if step.ended && !state.reset() {
            self.state = None;
        }
        match step {
            Step {
                read: 0,
                written: 0,
                ended: false,
            } if input.is_empty() => Err(Error::Truncated(codec)),
            Step {
                read: 0,
                written: 0,
                ended: false,
            } => Err(Error::corrupt(codec, "decoding makes no progress")),
            _ => Ok(Step {
                ended: false,
                ..step
            }),
        }
    }
}

/// Hadoop's block framing has no header, so no bytes at all are a valid stream.
fn may_be_empty(codec: Codec) -> bool {
    matches!(codec, Codec::Snappy | Codec::Lz4)
}

fn start(codec: Codec) -> Result<Box<dyn Decompress>, Error> {
    Ok(match codec {
        Codec::Deflate => Box::new(Inflate {
            inner: flate2::Decompress::new(true),
            gzip: false,
        }),
        Codec::Gzip => Box::new(Inflate {
            inner: flate2::Decompress::new_gzip(15),
            gzip: true,
        }),
        Codec::Bzip2 => Box::new(bzip2::Decompress::new(false)),
        Codec::Snappy => Box::new(blocks::Reader::snappy()),
        Codec::Lz4 => Box::new(blocks::Reader::lz4()),
        #[cfg(feature = "zstd")]
        Codec::Zstd => Box::new(
            zstd::stream::raw::Decoder::new().map_err(|error| Error::library(codec, error))?,
        ),
        #[cfg(not(feature = "zstd"))]
        Codec::Zstd => return Err(Error::ZstdDisabled),
    })
}

/// What one call to a decompressor did.
pub(crate) struct Step {
    pub(crate) read: usize,
    pub(crate) written: usize,
    pub(crate) ended: bool,
}

/// One library's decompressor.
pub(crate) trait Decompress: Send {
    /// Takes some of `input` and fills some of `output`, stopping at the end of a stream.
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Result<Step, LibraryError>;

    /// Prepares for another stream, or returns false if only a new decompressor can.
    fn reset(&mut self) -> bool;
}

struct Inflate {
    inner: flate2::Decompress,
    gzip: bool,
}

impl Decompress for Inflate {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Result<Step, LibraryError> {
        let inner = &mut self.inner;
        let (read, written) = (inner.total_in(), inner.total_out());
        let status = inner.decompress(input, output, flate2::FlushDecompress::None)?;
        Ok(Step {
            read: (inner.total_in() - read) as usize,
            written: (inner.total_out() - written) as usize,
            ended: status == flate2::Status::StreamEnd,
        })
    }

    fn reset(&mut self) -> bool {
        // flate2 can reset only to zlib or raw framing.
        self.inner.reset(true);
        !self.gzip
    }
}

/// The bzip2 library reports a failed allocation as a kind of success.
pub(crate) fn check_memory(status: bzip2::Status) -> Result<(), Error> {
    match status {
        bzip2::Status::MemNeeded => Err(Error::library(Codec::Bzip2, "out of memory")),
        _ => Ok(()),
    }
}

impl Decompress for bzip2::Decompress {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Result<Step, LibraryError> {
        let (read, written) = (self.total_in(), self.total_out());
        let status = self.decompress(input, output)?;
        check_memory(status)?;
        Ok(Step {
            read: (self.total_in() - read) as usize,
            written: (self.total_out() - written) as usize,
            ended: status == bzip2::Status::StreamEnd,
        })
    }

    fn reset(&mut self) -> bool {
        false
    }
}

#[cfg(feature = "zstd")]
impl Decompress for zstd::stream::raw::Decoder<'static> {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Result<Step, LibraryError> {
        let status = zstd::stream::raw::Operation::run_on_buffers(self, input, output)?;
        Ok(Step {
            read: status.bytes_read,
            written: status.bytes_written,
            ended: status.remaining == 0,
        })
    }

    fn reset(&mut self) -> bool {
        true
    }
}
