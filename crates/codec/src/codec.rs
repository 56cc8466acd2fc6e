use std::fmt;
use std::io::{Read, Write};

use crate::{Compressor, Decoder, Decompressor, Encoder, Error, bzip2_blocks};

/// One of Hadoop's compression formats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Codec {
    /// Hadoop's `DefaultCodec`: a zlib stream.
    Deflate,
    /// gzip.
    Gzip,
    /// bzip2, the only format that can be split.
    Bzip2,
    /// Raw Snappy in Hadoop's length-prefixed blocks; not Snappy's own frame format.
    Snappy,
    /// Raw LZ4 in Hadoop's length-prefixed blocks; not the format of the `lz4` command.
    Lz4,
    /// Zstandard frames. Needs the `zstd` feature.
    Zstd,
}

impl Codec {
    /// Every codec.
    pub const ALL: [Self; 6] = [
        Self::Deflate,
        Self::Gzip,
        Self::Bzip2,
        Self::Snappy,
        Self::Lz4,
        Self::Zstd,
    ];

    /// The codec whose extension ends `path`. As in Hadoop 3.5, the extension's case is ignored.
    pub fn for_path(path: impl AsRef<[u8]>) -> Option<Self> {
        let path = path.as_ref();
        let extension = &path[path.iter().rposition(|&byte| byte == b'.')?..];
        let matches = |codec: &Self| extension.eq_ignore_ascii_case(codec.extension().as_bytes());
        Self::ALL.into_iter().find(matches)
    }

    /// The codec that Hadoop's fully qualified class `name` implements.
    pub fn for_class(name: &str) -> Option<Self> {
        if name == "org.apache.hadoop.io.compress.DeflateCodec" {
            return Some(Self::Deflate);
        }
        let matches = |codec: &Self| codec.class_name() == name;
        Self::ALL.into_iter().find(matches)
    }

    /// The codec whose signature opens `head`, the first ten or more bytes of a file.
    ///
    /// Only gzip, bzip2 and zstd have signatures that text cannot be mistaken for.
    pub fn for_signature(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 0x08, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => bzip2_blocks::opens_stream(head).then_some(Self::Bzip2),
        }
    }

    /// The file name extension, with its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Deflate => ".deflate",
            Self::Gzip => ".gz",
            Self::Bzip2 => ".bz2",
            Self::Snappy => ".snappy",
            Self::Lz4 => ".lz4",
            Self::Zstd => ".zst",
        }
    }

    /// The fully qualified name of Hadoop's class.
    pub fn class_name(self) -> &'static str {
        match self {
            Self::Deflate => "org.apache.hadoop.io.compress.DefaultCodec",
            Self::Gzip => "org.apache.hadoop.io.compress.GzipCodec",
            Self::Bzip2 => "org.apache.hadoop.io.compress.BZip2Codec",
            Self::Snappy => "org.apache.hadoop.io.compress.SnappyCodec",
            Self::Lz4 => "org.apache.hadoop.io.compress.Lz4Codec",
            Self::Zstd => "org.apache.hadoop.io.compress.ZStandardCodec",
        }
    }

    /// Whether reading can start in the middle of a file, with [`Bzip2Blocks`](crate::Bzip2Blocks).
    pub fn is_splittable(self) -> bool {
        self == Self::Bzip2
    }

    /// Decompresses `input` as it is read. `input` needs no buffering.
    pub fn reader<R: Read>(self, input: R) -> Decoder<R> {
        Decoder::new(self, input)
    }

    /// Compresses into `output` at Hadoop's default level. Neither side needs buffering.
    pub fn writer<W: Write>(self, output: W) -> Encoder<W> {
        Encoder::new(Compressor::new(self), output)
    }

    /// Appends `input` to `output` as one whole stream. A [`Compressor`] is cheaper for many buffers.
    pub fn compress(self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        Compressor::new(self).compress(input, output)
    }

    /// Appends what `input` holds to `output`, failing if that is more than `limit` bytes.
    /// A [`Decompressor`] is cheaper for many buffers.
    pub fn decompress(self, input: &[u8], output: &mut Vec<u8>, limit: usize) -> Result<(), Error> {
        Decompressor::new(self).decompress(input, output, limit)
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Deflate => "deflate",
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Snappy => "Snappy",
            Self::Lz4 => "LZ4",
            Self::Zstd => "zstd",
        })
    }
}
