//! Output that appears whole or not at all.

use std::fs::DirBuilder;
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use howdah_fs::{Existing, FileSystem, FileSystemExt, Path, Permission};

use super::lease::Lease;
use super::{Committer, SUCCESS_MARKER, cause};
use crate::{Error, FormatContext, Result, keys};

/// How much of the output's name goes into the sibling's, which must fit in 255 bytes.
const NAME_BYTES: usize = 128;
const SIBLING_MARK: &str = ".howdah-";
const RANDOM_DIGITS: usize = 16;

/// How often to make the sibling when other jobs' clean-ups keep removing it or its parent.
const SETUP_ATTEMPTS: usize = 16;

/// Builds the output in a hidden sibling of its directory, flushes it to disk, and publishes it with
/// one rename that replaces nothing. All attempts must share this one value.
///
/// Of two jobs racing for one output, the later gets [`Error::OutputTaken`]. A job that is aborted,
/// or whose committer is dropped, leaves nothing, not even the directories it made above the output.
/// On the local file system, the sibling of a killed process is removed by the next job whose output
/// is in the same directory. Elsewhere it is the job's [`remains`](Committer::remains).
pub struct AtomicCommitter {
    file_system: Arc<dyn FileSystem>,
    output: Path,
    parent: Path,
    /// `.NAME.howdah-RANDOM`, private to the user, holding `draft` and the attempts' directories.
    sibling: Path,
    /// What becomes the output.
    draft: Path,
    mark_success: bool,
    made: Mutex<Made>,
}

/// What this job has put on the store, and must take away if it fails.
#[derive(Default)]
struct Made {
    /// The directories above the output, deepest first.
    parents: Vec<Path>,
    sibling: bool,
    lease: Option<Lease>,
}

impl AtomicCommitter {
    /// A committer for the job's output directory, whose store must have an atomic rename.
    pub fn new(context: &FormatContext) -> Result<Self> {
        let output = context.required_output_dir()?;
        let parent = output
            .parent()
            .ok_or_else(|| Error::OutputExists(output.clone()))?;
        let random: u64 = rand::random();
        let sibling = parent.child(format!(
            "{}{random:0RANDOM_DIGITS$x}",
            sibling_prefix(&output)
        ));
        Ok(Self {
            file_system: context.file_systems.get(&output)?,
            draft: sibling.child("output"),
            mark_success: context.conf.get_bool(keys::MARK_SUCCESS, true)?,
            made: Mutex::default(),
            output,
            parent,
            sibling,
        })
    }

    fn attempt_dir(&self, attempt: &str) -> Path {
        self.sibling.child(attempt)
    }

    fn made(&self) -> MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn make_sibling(&self, made: &mut Made) -> io::Result<()> {
        let mut missing = Vec::new();
        for directory in std::iter::successors(Some(self.parent.clone()), Path::parent) {
            if self.file_system.exists(&directory)? {
                break;
            }
            missing.push(directory);
        }
        if missing.len() > made.parents.len() {
            made.parents = missing;
        }
        self.file_system
            .create_dir_all(&self.parent)
            .map_err(cause)?;
        self.create_private_sibling()?;
        made.sibling = true;
        made.lease = self.sibling.to_local().map(Lease::take).transpose()?;
        self.file_system
            .create_dir(&self.draft, None)
            .map_err(cause)
    }

    fn create_private_sibling(&self) -> io::Result<()> {
        match self.sibling.to_local() {
            // Setting the mode afterwards would clear the set-group-id bit that the output inherits.
            Some(local) => DirBuilder::new().mode(0o700).create(local),
            None => self
                .file_system
                .create_dir(&self.sibling, Some(Permission::PRIVATE_DIRECTORY))
                .map_err(cause),
        }
    }

    fn remove_sibling(&self, made: &mut Made) -> Result<()> {
        if let Some(lease) = made.lease.take() {
            lease
                .remove()
                .map_err(|error| howdah_fs::Error::io("delete", &self.sibling, error))?;
        } else if made.sibling {
            self.file_system.delete(&self.sibling, true)?;
        }
        made.sibling = false;
        Ok(())
    }

    /// Moves the entries of `from` into `to`, joining directories. `shown` is `to` as the user will see it.
    fn merge(&self, from: &Path, to: &Path, shown: &Path) -> Result<()> {
        for entry in self.file_system.list(from)? {
            let target = to.child(entry.path.name());
            match self
                .file_system
                .rename(&entry.path, &target, Existing::Refuse)
            {
                Err(error) if error.is_already_exists() => {
                    let shown = shown.child(entry.path.name());
                    if !self.file_system.link_status(&entry.path)?.is_dir()
                        || !self.file_system.link_status(&target)?.is_dir()
                    {
                        return Err(Error::OutputClash(shown));
                    }
                    self.merge(&entry.path, &target, &shown)?;
                }
                renamed => renamed?,
            }
        }
        Ok(())
    }

