//! The trash, laid out as Hadoop's `TrashPolicyDefault` lays it out, and `-expunge`.
//!
//! A removed path goes to the same path under `.Trash/Current`. A checkpoint is `Current` renamed
//! to the time, and is deleted once it is older than the trash interval.

use std::time::Duration;

use howdah_conf::Configuration;
use howdah_fs::{Existing, FileSystem, FileSystemExt, Path, Permission};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

use super::failure::{Failure, Result};
use super::item::Item;
use super::{Arguments, Shell, copy};

const CURRENT: &str = "Current";
const CHECKPOINT_FORMAT: &str = "%y%m%d%H%M%S";

/// How long removed files are kept; zero if the trash is off.
fn interval(store: &dyn FileSystem, conf: &Configuration) -> Result<Duration> {
    if let Some(interval) = store
        .trash_interval()?
        .filter(|interval| !interval.is_zero())
    {
        return Ok(interval);
    }
    let minutes = conf.get_f64("fs.trash.interval", 0.0)?.max(0.0);
    Ok(Duration::try_from_secs_f64(minutes * 60.0).unwrap_or(Duration::MAX))
}

/// Moves an item to the trash. False if the trash is off or holds it already.
pub(super) fn put(shell: &mut Shell, item: &Item) -> Result<bool> {
    try_put(shell, item).map_err(|failure| match failure {
        Failure::Message(message) => {
            Failure::Message(format!("{message}. Consider using -skipTrash option"))
        }
        other => other,
    })
}

fn try_put(shell: &mut Shell, item: &Item) -> Result<bool> {
    let Item { store, path, .. } = item;
    if interval(&**store, &shell.context.conf)?.is_zero() {
        return Ok(false);
    }
    let root = store.trash_root(path)?;
    if path.starts_with(&root) {
        return Ok(false);
    }
    if root.starts_with(path) {
        return Err(Failure::Message(format!(
            "Cannot move \"{path}\" to the trash, as it contains the trash"
        )));
    }
    let mut directory = if store.exists(&root)? {
        root
    } else {
        private_directory(&**store, root)?
    };
    let parent = path.parent().unwrap_or_else(|| path.clone());
    let names = parent
        .path()
        .split(|byte| *byte == b'/')
        .filter(|name| !name.is_empty());
    for name in [CURRENT.as_bytes()].into_iter().chain(names) {
        directory = private_directory(&**store, directory.child(name))?;
    }
    let mut target = directory.child(path.name());
    while store.exists(&target)? {
        target = with_time(&directory.child(path.name()));
    }
    copy::relocate(
        shell,
        item,
        &Item::on(store.clone(), &target, target.as_bytes().to_vec())?,
    )?;
    eprintln!("Moved: '{path}' to trash at: {target}");
    Ok(true)
}

/// Makes a directory if need be, beside `path` if a removed file has that name already.
fn private_directory(store: &dyn FileSystem, path: Path) -> Result<Path> {
    match store.create_dir(&path, Some(Permission::PRIVATE_DIRECTORY)) {
        Ok(()) => Ok(path),
        Err(error) if !error.is_already_exists() => Err(error.into()),
        // A removed link to a directory must not be followed out of the trash.
        Err(_) if store.link_status(&path)?.is_dir() => Ok(path),
        Err(_) => private_directory(store, with_time(&path)),
    }
}

fn with_time(path: &Path) -> Path {
    path.with_suffix(Timestamp::now().as_millisecond().to_string())
}

pub(super) fn expunge(shell: &mut Shell, arguments: &Arguments) -> Result {
    let store = shell.context.file_systems.default_file_system()?;
    let root = store.trash_root(store.home_directory())?;
    if !store.exists(&root)? {
        return Ok(());
    }
    let keep_for = interval(&*store, &shell.context.conf)?;
    let now = Zoned::now();
    for entry in store.list(&root)? {
        let name = entry.path.name();
        let age = checkpoint_time(name).map(|time| now.duration_since(&time));
        let has_expired =
            age.is_some_and(|age| Duration::try_from(age).is_ok_and(|age| age > keep_for));
        if has_expired
            || arguments.has("-immediate") && (age.is_some() || name == CURRENT.as_bytes())
        {
            store.delete(&entry.path, true)?;
        }
    }
    let current = root.child(CURRENT);
    if store.exists(&current)? {
        let checkpoint = root.child(now.strftime(CHECKPOINT_FORMAT).to_string());
        let mut target = checkpoint.clone();
        for attempt in 1.. {
            if !store.exists(&target)? {
                break;
            }
            target = checkpoint.with_suffix(format!("-{attempt}"));
        }
        store.rename(&current, &target, Existing::Refuse)?;
    }
    Ok(())
}

/// The time in a name such as `270102183000` or `270102183000-1`.
fn checkpoint_time(name: &[u8]) -> Option<Zoned> {
    DateTime::strptime(CHECKPOINT_FORMAT, name.split(|byte| *byte == b'-').next()?)
        .ok()?
        .to_zoned(TimeZone::system())
        .ok()
}
