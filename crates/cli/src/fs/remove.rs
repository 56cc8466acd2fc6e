//! `-rm` and `-rmdir`.

use std::io::{self, ErrorKind};

use super::failure::{Failure, IS_DIRECTORY, NOT_DIRECTORY, NOT_FOUND, Result};
use super::item::Item;
use super::usage::Summary;
use super::{Arguments, Shell, trash};

const SAFE_LIMIT_KEY: &str = "hadoop.shell.safely.delete.limit.num.files";

pub(super) fn rm(shell: &mut Shell, arguments: &Arguments) -> Result {
    let mut items = Vec::new();
    if arguments.has("-f") {
        for pattern in &arguments.operands {
            let matches = Item::glob(&shell.context.file_systems, pattern);
            items.extend(shell.recover(matches)?.unwrap_or_default());
        }
        items.retain(|item| item.status.is_some() || item.is_link());
    } else {
        items = shell.expand(&arguments.operands)?;
    }
    let recursive = arguments.has("-r") || arguments.has("-R");
    shell.each(&items, |shell, item| {
        // A link is removed itself, whatever it leads to.
        if !item.is_link() && item.found()?.is_dir() && !recursive {
            return Err(item.failure(IS_DIRECTORY));
        }
        if !arguments.has("-skipTrash") && trash::put(shell, item)? {
            return Ok(());
        }
        if arguments.has("-safely") && !is_confirmed(shell, item)? {
            eprintln!("Delete aborted at user request.");
            return Ok(());
        }
        if !item.store.delete(&item.path, recursive)? {
            return if arguments.has("-f") {
                Ok(())
            } else {
                Err(item.failure(NOT_FOUND))
            };
        }
        shell.print_line(format_args!("Deleted "), &item.shown)
    })
}

fn is_confirmed(shell: &mut Shell, item: &Item) -> Result<bool> {
    let limit = shell.context.conf.get_i64(SAFE_LIMIT_KEY, 100)?;
    if limit <= 0 || item.is_link() {
        return Ok(true);
    }
    let files = Summary::of(item)?.files;
    if files <= limit.unsigned_abs() {
        return Ok(true);
    }
    shell.flush()?;
    eprint!("Proceed deleting {files} files? (Y or N) ");
    let mut answer = String::new();
    io::stdin()
        .read_line(&mut answer)
        .map_err(Failure::message)?;
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

pub(super) fn rmdir(shell: &mut Shell, arguments: &Arguments) -> Result {
    shell.each_match(&arguments.operands, |_, item| {
        if !item.found()?.is_dir() || item.is_link() {
            return Err(item.failure(NOT_DIRECTORY));
        }
        match item.store.delete(&item.path, false) {
            Err(error) if error.kind() != ErrorKind::DirectoryNotEmpty => Err(error.into()),
            Err(_) if !arguments.has("--ignore-fail-on-non-empty") => {
                Err(item.failure("Directory is not empty"))
            }
            _ => Ok(()),
        }
    })
}
