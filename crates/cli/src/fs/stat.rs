//! `-stat` and `-test`.

use std::time::SystemTime;

use howdah_fs::{FileKind, FileStatus};
use howdah_security::User;
use jiff::Timestamp;

use super::arguments::check_count;
use super::failure::{Failure, Result};
use super::item::Item;
use super::{Arguments, Shell};

/// The time, or the epoch if it is beyond any calendar.
pub(super) fn timestamp(time: SystemTime) -> Timestamp {
    Timestamp::try_from(time).unwrap_or_default()
}

pub(super) fn stat(shell: &mut Shell, arguments: &Arguments) -> Result {
    let (format, paths) = match arguments.operands.split_first() {
        Some((first, rest)) if first.as_encoded_bytes().contains(&b'%') => {
            (first.as_encoded_bytes(), rest)
        }
        _ => (&b"%y"[..], &*arguments.operands),
    };
    check_count(paths.len(), 1, usize::MAX)?;
    shell.each_match(paths, |shell, item| {
        describe(shell, item, format, arguments.has("-R"))
    })
}

fn describe(shell: &mut Shell, item: &Item, format: &[u8], recursive: bool) -> Result {
    shell.print(&line(format, item.found()?))?;
    if recursive && item.is_dir() {
        shell.each(&item.children()?, |shell, child| {
            describe(shell, child, format, true)
        })?;
    }
    Ok(())
}

/// `format`, with each `%` and the letter after it replaced.
pub(super) fn line(mut format: &[u8], status: &FileStatus) -> Vec<u8> {
    let mut line = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' {
            line.push(byte);
        } else if let Some(&letter) = format.split_off_first() {
            line.extend(field(letter, status));
        }
    }
    line.push(b'\n');
    line
}

fn field(letter: u8, status: &FileStatus) -> Vec<u8> {
    let utc = |time| timestamp(time).strftime("%Y-%m-%d %H:%M:%S").to_string();
    let text = match letter {
        b'a' => format!("{:o}", status.permission.mode()),
        b'A' => status.permission.to_string(),
        b'b' => status.len.to_string(),
        b'F' => match status.kind {
            FileKind::Directory => "directory",
            FileKind::File | FileKind::Special => "regular file",
            FileKind::Symlink => "symlink",
        }
        .to_owned(),
        b'g' => status.group.to_string(),
        b'n' => return status.path.name().to_vec(),
        b'o' => status.block_size.to_string(),
        b'r' => status.replication.to_string(),
        b'u' => status.owner.to_string(),
        b'x' => utc(status.accessed),
        b'X' => timestamp(status.accessed).as_millisecond().to_string(),
        b'y' => utc(status.modified),
        b'Y' => timestamp(status.modified).as_millisecond().to_string(),
        other => return vec![other],
    };
    text.into_bytes()
}

pub(super) fn test(shell: &mut Shell, arguments: &Arguments) -> Result {
    let given: Vec<_> = ["-e", "-d", "-f", "-s", "-z", "-r", "-w"]
        .into_iter()
        .filter(|flag| arguments.has(flag))
        .collect();
    let flag = match given[..] {
        [flag] => flag,
        [] => return Err(Failure::Usage("No test flag given".to_owned())),
        _ => return Err(Failure::Usage("Only one test flag is allowed".to_owned())),
    };
    shell.each_match(&arguments.operands, |shell, item| {
        let holds = match (&item.status, flag) {
            (None, _) => false,
            (Some(status), "-d") => status.is_dir(),
            (Some(status), "-f") => status.is_file(),
            (Some(status), "-s") => status.len > 0,
            (Some(status), "-z") => status.len == 0,
            (Some(status), "-r") => rights(&shell.context.user, status)? & 0o4 != 0,
            (Some(status), "-w") => rights(&shell.context.user, status)? & 0o2 != 0,
            (Some(_), _) => true,
        };
        shell.failures += usize::from(!holds);
        Ok(())
    })
}

/// The three permission bits that apply to `user`.
fn rights(user: &User, status: &FileStatus) -> Result<u32> {
    let shift = if user.short_name() == &*status.owner {
        6
    } else if user
        .groups()
        .map_err(Failure::message)?
        .iter()
        .any(|group| **group == *status.group)
    {
        3
    } else {
        0
    };
    Ok(status.permission.mode() >> shift & 0o7)
}
