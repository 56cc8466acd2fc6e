//! The configuration keys that tasks honour.

use howdah_codec::Codec;
use howdah_conf::Configuration;
use howdah_job::TaskKind;

use crate::Result;

/// The job-wide memory budget, such as `512m`.
const MEMORY_KEY: &str = "howdah.memory";

pub(crate) const REDUCES: &str = "mapreduce.job.reduces";
const MAX_REDUCES: &str = "howdah.reduces.max";
const MAP_OUTPUT_CODEC: &str = "mapreduce.map.output.compress.codec";

/// The budget that the user has set, if any.
pub fn configured_memory(conf: &Configuration) -> Result<Option<u64>> {
    match conf.get_bytes(MEMORY_KEY, u64::MAX)? {
        u64::MAX => Ok(None),
        bytes if bytes >= 16 << 10 => Ok(Some(bytes)),
        _ => Err(conf
            .invalid(MEMORY_KEY, "a size of at least 16k, such as 512m or 2g")
            .into()),
    }
}

pub(crate) fn reduces(conf: &Configuration) -> Result<u32> {
    Ok(u32::try_from(conf.get_i32(REDUCES, 1)?)
        .map_err(|_| conf.invalid(REDUCES, "zero or more"))?)
}

pub(crate) fn map_output_codec(conf: &Configuration) -> Result<Option<Codec>> {
    if !conf.get_bool("mapreduce.map.output.compress", false)? {
        return Ok(None);
    }
    let Some(class) = conf.get(MAP_OUTPUT_CODEC)? else {
        return Ok(Some(Codec::Deflate));
    };
    let Some(codec) = Codec::for_class(class.trim()) else {
        let known = Codec::ALL.map(Codec::class_name).join(", ");
        return Err(format!(
            "{MAP_OUTPUT_CODEC} names {class}, which howdah does not have; it has {known}"
        )
        .into());
    };
    // Finds a codec that this build lacks now, rather than at the first spill.
    codec.compress(&[], &mut Vec::new())?;
    Ok(Some(codec))
}

pub(crate) fn encrypts_spills(conf: &Configuration) -> Result<bool> {
    Ok(conf.get_bool("mapreduce.job.encrypted-intermediate-data", false)?)
}

/// Whether a task's part file is `part-r-00000` rather than `part-00000`. On a cluster the API flags
/// choose the application master's committer, so the submitter's choice comes in a key of its own.
pub(crate) fn has_new_part_names(conf: &Configuration, kind: TaskKind) -> Result<bool> {
    let api = if kind == TaskKind::Map {
        "mapred.mapper.new-api"
    } else {
        "mapred.reducer.new-api"
    };
    match conf.get("howdah.part.names")?.as_deref() {
        Some("new") => Ok(true),
        Some("old") => Ok(false),
        Some(_) => Err(conf.invalid("howdah.part.names", "`new` or `old`").into()),
        None => Ok(conf.get_bool(api, true)?),
    }
}

pub(crate) const MAX_COUNTERS: &str = "mapreduce.job.counters.max";
pub(crate) const MAX_COUNTER_GROUPS: &str = "mapreduce.job.counters.groups.max";

/// The most counters, and the most groups of them.
pub(crate) fn max_counters(conf: &Configuration) -> Result<(usize, usize)> {
    let max = |key, default| conf.get_i32(key, default).map(|max| max.max(0) as usize);
    Ok((max(MAX_COUNTERS, 120)?, max(MAX_COUNTER_GROUPS, 50)?))
}

/// Reads every setting, so that a bad one stops the job before it starts.
pub(crate) fn check(conf: &Configuration) -> Result {
    configured_memory(conf)?;
    // Memory and job.xml grow with the count, so a slip of the finger must not get that far.
    let (count, max) = (reduces(conf)?, conf.get_i64(MAX_REDUCES, 100_000)?);
    if i64::from(count) > max {
        return Err(format!("{REDUCES} is {count}, but {MAX_REDUCES} allows {max}").into());
    }
    map_output_codec(conf)?;
    encrypts_spills(conf)?;
    max_counters(conf).map(drop)
}
