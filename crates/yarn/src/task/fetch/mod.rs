//! Brings a reduce its segment of every map's output, from the nodes' shuffle services.

mod board;
mod request;

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use howdah_conf::{Configuration, TimeUnit};
use howdah_job::AttemptId;
use howdah_security::ShuffleKey;
use howdah_task::{Error, Host, ReduceAttempt, Result};

use self::board::{Batch, Board};
use self::request::{Reply, ShuffleClient};
use super::host::ContainerHost;
use super::umbilical::Pauses;
use crate::http::{self, Scheme};
use crate::trust_store;

/// The master runs a map again after three reports, so this many point to the reduce's own node.
const MOST_FAILURES: u32 = 30;
/// How often an idle fetcher looks for a penalty that has run out.
const RETRY_CHECK: Duration = Duration::from_millis(100);

struct Fetch<'a> {
    host: &'a ContainerHost,
    reduce: &'a ReduceAttempt,
    client: ShuffleClient<'a>,
    maps: u32,
    /// How long a node may be away before its maps are reported lost.
    grace: Duration,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    board: Board,
    failure: Option<Error>,
}

impl State {
    fn is_over(&self) -> bool {
        self.failure.is_some() || self.board.remaining() == 0
    }
}

/// Returns once `reduce` has a segment from each of the job's `maps`.
pub(super) fn fetch_all(
    conf: &Configuration,
    host: &ContainerHost,
    key: &ShuffleKey,
    reduce: &ReduceAttempt,
    maps: u32,
) -> Result {
    let setting = |name| format!("mapreduce.reduce.shuffle.{name}");
    let time = |name, seconds| {
        conf.get_duration(
            &setting(name),
            Duration::from_secs(seconds),
            TimeUnit::Milliseconds,
        )
    };
    let fetchers = conf
        .get_i32(&setting("parallelcopies"), 5)?
        .max(1)
        .unsigned_abs()
        .min(maps.max(1));
    let nodes_recover = conf.get_bool(&setting("fetch.retry.enabled"), false)?;
    let first = rand::random_range(0..maps.max(1));
    let fetch = Fetch {
        host,
        reduce,
        client: ShuffleClient {
            agent: http::agent(
                conf,
                Scheme::of_shuffle(conf)?,
                time("connect.timeout", 180)?,
                time("read.timeout", 180)?,
            )?,
            key,
            reduce: host.attempt(),
        },
        maps,
        grace: if nodes_recover {
            time("fetch.retry.timeout-ms", 30)?
        } else {
            Duration::ZERO
        },
        state: Mutex::new(State {
            board: Board::new(
                maps,
                first,
                fetchers as usize,
                time("retry-delay.max.ms", 60)?,
            ),
            failure: None,
        }),
        changed: Condvar::new(),
    };
    std::thread::scope(|scope| {
        for _ in 0..fetchers {
            scope.spawn(|| fetch.run(Fetch::fetch_batches));
        }
        fetch.run(Fetch::follow_maps);
    });
    fetch.state().failure.take().map_or(Ok(()), Err)
}

impl Fetch<'_> {
    /// Runs one thread's part. An error or a panic in it ends all the others.
    fn run(&self, part: fn(&Self) -> Result) {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| part(self)));
        if let Err(error) =
            outcome.unwrap_or_else(|_| Err("panicked while merging map output".into()))
        {
            self.state().failure.get_or_insert(error);
        }
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn follow_maps(&self) -> Result {
        let (mut seen, mut pauses) = (0, Pauses::new());
        loop {
            if self.host.is_cancelled() {
                return Err("the task was stopped".into());
            }
            let events = self.host.umbilical().map_events(seen)?;
            let mut state = self.state();
            if !events.is_empty() {
                (seen, pauses) = (seen + events.len(), Pauses::new());
                events
                    .into_iter()
                    .for_each(|event| state.board.apply(event));
                self.changed.notify_all();
            }
            let waited = self
                .changed
                .wait_timeout_while(state, pauses.next(), |state| !state.is_over());
            if waited.unwrap_or_else(PoisonError::into_inner).0.is_over() {
                return Ok(());
            }
        }
    }

    fn fetch_batches(&self) -> Result {
        let mut state = self.state();
        while !state.is_over() {
            state = match state.board.next_batch(Instant::now()) {
                None => {
                    self.changed
                        .wait_timeout(state, RETRY_CHECK)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0
                }
                Some(batch) => {
                    drop(state);
                    self.fetch_batch(&batch)?;
                    self.state()
                }
            };
        }
        Ok(())
    }

    /// Fails only if this attempt cannot go on.
    fn fetch_batch(&self, batch: &Batch) -> Result {
        let mut body = match self.client.request(batch) {
            Ok(Reply::Segments(body)) => body,
            Ok(Reply::Busy(pause)) => {
                std::thread::sleep(pause);
                self.release(&batch.maps);
                return Ok(());
            }
            // Running the maps again would not make their node any more trusted.
            Err(error) if http::is_untrusted(&error) => {
                let (url, key) = (&batch.url, trust_store::LOCATION);
                return Err(format!("cannot fetch from {url}: {error}; see {key}").into());
            }
            Err(error) => return self.fail(&batch.url, &batch.maps, &error),
        };
        for (position, map) in batch.maps.iter().enumerate() {
            let error: Error = match self.client.read_header(&mut body, map) {
                Err(error) => error.into(),
                Ok(header) => match self.reduce.add_segment(
                    &map.to_string(),
                    &mut body,
                    header.stored_len,
                    header.raw_len,
                ) {
                    Ok(()) => {
                        self.take(map);
                        continue;
                    }
                    Err(error @ howdah_shuffle::Error::Read { .. }) => error.into(),
                    Err(own) => return Err(own.into()),
                },
            };
            self.release(&batch.maps[position + 1..]);
            return self.fail(&batch.url, &batch.maps[position..=position], &error);
        }
        Ok(())
    }

    fn take(&self, map: &AttemptId) {
        let mut state = self.state();
        state.board.take(map);
        self.host
            .set_fetched(1.0 - state.board.remaining() as f32 / self.maps as f32);
    }

    fn release(&self, maps: &[AttemptId]) {
        let mut state = self.state();
        maps.iter().for_each(|map| state.board.release(map));
    }

    fn fail(&self, url: &str, maps: &[AttemptId], error: &Error) -> Result {
        let (mut lost, now) = (Vec::new(), Instant::now());
        for map in maps {
            let Some(trouble) = self.state().board.fail(map, now) else {
                continue;
            };
            let problem = format!("cannot fetch the output of {map} from {url}: {error}");
            if trouble.count >= MOST_FAILURES {
                return Err(problem.into());
            }
            tracing::warn!("{problem}");
            // A failed request for several maps does not show which is to blame.
            if maps.len() == 1 && now - trouble.since >= self.grace {
                lost.push(map.clone());
            }
        }
        self.host.report_failed_fetch(lost)
    }
}
