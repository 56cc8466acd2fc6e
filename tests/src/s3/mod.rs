//! The test server's bucket, as howdah sees it and as `curl` does.

mod proxy;

use std::path::PathBuf;
use std::process::Command;

use howdah_cloud::{S3, S3FileSystem};
use howdah_conf::{Configuration, Environment};
use howdah_fs::Path;
use howdah_security::User;
use rand::RngExt;

pub use proxy::{Fault, Proxy, Request};

use crate::{from_xtask, rng, run};

/// The server's `host:port`.
pub fn address() -> String {
    from_xtask("HOWDAH_S3").into_string().unwrap()
}

/// The server's `https://` endpoint, and the file of its certificate.
pub fn https() -> (String, PathBuf) {
    let endpoint = from_xtask("HOWDAH_S3_HTTPS").into_string().unwrap();
    (endpoint, from_xtask("HOWDAH_S3_CERTIFICATE").into())
}

/// Bytes in which no two parts or ranges are alike.
pub fn random_bytes(len: usize) -> Vec<u8> {
    // A stretch of prime length.
    let mut stretch = vec![0_u8; 100_003];
    rng().fill(&mut stretch[..]);
    let mut bytes = stretch.repeat(len / stretch.len() + 1);
    bytes.truncate(len);
    bytes
}

/// The path of `key` in the bucket.
pub fn uri(key: &str) -> Path {
    Path::new(format!("s3a://howdah/{key}")).unwrap()
}

/// The server's site file, under `settings`, whose names are short of their `fs.s3a.`.
pub fn client(settings: &[(&str, &str)]) -> S3 {
    assert!(!address().is_empty());
    let mut conf = Configuration::load(&Environment::from_process()).unwrap();
    for (name, value) in settings {
        conf.set(&format!("fs.s3a.{name}"), value);
    }
    S3::new(&conf, &User::remote("alice").unwrap())
}

/// The bucket, under `settings` as for [`client`].
pub fn bucket(settings: &[(&str, &str)]) -> S3FileSystem {
    client(settings).file_system(&uri("")).unwrap()
}

/// `howdah WORDS`, under `settings` as for [`client`].
pub fn howdah(words: &[&str], settings: &[(&str, &str)]) -> Command {
    let mut command = crate::howdah();
    command.env("HADOOP_CONF_DIR", from_xtask("HADOOP_CONF_DIR"));
    let options = settings
        .iter()
        .map(|(name, value)| format!("-Dfs.s3a.{name}={value}"));
    command.args(words).args(options);
    command
}

/// A signed request for `target`, which follows the bucket's name in the URL.
pub fn curl(target: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--show-error", "--fail", "--path-as-is"])
        .args([
            "--aws-sigv4",
            "aws:amz:us-east-1:s3",
            "--user",
            "writer:writer-secret",
        ])
        .args(["--header", "x-amz-content-sha256:UNSIGNED-PAYLOAD"])
        .arg(format!("http://{}/howdah{target}", address()));
    curl
}

/// The keys of the objects in the directory `name`, markers included.
pub fn keys(name: &str) -> Vec<String> {
    keys_in(&format!("?list-type=2&prefix={name}%2F"))
}

/// The keys in the directory `name` that have an upload open.
pub fn open_uploads(name: &str) -> Vec<String> {
    keys_in(&format!("?prefix={name}%2F&uploads="))
}

fn keys_in(query: &str) -> Vec<String> {
    let answer = String::from_utf8(run(&mut curl(query))).unwrap();
    let keys = answer
        .split("<Key>")
        .skip(1)
        .map(|rest| rest.split_once('<').unwrap().0);
    let mut keys = Vec::from_iter(keys.map(str::to_owned));
    keys.sort();
    keys
}
