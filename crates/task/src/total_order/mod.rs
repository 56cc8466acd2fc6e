//! Total order: each reducer gets a range of keys. The submitter chooses the keys between the
//! ranges and leaves them in the configuration, where every task finds the same ones.

mod sample;

pub(crate) use sample::MAX_KEY_LEN as MAX_SAMPLED_LEN;

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_conf::Configuration;
use howdah_formats::{FormatContext, sequence};
use howdah_fs::{FileReader, Path};
use howdah_writable::DataType;

use crate::{Definition, Partitioning, RawPartitioner, Result, settings};

const POINTS: &str = "howdah.partition.points";
const PARTITION_FILE: &str = "mapreduce.totalorderpartitioner.path";

/// Whether the job partitions by range. A job with no rule of its own may name one of Hadoop's.
pub(crate) fn is_used(definition: &Definition, conf: &Configuration) -> Result<bool> {
    match definition.partitioning {
        Partitioning::TotalOrder => return Ok(true),
        Partitioning::Custom(_) => return Ok(false),
        Partitioning::Hash => {}
    }
    for key in [
        "mapreduce.job.partitioner.class",
        "mapred.partitioner.class",
    ] {
        let Some(class) = conf.get_trimmed(key)? else {
            continue;
        };
        let packages = [
            "org.apache.hadoop.mapreduce.lib.partition.",
            "org.apache.hadoop.mapred.lib.",
        ];
        return match packages
            .iter()
            .find_map(|package| class.strip_prefix(package))
        {
            Some("HashPartitioner") => Ok(false),
            Some("TotalOrderPartitioner") => Ok(true),
            _ => Err(conf
                .invalid(key, "Hadoop's HashPartitioner or TotalOrderPartitioner")
                .into()),
        };
    }
    Ok(false)
}

/// Gives the configuration, with the points between the ranges if the job needs them.
pub(crate) fn choose_ranges(
    definition: Definition,
    context: FormatContext,
) -> Result<Configuration> {
    let mut conf = context.conf.clone();
    let reduces = settings::reduces(&conf)? as usize;
    if is_used(&definition, &conf)? && reduces > 1 {
        let points = match conf.get_trimmed(PARTITION_FILE)? {
            Some(path) => read_points(
                &context,
                &Path::new(&path)?,
                definition.map_output.0,
                reduces,
            )
            .map_err(|error| format!("cannot use the partition file {path}: {error}"))?,
            None => quantiles(sample::keys(definition, context, reduces)?, reduces),
        };
        let points: Vec<String> = points
            .iter()
            .map(|point| BASE64_STANDARD.encode(point))
            .collect();
        conf.set(POINTS, points.join(","));
    }
    Ok(conf)
}

/// Reads what Hadoop's `InputSampler` writes: a SequenceFile whose keys are the points.
fn read_points(
    context: &FormatContext,
    path: &Path,
    key_type: DataType,
    reduces: usize,
) -> Result<Vec<Vec<u8>>> {
    let file = context
        .file_systems
        .get(path)?
        .open(&context.file_systems.qualify(path)?)?;
    let mut reader = sequence::Reader::new(FileReader::new(file))?;
    let found = reader.types().0;
    key_type.check_reads(found)?;
    let (mut points, mut scratch) = (Vec::new(), Vec::new());
    while let Some((key, _)) = reader.next_record()? {
        points.push(key_type.convert(found, key, &mut scratch)?.to_vec());
    }
    if points.len() + 1 != reduces {
        return Err(format!(
            "it divides keys among {} reducers, and the job has {reduces}",
            points.len() + 1
        )
        .into());
    }
    if points.is_sorted() {
        Ok(points)
    } else {
        Err("its keys are out of order".into())
    }
}

fn quantiles(mut keys: Vec<Vec<u8>>, reduces: usize) -> Vec<Vec<u8>> {
    keys.sort_unstable();
    (1..reduces)
        .filter_map(|range| keys.get(range * keys.len() / reduces).cloned())
        .collect()
}

/// A key equal to a point goes to the range above it, as in Hadoop.
pub(crate) fn partitioner(conf: &Configuration) -> Result<RawPartitioner> {
    let decoded = conf
        .require(POINTS)?
        .split(',')
        .map(|point| BASE64_STANDARD.decode(point))
        .collect();
    let points: Vec<Vec<u8>> =
        Result::map_err(decoded, |_| conf.invalid(POINTS, "keys in Base64"))?;
    // Most searches are settled by the first eight bytes, without following a pointer.
    let heads: Vec<u64> = points.iter().map(|point| head(point)).collect();
    Ok(Arc::new(move |key, _| {
        let head = head(key);
        let mut range = heads.partition_point(|&point| point < head);
        if heads.get(range) == Some(&head) {
            range += points[range..].partition_point(|point| **point <= *key);
        }
        Ok(range as u32)
    }))
}

#[inline]
fn head(key: &[u8]) -> u64 {
    match key.first_chunk() {
        Some(head) => u64::from_be_bytes(*head),
        None => key.iter().enumerate().fold(0, |head, (at, &byte)| {
            head | u64::from(byte) << (56 - 8 * at)
        }),
    }
}
