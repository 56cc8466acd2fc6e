//! Running jobs on the test cluster, and looking at what they leave.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::{Duration, Instant};

use howdah_conf::{Configuration, Environment};
use howdah_fs::{FileSystem, FileSystemExt, FileSystemRegistry, FileSystems, Path};
use howdah_security::User;
use tempfile::{NamedTempFile, TempDir};

use crate::{from_xtask, howdah, run};

/// Far longer than anything takes, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(300);

/// The files of an output directory, by name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The cluster's directory, which holds `etc/hadoop`, `share/hadoop`, `data` and `logs`.
pub fn home() -> PathBuf {
    from_xtask("HOWDAH_CLUSTER").into()
}

/// The path of a keytab or certificate of the secure cluster.
pub fn secret(name: &str) -> String {
    home().join("data/secrets").join(name).display().to_string()
}

/// The cluster's configuration.
pub fn site() -> Configuration {
    assert!(home().is_dir());
    Configuration::load(&Environment::from_process()).unwrap()
}

/// The cluster's HDFS, as the test's user.
pub fn hdfs() -> Arc<dyn FileSystem> {
    connect(&site()).default_file_system().unwrap()
}

/// File systems that have HDFS among them, as the user that `conf` logs in.
pub fn connect(conf: &Configuration) -> FileSystems {
    connect_as(conf, User::login(conf).unwrap())
}

/// The same, as `user`.
pub fn connect_as(conf: &Configuration, user: User) -> FileSystems {
    let mut registry = FileSystemRegistry::default();
    howdah_hdfs::register(&mut registry);
    FileSystems::new(registry, conf.clone(), user)
}

/// Has the cluster `stop N` or `start N` a NodeManager, `failover` its ResourceManager, `refresh`
/// its queues, or `reserve` some of the queue `planned`, which gives the reservation's id.
pub fn order(command: &str) -> String {
    let address = from_xtask("HOWDAH_CLUSTER_CONTROL");
    let mut control = TcpStream::connect(address.to_str().unwrap()).unwrap();
    writeln!(control, "{command}").unwrap();
    let reply = BufReader::new(control).lines().next().unwrap().unwrap();
    let result = reply.strip_prefix("ok ");
    result
        .unwrap_or_else(|| panic!("{command}: {reply}"))
        .to_owned()
}

/// One of the cluster's own Java programs, with the cluster's settings.
pub fn cluster_java(main_class: &str) -> Command {
    let home = home().display().to_string();
    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]);
    java.arg(format!(
        "{home}/etc/hadoop:{home}/share/classes:{home}/share/hadoop/common/*"
    ));
    java.arg(main_class);
    java
}

/// Polls until `found` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// What `howdah job ARGS` prints.
#[track_caller]
pub fn job_command(args: &[&str]) -> String {
    String::from_utf8(run(howdah().arg("job").args(args))).unwrap()
}

/// A directory in HDFS for one test, and a local one.
pub struct Workspace {
    /// The store.
    pub hdfs: Arc<dyn FileSystem>,
    dir: Path,
    local: TempDir,
}

impl Workspace {
    /// A workspace whose directory `in` holds a file for each of `inputs`.
    pub fn with_input(inputs: &[impl AsRef<[u8]>]) -> Self {
        let local = TempDir::with_prefix("test-").unwrap();
        let hdfs = hdfs();
        let name = local.path().file_name().unwrap().to_str().unwrap();
        let dir = hdfs.home_directory().child(name);
        for (index, bytes) in inputs.iter().enumerate() {
            let path = dir.child("in").child(index.to_string());
            hdfs.write(&path, bytes.as_ref()).unwrap();
        }
        Self { hdfs, dir, local }
    }

    /// The URI of `name` in HDFS.
    pub fn uri(&self, name: &str) -> String {
        self.dir.child(name).to_string()
    }

    /// The path of `name` on this machine.
    pub fn local(&self, name: &str) -> String {
        self.local.path().join(name).display().to_string()
    }

    /// Writes a local file, and gives its path.
    pub fn write_local(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.local.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self.local(name)
    }

    /// Whether HDFS has `name`.
    pub fn exists(&self, name: &str) -> bool {
        self.hdfs.exists(&self.dir.child(name)).unwrap()
    }

    /// Everything in the HDFS directory `name`, which must hold only files.
    pub fn files(&self, name: &str) -> Files {
        let read = |path: &Path| {
            let name = String::from_utf8(path.name().to_vec()).unwrap();
            (name, self.hdfs.read(path).unwrap())
        };
        let entries = self.hdfs.list(&self.dir.child(name)).unwrap();
        entries.iter().map(|entry| read(&entry.path)).collect()
    }

    /// The lines of the part files in `name`, sorted. The job must have marked them complete.
    pub fn lines(&self, name: &str) -> Vec<String> {
        let files = self.files(name);
        assert!(files.contains_key("_SUCCESS"), "{:?}", files.keys());
        sorted_lines(files.values().map(|bytes| str::from_utf8(bytes).unwrap()))
    }

