//! Settles which of Hadoop's two APIs a job follows, as `Job.setUseNewAPI` does.
//!
//! The choice decides how splits are planned and what part files are called.

use howdah_conf::Configuration;

use crate::{Error, Result, keys};

/// One role, under its key in the old API and in the new.
type Role = (&'static str, &'static str);

const MAPPER: Role = ("mapred.mapper.class", "mapreduce.job.map.class");
const REDUCER: Role = ("mapred.reducer.class", "mapreduce.job.reduce.class");
const PARTITIONER: Role = (
    "mapred.partitioner.class",
    "mapreduce.job.partitioner.class",
);
const INPUT: Role = (
    "mapred.input.format.class",
    "mapreduce.job.inputformat.class",
);
const OUTPUT: Role = (
    "mapred.output.format.class",
    "mapreduce.job.outputformat.class",
);

pub(super) fn settle(conf: &mut Configuration) -> Result<()> {
    let reduces = conf.get_with(keys::REDUCES, "a whole number, 0 or more", |text| {
        u32::try_from(text.trim().parse::<i32>().ok()?).ok()
    })?;
    if reduces == Some(0) {
        return settle_side(conf, "map", keys::NEW_MAPPER_API, &[MAPPER, INPUT, OUTPUT]);
    }
    settle_side(
        conf,
        "map",
        keys::NEW_MAPPER_API,
        &[MAPPER, INPUT, PARTITIONER],
    )?;
    settle_side(conf, "reduce", keys::NEW_REDUCER_API, &[REDUCER, OUTPUT])
}

/// A side follows the new API unless it says otherwise or its first role has an old class.
fn settle_side(
    conf: &mut Configuration,
    side: &'static str,
    flag: &str,
    roles: &[Role],
) -> Result<()> {
    let is_new = conf.get_bool(flag, !conf.contains(roles[0].0))?;
    conf.set(flag, is_new);
    for &(old, new) in roles {
        let (key, api, instead) = if is_new {
            (old, "old", new)
        } else {
            (new, "new", old)
        };
        if conf.contains(key) {
            return Err(Error::MixedApis {
                key,
                api,
                side,
                instead,
            });
        }
    }
    Ok(())
}
