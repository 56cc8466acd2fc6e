//! The NameNode calls that `hdfs-native` does not offer. Messages hold only the fields that are used.

use std::time::Duration;

use howdah_conf::Configuration;
use howdah_rpc::{Client, Result};
use howdah_security::User;
use prost::Message;

use crate::blocks::LocatedBlocks;
use crate::name_service::NameService;
use crate::tokens;

const PROTOCOL: &str = "org.apache.hadoop.hdfs.protocol.ClientProtocol";
/// About as long as Hadoop's client waits, by default, for a NameNode to become active.
const FAILOVER_PATIENCE: Duration = Duration::from_secs(150);

#[derive(Debug)]
pub(crate) struct NameNode {
    pub rpc: Client,
}

impl NameNode {
    pub(crate) fn new(service: &NameService, conf: &Configuration, user: &User) -> Result<Self> {
        let patience = if service.name.is_some() {
            FAILOVER_PATIENCE
        } else {
            Duration::ZERO
        };
        let token_service = tokens::service_name(service, conf)?;
        let token = user
            .credentials()
            .select_token(tokens::TOKEN_KIND, &token_service);
        let rpc = Client::new(conf, user, PROTOCOL, service.addresses.iter().cloned())?
            .with_server_principal("dfs.namenode.kerberos.principal")
            .with_token(token.cloned())
            .with_patience(patience);
        Ok(Self { rpc })
    }

    /// Whether it hands out the keys of `dfs.encrypt.data.transfer`.
    pub(crate) fn has_encryption_keys(&self) -> Result<bool> {
        let reply: KeyReply = self.rpc.call("getDataEncryptionKey", &())?;
        Ok(reply.key.is_some())
    }

    /// The blocks that hold `length` bytes from `offset`.
    pub(crate) fn blocks(&self, path: &str, offset: u64, length: u64) -> Result<LocatedBlocks> {
        let request = BlocksRequest {
            src: path.into(),
            offset,
            length,
        };
        Ok(self
            .rpc
            .call::<BlocksReply>("getBlockLocations", &request)?
            .locations
            .unwrap_or_default())
    }

    /// `None` if there is nothing at `path`.
    pub(crate) fn inode(&self, path: &str) -> Result<Option<Inode>> {
        let request = PathRequest { src: path.into() };
        Ok(self.rpc.call::<InodeReply>("getFileInfo", &request)?.inode)
    }

    /// `None` if the NameNode leaves it to its clients.
    pub(crate) fn trash_interval(&self) -> Result<Option<Duration>> {
        let minutes = self
            .rpc
            .call::<DefaultsReply>("getServerDefaults", &())?
            .defaults
            .unwrap_or_default()
            .trash_minutes;
        Ok((minutes > 0).then(|| Duration::from_secs(minutes.saturating_mul(60))))
    }

    /// The root of the encryption zone that holds `path`.
    pub(crate) fn encryption_zone(&self, path: &str) -> Result<Option<String>> {
        Ok(self
            .rpc
            .call::<ZoneReply>("getEZForPath", &PathRequest { src: path.into() })?
            .zone
            .map(|zone| zone.path))
    }
}

#[derive(Message)]
struct PathRequest {
    #[prost(string, required, tag = "1")]
    src: String,
}

#[derive(Message)]
struct BlocksRequest {
    #[prost(string, required, tag = "1")]
    src: String,
    #[prost(uint64, required, tag = "2")]
    offset: u64,
    #[prost(uint64, required, tag = "3")]
    length: u64,
}

#[derive(Message)]
struct BlocksReply {
    #[prost(message, optional, tag = "1")]
    locations: Option<LocatedBlocks>,
}

#[derive(Message)]
struct InodeReply {
    #[prost(message, optional, tag = "1")]
    inode: Option<Inode>,
}

#[derive(Message, PartialEq)]
pub(crate) struct Inode {
    #[prost(uint64, tag = "11")]
    pub block_size: u64,
    /// No other file ever has it.
    #[prost(uint64, tag = "13")]
    id: u64,
}

#[derive(Message)]
struct KeyReply {
    /// Only whether there is one is of use.
    #[prost(message, optional, tag = "1")]
    key: Option<()>,
}

#[derive(Message)]
struct DefaultsReply {
    #[prost(message, optional, tag = "1")]
    defaults: Option<ServerDefaults>,
}

#[derive(Message)]
struct ServerDefaults {
    #[prost(uint64, tag = "7")]
    trash_minutes: u64,
}

#[derive(Message)]
struct ZoneReply {
    #[prost(message, optional, tag = "1")]
    zone: Option<EncryptionZone>,
}

#[derive(Message)]
struct EncryptionZone {
    #[prost(string, tag = "2")]
    path: String,
}
