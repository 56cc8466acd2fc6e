//! What `--secure` adds: an MIT KDC with keytabs, a TLS certificate, and a logged-in user.

use std::ffi::OsString;
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::Home;

/// The cluster lives and dies in its own namespace, so its password need not be a secret.
const PASSWORD: &str = "only-a-test";
const PACKAGES: &str = "krb5-kdc, krb5-admin-server and krb5-user";
/// As in `krb5.conf`.
const KDC_ADDRESS: &str = "127.0.0.1:8888";

/// Each keytab in `data/secrets`, and its principals.
const KEYTABS: [(&str, &[&str]); 5] = [
    ("hadoop", &["hadoop/localhost", "HTTP/localhost"]),
    ("alice", &["alice"]),
    ("bob", &["bob"]),
    ("robot", &["robot"]),
    ("brief", &["brief"]),
];

/// The variables by which every process, Java or not, finds the KDC.
pub(super) fn variables(home: &Home) -> Vec<(&'static str, OsString)> {
    let file = home.conf().join("krb5.conf");
    let property = format!("-Djava.security.krb5.conf={}", file.display());
    vec![
        ("KRB5_CONFIG", file.into()),
        ("JAVA_TOOL_OPTIONS", property.into()),
    ]
}

/// Starts the KDC, which ends with the namespace, and gives the ticket cache of `user`.
pub(super) fn start(home: &Home, user: &str) -> Result<OsString> {
    let dir = home.data().join("secrets");
    fs::create_dir(&dir)?;
    let mut search_path = env::var_os("PATH").unwrap_or_default();
    search_path.push(":/usr/sbin");
    let tool = |line: &str| {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(&dir).envs(variables(home));
        command.env("KRB5_KDC_PROFILE", home.conf().join("krb5.conf"));
        command.env("PATH", &search_path).stdin(Stdio::null());
        command
    };
    let run = |line: &str| {
        let output = tool(line).output();
        let output =
            output.with_context(|| format!("cannot run {line}; --secure needs {PACKAGES}"))?;
        ensure!(
            output.status.success(),
            "{line} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    };

    run(&format!("kdb5_util create -s -P {PASSWORD}"))?;
    for (keytab, principals) in KEYTABS {
        for principal in principals {
            run(&format!("kadmin.local addprinc -randkey {principal}"))?;
            run(&format!(
                "kadmin.local ktadd -k {keytab}.keytab {principal}"
            ))?;
        }
    }
    // With the flag, the log shows a ticket as issued only to someone who had the key.
    run("kadmin.local modprinc -maxlife 10s +requires_preauth brief")?;
    let mut kdc = tool("krb5kdc -n").spawn().context("cannot run krb5kdc")?;

    let keytool =
        format!("keytool -noprompt -alias localhost -storetype jks -storepass {PASSWORD}");
    let subject = "-dname CN=localhost -ext san=dns:localhost,ip:127.0.0.1";
    run(&format!(
        "{keytool} -genkeypair -keystore server.jks -keypass {PASSWORD} -keyalg EC {subject}"
    ))?;
    run(&format!(
        "{keytool} -exportcert -keystore server.jks -rfc -file server.pem"
    ))?;
    run(&format!(
        "{keytool} -importcert -keystore trust.jks -file server.pem"
    ))?;

    while TcpStream::connect(KDC_ADDRESS).is_err() {
        ensure!(
            kdc.try_wait()?.is_none(),
            "the KDC did not start; see {}",
            home.logs().display()
        );
        std::thread::sleep(Duration::from_millis(20));
    }
    run(&format!(
        "kinit -k -t {user}.keytab -c {user}.tickets {user}"
    ))?;
    Ok(dir.join(format!("{user}.tickets")).into())
}
