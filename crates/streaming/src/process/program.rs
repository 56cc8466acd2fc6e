//! Finding and starting the program that a command names.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::Access;
use rustix::io::Errno;

use super::diagnose;
use super::environment::{self, Variables};
use super::group::Group;

const PYTHON_PATH: &str = "PYTHONPATH";

/// A command, and where it is to run.
#[derive(Clone, Copy)]
pub(super) struct Launch<'a> {
    pub(super) words: &'a [String],
    pub(super) directory: &'a Path,
    pub(super) variables: &'a Variables<'a>,
}

impl Launch<'_> {
    /// Starts the command, or says why it cannot start.
    pub(super) fn spawn(&self) -> Result<Group, String> {
        let name = &self.words[0];
        let program = self.find(name).ok_or_else(|| {
            format!(
                "`{name}` is neither in the task's directory nor on PATH; \
                 install it, or ship it with -files"
            )
        })?;
        let shell_script = match diagnose::shell_script(self.words) {
            Some(script) => Some(self.directory.join(script)),
            None => diagnose::names_shell(&program).then(|| program.clone()),
        };
        if let Some(reason) = shell_script.as_deref().and_then(diagnose::misread_by_shell) {
            return Err(reason);
        }
        let spawned = match self.spawn_with(&[program.as_os_str()]) {
            // Like a shell, and like Java, take a file with no `#!` line for a shell script.
            Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
                if let Some(reason) = diagnose::misread_by_shell(&program) {
                    return Err(reason);
                }
                self.spawn_with(&["/bin/sh".as_ref(), program.as_os_str()])
            }
            spawned => spawned,
        };
        spawned.map_err(|error| {
            self.script_fault()
                .unwrap_or_else(|| format!("{}: {error}", program.display()))
        })
    }

    fn spawn_with(&self, start: &[&OsStr]) -> io::Result<Group> {
        let mut command = Command::new(start[0]);
        command
            .args(&start[1..])
            .args(&self.words[1..])
            .current_dir(self.directory)
            .envs(self.variables.iter().map(|pair| (&pair.0, &pair.1)))
            .env("PWD", self.directory)
            .env(PYTHON_PATH, self.python_path());
        Group::spawn(&mut command)
    }

    /// Python looks for modules beside the target of a script's link, where the cache keeps the
    /// script alone. The other shipped files are in the task's directory.
    fn python_path(&self) -> OsString {
        let mut path = self.variable(PYTHON_PATH).unwrap_or_default();
        if !path.is_empty() {
            path.push(":");
        }
        path.push(self.directory);
        path
    }

    /// A variable as the command will see it.
    fn variable(&self, name: &str) -> Option<OsString> {
        let own = environment::find(self.variables, name).map(OsString::from);
        own.or_else(|| std::env::var_os(name))
    }

    /// Looks in the task's directory, then on the command's own `PATH`.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let local = self.directory.join(name);
        if local.is_file() {
            return Some(local);
        }
        let path = self.variable("PATH");
        std::env::split_paths(&path.unwrap_or_else(|| "/usr/bin:/bin".into()))
            .filter(|_| !name.contains('/'))
            .map(|directory| self.directory.join(directory).join(name))
            .find(|file| file.is_file() && rustix::fs::access(file, Access::EXEC_OK).is_ok())
    }

    /// What is wrong with the command's script, if that can be seen from its first line.
    pub(super) fn script_fault(&self) -> Option<String> {
        let script = match diagnose::shell_script(self.words) {
            Some(script) => self.directory.join(script),
            None => self.find(&self.words[0])?,
        };
        diagnose::byte_order_mark(&script)
            .or_else(|| diagnose::carriage_return(&script))
            .or_else(|| diagnose::missing_interpreter(&script, |name| self.find(name).is_some()))
    }
}