    /// Runs the job that `command` makes, given a generic option and an output directory, on the
    /// cluster into `out` and then on the local runner. Both must give the same files.
    #[track_caller]
    pub fn run_on_both(&self, command: impl Fn(&str, &str) -> Command) -> Ended {
        let run = |framework, output| {
            let option = format!("-Dmapreduce.framework.name={framework}");
            Submitter::start(&mut command(&option, &self.uri(output))).succeeds()
        };
        let (on_cluster, _) = (run("yarn", "out"), run("local", "out-local"));
        let (actual, expected) = (self.files("out"), self.files("out-local"));
        assert_eq!(
            Vec::from_iter(actual.keys()),
            Vec::from_iter(expected.keys())
        );
        assert!(actual == expected, "the part files differ");
        assert!(actual.values().any(|bytes| !bytes.is_empty()));
        on_cluster
    }

    /// Whether the job's staging directory is there.
    pub fn has_staging(&self, job: &str) -> bool {
        let user = self.hdfs.owner();
        let path = format!("/tmp/hadoop-yarn/staging/{user}/.staging/{job}");
        self.hdfs.exists(&Path::new(path).unwrap()).unwrap()
    }
}

/// The lines of all of `texts`, sorted.
pub fn sorted_lines<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let lines = texts.into_iter().flat_map(str::lines);
    let mut lines: Vec<_> = lines.map(str::to_owned).collect();
    lines.sort();
    lines
}

/// A process that submits a job and waits for it. Dropping it sends SIGKILL.
pub struct Submitter {
    child: Child,
    log: NamedTempFile,
}

impl Submitter {
    /// Starts `command`.
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let stderr = File::options().append(true).open(log.path()).unwrap();
        let child = command.stderr(stderr).spawn().unwrap();
        Self { child, log }
    }

    /// Waits until its standard error has `text`.
    #[track_caller]
    pub fn wait_until_says(&mut self, text: &str) -> String {
        wait_for(text, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let log = self.log();
            assert!(log.contains(text) || !has_ended, "it never said {text}");
            log.contains(text).then_some(log)
        })
    }

    /// Its job's id, once it has been submitted.
    pub fn job(&mut self) -> String {
        job_in(&self.wait_until_says("Running job: "))
    }

    /// Waits for it to exit with status 0.
    #[track_caller]
    pub fn succeeds(self) -> Ended {
        self.ends_with(0)
    }

    /// Waits for it to exit with status 1.
    #[track_caller]
    pub fn fails(self) -> Ended {
        self.ends_with(1)
    }

    #[track_caller]
    fn ends_with(mut self, code: i32) -> Ended {
        let status = wait_for("the job to end", || self.child.try_wait().unwrap());
        assert_eq!(status.code(), Some(code));
        Ended { log: self.log() }
    }

    fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        // The harness shows this only if the test fails.
        eprintln!("{}", self.log());
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// What a submitter wrote to its standard error.
pub struct Ended {
    /// All of it.
    pub log: String,
}

impl Ended {
    /// The job's id.
    pub fn job(&self) -> String {
        job_in(&self.log)
    }

    /// The counter with this label, or 0 if none was shown.
    pub fn counter(&self, label: &str) -> u64 {
        let value = |line: &str| {
            line.trim()
                .strip_prefix(label)?
                .strip_prefix('=')?
                .parse()
                .ok()
        };
        self.log.lines().find_map(value).unwrap_or(0)
    }

    /// Checks that it holds each of `texts`.
    #[track_caller]
    pub fn says(&self, texts: &[&str]) -> &Self {
        assert_holds(&self.log, texts);
        self
    }
}

/// Checks that `text` holds each of `parts`.
#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn job_in(log: &str) -> String {
    let (_, rest) = log.split_once("Running job: ").unwrap();
    rest.lines().next().unwrap().to_owned()
}

/// `files` texts of unique `key<TAB>value` lines, the first with `lines` and each later one fewer,
/// so that map N reads text N.
pub fn numbered_lines(files: usize, lines: usize) -> Vec<String> {
    let line = |file, line| format!("key{}\tvalue-{file}-{line}\n", (line * 7 + file) % 101);
    let text = |file| (file..lines).map(|index| line(file, index)).collect();
    (0..files).map(text).collect()
}

/// Where the job's map attempts have left `file.out`, on either node.
pub fn map_outputs(job: &str) -> Vec<PathBuf> {
    let application = job.replace("job", "application");
    let dirs =
        [1, 2].map(|node| format!("data/node{node}/usercache/alice/appcache/{application}/output"));
    let attempts = dirs.iter().flat_map(|dir| fs::read_dir(home().join(dir)));
    let mut files: Vec<_> = attempts
        .flatten()
        .map(|attempt| attempt.unwrap().path().join("file.out"))
        .filter(|file| file.exists())
        .collect();
    files.sort_by_key(|file| file.parent().unwrap().file_name().unwrap().to_owned());
    files
}
