//! Output on a store that cannot rename.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use howdah_fs::{Existing, FileSystem, FileSystemExt, HeldUploads, OutputFile, Path};

use super::{Committer, SUCCESS_MARKER};
use crate::{Error, FormatContext, Result, keys};

/// Made in the output, for as long as it commits, by the one job that may.
const CLAIM: &str = "_howdah_commit";

/// Commits to an object store. Tasks upload their files to their final names but leave the uploads
/// open, so nothing shows. The job's commit completes them, and then writes `_SUCCESS`. All attempts
/// must share this one value.
///
/// Of two jobs racing for one output, the later gets [`Error::OutputTaken`]. A job that is aborted
/// leaves no output and no open upload.
pub struct UploadCommitter {
    file_system: Arc<dyn FileSystem>,
    output: Path,
    /// `.howdah-RANDOM` beside the output, holding the attempts' directories.
    area: Path,
    uploads: Arc<dyn HeldUploads>,
    mark_success: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What the tasks have committed, by its place in the output.
    files: BTreeMap<Path, Source>,
    has_claim: bool,
    owns_output: bool,
}

enum Source {
    Held(Path),
    /// An ordinary object, which a task's child process wrote. It has to be copied.
    Stored(Path),
}

impl UploadCommitter {
    /// A committer for the job's output directory; `None` if its store cannot hold uploads open.
    pub fn new(context: &FormatContext) -> Result<Option<Self>> {
        let output = context.required_output_dir()?;
        let file_system = context.file_systems.get(&output)?;
        let Some(parent) = output.parent() else {
            return Err(Error::OutputExists(output));
        };
        let area = parent.child(format!(".howdah-{:016x}", rand::random::<u64>()));
        let Some(uploads) = file_system.hold_uploads(&area, &output) else {
            return Ok(None);
        };
        Ok(Some(Self {
            mark_success: context.conf.get_bool(keys::MARK_SUCCESS, true)?,
            state: Mutex::default(),
            file_system,
            output,
            area,
            uploads,
        }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn claim_output(&self, state: &mut State) -> Result<()> {
        let taken = || Error::OutputTaken(self.output.clone());
        let claim = self.file_system.create(&self.output.child(CLAIM));
        match claim.and_then(OutputFile::close) {
            Err(error) if error.is_already_exists() => return Err(taken()),
            claimed => claimed?,
        }
        state.has_claim = true;
        // A rival that has finished has taken its claim away.
        if self.file_system.list(&self.output)?.len() > 1 {
            return Err(taken());
        }
        state.owns_output = true;
        Ok(())
    }

    fn release_output(&self) -> Result<()> {
        self.file_system.delete(&self.output.child(CLAIM), false)?;
        Ok(())
    }

    fn publish(&self, files: &BTreeMap<Path, Source>) -> Result<()> {
        let mut held = Vec::new();
        for (target, source) in files {
            match source {
                Source::Held(file) => held.push(file.clone()),
                Source::Stored(file) => {
                    let parent = target.parent().unwrap_or_else(|| self.output.clone());
                    self.file_system.create_dir_all(&parent)?;
                    self.file_system.rename(file, target, Existing::Refuse)?;
                }
            }
        }
        Ok(self.uploads.complete(&held)?)
    }
}

impl Committer for UploadCommitter {
    fn setup_job(&self) -> Result<()> {
        if self.file_system.exists(&self.output)? {
            return Err(Error::OutputExists(self.output.clone()));
        }
        self.file_system
            .create_dir(&self.area, None)
            .map_err(|error| Error::Write {
                path: self.output.clone(),
                source: super::atomic::cause(error),
            })
    }

    fn work_dir(&self, attempt: &str) -> Option<Path> {
        Some(self.area.child(attempt))
    }

    fn needs_task_commit(&self, attempt: &str) -> Result<bool> {
        let directory = self.area.child(attempt);
        Ok(!self.uploads.files(&directory).is_empty() || self.file_system.exists(&directory)?)
    }

    fn commit_task(&self, attempt: &str) -> Result<()> {
        let directory = self.area.child(attempt);
        let stored = self.file_system.list_flat(&directory)?.unwrap_or_default();
        let stored = stored.into_iter().map(|file| Source::Stored(file.path));
        let held = self.uploads.files(&directory).into_iter().map(Source::Held);
        let files = &mut self.state().files;
        for source in held.chain(stored) {
            let (Source::Held(file) | Source::Stored(file)) = &source;
            let name = file.strip_prefix(&directory).unwrap_or_default();
            let target = self.output.child(name);
            if files.insert(target.clone(), source).is_some() {
                return Err(Error::OutputClash(target));
            }
        }
        Ok(())
    }

    fn abort_task(&self, attempt: &str) -> Result<()> {
        Ok(self.uploads.discard(&self.area.child(attempt))?)
    }

    fn commit_job(&self) -> Result<()> {
        let state = &mut *self.state();
        self.claim_output(state)?;
        self.publish(&state.files)?;
        if self.mark_success {
            self.file_system
                .write(&self.output.child(SUCCESS_MARKER), b"")?;
        }
        *state = State::default();
        let tidied = self.uploads.discard(&self.area).map_err(Error::from);
        if let Err(error) = self.release_output().and(tidied) {
            tracing::warn!("the output is complete, but {error}");
        }
        Ok(())
    }

    fn abort_job(&self) -> Result<()> {
        let state = std::mem::take(&mut *self.state());
        let removed = if state.owns_output {
            self.uploads.discard(&self.output).map_err(Error::from)
        } else if state.has_claim {
            self.release_output()
        } else {
            Ok(())
        };
        self.uploads.discard(&self.area)?;
        removed
    }
}
