//! Output on a store that cannot rename.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use howdah_fs::{CreateOptions, Existing, FileSystem, FileSystemExt, HeldUploads, Path};

use super::{Committer, SUCCESS_MARKER, cause};
use crate::{Error, FormatContext, Result, keys};

/// Made in the output, for as long as it commits, by the one job that may. It holds the name of its area.
const CLAIM: &str = "_howdah_commit";
/// Made in the area once the output is the job's own. It holds the names of the output's files, one a line.
const MANIFEST: &str = "_manifest";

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
    may_have_claim: bool,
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
        let mark_success = context.conf.get_bool(keys::MARK_SUCCESS, true)?;
        Ok(Self::in_area(file_system, &area, &output, mark_success))
    }

    pub(super) fn in_area(
        file_system: Arc<dyn FileSystem>,
        area: &Path,
        output: &Path,
        mark_success: bool,
    ) -> Option<Self> {
        Some(Self {
            uploads: file_system.hold_uploads(area, output)?,
            file_system,
            output: output.clone(),
            area: area.clone(),
            mark_success,
            state: Mutex::default(),
        })
    }

    /// Aborts the job that had this area.
    pub(super) fn abort_dead_job(&self) -> Result<()> {
        self.uploads.abort_inherited()?;
        self.state().may_have_claim = true;
        self.abort_job()
    }

    /// Whether the output holds nothing but what this job was publishing: no `_SUCCESS`, and no file of
    /// anyone else's.
    fn is_output_half_made(&self) -> Result<bool> {
        let manifest = self.read_if_present(&self.area.child(MANIFEST))?;
        let lines = manifest
            .iter()
            .flat_map(|text| text.split(|&byte| byte == b'\n'));
        let names: HashSet<_> = lines.chain([CLAIM.as_bytes()]).collect();
        let files = self.file_system.list_flat(&self.output)?;
        Ok(files.is_some_and(|files| {
            files
                .iter()
                .all(|file| names.contains(self.name_in_output(&file.path)))
        }))
    }

    fn name_in_output<'a>(&self, file: &'a Path) -> &'a [u8] {
        file.strip_prefix(&self.output).unwrap_or_default()
    }

    fn read_if_present(&self, file: &Path) -> Result<Option<Vec<u8>>> {
        match self.file_system.read(file) {
            Err(error) if error.is_not_found() => Ok(None),
            bytes => Ok(Some(bytes?)),
        }
    }

    fn has_claim(&self) -> Result<bool> {
        let claim = self.read_if_present(&self.output.child(CLAIM))?;
        Ok(claim.is_some_and(|holder| holder == self.area.name()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn claim_output(&self, state: &mut State) -> Result<()> {
        let taken = || Error::OutputTaken(self.output.clone());
        let (claim, options) = (self.output.child(CLAIM), CreateOptions::default());
        state.may_have_claim = true;
        match self
            .file_system
            .write_with(&claim, self.area.name(), &options)
        {
            Err(error) if error.is_already_exists() => return Err(taken()),
            claimed => claimed?,
        }
        // A rival that has finished has taken its claim away.
        if self.file_system.list(&self.output)?.len() > 1 {
            return Err(taken());
        }
        state.owns_output = true;
        let names = Vec::from_iter(state.files.keys().map(|file| self.name_in_output(file)));
        Ok(self
            .file_system
            .write(&self.area.child(MANIFEST), &names.join(&b'\n'))?)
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
                source: cause(error),
            })
    }

    fn work_dir(&self, attempt: &str) -> Option<Path> {
        Some(self.area.child(attempt))
    }

    fn remains(&self) -> Option<&Path> {
        Some(&self.area)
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
        } else {
            // With no marker, only this tells a finished output from one to be taken back.
            self.file_system.delete(&self.area.child(MANIFEST), false)?;
        }
        *state = State::default();
        let tidied = self.release_output();
        if let Err(error) = tidied.and_then(|()| Ok(self.uploads.discard(&self.area)?)) {
            tracing::warn!("the output is complete, but {error}");
        }
        Ok(())
    }

    /// The area goes last, since it is what lets a later job finish this.
    fn abort_job(&self) -> Result<()> {
        let state = std::mem::take(&mut *self.state());
        let has_claim = state.owns_output || (state.may_have_claim && self.has_claim()?);
        if state.owns_output || (has_claim && self.is_output_half_made()?) {
            self.uploads.discard(&self.output)?;
        } else if has_claim {
            self.release_output()?;
        }
        Ok(self.uploads.discard(&self.area)?)
    }
}
