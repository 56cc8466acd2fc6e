//! The table of commands, from which both parsing and help are derived.

use std::ops::RangeInclusive;

use howdah_job::{GenericOptions, did_you_mean};

use super::failure::{Failure, Result};
use super::{Arguments, Shell, attributes, copy, create, list, read, remove, stat, trash, usage};

pub(super) struct Command {
    /// The name and its other spellings.
    names: &'static [&'static str],
    summary: &'static str,
    /// Each flag, followed by a space and a word if it takes a value, with its line of help.
    pub(super) flags: &'static [(&'static str, &'static str)],
    operands: &'static str,
    /// What follows the name in an example.
    example: &'static str,
    pub(super) count: RangeInclusive<usize>,
    pub(super) run: fn(&mut Shell, &Arguments) -> Result,
}

const ANY: usize = usize::MAX;

const HUMAN: (&str, &str) = ("-h", "Print sizes like 1.5 M");
const HEADER: (&str, &str) = ("-v", "Print a header");
const NO_SNAPSHOTS: (&str, &str) = ("-x", "Leave out snapshots, as is always done");
const RECURSIVE: (&str, &str) = ("-R", "Go into directories");
const IGNORE_CRC: (&str, &str) = ("-ignoreCrc", "Accepted, and has no effect");
const FORCE: (&str, &str) = ("-f", "Replace files that exist");
const PRESERVE: (&str, &str) = ("-p", "Keep times, owner and permission");
const DIRECT: (&str, &str) = ("-d", "Write in place, with no temporary file");
const ONE_COPY: (&str, &str) = ("-l", "Store one replica");
const THREADS: (&str, &str) = ("-t THREADS", "Copy this many files at once");
const QUEUE: (&str, &str) = ("-q SIZE", "Accepted, and has no effect");

