//! One user's connections to one name service.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use hdfs_native::{Client, ClientBuilder};
use howdah_conf::Configuration;
use howdah_fs::{Error, Path, Permission, Result};
use howdah_security::User;
use tokio::runtime::Runtime;

use crate::error::{from_native, from_rpc, is_retriable};
use crate::name_node::NameNode;
use crate::name_service::NameService;
use crate::protection::{PROTECTION, TransferGuard};
use crate::tokens;

/// The settings that `hdfs-native` may read.
const SETTING_PREFIXES: [&str; 4] = ["dfs.", "ipc.", "hadoop.security.", "hadoop.rpc."];
/// The pauses, in milliseconds, after which Hadoop's client repeats a call that it is asked to.
const RETRY_PAUSES: [u64; 10] = [
    0, 1000, 2000, 4000, 8000, 15_000, 15_000, 15_000, 15_000, 15_000,
];
/// One thread moves and checks bytes about as fast as this many can work on them.
const CORES_PER_THREAD: usize = 4;
const MAX_THREADS: usize = 8;

#[derive(Debug)]
pub(crate) struct Session {
    client: Client,
    name_node: NameNode,
    user: String,
    /// What tokens for this name service are filed under, if it is secure.
    pub token_service: Option<String>,
    /// Present if DataNodes must be checked before blocks are moved.
    pub guard: Option<TransferGuard>,
    /// How many bytes its open files keep in case they must be sent again.
    pub backlogs: Arc<AtomicU64>,
    /// Last, so that it outlives the client's tasks.
    runtime: Runtime,
}

impl Session {
    pub(crate) fn new(root: &Path, conf: &Configuration, user: &User) -> Result<Self> {
        let failed = |error| Error::io("connect to", root, error);
        let refused = |error| from_rpc(error, user.name());
        let service = NameService::resolve(root, conf)?;
        let name_node = NameNode::new(&service, conf, user)
            .map_err(refused)
            .map_err(failed)?;
        let is_secure = howdah_security::is_secure(conf).map_err(|error| failed(error.into()))?;
        let token_service = is_secure.then(|| tokens::service_name(&service, conf));
        let token_service = token_service.transpose().map_err(refused).map_err(failed)?;
        let builder = log_in(user, token_service.as_deref()).map_err(failed)?;
        if is_secure || user.real_user().is_some() {
            // `hdfs-native` names only the effective user, so a call that names both has to come first
            // for the NameNode to say whether the one may act for the other. A refused ticket or token is
            // reported at once this way too.
            name_node
                .trash_interval()
                .map_err(refused)
                .map_err(failed)?;
        }
        let guard = TransferGuard::new(conf, || name_node.has_encryption_keys().map_err(refused));
        let guard = guard.map_err(failed)?;

        let runtime = start_runtime().map_err(failed)?;
        let client = builder
            .with_url(service.url())
            // A directory with no site files in it, or it would read the process's beneath our settings.
            .with_config_dir("/dev/null")
            .with_config(native_settings(conf, &service, is_secure, guard.is_some())?)
            .with_io_runtime(runtime.handle().clone())
            .build()
            .map_err(|error| failed(from_native(error, user.name())))?;
        Ok(Self {
            client,
            name_node,
            user: user.name().into(),
            token_service,
            guard,
            backlogs: Arc::default(),
            runtime,
        })
    }

    /// Has `hdfs-native` call the NameNode. It takes a `RetriableException` for a failure, but that
    /// is how a NameNode that is busy, or has just become active, says that it did nothing yet.
    pub(crate) fn call<'a, T, Reply: Future<Output = hdfs_native::Result<T>>>(
        &'a self,
        call: impl Fn(&'a Client) -> Reply,
    ) -> io::Result<T> {
        let mut pauses = RETRY_PAUSES.into_iter().map(Duration::from_millis);
        loop {
            let outcome = self.block_on(call(&self.client));
            match pauses.next() {
                Some(pause) if outcome.as_ref().is_err_and(is_retriable) => {
                    std::thread::sleep(pause)
                }
                _ => return outcome.map_err(|error| from_native(error, &self.user)),
            }
        }
    }

    pub(crate) fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }

    /// Waits for work of `hdfs-native`'s that cannot be repeated.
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

fn start_runtime() -> io::Result<Runtime> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(cores.div_ceil(CORES_PER_THREAD).min(MAX_THREADS))
        .thread_name("hdfs")
        .enable_all()
        .build()
}

/// The settings, spelt so that `hdfs-native` reads them as Hadoop does.
fn native_settings(
    conf: &Configuration,
    service: &NameService,
    is_secure: bool,
    is_guarded: bool,
) -> Result<BTreeMap<String, String>> {
    let mut settings =
        conf.get_matching(|key| SETTING_PREFIXES.iter().any(|it| key.starts_with(it)))?;
    settings.retain(|key, value| {
        *value = value.trim().to_owned();
        key != PROTECTION || !value.is_empty()
    });
    settings.extend(service.settings());
    let mut set = |key: &str, value: &str| settings.insert(key.into(), value.into());
    let umask = !Permission::for_new_directory(conf)?.mode() & 0o777;
    set("fs.permissions.umask-mode", &format!("{umask:03o}"));
    // It takes anything else, such as SIMPLE, for Kerberos.
    set(
        "hadoop.security.authentication",
        if is_secure { "kerberos" } else { "simple" },
    );
    if is_guarded {
        // A replacement would be sent the block unchecked. The NameNode makes up the copy afterwards.
        set(
            "dfs.client.block.write.replace-datanode-on-failure.policy",
            "NEVER",
        );
    }
    Ok(settings)
}

/// `token_service` is that of a secure name service.
fn log_in(user: &User, token_service: Option<&str>) -> io::Result<ClientBuilder> {
    let builder = ClientBuilder::new();
    match (token_service, user.kerberos()) {
        (None, _) => Ok(builder.with_user(user.name())),
        (Some(service), None) => tokens::require_in_token_file(user, service).map(|()| builder),
        (Some(_), Some(login)) => Ok(builder
            .with_user(user.name())
            .with_kerberos_principal(login.principal())
            .with_kerberos_cache(login.cache())),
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
    use std::cell::Cell;

    use hdfs_native::HdfsError;

    use super::*;

    #[test]
    fn only_a_call_that_the_name_node_puts_off_is_repeated() {
        let (root, user) = (
            Path::new("hdfs://127.0.0.1:0/").unwrap(),
            User::remote("alice").unwrap(),
        );
        let session = Session::new(&root, &Configuration::new(), &user).unwrap();
        for (class, expected) in [
            ("ipc.RetriableException", Some(2)),
            ("fs.InvalidPathException", None),
        ] {
            let calls = Cell::new(0);
            let outcome = session.call(|_| async {
                calls.set(calls.get() + 1);
                match calls.get() {
                    1 => Err(HdfsError::RPCError(
                        format!("org.apache.hadoop.{class}"),
                        String::new(),
                    )),
                    count => Ok(count),
                }
            });
            assert_eq!(outcome.ok(), expected);
        }
    }
}
