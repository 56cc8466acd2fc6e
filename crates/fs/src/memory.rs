//! A store that lives in memory.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::{
    BlockLocation, CreateOptions, Error, Existing, FileKind, FileStatus, FileSystem, FileSystemExt,
    InputFile, OutputFile, Path, Permission, Replica, Result,
};

const DEFAULT_BLOCK_SIZE: u64 = 128 << 20;

/// A store in memory that behaves as HDFS does, for tests. Clones share their files.
///
/// Permissions are recorded but not enforced. [`set_len`](Self::set_len) and
/// [`set_blocks`](Self::set_blocks) lay out files of any size at no cost, to plan splits on.
#[derive(Clone, Debug)]
pub struct MemoryFileSystem {
    root: Path,
    home_directory: Path,
    owner: Arc<str>,
    tree: Arc<Mutex<Tree>>,
}

/// Keyed by [`Path::path`], so the entries below a directory are neighbours.
type Tree = BTreeMap<Vec<u8>, Node>;

#[derive(Debug)]
struct Node {
    status: FileStatus,
    /// The start of the file; the rest, up to its length, is zeros.
    bytes: Arc<Vec<u8>>,
    placement: Vec<Arc<[Replica]>>,
}

impl MemoryFileSystem {
    /// An empty store with the scheme and authority of `root`. `user` owns everything in it and has the
    /// home directory `/user/USER`.
    pub fn new(root: &Path, user: &str) -> Self {
        let root = root.with_path(b"/");
        let store = Self {
            home_directory: root.child("user").child(user),
            root,
            owner: user.into(),
            tree: Arc::default(),
        };
        store.tree().insert(
            b"/".into(),
            store.node(&store.root, FileKind::Directory, None),
        );
        store
    }

    /// Cuts a file short, or extends it with zeros that take no memory.
    pub fn set_len(&self, path: &Path, len: u64) -> Result<()> {
        self.with_node("resize", path, |node| {
            Arc::make_mut(&mut node.bytes).truncate(usize::try_from(len).unwrap_or(usize::MAX));
            node.status.len = len;
        })
    }

    /// Sets a file's block size, and puts block `i` on the hosts `placement[i % placement.len()]`. With
    /// no placement, every block is on `localhost`.
    pub fn set_blocks(
        &self,
        path: &Path,
        block_size: u64,
        placement: Vec<Arc<[Replica]>>,
    ) -> Result<()> {
        self.with_node("place", path, |node| {
            (node.status.block_size, node.placement) = (block_size, placement)
        })
    }

    fn tree(&self) -> MutexGuard<'_, Tree> {
        self.tree.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_node<T>(
        &self,
        action: &'static str,
        path: &Path,
        visit: impl FnOnce(&mut Node) -> T,
    ) -> Result<T> {
        let path = self.qualify(path)?;
        self.tree()
            .get_mut(path.path())
            .map(visit)
            .ok_or_else(|| Error::io(action, &path, ErrorKind::NotFound))
    }

    fn node(&self, path: &Path, kind: FileKind, permission: Option<Permission>) -> Node {
        let is_file = kind == FileKind::File;
        let now = SystemTime::now();
        let status = FileStatus {
            path: path.clone(),
            kind,
            len: 0,
            block_size: if is_file { DEFAULT_BLOCK_SIZE } else { 0 },
            replication: is_file.into(),
            modified: now,
            accessed: now,
            permission: permission.unwrap_or(Permission::new(if is_file { 0o644 } else { 0o755 })),
            owner: Arc::clone(&self.owner),
            group: Arc::clone(&self.owner),
        };
        Node {
            status,
            bytes: Arc::default(),
            placement: Vec::new(),
        }
    }

