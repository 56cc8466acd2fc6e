//! The Writables that a task and its application master exchange.

use std::time::SystemTime;

use howdah_job::{AttemptId, Counters, TaskKind};
use howdah_task::Result;

use super::counters;
use super::wire::{Reader, Writer};

/// What the master gives a container to do.
#[derive(Debug)]
pub(crate) struct Assignment {
    pub attempt: AttemptId,
    pub work: Work,
    /// Empty unless the job encrypts its intermediate data.
    pub spill_key: Vec<u8>,
}

#[derive(Debug)]
pub(crate) enum Work {
    Map { split_file: String, offset: u64 },
    Reduce { maps: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Map,
    Shuffle,
    Reduce,
}

pub(crate) struct Status {
    pub phase: Phase,
    pub progress: f32,
    pub text: String,
    pub counters: Counters,
    /// When a map had read its input, or a reduce had fetched its own.
    pub input_finished: Option<SystemTime>,
    /// The maps whose output a reduce has just failed to fetch.
    pub lost_maps: Vec<AttemptId>,
}

/// News of one map attempt.
#[derive(Clone, Debug)]
pub(crate) struct MapEvent {
    pub attempt: AttemptId,
    pub outcome: MapOutcome,
}

#[derive(Clone, Debug)]
pub(crate) enum MapOutcome {
    /// Its output is at this base URL.
    Succeeded(String),
    /// It has no output, or no longer.
    Withdrawn,
    /// The task will never succeed, and the job may go on without it.
    TaskFailed,
}

/// A `JvmContext`.
pub(super) fn container(attempt: &AttemptId, container_number: i64) -> Vec<u8> {
    let mut out = Writer::default();
    out.i64(container_number)
        .job(attempt.job())
        .bool(is_map(attempt));
    // The process id, for which Java sends this too.
    out.text("-1000").finish()
}

pub(super) fn is_map(attempt: &AttemptId) -> bool {
    attempt.task().kind() == TaskKind::Map
}

impl Status {
    /// A `MapTaskStatus` or a `ReduceTaskStatus`. The master ignores the fields left at zero.
    pub(super) fn encode(&self, attempt: &AttemptId) -> Vec<u8> {
        let phase = match self.phase {
            Phase::Map => "MAP",
            Phase::Shuffle => "SHUFFLE",
            Phase::Reduce => "REDUCE",
        };
        let since_1970 = self
            .input_finished
            .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        let input_finished = since_1970.unwrap_or_default().as_millis() as i64;
        let (slots, start, finish, output_size) = (1, 0, 0, 0);

        let mut out = Writer::default();
        out.attempt(attempt)
            .raw(&self.progress.to_be_bytes())
            .i32(slots);
        out.text("RUNNING").text("").text(&self.text).text(phase);
        out.i64(start).i64(finish).bool(true).i64(output_size);
        counters::write(&mut out, &self.counters);
        out.raw(&[0; RANGE_LEN]).i64(input_finished);
        if !is_map(attempt) {
            // The merge runs along with the reducer, so sorting ends when fetching does.
            out.i64(input_finished).i32(self.lost_maps.len() as i32);
            for map in &self.lost_maps {
                out.attempt(map);
            }
        }
        out.finish()
    }
}

/// A range of records to skip: two longs.
const RANGE_LEN: usize = 16;

fn skip_status(input: &mut Reader, is_map: bool) -> Result {
    input.attempt()?;
    // Progress and slots; state, diagnostics, text and phase; times, a flag and the output size.
    input.raw(4 + 4)?;
    for _ in 0..4 {
        input.text()?;
    }
    input.raw(8 + 8 + 1 + 8)?;
    counters::skip(input)?;
    input.raw(RANGE_LEN + 8)?;
    if !is_map {
        input.raw(8)?;
        for _ in 0..input.count()? {
            input.attempt()?;
        }
    }
    Ok(())
}

/// Reads a `JvmTask`. `None` means that the container is not wanted.
pub(super) fn read_assignment(input: &mut Reader) -> Result<Option<Assignment>> {
    let (should_die, has_task) = (input.bool()?, input.bool()?);
    if should_die || !has_task {
        return Ok(None);
    }
    let is_map = input.bool()?;
    let (_job_file, attempt) = (input.text()?, input.attempt()?);
    let (_partition, _slots) = (input.count()?, input.count()?);
    skip_status(input, is_map)?;
    let (_records_to_skip, ranges) = (input.raw(8)?, input.count()?);
    input.raw(ranges as usize * RANGE_LEN)?;
    let (_skipping, is_job_cleanup) = (input.bool()?, input.bool()?);
    let (is_job_setup, _logs_skips, is_task_cleanup) =
        (input.bool()?, input.bool()?, input.bool()?);
    if is_job_cleanup || is_job_setup || is_task_cleanup {
        return Err("it asks for a set-up or clean-up task".into());
    }
    let (_user, key_len, extra_len) = (input.text()?, input.count()?, input.count()?);
    input.raw(extra_len as usize)?;
    let spill_key = match input.raw(key_len as usize)? {
        [0] => Vec::new(),
        key => key.to_vec(),
    };
    let work = match is_map {
        true => Work::Map {
            split_file: input.text()?.to_owned(),
            offset: input.vint()?.try_into()?,
        },
        false => Work::Reduce {
            maps: input.count()?,
        },
    };
    Ok(Some(Assignment {
        attempt,
        work,
        spill_key,
    }))
}

/// Reads a `MapTaskCompletionEventsUpdate`.
pub(super) fn read_map_events(input: &mut Reader) -> Result<Vec<MapEvent>> {
    let _reset = input.bool()?;
    (0..input.count()?).map(|_| read_map_event(input)).collect()
}

fn read_map_event(input: &mut Reader) -> Result<MapEvent> {
    let (attempt, _index, _is_map) = (input.attempt()?, input.vint()?, input.bool()?);
    let (status, url) = (input.text()?, input.long_string()?);
    let (_run_time, _event_id) = (input.vint()?, input.vint()?);
    let outcome = match status {
        "SUCCEEDED" => MapOutcome::Succeeded(url.to_owned()),
        "FAILED" | "KILLED" | "OBSOLETE" => MapOutcome::Withdrawn,
        "TIPFAILED" => MapOutcome::TaskFailed,
        other => return Err(format!("it gives a map the unknown status {other}").into()),
    };
    Ok(MapEvent { attempt, outcome })
}
