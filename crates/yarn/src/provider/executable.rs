//! Puts the task executable where the nodes can fetch it, once for all the jobs that use it.

use std::path::PathBuf;
use std::time::SystemTime;

use howdah_conf::Configuration;
use howdah_fs::{CreateOptions, Existing, FileStatus, FileSystem, FileSystemExt, Path, Permission};
use howdah_job::{CacheEntry, CacheKind, Error, JobId, Result};

use super::fingerprint;
use crate::handover::FAKE_JAVA_HOME;

/// The local file to run as each task, in place of this program.
pub(super) const KEY: &str = "howdah.yarn.executable";

/// Copies are filed by the week of their upload and used until the end of the next, so that old ones
/// can be told from those that a running job needs. Touching a file would make the nodes refuse it.
const WEEK_SECONDS: u64 = 7 * 24 * 3600;
const WEEKS_KEPT: u64 = 8;

/// Adds the executable to the job's cache as `bin/java` in the tasks' `JAVA_HOME`.
/// `staging_area` is the user's, and known to be private.
pub(super) fn ship(
    conf: &mut Configuration,
    store: &dyn FileSystem,
    staging_area: &Path,
    job: &JobId,
) -> Result<()> {
    let contents = read(conf)?;
    let week = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs()
        / WEEK_SECONDS;
    let shelves = staging_area.child("howdah-executables");
    let name = fingerprint(&contents);
    let copy_of = |week: u64| shelves.child(week.to_string()).child(&name);
    let found = match store.find(&copy_of(week))? {
        None => store.find(&copy_of(week.saturating_sub(1)))?,
        found => found,
    };
    let status = match found {
        Some(status) => status,
        None => {
            let draft = staging_area.child(job.to_string()).child("executable");
            let status = upload(conf, store, &contents, &draft, &copy_of(week))?;
            remove_old(store, &shelves, week)?;
            status
        }
    };
    let entry = CacheEntry::new(status.path.clone(), format!("{FAKE_JAVA_HOME}/bin/java"))?;
    CacheKind::File.record(conf, &[(entry, status)]);
    Ok(())
}

fn read(conf: &Configuration) -> Result<Vec<u8>> {
    let path = match conf.get_trimmed(KEY)? {
        Some(path) => PathBuf::from(path),
        // This is the running program even if its file has been rebuilt since.
        None if cfg!(target_os = "linux") => PathBuf::from("/proc/self/exe"),
        None => {
            return Err(Error::provider(format!(
                "set {KEY} to a build of this program for the nodes"
            )));
        }
    };
    let refuse = |reason: String| {
        Error::provider(format!(
            "cannot use {} as the tasks' executable: {reason}",
            path.display()
        ))
    };
    let contents = std::fs::read(&path).map_err(|error| refuse(error.to_string()))?;
    if !contents.starts_with(b"\x7fELF") && !contents.starts_with(b"#!") {
        return Err(refuse(format!("it is not a Linux program; see {KEY}")));
    }
    Ok(contents)
}

/// The file takes its final name only when whole, and of two clients racing, either may win.
fn upload(
    conf: &Configuration,
    store: &dyn FileSystem,
    contents: &[u8],
    draft: &Path,
    path: &Path,
) -> Result<FileStatus> {
    tracing::info!("Uploading the task executable to {path}");
    let options = CreateOptions {
        replication: conf.get_parsed("mapreduce.client.submit.file.replication")?,
        permission: Some(Permission::new(0o700)),
        ..CreateOptions::default()
    };
    store.write_with(draft, contents, &options)?;
    if let Some(shelf) = path.parent() {
        store.create_dir_all(&shelf)?;
    }
    match store.rename(draft, path, Existing::Refuse) {
        Err(error) if !error.is_already_exists() => Err(error.into()),
        _ => Ok(store.status(path)?),
    }
}

fn remove_old(store: &dyn FileSystem, shelves: &Path, this_week: u64) -> Result<()> {
    for shelf in store.list(shelves)? {
        let week = String::from_utf8_lossy(shelf.path.name()).parse::<u64>();
        if week.is_ok_and(|week| this_week.saturating_sub(week) > WEEKS_KEPT) {
            store.delete(&shelf.path, true)?;
        }
    }
    Ok(())
}
