//! Notices a local input file that changes under a job. The splits would then come from different
//! versions of it, and the output would be that of neither.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use howdah_conf::Configuration;
use howdah_splits::SplitFile;
use howdah_task::{Error, Result};

use crate::error::IoContext;

const VERIFY: &str = "howdah.input.verify";

/// Set if a job's splits were planned to cover each file to its end.
const PLANNED_FILES: &str = "mapreduce.input.fileinputformat.numinputfiles";

/// The job's local input files as they were before its first task.
pub(crate) struct Snapshot(Vec<(PathBuf, Version)>);

#[derive(PartialEq)]
struct Version {
    len: u64,
    modified: (i64, i64),
}

impl Version {
    fn of(path: &Path) -> Result<Version> {
        let file = fs::metadata(path).context("find the input", path)?;
        Ok(Version {
            len: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
        })
    }
}

impl Snapshot {
    pub(crate) fn take(conf: &Configuration, splits: &SplitFile) -> Result<Snapshot> {
        if !conf.get_bool(VERIFY, true)? {
            return Ok(Snapshot(Vec::new()));
        }
        let is_covered = conf.contains(PLANNED_FILES);
        let record = |(path, planned_end): (PathBuf, u64)| {
            let version = Version::of(&path)?;
            // `NLineInputFormat` ends each split a byte early.
            if is_covered && version.len > planned_end + 1 {
                return Err(changed(&path, planned_end, version.len));
            }
            Ok((path, version))
        };
        let files = planned_ends(splits)?.into_iter().map(record);
        files.collect::<Result<_>>().map(Snapshot)
    }

    /// Fails if any file is not as it was.
    pub(crate) fn verify(&self) -> Result {
        for (path, before) in &self.0 {
            let now = Version::of(path)?;
            if now != *before {
                return Err(changed(path, before.len, now.len));
            }
        }
        Ok(())
    }
}

/// Where the last split of each local file ends.
fn planned_ends(splits: &SplitFile) -> Result<BTreeMap<PathBuf, u64>> {
    let mut ends = BTreeMap::new();
    for index in 0..splits.len() {
        let split = splits.get(index)?;
        let single = howdah_formats::file_split(&split);
        for file in single.as_ref().map_or(split.files(), std::slice::from_ref) {
            if let Some(path) = file.path.to_local() {
                let end: &mut u64 = ends.entry(path.to_owned()).or_default();
                *end = (*end).max(file.start + file.len);
            }
        }
    }
    Ok(ends)
}

fn changed(path: &Path, before: u64, now: u64) -> Error {
    format!(
        "the input {} changed while the job ran: it had {before} bytes, and has {now}; to read a file \
         that is still growing, set {VERIFY} to false",
        path.display()
    )
    .into()
}
