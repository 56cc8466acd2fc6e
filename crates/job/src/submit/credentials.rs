//! The tokens and secret keys that a job takes with it.

use std::collections::BTreeMap;

use howdah_conf::Configuration;
use howdah_fs::{FileReader, FileSystemExt, Path};
use howdah_security::{Credentials, ShuffleKey};

use super::LOG;
use super::upload::qualify_locally;
use crate::{ClientContext, Error, Result, keys};

const JSON_FILE: &str = "mapreduce.job.credentials.json";
const OTHER_STORES: &str = "mapreduce.job.hdfs-servers";
const NOT_RENEWED: &str = "mapreduce.job.hdfs-servers.token-renewal.exclude";

/// The user's credentials, those in the files that the job names, and a shuffle secret.
pub(super) fn collect(job: &ClientContext) -> Result<Credentials> {
    let mut credentials = job.user.credentials().clone();
    if let Some(path) = named_file(job, keys::CREDENTIALS_FILE)? {
        let file = FileReader::new(job.file_systems.get(&path)?.open(&path)?);
        credentials.add_all(&Credentials::read_from(&path.to_string(), file)?);
    }
    if let Some(path) = named_file(job, JSON_FILE)? {
        let json = job.file_systems.get(&path)?.read(&path)?;
        let secrets =
            parse_secrets(&json).map_err(|reason| Error::CredentialsFile { path, reason })?;
        secrets
            .into_iter()
            .for_each(|(alias, secret)| credentials.add_secret(alias, secret));
    }
    if credentials.shuffle_key().is_none() {
        credentials.set_shuffle_key(&ShuffleKey::generate(&job.conf)?);
    }
    Ok(credentials)
}

fn named_file(job: &ClientContext, key: &str) -> Result<Option<Path>> {
    let path = job.conf.get_parsed::<Path>(key)?;
    Ok(path
        .map(|path| qualify_locally(&job.file_systems, &path))
        .transpose()?)
}

fn parse_secrets(json: &[u8]) -> Result<BTreeMap<String, String>, String> {
    let (json, _, malformed) = encoding_rs::UTF_8.decode(json);
    if malformed {
        return Err("it is not UTF-8 text".to_owned());
    }
    // The parser's own message may quote a secret.
    serde_json::from_str(&json).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        format!("at line {line}, column {column}, it is not a JSON object of strings")
    })
}

/// Gets a delegation token for each store that holds one of `staged`, an input or the output,
/// unless the job has one for it.
pub(super) fn obtain_tokens(
    job: &ClientContext,
    staged: impl Iterator<Item = Path>,
    renewer: &str,
    credentials: &mut Credentials,
) -> Result<()> {
    let mut paths: Vec<Path> = staged.chain(job.for_formats().output_dir()?).collect();
    paths.extend(howdah_splits::input_paths(&job.conf)?);
    for store in job.conf.get_unique_strings(OTHER_STORES)? {
        paths.push(Path::new(store)?);
    }
    let not_renewed = job.conf.get_unique_strings(NOT_RENEWED)?;
    for path in paths {
        let store = job.file_systems.get(&path)?;
        let Some(service) = store
            .token_service()
            .filter(|name| credentials.token(name).is_none())
        else {
            continue;
        };
        let host = store
            .root()
            .authority()
            .and_then(|authority| authority.split(':').next());
        let is_renewed = !not_renewed.iter().any(|excluded| Some(&**excluded) == host);
        if let Some(token) = store.delegation_token(if is_renewed { renewer } else { "" })? {
            tracing::info!(target: LOG, "Got a delegation token for {}", store.root());
            credentials.add_token(service, token);
        }
    }
    Ok(())
}

pub(super) fn record_tracking_ids(
    conf: &mut Configuration,
    credentials: &Credentials,
) -> Result<()> {
    if conf.get_bool("mapreduce.job.token.tracking.ids.enabled", false)? {
        let ids: Vec<_> = credentials
            .tokens()
            .map(|(_, token)| token.tracking_id())
            .collect();
        conf.set("mapreduce.job.token.tracking.ids", ids.join(","));
    }
    Ok(())
}

/// What these settings name is in the credentials by now, and is not on the tasks' machines.
pub(super) fn drop_referrals(conf: &mut Configuration) {
    conf.unset(keys::CREDENTIALS_FILE);
    conf.unset(JSON_FILE);
    howdah_security::remove_token_settings(conf);
}
