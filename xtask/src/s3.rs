//! `cargo xtask s3`: runs a command beside SeaweedFS, a real S3 server.
//!
//! Both live in a network namespace that has only loopback, so nothing that runs there can reach AWS or
//! an instance's metadata service, whatever it is configured with. Under `cargo xtask cluster` that is
//! the cluster's namespace, and the cluster's site files stay in force.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::cluster::namespace;
use crate::process::{self, cached};

const SEAWEEDFS: &str = "seaweedfs=4.18";
const PORT: u16 = 8333;
const HTTPS_PORT: u16 = 8443;
const FILER_PORT: u16 = 8888;
const CERTIFICATE: &str = "certificate.pem";
pub(crate) const BUCKET: &str = "howdah";
const STARTUP_LIMIT: Duration = Duration::from_secs(180);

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
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    match &args.inside {
        Some(home) => {
            namespace::furnish(home)?;
            write_site_file(home)?;
            run_beside_server(command.env("HADOOP_CONF_DIR", home), home)
        }
        None if env::var_os("HOWDAH_CLUSTER").is_some() => {
            namespace::ensure_only_loopback()?;
            in_new_home(|home| run_beside_server(&mut command, home))
        }
        None => run_command(&args.command),
    }
}

/// Starts a server in a namespace of its own, runs `command` beside it and stops it.
pub(crate) fn run_command(command: &[OsString]) -> Result<ExitCode> {
    in_new_home(|home| {
        let mut inner = Command::new(env::current_exe()?);
        inner.args(["s3", "--inside"]).arg(home);
        namespace::run_isolated(inner.arg("--").args(command))
    })
}

/// The server's executable.
pub(crate) fn install() -> Result<PathBuf> {
    let dir = cached(&SEAWEEDFS.replace('=', "-"), |dir| {
        eprintln!("Fetching {SEAWEEDFS} from conda-forge");
        let mut create = command_from("micromamba create --yes --quiet --channel conda-forge");
        process::run(create.args([SEAWEEDFS, "--prefix"]).arg(dir.join("env")))
    })?;
    Ok(dir.join("env/bin/weed"))
}

fn in_new_home(serve: impl FnOnce(&Path) -> Result<ExitCode>) -> Result<ExitCode> {
    // SeaweedFS makes sockets with fixed names in /tmp, through which two servers would mix their data.
    let lock = File::open(install()?)?;
    lock.lock()?;
    serve(tempfile::TempDir::with_prefix("howdah-s3-")?.path())
}

fn run_beside_server(command: &mut Command, home: &Path) -> Result<ExitCode> {
    let _server = Server::start(home)?;
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy().to_uppercase();
        if text.starts_with("AWS_") || text.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    command
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .env(ADDRESS_VARIABLE, format!("127.0.0.1:{PORT}"))
        .env("HOWDAH_S3_HTTPS", format!("https://127.0.0.1:{HTTPS_PORT}"))
        .env("HOWDAH_S3_CERTIFICATE", home.join(CERTIFICATE));
    let program = command.get_program().display().to_string();
    let child = command.spawn();
    namespace::wait_and_reap(child.with_context(|| format!("cannot run {program}"))?)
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

/// Killed when it is dropped.
struct Server(Child);

impl Server {
    /// Returns once the bucket can take an object, which is some time after the ports open.
    fn start(home: &Path) -> Result<Self> {
        write_secrets(home)?;
        let (started, log) = (Instant::now(), process::target_dir()?.join("s3.log"));
        let options = format!(
            "-logtostderr server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.peers=none \
             -master.telemetry=false -volume.max=100 -volume.minFreeSpace=0 \
             -filer.port={FILER_PORT} -filer.localSocket=filer.sock \
             -s3 -s3.localSocket=s3.sock -s3.config=users.json \
             -s3.port={PORT} -s3.port.https={HTTPS_PORT} -s3.port.iceberg=0 -s3.domainName=s3.test \
             -s3.cert.file={CERTIFICATE} -s3.key.file=key.pem"
        );
        let mut weed = Command::new(install()?);
        weed.args(options.split(' ')).current_dir(home).env_clear();
        weed.stdin(Stdio::null()).stdout(Stdio::null());
        let mut server = Self(weed.stderr(File::create(&log)?).spawn()?);
        while !is_ready()? {
            ensure!(
                server.0.try_wait()?.is_none() && started.elapsed() < STARTUP_LIMIT,
                "SeaweedFS did not start; see {}",
                log.display()
            );
            thread::sleep(Duration::from_millis(100));
        }
        let seconds = started.elapsed().as_secs_f64();
        eprintln!("s3: up in {seconds:.1} s; its log is {}", log.display());
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn write_secrets(home: &Path) -> Result<()> {
    let identities = USERS.map(|(name, actions)| {
        let keys = json!({ "accessKey": name, "secretKey": format!("{name}-secret") });
        json!({ "name": name, "credentials": [keys], "actions": actions })
    });
    let users = json!({ "identities": identities });
    fs::write(home.join("users.json"), users.to_string())?;

    let mut openssl = command_from(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem \
         -subj /CN=s3.test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    openssl.args(["-out", CERTIFICATE]).current_dir(home);
    process::run(openssl.stderr(Stdio::null()))
}

/// Makes the bucket unless an earlier try has, stores an object, and reads it back over HTTPS.
fn is_ready() -> Result<bool> {
    let succeeds = |options: &str, url: &str| {
        let mut curl = command_from(
            "curl --silent --fail --max-time 60 --noproxy * --aws-sigv4 aws:amz:us-east-1:s3 \
             --user writer:writer-secret --header x-amz-content-sha256:UNSIGNED-PAYLOAD",
        );
        let status = curl
            .args(options.split(' '))
            .arg(url)
            .stdout(Stdio::null())
            .status();
        anyhow::Ok(status.context("cannot run curl")?.success())
    };
    let bucket = format!("http://127.0.0.1:{PORT}/{BUCKET}");
    // Or else a timer removes empty directories, which could cross with a test's writes.
    let keep_empty = "--request PUT --header Seaweed-X-Amz-Allow-Empty-Folders:true";
    let attributes = format!("http://127.0.0.1:{FILER_PORT}/buckets/{BUCKET}?tagging");
    let secure = format!("https://127.0.0.1:{HTTPS_PORT}/{BUCKET}/ready");
    Ok(
        (succeeds("--head", &bucket)? || succeeds("--request PUT", &bucket)?)
            && succeeds(keep_empty, &attributes)?
            && succeeds("--request PUT --data text", &format!("{bucket}/ready"))?
            && succeeds("--insecure", &secure)?,
    )
}

fn command_from(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}
