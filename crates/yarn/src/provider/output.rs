//! A native job's hold on its output directory.
//!
//! The application master leaves the directory behind when a job fails, with part files in it
//! under committer version 2. The client removes it. In case the client dies first, an empty marker
//! file names the job, so that a later run can tell the leftovers from anyone else's data.

use std::sync::Arc;
use std::time::{Duration, Instant};

use howdah_formats::{Committer, FileOutputCommitter, FormatContext};
use howdah_fs::{FileStatus, FileSystem, FileSystemExt, Path};
use howdah_job::{Error, JobId, JobState, JobStatus, Result};

use super::master::APPLICATION_TYPE;
use crate::{ApplicationReport, YarnClient};

/// Readers pass over names that start with an underscore.
const MARKER_PREFIX: &str = "_howdah_";

/// How far the ResourceManager's clock and the file system's may differ.
const CLOCK_SLACK: Duration = Duration::from_secs(5);

const LONGEST_LINGER: Duration = Duration::from_secs(60);

/// The master commits by renaming, which on an object store is a copy that can stop halfway.
pub(super) fn require_atomic_rename(formats: &FormatContext) -> Result<()> {
    match formats.output_dir()? {
        Some(dir) if !formats.file_systems.get(&dir)?.has_atomic_rename() => {
            Err(Error::provider(format!(
                "a job on YARN cannot commit safely to {dir}, which has no atomic rename; \
                 write to HDFS and copy the result, or set mapreduce.framework.name=local"
            )))
        }
        _ => Ok(()),
    }
}

pub(super) struct Claim {
    store: Arc<dyn FileSystem>,
    dir: Path,
    pub job: JobId,
}

impl Claim {
    /// Makes the job's output directory, if it has one. Of two jobs racing for it, one is refused.
    pub(super) fn take(
        formats: &FormatContext,
        job: &JobId,
        yarn: &YarnClient,
    ) -> Result<Option<Claim>> {
        let Some(dir) = formats.output_dir()? else {
            return Ok(None);
        };
        let claim = Claim {
            store: formats.file_systems.get(&dir)?,
            dir,
            job: job.clone(),
        };
        claim.outwait_earlier_masters(yarn)?;
        let committer = FileOutputCommitter::new(formats)?;
        committer.setup_job()?;
        if let Err(error) = claim.store.write(&claim.marker(), b"") {
            committer.abort_job()?;
            return Err(error.into());
        }
        Ok(Some(claim))
    }

    /// A master lingers for 5 s after its job, and as it exits deletes `_temporary` in the output
    /// directory. By then that may hold what a new job's tasks have committed.
    fn outwait_earlier_masters(&self, yarn: &YarnClient) -> Result<()> {
        let lingers =
            |job: &ApplicationReport| job.state.is_complete() && job.usage.used_containers > 0;
        let started = Instant::now();
        while let Some(earlier) = yarn
            .applications(APPLICATION_TYPE, Some(&self.tag()))?
            .into_iter()
            .find(lingers)
        {
            if started.elapsed() > LONGEST_LINGER {
                let (id, dir) = (earlier.id, &self.dir);
                return Err(Error::provider(format!(
                    "the master of {id} has not exited, and may still write to {dir}"
                )));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    /// The claim that an earlier job has on this job's output directory.
    pub(super) fn find(formats: &FormatContext) -> Result<Option<Claim>> {
        let Some(dir) = formats.output_dir()? else {
            return Ok(None);
        };
        let store = formats.file_systems.get(&dir)?;
        if !store
            .find(&dir)?
            .is_some_and(|status| status.is_dir() && status.owner == store.owner())
        {
            return Ok(None);
        }
        let job_of = |entry: &FileStatus| {
            str::from_utf8(entry.path.name())
                .ok()?
                .strip_prefix(MARKER_PREFIX)?
                .parse()
                .ok()
        };
        let job = store.list(&dir)?.iter().find_map(job_of);
        Ok(job.map(|job| Claim { store, dir, job }))
    }

    /// Whether the job, whose status this is, came to nothing and wrote all that is there.
    pub(super) fn is_abandoned(&self, status: &JobStatus) -> Result<bool> {
        let (JobState::Failed | JobState::Killed, Some(started), Some(finished)) =
            (status.state, status.started, status.finished)
        else {
            return Ok(false);
        };
        let marker = self.marker();
        let is_the_jobs = |entry: &FileStatus| match entry.path.name() {
            b"_SUCCESS" => false,
            b"_temporary" => true,
            name => {
                name == marker.name()
                    || (started - CLOCK_SLACK..=finished + CLOCK_SLACK).contains(&entry.modified)
            }
        };
        Ok(self.store.list(&self.dir)?.iter().all(is_the_jobs))
    }

    /// An application tag that all the jobs with this output directory share.
    pub(super) fn tag(&self) -> String {
        format!(
            "howdah-output-{:.16}",
            super::fingerprint(self.dir.as_bytes())
        )
    }

    /// Leaves the output as that of any other job.
    pub(super) fn release(&self) -> Result<()> {
        self.store.delete(&self.marker(), false)?;
        Ok(())
    }

    /// Removes the output. Only one caller can remove the marker, so nobody who comes second
    /// removes what a new job has put there.
    pub(super) fn discard(&self) -> Result<()> {
        if self.store.delete(&self.marker(), false)? {
            self.store.delete(&self.dir, true)?;
        }
        Ok(())
    }

    fn marker(&self) -> Path {
        self.dir.child(format!("{MARKER_PREFIX}{}", self.job))
    }
}
