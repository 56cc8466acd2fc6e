//! Runs the real `howdah` executable in a directory of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Only ends a test that would hang: no machine is slow enough to need this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// Waits for what another process is bound to do.
#[track_caller]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "waited in vain");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A working directory, and beside it a directory for `hadoop.tmp.dir`. No site files are seen.
pub(crate) struct Sandbox {
    _root: TempDir,
    work: PathBuf,
    temp: PathBuf,
}

/// How a command ended.
#[derive(Debug)]
pub(crate) struct Outcome {
    /// The exit status, or -1 if a signal ended it.
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let real = root.path().canonicalize().unwrap();
        let (work, temp) = (real.join("work"), real.join("temp"));
        fs::create_dir(&work).unwrap();
        Self {
            _root: root,
            work,
            temp,
        }
    }

    /// The absolute path of a name in the working directory.
    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.work.join(name)
    }

    /// Writes a file, and any directories above it.
    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The sorted names in a directory, hidden ones included.
    #[track_caller]
    pub(crate) fn list(&self, name: impl AsRef<Path>) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().display().to_string())
            .collect();
        names.sort();
        names
    }

    /// What jobs have left in their staging and local directories.
    pub(crate) fn leftovers(&self) -> Vec<PathBuf> {
        let roots =
            ["mapred/staging", "mapred/local"].map(|root| fs::read_dir(self.temp.join(root)));
        roots
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect()
    }

    /// `howdah ARGS...`, with only `PATH` kept from this process's environment.
    pub(crate) fn command(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_howdah"));
        command
            .args(args)
            .current_dir(&self.work)
            .stdin(Stdio::null())
            .env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env(
            "HADOOP_OPTS",
            format!("-Dhadoop.tmp.dir={}", self.temp.display()),
        );
        command
    }

    pub(crate) fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Outcome {
        self.command(args).output().unwrap().into()
    }
}

impl Outcome {
    /// Panics, showing the outcome, unless the command succeeded.
    #[track_caller]
    pub(crate) fn success(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
