use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use howdah_conf::Configuration;
use howdah_fs::{
    BlockLocation, CreateOptions, Error, Existing, FileKind, FileStatus, FileSystem, FileSystemExt,
    InputFile, OutputFile, Path, Permission, Result,
};
use howdah_security::{Token, User};

use crate::input::HdfsInput;
use crate::name_node::NameNode;
use crate::output::HdfsOutput;
use crate::session::{Session, name_of};

/// Java's -1: a time to leave alone, or a quota that is not set.
const UNSET: u64 = u64::MAX;

/// One HDFS name service, or one NameNode, as one user.
///
/// It keeps a small Tokio runtime of its own. Its methods block, so async code calls them, and drops it,
/// through `spawn_blocking`.
#[derive(Debug)]
pub struct HdfsFileSystem {
    root: Path,
    home_directory: Path,
    owner: Arc<str>,
    session: Arc<Session>,
}

impl HdfsFileSystem {
    /// The store that the authority of `root` names: a name service in `conf`, or a NameNode's address.
    ///
    /// It connects at once only for a proxy user or a secure cluster, so that the NameNode can refuse the login.
    pub fn new(root: &Path, conf: &Configuration, user: &User) -> Result<Self> {
        let root = root.with_path(b"/");
        let homes = conf.get_trimmed("dfs.user.home.dir.prefix")?;
        Ok(Self {
            session: Arc::new(Session::new(&root, conf, user)?),
            home_directory: root
                .child(homes.as_deref().unwrap_or("/user"))
                .child(user.short_name()),
            owner: user.short_name().into(),
            root,
        })
    }

    /// Runs `operation` on `path` and its name inside HDFS, and names `action` and the path in its error.
    fn attempt<T>(
        &self,
        action: &'static str,
        path: &Path,
        operation: impl FnOnce(&Path, &str) -> io::Result<T>,
    ) -> Result<T> {
        let path = self.qualify(path)?;
        name_of(&path)
            .and_then(|name| operation(&path, name))
            .map_err(|error| Error::io(action, &path, error))
    }

    fn describe(&self, status: hdfs_native::client::FileStatus) -> FileStatus {
        FileStatus {
            path: self.root.with_path(status.path.as_bytes()),
            kind: if status.isdir {
                FileKind::Directory
            } else {
                FileKind::File
            },
            len: status.length as u64,
            block_size: status.blocksize.unwrap_or(0),
            replication: status.replication.unwrap_or(0) as u16,
            modified: UNIX_EPOCH + Duration::from_millis(status.modification_time),
            accessed: UNIX_EPOCH + Duration::from_millis(status.access_time),
            permission: Permission::new(status.permission.into()),
            owner: status.owner.into(),
            group: status.group.into(),
        }
    }

    /// HDFS would give `permission` to any missing parents too, and apply the umask to it.
    fn create_dir_exactly(&self, name: &str, permission: Permission) -> io::Result<()> {
        let create = || {
            self.session
                .call(|hdfs| hdfs.mkdirs(name, permission.mode(), false))
        };
        match (create(), name.rsplit_once('/')) {
            (Err(error), Some((parent, _))) if error.kind() == ErrorKind::NotFound => {
                self.session.call(|hdfs| hdfs.mkdirs(parent, 0o777, true))?;
                create()?;
            }
            (created, _) => created?,
        }
        self.session
            .call(|hdfs| hdfs.set_permission(name, permission.mode()))
    }
}

impl FileSystem for HdfsFileSystem {
    fn root(&self) -> &Path {
        &self.root
    }

    fn owner(&self) -> Arc<str> {
        Arc::clone(&self.owner)
    }

    fn home_directory(&self) -> &Path {
        &self.home_directory
    }

    fn status(&self, path: &Path) -> Result<FileStatus> {
        let status = self.attempt("find", path, |_, name| {
            self.session
                .call(|hdfs| hdfs.get_file_info(name))
                .map_err(missing_if_below_file)
        })?;
        Ok(self.describe(status))
    }

