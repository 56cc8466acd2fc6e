//! The 16-byte stand-in that is sorted and merged in a record's place.

use crate::bytes::first_16;
use crate::hardware::prefetch;
use crate::record::{self, Record};

/// From the top: 10 bytes of key, 4 bits saying how many of them are real, 36 bits of offset and 8
/// bits of size. Entries whose keys differ in those bytes compare, as integers, as the keys do.
pub(crate) type Entry = u128;

/// How many key bytes an entry holds.
pub(crate) const PREFIX_LEN: usize = 10;

/// Offsets must stay under this.
pub(crate) const MAX_OFFSET: u64 = 1 << 36;

const LOCATION_BITS: u32 = 44;
const LOCATION_MASK: Entry = (1 << LOCATION_BITS) - 1;

/// The count of real bytes when the key goes on past the prefix.
const GOES_ON: usize = PREFIX_LEN + 1;

/// Sizes up to this are kept to the nearest 8 bytes, and larger ones as a power of two.
const FINE_SIZES: usize = 1024;

/// The prefix bits for the first `len` bytes of `key`; any bytes above them are left zero.
#[inline(always)]
pub(crate) fn prefix_of(key: &[u8], len: usize) -> Entry {
    let bytes = first_16(key).swap_bytes() >> (128 - 8 * len);
    let real = if key.len() > len { GOES_ON } else { key.len() };
    (bytes << 4 | real as Entry) << LOCATION_BITS
}

/// The location bits for a record of `size` bytes at `offset`.
#[inline(always)]
pub(crate) fn location_of(offset: usize, size: usize) -> Entry {
    let size = if size <= FINE_SIZES {
        size.div_ceil(8)
    } else {
        FINE_SIZES / 8 + 1 + size.ilog2() as usize
    };
    Entry::from((offset as u64) << 8 | size as u64)
}

#[inline(always)]
pub(crate) fn prefix(entry: Entry) -> Entry {
    entry & !LOCATION_MASK
}

#[inline(always)]
pub(crate) fn with_prefix(entry: Entry, prefix: Entry) -> Entry {
    prefix | entry & LOCATION_MASK
}

/// Whether only the records themselves can order `a` and `b`.
#[inline(always)]
pub(crate) fn undecided(a: Entry, b: Entry) -> bool {
    (prefix(a) == prefix(b)) & key_goes_on(a)
}

#[inline(always)]
pub(crate) fn key_goes_on(entry: Entry) -> bool {
    (entry as u64 >> LOCATION_BITS) as usize & 0xF == GOES_ON
}

#[inline(always)]
pub(crate) fn offset(entry: Entry) -> usize {
    (((entry & LOCATION_MASK) as u64) >> 8) as usize
}

/// The record's size, rounded up.
#[inline(always)]
pub(crate) fn size(entry: Entry) -> usize {
    match usize::from(entry as u8) {
        fine if fine <= FINE_SIZES / 8 => fine * 8,
        coarse => 1 << (coarse - FINE_SIZES / 8),
    }
}

#[inline(always)]
pub(crate) fn record(entry: Entry, bytes: &[u8]) -> Record<'_> {
    record::split(&bytes[offset(entry)..]).0
}

#[inline(always)]
pub(crate) fn key(entry: Entry, bytes: &[u8]) -> &[u8] {
    record(entry, bytes).0
}

/// Starts loading a record. The processor follows on by itself through a long one.
#[inline(always)]
pub(crate) fn prefetch_record(entry: Entry, bytes: &[u8]) {
    let start = bytes.as_ptr().addr() + offset(entry);
    let last = (usize::from(entry as u8) * 8).min(128) - 1;
    prefetch(start);
    prefetch(start + last / 2);
    prefetch(start + last);
}
