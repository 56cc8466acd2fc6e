//! What a SequenceFile says about itself.

use std::collections::BTreeMap;
use std::io::{self, Read};

use howdah_codec::Codec;
use howdah_writable::{DataType, vint};

use super::{SyncMarker, wire};
use crate::window::Window;

const MAGIC: &[u8] = b"SEQ";
const FIRST_WITH_BLOCKS: u8 = 4;
const FIRST_WITH_CODEC: u8 = 5;
const VERSION: u8 = 6;

/// Class names and metadata together may take this much.
const MAX_HEADER_SIZE: u64 = 16 << 20;

/// What is compressed in a SequenceFile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    /// Nothing.
    None,
    /// Each value, alone.
    Record(Codec),
    /// Keys and values, many records at a time.
    Block(Codec),
}

impl Compression {
    /// The codec, if there is one.
    pub fn codec(self) -> Option<Codec> {
        match self {
            Self::None => None,
            Self::Record(codec) | Self::Block(codec) => Some(codec),
        }
    }
}

/// The header of a SequenceFile.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    /// The Java class of the keys.
    pub key_class: String,
    /// The Java class of the values.
    pub value_class: String,
    /// What is compressed, and how.
    pub compression: Compression,
    /// Whatever the writer chose to note.
    pub metadata: BTreeMap<String, String>,
}

impl Header {
    /// The header of a file of these types, with no metadata.
    pub fn new(key: DataType, value: DataType, compression: Compression) -> Self {
        Self {
            key_class: key.class_name().to_owned(),
            value_class: value.class_name().to_owned(),
            compression,
            metadata: BTreeMap::new(),
        }
    }

    /// The types of the key and value classes, where howdah knows them.
    pub(crate) fn known_types(&self) -> [Option<DataType>; 2] {
        [&self.key_class, &self.value_class].map(|class| DataType::for_class(class))
    }

    pub(super) fn read(window: &mut Window<impl Read>) -> io::Result<(Self, SyncMarker)> {
        if !window.fill_to(MAGIC.len())? || window.take(MAGIC.len()) != MAGIC {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is not a SequenceFile",
            ));
        }
        let [version] = wire::array(window)?;
        if !(FIRST_WITH_BLOCKS..=VERSION).contains(&version) {
            return Err(unsupported(format!("SequenceFile version {version}")));
        }
        let (key_class, value_class) = (read_text(window)?, read_text(window)?);
        let compression = match wire::array(window)? {
            [0, 0] => Compression::None,
            [1, 0] => Compression::Record(read_codec(window, version)?),
            [1, 1] => Compression::Block(read_codec(window, version)?),
            _ => return Err(wire::corrupt("the header names no kind of compression")),
        };
        let mut metadata = BTreeMap::new();
        if version == VERSION {
            for _ in 0..u32::from_be_bytes(wire::array(window)?) {
                metadata.insert(read_text(window)?, read_text(window)?);
            }
        }
        Ok((
            Self {
                key_class,
                value_class,
                compression,
                metadata,
            },
            wire::array(window)?,
        ))
    }

    pub(super) fn write(&self, sync: &SyncMarker, out: &mut Vec<u8>) {
        out.extend_from_slice(MAGIC);
        out.push(VERSION);
        vint::write_text(out, &self.key_class);
        vint::write_text(out, &self.value_class);
        out.push(u8::from(self.compression != Compression::None));
        out.push(u8::from(matches!(self.compression, Compression::Block(_))));
        if let Some(codec) = self.compression.codec() {
            vint::write_text(out, codec.class_name());
        }
        out.extend_from_slice(&(self.metadata.len() as u32).to_be_bytes());
        for (name, value) in &self.metadata {
            vint::write_text(out, name);
            vint::write_text(out, value);
        }
        out.extend_from_slice(sync);
    }
}

fn read_codec(window: &mut Window<impl Read>, version: u8) -> io::Result<Codec> {
    if version < FIRST_WITH_CODEC {
        return Ok(Codec::Deflate);
    }
    let class = read_text(window)?;
    Codec::for_class(&class).ok_or_else(|| unsupported(format!("the codec {class:?}")))
}

fn read_text(window: &mut Window<impl Read>) -> io::Result<String> {
    let length = wire::length(window)?;
    if window.position() + length as u64 > MAX_HEADER_SIZE {
        return Err(wire::corrupt(format_args!(
            "the header is over {MAX_HEADER_SIZE} bytes"
        )));
    }
    Ok(String::from_utf8_lossy(wire::bytes(window, length)?).into_owned())
}

fn unsupported(what: String) -> io::Error {
    io::Error::new(
        io::ErrorKind::Unsupported,
        format!("{what} is not supported"),
    )
}
