//! A tournament tree over slices in memory: about log2(slices) integer comparisons per record.

use std::hint::select_unpredictable;

use super::source::Slice;
use crate::entry::{self, Entry, PREFIX_LEN};
use crate::record::Record;

/// How many records ahead each slice is prefetched.
const LOOKAHEAD: usize = 12;

/// The contender of a slice that has run out. It loses every match.
const EXHAUSTED: Entry = Entry::MAX;

struct Cursor<'a> {
    bytes: &'a [u8],
    unread: &'a [Entry],
    current: Record<'a>,
}

/// A contender is an entry whose offset is its cursor's number.
pub(super) struct Tournament<'a> {
    cursors: Vec<Cursor<'a>>,
    /// The overall winner, then the loser of each match, laid out as a binary heap.
    tree: Vec<Entry>,
    /// Every key starts with the same this many bytes, which prefixes skip.
    shared_len: usize,
    previous: (Entry, &'a [u8]),
}

impl<'a> Tournament<'a> {
    pub(super) fn new(slices: &'a [Slice], shared_len: usize) -> Tournament<'a> {
        let cursor = |slice: &'a Slice| {
            let (bytes, unread) = (slice.block.bytes(), slice.entries());
            unread
                .iter()
                .take(LOOKAHEAD)
                .for_each(|&entry| entry::prefetch_record(entry, bytes));
            Cursor {
                bytes,
                unread,
                current: (&[], &[]),
            }
        };
        let mut tournament = Tournament {
            cursors: slices.iter().map(cursor).collect(),
            tree: vec![EXHAUSTED; slices.len()],
            shared_len,
            previous: (EXHAUSTED, &[]),
        };
        tournament.tree[0] = tournament.play(1);
        tournament
    }

    /// Plays every match under `node` for the first time, and gives the winner.
    fn play(&mut self, node: usize) -> Entry {
        if node >= self.cursors.len() {
            return self.advance(node - self.cursors.len());
        }
        let (left, right) = (self.play(2 * node), self.play(2 * node + 1));
        let (winner, loser) = if self.beats(left, right) {
            (left, right)
        } else {
            (right, left)
        };
        self.tree[node] = loser;
        winner
    }

    #[inline(always)]
    fn advance(&mut self, number: usize) -> Entry {
        let cursor = &mut self.cursors[number];
        let Some((&next, unread)) = cursor.unread.split_first() else {
            return EXHAUSTED;
        };
        if let Some(&ahead) = unread.get(LOOKAHEAD) {
            entry::prefetch_record(ahead, cursor.bytes);
        }
        cursor.unread = unread;
        cursor.current = entry::record(next, cursor.bytes);
        // A key that lacks the shared bytes comes from a corrupt spill, which its checksum reports.
        let rest = cursor.current.0.get(self.shared_len..).unwrap_or_default();
        entry::prefix_of(rest, PREFIX_LEN) | entry::location_of(number, 0)
    }

    #[inline(always)]
    fn beats(&self, a: Entry, b: Entry) -> bool {
        if entry::undecided(a, b) {
            let key = |contender| {
                &self.cursors[entry::offset(contender)].current.0[self.shared_len + PREFIX_LEN..]
            };
            return key(a) < key(b);
        }
        a < b
    }

    /// The next record, and whether its key is the same as the last one's.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<(Record<'a>, bool)> {
        let winner = self.tree[0];
        if winner == EXHAUSTED {
            return None;
        }
        let number = entry::offset(winner);
        let record = self.cursors[number].current;
        let (previous, previous_key) = std::mem::replace(&mut self.previous, (winner, record.0));
        let repeats = entry::prefix(previous) == entry::prefix(winner)
            && (!entry::key_goes_on(winner) || previous_key == record.0);

        let mut contender = self.advance(number);
        let mut node = (self.cursors.len() + number) / 2;
        while node > 0 {
            let other = self.tree[node];
            let other_wins = self.beats(other, contender);
            self.tree[node] = select_unpredictable(other_wins, contender, other);
            contender = select_unpredictable(other_wins, other, contender);
            node /= 2;
        }
        self.tree[0] = contender;
        Some((record, repeats))
    }
}
