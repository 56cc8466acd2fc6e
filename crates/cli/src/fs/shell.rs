use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;

use howdah_job::ClientContext;

use super::failure::{Failure, NOT_FOUND, Result};
use super::item::Item;

const OUTPUT_BUFFER: usize = 64 << 10;

/// One run of a command: where it prints, and whether anything has failed.
pub(super) struct Shell {
    name: String,
    pub(super) context: ClientContext,
    out: BufWriter<File>,
    pub(super) failures: usize,
}

impl Shell {
    pub(super) fn new(name: &str, context: ClientContext) -> Result<Self> {
        // `Stdout` would search everything printed for newlines, and write it in two pieces.
        let out = File::from(
            io::stdout()
                .as_fd()
                .try_clone_to_owned()
                .map_err(Failure::Output)?,
        );
        Ok(Self {
            name: name.to_owned(),
            context,
            out: BufWriter::with_capacity(OUTPUT_BUFFER, out),
            failures: 0,
        })
    }

    pub(super) fn finish(mut self) -> Result<ExitCode> {
        self.flush()?;
        Ok(if self.failures == 0 {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    pub(super) fn print(&mut self, bytes: &[u8]) -> Result {
        self.out.write_all(bytes).map_err(Failure::Output)
    }

    /// Prints a line that ends in a path, which need not be UTF-8.
    pub(super) fn print_line(&mut self, columns: std::fmt::Arguments<'_>, path: &[u8]) -> Result {
        self.out.write_fmt(columns).map_err(Failure::Output)?;
        self.print(path)?;
        self.print(b"\n")
    }

    pub(super) fn flush(&mut self) -> Result {
        self.out.flush().map_err(Failure::Output)
    }

    /// Reports a failure that concerns one path, so that the command can go on to the next.
    pub(super) fn recover<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Failure::Message(message)) => {
                self.failures += 1;
                self.flush()?;
                eprintln!("{}: {message}", self.name);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// What the patterns match. One that matches nothing is reported.
    pub(super) fn expand(&mut self, patterns: &[OsString]) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for pattern in patterns {
            let matches = Item::glob(&self.context.file_systems, pattern).and_then(|matches| {
                match matches.is_empty() {
                    true => Err(Failure::about(pattern.display(), NOT_FOUND)),
                    false => Ok(matches),
                }
            });
            items.extend(self.recover(matches)?.unwrap_or_default());
        }
        Ok(items)
    }

    /// Does `work` on each item, whatever became of those before it.
    pub(super) fn each(
        &mut self,
        items: &[Item],
        mut work: impl FnMut(&mut Self, &Item) -> Result,
    ) -> Result {
        for item in items {
            let outcome = work(self, item);
            self.recover(outcome)?;
        }
        Ok(())
    }

    /// Does `work` on everything that the patterns match.
    pub(super) fn each_match(
        &mut self,
        patterns: &[OsString],
        work: impl FnMut(&mut Self, &Item) -> Result,
    ) -> Result {
        let items = self.expand(patterns)?;
        self.each(&items, work)
    }
}
