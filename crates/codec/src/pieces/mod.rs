//! One file, compressed in pieces on many threads.
//!
//! Common readers of gzip, zlib and bzip2 stop without a word after the first stream, so pieces in
//! those formats are joined into a single one. In the others, whole streams follow each other.

mod bzip2;
mod deflate;

use std::io::{self, Write};

use crate::{Codec, Compressor, Error, blocks};

/// Compresses pieces for a [`PieceWriter`], on any thread.
pub struct PieceCompressor {
    streams: Compressor,
    deflater: Option<flate2::Compress>,
}

impl PieceCompressor {
    /// Appends `input` to `output` as a piece, which only the writer that made this can use.
    pub fn compress(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        let (codec, level) = (self.streams.codec, self.streams.level.unsigned_abs());
        match codec {
            Codec::Deflate | Codec::Gzip => {
                let new = || flate2::Compress::new(flate2::Compression::new(level), false);
                deflate::compress(codec, self.deflater.get_or_insert_with(new), input, output)
            }
            Codec::Bzip2 => bzip2::compress(&mut self.streams, input, output),
            Codec::Snappy | Codec::Lz4 | Codec::Zstd => self.streams.compress(input, output),
        }
    }

    /// Past this, a longer piece compresses little better.
    fn good_len(&self) -> usize {
        match self.streams.codec {
            Codec::Deflate | Codec::Gzip => 512 << 10,
            Codec::Bzip2 => bzip2::block_len(self.streams.level),
            Codec::Snappy | Codec::Lz4 => blocks::BLOCK_SIZE,
            Codec::Zstd => 4 << 20,
        }
    }
}

/// What makes one file of a format's pieces.
trait Joint: Send {
    /// Appends to `output` what `piece` adds to the file. `None` if it is not a piece.
    fn join(&mut self, piece: &[u8], output: &mut Vec<u8>) -> Option<()>;

    /// Appends the end of the file.
    fn end(&mut self, output: &mut Vec<u8>);
}

/// A writer that compresses, and that also takes pieces compressed elsewhere.
///
/// ```
/// use std::io::{Read, Write};
/// use howdah_codec::{Codec, Compressor, PieceWriter};
///
/// let mut writer = PieceWriter::new(Compressor::new(Codec::Bzip2), Vec::new());
/// let (mut compressor, mut piece) = (writer.compressor(), Vec::new());
/// compressor.compress(b"not to be", &mut piece)?;
/// writer.write_all(b"to be or ")?;
/// writer.write_piece(&piece)?;
///
/// let mut text = String::new();
/// Codec::Bzip2.reader(&writer.finish()?[..]).read_to_string(&mut text)?;
/// assert_eq!(text, "to be or not to be");
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use = "the file is whole only after `finish`"]
pub struct PieceWriter<W> {
    output: W,
    own: PieceCompressor,
    /// `None` where pieces are whole streams.
    joint: Option<Box<dyn Joint>>,
    is_empty: bool,
    plain: Vec<u8>,
    /// Joined, and not yet written. It starts as the file's header.
    joined: Vec<u8>,
}

impl<W: Write> PieceWriter<W> {
    /// Writes to `output` with the codec and level of `compressor`.
    pub fn new(compressor: Compressor, output: W) -> Self {
        let mut joined = Vec::new();
        let joint: Option<Box<dyn Joint>> = match compressor.codec {
            codec @ (Codec::Deflate | Codec::Gzip) => {
                Some(Box::new(deflate::Stream::start(codec, &mut joined)))
            }
            Codec::Bzip2 => Some(Box::new(bzip2::Stream::start(
                compressor.level,
                &mut joined,
            ))),
            Codec::Snappy | Codec::Lz4 | Codec::Zstd => None,
        };
        Self {
            output,
            own: PieceCompressor {
                streams: compressor,
                deflater: None,
            },
            joint,
            is_empty: true,
            plain: Vec::new(),
            joined,
        }
    }

    /// A new compressor of pieces for this writer.
    pub fn compressor(&self) -> PieceCompressor {
        PieceCompressor {
            streams: self.own.streams.fresh(),
            deflater: None,
        }
    }

    /// Adds a piece, after all that was written before.
    pub fn write_piece(&mut self, piece: &[u8]) -> io::Result<()> {
        if !self.plain.is_empty() {
            self.compress_plain()?;
        }
        self.is_empty = false;
        let Some(joint) = &mut self.joint else {
            return self.output.write_all(piece);
        };
        let not_a_piece = || Error::corrupt(self.own.streams.codec, "a piece is damaged");
        joint
            .join(piece, &mut self.joined)
            .ok_or_else(not_a_piece)?;
        self.output.write_all(&self.joined)?;
        self.joined.clear();
        Ok(())
    }

    /// Ends the file and gives back the output, without flushing it.
    pub fn finish(mut self) -> io::Result<W> {
        // Even no text is a stream, so that the file is valid in its format.
        if self.is_empty || !self.plain.is_empty() {
            self.compress_plain()?;
        }
        if let Some(joint) = &mut self.joint {
            joint.end(&mut self.joined);
        }
        self.output.write_all(&self.joined)?;
        Ok(self.output)
    }

    fn compress_plain(&mut self) -> io::Result<()> {
        let mut piece = Vec::new();
        self.own.compress(&self.plain, &mut piece)?;
        self.plain.clear();
        self.write_piece(&piece)
    }
}

impl<W: Write> Write for PieceWriter<W> {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        if self.plain.len() == self.own.good_len() {
            self.compress_plain()?;
        }
        let taken = input.len().min(self.own.good_len() - self.plain.len());
        self.plain.extend_from_slice(&input[..taken]);
        Ok(taken)
    }

    /// Does not force out a piece that is still filling.
    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
