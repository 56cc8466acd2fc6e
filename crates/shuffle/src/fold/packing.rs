//! Gathers each key's values into packs, for jobs that have no fold.
//!
//! Values are logged as they come and moved to their packs in one pass at the end, which follows no
//! pointers and allocates nothing per key.

use super::pending::Key;
use super::table::{Keeper, Slot};
use crate::bytes::{append_short, copy_short};
use crate::hardware::{prefer_huge_pages, prefetch};
use crate::{CallerError, Result};

/// How many values ahead a pack's end is prefetched.
const LOOKAHEAD: usize = 24;

#[derive(Default)]
pub(super) struct Packing {
    /// Each pack's key.
    keys: Vec<Key>,
    /// For each value, its pack and its length.
    log: Vec<Logged>,
    values: Vec<u8>,
    /// For each pack, where it ends in `packs`.
    ends: Vec<u32>,
    packs: Vec<u8>,
}

/// The pack that a key's next value goes to.
pub(super) struct Open {
    pack: u32,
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
        let pack = self.keys.len() as u32;
        self.keys.push(key);
        self.log(pack, value);
        Ok(Open { pack, values: 1 })
    }

    #[inline(always)]
    fn add(&mut self, key: Key, open: &mut Open, value: &[u8]) -> Result<(), CallerError> {
        if open.values == u8::MAX {
            *open = self.start(key, value)?;
        } else {
            open.values += 1;
            self.log(open.pack, value);
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        let per_pack = size_of::<Key>() + size_of::<u32>() + 1;
        self.keys.len() * per_pack
            + self.log.len() * (size_of::<Logged>() + 1)
            + self.values.len() * 2
    }

    fn drain(
        &mut self,
        slots: &mut [Slot<Open>],
        mut put: impl FnMut(Key, &[u8]) -> Result<()>,
    ) -> Result<()> {
        slots.fill_with(|| None);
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
