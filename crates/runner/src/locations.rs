//! Where on this machine a job keeps its working files.

use std::path::PathBuf;

use howdah_conf::Configuration;
use howdah_fs::Path;

use crate::error::Result;

/// Where jobs are staged. Hadoop's default is one directory for all users; this one is per user.
pub(crate) fn staging_root(conf: &Configuration) -> Result<PathBuf> {
    directory(
        conf,
        "mapreduce.jobtracker.staging.root.dir",
        "${hadoop.tmp.dir}/mapred/staging",
    )
}

/// Where jobs keep their spills, cache and task directories.
pub(crate) fn local_root(conf: &Configuration) -> Result<PathBuf> {
    directory(
        conf,
        "mapreduce.cluster.local.dir",
        "${hadoop.tmp.dir}/mapred/local",
    )
}

/// The first directory that `key` lists, made absolute.
fn directory(conf: &Configuration, key: &str, default: &str) -> Result<PathBuf> {
    let list = conf.get_or(key, default)?;
    let first = list.split(',').next().unwrap_or_default().trim();
    let local = match Path::new(first) {
        _ if first.contains("${") => None,
        Ok(path) if path.scheme().is_some() => path.to_local().map(PathBuf::from),
        _ => std::path::absolute(first).ok(),
    };
    let expected = "a directory on this machine, with every ${variable} in it set";
    let culprit = if conf.contains(key) {
        key
    } else {
        "hadoop.tmp.dir"
    };
    Ok(local.ok_or_else(|| conf.invalid(culprit, expected))?)
}
