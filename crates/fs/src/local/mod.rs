//! The files of this machine.

mod files;
mod listing;
mod names;
mod platform;

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use howdah_conf::Configuration;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};

use self::files::{LocalInput, LocalOutput};
use self::names::AccountNames;
use crate::{
    BlockLocation, CreateOptions, Error, Existing, FileStatus, FileSystem, FileSystemExt,
    InputFile, OutputFile, Path, Permission, Replica, Result,
};

const BLOCK_SIZE_KEY: &str = "fs.local.block.size";
const DEFAULT_BLOCK_SIZE: u64 = 32 << 20;

/// The store behind `file:` paths.
///
/// Hadoop keeps a checksum file `.NAME.crc` beside each local file, and fails to read a file whose
/// checksum is stale. This store writes none, leaves those of existing files out of listings, and removes
/// one whenever its file is replaced, renamed or removed.
///
/// New files get `fs.permissions.umask-mode` and the process's umask both. Large files are sent to disk
/// while they are written, so that [`sync`](FileSystem::sync) has little left to wait for.
#[derive(Debug)]
pub struct LocalFileSystem {
    root: Path,
    home_directory: Path,
    working_directory: Path,
    block_size: u64,
    file_permission: Permission,
    directory_permission: Permission,
    replicas: Arc<[Replica]>,
    names: AccountNames,
}

impl LocalFileSystem {
    /// The local store, with the process's current directory as its working directory.
    pub fn new(conf: &Configuration) -> Result<Self> {
        let block_size = conf.get_bytes(BLOCK_SIZE_KEY, DEFAULT_BLOCK_SIZE)?;
        if block_size == 0 {
            return Err(conf
                .invalid(BLOCK_SIZE_KEY, "a positive number of bytes")
                .into());
        }
        let working_directory = Path::from_local(".")?;
        Ok(Self {
            root: Self::root_path(),
            home_directory: conf
                .environment()
                .property("user.home")
                .map_or_else(|| Ok(working_directory.clone()), Path::from_local)?,
            working_directory,
            block_size,
            file_permission: Permission::for_new_file(conf)?,
            directory_permission: Permission::for_new_directory(conf)?,
            replicas: Arc::new([Replica::at("localhost")]),
            names: AccountNames::default(),
        })
    }

    pub(crate) fn root_path() -> Path {
        Path::assemble(b"file", b"", b"/")
    }

    /// Runs `operation` on the local name of `path`, and names `action` and the path in its error.
    fn attempt<T>(
        &self,
        action: &'static str,
        path: &Path,
        operation: impl FnOnce(&Path, &std::path::Path) -> io::Result<T>,
    ) -> Result<T> {
        let path = self.qualify(path)?;
        operation(&path, local_name(&path)).map_err(|error| Error::io(action, &path, error))
    }

    /// Runs `make`, and once more after making the directories above `local` if they were missing.
    fn with_parents<T>(
        &self,
        local: &std::path::Path,
        make: impl Fn() -> io::Result<T>,
    ) -> io::Result<T> {
        match (make(), local.parent()) {
            (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
                DirBuilder::new()
                    .recursive(true)
                    .mode(self.directory_permission.mode())
                    .create(parent)?;
                make()
            }
            (made, _) => made,
        }
    }
}

impl FileSystem for LocalFileSystem {
    fn root(&self) -> &Path {
        &self.root
    }

    fn owner(&self) -> Arc<str> {
        self.names.user(rustix::process::geteuid().as_raw())
    }

    fn home_directory(&self) -> &Path {
        &self.home_directory
    }

    fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    fn status(&self, path: &Path) -> Result<FileStatus> {
        self.attempt("find", path, |path, _| self.stat(path, AtFlags::empty()))
    }

    fn link_status(&self, path: &Path) -> Result<FileStatus> {
        self.attempt("find", path, |path, _| {
            self.stat(path, AtFlags::SYMLINK_NOFOLLOW)
        })
    }

    fn resolve_links(&self, path: &Path) -> Result<Path> {
        Path::from_local(self.attempt("resolve", path, |_, local| fs::canonicalize(local))?)
    }

    fn list(&self, path: &Path) -> Result<Vec<FileStatus>> {
        self.list_qualified(&self.qualify(path)?)
    }

    fn block_locations(&self, file: &FileStatus) -> Result<Vec<BlockLocation>> {
        let whole = BlockLocation {
            offset: 0,
            len: file.len,
            replicas: Arc::clone(&self.replicas),
        };
        Ok(Vec::from_iter((file.len > 0).then_some(whole)))
    }

    fn open(&self, path: &Path) -> Result<Arc<dyn InputFile>> {
        Ok(Arc::new(self.attempt("open", path, LocalInput::open)?))
    }

    fn create_with(&self, path: &Path, options: &CreateOptions) -> Result<Box<dyn OutputFile>> {
        self.attempt("create", path, |path, local| {
            let mut open = OpenOptions::new();
            open.write(true)
                .mode(options.permission.unwrap_or(self.file_permission).mode());
            match options.existing {
                Existing::Refuse => open.create_new(true),
                Existing::Replace => open.create(true).truncate(true),
            };
            let file = self.with_parents(local, || open.open(local))?;
            if let Some(permission) = options.permission {
                file.set_permissions(fs::Permissions::from_mode(permission.mode()))?;
            }
            remove_checksum(path)?;
            Ok(Box::new(LocalOutput::new(path, file)) as _)
        })
    }

