//! A small file system for each test, and commands that keep to it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use howdah_tests::{howdah_path, run};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_fault-program");

/// Everything below a directory by relative path, with each file's contents.
pub(crate) type Tree = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// A tmpfs, which is unmounted on drop.
pub(crate) struct Mount(PathBuf);

impl Mount {
    pub(crate) fn new(path: &Path, options: &str) -> Mount {
        fs::create_dir_all(path).unwrap();
        run(Command::new("mount")
            .args(["-t", "tmpfs", "-o", options, "none"])
            .arg(path));
        Mount(path.to_owned())
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        // Whatever stays goes with the namespace.
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

/// Commands run in `work`, with `temp` beside it as `hadoop.tmp.dir`.
pub(crate) struct Sandbox {
    pub(crate) root: PathBuf,
    pub(crate) work: PathBuf,
    pub(crate) temp: PathBuf,
    _mount: Mount,
    _directory: tempfile::TempDir,
}

impl Sandbox {
    pub(crate) fn new() -> Sandbox {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        let mount = Mount::new(&root, "mode=755,nr_inodes=0");
        fs::create_dir(root.join("work")).unwrap();
        Sandbox {
            work: root.join("work"),
            temp: root.join("temp"),
            root,
            _mount: mount,
            _directory: directory,
        }
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.work.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// `program` with the words of `line`, after the shell has run `setup`, such as a `ulimit`.
    pub(crate) fn command(&self, setup: &str, program: impl AsRef<OsStr>, line: &str) -> Command {
        let mut command = Command::new(if setup.is_empty() {
            program.as_ref()
        } else {
            "sh".as_ref()
        });
        if !setup.is_empty() {
            // Descriptors that the tests were started with would count against a limit.
            let closed = "exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-";
            command
                .args(["-ec", &format!("{closed}; {setup}; exec \"$@\""), "sh"])
                .arg(program);
        }
        let (root, temp) = (self.root.display(), self.temp.display());
        command
            .args(line.split_whitespace())
            .current_dir(&self.work);
        command
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.root.join("home"));
        command.env(
            "HADOOP_OPTS",
            format!("-Dhadoop.tmp.dir={temp} -Duser.home={root}/home"),
        );
        command.env("HADOOP_ROOT_LOGGER", "WARN");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(crate) fn howdah(&self, setup: &str, line: &str) -> Command {
        self.command(setup, howdah_path(), line)
    }

    /// The part files of the finished output `name`, one after another. It is then removed.
    #[track_caller]
    pub(crate) fn take_output(&self, name: &str) -> Vec<u8> {
        let mut files = tree(&self.work.join(name));
        assert!(
            files.remove(Path::new("_SUCCESS")).is_some(),
            "{name} is not complete"
        );
        fs::remove_dir_all(self.work.join(name)).unwrap();
        files.into_values().flatten().collect::<Vec<_>>().concat()
    }

    /// What jobs have left in their staging and local directories, and hidden beside their outputs.
    pub(crate) fn leftovers(&self) -> Vec<PathBuf> {
        let list = |directory: PathBuf| {
            let entries = fs::read_dir(directory).into_iter().flatten();
            entries.map(|entry| entry.unwrap().path())
        };
        let private = ["mapred/staging", "mapred/local"].map(|root| list(self.temp.join(root)));
        let hidden =
            list(self.work.clone()).filter(|path| is_hidden(path.file_name().unwrap().as_ref()));
        hidden.chain(private.into_iter().flatten()).collect()
    }

    #[track_caller]
    pub(crate) fn assert_tidy(&self) {
        assert_eq!(self.leftovers(), [] as [PathBuf; 0]);
    }
}

pub(crate) fn is_hidden(relative: &Path) -> bool {
    relative
        .iter()
        .any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Every path below `directory`, which a running job may be changing. Links are not followed.
pub(crate) fn walk(directory: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        paths.push(entry.path());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            paths.extend(walk(&entry.path()));
        }
    }
    paths
}

pub(crate) fn tree(directory: &Path) -> Tree {
    let entry = |path: PathBuf| {
        (
            path.strip_prefix(directory).unwrap().to_owned(),
            fs::read(&path).ok(),
        )
    };
    walk(directory).into_iter().map(entry).collect()
}

pub(crate) fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Whether a command ended as a failed job does, with `cause` in its message.
pub(crate) fn failed_with(output: &Output, cause: &str) -> bool {
    let log = stderr(output);
    output.status.code() == Some(1) && log.contains(cause) && !log.contains("panicked")
}

/// Runs `command`, which must succeed, and gives the most memory that it held, in MiB. A child's
/// figure starts at its parent's, so a small process starts it.
#[track_caller]
pub(crate) fn peak_memory(command: &Command) -> u64 {
    let variables = command.get_envs();
    let mut measured = Command::new(PROGRAM);
    measured
        .arg("peak")
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap())
        .env_clear()
        .envs(variables.filter_map(|(name, value)| Some((name, value?))));
    let kilobytes = String::from_utf8(run(&mut measured)).unwrap();
    kilobytes.trim().parse::<u64>().unwrap() >> 10
}

/// About this many MiB of distinct lines of 4,000 bytes, out of order, and the same lines sorted.
pub(crate) fn long_lines(megabytes: usize) -> [Vec<u8>; 2] {
    let filler = "x".repeat(3989);
    let line =
        |n: usize| format!("{:010}{filler}\n", (n as u32).wrapping_mul(2_654_435_761)).into_bytes();
    let mut lines: Vec<_> = (0..(megabytes << 20) / 4000).map(line).collect();
    let shuffled = lines.concat();
    lines.sort();
    [shuffled, lines.concat()]
}