    fn list(&self, path: &Path) -> Result<Vec<FileStatus>> {
        let mut entries = self.attempt("list", path, |_, name| {
            self.session
                .call(|hdfs| hdfs.list_status(name, false))
                .map_err(missing_if_below_file)
        })?;
        // The NameNode compares signed bytes, so it puts names that are not ASCII first.
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries
            .into_iter()
            .map(|entry| self.describe(entry))
            .collect())
    }

    fn block_locations(&self, file: &FileStatus) -> Result<Vec<BlockLocation>> {
        let blocks = self.attempt("locate", &file.path, |_, name| {
            self.session
                .ask(|name_node| name_node.blocks(name, 0, file.len))
        })?;
        Ok(blocks.into_locations())
    }

    fn open(&self, path: &Path) -> Result<Arc<dyn InputFile>> {
        let file = self.attempt("open", path, |path, _| {
            HdfsInput::open(Arc::clone(&self.session), path.clone())
        })?;
        Ok(Arc::new(file))
    }

    fn create_with(&self, path: &Path, options: &CreateOptions) -> Result<Box<dyn OutputFile>> {
        let file = self.attempt("create", path, |path, _| {
            HdfsOutput::create(Arc::clone(&self.session), path.clone(), options)
        })?;
        Ok(Box::new(file))
    }

    fn create_dir(&self, path: &Path, permission: Option<Permission>) -> Result<()> {
        // HDFS takes an existing directory for success.
        let exists = self.exists(path)?;
        self.attempt("create the directory", path, |_, name| match permission {
            _ if exists => Err(io::Error::new(ErrorKind::AlreadyExists, "File exists")),
            Some(permission) => self.create_dir_exactly(name, permission),
            None => self.session.call(|hdfs| hdfs.mkdirs(name, 0o777, true)),
        })
    }

    fn rename(&self, from: &Path, to: &Path, existing: Existing) -> Result<()> {
        let (from, to) = (self.qualify(from)?, self.qualify(to)?);
        let replace = existing == Existing::Replace;
        if replace && from == to {
            return self.status(&from).map(drop);
        }
        let rename = || {
            let (from, to) = (name_of(&from)?, name_of(&to)?);
            self.session.call(|hdfs| hdfs.rename(from, to, replace))
        };
        rename().map_err(|error| {
            // HDFS objects to a file and a directory being paired before it objects to the name being taken.
            let is_taken =
                !replace && error.kind() == ErrorKind::Other && self.exists(&to).unwrap_or(false);
            Error::rename(
                &from,
                &to,
                if is_taken {
                    io::Error::new(ErrorKind::AlreadyExists, error)
                } else {
                    error
                },
            )
        })
    }

    fn has_atomic_rename(&self) -> bool {
        true
    }

    fn delete(&self, path: &Path, recursive: bool) -> Result<bool> {
        self.attempt("delete", path, |_, name| {
            if name == "/" {
                return Err(io::Error::new(
                    ErrorKind::InvalidInput,
                    "it is the root directory",
                ));
            }
            match self.session.call(|hdfs| hdfs.delete(name, recursive)) {
                Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(false),
                deleted => deleted,
            }
        })
    }

    fn set_permission(&self, path: &Path, permission: Permission) -> Result<()> {
        self.attempt("set the permission of", path, |_, name| {
            self.session
                .call(|hdfs| hdfs.set_permission(name, permission.mode()))
        })
    }

    fn set_owner(&self, path: &Path, owner: Option<&str>, group: Option<&str>) -> Result<()> {
        self.attempt("set the owner of", path, |_, name| {
            self.session.call(|hdfs| hdfs.set_owner(name, owner, group))
        })
    }

    fn set_times(
        &self,
        path: &Path,
        modified: Option<SystemTime>,
        accessed: Option<SystemTime>,
    ) -> Result<()> {
        let millis = |time: Option<SystemTime>| {
            time.map_or(UNSET, |time| {
                time.duration_since(UNIX_EPOCH)
                    .unwrap_or_default()
                    .as_millis() as u64
            })
        };
        self.attempt("set the times of", path, |_, name| {
            self.session
                .call(|hdfs| hdfs.set_times(name, millis(modified), millis(accessed)))
        })
    }

    fn trash_interval(&self) -> Result<Option<Duration>> {
        self.attempt("ask the trash interval of", &self.root, |_, _| {
            self.session.ask(NameNode::trash_interval)
        })
    }

    fn trash_root(&self, path: &Path) -> Result<Path> {
        // Nothing can be renamed out of an encryption zone but the zone as a whole.
        let parent = self
            .qualify(path)?
            .parent()
            .unwrap_or_else(|| self.root.clone());
        let zone = self.attempt("find the trash for", &parent, |_, name| {
            self.session
                .ask(|name_node| name_node.encryption_zone(name))
        })?;
        Ok(match zone {
            Some(zone) => self.root.child(zone).child(".Trash").child(&*self.owner),
            None => self.home_directory.child(".Trash"),
        })
    }

    fn token_service(&self) -> Option<String> {
        self.session.token_service.clone()
    }

    fn delegation_token(&self, renewer: &str) -> Result<Option<Token>> {
        let Some(service) = self.token_service() else {
            return Ok(None);
        };
        let token = self.attempt("get a token for", &self.root, |_, _| {
            self.session
                .ask(|name_node| name_node.rpc.delegation_token(renewer))
        })?;
        Ok(token.map(|token| token.with_service(service)))
    }

    fn quotas(&self, path: &Path) -> Result<(Option<u64>, Option<u64>)> {
        let summary = self.attempt("ask the quotas of", path, |_, name| {
            self.session.call(|hdfs| hdfs.get_content_summary(name))
        })?;
        let if_set = |quota| (quota != UNSET).then_some(quota);
        Ok((if_set(summary.quota), if_set(summary.space_quota)))
    }
}

fn missing_if_below_file(error: io::Error) -> io::Error {
    if error.kind() == ErrorKind::NotADirectory {
        io::Error::new(ErrorKind::NotFound, error)
    } else {
        error
    }
}