    fn create_dir(&self, path: &Path, permission: Option<Permission>) -> Result<()> {
        self.attempt("create the directory", path, |_, local| {
            let mode = permission.unwrap_or(self.directory_permission).mode();
            self.with_parents(local, || DirBuilder::new().mode(mode).create(local))?;
            permission.map_or(Ok(()), |_| {
                fs::set_permissions(local, fs::Permissions::from_mode(mode))
            })
        })
    }

    fn rename(&self, from: &Path, to: &Path, existing: Existing) -> Result<()> {
        let (from, to) = (self.qualify(from)?, self.qualify(to)?);
        match existing {
            Existing::Refuse => platform::rename_no_replace(local_name(&from), local_name(&to)),
            Existing::Replace => fs::rename(local_name(&from), local_name(&to)),
        }
        .map_err(|error| Error::rename(&from, &to, error))?;
        // The rename has happened and must be reported so, even if a checksum cannot be removed.
        let _ = (remove_checksum(&from), remove_checksum(&to));
        Ok(())
    }

    fn has_atomic_rename(&self) -> bool {
        true
    }

    fn delete(&self, path: &Path, recursive: bool) -> Result<bool> {
        self.attempt("delete", path, |path, local| {
            if path.name().is_empty() {
                return Err(io::Error::new(
                    ErrorKind::InvalidInput,
                    "it is the root directory",
                ));
            }
            let removed = fs::symlink_metadata(local).and_then(|metadata| {
                match (metadata.is_dir(), recursive) {
                    (true, true) => fs::remove_dir_all(local),
                    (true, false) => fs::remove_dir(local),
                    (false, _) => fs::remove_file(local).and_then(|()| remove_checksum(path)),
                }
            });
            match removed {
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    Ok(false)
                }
                removed => removed.map(|()| true),
            }
        })
    }

    fn set_permission(&self, path: &Path, permission: Permission) -> Result<()> {
        self.attempt("set the permission of", path, |_, local| {
            fs::set_permissions(local, fs::Permissions::from_mode(permission.mode()))
        })
    }

    fn set_owner(&self, path: &Path, owner: Option<&str>, group: Option<&str>) -> Result<()> {
        self.attempt("set the owner of", path, |_, local| {
            std::os::unix::fs::chown(
                local,
                owner.map(names::user_id).transpose()?,
                group.map(names::group_id).transpose()?,
            )
        })
    }

    fn set_times(
        &self,
        path: &Path,
        modified: Option<SystemTime>,
        accessed: Option<SystemTime>,
    ) -> Result<()> {
        self.attempt("set the times of", path, |_, local| {
            let times = Timestamps {
                last_access: timespec(accessed)?,
                last_modification: timespec(modified)?,
            };
            Ok(rustix::fs::utimensat(CWD, local, &times, AtFlags::empty())?)
        })
    }

    fn sync(&self, path: &Path) -> Result<()> {
        self.attempt("flush", path, |_, local| sync(local))
    }

    fn sync_tree(&self, path: &Path) -> Result<()> {
        self.attempt("flush", path, |_, local| {
            // Starting every write before waiting for any lets one journal commit serve them all.
            let mut entries = Vec::new();
            start_writing_tree(
                local.to_owned(),
                fs::metadata(local)?.file_type(),
                &mut entries,
            )?;
            entries.iter().try_for_each(|entry| sync(entry))
        })
    }
}

fn local_name(qualified: &Path) -> &std::path::Path {
    OsStr::from_bytes(qualified.path()).as_ref()
}

fn remove_checksum(file: &Path) -> io::Result<()> {
    let name = [b".", file.name(), b".crc"].concat();
    match fs::remove_file(local_name(file).with_file_name(OsStr::from_bytes(&name))) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::InvalidFilename | ErrorKind::IsADirectory
            ) =>
        {
            Ok(())
        }
        removed => removed,
    }
}

fn timespec(time: Option<SystemTime>) -> io::Result<Timespec> {
    let Some(time) = time else {
        return Ok(Timespec {
            tv_sec: 0,
            tv_nsec: rustix::fs::UTIME_OMIT,
        });
    };
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => Timespec::try_from(after),
        Err(before) => Timespec::try_from(before.duration()).map(|span| -span),
    }
    .map_err(io::Error::other)
}

fn sync(local: &std::path::Path) -> io::Result<()> {
    match File::open(local)?.sync_all() {
        // Some network and FUSE file systems have no flush for directories.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) && local.is_dir() =>
        {
            Ok(())
        }
        synced => synced,
    }
}

/// Starts writing each file at or below `local` to disk, and lists the files and directories, deepest first.
fn start_writing_tree(
    local: PathBuf,
    kind: fs::FileType,
    entries: &mut Vec<PathBuf>,
) -> io::Result<()> {
    if kind.is_dir() {
        for entry in fs::read_dir(&local)? {
            let entry = entry?;
            start_writing_tree(entry.path(), entry.file_type()?, entries)?;
        }
    } else if kind.is_file() {
        crate::page_cache::start_writeback(File::open(&local)?.as_fd(), 0);
    } else {
        return Ok(());
    }
    entries.push(local);
    Ok(())
}
