//! Writes one file so that its name never holds a part of it.

use std::fmt::Display;
use std::io::{ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use howdah_fs::{CreateOptions, Existing, FileKind, FileStatus, OutputFile, Path, Permission};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::failure::{EXISTS, Failure, Result};
use super::item::{Item, Opened};

/// Other tools know to pass over files that end in this.
const TEMPORARY_SUFFIX: &str = "._COPYING_";
/// Large enough to make system calls rare, and small enough to stay in the processor's cache.
const BUFFER_SIZE: usize = 256 << 10;
/// How much the system is asked to copy by itself before Ctrl-C is looked for again.
const SYSTEM_COPY_STEP: u64 = 64 << 20;

/// A buffer that moves bytes from readers to wherever they go.
pub(super) struct Pump(Vec<u8>);

impl Default for Pump {
    fn default() -> Self {
        Self(vec![0; BUFFER_SIZE])
    }
}

impl Pump {
    /// Gives all of `input` to `write`. A failure to read names `source`.
    pub(super) fn run(
        &mut self,
        source: impl Display,
        mut input: impl Read,
        mut write: impl FnMut(&[u8]) -> Result,
    ) -> Result {
        loop {
            match input.read(&mut self.0) {
                Ok(0) => return Ok(()),
                Ok(length) => write(&self.0[..length])?,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Failure::about(source, error)),
            }
        }
    }
}

/// Which attributes a copy takes from its source.
#[derive(Clone, Copy, Default)]
pub(super) struct Preserve {
    times: bool,
    owner: bool,
    permission: bool,
}

impl Preserve {
    /// What a move keeps even when it has to copy. Only a superuser could keep the owner.
    pub(super) const FOR_MOVE: Self = Self {
        times: true,
        owner: false,
        permission: true,
    };

    /// Reads the letters after `-p`. None at all means every attribute.
    pub(super) fn parse(letters: &str) -> Result<Self> {
        if let Some(letter) = letters.chars().find(|letter| !"top".contains(*letter)) {
            return Err(Failure::Usage(format!(
                "-p takes t, o and p; it cannot preserve {letter}"
            )));
        }
        let has = |letter| letters.is_empty() || letters.contains(letter);
        Ok(Self {
            times: has('t'),
            owner: has('o'),
            permission: has('p'),
        })
    }

    /// A directory whose permission is to be kept is private until it has been filled.
    pub(super) fn while_filling(self) -> Option<Permission> {
        self.permission.then_some(Permission::PRIVATE_DIRECTORY)
    }

    pub(super) fn apply(self, source: &FileStatus, target: &Item) -> Result {
        let Item { store, path, .. } = target;
        if self.times {
            store.set_times(path, Some(source.modified), Some(source.accessed))?;
        }
        if self.permission {
            store.set_permission(path, source.permission)?;
        }
        if self.owner {
            store.set_owner(path, Some(&source.owner), Some(&source.group))?;
        }
        Ok(())
    }
}

/// How files are written.
#[derive(Default)]
pub(super) struct Transfer {
    pub(super) overwrite: bool,
    pub(super) direct: bool,
    pub(super) preserve: Preserve,
    pub(super) replication: Option<u16>,
    interrupted: Arc<AtomicBool>,
}

/// Where the bytes of a file being written go.
pub(super) struct Sink<'a> {
    transfer: &'a Transfer,
    file: Box<dyn OutputFile>,
}

impl Sink<'_> {
    pub(super) fn write(&mut self, bytes: &[u8]) -> Result {
        self.transfer.check_interrupt()?;
        self.file.write_all(bytes).map_err(Failure::message)
    }

    /// Writes all of `input`, which is `source` opened.
    pub(super) fn append(&mut self, pump: &mut Pump, source: &Item, mut input: Opened) -> Result {
        while let Opened::File(file) = &mut input
            && file.copy_to(&mut *self.file, SYSTEM_COPY_STEP) > 0
        {
            self.transfer.check_interrupt()?;
        }
        pump.run(source, input, |bytes| self.write(bytes))
    }
}

