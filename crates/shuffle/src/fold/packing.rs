//! Gathers each key's values into packs, for jobs that have no fold.
//!
//! Values are logged as they come and moved to their packs in one pass at the end, which follows no
//! pointers and allocates nothing per key. Many jobs emit one value over and over, such as a one or
//! a null. While a key has had no other, its values are only counted.

use super::pending::Key;
use super::table::{Keeper, Slot};
use crate::bytes::{append_short, copy_short, is_same_short};
use crate::hardware::{prefer_huge_pages, prefetch};
use crate::{CallerError, Result, pack};

/// How many values ahead a pack's end is prefetched.
const LOOKAHEAD: usize = 24;

#[derive(Default)]
pub(super) struct Packing {
    /// The value that is counted: the first since the last drain.
    usual: Option<Vec<u8>>,
    /// The key of each streak that has reached the greatest count.
    full_streaks: Vec<Key>,
    /// Each pack's key.
    keys: Vec<Key>,
    /// For each value, its pack and its length.
    log: Vec<Logged>,
    values: Vec<u8>,
    /// For each pack, where it ends in `packs`.
    ends: Vec<u32>,
    packs: Vec<u8>,
}

/// Where a key's next value goes.
#[derive(Default)]
pub(super) struct Open {
    streak: u8,
    pack: u32,
    /// In `pack`. With none, the key has no pack yet.
    values: u8,
}

#[derive(Clone, Copy)]
struct Logged(u32);

impl Logged {
    /// The pack's number has the bits that the length leaves.
    const LEN_BITS: u32 = 6;

    fn pack(self) -> usize {
        (self.0 >> Self::LEN_BITS) as usize
    }

    fn len(self) -> usize {
        self.0 as usize % (1 << Self::LEN_BITS)
    }
}

impl Packing {
    /// More would save little sorting. This also keeps every number within its bits.
    pub(super) const MAX_BYTES: usize = 192 << 20;

    #[inline(always)]
    fn log(&mut self, pack: u32, value: &[u8]) {
        self.log
            .push(Logged(pack << Logged::LEN_BITS | value.len() as u32));
        append_short(value, &mut self.values);
    }

    /// Lays the packs out one after another, each with its count and room for its values.
    fn lay_out(&mut self) {
        // Until the packs have places, `ends` holds their lengths, above a byte for their counts.
        self.ends.clear();
        self.ends.resize(self.keys.len(), 1 << 8);
        for (at, logged) in self.log.iter().enumerate() {
            self.prefetch_end(at + LOOKAHEAD);
            self.ends[logged.pack()] += (1 + logged.len() as u32) << 8 | 1;
        }
        let total = self.keys.len() + self.log.len() + self.values.len();
        if self.packs.len() < total {
            self.packs = Vec::with_capacity(total + total / 8);
            prefer_huge_pages(self.packs.spare_capacity_mut());
            self.packs.resize(total + total / 8, 0);
        }
        let mut start = 0;
        for end in &mut self.ends {
            self.packs[start as usize] = *end as u8;
            (*end, start) = (start + 1, start + (*end >> 8));
        }
    }

    #[inline(always)]
    fn prefetch_end(&self, at: usize) {
        if let Some(logged) = self.log.get(at) {
            prefetch(self.ends.as_ptr().addr() + logged.pack() * size_of::<u32>());
        }
    }

    fn scatter(&mut self) {
        let mut values = &self.values[..];
        for (at, logged) in self.log.iter().enumerate() {
            self.prefetch_end(at + 2 * LOOKAHEAD);
            if let Some(ahead) = self.log.get(at + LOOKAHEAD) {
                prefetch(self.packs.as_ptr().addr() + self.ends[ahead.pack()] as usize);
            }
            let (end, len) = (&mut self.ends[logged.pack()], logged.len());
            let place = &mut self.packs[*end as usize..][..1 + len];
            let value;
            (value, values) = values.split_at(len);
            place[0] = len as u8;
            copy_short(value, &mut place[1..]);
            *end += 1 + len as u32;
        }
    }
}

impl Keeper for Packing {
    type State = Open;

    #[inline(always)]
    fn start(&mut self, key: Key, value: &[u8]) -> Result<Open, CallerError> {
        self.usual.get_or_insert_with(|| value.to_vec());
        let mut open = Open::default();
        self.add(key, &mut open, value).map(|()| open)
    }

    #[inline(always)]
    fn add(&mut self, key: Key, open: &mut Open, value: &[u8]) -> Result<(), CallerError> {
        let is_usual = |usual: &Vec<u8>| is_same_short(usual, value);
        if open.values == 0 && self.usual.as_ref().is_some_and(is_usual) {
            open.streak += 1;
            if open.streak == u8::MAX {
                self.full_streaks.push(key);
                open.streak = 0;
            }
            return Ok(());
        }
        if matches!(open.values, 0 | u8::MAX) {
            (open.pack, open.values) = (self.keys.len() as u32, 0);
            self.keys.push(key);
        }
        open.values += 1;
        self.log(open.pack, value);
        Ok(())
    }

    fn bytes(&self) -> usize {
        let per_pack = size_of::<Key>() + size_of::<u32>() + 1;
        self.keys.len() * per_pack
            + size_of_val(&self.full_streaks[..])
            + self.log.len() * (size_of::<Logged>() + 1)
            + self.values.len() * 2
    }

    fn drain(
        &mut self,
        slots: &mut [Slot<Open>],
        mut put: impl FnMut(Key, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (usual, mut streak) = (self.usual.take().unwrap_or_default(), Vec::new());
        let full = self.full_streaks.drain(..).map(|key| (key, u8::MAX));
        let open = slots.iter_mut().filter_map(Option::take);
        for (key, count) in full.chain(open.map(|(key, open)| (key, open.streak))) {
            if count > 0 {
                put(key, pack::streak(&usual, count, &mut streak))?;
            }
        }
        self.lay_out();
        self.scatter();
        self.log.clear();
        self.values.clear();
        let mut start = 0;
        for (key, end) in self.keys.drain(..).zip(&self.ends) {
            put(key, &self.packs[start..*end as usize])?;
            start = *end as usize;
        }
        Ok(())
    }

    fn fresh(&self) -> Packing {
        Packing::default()
    }
}
