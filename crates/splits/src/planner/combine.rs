//! Packing blocks into combined splits: by host first, then by rack, then anyhow.

use std::collections::{HashMap, VecDeque};

use howdah_conf::Configuration;
use howdah_fs::{BlockLocation, FileStatus, Path, Replica};

use super::Planner;
use super::java_order::{JavaMap, as_java_set};
use crate::settings::{MAX_SIZE, MIN_SIZE_PER_NODE, MIN_SIZE_PER_RACK, non_negative};
use crate::{Error, FileSplit, Result, Split, SplitPlan};

pub(super) fn plan(
    planner: &Planner<'_>,
    files: Vec<FileStatus>,
    plan: &mut SplitPlan,
) -> Result<()> {
    let sizes = Sizes::read(planner.conf)?;
    let splittable = Vec::from_iter(files.iter().map(|file| (planner.splittable)(&file.path)));
    let piece_counts = files.iter().zip(&splittable).map(|(file, &splittable)| {
        if splittable {
            file.len.div_ceil(sizes.max)
        } else {
            1
        }
    });
    planner.check_split_count(piece_counts.fold(0, u64::saturating_add))?;

    let blocks = planner.locate(&files)?;
    let mut pieces = Vec::new();
    for ((file, blocks), splittable) in files.iter().zip(&blocks).zip(splittable) {
        if splittable && file.len > 0 {
            blocks
                .iter()
                .for_each(|block| cut_block(file, block, sizes.max, &mut pieces));
        } else {
            let replicas = blocks.first().map_or(&[][..], |block| &block.replicas);
            pieces.push(Piece {
                path: &file.path,
                start: 0,
                len: file.len,
                replicas,
            });
        }
    }

    let mut packer = Packer {
        taken: vec![false; pieces.len()],
        hosts_by_rack: hosts_by_rack(&pieces),
        pieces: &pieces,
        sizes,
        plan,
    };
    packer.pack_by_host();
    let leftovers = packer.pack_by_rack();
    packer.pack_anyhow(leftovers);
    Ok(())
}

/// A size that is not set is `u64::MAX`, which no split reaches.
struct Sizes {
    max: u64,
    min_per_host: u64,
    min_per_rack: u64,
}

impl Sizes {
    fn read(conf: &Configuration) -> Result<Self> {
        let read = |key| non_negative(conf, key, 0).map(|size| (key, size));
        let (max, host, rack) = (
            read(MAX_SIZE)?,
            read(MIN_SIZE_PER_NODE)?,
            read(MIN_SIZE_PER_RACK)?,
        );
        for (smaller, larger) in [(host, max), (rack, max), (host, rack)] {
            if larger.1 != 0 && smaller.1 > larger.1 {
                return Err(Error::SizesOutOfOrder { smaller, larger });
            }
        }
        let [max, min_per_host, min_per_rack] =
            [max, host, rack].map(|(_, size)| if size == 0 { u64::MAX } else { size });
        Ok(Self {
            max,
            min_per_host,
            min_per_rack,
        })
    }
}

/// A block, or part of one.
struct Piece<'a> {
    path: &'a Path,
    start: u64,
    len: u64,
    replicas: &'a [Replica],
}

fn cut_block<'a>(
    file: &'a FileStatus,
    block: &'a BlockLocation,
    max: u64,
    pieces: &mut Vec<Piece<'a>>,
) {
    let end = file.len.min(block.offset + block.len);
    let mut start = block.offset;
    while start < end {
        let remaining = end - start;
        // Two halves are better than a full piece and a sliver.
        let len = if remaining > max && remaining / 2 < max {
            remaining / 2
        } else {
            remaining.min(max)
        };
        pieces.push(Piece {
            path: &file.path,
            start,
            len,
            replicas: &block.replicas,
        });
        start += len;
    }
}

/// The default rack says nothing of where its hosts are, so it has none.
fn hosts_by_rack<'a>(pieces: &[Piece<'a>]) -> HashMap<&'a str, Vec<&'a str>> {
    let mut racks = HashMap::<_, JavaMap<'_, ()>>::new();
    for replica in pieces
        .iter()
        .flat_map(|piece| piece.replicas)
        .filter(|replica| replica.rack != Replica::DEFAULT_RACK)
    {
        racks
            .entry(replica.rack.as_str())
            .or_default()
            .entry(&replica.host);
    }
    racks
        .into_iter()
        .map(|(rack, hosts)| {
            (
                rack,
                hosts
                    .into_entries()
                    .into_iter()
                    .map(|(host, ())| host)
                    .collect(),
            )
        })
        .collect()
}

