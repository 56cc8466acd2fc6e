//! Records on their way into a fold table.
//!
//! Each one's slot is prefetched as it is emitted and probed only with the whole batch, so the wait
//! for memory overlaps the mapper's own work.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use foldhash::quality::RandomState;

use crate::bytes::{append_short, first_16};
use crate::hardware::prefetch;

/// Enough to hide the latency of memory, and few enough that their slots stay in the cache.
const BATCH: usize = 128;

/// A batch of long records is folded early, at about this size.
const BATCH_BYTES: usize = 16 << 10;

/// Keys up to this length are held in the slot itself.
const INLINE_LEN: usize = 15;

/// The top byte of a long key. A short key's is its length plus one, so neither is zero.
const LONG: u64 = 0xFF << 56;

/// A key in 16 bytes. A short key is itself. A long key is its hash and where its bytes lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    pub(super) low: u64,
    pub(super) high: NonZeroU64,
}

impl Key {
    #[inline(always)]
    fn new(low: u64, high: u64) -> Key {
        Key {
            low,
            high: NonZeroU64::new(high).unwrap_or(NonZeroU64::MAX),
        }
    }

    /// The key for `bytes` in a batch, and its hash.
    #[inline(always)]
    pub(super) fn of(bytes: &[u8], hasher: &RandomState) -> (Key, u64) {
        if bytes.len() > INLINE_LEN {
            let hash = hasher.hash_one(bytes);
            return (Key::long(hash, bytes.len()), hash);
        }
        let bits = first_16(bytes);
        let key = Key::new(
            bits as u64,
            (bits >> 64) as u64 | (bytes.len() as u64 + 1) << 56,
        );
        (key, hasher.hash_one(key.bits()))
    }

    #[inline(always)]
    pub(super) fn long(hash: u64, place: usize) -> Key {
        Key::new(hash, LONG | place as u64)
    }

    /// For a long key, what [`Key::long`] was given as its place.
    #[inline(always)]
    pub(super) fn place(self) -> Option<usize> {
        self.high
            .get()
            .checked_sub(LONG)
            .map(|place| place as usize)
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        u128::from(self.low) | u128::from(self.high.get()) << 64
    }

    /// A short key's bytes and their number.
    pub(super) fn unpack(self) -> ([u8; 16], usize) {
        (
            self.bits().to_le_bytes(),
            (self.high.get() >> 56) as usize - 1,
        )
    }

    #[inline(always)]
    pub(super) fn hash(self, hasher: &RandomState) -> u64 {
        if self.place().is_some() {
            self.low
        } else {
            hasher.hash_one(self.bits())
        }
    }
}

/// Where a table's slots are, for prefetching only.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub(super) address: usize,
    pub(super) slots: usize,
    pub(super) slot_size: usize,
}

/// The slot where the search for `hash` starts. Slots are in hash order, so growing a table reads
/// and writes memory front to back.
#[inline(always)]
pub(super) fn home(hash: u64, slots: usize) -> usize {
    ((u128::from(hash) * slots as u128) >> 64) as usize
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    /// A long key's place is its length: its bytes come just before the value's.
    pub(super) key: Key,
    pub(super) hash: u64,
    /// Where this record's bytes end, and the next one's start.
    pub(super) end: usize,
}

pub(super) struct Pending {
    pub(super) items: Vec<Item>,
    pub(super) bytes: Vec<u8>,
    pub(super) hasher: RandomState,
    layout: Layout,
}

impl Pending {
    pub(super) fn new(layout: Layout, hasher: &RandomState) -> Pending {
        Pending {
            items: Vec::with_capacity(BATCH),
            bytes: Vec::new(),
            hasher: hasher.clone(),
            layout,
        }
    }

    /// Adds a record, with what [`Key::of`] made of its key, and says whether the batch is now full.
    #[inline(always)]
    pub(super) fn push(&mut self, key: Key, hash: u64, key_bytes: &[u8], value: &[u8]) -> bool {
        let slot = self.layout.address + home(hash, self.layout.slots) * self.layout.slot_size;
        prefetch(slot);
        // A slot may straddle two cache lines, and a probe often goes on to the next slot.
        prefetch(slot + self.layout.slot_size + 15);
        if key_bytes.len() > INLINE_LEN {
            self.bytes.extend_from_slice(key_bytes);
        }
        append_short(value, &mut self.bytes);
        self.items.push(Item {
            key,
            hash,
            end: self.bytes.len(),
        });
        self.items.len() >= BATCH || self.bytes.len() >= BATCH_BYTES
    }

    /// Starts an empty batch for a table whose slots are now at `layout`.
    pub(super) fn restart(&mut self, layout: Layout) {
        self.items.clear();
        self.bytes.clear();
        self.layout = layout;
    }
}
