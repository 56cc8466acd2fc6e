//! Unpacks an archive into a fresh directory, writing nowhere else.
//!
//! No entry's name may leave the directory, and symbolic links are made only after everything
//! else, so nothing is ever written through one.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use flate2::read::MultiGzDecoder;
use howdah_job::ArchiveFormat;
use tar::EntryType;

use super::limits::Allowance;
use super::write_file;
use crate::private::create_dir_all;

/// The most that the headers of one tar entry may take, since they are read into memory.
const MAX_TAR_HEADER: u64 = 1 << 20;
const MAX_LINK_TARGET: u64 = 4096;

pub(super) fn unpack(
    archive: impl Read + Seek,
    format: ArchiveFormat,
    root: &Path,
    allowance: Allowance,
) -> io::Result<()> {
    create_dir_all(root)?;
    let mut tree = Tree {
        root,
        allowance,
        links: Vec::new(),
    };
    match format {
        ArchiveFormat::Zip => read_zip(archive, &mut tree)?,
        ArchiveFormat::Tar => read_tar(archive, &mut tree)?,
        ArchiveFormat::TarGzip => read_tar(MultiGzDecoder::new(archive), &mut tree)?,
    }
    tree.finish()
}

fn read_zip(archive: impl Read + Seek, tree: &mut Tree) -> io::Result<()> {
    let mut zip = zip::ZipArchive::new(archive)?;
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        let name = PathBuf::from(&*entry.name()?);
        let content = if entry.is_dir() {
            Content::Directory
        } else if entry.is_symlink() {
            let mut target = Vec::new();
            entry.take(MAX_LINK_TARGET).read_to_end(&mut target)?;
            Content::SymbolicLink(OsStr::from_bytes(&target).into())
        } else {
            Content::File(&mut entry)
        };
        tree.add(&name, content)?;
    }
    Ok(())
}

fn read_tar(stream: impl Read, tree: &mut Tree) -> io::Result<()> {
    let readable = Cell::new(MAX_TAR_HEADER);
    let mut tar = tar::Archive::new(Metered {
        stream,
        readable: &readable,
    });
    for entry in tar.entries()? {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        let target = entry.link_name()?.unwrap_or_default().into_owned();
        readable.set(u64::MAX);
        match entry.header().entry_type() {
            EntryType::Directory => tree.add(&name, Content::Directory)?,
            EntryType::Symlink => tree.add(&name, Content::SymbolicLink(target))?,
            EntryType::Link => tree.add(&name, Content::HardLink(target))?,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                tree.add(&name, Content::File(&mut entry))?;
            }
            // `git archive` puts its commit id in one.
            EntryType::XGlobalHeader => {}
            _ => {
                return Err(invalid(format!(
                    "entry {name:?} is not a file, directory or link"
                )));
            }
        }
        readable.set(MAX_TAR_HEADER);
    }
    // gzip's checksum comes after tar's end marker.
    let padding = &mut tar.into_inner().stream;
    tree.allowance.copy(padding, &mut io::sink())
}

/// Fails once `readable` bytes have been read.
struct Metered<'a, R> {
    stream: R,
    readable: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.readable.get().checked_sub(count as u64);
        self.readable
            .set(left.ok_or_else(|| invalid("an entry's header is over 1 MiB".into()))?);
        Ok(count)
    }
}

enum Content<'a> {
    Directory,
    File(&'a mut dyn Read),
    SymbolicLink(PathBuf),
    HardLink(PathBuf),
}

struct Tree<'a> {
    root: &'a Path,
    allowance: Allowance,
    /// Each symbolic link's place and target.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Tree<'_> {
    fn add(&mut self, name: &Path, content: Content) -> io::Result<()> {
        self.write(name, content)
            .map_err(|error| io::Error::new(error.kind(), format!("entry {name:?}: {error}")))
    }

    fn write(&mut self, name: &Path, content: Content) -> io::Result<()> {
        self.allowance.take_entry()?;
        let path = self.inside(name)?;
        match content {
            Content::Directory => create_dir_all(&path),
            Content::File(bytes) => {
                make_room(&path)?;
                write_file(&path, |file| self.allowance.copy(bytes, file))
            }
            Content::HardLink(target) => {
                let target = self.inside(&target)?;
                // tar writes a file that was named twice as a link to itself.
                if target == path {
                    return Ok(());
                }
                make_room(&path)?;
                fs::hard_link(target, path)
            }
            Content::SymbolicLink(target) => {
                make_room(&path)?;
                self.allowance.take_bytes(target.as_os_str().len() as u64)?;
                self.links.push((path, target));
                Ok(())
            }
        }
    }

    fn inside(&self, name: &Path) -> io::Result<PathBuf> {
        if name
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            Ok(self.root.join(name))
        } else {
            Err(invalid(format!(
                "{name:?} leads outside the archive's directory"
            )))
        }
    }

    /// Every link's parent is a real directory by now, so a link to be made in place of one fails.
    fn finish(self) -> io::Result<()> {
        self.links.iter().try_for_each(|(path, target)| {
            symlink(target, path).map_err(|error| {
                let name = path.strip_prefix(self.root).unwrap_or(path);
                invalid(format!("link {name:?} cannot be made: {error}"))
            })
        })
    }
}

/// A later entry replaces an earlier one of the same name, as with `tar --append`.
fn make_room(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            path.parent().map_or(Ok(()), create_dir_all)
        }
        outcome => outcome,
    }
}

fn invalid(message: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message)
}