#[rustfmt::skip]
const COMMANDS: &[Command] = &[
    Command { names: &["-cat"], operands: "SRC...", count: 1..=ANY, run: read::cat,
        example: "'counts/part-*'",
        summary: "Print files", flags: &[IGNORE_CRC] },
    Command { names: &["-chgrp"], operands: "GROUP PATH...", count: 2..=ANY, run: attributes::chgrp,
        example: "-R staff books",
        summary: "Change the group", flags: &[RECURSIVE] },
    Command { names: &["-chmod"], operands: "MODE PATH...", count: 2..=ANY, run: attributes::chmod,
        example: "-R go-w books",
        summary: "Change the permission: 750, 1777 or u+x,go-w", flags: &[RECURSIVE] },
    Command { names: &["-chown"], operands: "[OWNER][:GROUP] PATH...", count: 2..=ANY, run: attributes::chown,
        example: "-R alice:staff books",
        summary: "Change the owner and group", flags: &[RECURSIVE] },
    Command { names: &["-count"], operands: "PATH...", count: 1..=ANY, run: usage::count,
        example: "-h -v books",
        summary: "Count directories, files and bytes",
        flags: &[("-q", "Print quotas too"), ("-u", "Print only quotas"), HUMAN, HEADER, NO_SNAPSHOTS] },
    Command { names: &["-cp"], operands: "SRC... DST", count: 2..=ANY, run: copy::cp,
        example: "-p books backup",
        summary: "Copy files and directories",
        flags: &[FORCE, ("-p", "Keep times, owner and permission, or those named: -pt, -pop"), DIRECT, THREADS, QUEUE] },
    Command { names: &["-du"], operands: "[PATH...]", count: 0..=ANY, run: usage::du,
        example: "-s -h books",
        summary: "Print the size of each entry, and of all its replicas",
        flags: &[("-s", "Print one total for each path"), HUMAN, HEADER, NO_SNAPSHOTS] },
    Command { names: &["-expunge"], operands: "", count: 0..=0, run: trash::expunge,
        example: "-immediate",
        summary: "Delete expired trash, and checkpoint the rest",
        flags: &[("-immediate", "Delete all of it now")] },
    Command { names: &["-get", "-copyToLocal"], operands: "SRC... LOCALDST", count: 1..=ANY, run: copy::get,
        example: "counts copy",
        summary: "Copy to this machine",
        flags: &[FORCE, PRESERVE, ("-crc", "Accepted; no checksum file is written"), IGNORE_CRC, THREADS, QUEUE] },
    Command { names: &["-getmerge"], operands: "SRC... LOCALDST", count: 2..=ANY, run: copy::getmerge,
        example: "counts counts.tsv",
        summary: "Join files, in name order, into one on this machine",
        flags: &[("-nl", "Add a newline after each file"), ("-skip-empty-file", "Add none after an empty file")] },
    Command { names: &["-head"], operands: "FILE", count: 1..=1, run: read::head,
        example: "counts/part-r-00000",
        summary: "Print the first 1024 bytes", flags: &[] },
    Command { names: &["-ls"], operands: "[PATH...]", count: 0..=ANY, run: list::ls,
        example: "-R -h books",
        summary: "List files and directories",
        flags: &[
            ("-C", "Print only paths"), ("-d", "List a directory itself"), HUMAN,
            ("-q", "Print ? for unprintable characters"), RECURSIVE, ("-t", "Sort newest first"),
            ("-S", "Sort largest first"), ("-r", "Reverse the order"), ("-u", "Use the time of last access"),
        ] },
    Command { names: &["-mkdir"], operands: "PATH...", count: 1..=ANY, run: create::mkdir,
        example: "-p logs/2026/01",
        summary: "Make directories", flags: &[("-p", "Make parents too, and accept one that exists")] },
    Command { names: &["-moveFromLocal"], operands: "LOCALSRC... DST", count: 1..=ANY, run: copy::move_from_local,
        example: "today.log logs",
        summary: "Copy from this machine, then delete the source", flags: &[FORCE, PRESERVE, ONE_COPY, DIRECT] },
    Command { names: &["-mv"], operands: "SRC... DST", count: 2..=ANY, run: copy::mv,
        example: "books archive",
        summary: "Move within one file system", flags: &[] },
    Command { names: &["-put", "-copyFromLocal"], operands: "LOCALSRC... DST", count: 1..=ANY, run: copy::put,
        example: "books hdfs://nn:8020/user/alice/",
        summary: "Copy from this machine; - is standard input",
        flags: &[FORCE, PRESERVE, ONE_COPY, DIRECT, THREADS, QUEUE] },
    Command { names: &["-rm"], operands: "SRC...", count: 1..=ANY, run: remove::rm,
        example: "-r counts",
        summary: "Delete, or move to the trash if it is on",
        flags: &[
            ("-f", "Accept a missing path"), ("-r", "Remove directories too"), ("-R", "The same"),
            ("-skipTrash", "Delete at once"),
            ("-safely", "Ask first, past hadoop.shell.safely.delete.limit.num.files"),
        ] },
    Command { names: &["-rmdir"], operands: "DIR...", count: 1..=ANY, run: remove::rmdir,
        example: "logs/2026/01",
        summary: "Delete empty directories", flags: &[("--ignore-fail-on-non-empty", "Pass over the others")] },
    Command { names: &["-stat"], operands: "[FORMAT] PATH...", count: 1..=ANY, run: stat::stat,
        example: "'%n %b %y' 'books/*'",
        summary: "Print facts by %a %A %b %F %g %n %o %r %u %x %X %y %Y", flags: &[RECURSIVE] },
    Command { names: &["-tail"], operands: "FILE", count: 1..=1, run: read::tail,
        example: "-f logs/today.log",
        summary: "Print the last 1024 bytes",
        flags: &[("-f", "Go on printing what is added"), ("-s MILLISECONDS", "Wait this long between looks")] },
    Command { names: &["-test"], operands: "PATH", count: 1..=1, run: stat::test,
        example: "-e counts/_SUCCESS",
        summary: "Exit 0 if the one test given holds, else 1",
        flags: &[
            ("-e", "It exists"), ("-d", "It is a directory"), ("-f", "It is a file"), ("-s", "It is not empty"),
            ("-z", "It is empty"), ("-r", "It may be read"), ("-w", "It may be written"),
        ] },
    Command { names: &["-text"], operands: "SRC...", count: 1..=ANY, run: read::text,
        example: "events.seq",
        summary: "Print files, decoding compressed ones and SequenceFiles", flags: &[IGNORE_CRC] },
    Command { names: &["-touch"], operands: "PATH...", count: 1..=ANY, run: create::touch,
        example: "-t 20260102:030405 notes.txt",
        summary: "Set times, making any missing file",
        flags: &[
            ("-a", "Set only the access time"), ("-m", "Set only the modification time"),
            ("-t yyyyMMdd:HHmmss", "Use this time"), ("-c", "Make no file"),
        ] },
    Command { names: &["-touchz"], operands: "PATH...", count: 1..=ANY, run: create::touchz,
        example: "logs/_READY",
        summary: "Make empty files", flags: &[] },
];

