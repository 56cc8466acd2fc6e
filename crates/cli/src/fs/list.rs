//! `-ls`.

use std::cmp::Reverse;
use std::time::SystemTime;

use howdah_fs::FileStatus;
use jiff::tz::TimeZone;
use regex::Regex;

use super::failure::{Failure, Result};
use super::item::{self, Item};
use super::stat::timestamp;
use super::usage::size_text;
use super::{Arguments, Shell};

/// Hadoop widens the columns of a recursive listing once for each this many entries.
const RECURSIVE_BATCH: usize = 100;

pub(super) fn ls(shell: &mut Shell, arguments: &Arguments) -> Result {
    let unprintable = arguments
        .has("-q")
        .then(|| Regex::new(r"\p{Other}"))
        .transpose();
    let mut listing = Listing {
        arguments,
        recursive: arguments.has("-R") && !arguments.has("-d"),
        unprintable: unprintable.map_err(Failure::message)?,
        zone: TimeZone::system(),
        widths: [3, 0, 0, 10],
    };
    shell.each_match(&arguments.operands_or_here(), |shell, item| {
        if item.is_dir() && !arguments.has("-d") {
            listing.directory(shell, item)
        } else {
            listing.entries(shell, std::slice::from_ref(item))
        }
    })
}

struct Listing<'a> {
    arguments: &'a Arguments,
    recursive: bool,
    unprintable: Option<Regex>,
    zone: TimeZone,
    /// Of the replication, owner, group and size. They grow, and never shrink.
    widths: [usize; 4],
}

impl Listing<'_> {
    fn directory(&mut self, shell: &mut Shell, directory: &Item) -> Result {
        let mut entries = directory.children()?;
        self.sort(&mut entries);
        if self.recursive {
            return entries
                .chunks(RECURSIVE_BATCH)
                .try_for_each(|batch| self.entries(shell, batch));
        }
        if !entries.is_empty() && !self.arguments.has("-C") {
            shell.print_line(format_args!("Found {} items", entries.len()), b"")?;
        }
        self.entries(shell, &entries)
    }

    fn sort(&self, entries: &mut [Item]) {
        let has = |flag| self.arguments.has(flag);
        if !self.recursive {
            item::sort(entries);
        }
        if !has("-t") && !has("-S") {
            if has("-r") {
                entries.reverse();
            }
            return;
        }
        // Entries that tie stay in name order, even when reversed.
        let key = |entry: &Item| {
            let status = entry.status.as_ref()?;
            Some(if has("-t") {
                i128::from(timestamp(self.time(status)).as_millisecond())
            } else {
                status.len.into()
            })
        };
        if has("-r") {
            entries.sort_by_cached_key(key);
        } else {
            entries.sort_by_cached_key(|entry| Reverse(key(entry)));
        }
    }

    fn time(&self, status: &FileStatus) -> SystemTime {
        if self.arguments.has("-u") {
            status.accessed
        } else {
            status.modified
        }
    }

    fn entries(&mut self, shell: &mut Shell, entries: &[Item]) -> Result {
        let digits = |number: u64| number.max(1).ilog10() as usize + 1;
        for status in entries.iter().filter_map(|entry| entry.status.as_ref()) {
            let (owner, group) = (status.owner.chars().count(), status.group.chars().count());
            let needed = [
                digits(status.replication.into()),
                owner,
                group,
                digits(status.len),
            ];
            self.widths = std::array::from_fn(|column| self.widths[column].max(needed[column]));
        }
        shell.each(entries, |shell, entry| {
            self.line(shell, entry)?;
            if self.recursive && entry.is_dir() {
                self.directory(shell, entry)
            } else {
                Ok(())
            }
        })
    }

    fn line(&self, shell: &mut Shell, entry: &Item) -> Result {
        let status = entry.found()?;
        let printable = (self.unprintable.as_ref())
            .map(|pattern| pattern.replace_all(&entry.to_string(), "?").into_owned());
        let path = printable.as_ref().map_or(&*entry.shown, String::as_bytes);
        if self.arguments.has("-C") {
            return shell.print_line(format_args!(""), path);
        }
        let FileStatus {
            permission,
            owner,
            group,
            ..
        } = status;
        let (kind, replication): (_, &dyn std::fmt::Display) = if status.is_dir() {
            ('d', &'-')
        } else {
            ('-', &status.replication)
        };
        let size = size_text(status.len.into(), self.arguments.has("-h"));
        let time = self.zone.to_datetime(timestamp(self.time(status)));
        let [replication_width, owner_width, group_width, size_width] = self.widths;
        shell.print_line(
            format_args!(
                "{kind}{permission} {replication:>replication_width$} {owner:owner_width$} \
                 {group:group_width$} {size:>size_width$} {} ",
                time.strftime("%Y-%m-%d %H:%M")
            ),
            path,
        )
    }
}
