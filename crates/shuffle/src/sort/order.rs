//! Sorts entries by their records' keys while reading as few of those keys as possible.

use crate::bytes::shared_len;
use crate::entry::{self, Entry, PREFIX_LEN};
use crate::hardware::prefetch;

/// How many entries ahead a record is prefetched.
const LOOKAHEAD: usize = 32;

/// So few entries sort fastest as whole integers.
const FEW: usize = 256;

/// How many keys are asked what all of a stretch's keys may share.
const SAMPLES: usize = 16;

/// Orders `entries` by their prefixes alone.
pub(super) fn by_prefix(entries: &mut [Entry]) {
    if entries.len() <= FEW {
        entries.sort_unstable();
    } else {
        // Ignoring the locations lets the sort set equal prefixes aside early.
        entries.sort_unstable_by_key(|&entry| entry::prefix(entry));
    }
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

/// Gives `tied` prefixes from past `depth` and the further bytes that all the keys share, and returns
/// the depth that they reach.
fn take_new_prefixes(tied: &mut [Entry], bytes: &[u8], depth: usize) -> usize {
    let rest_of = |entry| &entry::key(entry, bytes)[depth..];
    // Reading a key is what costs, so a sample guesses the shared bytes and one pass checks the guess.
    let sample = tied.iter().step_by(tied.len().div_ceil(SAMPLES));
    sample
        .clone()
        .for_each(|&entry| entry::prefetch_record(entry, bytes));
    let mut shared = sample.fold(rest_of(tied[0]), |shared, &entry| {
        &shared[..shared_len(shared, rest_of(entry))]
    });
    loop {
        let guess = shared.len();
        for at in 0..tied.len() {
            if let Some(&ahead) = tied.get(at + LOOKAHEAD) {
                let start = bytes.as_ptr().addr() + entry::offset(ahead);
                prefetch(start);
                prefetch(start + depth + guess + 16);
            }
            let rest = rest_of(tied[at]);
            shared = &shared[..shared_len(shared, rest)];
            tied[at] = entry::with_prefix(
                tied[at],
                entry::prefix_of(&rest[shared.len()..], PREFIX_LEN),
            );
        }
        if shared.len() == guess {
            return depth + guess + PREFIX_LEN;
        }
    }
}
