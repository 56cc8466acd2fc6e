use std::fmt;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use howdah_fs::{
    BlockLocation, CreateOptions, Error, Existing, FileKind, FileStatus, FileSystem, FileSystemExt,
    HeldUploads, InputFile, OutputFile, Path, Permission, Replica, Result,
};

use crate::bucket::{Bucket, Write, key};
use crate::download::Recent;
use crate::error::{already_exists, not_found};
use crate::held::Hold;
use crate::input::{self, S3Input};
use crate::listing::Depth;
use crate::output::{self, S3Output};
use crate::page::{Entry, Object};
use crate::session::Session;
use crate::settings::Settings;
use crate::tree::{Found, name_of, prefix_of};

/// Ends the key of an object that stood for a directory in Hadoop's older S3 clients, and still does in EMR's.
const OLD_MARKER_SUFFIX: &str = "_$folder$";

/// One bucket, seen as S3A sees it: a directory is the start that keys share, or an empty object whose key
/// ends in a slash. Made by [`S3::file_system`](crate::S3::file_system).
///
/// A rename copies and then deletes, so others can see it half done. There are no owners, permissions or
/// times to set; as in S3A, setting them does nothing.
///
/// It keeps a Tokio runtime of its own. Its methods block, so async code calls them, and drops it,
/// through `spawn_blocking`.
pub struct S3FileSystem {
    root: Path,
    home_directory: Path,
    owner: Arc<str>,
    block_size: u64,
    holds: Mutex<Vec<Weak<Hold>>>,
    recent: Recent,
    session: Arc<Session>,
}

impl S3FileSystem {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        Ok(Self {
            root: settings.root.clone(),
            home_directory: settings.root.child("user").child(settings.owner),
            owner: settings.owner.into(),
            block_size: settings.bytes("block.size", 32 << 20, 1)?,
            holds: Mutex::default(),
            recent: Recent::default(),
            session: Arc::new(Session::new(settings)?),
        })
    }

    /// Runs `operation` on the name of `path`, and names `action` and the path in its error.
    fn attempt<T>(
        &self,
        action: &'static str,
        path: &Path,
        operation: impl AsyncFnOnce(&Bucket, &str) -> io::Result<T>,
    ) -> Result<T> {
        let path = self.qualify(path)?;
        name_of(&path)
            .and_then(|name| self.session.run(operation(&self.session.bucket, name)))
            .map_err(|error| Error::io(action, &path, error))
    }

    fn holds(&self) -> MutexGuard<'_, Vec<Weak<Hold>>> {
        self.holds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe(&self, name: &str, found: Found) -> FileStatus {
        let (kind, len, block_size, modified, mode) = match found {
            Found::File(Object { len, modified }) => {
                // Only listings give parts of a second.
                let seconds = modified
                    .duration_since(UNIX_EPOCH)
                    .unwrap_or_default()
                    .as_secs();
                (
                    FileKind::File,
                    len,
                    self.block_size,
                    UNIX_EPOCH + Duration::from_secs(seconds),
                    0o666,
                )
            }
            Found::Directory => (FileKind::Directory, 0, 0, UNIX_EPOCH, 0o777),
        };
        FileStatus {
            path: self.root.child(name),
            kind,
            len,
            block_size,
            replication: 1,
            modified,
            accessed: UNIX_EPOCH,
            permission: Permission::new(mode),
            owner: Arc::clone(&self.owner),
            group: Arc::clone(&self.owner),
        }
    }

    /// The statuses of those of `entries` that are inside the directory `prefix`, each directory's in name order.
    fn describe_all(&self, prefix: &str, entries: Vec<Entry>) -> io::Result<Vec<FileStatus>> {
        let mut statuses = Vec::with_capacity(entries.len());
        for Entry { key, object } in entries {
            let (name, found) = match (key.strip_suffix('/'), object) {
                (None, Some(object)) => (&*key, Found::File(object)),
                (name, _) => (name.unwrap_or(&key), Found::Directory),
            };
            if key == prefix || key.ends_with(OLD_MARKER_SUFFIX) {
                continue;
            }
            if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
                let reason = format!(
                    "no path can name the key {key:?}, which has an empty, `.` or `..` part"
                );
                return Err(io::Error::new(ErrorKind::InvalidFilename, reason));
            }
            statuses.push(self.describe(name, found));
        }
        // Keys put `a.b` before `a/b`.
        let rank = |&byte: &u8| if byte == b'/' { 0 } else { byte };
        statuses.sort_by(|a, b| {
            let [a, b] = [a, b].map(|status| status.path.path().iter().map(rank));
            a.cmp(b)
        });
        Ok(statuses)
    }
}

