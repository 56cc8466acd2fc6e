//! Finding a job's input files.

use std::sync::Arc;

use howdah_fs::{FileKind, FileStatus, FileSystemExt, Path};

use super::Planner;
use super::files::Files;
use crate::settings::{IGNORE_SUBDIRECTORIES, PATH_FILTER_CLASS, RECURSIVE};
use crate::{Error, Result, input_paths, parallel};

pub(super) struct Listing {
    pub(super) files: Files,
    pub(super) skipped_directories: usize,
}

pub(super) fn list(planner: &Planner<'_>) -> Result<Listing> {
    if planner.filter.is_none()
        && let Some(class) = planner
            .conf
            .get(PATH_FILTER_CLASS)?
            .filter(|class| !class.trim().is_empty())
    {
        return Err(Error::JavaFilter(class.trim().into()));
    }
    let lister = Lister {
        planner,
        threads: planner.threads()?,
        recursive: planner.conf.get_bool(RECURSIVE, false)?,
    };
    let matches = lister.match_inputs()?;
    let above = vec![None; matches.iter().filter(|status| status.is_dir()).count()];
    let files = lister
        .open_directories(vec![matches], above)?
        .pop()
        .unwrap_or_default();
    lister.keep_files(files)
}

struct Lister<'a> {
    planner: &'a Planner<'a>,
    threads: usize,
    recursive: bool,
}

/// A directory being walked and those that led to it, links resolved, so that a loop is noticed.
struct Trail {
    directory: Path,
    above: Option<Arc<Trail>>,
}

impl Lister<'_> {
    fn accepts(&self, path: &Path) -> bool {
        !is_hidden(path)
            && self
                .planner
                .filter
                .as_ref()
                .is_none_or(|accept| accept(path))
    }

    /// What the inputs name, in their order. Every input that names nothing is reported, not just the first.
    fn match_inputs(&self) -> Result<Vec<FileStatus>> {
        let inputs = self
            .planner
            .inputs
            .clone()
            .map_or_else(|| input_paths(self.planner.conf), Ok)?;
        if inputs.is_empty() {
            return Err(Error::NoInput);
        }
        let found = parallel::try_map(&inputs, self.threads, |input| {
            Ok(self.planner.file_systems.glob(input)?)
        })?;
        let mut matches = Vec::new();
        let mut problems = Vec::new();
        for (input, found) in inputs.iter().zip(found) {
            let Some(mut found) = found else {
                problems.push(format!("Input path does not exist: {input}"));
                continue;
            };
            let (any_found, any_hidden) = (
                !found.is_empty(),
                found.iter().any(|status| is_hidden(&status.path)),
            );
            found.retain(|status| self.accepts(&status.path));
            match (found.is_empty(), any_found, any_hidden) {
                (false, ..) => matches.append(&mut found),
                (true, false, _) => problems.push(format!("Input Pattern {input} matches 0 files")),
                (true, true, true) => problems.push(format!(
                    "Input path {input} is hidden: names that start with _ or . are never read"
                )),
                (true, true, false) => problems.push(format!(
                    "Input path {input} is refused by the job's path filter"
                )),
            }
        }
        if problems.is_empty() {
            Ok(matches)
        } else {
            Err(Error::MissingInput(problems))
        }
    }

    /// Replaces each directory in each of `groups` by its entries. `above` has a trail for each directory.
    ///
    /// All directories of one depth are listed side by side, yet the order is that of a walk depth first.
    fn open_directories(
        &self,
        groups: Vec<Vec<FileStatus>>,
        above: Vec<Option<Arc<Trail>>>,
    ) -> Result<Vec<Files>> {
        if above.is_empty() {
            return Ok(groups.into_iter().map(|group| Files(vec![group])).collect());
        }
        let directories = Vec::from_iter(
            groups
                .iter()
                .flatten()
                .filter(|status| status.is_dir())
                .zip(above),
        );
        let opened = parallel::try_map(&directories, self.threads, |(directory, above)| {
            self.open_directory(&directory.path, above.clone())
        })?;
        let trails = opened
            .iter()
            .filter(|_| self.recursive)
            .flat_map(|(entries, trail)| {
                entries
                    .iter()
                    .filter(|entry| entry.is_dir())
                    .map(|_| trail.clone())
            });
        let trails = Vec::from_iter(trails);
        let mut contents = self
            .open_directories(
                opened.into_iter().map(|(entries, _)| entries).collect(),
                trails,
            )?
            .into_iter();

        let splice = |group: Vec<FileStatus>| {
            let (mut spliced, mut stretch) = (Files::default(), Vec::new());
            for status in group {
                if status.is_dir() {
                    spliced.add(std::mem::take(&mut stretch));
                    let inside = contents.next().unwrap_or_default();
                    inside.0.into_iter().for_each(|batch| spliced.add(batch));
                } else {
                    stretch.push(status);
                }
            }
            spliced.add(stretch);
            spliced
        };
        Ok(groups.into_iter().map(splice).collect())
    }

    fn open_directory(
        &self,
        path: &Path,
        above: Option<Arc<Trail>>,
    ) -> Result<(Vec<FileStatus>, Option<Arc<Trail>>)> {
        let file_system = self.planner.file_systems.get(path)?;
        let mut trail = None;
        if self.recursive {
            if let Some(mut files) = file_system.list_flat(path)? {
                files.retain(|file| {
                    std::iter::successors(Some(file.path.clone()), Path::parent)
                        .take_while(|step| step != path)
                        .all(|step| self.accepts(&step))
                });
                return Ok((files, None));
            }
            let directory = file_system.resolve_links(path)?;
            if std::iter::successors(above.as_deref(), |step| step.above.as_deref())
                .any(|step| step.directory == directory)
            {
                return Err(Error::Unreadable {
                    path: path.clone(),
                    reason: "it leads back to a directory above it",
                });
            }
            trail = Some(Arc::new(Trail { directory, above }));
        }
        let mut entries = file_system.list(path)?;
        entries.retain(|entry| self.accepts(&entry.path));
        Ok((entries, trail))
    }

    /// Settles everything that is not a regular file. Planned as it is, each would be read as empty.
    fn keep_files(&self, mut files: Files) -> Result<Listing> {
        let skip_directories = self.planner.conf.get_bool(IGNORE_SUBDIRECTORIES, false)?;
        let mut skipped_directories = 0;
        for status in files.0.iter_mut().flatten() {
            if let Some(name) = self.planner.directory_member.filter(|_| status.is_dir())
                && let Some(member) = self
                    .planner
                    .file_systems
                    .get(&status.path)?
                    .find(&status.path.child(name))?
            {
                *status = member;
            }
            let unreadable = |reason| {
                Err(Error::Unreadable {
                    path: status.path.clone(),
                    reason,
                })
            };
            match status.kind {
                FileKind::Directory if !skip_directories => {
                    return Err(Error::Subdirectory(status.path.clone()));
                }
                FileKind::Symlink => return unreadable("it is a link that cannot be followed"),
                FileKind::Special => {
                    return unreadable(
                        "it is a pipe or a device; save its contents to a file first",
                    );
                }
                FileKind::Directory => skipped_directories += 1,
                FileKind::File => {}
            }
        }
        if skipped_directories > 0 {
            for batch in &mut files.0 {
                batch.retain(FileStatus::is_file);
            }
        }
        Ok(Listing {
            skipped_directories,
            files,
        })
    }
}

fn is_hidden(path: &Path) -> bool {
    matches!(path.name(), [b'_' | b'.', ..])
}
