//! Encryption on the server, and the other headers that go with a new object.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use howdah_fs::Result;
use http::{HeaderMap, HeaderName, HeaderValue};
use md5::{Digest, Md5};

use super::Settings;
use crate::bucket::STORAGE_CLASS;

pub(crate) const ALGORITHM_HEADER: &str = "x-amz-server-side-encryption";
pub(crate) const KMS_KEY_HEADER: &str = "x-amz-server-side-encryption-aws-kms-key-id";
const CONTEXT_HEADER: &str = "x-amz-server-side-encryption-context";

pub(crate) enum Encryption {
    /// Whatever the bucket does.
    Unset,
    /// With a key that the server keeps.
    Managed {
        /// As S3 spells it.
        algorithm: &'static str,
        kms_key: Option<String>,
    },
    /// With a key that every read and write carries.
    CustomerKey([u8; 32]),
}

impl Encryption {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        let name =
            settings.secret(&["encryption.algorithm", "server-side-encryption-algorithm"])?;
        let Some(name) = name else {
            return Ok(Self::Unset);
        };
        let key = settings.secret(&["encryption.key", "server-side-encryption.key"])?;
        let managed = |algorithm, kms_key| Ok(Self::Managed { algorithm, kms_key });
        let refuse =
            |reason: &str| Err(settings.unusable(format!("fs.s3a.encryption.algorithm {reason}")));
        match (&*name.to_ascii_uppercase(), key) {
            ("AES256", None) => managed("AES256", None),
            ("AES256", Some(_)) => refuse("is AES256, which takes no fs.s3a.encryption.key"),
            ("SSE-KMS", key) => managed("aws:kms", key),
            ("DSSE-KMS", key) => managed("aws:kms:dsse", key),
            ("SSE-C", key) => match STANDARD
                .decode(key.unwrap_or_default())
                .map(TryInto::try_into)
            {
                Ok(Ok(key)) => Ok(Self::CustomerKey(key)),
                _ => refuse("is SSE-C, so fs.s3a.encryption.key must be 32 bytes in base64"),
            },
            _ => refuse(
                "must be AES256, SSE-KMS, DSSE-KMS or SSE-C; howdah does not encrypt on the client",
            ),
        }
    }

    /// The headers that carry a customer's key, with `infix` after their `x-amz-`.
    pub(crate) fn key_headers(&self, infix: &str) -> HeaderMap {
        let Self::CustomerKey(key) = self else {
            return HeaderMap::new();
        };
        let headers = [
            ("algorithm", "AES256".to_owned()),
            ("key", STANDARD.encode(key)),
            ("key-md5", STANDARD.encode(Md5::digest(key))),
        ];
        HeaderMap::from_iter(headers.map(|(name, value)| {
            let name = format!("x-amz-{infix}server-side-encryption-customer-{name}");
            let mut value = HeaderValue::try_from(value).expect("base64 suits a header");
            value.set_sensitive(true);
            (
                HeaderName::try_from(name).expect("the name is plain"),
                value,
            )
        }))
    }
}

impl Settings<'_> {
    /// The headers of a request for a new object.
    pub(crate) fn creation_headers(&self, encryption: &Encryption) -> Result<HeaderMap> {
        let class = self.text("create.storage.class")?;
        let mut wanted = vec![
            (
                "x-amz-acl",
                self.text("acl.default")?.map(|name| canned_acl(&name)),
            ),
            (STORAGE_CLASS, class.map(|class| class.to_ascii_uppercase())),
        ];
        if let Encryption::Managed { algorithm, kms_key } = encryption {
            wanted.push((ALGORITHM_HEADER, Some((*algorithm).to_owned())));
            if algorithm.starts_with("aws:kms") {
                wanted.push((KMS_KEY_HEADER, kms_key.clone()));
                wanted.push((CONTEXT_HEADER, self.encryption_context()?));
            }
        }
        let mut headers = encryption.key_headers("");
        for (name, value) in wanted {
            if let Some(value) = value {
                let value = HeaderValue::try_from(value).map_err(|_| {
                    self.unusable(format!("the setting for {name} holds a control character"))
                })?;
                headers.insert(name, value);
            }
        }
        Ok(headers)
    }

    /// As S3 takes it: a JSON object, in base64.
    fn encryption_context(&self) -> Result<Option<String>> {
        let Some(context) = self.secret(&["encryption.context"])? else {
            return Ok(None);
        };
        let pairs = context.split(',').map(|pair| {
            pair.split_once('=')
                .map(|(name, value)| (name.trim(), value.trim()))
        });
        let pairs: BTreeMap<_, _> = pairs.collect::<Option<_>>().ok_or_else(|| {
            self.unusable("fs.s3a.encryption.context must be a list of NAME=VALUE")
        })?;
        let json = serde_json::to_vec(&pairs).map_err(|error| self.unusable(error))?;
        Ok(Some(STANDARD.encode(json)))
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
            settings.creation_headers(&Encryption::new(settings)?)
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
    fn a_context_goes_only_with_a_kms_key() {
        let pairs = [
            ("encryption.algorithm", "AES256"),
            ("encryption.context", "team=red"),
        ];
        let headers = with(&pairs, |settings| {
            settings.creation_headers(&Encryption::new(settings)?)
        });
        assert_eq!(Vec::from_iter(headers.unwrap().keys()), [ALGORITHM_HEADER]);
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