impl FileSystem for S3FileSystem {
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
        self.attempt("find", path, async |bucket, name| {
            Ok(self.describe(name, bucket.probe(name).await?.ok_or_else(not_found)?))
        })
    }

    fn list(&self, path: &Path) -> Result<Vec<FileStatus>> {
        self.attempt("list", path, async |bucket, name| {
            let prefix = prefix_of(name);
            let entries = bucket.list(&prefix, Depth::OneLevel).await?;
            if entries.is_empty() && !name.is_empty() {
                let file = bucket.find_file(name).await?.ok_or_else(not_found)?;
                return Ok(vec![self.describe(name, file)]);
            }
            self.describe_all(&prefix, entries)
        })
    }

    fn list_flat(&self, directory: &Path) -> Result<Option<Vec<FileStatus>>> {
        self.attempt("list", directory, async |bucket, name| {
            let prefix = prefix_of(name);
            let mut entries = bucket.list(&prefix, Depth::Flat).await?;
            entries.retain(|entry| !entry.key.ends_with('/'));
            self.describe_all(&prefix, entries).map(Some)
        })
    }

    fn block_locations(&self, file: &FileStatus) -> Result<Vec<BlockLocation>> {
        let replicas = Arc::from([Replica::at("localhost")]);
        Ok(vec![BlockLocation {
            offset: 0,
            len: file.len,
            replicas,
        }])
    }

    fn open(&self, path: &Path) -> Result<Arc<dyn InputFile>> {
        let object = self.attempt("open", path, async |bucket, name| {
            let opened = match name {
                "" => Err(not_found()),
                _ => self.recent.open(bucket, key(name)?).await,
            };
            match opened {
                Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
                Err(_) if bucket.is_directory(name).await? => Err(ErrorKind::IsADirectory.into()),
                opened => opened.map_err(|_| not_found()),
            }
        })?;
        let path = self.qualify(path)?;
        Ok(Arc::new(S3Input::new(&self.session, path, object)))
    }

    fn create_with(&self, path: &Path, options: &CreateOptions) -> Result<Box<dyn OutputFile>> {
        let path = self.qualify(path)?;
        let holds = Vec::from_iter(self.holds().iter().filter_map(Weak::upgrade));
        let held = holds
            .into_iter()
            .find_map(|hold| Some((hold.destination_of(&path)?, hold)));
        let (destination, hold) = held.unzip();
        let write = match destination {
            Some(destination) => self.attempt("create", &destination, async |_, name| {
                Write::new(name, Existing::Refuse)
            }),
            None => self.attempt("create", &path, async |bucket, name| {
                match bucket.probe_for_new(name).await? {
                    Some(_) if options.existing == Existing::Refuse => Err(already_exists()),
                    Some(Found::Directory) => Err(ErrorKind::IsADirectory.into()),
                    _ => Write::new(name, options.existing),
                }
            }),
        };
        Ok(Box::new(S3Output::new(&self.session, &path, write?, hold)))
    }

    fn create_dir(&self, path: &Path, _: Option<Permission>) -> Result<()> {
        self.attempt(
            "create the directory",
            path,
            async |bucket, name| match bucket.probe_for_new(name).await? {
                Some(_) => Err(already_exists()),
                None => bucket.put_marker(&prefix_of(name)).await,
            },
        )
    }

    fn rename(&self, from: &Path, to: &Path, existing: Existing) -> Result<()> {
        let (from, to) = (self.qualify(from)?, self.qualify(to)?);
        let rename = || {
            let (from, to) = (name_of(&from)?, name_of(&to)?);
            self.session
                .run(self.session.bucket.rename(from, to, existing))
        };
        rename().map_err(|error| Error::rename(&from, &to, error))
    }

    fn has_atomic_rename(&self) -> bool {
        false
    }

    fn is_object_store(&self) -> bool {
        true
    }

    fn limit_buffers(&self, bytes: u64) -> u64 {
        self.session.set_buffer_limit(bytes);
        input::most_buffered(&self.session).max(output::most_buffered(&self.session))
    }

    fn hold_uploads(&self, area: &Path, destination: &Path) -> Option<Arc<dyn HeldUploads>> {
        let hold = Arc::new(Hold::new(
            &self.session,
            self.qualify(area).ok()?,
            self.qualify(destination).ok()?,
        ));
        let mut holds = self.holds();
        holds.retain(|hold| hold.strong_count() > 0);
        holds.push(Arc::downgrade(&hold));
        Some(hold)
    }

    fn delete(&self, path: &Path, recursive: bool) -> Result<bool> {
        self.attempt("delete", path, async |bucket, name| {
            bucket.remove(name, recursive).await
        })
    }

    fn set_permission(&self, path: &Path, _: Permission) -> Result<()> {
        self.status(path).map(drop)
    }

    fn set_owner(&self, path: &Path, _: Option<&str>, _: Option<&str>) -> Result<()> {
        self.status(path).map(drop)
    }

    fn set_times(&self, path: &Path, _: Option<SystemTime>, _: Option<SystemTime>) -> Result<()> {
        self.status(path).map(drop)
    }
}

impl fmt::Debug for S3FileSystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("S3FileSystem").field(&self.root).finish()
    }
}
