//! The distributed cache: files and archives that appear in each task's directory.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, PathBuf};
use std::time::UNIX_EPOCH;

use howdah_conf::Configuration;
use howdah_fs::{FileStatus, Path};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::{Error, Result};

const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// Whether an entry reaches the tasks as it is, or unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheKind {
    /// A file or directory.
    File,
    /// An archive, which tasks see as a directory.
    Archive,
}

impl CacheKind {
    /// The setting that lists entries of this kind.
    pub fn key(self) -> &'static str {
        match self {
            Self::File => "mapreduce.job.cache.files",
            Self::Archive => "mapreduce.job.cache.archives",
        }
    }

    /// The setting that tells a task where its machine's copies are.
    pub fn local_key(self) -> &'static str {
        match self {
            Self::File => "mapreduce.job.cache.local.files",
            Self::Archive => "mapreduce.job.cache.local.archives",
        }
    }

    /// The list itself, and those that YARN reads beside it.
    fn keys(self) -> [String; 4] {
        ["", ".timestamps", ".filesizes", ".visibilities"]
            .map(|list| format!("{}{list}", self.key()))
    }

    /// Adds entries to a job's cache, with the time and size by which YARN tells whether a file has
    /// changed since. Every entry is private to the job's user.
    pub fn record(self, conf: &mut Configuration, entries: &[(CacheEntry, FileStatus)]) {
        let mut lists = [const { Vec::new() }; 4];
        for (entry, status) in entries {
            let modified = status.modified.duration_since(UNIX_EPOCH);
            let millis = modified.unwrap_or_default().as_millis();
            let values: [&dyn fmt::Display; 4] = [entry, &millis, &status.len, &false];
            for (list, value) in lists.iter_mut().zip(values) {
                list.push(value.to_string());
            }
        }
        for (key, list) in self.keys().iter().zip(lists) {
            if !list.is_empty() {
                append(conf, key, list.join(","));
            }
        }
    }

    pub(crate) fn clear(self, conf: &mut Configuration) {
        self.keys().iter().for_each(|key| conf.unset(key));
    }
}

/// The kinds of archive that can be unpacked. As in Hadoop, the name decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArchiveFormat {
    /// `.zip` or `.jar`
    Zip,
    /// `.tar`
    Tar,
    /// `.tar.gz` or `.tgz`
    TarGzip,
}

/// One file or archive in the cache, written `URI#link`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheEntry {
    /// Where it is.
    pub path: Path,
    /// Its name in a task's directory: relative, and free of `..`.
    link: PathBuf,
}

impl CacheEntry {
    /// `path`, seen by tasks as `link`, which may hold slashes.
    pub fn new(path: Path, link: impl AsRef<std::path::Path>) -> Result<Self> {
        let link: PathBuf = link
            .as_ref()
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        let entry = Self { path, link };
        let stays_inside = entry
            .link
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        if !stays_inside || entry.link.as_os_str().is_empty() {
            return Err(entry.refused("the name after # must lie inside the task's directory"));
        }
        Ok(entry)
    }

    /// `path`, seen by tasks under its own name.
    pub fn named_after(path: Path) -> Result<Self> {
        let link = OsStr::from_bytes(path.name()).to_owned();
        Self::new(path, link)
    }

    /// The entries that a setting lists. `locate` qualifies each path.
    pub fn read(
        conf: &Configuration,
        key: &str,
        locate: impl Fn(&Path) -> howdah_fs::Result<Path>,
    ) -> Result<Vec<Self>> {
        let parse = |item: &String| {
            let (uri, link) = item.split_once('#').unwrap_or((item, ""));
            let path = locate(&Path::from_uri(uri)?)?;
            match link {
                "" => Self::named_after(path),
                _ => Self::new(
                    path,
                    OsStr::from_bytes(&percent_decode_str(link).collect::<Vec<_>>()),
                ),
            }
        };
        conf.get_unique_strings(key)?.iter().map(parse).collect()
    }

    /// The entries of one kind in a submitted job's configuration.
    pub fn list(conf: &Configuration, kind: CacheKind) -> Result<Vec<Self>> {
        Self::read(conf, kind.key(), |path| Ok(path.clone()))
    }

    /// Its name in a task's directory.
    pub fn link(&self) -> &std::path::Path {
        &self.link
    }

    /// How to unpack it.
    pub fn archive_format(&self) -> Result<ArchiveFormat> {
        let name = self.path.name().to_ascii_lowercase();
        let ends_with = |suffix: &str| name.ends_with(suffix.as_bytes());
        if ends_with(".zip") || ends_with(".jar") {
            Ok(ArchiveFormat::Zip)
        } else if ends_with(".tar") {
            Ok(ArchiveFormat::Tar)
        } else if ends_with(".tar.gz") || ends_with(".tgz") {
            Ok(ArchiveFormat::TarGzip)
        } else {
            Err(self.refused(
                "an archive's name must end in .zip, .jar, .tar, .tar.gz or .tgz; use -files to pass it on as it is",
            ))
        }
    }

    pub(crate) fn refused(&self, reason: impl fmt::Display) -> Error {
        let entry = match self.link.as_os_str().as_bytes() == self.path.name() {
            true => self.path.to_string(),
            false => format!("{}#{}", self.path, self.link.display()),
        };
        Error::Cache {
            entry,
            reason: reason.to_string(),
        }
    }
}

/// The form that a comma-separated list can hold.
impl fmt::Display for CacheEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path.to_uri().replace(',', "%2C"))?;
        match self.link.as_os_str().as_bytes() {
            link if link == self.path.name() => Ok(()),
            link => write!(f, "#{}", percent_encode(link, ESCAPED_IN_LINKS)),
        }
    }
}

/// Adds an item to a comma-separated setting.
pub(crate) fn append(conf: &mut Configuration, key: &str, item: impl fmt::Display) {
    let list = match conf.get_raw(key) {
        None | Some("") => item.to_string(),
        Some(list) => format!("{list},{item}"),
    };
    conf.set(key, list);
}
