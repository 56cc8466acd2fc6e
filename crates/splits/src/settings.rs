//! The settings that steer listing and planning.

use howdah_conf::Configuration;

use crate::Result;

pub(crate) const INPUT_DIR: &str = "mapreduce.input.fileinputformat.inputdir";
pub(crate) const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
pub(crate) const IGNORE_SUBDIRECTORIES: &str =
    "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";
pub(crate) const LISTING_THREADS: &str = "mapreduce.input.fileinputformat.list-status.num-threads";
pub(crate) const PATH_FILTER_CLASS: &str = "mapreduce.input.pathFilter.class";
pub(crate) const MAX_SIZE: &str = "mapreduce.input.fileinputformat.split.maxsize";
pub(crate) const MIN_SIZE: &str = "mapreduce.input.fileinputformat.split.minsize";
pub(crate) const MIN_SIZE_PER_NODE: &str = "mapreduce.input.fileinputformat.split.minsize.per.node";
pub(crate) const MIN_SIZE_PER_RACK: &str = "mapreduce.input.fileinputformat.split.minsize.per.rack";
pub(crate) const MAPS: &str = "mapreduce.job.maps";
pub(crate) const NEW_API: &str = "mapred.mapper.new-api";
pub(crate) const MAX_HOSTS: &str = "mapreduce.job.max.split.locations";
pub(crate) const REPLICATION: &str = "mapreduce.client.submit.file.replication";
pub(crate) const MAX_SPLITS: &str = "howdah.splits.max";

/// A size or a count.
pub(crate) fn non_negative(conf: &Configuration, key: &str, default: i64) -> Result<u64> {
    let value = conf.get_i64(key, default)?;
    u64::try_from(value).map_err(|_| {
        conf.invalid(key, "0 or more; unset it to get the default")
            .into()
    })
}
