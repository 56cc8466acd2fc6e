//! The directory of records: one private directory for each job.
//!
//! The process that runs a job holds the lock on a file there. The system releases a lock when
//! its holder dies, so a job that is recorded as running and has no lock has died with it.

use std::fs::{self, DirBuilder, File};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use howdah_conf::Configuration;
use howdah_job::{JobId, JobState};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::record::{FORMAT, JobRecord};
use crate::recorder::TICK;

const DIRECTORY: &str = "howdah.history.dir";
const RETAINED: &str = "howdah.history.jobs";
const DEFAULT_RETAINED: usize = 100;

const RECORD: &str = "record.json";
const PAGE: &str = "index.html";
const UNFINISHED: &str = "next";
const KILL: &str = "kill";
const LOCK: &str = "lock";

/// How many ticks a reader waits for the first record of a job that has only just started.
const PATIENCE: usize = 50;
const DIED: &str = "The job's process ended without recording a result.";

/// The records of one user's local jobs, the newest `howdah.history.jobs` of them.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    retained: usize,
}

impl Store {
    /// The store in `howdah.history.dir`, or else in `howdah/jobs` of the state directory that the
    /// configuration's environment names. `None` if it names none, or if no job is to be kept.
    pub fn configured(conf: &Configuration) -> howdah_conf::Result<Option<Store>> {
        let variable = |name| {
            let path = conf.environment().var(name).map(Path::new);
            path.filter(|path| path.is_absolute())
        };
        let root = match conf.get_trimmed(DIRECTORY)? {
            Some(directory) => std::path::absolute(directory).ok(),
            None => (variable("XDG_STATE_HOME").map(Path::to_owned))
                .or_else(|| Some(variable("HOME")?.join(".local/state")))
                .map(|state| state.join("howdah/jobs")),
        };
        let retained = conf.get_parsed(RETAINED)?.unwrap_or(DEFAULT_RETAINED);
        Ok(root
            .filter(|_| retained > 0)
            .map(|root| Store { root, retained }))
    }

    /// A job's record, or `None` if the store has none.
    pub fn read(&self, id: &JobId) -> Result<Option<JobRecord>> {
        let Some(entry) = self.entry(id) else {
            return Ok(None);
        };
        for _ in 0..PATIENCE {
            // Asked first, because a job's last record is written before its lock is released.
            let is_alive = entry.is_locked();
            match entry.read()? {
                Some(record) if is_alive || record.summary.state.is_complete() => {
                    return Ok(Some(record));
                }
                Some(record) => return Ok(Some(entry.close(record))),
                None if is_alive => std::thread::sleep(TICK),
                None => break,
            }
        }
        Ok(None)
    }

    /// Every record that can be read, oldest first. Each of the others gets a warning.
    pub fn records(&self) -> Vec<JobRecord> {
        let read = |id: JobId| {
            let record = self.read(&id);
            record.inspect_err(|error| tracing::warn!("{error}")).ok()?
        };
        let mut records: Vec<_> = self.ids().filter_map(read).collect();
        records.sort_by_key(|record| record.summary.started);
        records
    }

    /// Asks the process that runs a job to kill it, and does not wait.
    pub fn request_kill(&self, id: &JobId) -> Result<()> {
        match self.entry(id).filter(Entry::is_locked) {
            Some(entry) => entry.create(KILL).map(drop),
            None => Ok(()),
        }
    }

    /// Makes a new job's directory. The job counts as alive while the file is open.
    pub(crate) fn claim(&self, id: &JobId) -> Result<(Entry, File)> {
        let failed = || Error::io("keep records in", &self.root);
        let entry = self.entry(id);
        let entry = entry.ok_or_else(|| failed()(ErrorKind::InvalidFilename.into()))?;
        let mut directory = DirBuilder::new();
        directory.recursive(true).mode(0o700);
        directory.create(&entry.0).map_err(failed())?;
        let lock = entry.create(LOCK)?;
        lock.lock().map_err(failed())?;
        Ok((entry, lock))
    }

    /// Removes the records that were least lately written, past the number to keep.
    pub(crate) fn prune(&self) {
        let mut entries: Vec<_> = self.ids().filter_map(|id| self.entry(&id)).collect();
        let excess = entries.len().saturating_sub(self.retained);
        if excess > 0 {
            entries.sort_by_cached_key(|entry| entry.0.metadata().and_then(|m| m.modified()).ok());
            let ended = entries.iter().filter(|entry| !entry.is_locked());
            ended.take(excess).for_each(Entry::remove);
        }
    }

    fn ids(&self) -> impl Iterator<Item = JobId> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    fn entry(&self, id: &JobId) -> Option<Entry> {
        let name = id.to_string();
        (!name.contains('/')).then(|| Entry(self.root.join(name)))
    }
}

/// One job's directory.
pub(crate) struct Entry(PathBuf);

impl Entry {
    pub(crate) fn url(&self) -> String {
        const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
            .remove(b'/')
            .remove(b'.')
            .remove(b'_')
            .remove(b'-');
        let page = self.0.join(PAGE);
        let path = percent_encode(page.as_os_str().as_bytes(), ENCODED);
        format!("file://{path}")
    }

    pub(crate) fn is_kill_requested(&self) -> bool {
        self.0.join(KILL).exists()
    }

    /// Replaces the page and then the record, each in one step.
    pub(crate) fn write(&self, record: &JobRecord) -> Result<()> {
        let json = serde_json::to_string(record).expect("a record's keys are text");
        let unfinished = self.0.join(UNFINISHED);
        for (name, text) in [(PAGE, record.live_page()), (RECORD, json)] {
            let path = self.0.join(name);
            fs::write(&unfinished, text)
                .and_then(|()| fs::rename(&unfinished, &path))
                .map_err(Error::io("write", &path))?;
        }
        Ok(())
    }

    fn read(&self) -> Result<Option<JobRecord>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let path = self.0.join(RECORD);
        let json = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            json => json.map_err(Error::io("read", &path))?,
        };
        match serde_json::from_slice(&json) {
            Ok(Versioned { format: found }) if found != FORMAT => {
                Err(Error::Format { path, found })
            }
            _ => serde_json::from_slice(&json).map_err(|cause| Error::Damaged { path, cause }),
        }
    }

    /// Ends the record of a job whose process has died.
    fn close(&self, mut record: JobRecord) -> JobRecord {
        record.summary.state = JobState::Killed;
        record.summary.finished = Some(record.updated);
        record.summary.failure = Some(DIED.to_owned());
        // Writing is for the page's sake, and one reader at a time may. The next can try again.
        if let Ok(lock) = self.create(LOCK)
            && lock.try_lock().is_ok()
        {
            let _ = self.write(&record);
        }
        record
    }

    fn create(&self, name: &str) -> Result<File> {
        let path = self.0.join(name);
        File::create(&path).map_err(Error::io("create", &path))
    }

    fn is_locked(&self) -> bool {
        File::open(self.0.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    /// Removes our own files and no others. What cannot go now is tried again by the next job.
    fn remove(&self) {
        for name in [RECORD, PAGE, UNFINISHED, KILL, LOCK] {
            let _ = fs::remove_file(self.0.join(name));
        }
        let _ = fs::remove_dir(&self.0);
    }
}