/// The command and flag that replace a deprecated command.
pub(super) fn replacement(typed: &str) -> Option<(&'static str, &'static str)> {
    match typed {
        "-lsr" => Some(("-ls", "-R")),
        "-rmr" => Some(("-rm", "-r")),
        "-dus" => Some(("-du", "-s")),
        _ => None,
    }
}

pub(super) fn overview() -> String {
    let lines: String = (COMMANDS.iter())
        .map(|command| format!("  {:<24}{}\n", command.names.join(", "), command.summary))
        .collect();
    format!(
        "Usage: howdah fs [generic options] -COMMAND [flags] [PATH...]\n\n\
         Commands, whose flags `howdah fs -help COMMAND` lists:\n{lines}\n{}\n\
         Example:\n  howdah fs -ls -R books\n",
        GenericOptions::help()
    )
}

/// The first line stays Hadoop's, since scripts may match it.
fn mistake(message: &str, advice: &str) -> Failure {
    Failure::Usage(format!("{message}{}", advice.replace("; did", "\nDid")))
}

impl Command {
    pub(super) fn find(typed: &str) -> Result<&'static Self> {
        let found = COMMANDS
            .iter()
            .find(|command| command.names.contains(&typed));
        let names = COMMANDS.iter().flat_map(|command| command.names);
        found.ok_or_else(|| mistake("Unknown command", &did_you_mean(typed, names)))
    }

    pub(super) fn illegal_option(&self, typed: &str) -> Failure {
        let flags = self
            .flags
            .iter()
            .filter_map(|(flag, _)| flag.split(' ').next());
        let known = flags.map(String::from).chain(GenericOptions::names());
        // Every one-letter flag is a letter away from every other.
        let advice = did_you_mean(typed, known.filter(|flag| flag.len() > "-fs".len()));
        mistake(&format!("Illegal option {typed}"), &advice)
    }

    pub(super) fn name(&self) -> &'static str {
        self.names[0]
    }

    pub(super) fn usage(&self) -> String {
        let flags: String = self
            .flags
            .iter()
            .map(|(flag, _)| format!(" [{flag}]"))
            .collect();
        let line = format!(
            "Usage: howdah fs [generic options] {}{flags} {}",
            self.name(),
            self.operands
        );
        format!("{}\n", line.trim_end())
    }

    pub(super) fn help(&self) -> String {
        let flags: String = self
            .flags
            .iter()
            .map(|(flag, help)| format!("  {flag:<28}{help}\n"))
            .collect();
        let (
            name,
            Self {
                summary, example, ..
            },
        ) = (self.name(), self);
        let (usage, generic) = (self.usage(), GenericOptions::help());
        format!("{usage}\n{summary}\n{flags}\n{generic}\nExample:\n  howdah fs {name} {example}\n")
    }
}
