//! The old interface's choice of hosts for a split that spans blocks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use howdah_fs::BlockLocation;

/// The hosts of the racks that hold most of `range`, and within a rack those that hold most; as many as
/// the last block has replicas. Hadoop breaks ties by chance, and this by name.
pub(super) fn holding_most(blocks: &[BlockLocation], range: Range<u64>) -> Vec<String> {
    let mut rack_bytes = BTreeMap::<&str, u64>::new();
    let mut host_bytes = BTreeMap::<(&str, &str), u64>::new();
    let mut wanted = 0;
    for block in blocks.iter().take_while(|block| block.offset < range.end) {
        let bytes = (block.offset + block.len).min(range.end) - block.offset.max(range.start);
        for rack in BTreeSet::from_iter(block.replicas.iter().map(|replica| replica.rack.as_str()))
        {
            *rack_bytes.entry(rack).or_default() += bytes;
        }
        for replica in &*block.replicas {
            *host_bytes
                .entry((&replica.rack, &replica.host))
                .or_default() += bytes;
        }
        wanted = block.replicas.len();
    }
    let mut ranked = Vec::from_iter(host_bytes);
    ranked.sort_by_key(|&((rack, _), bytes)| (Reverse(rack_bytes[rack]), rack, Reverse(bytes)));
    ranked
        .into_iter()
        .take(wanted)
        .map(|((_, host), _)| host.into())
        .collect()
}