/// Pieces, by index, that a host or rack has yet to be offered.
type Queue = VecDeque<usize>;

/// Pieces gathered for one split.
#[derive(Default)]
struct Batch {
    pieces: Vec<usize>,
    len: u64,
}

struct Packer<'a> {
    pieces: &'a [Piece<'a>],
    taken: Vec<bool>,
    hosts_by_rack: HashMap<&'a str, Vec<&'a str>>,
    sizes: Sizes,
    plan: &'a mut SplitPlan,
}

impl<'a> Packer<'a> {
    /// Hosts take turns at one full split each, which spreads the work among them.
    fn pack_by_host(&mut self) {
        let mut queues = JavaMap::<Queue>::default();
        for (index, piece) in self.pieces.iter().enumerate() {
            piece
                .replicas
                .iter()
                .for_each(|replica| queues.entry(&replica.host).push_back(index));
        }
        let mut queues = queues.into_entries();
        let mut is_first_round = true;
        while !queues.is_empty() {
            queues.retain_mut(|(host, queue)| {
                let batch = self.take(queue);
                let is_full = batch.len >= self.sizes.max;
                // A host gets a split that is not full only if it would otherwise have none.
                if is_full || (is_first_round && batch.len >= self.sizes.min_per_host) {
                    self.emit(&batch, &[host]);
                } else {
                    batch
                        .pieces
                        .iter()
                        .for_each(|&index| self.taken[index] = false);
                }
                is_full
            });
            is_first_round = false;
        }
    }

    /// Racks take turns likewise. Returns the pieces that were too few for their rack.
    fn pack_by_rack(&mut self) -> Queue {
        let mut queues = JavaMap::<Queue>::default();
        for (index, piece) in self.pieces.iter().enumerate() {
            piece
                .replicas
                .iter()
                .for_each(|replica| queues.entry(&replica.rack).push_back(index));
            if piece.replicas.is_empty() {
                queues.entry(Replica::DEFAULT_RACK).push_back(index);
            }
        }
        let mut queues = queues.into_entries();
        let mut leftovers = Queue::new();
        while !queues.is_empty() {
            queues.retain_mut(|(rack, queue)| {
                let batch = self.take(queue);
                if batch.len >= self.sizes.max.min(self.sizes.min_per_rack) {
                    self.emit(&batch, &self.hosts_of([*rack]));
                } else {
                    leftovers.extend(batch.pieces);
                }
                !queue.is_empty()
            });
        }
        leftovers
    }

    fn pack_anyhow(&mut self, mut leftovers: Queue) {
        leftovers
            .iter()
            .for_each(|&index| self.taken[index] = false);
        while !leftovers.is_empty() {
            let batch = self.take(&mut leftovers);
            let pieces = self.pieces;
            let racks = batch
                .pieces
                .iter()
                .flat_map(|&index| pieces[index].replicas)
                .map(|replica| replica.rack.as_str());
            self.emit(&batch, &self.hosts_of(racks));
        }
    }

    /// Takes free pieces from `queue` until they fill a split or it is empty.
    fn take(&mut self, queue: &mut Queue) -> Batch {
        let mut batch = Batch::default();
        while batch.len < self.sizes.max
            && let Some(index) = queue.pop_front()
        {
            if !std::mem::replace(&mut self.taken[index], true) {
                batch.pieces.push(index);
                batch.len += self.pieces[index].len;
            }
        }
        batch
    }

    fn hosts_of(&self, racks: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        as_java_set(
            as_java_set(racks)
                .into_iter()
                .filter_map(|rack| self.hosts_by_rack.get(rack))
                .flatten()
                .copied(),
        )
    }

    fn emit(&mut self, batch: &Batch, hosts: &[&str]) {
        let pieces = batch.pieces.iter().map(|&index| &self.pieces[index]);
        let files = pieces.map(|piece| FileSplit {
            path: piece.path.clone(),
            start: piece.start,
            len: piece.len,
        });
        self.plan.push(
            Split::Combined(files.collect()),
            &Vec::from_iter(hosts.iter().map(|&host| host.to_owned())),
        );
    }
}
