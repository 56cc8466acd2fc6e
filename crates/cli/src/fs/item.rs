use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use howdah_fs::{FileKind, FileReader, FileStatus, FileSystem, FileSystemExt, FileSystems, Path};

use super::failure::{Failure, IS_DIRECTORY, NOT_FOUND, Result};

/// A path that a command works on, spelt for output as the user spelt it: Hadoop's `PathData`.
#[derive(Clone)]
pub(super) struct Item {
    pub(super) shown: Vec<u8>,
    /// The qualified path.
    pub(super) path: Path,
    pub(super) store: Arc<dyn FileSystem>,
    /// `None` if it does not exist.
    pub(super) status: Option<FileStatus>,
    /// How far below its argument it was found.
    pub(super) depth: usize,
}

impl Item {
    /// The item that `word` names, wildcards or not.
    pub(super) fn literal(stores: &FileSystems, word: &OsStr) -> Result<Self> {
        let path = parse(word)?;
        Self::on(stores.get(&path)?, &path, word.as_bytes().to_vec())
    }

    /// The item that `word` names on this machine, whatever the default file system is.
    pub(super) fn local(stores: &FileSystems, word: &OsStr) -> Result<Self> {
        let path = parse(word)?;
        let shown = if path.scheme().is_some() {
            path.path()
        } else {
            word.as_bytes()
        };
        let slash = word.as_bytes().ends_with(b"/") && !shown.ends_with(b"/");
        Self::on(
            stores.local()?,
            &path,
            [shown, &b"/"[..usize::from(slash)]].concat(),
        )
    }

    pub(super) fn on(store: Arc<dyn FileSystem>, path: &Path, shown: Vec<u8>) -> Result<Self> {
        let path = store.qualify(path)?;
        Ok(Self {
            shown,
            status: store.find(&path)?,
            path,
            store,
            depth: 0,
        })
    }

    /// What a pattern matches, in order. A plain name gives one item even if it does not exist.
    pub(super) fn glob(stores: &FileSystems, word: &OsStr) -> Result<Vec<Self>> {
        let pattern = parse(word)?;
        let store = stores.get(&pattern)?;
        let Some(matches) = store.glob(&pattern)? else {
            return Ok(vec![Self::literal(
                stores,
                OsStr::from_bytes(&unescape(word.as_bytes())),
            )?]);
        };
        let mut items: Vec<_> = (matches.into_iter())
            .map(|status| Self {
                shown: spell_like(&pattern, &status.path, store.working_directory()),
                path: status.path.clone(),
                store: store.clone(),
                status: Some(status),
                depth: 0,
            })
            .collect();
        sort(&mut items);
        Ok(items)
    }

    pub(super) fn failure(&self, problem: impl Display) -> Failure {
        Failure::about(self, problem)
    }

    /// The status of an item that must exist.
    pub(super) fn found(&self) -> Result<&FileStatus> {
        self.status.as_ref().ok_or_else(|| self.failure(NOT_FOUND))
    }

    /// The status of an item that must exist and not be a directory.
    pub(super) fn file(&self) -> Result<&FileStatus> {
        if self.is_dir() {
            Err(self.failure(IS_DIRECTORY))
        } else {
            self.found()
        }
    }

    pub(super) fn is_dir(&self) -> bool {
        self.status.as_ref().is_some_and(FileStatus::is_dir)
    }

    pub(super) fn is_link(&self) -> bool {
        self.path
            .to_local()
            .is_some_and(std::path::Path::is_symlink)
    }

