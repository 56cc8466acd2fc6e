//! A job's status and counters, as JSON.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use howdah_job::{AttemptId, Counters, JobId, JobState, JobStatus};
use serde::{Deserialize, Serialize};

/// What every runner can say of a job, in a form that serde can write.
///
/// Times are milliseconds since 1970. Counters are numbers, by group and then by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    #[serde(with = "as_text")]
    pub(crate) id: JobId,
    pub(crate) name: String,
    pub(crate) user: String,
    pub(crate) queue: String,
    #[serde(with = "State")]
    pub(crate) state: JobState,
    pub(crate) maps: u32,
    pub(crate) reduces: u32,
    pub(crate) map_progress: f32,
    pub(crate) reduce_progress: f32,
    pub(crate) started: Option<u64>,
    pub(crate) finished: Option<u64>,
    pub(crate) tracking_url: Option<String>,
    pub(crate) failure: Option<String>,
    pub(crate) failed_attempt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) counters: Option<BTreeMap<String, BTreeMap<String, i64>>>,
}

impl Summary {
    /// The summary of a job in this `status`.
    pub fn new(status: &JobStatus, counters: Option<&Counters>) -> Self {
        let by_group = |counters: &Counters| {
            let mut groups = BTreeMap::<_, BTreeMap<_, _>>::new();
            for (group, name, value) in counters.iter() {
                let group = groups.entry(group.to_owned()).or_default();
                group.insert(name.to_owned(), value);
            }
            groups
        };
        Self {
            id: status.id.clone(),
            name: status.name.clone(),
            user: status.user.clone(),
            queue: status.queue.clone(),
            state: status.state,
            maps: status.maps,
            reduces: status.reduces,
            map_progress: status.map_progress,
            reduce_progress: status.reduce_progress,
            started: status.started.map(millis),
            finished: status.finished.map(millis),
            tracking_url: status.tracking_url.clone(),
            failure: status.failure.clone(),
            failed_attempt: status.failed_attempt.as_ref().map(AttemptId::to_string),
            counters: counters.map(by_group),
        }
    }

    /// The status that this was made from, as far as it is kept.
    pub fn status(&self) -> JobStatus {
        let time = |millis| UNIX_EPOCH + Duration::from_millis(millis);
        let mut status = JobStatus::new(self.id.clone(), self.state);
        status.name.clone_from(&self.name);
        status.user.clone_from(&self.user);
        status.queue.clone_from(&self.queue);
        (status.maps, status.reduces) = (self.maps, self.reduces);
        (status.map_progress, status.reduce_progress) = (self.map_progress, self.reduce_progress);
        (status.started, status.finished) = (self.started.map(time), self.finished.map(time));
        status.tracking_url.clone_from(&self.tracking_url);
        status.failure.clone_from(&self.failure);
        status.failed_attempt = self.failed_attempt();
        status
    }

    /// The job's counters; none if they were not given.
    pub fn counters(&self) -> Counters {
        let mut counters = Counters::new();
        for (group, members) in self.counters.iter().flatten() {
            for (name, value) in members {
                counters.add(group, name, *value);
            }
        }
        counters
    }

    pub(crate) fn failed_attempt(&self) -> Option<AttemptId> {
        self.failed_attempt.as_ref()?.parse().ok()
    }
}

pub(crate) fn millis(time: SystemTime) -> u64 {
    let since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    since_1970.as_millis() as u64
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "JobState", rename_all = "UPPERCASE")]
enum State {
    Prep,
    Running,
    Succeeded,
    Failed,
    Killed,
}

mod as_text {
    use howdah_job::JobId;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(super) fn serialize<S: Serializer>(id: &JobId, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(id)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<JobId, D::Error> {
        let text = String::deserialize(from)?;
        text.parse().map_err(de::Error::custom)
    }
}
