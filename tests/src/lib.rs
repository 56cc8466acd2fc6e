//! Support for the tests that compare howdah with Hadoop.
//!
//! `cargo xtask interop` runs the files in `interop/`, and `cargo xtask cluster-tests` those in
//! `cluster/`. It fetches Hadoop, compiles `interop/java/`, builds `howdah`, and tells this crate
//! where they are. A test draws cases from [`rng`], has Hadoop answer them all in one [`oracle`]
//! call, and compares.

pub mod browser;
pub mod cluster;
pub mod gate;
#[cfg(doctest)]
mod manual;
pub mod s3;
pub mod second_hdfs;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::Value;

/// Variables through which the developer's own Hadoop would reach the programs under test.
const HADOOP_VARIABLES: [&str; 5] = [
    "HADOOP_CONF_DIR",
    "HADOOP_HOME",
    "HADOOP_USER_NAME",
    "HADOOP_PROXY_USER",
    "HADOOP_TOKEN_FILE_LOCATION",
];

/// A generator that draws the same cases in every run, unless `--seed` asks for others.
pub fn rng() -> StdRng {
    let given = env::var("HOWDAH_TEST_SEED").ok();
    let seed = given.map_or(0, |seed| seed.parse().expect("the seed is a number"));
    eprintln!("Repeat these cases with --seed {seed}");
    StdRng::seed_from_u64(seed)
}

/// The numbers of `usual` random cases, or of as many times more as `--scale` asks for.
pub fn case_numbers(usual: usize) -> std::ops::Range<usize> {
    let given = env::var("HOWDAH_TEST_SCALE").ok();
    0..usual * given.map_or(1, |scale| scale.parse().expect("the scale is a number"))
}

/// The `howdah` executable.
pub fn howdah_path() -> PathBuf {
    from_xtask("HOWDAH_TEST_EXECUTABLE").into()
}

/// A Python that has mrjob.
pub fn python_with_mrjob() -> PathBuf {
    from_xtask("HOWDAH_TEST_PYTHON").into()
}

/// A `howdah` command, which sees no cluster's settings but the test cluster's.
pub fn howdah() -> Command {
    isolated(Command::new(howdah_path()))
}

/// A command that runs `main_class`: one of Hadoop's, its Streaming and example jars', or ours.
pub fn java(main_class: &str) -> Command {
    let mut java = isolated(Command::new("java"));
    // Short runs finish sooner without the optimising compiler.
    java.args([
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Dfile.encoding=UTF-8",
    ]);
    // Java decodes arguments and file names by the locale.
    java.env("LC_ALL", "C.UTF-8");
    let mut class_path = from_xtask("HOWDAH_TEST_CLASSPATH");
    if env::var_os("HOWDAH_CLUSTER").is_some() {
        class_path.extend(
            [":".into(), from_xtask("HADOOP_CONF_DIR")]
                .iter()
                .map(OsString::as_os_str),
        );
    }
    java.arg("-cp").arg(class_path);
    java.arg(main_class);
    java
}

/// The path of the jar of `artifact` on the class path that [`java`] uses.
pub fn jar(artifact: &str) -> String {
    let class_path = from_xtask("HOWDAH_TEST_CLASSPATH");
    let dirs = env::split_paths(&class_path).filter(|entry| entry.ends_with("*"));
    let files = dirs.flat_map(|entry| fs::read_dir(entry.with_file_name("")).unwrap());
    let mut paths = files.map(|file| file.unwrap().path().display().to_string());
    let prefix = format!("/{artifact}-");
    paths
        .find(|path| path.contains(&prefix))
        .expect("the jar was fetched")
}

/// Hadoop's answer to each of `cases`, from one run of `class`, a subclass of `Oracle.java`.
///
/// A case that throws is answered by `{"error": class name, "message": text}`.
pub fn oracle(class: &str, cases: &[Value]) -> Vec<Value> {
    let dir = tempfile::tempdir().expect("a temporary directory can be made");
    let (questions, answers) = (dir.path().join("cases"), dir.path().join("answers"));
    fs::write(&questions, Value::from(cases).to_string()).expect("the cases can be written");
    run(java("Oracle").arg(class).arg(&questions).arg(&answers));
    let answers = fs::read(answers).expect("the oracle wrote its answers");
    let answers: Vec<Value> = serde_json::from_slice(&answers).expect("the answers are JSON");
    assert_eq!(answers.len(), cases.len(), "{class} answers every case");
    answers
}

/// Runs `command`, which must succeed, and returns its standard output.
#[track_caller]
pub fn run(command: &mut Command) -> Vec<u8> {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{command:?} failed ({}):\n{stderr}",
        output.status
    );
    output.stdout
}

/// Bytes as JSON, in the form that `Oracle.bytes` reads.
pub fn to_base64(bytes: impl AsRef<[u8]>) -> Value {
    STANDARD.encode(bytes).into()
}

/// The bytes that `Oracle.base64` wrote.
#[track_caller]
pub fn from_base64(value: &Value) -> Vec<u8> {
    let text = value
        .as_str()
        .unwrap_or_else(|| panic!("expected bytes, not {value}"));
    STANDARD.decode(text).expect("the text is base64")
}

fn isolated(mut command: Command) -> Command {
    if env::var_os("HOWDAH_CLUSTER").is_none() {
        for name in HADOOP_VARIABLES {
            command.env_remove(name);
        }
    }
    command
}

fn from_xtask(name: &str) -> OsString {
    env::var_os(name)
        .expect("this test is run by `cargo xtask interop` or `cargo xtask cluster-tests`")
}
