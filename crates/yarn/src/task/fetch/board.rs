//! Which maps' output a reduce still needs, and where each is. It does no I/O.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use howdah_job::AttemptId;

use crate::task::umbilical::{MapEvent, MapOutcome};

/// Keeps a request's line within the 4096 bytes that the shuffle service reads.
const MAPS_PER_REQUEST: usize = 20;
const FIRST_PENALTY: Duration = Duration::from_millis(500);

pub(super) struct Board {
    taken: Vec<bool>,
    remaining: usize,
    /// The maps that have succeeded at some time and are not taken yet.
    wanted: BTreeMap<u32, Wanted>,
    /// Where searches start. Reduces differ in this, so that they do not all ask one node.
    first: u32,
    fetchers: usize,
    longest_penalty: Duration,
}

#[derive(Default)]
struct Wanted {
    source: Option<Source>,
    /// Set while any attempt's output is being fetched, so that no map is taken twice.
    in_flight: bool,
}

struct Source {
    attempt: AttemptId,
    url: String,
    trouble: Option<Trouble>,
}

/// The failures to fetch one attempt's output.
#[derive(Clone, Copy)]
pub(super) struct Trouble {
    pub count: u32,
    pub since: Instant,
    retry_at: Instant,
}

/// Maps to ask one node for.
#[derive(Debug, PartialEq)]
pub(super) struct Batch {
    pub url: String,
    pub maps: Vec<AttemptId>,
}

impl Board {
    pub(super) fn new(maps: u32, first: u32, fetchers: usize, longest_penalty: Duration) -> Self {
        Self {
            taken: vec![false; maps as usize],
            remaining: maps as usize,
            wanted: BTreeMap::new(),
            first,
            fetchers,
            longest_penalty,
        }
    }

    pub(super) fn remaining(&self) -> usize {
        self.remaining
    }

    pub(super) fn apply(&mut self, MapEvent { attempt, outcome }: MapEvent) {
        let index = attempt.task().index();
        if self.taken.get(index as usize) != Some(&false) {
            return;
        }
        match outcome {
            MapOutcome::Succeeded(url) => {
                self.wanted.entry(index).or_default().source = Some(Source {
                    attempt,
                    url,
                    trouble: None,
                });
            }
            MapOutcome::Withdrawn => {
                if let Some(wanted) = self.wanted.get_mut(&index) {
                    wanted.source.take_if(|source| source.attempt == attempt);
                }
            }
            MapOutcome::TaskFailed => self.take(&attempt),
        }
    }

    /// Maps that are due, each of which must then be given to `take`, `fail` or `release`.
    ///
    /// One missing map fails a whole request, so a map that has been in a failed one goes alone.
    pub(super) fn next_batch(&mut self, now: Instant) -> Option<Batch> {
        let size = self
            .wanted
            .len()
            .div_ceil(self.fetchers)
            .min(MAPS_PER_REQUEST);
        let in_turn = self
            .wanted
            .range(self.first..)
            .chain(self.wanted.range(..self.first));
        let mut due = in_turn
            .filter_map(|(_, wanted)| wanted.source.as_ref().filter(|_| !wanted.in_flight))
            .filter(|source| source.trouble.is_none_or(|trouble| trouble.retry_at <= now));
        let leader = due.next()?;
        let mut maps = vec![leader.attempt.clone()];
        if leader.trouble.is_none() {
            let companions =
                due.filter(|source| source.url == leader.url && source.trouble.is_none());
            maps.extend(
                companions
                    .take(size - 1)
                    .map(|source| source.attempt.clone()),
            );
        }
        let url = leader.url.clone();
        for map in &maps {
            self.wanted.entry(map.task().index()).or_default().in_flight = true;
        }
        Some(Batch { url, maps })
    }

    /// The map's output has arrived.
    pub(super) fn take(&mut self, map: &AttemptId) {
        let index = map.task().index();
        self.wanted.remove(&index);
        if !std::mem::replace(&mut self.taken[index as usize], true) {
            self.remaining -= 1;
        }
    }

