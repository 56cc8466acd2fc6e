//! Hadoop's SequenceFile, on any [`Read`](std::io::Read) or [`Write`](std::io::Write).
//!
//! Records go in and come out in their stored forms (see `howdah_writable`), or as the raw bytes of
//! their Writables, which works for any class.
//!
//! ```
//! use howdah_codec::Codec;
//! use howdah_formats::sequence::{Compression, Header, Reader, Writer};
//! use howdah_writable::DataType;
//!
//! let header = Header::new(DataType::TEXT, DataType::BYTES, Compression::Block(Codec::Snappy));
//! let mut writer = Writer::new(Vec::new(), &header);
//! writer.append(b"logo.png", b"\x89PNG")?;
//! let file = writer.finish()?;
//!
//! let mut reader = Reader::new(&file[..])?;
//! assert_eq!(reader.header().key_class, "org.apache.hadoop.io.Text");
//! assert_eq!(reader.next_record()?, Some((&b"logo.png"[..], &b"\x89PNG"[..])));
//! assert_eq!(reader.next_record()?, None);
//! # Ok::<(), std::io::Error>(())
//! ```

mod encoder;
mod header;
mod reader;
mod wire;
mod writer;

pub(crate) use encoder::Encoder;
pub use header::{Compression, Header};
pub use reader::Reader;
pub use writer::Writer;

/// The usual distance between sync marks, and so the smallest split worth planning.
pub(crate) const SYNC_INTERVAL: usize = 100 << 10;

/// The key and value bytes that make a block full, unless configured.
pub(crate) const DEFAULT_BLOCK_SIZE: usize = 1_000_000;

/// Stands in place of a record's length to announce the file's sync marker.
const SYNC_ESCAPE: [u8; 4] = [0xff; 4];

/// Random bytes, chosen for each file, from which a reader can find its way in mid-file.
type SyncMarker = [u8; 16];
