use std::sync::Arc;
use std::time::SystemTime;

use crate::{Path, Permission};

/// What a path names.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link that was not followed, or that leads nowhere.
    Symlink,
    /// A pipe, socket or device. It has no length and cannot be opened.
    Special,
}

/// What a store knows about one path.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct FileStatus {
    /// The path, with its scheme and authority.
    pub path: Path,
    /// What it names.
    pub kind: FileKind,
    /// The length in bytes. For a directory it is whatever the store reports.
    pub len: u64,
    /// The size of the blocks that the file is stored, and by default split, in.
    pub block_size: u64,
    /// How many copies the store keeps.
    pub replication: u16,
    /// When it was last written.
    pub modified: SystemTime,
    /// When it was last read.
    pub accessed: SystemTime,
    /// Who may do what with it.
    pub permission: Permission,
    /// The owner's name, or number if it has no name.
    pub owner: Arc<str>,
    /// The group's name, or number if it has no name.
    pub group: Arc<str>,
}

impl FileStatus {
    /// Whether this is a regular file.
    pub fn is_file(&self) -> bool {
        self.kind == FileKind::File
    }

    /// Whether this is a directory.
    pub fn is_dir(&self) -> bool {
        self.kind == FileKind::Directory
    }
}

/// Where a stretch of a file is stored.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct BlockLocation {
    /// Where the stretch starts in the file.
    pub offset: u64,
    /// Its length in bytes.
    pub len: u64,
    /// Its copies, nearest first.
    pub replicas: Arc<[Replica]>,
}

/// One copy of a block.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Replica {
    /// The host's name, without a port.
    pub host: String,
    /// The host's place in the network, such as `/dc1/rack7`.
    pub rack: String,
}

impl Replica {
    /// The rack of a host whose place is not known.
    pub const DEFAULT_RACK: &str = "/default-rack";

    /// A copy at `location`: either `/rack/host`, or a bare host on the default rack.
    pub fn at(location: &str) -> Self {
        let (rack, host) = location
            .rsplit_once('/')
            .unwrap_or((Self::DEFAULT_RACK, location));
        Self {
            host: host.into(),
            rack: rack.into(),
        }
    }
}
