//! Making a row's input.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process;

/// Inputs are not scaled below these.
const MIN_TEXT_BYTES: u64 = 10_000;
const MIN_FILES: u64 = 10;

/// About a million users.
const USERS_BYTES: u64 = 24_000_000;

/// How much shorter than its nominal size a file of a tree may be: under half a local block, so that
/// lengths vary and the number of splits does not.
const LENGTH_SPREAD: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub(super) enum Input {
    /// One file: a kind that `benches/src/bin/generate.rs` knows, and a size in bytes.
    Text(&'static str, u64),
    /// Such text cut into files, whose suffix names a codec or is `.seq`.
    Files {
        kind: &'static str,
        bytes: u64,
        files: u64,
        suffix: &'static str,
    },
    /// The files `users` and `orders`, the second of this size.
    Joinable(u64),
    /// Sparse files, shared evenly among directories.
    Tree {
        dirs: u64,
        files: u64,
        file_bytes: u64,
    },
}

impl Input {
    pub(super) fn scaled(self, scale: f64) -> Self {
        let scaled = |count: u64, least: u64| least.max((count as f64 * scale) as u64);
        match self {
            Self::Text(kind, bytes) => Self::Text(kind, scaled(bytes, MIN_TEXT_BYTES)),
            Self::Files {
                kind,
                bytes,
                files,
                suffix,
            } => Self::Files {
                kind,
                bytes: scaled(bytes, MIN_TEXT_BYTES),
                files,
                suffix,
            },
            Self::Joinable(bytes) => Self::Joinable(scaled(bytes, MIN_TEXT_BYTES)),
            Self::Tree {
                dirs,
                files,
                file_bytes,
            } => Self::Tree {
                dirs,
                files: scaled(files, MIN_FILES),
                file_bytes,
            },
        }
    }

    pub(super) fn bytes(self) -> u64 {
        match self {
            Self::Text(_, bytes) | Self::Files { bytes, .. } | Self::Joinable(bytes) => bytes,
            Self::Tree {
                files, file_bytes, ..
            } => files * file_bytes,
        }
    }

    /// Makes this input in `dir` unless it is there, and returns the path or glob that names it.
    pub(super) fn provide(self, dir: &Path) -> Result<PathBuf> {
        let path = dir.join(match self {
            Self::Text(kind, bytes) => format!("{kind}-{bytes}.txt"),
            Self::Files {
                kind,
                bytes,
                files,
                suffix,
            } => format!("files-{kind}-{bytes}-{files}{}", suffix.replace('.', "-")),
            Self::Joinable(bytes) => format!("joinable-{bytes}"),
            Self::Tree {
                dirs,
                files,
                file_bytes,
            } => format!("tree-{dirs}-{files}-{file_bytes}"),
        });
        if !path.exists() {
            // An interrupted run must not leave half an input under the real name.
            let staging = tempfile::tempdir_in(dir)?;
            let staged = staging.path().join("input");
            match self {
                Self::Text(kind, bytes) => write_text(&staged, kind, bytes)?,
                Self::Files {
                    kind,
                    bytes,
                    files,
                    suffix,
                } => {
                    fs::create_dir(&staged)?;
                    process::run(
                        generate(kind, bytes, &staged)?
                            .arg(files.to_string())
                            .arg(suffix),
                    )?;
                }
                Self::Joinable(bytes) => {
                    fs::create_dir(&staged)?;
                    write_text(&staged.join("users"), "users", USERS_BYTES)?;
                    write_text(&staged.join("orders"), "orders", bytes)?;
                }
                Self::Tree {
                    dirs,
                    files,
                    file_bytes,
                } => write_tree(&staged, dirs, files, file_bytes)?,
            }
            fs::rename(staged, &path)?;
        }
        Ok(if path.is_dir() { path.join("*") } else { path })
    }
}

fn generate(kind: &str, bytes: u64, path: &Path) -> Result<Command> {
    let mut command = Command::new(super::build_release("generate")?);
    command.arg(kind).arg(bytes.to_string()).arg(path);
    Ok(command)
}

fn write_text(path: &Path, kind: &str, bytes: u64) -> Result<()> {
    process::run(&mut generate(kind, bytes, path)?)?;
    // Or writing it back would compete with the first program to run.
    Ok(File::open(path)?.sync_all()?)
}

fn write_tree(root: &Path, dirs: u64, files: u64, file_bytes: u64) -> Result<()> {
    let dir = |index: u64| root.join(format!("dir-{:03}", index % dirs));
    for index in 0..dirs {
        fs::create_dir_all(dir(index))?;
    }
    for index in 0..files {
        let file = File::create(dir(index).join(format!("part-{index:06}")))?;
        file.set_len(file_bytes - rand::random_range(0..LENGTH_SPREAD))?;
    }
    Ok(())
}
