//! `-mkdir`, `-touchz` and `-touch`.

use std::time::SystemTime;

use howdah_fs::FileSystemExt;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::failure::{EXISTS, Failure, NOT_DIRECTORY, NOT_FOUND, Result};
use super::item::Item;
use super::{Arguments, Shell};

pub(super) fn mkdir(shell: &mut Shell, arguments: &Arguments) -> Result {
    let with_parents = arguments.has("-p");
    shell.each_match(&arguments.operands, |_, item| {
        match (&item.status, item.path.parent()) {
            (Some(_), _) if !item.is_dir() => Err(item.failure(NOT_DIRECTORY)),
            (Some(_), _) if !with_parents => Err(item.failure(EXISTS)),
            (None, Some(parent)) if !with_parents && !item.store.exists(&parent)? => {
                Err(Failure::about(parent, NOT_FOUND))
            }
            _ => Ok(item.store.create_dir_all(&item.path)?),
        }
    })
}

pub(super) fn touchz(shell: &mut Shell, arguments: &Arguments) -> Result {
    shell.each_match(&arguments.operands, |_, item| match item.status {
        None => create_empty(item),
        Some(_) if item.file()?.len > 0 => Err(item.failure("Not a zero-length file")),
        // Not made anew, which would destroy whatever was written since it was looked at.
        Some(_) => Ok(item
            .store
            .set_times(&item.path, Some(SystemTime::now()), None)?),
    })
}

pub(super) fn touch(shell: &mut Shell, arguments: &Arguments) -> Result {
    let time = arguments
        .value("-t")
        .map_or_else(|| Ok(SystemTime::now()), parse_time)?;
    let (modified, accessed) = (arguments.has("-m"), arguments.has("-a"));
    shell.each_match(&arguments.operands, |_, item| {
        match item.status {
            None if arguments.has("-c") => return item.check_parent(),
            None => create_empty(item)?,
            Some(_) => {}
        }
        let (modified, accessed) = (modified || !accessed, accessed || !modified);
        Ok(item.store.set_times(
            &item.path,
            modified.then_some(time),
            accessed.then_some(time),
        )?)
    })
}

fn create_empty(item: &Item) -> Result {
    item.check_parent()?;
    match item.store.create(&item.path) {
        // Named twice, or made by someone else meanwhile.
        Err(error) if error.is_already_exists() && item.store.exists(&item.path)? => Ok(()),
        created => Ok(created?.close()?),
    }
}

pub(super) fn parse_time(text: &str) -> Result<SystemTime> {
    let time = DateTime::strptime("%Y%m%d:%H%M%S", text)
        .and_then(|time| time.to_zoned(TimeZone::system()));
    time.map(SystemTime::from).map_err(|_| {
        Failure::Usage(format!(
            "Unable to parse the specified timestamp {text}. The expected format is yyyyMMdd:HHmmss"
        ))
    })
}
