//! Where a file's blocks are, as the NameNode tells it. Messages hold only the fields that are used.

use std::ops::Range;

use howdah_fs::{BlockLocation, Replica};
use howdah_rpc::TokenMessage;
use prost::Message;

#[derive(Message)]
pub(crate) struct LocatedBlocks {
    #[prost(uint64, tag = "1")]
    pub file_len: u64,
    /// Those that were asked for, in order.
    #[prost(message, repeated, tag = "2")]
    blocks: Vec<LocatedBlock>,
    #[prost(bool, tag = "3")]
    pub is_open: bool,
    #[prost(message, optional, tag = "4")]
    pub last_block: Option<LocatedBlock>,
    #[prost(bool, tag = "5")]
    pub is_last_block_complete: bool,
}

#[derive(Message)]
pub(crate) struct LocatedBlock {
    #[prost(message, required, tag = "1")]
    pub block: Block,
    #[prost(uint64, tag = "2")]
    pub offset: u64,
    #[prost(message, repeated, tag = "3")]
    pub nodes: Vec<DataNode>,
    #[prost(message, required, tag = "5")]
    pub token: TokenMessage,
}

#[derive(Message)]
pub(crate) struct Block {
    #[prost(string, tag = "1")]
    pub pool: String,
    #[prost(uint64, tag = "2")]
    id: u64,
    #[prost(uint64, tag = "4")]
    len: u64,
}

#[derive(Message)]
pub(crate) struct DataNode {
    #[prost(message, required, tag = "1")]
    pub id: DataNodeId,
    #[prost(string, optional, tag = "8")]
    pub rack: Option<String>,
}

#[derive(Message)]
pub(crate) struct DataNodeId {
    #[prost(string, tag = "1")]
    pub ip: String,
    #[prost(string, tag = "2")]
    pub host_name: String,
    #[prost(uint32, tag = "4")]
    pub port: u32,
}

impl LocatedBlocks {
    /// The id of the first block, which no other file ever has.
    pub(crate) fn identity(&self) -> Option<u64> {
        self.blocks.first().map(|first| first.block.id)
    }

    /// The blocks that hold any of `bytes`.
    pub(crate) fn holding(&self, bytes: &Range<u64>) -> impl Iterator<Item = &LocatedBlock> {
        let first = self
            .blocks
            .partition_point(|it| it.offset + it.block.len <= bytes.start);
        self.blocks[first..]
            .iter()
            .take_while(|it| it.offset < bytes.end)
    }

    pub(crate) fn into_locations(self) -> Vec<BlockLocation> {
        let replica = |node: DataNode| Replica {
            host: node.id.host_name,
            rack: node.rack.unwrap_or_else(|| Replica::DEFAULT_RACK.into()),
        };
        let location = |block: LocatedBlock| BlockLocation {
            offset: block.offset,
            len: block.block.len,
            replicas: block.nodes.into_iter().map(replica).collect(),
        };
        self.blocks.into_iter().map(location).collect()
    }
}

impl LocatedBlock {
    pub(crate) fn data_nodes(&self) -> impl Iterator<Item = &DataNodeId> {
        self.nodes.iter().map(|node| &node.id)
    }
}
