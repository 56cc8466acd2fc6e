//! Hadoop's credential providers: where `hadoop credential create` keeps secrets.

use std::io::{self, ErrorKind};

use howdah_conf::Configuration;
use howdah_fs::{Error, FileSystemExt, FileSystems, Path, Result};
use howdah_security::Credentials;

use super::jceks::Jceks;
use crate::S3;

const PROVIDER_PATH: &str = "hadoop.security.credential.provider.path";
const PASSWORD_FILE: &str = "hadoop.security.credstore.java-keystore-provider.password-file";
const DEFAULT_PASSWORD: &str = "none";

#[derive(Default)]
pub(super) struct KeyStores<'a>(Vec<KeyStore<'a>>);

enum KeyStore<'a> {
    File(Path, Jceks),
    User(&'a Credentials),
}

impl<'a> KeyStores<'a> {
    /// Those that `first_key` lists, and then those that all of Hadoop uses.
    pub(super) fn open(s3: &'a S3, first_key: &str) -> Result<Self> {
        let conf = &s3.conf;
        let file_systems =
            FileSystems::new(s3.key_store_homes.clone(), conf.clone(), s3.user.clone());
        let mut stores = Vec::new();
        for key in [first_key, PROVIDER_PATH] {
            for uri in conf.get_unique_strings(key)? {
                let path = match uri.split_once("://") {
                    Some(("user", _)) => {
                        stores.push(KeyStore::User(s3.user.credentials()));
                        continue;
                    }
                    Some(("jceks" | "localjceks", nested)) => unnest(nested)?,
                    _ => {
                        return Err(conf
                            .invalid(key, "a list of jceks://, localjceks:// or user:/// URIs")
                            .into());
                    }
                };
                let bytes = file_systems.get(&path)?.read(&path)?;
                let store = Jceks::parse(&bytes, password(conf)?)
                    .map_err(|reason| unreadable(&path, reason))?;
                stores.push(KeyStore::File(path, store));
            }
        }
        Ok(Self(stores))
    }

    pub(super) fn get(&self, alias: &str) -> Result<Option<String>> {
        for store in &self.0 {
            let secret = match store {
                KeyStore::File(path, store) => store
                    .get(alias)
                    .map_err(|reason| unreadable(path, reason))?,
                KeyStore::User(credentials) => credentials.secret(alias).map(<[u8]>::to_vec),
            };
            if let Some(secret) = secret {
                return Ok(Some(String::from_utf8_lossy(&secret).into_owned()));
            }
        }
        Ok(None)
    }
}

/// `hdfs@nn:8020/keys` means `hdfs://nn:8020/keys`, and `file/keys` means `file:///keys`.
pub(super) fn unnest(nested: &str) -> Result<Path> {
    let (store, path) = nested.split_at(nested.find('/').unwrap_or(nested.len()));
    let (scheme, authority) = store.split_once('@').unwrap_or((store, ""));
    if scheme.is_empty() {
        Path::from_uri(path)
    } else {
        Path::from_uri(&format!("{scheme}://{authority}{path}"))
    }
}

fn password(conf: &Configuration) -> Result<String> {
    if let Some(password) = conf.environment().var("HADOOP_CREDSTORE_PASSWORD") {
        return Ok(password.to_owned());
    }
    let Some(name) = conf.get_trimmed(PASSWORD_FILE)? else {
        return Ok(DEFAULT_PASSWORD.to_owned());
    };
    // Hadoop looks on its class path, which starts with the site files' directory.
    let file = conf.environment().conf_dir().unwrap_or_default().join(name);
    match std::fs::read_to_string(&file) {
        Ok(text) => Ok(text.trim().to_owned()),
        Err(error) => Err(Error::io(
            "read the key store's password from",
            &Path::from_local(file)?,
            error,
        )),
    }
}

fn unreadable(path: &Path, reason: &'static str) -> Error {
    Error::io(
        "read the key store",
        path,
        io::Error::new(ErrorKind::InvalidData, reason),
    )
}
