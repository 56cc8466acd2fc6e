use std::fmt::Debug;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use howdah_security::Token;

use crate::{
    BlockLocation, CreateOptions, Error, FileStatus, HeldUploads, InputFile, OutputFile, Path,
    Permission, Result,
};

/// What to do when the path to be made exists already.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Existing {
    /// Fail with [`ErrorKind::AlreadyExists`] and change nothing.
    #[default]
    Refuse,
    /// Replace it.
    Replace,
}

/// A store of files, used as one user. [`FileSystemExt`] adds conveniences.
///
/// Every method blocks, takes relative and unqualified paths too, and refuses a path on another store.
/// A missing path is [`ErrorKind::NotFound`] and a refusal is [`ErrorKind::PermissionDenied`].
///
/// The provided methods suit a store without links, owners, quotas, tokens or a write cache. A wrapper around another
/// store must forward them too.
pub trait FileSystem: Send + Sync + Debug {
    /// The root directory, with the scheme and authority of this store: `file:/`, `hdfs://nn:8020/`.
    fn root(&self) -> &Path;

    /// The [`FileStatus::owner`] of what is created through this value. For local files that is the
    /// process's user, whoever the job runs as.
    fn owner(&self) -> Arc<str>;

    /// The user's home directory, qualified.
    fn home_directory(&self) -> &Path;

    /// Where relative paths start, qualified.
    fn working_directory(&self) -> &Path {
        self.home_directory()
    }

    /// Describes `path`, following links. A path below a file is not found.
    fn status(&self, path: &Path) -> Result<FileStatus>;

    /// Describes `path` itself, even if it is a link.
    fn link_status(&self, path: &Path) -> Result<FileStatus> {
        self.status(path)
    }

    /// The qualified path of the same existing file with no link in it.
    fn resolve_links(&self, path: &Path) -> Result<Path> {
        Ok(self.status(path)?.path)
    }

    /// The entries of a directory in byte order of their names, or a file's own status. Links are
    /// followed; one that leads nowhere is listed as [`FileKind::Symlink`](crate::FileKind::Symlink).
    fn list(&self, path: &Path) -> Result<Vec<FileStatus>>;

    /// Every file below `directory`, at any depth, in the order of a walk by [`list`](Self::list); none if
    /// it does not exist. `None` if this store has no quicker way than that walk.
    fn list_flat(&self, _directory: &Path) -> Result<Option<Vec<FileStatus>>> {
        Ok(None)
    }

    /// Where the blocks of `file` are, in order and covering all of it.
    fn block_locations(&self, file: &FileStatus) -> Result<Vec<BlockLocation>>;

    /// Opens a file for reading. A directory is [`ErrorKind::IsADirectory`].
    fn open(&self, path: &Path) -> Result<Arc<dyn InputFile>>;

    /// Starts a file, making any missing directories above it. A directory is never replaced.
    fn create_with(&self, path: &Path, options: &CreateOptions) -> Result<Box<dyn OutputFile>>;

    /// Makes a directory, and any missing ones above it. If `path` exists, whatever it is, the error is
    /// [`ErrorKind::AlreadyExists`]. Only the local and in-memory stores promise that of two callers
    /// racing for one path just one succeeds.
    ///
    /// `permission` is exact, whatever the umask, and is for `path` alone.
    fn create_dir(&self, path: &Path, permission: Option<Permission>) -> Result<()>;

    /// Gives `from` the exact new name `to`, whose parent must exist. Unlike Hadoop's `rename`, it never
    /// moves `from` into a directory named `to`.
    ///
    /// [`Existing::Replace`] replaces a file with a file or an empty directory with a directory.
    /// [`Existing::Refuse`] refuses even an empty directory. A local rename between two mounts is
    /// [`ErrorKind::CrossesDevices`].
    fn rename(&self, from: &Path, to: &Path, existing: Existing) -> Result<()>;

    /// Whether [`rename`](Self::rename) happens in one step, for directories too, so that nobody sees it
    /// half done and one of two racing callers is refused.
    fn has_atomic_rename(&self) -> bool;

    /// Whether a file appears only once it is closed, and then whole, and has no owner, permission or times
    /// that can be set.
    fn is_object_store(&self) -> bool {
        false
    }

    /// Asks that each open file keep at most `bytes` in memory. Returns what one may now keep, which is
    /// more if the store cannot do with so little, and 0 if it is too little to count.
    fn limit_buffers(&self, _bytes: u64) -> u64 {
        0
    }

    /// While the result lives, a file that this value creates at `area/GROUP/NAME` is uploaded for
    /// `destination/NAME`, and held. `None` if this store cannot do that.
    fn hold_uploads(&self, _area: &Path, _destination: &Path) -> Option<Arc<dyn HeldUploads>> {
        None
    }

    /// Removes `path`, and says whether it was there. A link is removed, never followed. Without
    /// `recursive`, a directory with entries is [`ErrorKind::DirectoryNotEmpty`]. The root is refused.
    fn delete(&self, path: &Path, recursive: bool) -> Result<bool>;

