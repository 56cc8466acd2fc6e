//! Sorts entries by their records' keys while reading as few of those keys as possible.

use crate::bytes::shared_len;
use crate::entry::{self, Entry, PREFIX_LEN};
use crate::hardware::prefetch;

/// How many entries ahead a record is prefetched.
const LOOKAHEAD: usize = 16;

/// Orders `entries` by their prefixes alone.
pub(super) fn by_prefix(entries: &mut [Entry]) {
    entries.sort_unstable();
}

/// Finishes the order of `entries`, which are sorted by prefixes that cover `depth` key bytes.
///
/// Each stretch of equal prefixes gets new ones from further along its keys and is sorted again.
/// The work list is explicit because keys can tie to any depth.
pub(super) fn break_ties(entries: &mut [Entry], bytes: &[u8], depth: usize) {
    let mut unfinished = vec![(entries, depth)];
    while let Some((entries, depth)) = unfinished.pop() {
        let Some(start) = first_tie(entries, bytes) else {
            continue;
        };
        let entries = &mut entries[start..];
        let first = entry::prefix(entries[0]);
        let len = entries
            .iter()
            .take_while(|&&entry| entry::prefix(entry) == first)
            .count();
        let (tied, rest) = entries.split_at_mut(len);
        unfinished.push((rest, depth));
        let depth = take_new_prefixes(tied, bytes, depth);
        by_prefix(tied);
        unfinished.push((tied, depth));
    }
}

/// Where the first undecided pair starts. Later pairs are prefetched on the way.
fn first_tie(entries: &[Entry], bytes: &[u8]) -> Option<usize> {
    (1..entries.len()).position(|at| {
        if let Some(&[a, b]) = entries.get(at + LOOKAHEAD..at + LOOKAHEAD + 2)
            && entry::undecided(a, b)
        {
            entry::prefetch_record(a, bytes);
            entry::prefetch_record(b, bytes);
        }
        entry::undecided(entries[at - 1], entries[at])
    })
}

/// Gives `tied` prefixes from `depth` on, past whole prefixes that all the keys share, and returns
/// the depth that they reach.
fn take_new_prefixes(tied: &mut [Entry], bytes: &[u8], mut depth: usize) -> usize {
    loop {
        let mut shared = &entry::key(tied[0], bytes)[depth..];
        for at in 0..tied.len() {
            if let Some(&ahead) = tied.get(at + LOOKAHEAD) {
                let start = bytes.as_ptr().addr() + entry::offset(ahead);
                prefetch(start);
                prefetch(start + depth + 16);
            }
            let rest = &entry::key(tied[at], bytes)[depth..];
            tied[at] = entry::with_prefix(tied[at], entry::prefix_of(rest, PREFIX_LEN));
            if shared.len() > PREFIX_LEN {
                shared = &shared[..shared_len(shared, rest)];
            }
        }
        if shared.len() <= PREFIX_LEN {
            return depth + PREFIX_LEN;
        }
        depth += shared.len();
    }
}
