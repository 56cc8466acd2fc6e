//! Entry points for `cargo xtask fuzz`. Neither opens a file or a connection.

use howdah_conf::Configuration;
use howdah_fs::Path;
use howdah_security::User;

use super::{Encryption, Endpoint, Settings, jceks, key_stores, profile};
use crate::S3;

/// The longest that a salt and a one-byte number of rounds are. More rounds are slow by design.
const QUICK_PARAMETERS: usize = 15;

/// The entries of a JCEKS file, less the checksum that would keep the fuzzer out.
pub fn key_store(mut input: &[u8]) {
    let _ = jceks::Jceks::parse(input, String::new());
    for secret in jceks::entries(&mut input).unwrap_or_default().values() {
        if secret.parameters.len() <= QUICK_PARAMETERS {
            let _ = secret.open("none");
        }
    }
}

/// Text as an AWS profile, as a key store's URI, and as each setting that has a syntax.
pub fn settings(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let _ = (profile::section(&text, "p"), key_stores::unnest(&text));
    let mut conf = Configuration::new();
    for name in [
        "endpoint",
        "encryption.algorithm",
        "encryption.context",
        "acl.default",
    ] {
        conf.set(&format!("fs.s3a.{name}"), &text);
    }
    let s3 = S3::new(&conf, &User::remote("alice").expect("this is a name"));
    let bucket = Path::new("s3a://logs").expect("this is a path");
    if let Ok(settings) = Settings::new(&s3, &bucket) {
        let _ = Endpoint::new(&settings).map(|endpoint| endpoint.bucket_url());
        let kms = Encryption::Managed {
            algorithm: "aws:kms",
            kms_key: None,
        };
        let _ = (Encryption::new(&settings), settings.creation_headers(&kms));
    }
}
