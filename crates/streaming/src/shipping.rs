//! Ships the files that a command names but the user did not ship.
//!
//! Hadoop's local tasks run in the submitter's directory, so such a job works until it meets a
//! cluster. Here each task has its own directory, and the file appears there under the same path.

use std::path::{Component, Path as LocalPath, PathBuf};

use howdah_fs::Path;
use howdah_job::{CacheEntry, CacheKind, Job, keys};

use crate::error::Result;
use crate::process::{shell_script, words};

/// Stands for `..` in a link, which must lie inside the task's directory.
const PARENT: &str = "_parent";

/// Adds to the job's cache each word of `command` that is a relative path to a file.
pub(crate) fn ship_named_files(job: &mut Job, command: &[String]) -> Result<()> {
    // The script of `sh -c` names files too, but what it redirects to is not an input.
    let script = shell_script(command)
        .and_then(|script| words::split(script).ok())
        .unwrap_or_default();
    let read = script
        .iter()
        .enumerate()
        .filter(|&(at, _)| at == 0 || !script[at - 1].ends_with('>'));
    for word in command.iter().chain(read.map(|(_, word)| word)) {
        let file = LocalPath::new(word);
        if file.is_relative() && file.is_file() && !is_shipped(job, &link_name(file))? {
            job.add_file(&CacheEntry::new(Path::from_local(file)?, link_name(file))?);
        }
    }
    Ok(())
}

/// Whether something in the job's cache has this name, or holds it.
pub(crate) fn is_shipped(job: &Job, name: &LocalPath) -> Result<bool> {
    let lists = [
        keys::SHIP_FILES,
        keys::SHIP_JARS,
        keys::SHIP_ARCHIVES,
        CacheKind::File.key(),
        CacheKind::Archive.key(),
    ];
    for list in lists {
        let entries = CacheEntry::read(job.conf(), list, |path| Ok(path.clone()))?;
        if entries.iter().any(|entry| name.starts_with(entry.link())) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The command for a task in `directory`: a shipped path that holds `..` becomes its link.
pub(crate) fn linked(command: &[String], directory: &LocalPath) -> Vec<String> {
    let linked = |word: &String| {
        let link = word.contains("..").then(|| link_name(word.as_ref()))?;
        let climbs = link.iter().any(|part| part == PARENT);
        (climbs && link.is_relative() && directory.join(&link).is_file())
            .then(|| link.display().to_string())
    };
    command
        .iter()
        .map(|word| linked(word).unwrap_or_else(|| word.clone()))
        .collect()
}

fn link_name(file: &LocalPath) -> PathBuf {
    let parts = file.components().filter_map(|part| match part {
        Component::CurDir => None,
        Component::ParentDir => Some(PARENT.as_ref()),
        part => Some(part.as_os_str()),
    });
    parts.collect()
}
