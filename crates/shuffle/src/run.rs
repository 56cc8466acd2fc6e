//! A run: records in order of partition and key, in memory or in a file.

use std::ops::Range;
use std::sync::Arc;

use crate::entry::Entry;
use crate::spill::Stored;

/// Framed records in memory, with an entry for each.
pub(crate) trait Block: Send + Sync {
    fn bytes(&self) -> &[u8];
    fn entries(&self) -> &[Entry];
}

pub(crate) enum Run {
    /// Part of a sort buffer: for each partition, its entries.
    Sorted {
        block: Arc<dyn Block>,
        partitions: Vec<Range<usize>>,
    },
    /// IFile segments. Under a fold, no key appears twice in one.
    Stored(Stored),
}

impl Run {
    pub(crate) fn stored(&self) -> Option<&Stored> {
        match self {
            Run::Sorted { .. } => None,
            Run::Stored(stored) => Some(stored),
        }
    }
}