    /// Adds `node` and any missing directories above it.
    fn insert(&self, node: Node, existing: Existing) -> io::Result<()> {
        let mut tree = self.tree();
        let path = node.status.path.clone();
        match tree.get(path.path()) {
            Some(_) if existing == Existing::Refuse => return Err(ErrorKind::AlreadyExists.into()),
            Some(old) if old.status.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            _ => {}
        }
        let ancestors = Vec::from_iter(std::iter::successors(path.parent(), Path::parent));
        for ancestor in ancestors.iter().rev() {
            let directory = tree
                .entry(ancestor.path().into())
                .or_insert_with(|| self.node(ancestor, FileKind::Directory, None));
            if !directory.status.is_dir() {
                return Err(ErrorKind::NotADirectory.into());
            }
        }
        tree.insert(path.path().into(), node);
        Ok(())
    }
}

/// Everything below `directory`, each with its path from there.
fn descendants<'a>(
    tree: &'a Tree,
    directory: &Path,
) -> impl Iterator<Item = (&'a [u8], &'a Node)> + use<'a> {
    let mut prefix = directory.path().to_vec();
    if prefix != b"/" {
        prefix.push(b'/');
    }
    tree.range(prefix.clone()..)
        .map_while(move |(key, node)| Some((key.strip_prefix(prefix.as_slice())?, node)))
        .filter(|(rest, _)| !rest.is_empty())
}

/// Removes `path` and everything below it, and returns each with its path from there.
fn take_subtree(tree: &mut Tree, path: &Path) -> Vec<(Vec<u8>, Node)> {
    let mut names = Vec::from_iter(descendants(tree, path).map(|(rest, _)| rest.to_vec()));
    names.push(Vec::new());
    names
        .into_iter()
        .filter_map(|rest| {
            tree.remove(path.child(&rest).path())
                .map(|node| (rest, node))
        })
        .collect()
}

fn check_rename(tree: &Tree, from: &Path, to: &Path, existing: Existing) -> Result<(), ErrorKind> {
    let source = tree.get(from.path()).ok_or(ErrorKind::NotFound)?;
    let parent = to.parent().and_then(|parent| tree.get(parent.path()));
    match tree
        .get(to.path())
        .map(|target| (source.status.is_dir(), target.status.is_dir()))
    {
        Some(_) if existing == Existing::Refuse => Err(ErrorKind::AlreadyExists),
        Some(_) if from == to => Ok(()),
        _ if to.starts_with(from) => Err(ErrorKind::InvalidInput),
        Some((true, false)) => Err(ErrorKind::NotADirectory),
        Some((false, true)) => Err(ErrorKind::IsADirectory),
        Some(_) if descendants(tree, to).next().is_some() => Err(ErrorKind::DirectoryNotEmpty),
        _ if parent.ok_or(ErrorKind::NotFound)?.status.is_dir() => Ok(()),
        _ => Err(ErrorKind::NotADirectory),
    }
}

