//! Keeps secret settings out of `job.xml`, by carrying them in the job's credentials.

use howdah_conf::Configuration;
use howdah_security::Credentials;

use crate::{Error, Result, keys};

const PLACEHOLDER: &str = "(in the job's credentials)";
const CREDENTIAL_PROVIDERS: &str = "hadoop.security.credential.provider.path";
/// Makes Java's `Configuration.getPassword` look for a key among the job's credentials.
const JOB_CREDENTIALS_PROVIDER: &str = "user:///";
/// A cluster's application master reads these settings straight from `job.xml`.
const READ_BY_CLUSTERS: [&str; 3] = ["mapreduce.", "yarn.", "dfs."];

/// Moves each value that [`Configuration::redactor`] would mask into `credentials`.
///
/// A job written in Java keeps its settings, since its tasks would not put them back.
pub fn withhold_secrets(conf: &mut Configuration, credentials: &mut Credentials) {
    if conf.contains(keys::JAR) {
        return;
    }
    let redactor = conf.redactor();
    let secrets: Vec<_> = conf
        .iter()
        .filter(|(key, _)| {
            !READ_BY_CLUSTERS
                .iter()
                .any(|prefix| key.starts_with(prefix))
        })
        .filter(|(key, _)| !conf.is_default(key) && conf.replacements(key).is_empty())
        .filter(|(key, value)| *value != PLACEHOLDER && redactor.mask(key, value) != *value)
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .collect();
    let providers = conf.get_raw(CREDENTIAL_PROVIDERS).unwrap_or_default();
    if !secrets.is_empty() && !providers.contains(JOB_CREDENTIALS_PROVIDER) {
        crate::cache::append(conf, CREDENTIAL_PROVIDERS, JOB_CREDENTIALS_PROVIDER);
    }
    for (key, value) in secrets {
        conf.set(&key, PLACEHOLDER);
        credentials.add_secret(key, value.into_bytes());
    }
}

/// Undoes [`withhold_secrets`]. Whatever reads a `job.xml` in order to run tasks calls this.
pub fn restore_secrets(conf: &mut Configuration, credentials: &Credentials) -> Result<()> {
    let withheld = conf.iter().filter(|(_, value)| *value == PLACEHOLDER);
    for key in withheld.map(|(key, _)| key.to_owned()).collect::<Vec<_>>() {
        let secret = credentials
            .secret(&key)
            .ok_or_else(|| Error::MissingSecret(key.clone()))?;
        conf.set(&key, String::from_utf8_lossy(secret));
    }
    Ok(())
}
