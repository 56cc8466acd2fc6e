//! Starts the JVM that holds every Hadoop daemon.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Home;

const CONTROL_PORT: u16 = 8019;

/// For a JVM that starts quickly and leaves the machine to the jobs.
const JVM_OPTIONS: [&str; 6] = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:MetaspaceSize=256m",
    "-Xms1g",
    "-Xmx2g",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
];

/// Where `Servers.java` takes orders to stop a node or fail over.
pub(super) fn control_address() -> String {
    format!("127.0.0.1:{CONTROL_PORT}")
}

/// Returns once jobs can run. The daemons end with the namespace.
pub(super) fn start(home: &Home, user: &str, variables: &[(&str, OsString)]) -> Result<()> {
    let started = Instant::now();
    let log = home.logs().join("servers.log");
    let mut java = Command::new("java");
    java.args(JVM_OPTIONS)
        .arg("-cp")
        .arg(home.class_path())
        .arg(format!("-Djava.io.tmpdir={}", home.data().display()))
        .args(["Servers", &CONTROL_PORT.to_string(), user])
        .current_dir(home.data())
        .env_remove("HADOOP_USER_NAME")
        .env_remove("HADOOP_PROXY_USER")
        .env_remove("KRB5CCNAME")
        .envs(variables.iter().cloned())
        .env("JAVA_HOME", java_home()?)
        .env("HADOOP_CONF_DIR", home.conf())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(File::create(&log)?);
    for part in ["COMMON", "HDFS", "YARN", "MAPRED"] {
        java.env(format!("HADOOP_{part}_HOME"), home.root());
    }
    let stdout = java.spawn().context("cannot run java")?.stdout.take();
    let mut stdout = BufReader::new(stdout.context("java has no output pipe")?);
    let mut lines = (&mut stdout).lines().map_while(Result::ok);
    ensure!(
        lines.any(|line| line == "ready"),
        "Hadoop did not start; see {}",
        log.display()
    );
    std::thread::spawn(move || io::copy(&mut stdout, &mut io::sink()));
    eprintln!(
        "cluster: up in {:.1} s; logs are in {}",
        started.elapsed().as_secs_f64(),
        home.logs().display()
    );
    Ok(())
}

/// The installation that `java` on the search path belongs to.
fn java_home() -> Result<String> {
    let output = Command::new("java")
        .args(["-XshowSettings:properties", "-version"])
        .output()
        .context("cannot run java")?;
    String::from_utf8_lossy(&output.stderr)
        .lines()
        .find_map(|line| line.trim().strip_prefix("java.home = "))
        .map(str::to_owned)
        .context("java did not report its home")
}
