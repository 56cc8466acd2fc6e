//! Visits everything in a cache entry.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use howdah_fs::{FileStatus, FileSystem, Path};

use crate::{Error, Result};

/// Lists `root` and all below it, parents first, each with its name relative to `root`.
///
/// Links are followed, since their targets may not exist where the copy goes. The list is made
/// before anything is copied, so a copy may be placed inside its own source.
pub fn list_tree(
    file_system: &dyn FileSystem,
    root: &Path,
) -> Result<Vec<(std::path::PathBuf, FileStatus)>> {
    let mut found = Vec::new();
    visit(
        file_system,
        "".into(),
        file_system.status(root)?,
        &mut Vec::new(),
        &mut found,
    )?;
    Ok(found)
}

fn visit(
    file_system: &dyn FileSystem,
    name: std::path::PathBuf,
    status: FileStatus,
    ancestors: &mut Vec<Path>,
    found: &mut Vec<(std::path::PathBuf, FileStatus)>,
) -> Result<()> {
    let refuse = |reason: &str| {
        Err(Error::Cache {
            entry: status.path.to_string(),
            reason: reason.to_owned(),
        })
    };
    if status.is_file() {
        found.push((name, status));
        return Ok(());
    }
    if !status.is_dir() {
        return refuse("it is a broken link, or neither a file nor a directory");
    }
    let real = file_system.resolve_links(&status.path)?;
    if ancestors.contains(&real) {
        return refuse("it is a link to a directory that holds it");
    }
    let children = file_system.list(&status.path)?;
    found.push((name.clone(), status));
    ancestors.push(real);
    for child in children {
        let name = name.join(OsStr::from_bytes(child.path.name()));
        visit(file_system, name, child, ancestors, found)?;
    }
    ancestors.pop();
    Ok(())
}