impl Transfer {
    /// From now on a first Ctrl-C stops the transfer and removes its temporary file, and a second
    /// ends the process, which may be waiting for input.
    pub(super) fn interruptible() -> Result<Self> {
        let transfer = Self::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, transfer.interrupted.clone())
                .and_then(|_| flag::register(signal, transfer.interrupted.clone()))
                .map_err(Failure::message)?;
        }
        Ok(transfer)
    }

    pub(super) fn check_interrupt(&self) -> Result {
        if self.interrupted.load(Ordering::Relaxed) {
            Err(Failure::Interrupted)
        } else {
            Ok(())
        }
    }

    pub(super) fn copy(&self, pump: &mut Pump, source: &Item, target: &Item) -> Result {
        let input = source.open()?;
        self.write(std::slice::from_ref(source), target, |sink| {
            sink.append(pump, source, input)
        })?;
        self.preserve.apply(source.found()?, target)
    }

    /// Makes `target` hold what `fill` reads from `sources`, or on failure leaves it as it was.
    pub(super) fn write(
        &self,
        sources: &[Item],
        target: &Item,
        fill: impl FnOnce(&mut Sink<'_>) -> Result,
    ) -> Result {
        self.check_interrupt()?;
        let Item { store, path, .. } = target;
        let existing_kind = match store.link_status(path) {
            Err(error) if error.is_not_found() => None,
            status => Some(status?.kind),
        };
        if existing_kind.is_some_and(|kind| kind == FileKind::Directory || !self.overwrite) {
            return Err(target.failure(EXISTS));
        }
        let existing = if self.overwrite {
            Existing::Replace
        } else {
            Existing::Refuse
        };
        // A private file is never readable by others, even while it is being copied.
        let source_status = sources.first().and_then(|source| source.status.as_ref());
        let permission = source_status
            .filter(|_| self.preserve.permission)
            .map(|status| status.permission);
        let options = CreateOptions {
            permission,
            replication: self.replication,
            ..CreateOptions::default()
        };

        // A link or a device, such as /dev/stdout, is written through and not replaced.
        // An object appears whole in any case.
        if self.direct
            || store.is_object_store()
            || existing_kind.is_some_and(|kind| kind != FileKind::File)
        {
            if let Some(source) = sources.iter().find(|source| source.is_same_as(target)) {
                return Err(identical(source, target));
            }
            return self.fill(
                store.create_with(
                    path,
                    &CreateOptions {
                        existing,
                        ..options
                    },
                )?,
                fill,
            );
        }
        let (temporary, file) = create_temporary(target, &options)?;
        let written =
            self.fill(file, fill)
                .and_then(|()| match store.rename(&temporary, path, existing) {
                    Err(error) if error.is_already_exists() => Err(target.failure(EXISTS)),
                    renamed => Ok(renamed?),
                });
        if written.is_err() {
            // The first failure is the one to report.
            let _ = store.delete(&temporary, false);
        }
        written
    }

    fn fill(
        &self,
        file: Box<dyn OutputFile>,
        fill: impl FnOnce(&mut Sink<'_>) -> Result,
    ) -> Result {
        let mut sink = Sink {
            transfer: self,
            file,
        };
        fill(&mut sink)?;
        // Ctrl-C also ends whatever feeds standard input, which looks like the end of the data.
        self.check_interrupt()?;
        Ok(sink.file.close()?)
    }
}

pub(super) fn identical(source: &Item, target: &Item) -> Failure {
    Failure::Message(format!("`{source}' to `{}': are identical", target.path))
}

/// Never takes over a temporary file, which another copy may still be writing.
fn create_temporary(target: &Item, options: &CreateOptions) -> Result<(Path, Box<dyn OutputFile>)> {
    let mut path = target.path.with_suffix(TEMPORARY_SUFFIX);
    let mut attempt = 0;
    loop {
        match target.store.create_with(&path, options) {
            Err(error) if error.is_already_exists() && target.store.link_status(&path).is_ok() => {
                attempt += 1
            }
            created => return Ok((path, created?)),
        }
        path = target
            .path
            .with_suffix(format!(".{attempt}{TEMPORARY_SUFFIX}"));
    }
}