    /// Sets the exact permission.
    fn set_permission(&self, path: &Path, permission: Permission) -> Result<()>;

    /// Sets the owner and the group, where given.
    fn set_owner(&self, path: &Path, _owner: Option<&str>, _group: Option<&str>) -> Result<()> {
        Err(Error::io("set the owner of", path, ErrorKind::Unsupported))
    }

    /// Sets the times that are given.
    fn set_times(
        &self,
        path: &Path,
        modified: Option<SystemTime>,
        accessed: Option<SystemTime>,
    ) -> Result<()>;

    /// Waits until a closed file's bytes, or a directory's own entries, would survive a power cut.
    fn sync(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    /// Does [`sync`](Self::sync) for `path` and everything below it.
    fn sync_tree(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    /// How long the store itself wants removed files kept in the trash. It overrides `fs.trash.interval`.
    fn trash_interval(&self) -> Result<Option<Duration>> {
        Ok(None)
    }

    /// The trash directory that `path` can be renamed into.
    fn trash_root(&self, _path: &Path) -> Result<Path> {
        Ok(self.home_directory().child(".Trash"))
    }

    /// The most names, and the most bytes of all copies, that the directory `path` may hold.
    fn quotas(&self, _path: &Path) -> Result<(Option<u64>, Option<u64>)> {
        Ok((None, None))
    }

    /// The service name that this store's delegation tokens are filed under; `None` if it issues none.
    fn token_service(&self) -> Option<String> {
        None
    }

    /// A new token that lets tasks act as this user and `renewer` extend it; `None` if none is needed.
    fn delegation_token(&self, _renewer: &str) -> Result<Option<Token>> {
        Ok(None)
    }
}

/// Conveniences on every [`FileSystem`].
pub trait FileSystemExt: FileSystem {
    /// The absolute form of `path`, with this store's scheme and authority.
    fn qualify(&self, path: &Path) -> Result<Path> {
        let qualified = path.qualify(self.root(), self.working_directory());
        if !qualified.is_on_same_store(self.root()) {
            return Err(Error::WrongFileSystem {
                path: path.clone(),
                root: self.root().clone(),
            });
        }
        Ok(if qualified.is_absolute() {
            qualified
        } else {
            self.root().clone()
        })
    }

    /// The status of `path`, or `None` if it does not exist.
    fn find(&self, path: &Path) -> Result<Option<FileStatus>> {
        match self.status(path) {
            Err(error) if error.is_not_found() => Ok(None),
            status => status.map(Some),
        }
    }

    /// Whether the name is taken, even by a link that leads nowhere.
    fn exists(&self, path: &Path) -> Result<bool> {
        match self.link_status(path) {
            Err(error) if error.is_not_found() => Ok(false),
            status => status.map(|_| true),
        }
    }

    /// Starts a file that must not exist yet.
    fn create(&self, path: &Path) -> Result<Box<dyn OutputFile>> {
        self.create_with(path, &CreateOptions::default())
    }

    /// Makes sure that `path` is a directory.
    fn create_dir_all(&self, path: &Path) -> Result<()> {
        match self.create_dir(path, None) {
            Err(error)
                if error.is_already_exists()
                    && self.find(path)?.is_some_and(|found| found.is_dir()) =>
            {
                Ok(())
            }
            created => created,
        }
    }

    /// Reads a whole file.
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let file = self.open(path)?;
        let len = usize::try_from(file.len()).unwrap_or(usize::MAX);
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(len)
            .map_err(|_| Error::io("read", path, ErrorKind::OutOfMemory))?;
        bytes.resize(len, 0);
        file.read_at(0, &mut bytes)?;
        Ok(bytes)
    }

    /// Writes a whole file, replacing any that is there.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with(
            path,
            bytes,
            &CreateOptions {
                existing: Existing::Replace,
                ..CreateOptions::default()
            },
        )
    }

    /// Writes a whole file as `options` say.
    fn write_with(&self, path: &Path, bytes: &[u8], options: &CreateOptions) -> Result<()> {
        let mut file = self.create_with(path, options)?;
        file.write_all(bytes)
            .map_err(|error| Error::io("write", path, error))?;
        file.close()
    }

    /// Everything that matches `pattern`, each once, in Hadoop's order. `None` means that the pattern has
    /// no wildcard and names nothing.
    ///
    /// | Pattern | Matches |
    /// |---|---|
    /// | `?`, `*` | One character, or any number, within a name; hidden names too |
    /// | `[abc]`, `[a-z]`, `[^a-z]`, `[!a-z]` | One character in, or not in, the set |
    /// | `{ab,c/d}` | Either alternative; they nest, and may hold slashes |
    /// | `\c` | The character `c` |
    ///
    /// As in a shell, a pattern that matches nothing still finds a file that has that very name.
    fn glob(&self, pattern: &Path) -> Result<Option<Vec<FileStatus>>> {
        crate::glob::find(self, pattern)
    }
}

impl<F: FileSystem + ?Sized> FileSystemExt for F {}
