//! The codec and level that a job's settings choose for its output.

use howdah_codec::{Codec, Compressor};
use howdah_conf::Configuration;

use crate::{Error, Result, keys};

/// Hadoop's names for zlib's levels, from 0.
const ZLIB_LEVELS: [&str; 10] = [
    "NO_COMPRESSION",
    "BEST_SPEED",
    "TWO",
    "THREE",
    "FOUR",
    "FIVE",
    "SIX",
    "SEVEN",
    "EIGHT",
    "BEST_COMPRESSION",
];

#[derive(Clone, Copy)]
pub(super) struct OutputCodec {
    pub(super) codec: Codec,
    /// Known to be one of the codec's.
    level: Option<i32>,
}

impl OutputCodec {
    /// `None` if the output is not compressed.
    pub(super) fn configured(conf: &Configuration, default: Codec) -> Result<Option<Self>> {
        if !conf.get_bool(keys::COMPRESS, false)? {
            return Ok(None);
        }
        let codec = conf
            .get(keys::COMPRESS_CODEC)?
            .map_or(Ok(default), |class| named(class.trim()))?;
        let level = match codec {
            Codec::Deflate | Codec::Gzip => zlib_level(conf)?,
            Codec::Bzip2 => Some(numbered_level(conf, codec, keys::BZIP2_BLOCK_SIZE, 9)?),
            Codec::Zstd => {
                // Fails now, rather than in the last task, if the program was built without it.
                codec.compress(b"", &mut Vec::new())?;
                Some(numbered_level(conf, codec, keys::ZSTD_LEVEL, 3)?)
            }
            Codec::Snappy | Codec::Lz4 => None,
        };
        Ok(Some(Self { codec, level }))
    }

    pub(super) fn compressor(self) -> Compressor {
        let tuned = self
            .level
            .and_then(|level| Compressor::with_level(self.codec, level).ok());
        tuned.unwrap_or_else(|| Compressor::new(self.codec))
    }
}

fn named(class: &str) -> Result<Codec> {
    Codec::for_class(class).ok_or_else(|| Error::UnknownClass {
        class: class.to_owned(),
        role: "a codec",
        known: Codec::ALL.map(Codec::class_name).join(", "),
    })
}

fn numbered_level(
    conf: &Configuration,
    codec: Codec,
    key: &'static str,
    default: i32,
) -> Result<i32> {
    let level = conf.get_i32(key, default)?;
    Compressor::with_level(codec, level)
        .map_err(|error| Error::setting(key, format!("is out of range: {error}")))?;
    Ok(level)
}

fn zlib_level(conf: &Configuration) -> Result<Option<i32>> {
    let name = conf.get(keys::ZLIB_LEVEL)?;
    let Some(name) = name
        .as_deref()
        .map(str::trim)
        .filter(|&name| name != "DEFAULT_COMPRESSION")
    else {
        return Ok(None);
    };
    let level = ZLIB_LEVELS
        .iter()
        .position(|&known| known == name)
        .ok_or_else(|| {
            Error::setting(
                keys::ZLIB_LEVEL,
                format!(
                    "is {name:?}, but must be DEFAULT_COMPRESSION or one of {}",
                    ZLIB_LEVELS.join(", ")
                ),
            )
        })?;
    Ok(Some(level as i32))
}
