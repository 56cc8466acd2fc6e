//! Hadoop's partitioners, giving each key to the reducer that Hadoop would.

use std::borrow::Cow;

use howdah_conf::Configuration;
use howdah_writable::{DataType, hash_partition};

use super::KeyFields;
use crate::classes;
use crate::error::Result;
use crate::protocol::Splitter;
use crate::settings;

const OPTIONS: &str = "mapreduce.partition.keypartitioner.options";
const LEADING_FIELDS: &str = "num.key.fields.for.partition";

pub(crate) enum Partitioner {
    /// `HashPartitioner`.
    Hash(DataType),
    /// `KeyFieldBasedPartitioner` with options.
    Fields(KeyFields),
    /// `KeyFieldBasedPartitioner` with none, which hashes the key as a Java string.
    WholeString,
    /// `BinaryPartitioner`: the bytes between two offsets. Negative ones count from the end.
    Bytes { first: i32, last: i32 },
}

impl Partitioner {
    /// `None` is `TotalOrderPartitioner`, which the engine has. `splitter` is the one that makes
    /// the keys, if they come from lines.
    pub(crate) fn new(
        conf: &Configuration,
        key: DataType,
        splitter: Option<&Splitter>,
    ) -> Result<Option<Partitioner>> {
        let class = classes::configured(conf, settings::PARTITIONER_CLASS, classes::PARTITIONERS)?;
        let options = match conf.get_i32(LEADING_FIELDS, 0)? {
            ..=0 => settings::text(conf, OPTIONS)?,
            count => Some(format!("-k1,{count}")),
        };
        Ok(Some(match (class, options) {
            (Some(classes::Partitioner::TotalOrder), _) => return Ok(None),
            (Some(classes::Partitioner::Hash), _) | (None, None) => Partitioner::Hash(key),
            (Some(classes::Partitioner::Binary), _) => Partitioner::Bytes {
                first: conf.get_i32("mapreduce.partition.binarypartitioner.left.offset", 0)?,
                last: conf.get_i32("mapreduce.partition.binarypartitioner.right.offset", -1)?,
            },
            (_, Some(options)) => {
                Partitioner::Fields(KeyFields::parse(conf, OPTIONS, &options, splitter)?)
            }
            (Some(classes::Partitioner::KeyFields), None) => Partitioner::WholeString,
        }))
    }

    /// Whether it reads keys as text.
    pub(crate) fn needs_text(&self) -> bool {
        matches!(self, Partitioner::Fields(_) | Partitioner::WholeString)
    }

    #[inline]
    pub(crate) fn partition(&self, key: &[u8], partitions: u32) -> u32 {
        let step = |hash: i32, unit: i32| hash.wrapping_mul(31).wrapping_add(unit);
        let hash = match self {
            Partitioner::Hash(data_type) => data_type.hash_code(key),
            Partitioner::Fields(fields) => {
                // Hadoop goes through a string here, which replaces bytes that are not UTF-8.
                let key = match key.is_ascii() {
                    true => Cow::Borrowed(key),
                    false => String::from_utf8_lossy(key)
                        .into_owned()
                        .into_bytes()
                        .into(),
                };
                let chosen = fields
                    .specs
                    .iter()
                    .filter_map(|spec| spec.select(&key, &fields.separator));
                chosen
                    .flatten()
                    .map(|&byte| i32::from(byte as i8))
                    .fold(0, step)
            }
            Partitioner::WholeString => String::from_utf8_lossy(key)
                .encode_utf16()
                .map(i32::from)
                .fold(0, step),
            Partitioner::Bytes { first, last } => {
                let index =
                    |offset: i32| i64::from(offset).rem_euclid(key.len().max(1) as i64) as usize;
                DataType::BYTES.hash_code(key.get(index(*first)..=index(*last)).unwrap_or_default())
            }
        };
        hash_partition(hash, partitions)
    }
}
