//! Holding DataNodes to `dfs.data.transfer.protection` and `dfs.encrypt.data.transfer`.
//!
//! `hdfs-native` takes the best level that a DataNode offers, however low, and does not say which
//! it took. So each DataNode that it may use is asked first, on a connection of our own.

mod probe;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use howdah_conf::{Configuration, TimeUnit};
use howdah_rpc::Protection;
use howdah_security::Token;

use crate::blocks::LocatedBlock;

pub(crate) const PROTECTION: &str = "dfs.data.transfer.protection";
const ENCRYPTION: &str = "dfs.encrypt.data.transfer";

/// How long an answer stands: less than a DataNode takes to come back with other settings.
const ANSWER_LIFE: Duration = Duration::from_secs(3);
/// A slow answer stands for this many times as long as it took, lest a dead host take all the time.
const SLOW_ANSWER_FACTOR: u32 = 10;
/// A DataNode below this port is trusted for having been started by root, and does no handshake.
const FIRST_UNPRIVILEGED_PORT: u32 = 1024;

/// Refuses DataNodes that protect blocks less than the settings ask.
#[derive(Debug)]
pub(crate) struct TransferGuard {
    least: Protection,
    uses_host_names: bool,
    timeout: Option<Duration>,
    /// The addresses that need not be asked again before this time.
    cleared: Mutex<HashMap<String, Instant>>,
}

impl TransferGuard {
    /// `None` if no DataNode could offer too little. `has_keys` asks the NameNode whether it hands
    /// out encryption keys, with which a DataNode offers privacy or nothing.
    pub(crate) fn new(
        conf: &Configuration,
        has_keys: impl FnOnce() -> io::Result<bool>,
    ) -> io::Result<Option<Self>> {
        let listed = Protection::listed(conf, PROTECTION).map_err(io::Error::other)?;
        let least = listed.into_iter().min();
        let least = least.filter(|&least| least > Protection::Authentication);
        let wants_keys = conf.get_bool(ENCRYPTION, false).map_err(io::Error::other)?;
        if (least.is_none() && !wants_keys) || has_keys()? {
            return Ok(None);
        }
        let Some(least) = least.filter(|_| !wants_keys) else {
            return Err(refusal(format!(
                "{ENCRYPTION} is true, but the NameNode does not have blocks encrypted"
            )));
        };
        if !howdah_security::is_secure(conf)? {
            return Err(refusal(format!(
                "{PROTECTION} asks for {least}, which needs Kerberos"
            )));
        }
        Self::holding_to(least, conf)
            .map(Some)
            .map_err(io::Error::other)
    }

    fn holding_to(least: Protection, conf: &Configuration) -> howdah_conf::Result<Self> {
        let timeout = conf.get_duration(
            "dfs.client.socket-timeout",
            Duration::from_secs(60),
            TimeUnit::Milliseconds,
        )?;
        Ok(Self {
            least,
            uses_host_names: conf.get_bool("dfs.client.use.datanode.hostname", false)?,
            timeout: Some(timeout).filter(|timeout| !timeout.is_zero()),
            cleared: Mutex::default(),
        })
    }

    /// Fails unless each DataNode that has `block` protects it well enough, or is down. The
    /// error's kind is `PermissionDenied` if asking again cannot help.
    pub(crate) fn check(&self, block: &LocatedBlock) -> io::Result<()> {
        for node in block.data_nodes() {
            let host = match self.uses_host_names {
                true => &node.host_name,
                false => &node.ip,
            };
            let address = format!("{host}:{}", node.port);
            let asked = Instant::now();
            if self
                .cleared()
                .get(&address)
                .is_some_and(|&until| asked < until)
            {
                continue;
            }
            if node.port < FIRST_UNPRIVILEGED_PORT {
                return Err(self.too_weak(&address, "no protection on a privileged port"));
            }
            self.ask(&address, block)?;
            let life = ANSWER_LIFE.max(asked.elapsed() * SLOW_ANSWER_FACTOR);
            self.cleared().insert(address, Instant::now() + life);
        }
        Ok(())
    }

    fn ask(&self, address: &str, block: &LocatedBlock) -> io::Result<()> {
        let token = Token::from(block.token.clone());
        if token.identifier().is_empty() {
            return Err(self.too_weak(
                address,
                "no protection without dfs.block.access.token.enable",
            ));
        }
        // One that is down cannot be used either, and must not keep the others from being read.
        let Ok(stream) = howdah_rpc::connect(address, self.timeout, self.timeout) else {
            return Ok(());
        };
        match probe::best_protection(stream, &token, &block.block.pool) {
            Ok(best) if best >= self.least => Ok(()),
            Ok(best) => Err(self.too_weak(address, &format!("only {best}"))),
            Err(error) => Err(io::Error::other(format!(
                "cannot tell whether the DataNode {address} honours {PROTECTION}: {error}"
            ))),
        }
    }

    fn too_weak(&self, address: &str, offer: &str) -> io::Error {
        refusal(format!(
            "{PROTECTION} asks for {}, but the DataNode {address} offers {offer}",
            self.least
        ))
    }

    fn cleared(&self) -> MutexGuard<'_, HashMap<String, Instant>> {
        self.cleared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn refusal(reason: String) -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, reason)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blocks::{DataNode, DataNodeId};

    #[test]
    fn a_data_node_that_would_skip_the_handshake_is_refused_unasked() {
        let guard = TransferGuard::holding_to(Protection::Integrity, &Configuration::new());
        let guard = guard.unwrap();
        for (port, reason) in [(1004, "privileged port"), (9866, "access.token.enable")] {
            let id = DataNodeId {
                port,
                ..Default::default()
            };
            let block = LocatedBlock {
                nodes: vec![DataNode { id, rack: None }],
                ..Default::default()
            };
            let error = guard.check(&block).unwrap_err().to_string();
            assert!(
                error.contains(reason) && error.contains(PROTECTION),
                "{error}"
            );
        }
    }
}