    /// The fetch did not happen, through no fault of the map's.
    pub(super) fn release(&mut self, map: &AttemptId) {
        if let Some(wanted) = self.wanted.get_mut(&map.task().index()) {
            wanted.in_flight = false;
        }
    }

    /// The fetch failed. Gives `None` if that attempt has been withdrawn or replaced meanwhile.
    pub(super) fn fail(&mut self, map: &AttemptId, now: Instant) -> Option<Trouble> {
        self.release(map);
        let source = self.wanted.get_mut(&map.task().index())?.source.as_mut();
        let source = source.filter(|source| source.attempt == *map)?;
        let (count, since) = source
            .trouble
            .map_or((0, now), |trouble| (trouble.count, trouble.since));
        let penalty = FIRST_PENALTY.saturating_mul(2u32.saturating_pow(count));
        let retry_at = now + penalty.min(self.longest_penalty);
        Some(*source.trouble.insert(Trouble {
            count: count + 1,
            since,
            retry_at,
        }))
    }
}

#[cfg(test)]
mod tests {
    use howdah_job::{JobId, TaskKind};

    use super::*;

    fn map(index: u32, attempt: u32) -> AttemptId {
        JobId::new("1", 1)
            .task(TaskKind::Map, index)
            .attempt(attempt)
    }

    fn at(url: &str, attempt: AttemptId) -> MapEvent {
        MapEvent {
            attempt,
            outcome: MapOutcome::Succeeded(url.into()),
        }
    }

    fn board(maps: u32, events: impl IntoIterator<Item = MapEvent>) -> Board {
        let mut board = Board::new(maps, 0, 1, Duration::from_secs(60));
        events.into_iter().for_each(|event| board.apply(event));
        board
    }

    #[test]
    fn a_batch_holds_at_most_twenty_maps_of_one_node() {
        let mut board = board(
            50,
            (0..50).map(|index| at(["a", "b"][index as usize % 2], map(index, 0))),
        );
        let batch = board.next_batch(Instant::now()).unwrap();
        let maps = (0..20).map(|index| map(index * 2, 0)).collect();
        assert_eq!(
            batch,
            Batch {
                url: "a".into(),
                maps
            }
        );
    }

    #[test]
    fn a_map_is_taken_once_whichever_attempt_supplies_it() {
        let (mut board, now) = (board(2, [at("a", map(0, 0))]), Instant::now());
        board.next_batch(now).unwrap();
        board.apply(at("b", map(0, 1)));
        assert_eq!(board.next_batch(now), None);
        board.take(&map(0, 0));
        board.apply(at("c", map(0, 2)));
        assert_eq!((board.next_batch(now), board.remaining()), (None, 1));
    }

    #[test]
    fn after_a_failure_maps_wait_and_then_go_alone() {
        let (mut board, now) = (
            board(2, [at("a", map(0, 0)), at("a", map(1, 0))]),
            Instant::now(),
        );
        for map in board.next_batch(now).unwrap().maps {
            assert_eq!(board.fail(&map, now).unwrap().count, 1);
        }
        assert_eq!(board.next_batch(now), None);
        assert_eq!(
            board.next_batch(now + FIRST_PENALTY).unwrap().maps,
            [map(0, 0)]
        );
    }

    #[test]
    fn a_withdrawn_attempt_is_not_fetched_and_does_not_cancel_its_successor() {
        let withdrawn = MapEvent {
            attempt: map(0, 0),
            outcome: MapOutcome::Withdrawn,
        };
        let (mut board, now) = (
            board(1, [at("a", map(0, 0)), withdrawn.clone()]),
            Instant::now(),
        );
        assert_eq!(board.next_batch(now), None);
        board.apply(at("b", map(0, 1)));
        board.apply(withdrawn);
        assert!(board.fail(&map(0, 0), now).is_none());
        assert_eq!(board.next_batch(now).unwrap().maps, [map(0, 1)]);
    }
}