    /// Flushes the entries that lead to the output.
    fn sync_parents(&self, made: &Made) -> howdah_fs::Result<()> {
        let above = made.parents.iter().filter_map(Path::parent);
        std::iter::once(self.parent.clone())
            .chain(above)
            .try_for_each(|directory| match self.file_system.sync(&directory) {
                // A drop box may be written to but not opened.
                Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
                synced => synced,
            })
    }
}

impl Committer for AtomicCommitter {
    fn setup_job(&self) -> Result<()> {
        if self.file_system.exists(&self.output)? {
            return Err(Error::OutputExists(self.output.clone()));
        }
        let made = &mut *self.made();
        let mut attempts = 1;
        while let Err(source) = self.make_sibling(made) {
            if source.kind() != ErrorKind::NotFound || attempts == SETUP_ATTEMPTS {
                return Err(Error::Write {
                    path: self.output.clone(),
                    source,
                });
            }
            self.remove_sibling(made)?;
            attempts += 1;
        }
        if let Some(Err(error)) = made.lease.as_ref().map(|lease| lease.sweep(is_sibling)) {
            tracing::debug!(
                "cannot look for what killed jobs left in {}: {error}",
                self.parent
            );
        }
        Ok(())
    }

    fn work_dir(&self, attempt: &str) -> Option<Path> {
        Some(self.attempt_dir(attempt))
    }

    fn remains(&self) -> Option<&Path> {
        self.sibling.to_local().is_none().then_some(&self.sibling)
    }

    fn needs_task_commit(&self, attempt: &str) -> Result<bool> {
        Ok(self.file_system.exists(&self.attempt_dir(attempt))?)
    }

    fn commit_task(&self, attempt: &str) -> Result<()> {
        if self.needs_task_commit(attempt)? {
            self.merge(&self.attempt_dir(attempt), &self.draft, &self.output)?;
            self.file_system.delete(&self.attempt_dir(attempt), true)?;
        }
        Ok(())
    }

    fn abort_task(&self, attempt: &str) -> Result<()> {
        self.file_system.delete(&self.attempt_dir(attempt), true)?;
        Ok(())
    }

    fn commit_job(&self) -> Result<()> {
        let made = &mut *self.made();
        // Writing the marker would make the draft anew if someone had removed it, parts and all.
        self.file_system.status(&self.draft)?;
        if self.mark_success {
            self.file_system
                .write(&self.draft.child(SUCCESS_MARKER), b"")?;
        }
        if let Some(Err(source)) = made.lease.as_ref().map(Lease::check) {
            let path = self.output.clone();
            return Err(Error::Write { path, source });
        }
        self.file_system.sync_tree(&self.draft)?;
        match self
            .file_system
            .rename(&self.draft, &self.output, Existing::Refuse)
        {
            Err(error) if error.is_already_exists() => {
                return Err(Error::OutputTaken(self.output.clone()));
            }
            renamed => renamed?,
        }
        if let Err(error) = self.sync_parents(made) {
            // A job that reports failure must leave no output.
            self.file_system
                .rename(&self.output, &self.draft, Existing::Refuse)?;
            return Err(error.into());
        }
        made.parents.clear();
        if let Err(error) = self.remove_sibling(made) {
            tracing::warn!("the output is complete, but {error}");
        }
        Ok(())
    }

    fn abort_job(&self) -> Result<()> {
        let made = &mut *self.made();
        self.remove_sibling(made)?;
        for directory in made.parents.drain(..) {
            // Deleting fails, as it should, if anyone else has put something there.
            let is_directory = self
                .file_system
                .link_status(&directory)
                .is_ok_and(|found| found.is_dir());
            if is_directory && self.file_system.delete(&directory, false).is_err() {
                break;
            }
        }
        Ok(())
    }
}

impl Drop for AtomicCommitter {
    fn drop(&mut self) {
        if let Err(error) = self.abort_job() {
            tracing::warn!("{error}");
        }
    }
}

/// Plain characters only, so that the name passes unharmed through settings, globs and shells.
fn sibling_prefix(output: &Path) -> String {
    let plain = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"-.".contains(&byte) {
            byte as char
        } else {
            '_'
        }
    };
    format!(
        ".{}{SIBLING_MARK}",
        output
            .name()
            .iter()
            .take(NAME_BYTES)
            .map(plain)
            .collect::<String>()
    )
}

fn is_sibling(name: &[u8]) -> bool {
    name.split_last_chunk::<RANDOM_DIGITS>()
        .is_some_and(|(prefix, random)| {
            prefix.starts_with(b".")
                && prefix.ends_with(SIBLING_MARK.as_bytes())
                && random.iter().all(u8::is_ascii_hexdigit)
        })
}
