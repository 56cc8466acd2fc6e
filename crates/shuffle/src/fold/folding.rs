//! Sends one worker's records to its own table, to the shared one, or past both.

use std::sync::Arc;

use foldhash::quality::RandomState;

use super::packing::Packing;
use super::pending::{Key, Pending};
use super::table::Table;
use super::watched::{Patience, Verdict, Watched};
use super::{AnyFold, Shards};
use crate::{Result, Sink, pack};

/// For a table whose keys have somewhere cheap to go: the shards, or the sort that packs only shorten.
const IMPATIENT: Patience = Patience {
    keys: 3 << 16,
    records_per_repeat: 2,
};

/// For a fold's last table. With so few repeats, there are many times more keys to come than it holds.
const PATIENT: Patience = Patience {
    keys: 1 << 19,
    records_per_repeat: 64,
};

/// A detour lasts this many times the records that led to it. Then the own table gets another try.
const DETOUR_FACTOR: usize = 32;

pub(crate) struct Folding {
    hasher: RandomState,
    /// One batch for the own table, or one for each shard.
    lanes: Vec<Pending>,
    own: Watched,
    shards: Option<Arc<Shards>>,
    /// Records that will still go to the shards.
    to_shards: usize,
    /// Records that will still go straight to the sink.
    to_sink: usize,
    /// Longer values always do.
    max_value_len: usize,
    /// Set if the sink takes packs.
    pack: Option<Vec<u8>>,
}

impl Folding {
    /// Every user of `shards` must have the same `hasher`.
    pub(crate) fn new(
        fold: &AnyFold,
        max_bytes: usize,
        hasher: &RandomState,
        shards: Option<Arc<Shards>>,
    ) -> Folding {
        Folding {
            shards,
            max_value_len: usize::MAX,
            pack: None,
            ..Folding::around(Watched::new(fold.table(max_bytes)), hasher.clone())
        }
    }

    /// Gives its sink packs of values, in place of folded values.
    pub(crate) fn packing(max_bytes: usize) -> Folding {
        let table = Table::new(Packing::default(), max_bytes.min(Packing::MAX_BYTES));
        Folding::around(Watched::new(Box::new(table)), RandomState::default())
    }

    fn around(own: Watched, hasher: RandomState) -> Folding {
        Folding {
            lanes: vec![Pending::new(own.layout(), &hasher)],
            hasher,
            own,
            shards: None,
            to_shards: 0,
            to_sink: 0,
            max_value_len: pack::MAX_VALUE_LEN,
            pack: Some(Vec::new()),
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, key: &[u8], value: &[u8], sink: &mut impl Sink) -> Result<()> {
        if self.to_sink > 0 || value.len() > self.max_value_len {
            return self.push_past_tables(key, value, sink);
        }
        let (short, hash) = Key::of(key, &self.hasher);
        // Slots are chosen by the high bits of the hash.
        let lane = hash as usize & (self.lanes.len() - 1);
        match self.lanes[lane].push(short, hash, key, value) {
            true => self.flush(lane, sink),
            false => Ok(()),
        }
    }

    #[inline(never)]
    fn push_past_tables(&mut self, key: &[u8], value: &[u8], sink: &mut impl Sink) -> Result<()> {
        self.to_sink = self.to_sink.saturating_sub(1);
        sink.push(
            key,
            self.pack
                .as_mut()
                .map_or(value, |pack| pack::streak(value, 1, pack)),
        )
    }

    /// Moves a lane's records into its table, and changes course if that is due.
    #[inline(never)]
    fn flush(&mut self, lane: usize, sink: &mut dyn Sink) -> Result<()> {
        let is_sharing = self.to_shards > 0;
        let to_shards = self.to_shards.saturating_sub(self.lanes[lane].items.len());
        let detour = |records: usize| records.saturating_mul(DETOUR_FACTOR);
        match self.add(lane, sink)? {
            Some(Verdict::Unpromising(records)) if !is_sharing && self.shards.is_some() => {
                self.take_route(detour(records), sink)?;
            }
            // One lane's table took only its share of the records.
            Some(Verdict::Unpromising(records) | Verdict::Full(records)) => {
                self.to_sink = detour(records).saturating_mul(self.lanes.len());
            }
            None if is_sharing && to_shards == 0 => self.take_route(0, sink)?,
            None => self.to_shards = to_shards,
        }
        Ok(())
    }

    fn add(&mut self, lane: usize, sink: &mut dyn Sink) -> Result<Option<Verdict>> {
        let batch = &mut self.lanes[lane];
        match self.shards.as_ref().filter(|_| self.to_shards > 0) {
            Some(shards) => {
                let patience = Patience {
                    keys: PATIENT.keys / shards.len(),
                    ..PATIENT
                };
                shards.lock(lane).add(batch, patience, sink)
            }
            None if self.shards.is_some() || self.pack.is_some() => {
                self.own.add(batch, IMPATIENT, sink)
            }
            None => self.own.add(batch, PATIENT, sink),
        }
    }

    /// Empties the lanes, and lays them out to send the next `to_shards` records to the shards.
    fn take_route(&mut self, to_shards: usize, sink: &mut dyn Sink) -> Result<()> {
        for lane in 0..self.lanes.len() {
            self.add(lane, sink)?;
        }
        self.to_shards = to_shards;
        let lane = |table: &Watched| Pending::new(table.layout(), &self.hasher);
        self.lanes = match self.shards.as_ref().filter(|_| to_shards > 0) {
            Some(shards) => (0..shards.len())
                .map(|shard| lane(&shards.lock(shard)))
                .collect(),
            None => vec![lane(&self.own)],
        };
        Ok(())
    }

    /// Moves everything to `sink`, with whatever any worker has left in the shards.
    pub(crate) fn drain(&mut self, sink: &mut dyn Sink) -> Result<()> {
        self.take_route(0, sink)?;
        self.own.drain(sink)?;
        self.shards.iter().try_for_each(|shards| shards.drain(sink))
    }
}
