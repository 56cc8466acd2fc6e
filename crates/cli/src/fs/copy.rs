//! `-cp`, `-put`, `-get`, `-getmerge`, `-moveFromLocal` and `-mv`.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::sync::Mutex;

use howdah_fs::{Existing, FileSystemExt};

use super::failure::{EXISTS, Failure, IS_DIRECTORY, NOT_DIRECTORY, NOT_FOUND, Result};
use super::item::{self, Item};
use super::transfer::{Preserve, Pump, Transfer, identical};
use super::{Arguments, Shell};

pub(super) fn cp(shell: &mut Shell, arguments: &Arguments) -> Result {
    let copier = Copier::new(arguments)?;
    let (patterns, last) = split_destination(arguments);
    let destination = glob_destination(shell, last)?;
    let sources = shell.expand(patterns)?;
    copier.copy_into(shell, &sources, &destination)
}

pub(super) fn get(shell: &mut Shell, arguments: &Arguments) -> Result {
    let copier = Copier::new(arguments)?;
    let (patterns, last) = split_destination(arguments);
    let destination = Item::local(&shell.context.file_systems, last)?;
    let sources = shell.expand(patterns)?;
    copier.copy_into(shell, &sources, &destination)
}

pub(super) fn put(shell: &mut Shell, arguments: &Arguments) -> Result {
    let copier = Copier::new(arguments)?;
    let (sources, destination) = local_sources(shell, arguments)?;
    match &sources[..] {
        [source] if source.shown == b"-" => {
            copier
                .transfer
                .write(&[], &target_of(source, &destination), |sink| {
                    Pump::default().run(source, io::stdin().lock(), |bytes| sink.write(bytes))
                })
        }
        _ => copier.copy_into(shell, &sources, &destination),
    }
}

pub(super) fn move_from_local(shell: &mut Shell, arguments: &Arguments) -> Result {
    let copier = Copier::new(arguments)?;
    let (sources, destination) = local_sources(shell, arguments)?;
    check_destination(&sources, &destination, copier.transfer.overwrite)?;
    shell.each(&sources, |shell, source| {
        source.found()?;
        let target = target_of(source, &destination).refreshed()?;
        if target.is_dir() {
            return Err(target.failure(EXISTS));
        }
        copier.copy_and_delete(shell, source, &target)
    })
}

pub(super) fn mv(shell: &mut Shell, arguments: &Arguments) -> Result {
    let (patterns, last) = split_destination(arguments);
    let destination = glob_destination(shell, last)?;
    let sources = shell.expand(patterns)?;
    check_destination(&sources, &destination, false)?;
    shell.each(&sources, |shell, source| {
        source.found()?;
        let target = target_of(source, &destination);
        check_not_inside(source, &target)?;
        if source.store.root() != target.store.root() {
            return Err(source.failure("Does not match target filesystem"));
        }
        if target.store.exists(&target.path)? {
            return Err(target.failure(EXISTS));
        }
        relocate(shell, source, &target)
    })
}

/// Renames within one store, copying if the two paths are on different local mounts.
pub(super) fn relocate(shell: &mut Shell, source: &Item, target: &Item) -> Result {
    match source
        .store
        .rename(&source.path, &target.path, Existing::Refuse)
    {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            let mut transfer = Transfer::interruptible()?;
            transfer.preserve = Preserve::FOR_MOVE;
            Copier {
                transfer,
                threads: 1,
            }
            .copy_and_delete(shell, source, target)
        }
        renamed => Ok(renamed?),
    }
}

pub(super) fn getmerge(shell: &mut Shell, arguments: &Arguments) -> Result {
    let (patterns, last) = split_destination(arguments);
    let target = Item::local(&shell.context.file_systems, last)?;
    if target.is_dir() {
        return Err(target.failure(IS_DIRECTORY));
    }
    let mut files = Vec::new();
    shell.each_match(patterns, |_, item| {
        let mut entries = if item.found()?.is_dir() {
            item.children()?
        } else {
            vec![item.clone()]
        };
        item::sort(&mut entries);
        files.extend(entries.into_iter().filter(|entry| !entry.is_dir()));
        Ok(())
    })?;
    if shell.failures > 0 {
        return Ok(());
    }
    let mut transfer = Transfer::interruptible()?;
    transfer.overwrite = true;
    let mut pump = Pump::default();
    transfer.write(&files, &target, |sink| {
        for file in &files {
            sink.append(&mut pump, file, file.open()?)?;
            if arguments.has("-nl") && (file.found()?.len > 0 || !arguments.has("-skip-empty-file"))
            {
                sink.write(b"\n")?;
            }
        }
        Ok(())
    })
}

/// The sources and the destination, which is the working directory if there is only one operand.
fn split_destination(arguments: &Arguments) -> (&[OsString], &OsStr) {
    match arguments.operands.split_last() {
        Some((last, sources)) if !sources.is_empty() => (sources, last),
        _ => (&arguments.operands, OsStr::new(".")),
    }
}

fn glob_destination(shell: &Shell, pattern: &OsStr) -> Result<Item> {
    let mut matches = Item::glob(&shell.context.file_systems, pattern)?;
    if matches.len() > 1 {
        return Err(Failure::about(pattern.display(), "Too many matches"));
    }
    matches
        .pop()
        .ok_or_else(|| Failure::about(pattern.display(), NOT_FOUND))
}

