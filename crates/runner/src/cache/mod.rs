//! The distributed cache on one machine: one private copy per job, linked into each task's
//! directory.

mod archive;
mod limits;

use std::ffi::OsStr;
use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use howdah_fs::{FileReader, FileSystem};
use howdah_job::{CacheEntry, CacheKind, ClientContext, Error, Result, list_tree};

use crate::error::IoContext;
use crate::private::create_dir_all;
use limits::Allowance;

/// YARN's mode for a private copy: every file can be run, and none is meant to be changed.
const READ_AND_RUN: u32 = 0o500;
const BUFFER_BYTES: usize = 256 << 10;

pub(crate) struct LocalCache {
    /// Each entry's name in a task's directory, and its copy.
    links: Vec<(PathBuf, PathBuf)>,
}

impl LocalCache {
    /// Copies the job's files and unpacks its archives below `root`, and lists the copies in the
    /// job's configuration.
    pub(crate) fn localize(
        job: &mut ClientContext,
        root: &Path,
        stop: &AtomicBool,
    ) -> Result<Self> {
        let mut links = Vec::new();
        for kind in [CacheKind::File, CacheKind::Archive] {
            let mut copies = Vec::new();
            for entry in CacheEntry::list(&job.conf, kind)? {
                // The copy keeps its own name, which a script may look at.
                let name = OsStr::from_bytes(entry.path.name());
                let directory = root.join(links.len().to_string());
                let copy = directory.join(name);
                create_dir_all(&directory).context("create", &directory)?;
                let source = Source {
                    file_system: &*job.file_systems.get(&entry.path)?,
                    stop,
                };
                let localized = match kind {
                    CacheKind::File => source.copy_tree(&entry.path, &copy),
                    CacheKind::Archive => source.unpack(&entry, &copy, Allowance::new(&job.conf)?),
                };
                localized.map_err(|error| match error {
                    Error::Provider(cause) => Error::Cache {
                        entry: entry.path.to_string(),
                        reason: cause.to_string(),
                    },
                    named => named,
                })?;
                copies.push(
                    howdah_fs::Path::from_local(&copy)?
                        .to_uri()
                        .replace(',', "%2C"),
                );
                links.push((entry.link().to_owned(), copy));
            }
            match copies.is_empty() {
                true => job.conf.unset(kind.local_key()),
                false => job.conf.set(kind.local_key(), copies.join(",")),
            }
        }
        Ok(Self { links })
    }

    pub(crate) fn link_into(&self, directory: &Path) -> Result<()> {
        for (name, copy) in &self.links {
            let link = directory.join(name);
            if let Some(parent) = link.parent().filter(|parent| *parent != directory) {
                create_dir_all(parent).context("create", parent)?;
            }
            symlink(copy, &link).context("create", &link)?;
        }
        Ok(())
    }
}

/// The store that an entry comes from.
struct Source<'a> {
    file_system: &'a dyn FileSystem,
    stop: &'a AtomicBool,
}

impl Source<'_> {
    fn open(&self, path: &howdah_fs::Path) -> Result<impl Read + Seek> {
        let file = FileReader::new(self.file_system.open(path)?);
        Ok(BufReader::with_capacity(
            BUFFER_BYTES,
            Stoppable {
                file,
                stop: self.stop,
            },
        ))
    }

    fn copy_tree(&self, from: &howdah_fs::Path, to: &Path) -> Result<()> {
        for (name, status) in list_tree(self.file_system, from)? {
            let path: PathBuf = to.iter().chain(&name).collect();
            if status.is_dir() {
                create_dir_all(&path).context("create", &path)?;
            } else {
                let mut file = self.open(&status.path)?;
                write_file(&path, |copy| io::copy(&mut file, copy).map(drop))
                    .context("write", &path)?;
            }
        }
        Ok(())
    }

    fn unpack(&self, entry: &CacheEntry, to: &Path, allowance: Allowance) -> Result<()> {
        archive::unpack(
            self.open(&entry.path)?,
            entry.archive_format()?,
            to,
            allowance,
        )
        .map_err(|error| Error::provider(format!("it cannot be unpacked: {error}")))
    }
}

/// A file that cannot be read further once the job is killed.
struct Stoppable<'a> {
    file: FileReader,
    stop: &'a AtomicBool,
}

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stop.load(Ordering::Relaxed) {
            true => Err(io::Error::other("the job was killed")),
            false => self.file.read(buffer),
        }
    }
}

impl Seek for Stoppable<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(READ_AND_RUN)
        .open(path)?;
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    fill(&mut file)?;
    file.flush()
}
