//! What `fs.s3a.*` says about one bucket.

mod encryption;
mod endpoint;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod identity;
mod java_object;
mod jceks;
mod key_stores;
mod profile;

use std::error::Error as StdError;
use std::io::{self, ErrorKind};
use std::time::Duration;

use howdah_conf::{Configuration, TimeUnit};
use howdah_fs::{Error, Path, Result};
use object_store::aws::Checksum;

pub(crate) use encryption::{ALGORITHM_HEADER, Encryption, KMS_KEY_HEADER};
pub(crate) use endpoint::Endpoint;
pub(crate) use identity::Identity;
use key_stores::KeyStores;

use crate::S3;

/// Settings that change who howdah would act as or where its requests go, and that it cannot honour.
const UNSUPPORTED: [&str; 3] = [
    "accesspoint.arn",
    "delegation.token.binding",
    "custom.signers",
];

/// Settings are named here without their `fs.s3a.`. `fs.s3a.bucket.BUCKET.NAME` overrides `fs.s3a.NAME`.
pub(crate) struct Settings<'a> {
    pub(crate) root: Path,
    pub(crate) bucket: &'a str,
    pub(crate) owner: &'a str,
    conf: &'a Configuration,
    key_stores: KeyStores<'a>,
}

impl<'a> Settings<'a> {
    pub(crate) fn new(s3: &'a S3, uri: &'a Path) -> Result<Self> {
        let mut settings = Self {
            root: uri.with_path(b"/"),
            bucket: bucket_of(uri)?,
            owner: s3.user.short_name(),
            conf: &s3.conf,
            key_stores: KeyStores::default(),
        };
        for name in UNSUPPORTED {
            if settings.text(name)?.is_some() {
                return Err(settings.invalid(name, "unset, since howdah does not support it"));
            }
        }
        for name in ["accesspoint.required", "access.grants.enabled"] {
            if settings.flag(name, false)? {
                return Err(settings.invalid(name, "false, since howdah does not support it"));
            }
        }
        settings.key_stores =
            KeyStores::open(s3, &settings.key("security.credential.provider.path"))?;
        Ok(settings)
    }

    /// The key that decides `name` for this bucket.
    fn key(&self, name: &str) -> String {
        let own = format!("fs.s3a.bucket.{}.{name}", self.bucket);
        if self.conf.contains(&own) {
            own
        } else {
            format!("fs.s3a.{name}")
        }
    }

    /// `None` if the setting is unset or empty.
    pub(crate) fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(self
            .conf
            .get_trimmed(&self.key(name))?
            .filter(|text| !text.is_empty()))
    }

    pub(crate) fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.conf.get_bool(&self.key(name), default)?)
    }

    pub(crate) fn count(&self, name: &str, default: u16, least: u16) -> Result<usize> {
        let count = self.conf.get_i32(&self.key(name), default.into())?;
        let count = usize::try_from(count)
            .ok()
            .filter(|&count| count >= least.into());
        count.ok_or_else(|| self.invalid(name, &format!("at least {least}")))
    }

    pub(crate) fn bytes(&self, name: &str, default: u64, least: u64) -> Result<u64> {
        let bytes = self.conf.get_bytes(&self.key(name), default)?;
        if bytes < least {
            return Err(self.invalid(name, &format!("at least {least} bytes")));
        }
        Ok(bytes)
    }

    pub(crate) fn duration(&self, name: &str, default: Duration) -> Result<Duration> {
        Ok(self
            .conf
            .get_duration(&self.key(name), default, TimeUnit::Milliseconds)?)
    }

    /// Whether the value is anything but Hadoop's built-in one.
    pub(crate) fn is_chosen(&self, name: &str) -> bool {
        let key = self.key(name);
        self.conf.contains(&key) && !self.conf.is_default(&key)
    }

    /// A setting that may be in a key store, by the first of its `names` that is set. Any value for this
    /// bucket comes before any for all buckets, as in Hadoop's `S3AUtils.lookupPassword`.
    pub(crate) fn secret(&self, names: &[&str]) -> Result<Option<String>> {
        let bucket = self.bucket;
        let own = names.iter().flat_map(|name| {
            ["fs.s3a.", ""].map(|infix| format!("fs.s3a.bucket.{bucket}.{infix}{name}"))
        });
        let own = own.map(|key| (key.clone(), key));
        let shared = names
            .iter()
            .map(|name| (format!("fs.s3a.{name}"), self.key(name)));
        let allows_clear_text = self
            .conf
            .get_bool("hadoop.security.credential.clear-text-fallback", true)?;
        for (alias, key) in own.chain(shared) {
            let value = match self.key_stores.get(&alias)? {
                None if allows_clear_text => self.conf.get(&key)?,
                stored => stored,
            };
            if let Some(value) = value.filter(|value| !value.trim().is_empty()) {
                return Ok(Some(value.trim().to_owned()));
            }
        }
        Ok(None)
    }

    /// An environment variable that is set and not empty.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let value = self.conf.environment().var(name)?.trim();
        (!value.is_empty()).then(|| value.to_owned())
    }

    /// SHA-256 stands in for the algorithms that `object_store` lacks. Signing computes it anyway.
    pub(crate) fn checksum(&self) -> Result<Option<Checksum>> {
        const NAME: &str = "create.checksum.algorithm";
        let chosen = self.text(NAME)?.unwrap_or_default();
        match &*chosen.to_ascii_uppercase() {
            "" | "NONE" => Ok(None),
            "CRC64NVME" | "CRC64_NVME" => Ok(Some(Checksum::CRC64NVME)),
            "SHA256" | "SHA1" | "CRC32" | "CRC32C" | "CRC32_C" => Ok(Some(Checksum::SHA256)),
            _ => Err(self.invalid(NAME, "NONE, CRC32, CRC32C, CRC64NVME, SHA1 or SHA256")),
        }
    }

    pub(crate) fn invalid(&self, name: &str, expected: &str) -> Error {
        self.conf.invalid(&self.key(name), expected).into()
    }

    /// The error for a bucket that cannot be used as it is configured.
    pub(crate) fn unusable(&self, reason: impl Into<Box<dyn StdError + Send + Sync>>) -> Error {
        Error::io(
            "connect to",
            &self.root,
            io::Error::new(ErrorKind::InvalidInput, reason),
        )
    }
}