/// The user's shell has expanded local names already, so they are not patterns.
fn local_sources(shell: &Shell, arguments: &Arguments) -> Result<(Vec<Item>, Item)> {
    let (names, last) = split_destination(arguments);
    let destination = glob_destination(shell, last)?;
    let sources = names
        .iter()
        .map(|name| Item::local(&shell.context.file_systems, name));
    Ok((sources.collect::<Result<_>>()?, destination))
}

fn check_destination(sources: &[Item], destination: &Item, overwrite: bool) -> Result {
    match destination.status {
        _ if destination.is_dir() => Ok(()),
        None if sources.len() > 1 => Err(destination.failure(NOT_FOUND)),
        None => destination.check_parent(),
        Some(_) if sources.len() > 1 => Err(destination.failure(NOT_DIRECTORY)),
        Some(_) if !overwrite => Err(destination.failure(EXISTS)),
        Some(_) => Ok(()),
    }
}

fn target_of(source: &Item, destination: &Item) -> Item {
    if destination.is_dir() {
        destination.child(source.path.name(), None)
    } else {
        destination.clone()
    }
}

/// Refuses to put a directory inside itself, by whatever links.
fn check_not_inside(source: &Item, target: &Item) -> Result {
    if !source.is_dir() {
        return Ok(());
    }
    if source.is_same_as(target) {
        return Err(identical(source, target));
    }
    let resolved = |item: &Item, path| item.store.resolve_links(&path).unwrap_or(path);
    let parent = target.path.parent().unwrap_or_else(|| target.path.clone());
    if resolved(target, parent).starts_with(&resolved(source, source.path.clone())) {
        return Err(Failure::Message(format!(
            "`{source}' to `{target}': is a subdirectory of itself"
        )));
    }
    Ok(())
}

struct Copier {
    transfer: Transfer,
    threads: usize,
}

/// Sources and targets. Directories have been made, and are listed after what they hold.
#[derive(Default)]
struct Plan {
    files: Vec<(Item, Item)>,
    directories: Vec<(Item, Item)>,
}

impl Copier {
    fn new(arguments: &Arguments) -> Result<Self> {
        let mut transfer = Transfer::interruptible()?;
        transfer.overwrite = arguments.has("-f");
        transfer.direct = arguments.has("-d");
        transfer.replication = arguments.has("-l").then_some(1);
        transfer.preserve = arguments
            .value("-p")
            .map(Preserve::parse)
            .transpose()?
            .unwrap_or_default();
        Ok(Self {
            transfer,
            threads: arguments.number("-t")?.unwrap_or(1),
        })
    }

    fn copy_into(&self, shell: &mut Shell, sources: &[Item], destination: &Item) -> Result {
        check_destination(sources, destination, self.transfer.overwrite)?;
        let mut plan = Plan::default();
        shell.each(sources, |shell, source| {
            self.plan(shell, &mut plan, source, target_of(source, destination))
        })?;
        self.carry_out(shell, &plan)
    }

    /// The source stays, whole, unless all of it was copied.
    fn copy_and_delete(&self, shell: &mut Shell, source: &Item, target: &Item) -> Result {
        if source.is_same_as(target) {
            return Err(identical(source, target));
        }
        let failures = shell.failures;
        let mut plan = Plan::default();
        self.plan(shell, &mut plan, source, target.clone())?;
        self.carry_out(shell, &plan)?;
        if shell.failures > failures {
            return Err(source.failure("Not moved, as some of it could not be copied"));
        }
        target.store.sync_tree(&target.path)?;
        source.store.delete(&source.path, true)?;
        Ok(())
    }

    fn plan(&self, shell: &mut Shell, plan: &mut Plan, source: &Item, target: Item) -> Result {
        self.transfer.check_interrupt()?;
        if !source.found()?.is_dir() {
            plan.files.push((source.clone(), target));
            return Ok(());
        }
        check_not_inside(source, &target)?;
        let entries = source.children()?;
        match target.store.find(&target.path)? {
            Some(status) if !status.is_dir() => return Err(target.failure(NOT_DIRECTORY)),
            Some(_) => {}
            None => target
                .store
                .create_dir(&target.path, self.transfer.preserve.while_filling())?,
        }
        shell.each(&entries, |shell, entry| {
            self.plan(shell, plan, entry, target.child(entry.path.name(), None))
        })?;
        plan.directories.push((source.clone(), target));
        Ok(())
    }

    fn carry_out(&self, shell: &mut Shell, plan: &Plan) -> Result {
        // The files still to copy, and where failures are reported.
        let shared = Mutex::new((plan.files.iter(), &mut *shell));
        let work = || -> Result {
            let lock = || {
                shared
                    .lock()
                    .unwrap_or_else(std::sync::PoisonError::into_inner)
            };
            let next = || lock().0.next();
            let mut pump = Pump::default();
            while let Some((source, target)) = next() {
                let outcome = self.transfer.copy(&mut pump, source, target);
                lock().1.recover(outcome)?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..self.threads.min(plan.files.len()))
                .map(|_| scope.spawn(work))
                .collect();
            helpers.into_iter().fold(work(), |outcome, helper| {
                outcome.and(
                    helper
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            })
        })?;
        for (source, target) in &plan.directories {
            shell.recover(self.transfer.preserve.apply(source.found()?, target))?;
        }
        Ok(())
    }
}
