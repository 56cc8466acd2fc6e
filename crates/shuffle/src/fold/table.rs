//! A hash table: linear probing over slots that hold key and state side by side.

use super::pending::{Key, Layout, Pending, home};
use crate::{CallerError, Result, Sink, hardware, record};

/// At most half of the slots are used, and a whole batch must fit in an empty table.
const MIN_SLOTS: usize = 512;

/// A smaller table grows fourfold, to get through the cheap sizes quickly.
const DOUBLING_BYTES: usize = 2 << 20;

/// What a table does with its keys' values.
pub(super) trait Keeper: Send + 'static {
    /// What a key's slot holds.
    type State: Send;

    fn start(&mut self, key: Key, value: &[u8]) -> Result<Self::State, CallerError>;

    fn add(&mut self, key: Key, state: &mut Self::State, value: &[u8]) -> Result<(), CallerError>;

    /// The memory in use outside the slots.
    fn bytes(&self) -> usize;

    /// Empties `slots`, and gives `put` the records that they stood for.
    fn drain(
        &mut self,
        slots: &mut [Slot<Self::State>],
        put: impl FnMut(Key, &[u8]) -> Result<()>,
    ) -> Result<()>;

    /// Another like this one, with nothing in it.
    fn fresh(&self) -> Self;
}

/// A [`Table`] for any keeper.
pub(super) trait AnyTable: Send {
    fn layout(&self) -> Layout;

    /// The number of keys held.
    fn len(&self) -> usize;

    /// Whether `batch` can be added without growing.
    fn has_room(&self, batch: &Pending) -> bool;

    /// Grows the table, unless that would pass its memory limit or would not make room.
    fn grow(&mut self, batch: &Pending) -> bool;

    fn add(&mut self, batch: &Pending) -> Result<(), CallerError>;

    /// Moves every key and its value to `sink`.
    fn drain(&mut self, sink: &mut dyn Sink) -> Result<()>;

    /// An empty table of the same kind, at the smallest size.
    fn fresh(&self) -> Box<dyn AnyTable>;
}

/// An empty slot costs no extra space, since a key is never all zeros.
pub(super) type Slot<State> = Option<(Key, State)>;

pub(super) struct Table<K: Keeper> {
    keeper: K,
    slots: Vec<Slot<K::State>>,
    len: usize,
    /// Each framed as a record with no value.
    long_keys: Vec<u8>,
    max_bytes: usize,
}

impl<K: Keeper> Table<K> {
    const SLOT_SIZE: usize = size_of::<Slot<K::State>>();

    pub(super) fn new(keeper: K, max_bytes: usize) -> Self {
        Table {
            keeper,
            slots: empty_slots(MIN_SLOTS),
            len: 0,
            long_keys: Vec::new(),
            max_bytes,
        }
    }

    fn bytes(&self) -> usize {
        self.slots.len() * Self::SLOT_SIZE + self.long_keys.len() + self.keeper.bytes()
    }

    /// The slot that holds a key for which `matches` is true, or else the empty one where it belongs.
    #[inline(always)]
    fn find(
        slots: &mut [Slot<K::State>],
        hash: u64,
        matches: impl Fn(Key) -> bool,
    ) -> &mut Slot<K::State> {
        let mut at = home(hash, slots.len());
        while slots[at].as_ref().is_some_and(|(key, _)| !matches(*key)) {
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        &mut slots[at]
    }

    #[inline(never)]
    fn add_long(&mut self, hash: u64, key: &[u8], value: &[u8]) -> Result<(), CallerError> {
        let matches = |held: Key| {
            held.low == hash
                && held
                    .place()
                    .is_some_and(|at| long_key(&self.long_keys, at) == key)
        };
        match Self::find(&mut self.slots, hash, matches) {
            Some((held, state)) => self.keeper.add(*held, state, value)?,
            empty => {
                let held = Key::long(hash, self.long_keys.len());
                *empty = Some((held, self.keeper.start(held, value)?));
                record::append(key, &[], &mut self.long_keys);
                self.len += 1;
            }
        }
        Ok(())
    }
}

impl<K: Keeper> AnyTable for Table<K> {
    fn layout(&self) -> Layout {
        Layout {
            address: self.slots.as_ptr().addr(),
            slots: self.slots.len(),
            slot_size: Self::SLOT_SIZE,
        }
    }

    fn len(&self) -> usize {
        self.len
    }

    fn has_room(&self, batch: &Pending) -> bool {
        self.len + batch.items.len() <= self.slots.len() / 2 && self.bytes() <= self.max_bytes
    }

    fn grow(&mut self, batch: &Pending) -> bool {
        let old = self.slots.len();
        let wanted = if old * Self::SLOT_SIZE < DOUBLING_BYTES {
            old * 4
        } else {
            old * 2
        };
        // The old slots and the new exist together for a moment.
        let new = wanted.min(self.max_bytes.saturating_sub(self.bytes()) / Self::SLOT_SIZE);
        if new < old + old / 2 {
            return false;
        }
        for (key, state) in std::mem::replace(&mut self.slots, empty_slots(new))
            .into_iter()
            .flatten()
        {
            *Self::find(&mut self.slots, key.hash(&batch.hasher), |_| false) = Some((key, state));
        }
        true
    }

    fn add(&mut self, batch: &Pending) -> Result<(), CallerError> {
        let mut start = 0;
        for item in &batch.items {
            let bytes = &batch.bytes[start..item.end];
            start = item.end;
            if let Some(key_len) = item.key.place() {
                let (key, value) = bytes.split_at(key_len);
                self.add_long(item.hash, key, value)?;
                continue;
            }
            match Self::find(&mut self.slots, item.hash, |held| held == item.key) {
                Some((_, state)) => self.keeper.add(item.key, state, bytes)?,
                empty => {
                    *empty = Some((item.key, self.keeper.start(item.key, bytes)?));
                    self.len += 1;
                }
            }
        }
        Ok(())
    }

    fn drain(&mut self, sink: &mut dyn Sink) -> Result<()> {
        self.keeper
            .drain(&mut self.slots, |key, value| match key.place() {
                Some(at) => sink.push(long_key(&self.long_keys, at), value),
                None => {
                    let (bytes, len) = key.unpack();
                    sink.push(&bytes[..len], value)
                }
            })?;
        self.long_keys.clear();
        self.len = 0;
        Ok(())
    }

    fn fresh(&self) -> Box<dyn AnyTable> {
        Box::new(Table::new(self.keeper.fresh(), self.max_bytes))
    }
}

fn long_key(long_keys: &[u8], at: usize) -> &[u8] {
    let ((key, _), _) = record::split(&long_keys[at..]);
    key
}

fn empty_slots<State>(count: usize) -> Vec<Slot<State>> {
    let mut slots = Vec::with_capacity(count);
    hardware::prefer_huge_pages(slots.spare_capacity_mut());
    slots.resize_with(count, || None);
    slots
}
