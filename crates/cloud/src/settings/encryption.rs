//! Encryption on the server, and the other headers that go with a new object.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use howdah_fs::Result;
use http::{HeaderMap, HeaderValue};

use super::Settings;

const CUSTOMER_KEY_BYTES: usize = 32;

pub(crate) enum Encryption {
    /// Whatever the bucket does.
    Unset,
    /// With a key that the server keeps.
    Managed {
        /// As S3 spells it.
        algorithm: &'static str,
        kms_key: Option<String>,
    },
    /// With a key, in base64, that every read and write carries.
    CustomerKey(String),
}

impl Encryption {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        let name =
            settings.secret(&["encryption.algorithm", "server-side-encryption-algorithm"])?;
        let Some(name) = name else {
            return Ok(Self::Unset);
        };
        let key = settings.secret(&["encryption.key", "server-side-encryption.key"])?;
        let is_customer_key = |key: &str| {
            STANDARD
                .decode(key)
                .is_ok_and(|key| key.len() == CUSTOMER_KEY_BYTES)
        };
        let managed = |algorithm, kms_key| Ok(Self::Managed { algorithm, kms_key });
        let refuse =
            |reason: &str| Err(settings.unusable(format!("fs.s3a.encryption.algorithm {reason}")));
        match (&*name.to_ascii_uppercase(), key) {
            ("AES256", None) => managed("AES256", None),
            ("AES256", Some(_)) => refuse("is AES256, which takes no fs.s3a.encryption.key"),
            ("SSE-KMS", key) => managed("aws:kms", key),
            ("DSSE-KMS", key) => managed("aws:kms:dsse", key),
            ("SSE-C", Some(key)) if is_customer_key(&key) => Ok(Self::CustomerKey(key)),
            ("SSE-C", _) => refuse("is SSE-C, so fs.s3a.encryption.key must be 32 bytes in base64"),
            _ => refuse(
                "must be AES256, SSE-KMS, DSSE-KMS or SSE-C; howdah does not encrypt on the client",
            ),
        }
    }

    /// The headers that ask for managed encryption.
    pub(crate) fn headers(&self) -> Vec<(&'static str, String)> {
        let Self::Managed { algorithm, kms_key } = self else {
            return Vec::new();
        };
        let mut headers = vec![("x-amz-server-side-encryption", (*algorithm).to_owned())];
        headers.extend(
            kms_key
                .clone()
                .map(|key| ("x-amz-server-side-encryption-aws-kms-key-id", key)),
        );
        headers
    }
}

impl Settings<'_> {
    /// The headers for a new object that `object_store` has no settings for, and `more`.
    pub(crate) fn creation_headers(
        &self,
        mut more: Vec<(&'static str, String)>,
    ) -> Result<HeaderMap> {
        more.extend(
            self.text("acl.default")?
                .map(|name| ("x-amz-acl", canned_acl(&name))),
        );
        let class = self.text("create.storage.class")?;
        more.extend(class.map(|class| ("x-amz-storage-class", class.to_ascii_uppercase())));
        if let Some(context) = self.secret(&["encryption.context"])? {
            let pairs = context.split(',').map(|pair| {
                pair.split_once('=')
                    .map(|(name, value)| (name.trim(), value.trim()))
            });
            let pairs: BTreeMap<_, _> = pairs.collect::<Option<_>>().ok_or_else(|| {
                self.unusable("fs.s3a.encryption.context must be a list of NAME=VALUE")
            })?;
            let json = serde_json::to_vec(&pairs).map_err(|error| self.unusable(error))?;
            more.push((
                "x-amz-server-side-encryption-context",
                STANDARD.encode(json),
            ));
        }
        let mut headers = HeaderMap::new();
        for (name, value) in more {
            let value = HeaderValue::try_from(value).map_err(|_| {
                self.unusable(format!("the setting for {name} holds a control character"))
            })?;
            headers.insert(name, value);
        }
        Ok(headers)
    }
}

/// Site files say `BucketOwnerFullControl` for S3's `bucket-owner-full-control`.
fn canned_acl(name: &str) -> String {
    let mut acl = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !acl.is_empty() {
            acl.push('-');
        }
        acl.push(letter.to_ascii_lowercase());
    }
    acl
}

#[cfg(test)]
mod tests {
    use super::super::tests::{assert_refused, with};
    use super::*;

    #[test]
    fn a_buckets_old_key_beats_the_shared_new_one() {
        let pairs = [
            ("encryption.algorithm", "AES256"),
            ("bucket.logs.server-side-encryption-algorithm", "sse-kms"),
            ("encryption.key", "alias/logs"),
            ("encryption.context", "team = red, app=etl"),
            ("acl.default", "BucketOwnerFullControl"),
        ];
        let headers = with(&pairs, |settings| {
            settings.creation_headers(Encryption::new(settings)?.headers())
        })
        .unwrap();
        assert_eq!(headers["x-amz-server-side-encryption"], "aws:kms");
        assert_eq!(
            headers["x-amz-server-side-encryption-aws-kms-key-id"],
            "alias/logs"
        );
        assert_eq!(headers["x-amz-acl"], "bucket-owner-full-control");
        assert_eq!(
            STANDARD
                .decode(&headers["x-amz-server-side-encryption-context"])
                .unwrap(),
            br#"{"app":"etl","team":"red"}"#
        );
    }

    #[test]
    fn encryption_that_cannot_be_done_is_never_skipped() {
        for (algorithm, key, reason) in [
            ("CSE-KMS", "alias/logs", "on the client"),
            ("SSE-C", "", "32 bytes"),
            ("SSE-C", "c2hvcnQ=", "32 bytes"),
            ("AES256", "alias/logs", "takes no"),
        ] {
            let pairs = [("encryption.algorithm", algorithm), ("encryption.key", key)];
            assert_refused(with(&pairs, Encryption::new), reason);
        }
    }
}