    /// Whether two items are one file, even under different names.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.path == other.path
            || inode(&self.path).is_some_and(|own| Some(own) == inode(&other.path))
    }

    /// Whether it is spelt as only a directory can be: `dir/`, `.` or `..`.
    pub(super) fn is_spelt_as_dir(&self) -> bool {
        matches!(
            self.shown.rsplit(|byte| *byte == b'/').next(),
            Some(b"" | b"." | b"..")
        )
    }

    /// Fails unless the directory that this item is to be made in exists.
    pub(super) fn check_parent(&self) -> Result {
        let parent = self.path.parent().filter(|_| !self.is_spelt_as_dir());
        if self.store.exists(parent.as_ref().unwrap_or(&self.path))? {
            return Ok(());
        }
        let uri = self.path.to_uri();
        let spellings = [&uri, &uri.replacen("file:/", "file:///", 1)];
        Err(
            match spellings.iter().any(|uri| uri.as_bytes() == self.shown) {
                true => self.failure(NOT_FOUND),
                false => self.failure(format_args!("{NOT_FOUND}: `{uri}'")),
            },
        )
    }

    /// The entry `name` of this directory, with the given status.
    pub(super) fn child(&self, name: &[u8], status: Option<FileStatus>) -> Self {
        let shown = match &*self.shown {
            b"." => name.to_vec(),
            shown => [shown.strip_suffix(b"/").unwrap_or(shown), b"/", name].concat(),
        };
        Self {
            shown,
            path: self.path.child(name),
            store: self.store.clone(),
            status,
            depth: self.depth + 1,
        }
    }

    /// This item with its status looked up again.
    pub(super) fn refreshed(&self) -> Result<Self> {
        Ok(Self {
            status: self.store.find(&self.path)?,
            ..self.clone()
        })
    }

    /// The entries of this directory, in the store's order.
    pub(super) fn children(&self) -> Result<Vec<Self>> {
        if self.depth > 0
            && let Some(own) = inode(&self.path)
        {
            let above = std::iter::successors(self.path.parent(), Path::parent);
            if above
                .take(self.depth)
                .any(|directory| inode(&directory) == Some(own))
            {
                return Err(self.failure("Is a link to a directory that holds it"));
            }
        }
        let entries = self.store.list(&self.path)?.into_iter();
        Ok(entries
            .map(|status| self.child(status.path.clone().name(), Some(status)))
            .collect())
    }

    pub(super) fn open(&self) -> Result<Opened> {
        match (self.file()?.kind, self.path.to_local()) {
            // A pipe that the user named, such as /dev/stdin. One met in a directory might never end.
            (FileKind::Special, Some(local)) if self.depth == 0 => Ok(Opened::Pipe(
                std::fs::File::open(local).map_err(|error| self.failure(error))?,
            )),
            _ => Ok(Opened::File(FileReader::new(self.store.open(&self.path)?))),
        }
    }
}

/// An item's bytes.
pub(super) enum Opened {
    File(FileReader),
    Pipe(std::fs::File),
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        match self {
            Opened::File(file) => file.read(buffer),
            Opened::Pipe(pipe) => pipe.read(buffer),
        }
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        OsStr::from_bytes(&self.shown).display().fmt(f)
    }
}

/// Hadoop orders paths as URIs, escapes and all.
pub(super) fn sort(items: &mut [Item]) {
    items.sort_by_cached_key(|item| item.path.to_uri());
}

/// As in Hadoop's shell, a scheme is one only if a slash follows it, so `12:30.log` is a name.
pub(super) fn parse(word: &OsStr) -> Result<Path> {
    let word = word.as_bytes();
    let first = word.split(|byte| *byte == b'/').next().unwrap_or_default();
    let is_scheme = first.len() < word.len()
        && first.iter().position(|byte| *byte == b':') == Some(first.len().wrapping_sub(1));
    let prefix: &[u8] = if first.contains(&b':') && !is_scheme {
        b"./"
    } else {
        b""
    };
    Ok(Path::from_bytes(&[prefix, word].concat())?)
}

pub(super) fn unescape(word: &[u8]) -> Vec<u8> {
    let mut bytes = word.iter().copied();
    std::iter::from_fn(|| {
        bytes.next().map(|byte| {
            if byte == b'\\' {
                bytes.next().unwrap_or(byte)
            } else {
                byte
            }
        })
    })
    .collect()
}

/// `path` as a URI, absolute or relative, whichever `pattern` is.
fn spell_like(pattern: &Path, path: &Path, working_directory: &Path) -> Vec<u8> {
    match (pattern.scheme(), pattern.authority()) {
        (Some(_), Some(_)) => path.as_bytes().to_vec(),
        (Some(scheme), None) => [scheme.as_bytes(), b"://", path.path()].concat(),
        (None, _) if pattern.is_absolute() => path.path().to_vec(),
        (None, _) => {
            let components = |path| {
                Path::path(path)
                    .split(|byte| *byte == b'/')
                    .filter(|name| !name.is_empty())
            };
            let shared = components(path)
                .zip(components(working_directory))
                .take_while(|(a, b)| a == b)
                .count();
            let up = components(working_directory)
                .skip(shared)
                .map(|_| &b".."[..]);
            let steps: Vec<_> = up.chain(components(path).skip(shared)).collect();
            if steps.is_empty() {
                b".".to_vec()
            } else {
                steps.join(&b'/')
            }
        }
    }
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    path.to_local()?
        .metadata()
        .ok()
        .map(|metadata| (metadata.dev(), metadata.ino()))
}
