//! `cargo xtask s3`: runs a command beside SeaweedFS, a real S3 server.
//!
//! Both live in a network namespace that has only loopback, so nothing that runs there can reach AWS or
//! an instance's metadata service, whatever it is configured with.

use std::ffi::OsString;
use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::cluster::namespace;
use crate::process::{self, cached};

const SEAWEEDFS: &str = "seaweedfs=4.18";
const PORT: u16 = 8333;
pub(crate) const BUCKET: &str = "howdah";
const STARTUP_LIMIT: Duration = Duration::from_secs(90);

/// Each user's access key, which with `-secret` after it is the secret key, and what the user may do.
const USERS: [(&str, &[&str]); 2] = [
    ("writer", &["Admin", "Read", "List", "Write"]),
    ("reader", &["Read", "List"]),
];

/// Set for the command, to the server's `host:port`.
pub(crate) const ADDRESS_VARIABLE: &str = "HOWDAH_S3";

/// Run a command beside a real S3 server with the bucket `howdah`, and exit with its status
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The server's directory, when this process is the first in the namespace
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let Some(home) = &args.inside else {
        return run_command(&args.command);
    };
    namespace::furnish(home)?;
    write_site_file(home)?;
    start(&install()?, home)?;

    let mut command = Command::new(&args.command[0]);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy().to_uppercase();
        if text.starts_with("AWS_") || text.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    let child = command
        .args(&args.command[1..])
        .env("HADOOP_CONF_DIR", home)
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .env(ADDRESS_VARIABLE, format!("127.0.0.1:{PORT}"))
        .spawn()
        .with_context(|| format!("cannot run {}", args.command[0].display()))?;
    namespace::wait_and_reap(child)
}

/// Starts a server, runs `command` beside it and stops it.
pub(crate) fn run_command(command: &[OsString]) -> Result<ExitCode> {
    // SeaweedFS makes sockets with fixed names in /tmp, through which two servers would mix their data.
    let lock = File::open(install()?)?;
    lock.lock()?;
    let home = tempfile::TempDir::with_prefix("howdah-s3-")?;
    let mut inner = Command::new(env::current_exe()?);
    inner.args(["s3", "--inside"]).arg(home.path());
    namespace::run_isolated(inner.arg("--").args(command))
}

fn install() -> Result<PathBuf> {
    let dir = cached(&SEAWEEDFS.replace('=', "-"), |dir| {
        eprintln!("Fetching {SEAWEEDFS} from conda-forge");
        let mut create = Command::new("micromamba");
        create.args([
            "create",
            "--yes",
            "--quiet",
            "--channel",
            "conda-forge",
            SEAWEEDFS,
        ]);
        process::run(create.arg("--prefix").arg(dir.join("env")))
    })?;
    Ok(dir.join("env/bin/weed"))
}

fn write_site_file(home: &Path) -> Result<()> {
    let settings = [
        ("endpoint", &*format!("http://127.0.0.1:{PORT}")),
        ("endpoint.region", "us-east-1"),
        ("path.style.access", "true"),
        (
            "aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        ),
        ("access.key", "writer"),
        ("secret.key", "writer-secret"),
    ]
    .map(|(name, value)| {
        format!("<property><name>fs.s3a.{name}</name><value>{value}</value></property>\n")
    });
    let site = format!("<configuration>\n{}</configuration>\n", settings.concat());
    Ok(fs::write(home.join("core-site.xml"), site)?)
}

/// Returns once the bucket exists. The server ends with the namespace.
fn start(weed: &Path, home: &Path) -> Result<()> {
    let identities = USERS.map(|(name, actions)| {
        let keys = json!({ "accessKey": name, "secretKey": format!("{name}-secret") });
        json!({ "name": name, "credentials": [keys], "actions": actions })
    });
    fs::write(
        home.join("users.json"),
        json!({ "identities": identities }).to_string(),
    )?;

    let started = Instant::now();
    let log = process::target_dir()?.join("s3.log");
    let mut server = Command::new(weed)
        .args([
            "-logtostderr",
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
        ])
        .args([
            "-master.peers=none",
            "-master.telemetry=false",
            "-volume.max=100",
        ])
        .args([
            "-filer.localSocket=filer.sock",
            "-s3.localSocket=s3.sock",
            "-s3.port.iceberg=0",
        ])
        .args(["-s3", "-s3.config=users.json", &format!("-s3.port={PORT}")])
        .current_dir(home)
        .env_clear()
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?)
        .spawn()?;
    while TcpStream::connect(("127.0.0.1", PORT)).is_err() {
        ensure!(
            server.try_wait()?.is_none() && started.elapsed() < STARTUP_LIMIT,
            "SeaweedFS did not start; see {}",
            log.display()
        );
        thread::sleep(Duration::from_millis(50));
    }
    create_bucket()?;
    eprintln!(
        "s3: up in {:.1} s; its log is {}",
        started.elapsed().as_secs_f64(),
        log.display()
    );
    Ok(())
}

fn create_bucket() -> Result<()> {
    let mut curl = Command::new("curl");
    curl.args([
        "--silent",
        "--show-error",
        "--fail",
        "--noproxy",
        "*",
        "--request",
        "PUT",
    ]);
    curl.args([
        "--aws-sigv4",
        "aws:amz:us-east-1:s3",
        "--user",
        "writer:writer-secret",
    ]);
    process::run(curl.arg(format!("http://127.0.0.1:{PORT}/{BUCKET}")))
}