fn bucket_of(uri: &Path) -> Result<&str> {
    let invalid = |text, reason| Err(Error::InvalidPath { text, reason });
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    match uri.authority() {
        Some(bucket) if bucket.bytes().all(is_plain) => Ok(bucket),
        Some(authority) if authority.contains([':', '@']) => invalid(
            format!("{}://...", uri.scheme().unwrap_or_default()),
            "keys, hosts and ports do not belong in it; set fs.s3a.access.key, fs.s3a.secret.key and fs.s3a.endpoint",
        ),
        _ => invalid(
            uri.to_string(),
            "it must name a bucket, as in s3a://BUCKET/PATH",
        ),
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use howdah_conf::Environment;
    use howdah_security::User;

    use super::*;

    /// Looks at the bucket `logs` under `pairs`. A name in capitals is an environment variable, and one
    /// that does not start with `hadoop.` is short of its `fs.s3a.`.
    pub(crate) fn with<T>(
        pairs: &[(&str, &str)],
        look: impl FnOnce(&Settings<'_>) -> Result<T>,
    ) -> Result<T, String> {
        let is_variable = |name: &str| name == name.to_uppercase();
        let variables = pairs.iter().filter(|(name, _)| is_variable(name));
        let environment = variables.fold(Environment::new(), |all, (name, value)| {
            all.with_var(*name, *value)
        });
        let mut conf = Configuration::with_defaults().with_environment(environment);
        for (name, value) in pairs.iter().filter(|(name, _)| !is_variable(name)) {
            let prefix = if name.starts_with("hadoop.") {
                ""
            } else {
                "fs.s3a."
            };
            conf.set(&format!("{prefix}{name}"), value);
        }
        let s3 = S3::new(&conf, &User::remote("alice").unwrap());
        let uri = Path::new("s3a://logs/").unwrap();
        let seen = Settings::new(&s3, &uri).and_then(|settings| look(&settings));
        seen.map_err(|error| error.to_string())
    }

    #[track_caller]
    pub(crate) fn assert_refused<T>(result: Result<T, String>, naming: &str) {
        let error = result.err().expect("a refusal");
        assert!(error.contains(naming), "{error}");
    }

    #[test]
    fn a_bucket_overrides_the_rest_even_with_nothing() {
        let token = |pairs| with(pairs, |settings| settings.secret(&["session.token"])).unwrap();
        let pairs = [
            ("bucket.other.session.token", "other"),
            ("session.token", " shared\n"),
            ("bucket.logs.session.token", ""),
            ("bucket.logs.session.token", "short"),
            ("bucket.logs.fs.s3a.session.token", "long"),
        ];
        let expected = [None, Some("shared"), None, Some("short"), Some("long")];
        for (last, expected) in expected.into_iter().enumerate() {
            assert_eq!(token(&pairs[..=last]).as_deref(), expected);
        }
    }

    #[test]
    fn an_error_names_the_key_that_was_set() {
        let flag = with(&[("bucket.logs.path.style.access", "yes")], |settings| {
            settings.flag("path.style.access", false)
        });
        assert_refused(flag, "fs.s3a.bucket.logs.path.style.access");
        let binding = with(&[("delegation.token.binding", "a.Class")], |_| Ok(()));
        assert_refused(binding, "fs.s3a.delegation.token.binding");
    }

    #[test]
    fn keys_in_a_uri_are_refused_and_not_repeated() {
        for uri in ["s3a://id:hunter2@logs/in", "s3a://id:hunter2/half@logs/in"] {
            let error = bucket_of(&Path::new(uri).unwrap()).unwrap_err().to_string();
            assert!(
                error.contains("fs.s3a.secret.key") && !error.contains("hunter2"),
                "{error}"
            );
        }
    }
}
