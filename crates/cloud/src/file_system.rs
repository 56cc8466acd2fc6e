use std::fmt;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures_util::future::{try_join, try_join_all};
use howdah_fs::{
    BlockLocation, CreateOptions, Error, Existing, FileKind, FileReader, FileStatus, FileSystem,
    FileSystemExt, HeldUploads, InputFile, OutputFile, Path, Permission, Replica, Result,
};

use crate::bucket::{Session, Write, all, key};
use crate::error::{already_exists, not_found};
use crate::held::Hold;
use crate::input::S3Input;
use crate::listing::Depth;
use crate::output::S3Output;
use crate::requests::{Entry, Object};
use crate::settings::Settings;

/// The most that S3 copies in one request.
const LARGEST_COPY: u64 = 5 << 30;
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
    session: Arc<Session>,
}

#[derive(Clone, Copy)]
enum Found {
    File(Object),
    Directory,
}

impl S3FileSystem {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        Ok(Self {
            root: settings.root.clone(),
            home_directory: settings.root.child("user").child(settings.owner),
            owner: settings.owner.into(),
            block_size: settings.bytes("block.size", 32 << 20, 1)?,
            holds: Mutex::default(),
            session: Arc::new(Session::new(settings)?),
        })
    }

    /// Runs `operation` on the key of `path`, and names `action` and the path in its error.
    fn attempt<T>(
        &self,
        action: &'static str,
        path: &Path,
        operation: impl AsyncFnOnce(&str) -> io::Result<T>,
    ) -> Result<T> {
        let path = self.qualify(path)?;
        name_of(&path)
            .and_then(|name| self.session.run(operation(name)))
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
            a.path
                .path()
                .iter()
                .map(rank)
                .cmp(b.path.path().iter().map(rank))
        });
        Ok(statuses)
    }

    async fn find_file(&self, name: &str) -> io::Result<Option<Object>> {
        let object = self.session.bucket.head(&key(name)?).await?;
        Ok(object.map(|object| Object {
            len: object.size,
            modified: object.last_modified.into(),
        }))
    }

    async fn is_directory(&self, name: &str) -> io::Result<bool> {
        Ok(name.is_empty()
            || !self
                .session
                .bucket
                .peek(&prefix_of(name), 1)
                .await?
                .is_empty())
    }

    async fn is_empty_directory(&self, name: &str) -> io::Result<bool> {
        let prefix = prefix_of(name);
        Ok(self
            .session
            .bucket
            .peek(&prefix, 2)
            .await?
            .iter()
            .all(|entry| entry.key == prefix))
    }

    async fn probe(&self, name: &str) -> io::Result<Option<Found>> {
        if name.is_empty() {
            return Ok(Some(Found::Directory));
        }
        match self.find_file(name).await {
            Ok(Some(object)) => Ok(Some(Found::File(object))),
            Err(error) if error.kind() != ErrorKind::PermissionDenied => Err(error),
            // A refused HEAD gives no reason, and a refused listing does.
            file if !self.is_directory(name).await? => file.map(|_| None),
            _ => Ok(Some(Found::Directory)),
        }
    }

    /// What is at `name`, which must not be below a file.
    async fn probe_for_new(&self, name: &str) -> io::Result<Option<Found>> {
        let check = async |(end, _)| match self.find_file(&name[..end]).await {
            Ok(Some(_)) => Err(io::Error::from(ErrorKind::NotADirectory)),
            // A user may have the run of one prefix and no more.
            Err(error) if error.kind() != ErrorKind::PermissionDenied => Err(error),
            _ => Ok(()),
        };
        let above = try_join_all(name.match_indices('/').map(check));
        Ok(try_join(above, self.probe(name)).await?.1)
    }

    /// Keeps the directory above `name` from vanishing with its last key.
    async fn keep_parent(&self, name: &str) -> io::Result<()> {
        let parent = parent_of(name);
        let kept = match self.is_directory(parent).await {
            Ok(false) => self.session.bucket.put_marker(&prefix_of(parent)).await,
            found => found.map(drop),
        };
        kept.or_else(|error| {
            if error.kind() == ErrorKind::PermissionDenied {
                Ok(())
            } else {
                Err(error)
            }
        })
    }

    /// Everything that `name` is made of.
    async fn entries_of(&self, name: &str, found: Found) -> io::Result<Vec<Entry>> {
        match found {
            Found::File(object) => Ok(vec![Entry {
                key: name.to_owned(),
                object: Some(object),
            }]),
            Found::Directory => {
                self.session
                    .bucket
                    .list(&prefix_of(name), Depth::Flat)
                    .await
            }
        }
    }

    async fn remove(&self, name: &str, entries: Vec<Entry>) -> io::Result<()> {
        self.session.bucket.delete(name, entries).await?;
        self.keep_parent(name).await
    }

    /// What has to be copied to rename `from`.
    async fn plan_rename(
        &self,
        from: &str,
        to: &str,
        existing: Existing,
    ) -> io::Result<Vec<Entry>> {
        let (source, target) = try_join(self.probe(from), self.probe(to)).await?;
        let source = source.ok_or_else(not_found)?;
        match (source, target) {
            (_, Some(_)) if existing == Existing::Refuse => return Err(already_exists()),
            _ if from == to => return Ok(Vec::new()),
            _ if to.starts_with(&prefix_of(from)) => {
                return Err(io::Error::new(
                    ErrorKind::InvalidInput,
                    "it would be inside itself",
                ));
            }
            (Found::File(_), Some(Found::Directory)) => return Err(ErrorKind::IsADirectory.into()),
            (Found::Directory, Some(Found::File(_))) => return Err(ErrorKind::NotADirectory.into()),
            (_, Some(Found::Directory)) if !self.is_empty_directory(to).await? => {
                return Err(ErrorKind::DirectoryNotEmpty.into());
            }
            (_, None) if !self.is_directory(parent_of(to)).await? => return Err(not_found()),
            _ => {}
        }
        self.entries_of(from, source).await
    }

    fn move_objects(&self, from: &str, to: &str, existing: Existing) -> io::Result<()> {
        let Session { bucket, .. } = &*self.session;
        let entries = self.session.run(self.plan_rename(from, to, existing))?;
        let renamed = |entry: &Entry| format!("{to}{}", &entry.key[from.len()..]);
        let is_large =
            |entry: &&Entry| entry.object.is_some_and(|object| object.len > LARGEST_COPY);
        let (large, small): (Vec<_>, Vec<_>) = entries.iter().partition(is_large);
        self.session.run(all(small.into_iter().map(async |entry| {
            match entry.key.ends_with('/') {
                true => bucket.put_marker(&renamed(entry)).await,
                false => bucket.copy(&key(&entry.key)?, &key(&renamed(entry))?).await,
            }
        })))?;
        for entry in large {
            let options = CreateOptions {
                existing,
                ..CreateOptions::default()
            };
            let mut copy = self.create_with(&self.root.child(renamed(entry)), &options)?;
            io::copy(
                &mut FileReader::new(self.open(&self.root.child(&entry.key))?),
                &mut copy,
            )?;
            copy.close()?;
        }
        self.session.run(self.remove(from, entries))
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
        self.attempt("find", path, async |name| {
            Ok(self.describe(name, self.probe(name).await?.ok_or_else(not_found)?))
        })
    }

    fn list(&self, path: &Path) -> Result<Vec<FileStatus>> {
        self.attempt("list", path, async |name| {
            let prefix = prefix_of(name);
            let entries = self.session.bucket.list(&prefix, Depth::OneLevel).await?;
            if entries.is_empty() && !name.is_empty() {
                let file = self.find_file(name).await?.ok_or_else(not_found)?;
                return Ok(vec![self.describe(name, Found::File(file))]);
            }
            self.describe_all(&prefix, entries)
        })
    }

    fn list_flat(&self, directory: &Path) -> Result<Option<Vec<FileStatus>>> {
        self.attempt("list", directory, async |name| {
            let prefix = prefix_of(name);
            let mut entries = self.session.bucket.list(&prefix, Depth::Flat).await?;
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
        let path = self.qualify(path)?;
        let open = |name: &str| {
            if name.is_empty() {
                return Err(ErrorKind::IsADirectory.into());
            }
            match S3Input::open(&self.session, &path, &key(name)?) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    match self.session.run(self.is_directory(name))? {
                        true => Err(ErrorKind::IsADirectory.into()),
                        false => Err(not_found()),
                    }
                }
                opened => opened,
            }
        };
        let input = name_of(&path)
            .and_then(open)
            .map_err(|error| Error::io("open", &path, error))?;
        Ok(Arc::new(input))
    }

    fn create_with(&self, path: &Path, options: &CreateOptions) -> Result<Box<dyn OutputFile>> {
        let path = self.qualify(path)?;
        let holds = Vec::from_iter(self.holds().iter().filter_map(Weak::upgrade));
        let held = holds
            .into_iter()
            .find_map(|hold| Some((hold.destination_of(&path)?, hold)));
        let (destination, hold) = held.unzip();
        let write = match destination {
            Some(destination) => self.attempt("create", &destination, async |name| {
                Ok(Write::new(key(name)?, Existing::Refuse))
            }),
            None => self.attempt("create", &path, async |name| {
                match self.probe_for_new(name).await? {
                    Some(_) if options.existing == Existing::Refuse => Err(already_exists()),
                    Some(Found::Directory) => Err(ErrorKind::IsADirectory.into()),
                    _ => Ok(Write::new(key(name)?, options.existing)),
                }
            }),
        };
        Ok(Box::new(S3Output::new(&self.session, &path, write?, hold)))
    }

    fn create_dir(&self, path: &Path, _: Option<Permission>) -> Result<()> {
        self.attempt("create the directory", path, async |name| {
            match self.probe_for_new(name).await? {
                Some(_) => Err(already_exists()),
                None => self.session.bucket.put_marker(&prefix_of(name)).await,
            }
        })
    }

    fn rename(&self, from: &Path, to: &Path, existing: Existing) -> Result<()> {
        let (from, to) = (self.qualify(from)?, self.qualify(to)?);
        let rename = || self.move_objects(name_of(&from)?, name_of(&to)?, existing);
        rename().map_err(|error| Error::rename(&from, &to, error))
    }

    fn has_atomic_rename(&self) -> bool {
        false
    }

    fn is_object_store(&self) -> bool {
        true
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
        self.attempt("delete", path, async |name| {
            if name.is_empty() {
                return Err(io::Error::new(
                    ErrorKind::InvalidInput,
                    "it is the root directory",
                ));
            }
            let entries = match self.probe(name).await? {
                None => return Ok(false),
                Some(Found::Directory) if !recursive => {
                    if !self.is_empty_directory(name).await? {
                        return Err(ErrorKind::DirectoryNotEmpty.into());
                    }
                    vec![Entry {
                        key: prefix_of(name),
                        object: None,
                    }]
                }
                Some(found) => self.entries_of(name, found).await?,
            };
            self.remove(name, entries).await.map(|()| true)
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

/// The key of a qualified path; empty for the root.
pub(crate) fn name_of(path: &Path) -> io::Result<&str> {
    let name = str::from_utf8(path.path())
        .map_err(|_| io::Error::new(ErrorKind::InvalidFilename, "a key in S3 must be UTF-8"))?;
    Ok(name.trim_start_matches('/'))
}

/// How the keys inside the directory `name` start.
pub(crate) fn prefix_of(name: &str) -> String {
    if name.is_empty() {
        String::new()
    } else {
        format!("{name}/")
    }
}

fn parent_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(parent, _)| parent)
}
