//! One user's connections to one name service.

use std::io;
use std::num::NonZero;

use hdfs_native::{Client, ClientBuilder};
use howdah_conf::Configuration;
use howdah_fs::{Error, Path, Permission, Result};
use howdah_security::User;
use tokio::runtime::Runtime;

use crate::error::{from_native, from_rpc};
use crate::name_node::NameNode;
use crate::name_service::NameService;
use crate::tokens;

/// The settings that `hdfs-native` may read.
const SETTING_PREFIXES: [&str; 4] = ["dfs.", "ipc.", "hadoop.security.", "hadoop.rpc."];
/// One thread moves and checks bytes about as fast as this many can work on them.
const CORES_PER_THREAD: usize = 4;
const MAX_THREADS: usize = 8;

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) client: Client,
    name_node: NameNode,
    user: String,
    /// What tokens for this name service are filed under, if it is secure.
    pub(crate) token_service: Option<String>,
    /// Last, so that it outlives the client's tasks.
    runtime: Runtime,
}

impl Session {
    pub(crate) fn new(root: &Path, conf: &Configuration, user: &User) -> Result<Self> {
        let failed = |error| Error::io("connect to", root, error);
        let service = NameService::resolve(root, conf)?;
        let name_node = NameNode::new(&service, conf, user)
            .map_err(|error| failed(from_rpc(error, user.name())))?;

        let token_service =
            match howdah_security::is_secure(conf).map_err(|error| failed(error.into()))? {
                true => Some(
                    tokens::service_name(&service, conf)
                        .map_err(|error| failed(io::Error::other(error)))?,
                ),
                false => None,
            };

        refuse_stricter_transfers(conf)?;
        let mut settings = conf.get_matching(|key| {
            SETTING_PREFIXES
                .iter()
                .any(|prefix| key.starts_with(prefix))
        })?;
        settings.extend(service.settings());
        let umask = !Permission::for_new_directory(conf)?.mode() & 0o777;
        settings.insert("fs.permissions.umask-mode".into(), format!("{umask:03o}"));

        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores.div_ceil(CORES_PER_THREAD).min(MAX_THREADS))
            .thread_name("hdfs")
            .enable_all()
            .build()
            .map_err(failed)?;
        let client = log_in(user, token_service.as_deref())
            .map_err(failed)?
            .with_url(service.url())
            // A directory with no site files in it, or it would read the process's beneath our settings.
            .with_config_dir("/dev/null")
            .with_config(
                settings
                    .into_iter()
                    .map(|(key, value)| (key, value.trim().to_owned())),
            )
            .with_io_runtime(runtime.handle().clone())
            .build()
            .map_err(|error| failed(from_native(error, user.name())))?;

        let session = Self {
            client,
            name_node,
            user: user.name().into(),
            token_service,
            runtime,
        };
        if user.real_user().is_some() || session.token_service.is_some() {
            // `hdfs-native` names only the effective user, so any call that names both has to come first
            // for the NameNode to say whether the one may act for the other. A refused ticket or token is
            // reported at once this way too.
            session.ask(NameNode::trash_interval).map_err(failed)?;
        }
        Ok(session)
    }

    pub(crate) fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }

    /// Waits for a call to `hdfs-native`.
    pub(crate) fn run<T>(
        &self,
        call: impl Future<Output = hdfs_native::Result<T>>,
    ) -> io::Result<T> {
        self.block_on(call)
            .map_err(|error| from_native(error, &self.user))
    }

    /// Makes one of our own calls to the NameNode.
    pub(crate) fn ask<T>(
        &self,
        call: impl FnOnce(&NameNode) -> howdah_rpc::Result<T>,
    ) -> io::Result<T> {
        call(&self.name_node).map_err(|error| from_rpc(error, &self.user))
    }
}

/// `hdfs-native` takes the best protection that a DataNode offers, even if that is less than was
/// asked for. So nothing may ask for more than the site file, which the DataNodes go by.
fn refuse_stricter_transfers(conf: &Configuration) -> howdah_conf::Result<()> {
    const KEY: &str = "dfs.data.transfer.protection";
    let levels = |list: &str| {
        let list = list.to_ascii_lowercase();
        ["privacy", "integrity", "authentication"].map(|level| list.contains(level))
    };
    let site = conf
        .history(KEY)
        .into_iter()
        .find_map(|setting| setting.value());
    let best_offered = site.and_then(|list| levels(list).iter().position(|&has| has));
    let least_wanted = levels(&conf.get_or(KEY, "")?).iter().rposition(|&has| has);
    match least_wanted.zip(best_offered) {
        Some((wanted, offered)) if wanted < offered => {
            Err(conf.invalid(KEY, "a level that the site files give the DataNodes"))
        }
        _ => Ok(()),
    }
}

/// `token_service` is that of a secure name service.
fn log_in(user: &User, token_service: Option<&str>) -> io::Result<ClientBuilder> {
    let builder = ClientBuilder::new();
    match (token_service, user.kerberos()) {
        (None, _) => Ok(builder.with_user(user.name())),
        (Some(service), None) => tokens::require_in_token_file(user, service).map(|()| builder),
        (Some(_), Some(login)) => {
            let builder = builder
                .with_user(user.name())
                .with_kerberos_principal(login.principal())
                .with_kerberos_cache(login.cache());
            Ok(match login.keytab() {
                Some(keytab) => builder.with_kerberos_keytab(keytab),
                None => builder,
            })
        }
    }
}

/// The name of a qualified path inside HDFS.
pub(crate) fn name_of(path: &Path) -> io::Result<&str> {
    str::from_utf8(path.path()).map_err(|_| {
        io::Error::new(
            io::ErrorKind::InvalidFilename,
            "a name in HDFS must be UTF-8",
        )
    })
}

#[cfg(test)]
mod tests {
    use howdah_conf::Resource;

    use super::*;

    #[test]
    fn transfers_cannot_be_asked_for_more_protection_than_the_site_has() {
        let key = "dfs.data.transfer.protection";
        let site = format!(
            "<configuration><property><name>{key}</name><value>integrity</value></property></configuration>"
        );
        let mut conf = Configuration::new();
        conf.add(Resource::xml("hdfs-site.xml", site)).unwrap();
        for (wanted, is_met) in [
            ("integrity", true),
            ("privacy,authentication", true),
            ("privacy", false),
        ] {
            conf.set(key, wanted);
            assert_eq!(refuse_stricter_transfers(&conf).is_ok(), is_met, "{wanted}");
        }
    }
}
