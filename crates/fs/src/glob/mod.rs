//! Finding the files that match a pattern, as Hadoop's `Globber` does.

mod braces;
mod name;

use name::NamePattern;

use crate::{Error, FileStatus, FileSystem, FileSystemExt, Path, Result};

/// The rule that a pattern breaks.
type Malformed = &'static str;

impl Path {
    /// The glob that matches this path alone.
    pub fn escape_glob(&self) -> Self {
        let mut escaped = Vec::with_capacity(self.path().len());
        for &byte in self.path() {
            if br"\*?[]{}".contains(&byte) {
                escaped.push(b'\\');
            }
            escaped.push(byte);
        }
        self.with_path(&escaped)
    }
}

pub(crate) fn find<F: FileSystem + ?Sized>(
    file_system: &F,
    pattern: &Path,
) -> Result<Option<Vec<FileStatus>>> {
    let qualified = file_system.qualify(pattern)?;
    let search = Search {
        file_system,
        pattern,
    };
    let found = search.as_pattern();
    let matched_nothing = match &found {
        Ok(found) => found.as_ref().is_none_or(Vec::is_empty),
        Err(error) => matches!(error, Error::InvalidGlob { .. }),
    };
    if matched_nothing
        && qualified.escape_glob() != qualified
        && let Ok(named) = search.walk(pattern.path(), Names::Verbatim)
        && !named.statuses.is_empty()
    {
        return Ok(Some(in_hadoop_order(named.statuses)));
    }
    found
}

/// How a component that could be either a pattern or a name is read.
#[derive(Clone, Copy, PartialEq)]
enum Names {
    AsPatterns,
    /// As the name of an entry, where there is one.
    Verbatim,
}

#[derive(Default)]
struct Found {
    statuses: Vec<FileStatus>,
    saw_wildcard: bool,
}

struct Search<'a, F: ?Sized> {
    file_system: &'a F,
    pattern: &'a Path,
}

impl<F: FileSystem + ?Sized> Search<'_, F> {
    fn as_pattern(&self) -> Result<Option<Vec<FileStatus>>> {
        let alternatives =
            braces::expand(self.pattern.path()).map_err(|reason| self.malformed(reason))?;
        let mut statuses = Vec::new();
        let mut is_pattern = alternatives.len() > 1;
        for alternative in alternatives {
            let mut found = self.walk(&alternative, Names::AsPatterns)?;
            statuses.append(&mut found.statuses);
            is_pattern |= found.saw_wildcard;
        }
        Ok((is_pattern || !statuses.is_empty()).then(|| in_hadoop_order(statuses)))
    }

    /// Follows a pattern whose braces hold no slash, one component at a time.
    fn walk(&self, pattern: &[u8], names: Names) -> Result<Found> {
        let is_absolute = pattern.starts_with(b"/") || self.pattern.authority().is_some();
        let start = if is_absolute {
            self.file_system.root()
        } else {
            self.file_system.working_directory()
        };
        let normalised = Path::assemble(b"", b"", pattern);
        let components = Vec::from_iter(
            normalised
                .path()
                .split(|&byte| byte == b'/')
                .filter(|name| !name.is_empty()),
        );

        let mut found = Found::default();
        let mut directories = vec![start.clone()];
        for (index, &component) in components.iter().enumerate() {
            let is_last = index + 1 == components.len();
            let name_pattern = NamePattern::parse(component);
            if names == Names::AsPatterns {
                found.saw_wildcard |= name_pattern
                    .as_ref()
                    .map_err(|&reason| self.malformed(reason))?
                    .literal()
                    .is_none();
            }
            for directory in std::mem::take(&mut directories) {
                let verbatim = match names {
                    Names::Verbatim => self.file_system.find(&directory.child(component))?,
                    Names::AsPatterns => None,
                };
                let entries = match (verbatim, &name_pattern) {
                    (Some(status), _) => vec![status],
                    (None, Err(_)) => continue,
                    (None, Ok(name_pattern)) => match name_pattern.literal() {
                        // Only the end of a run of plain names needs a call to the store.
                        Some(name) if !is_last => {
                            directories.push(directory.child(name));
                            continue;
                        }
                        Some(name) => {
                            Vec::from_iter(self.file_system.find(&directory.child(name))?)
                        }
                        None => self.matches_in(&directory, name_pattern)?,
                    },
                };
                if is_last {
                    found.statuses.extend(entries);
                } else {
                    directories.extend(
                        entries
                            .into_iter()
                            .filter(FileStatus::is_dir)
                            .map(|entry| entry.path),
                    );
                }
            }
        }
        if components.is_empty() {
            found.statuses.extend(self.file_system.find(start)?);
        }
        Ok(found)
    }

    fn matches_in(&self, directory: &Path, pattern: &NamePattern) -> Result<Vec<FileStatus>> {
        let mut entries = match self.file_system.list(directory) {
            Err(error) if error.is_not_found() => return Ok(Vec::new()),
            entries => entries?,
        };
        // A file lists as itself, and holds nothing.
        entries.retain(|entry| entry.path != *directory && pattern.matches(entry.path.name()));
        Ok(entries)
    }

    fn malformed(&self, reason: Malformed) -> Error {
        Error::InvalidGlob {
            pattern: self.pattern.clone(),
            reason,
        }
    }
}

/// Hadoop compares the escaped URIs as Java strings.
fn in_hadoop_order(mut statuses: Vec<FileStatus>) -> Vec<FileStatus> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-=".contains(byte);
    if statuses
        .iter()
        .all(|status| status.path.path().iter().all(is_plain))
    {
        statuses.sort_by(|a, b| a.path.cmp(&b.path));
    } else {
        statuses.sort_by_cached_key(|status| Vec::from_iter(status.path.to_uri().encode_utf16()));
    }
    statuses.dedup_by(|a, b| a.path == b.path);
    statuses
}