impl FileSystem for MemoryFileSystem {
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
        self.with_node("find", path, |node| node.status.clone())
    }

    fn list(&self, path: &Path) -> Result<Vec<FileStatus>> {
        let status = self.with_node("list", path, |node| node.status.clone())?;
        if !status.is_dir() {
            return Ok(vec![status]);
        }
        let tree = self.tree();
        let children = descendants(&tree, &status.path).filter(|(rest, _)| !rest.contains(&b'/'));
        Ok(children.map(|(_, node)| node.status.clone()).collect())
    }

    fn block_locations(&self, file: &FileStatus) -> Result<Vec<BlockLocation>> {
        let mut placement = self.with_node("locate", &file.path, |node| node.placement.clone())?;
        if placement.is_empty() {
            placement.push(Arc::new([Replica::at("localhost")]));
        }
        let block_size = file.block_size.max(1);
        let blocks = (0..file.len.div_ceil(block_size))
            .map(|index| index * block_size)
            .zip(placement.into_iter().cycle());
        Ok(blocks
            .map(|(offset, replicas)| BlockLocation {
                offset,
                len: block_size.min(file.len - offset),
                replicas,
            })
            .collect())
    }

    fn open(&self, path: &Path) -> Result<Arc<dyn InputFile>> {
        self.with_node("open", path, |node| match node.status.kind {
            FileKind::File => Ok(Arc::new(MemoryInput {
                bytes: Arc::clone(&node.bytes),
                len: node.status.len,
            }) as _),
            _ => Err(Error::io(
                "open",
                &node.status.path,
                ErrorKind::IsADirectory,
            )),
        })?
    }

    fn create_with(&self, path: &Path, options: &CreateOptions) -> Result<Box<dyn OutputFile>> {
        let path = self.qualify(path)?;
        let mut node = self.node(&path, FileKind::File, options.permission);
        node.status.block_size = options.block_size.unwrap_or(node.status.block_size);
        node.status.replication = options.replication.unwrap_or(node.status.replication);
        self.insert(node, options.existing)
            .map_err(|error| Error::io("create", &path, error))?;
        Ok(Box::new(MemoryOutput {
            store: self.clone(),
            path,
            bytes: Vec::new(),
        }))
    }

    fn create_dir(&self, path: &Path, permission: Option<Permission>) -> Result<()> {
        let path = self.qualify(path)?;
        let node = self.node(&path, FileKind::Directory, permission);
        self.insert(node, Existing::Refuse)
            .map_err(|error| Error::io("create the directory", &path, error))
    }

    fn rename(&self, from: &Path, to: &Path, existing: Existing) -> Result<()> {
        let (from, to) = (self.qualify(from)?, self.qualify(to)?);
        let mut tree = self.tree();
        check_rename(&tree, &from, &to, existing)
            .map_err(|kind| Error::rename(&from, &to, kind))?;
        for (rest, mut node) in take_subtree(&mut tree, &from) {
            node.status.path = to.child(rest);
            tree.insert(node.status.path.path().into(), node);
        }
        Ok(())
    }

    fn has_atomic_rename(&self) -> bool {
        true
    }

    fn delete(&self, path: &Path, recursive: bool) -> Result<bool> {
        let path = self.qualify(path)?;
        let mut tree = self.tree();
        if path.name().is_empty() {
            return Err(Error::io("delete", &path, ErrorKind::InvalidInput));
        }
        if !recursive && descendants(&tree, &path).next().is_some() {
            return Err(Error::io("delete", &path, ErrorKind::DirectoryNotEmpty));
        }
        Ok(!take_subtree(&mut tree, &path).is_empty())
    }

    fn set_permission(&self, path: &Path, permission: Permission) -> Result<()> {
        self.with_node("set the permission of", path, |node| {
            node.status.permission = permission
        })
    }

    fn set_owner(&self, path: &Path, owner: Option<&str>, group: Option<&str>) -> Result<()> {
        self.with_node("set the owner of", path, |Node { status, .. }| {
            status.owner = owner.unwrap_or(&status.owner).into();
            status.group = group.unwrap_or(&status.group).into();
        })
    }

    fn set_times(
        &self,
        path: &Path,
        modified: Option<SystemTime>,
        accessed: Option<SystemTime>,
    ) -> Result<()> {
        self.with_node("set the times of", path, |Node { status, .. }| {
            status.modified = modified.unwrap_or(status.modified);
            status.accessed = accessed.unwrap_or(status.accessed);
        })
    }
}

struct MemoryInput {
    bytes: Arc<Vec<u8>>,
    len: u64,
}

impl InputFile for MemoryInput {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let count = self.len.saturating_sub(offset).min(buffer.len() as u64) as usize;
        let stored = usize::try_from(offset)
            .ok()
            .and_then(|offset| self.bytes.get(offset..))
            .unwrap_or_default();
        let (copied, zeros) = buffer[..count].split_at_mut(count.min(stored.len()));
        copied.copy_from_slice(&stored[..copied.len()]);
        zeros.fill(0);
        Ok(count)
    }
}

/// The file stays empty until it is closed.
struct MemoryOutput {
    store: MemoryFileSystem,
    path: Path,
    bytes: Vec<u8>,
}

impl Write for MemoryOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl OutputFile for MemoryOutput {
    fn close(self: Box<Self>) -> Result<()> {
        let Self { store, path, bytes } = *self;
        store.with_node("close", &path, |node| {
            node.status.len = bytes.len() as u64;
            node.status.modified = SystemTime::now();
            node.bytes = Arc::new(bytes);
        })
    }
}
