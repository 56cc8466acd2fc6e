//! Compression in Hadoop's framings: what Hadoop's codecs write, this crate reads, and the reverse.
//!
//! A [`Codec`] names a format and is found from a file name or a Hadoop class name. It gives a
//! [`Decoder`] or an [`Encoder`] for a stream, and a reusable [`Compressor`] or [`Decompressor`] for
//! whole buffers. [`Bzip2Blocks`] reads a bzip2 file from the middle, for splits, and a
//! [`PieceWriter`] lets many threads compress one file.
//!
//! ```
//! use std::io::{Read, Write};
//! use howdah_codec::Codec;
//!
//! let codec = Codec::for_path("logs/part-r-00000.snappy").unwrap();
//! let mut encoder = codec.writer(Vec::new());
//! encoder.write_all(b"to be or not to be\n")?;
//! let file = encoder.finish()?;
//!
//! let mut text = String::new();
//! codec.reader(&file[..]).read_to_string(&mut text)?;
//! assert_eq!(text, "to be or not to be\n");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # Damaged input
//!
//! Streams laid end to end read as one. Input that stops early, fails its checksum or has anything
//! else after it is an [`Error`]. Memory never follows a length that the input merely declares, except
//! for a zstd frame's window, which may be up to 128 MiB.
//! Hadoop's Snappy and LZ4 framing has no checksum and no end mark, so there a changed literal, or a
//! cut exactly between two blocks, cannot be seen.
//!
//! # Features
//!
//! `zstd` builds the Zstandard library, which needs a C compiler. Without it [`Codec::Zstd`] is still
//! recognised, and using it gives [`Error::ZstdDisabled`].

mod blocks;
mod bzip2_blocks;
mod codec;
mod compress;
mod decompress;
mod error;
mod pieces;
mod stream;

pub use bzip2_blocks::{Bzip2Blocks, bzip2_may_start_with};
pub use codec::Codec;
pub use compress::Compressor;
pub use decompress::Decompressor;
pub use error::Error;
pub use pieces::{PieceCompressor, PieceWriter};
pub use stream::{Decoder, Encoder};
