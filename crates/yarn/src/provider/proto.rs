//! The messages of `mr_protos.proto` and `mr_service_protos.proto`, with the fields in use.

use std::fmt;

use howdah_job::TaskKind;
use prost::Message;

use crate::ApplicationId;
use crate::client::proto::{self as yarn, wrapper};

wrapper!(JobRequest, JobId);
wrapper!(AttemptRequest, AttemptId);
wrapper!(JobReportReply, JobReport);
wrapper!(AttemptReportReply, AttemptReport);
wrapper!(CountersReply, Counters);

pub(super) const MAP: i32 = 1;
pub(super) const REDUCE: i32 = 2;

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct JobId {
    #[prost(message, required, tag = "1")]
    pub application: yarn::ApplicationId,
    #[prost(int32, required, tag = "2")]
    pub number: i32,
}

impl From<ApplicationId> for JobId {
    fn from(id: ApplicationId) -> Self {
        Self {
            application: id.into(),
            number: id.number,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct TaskId {
    #[prost(message, required, tag = "1")]
    pub job: JobId,
    #[prost(int32, tag = "2")]
    pub kind: i32,
    #[prost(uint32, required, tag = "3")]
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct AttemptId {
    #[prost(message, required, tag = "1")]
    pub task: TaskId,
    #[prost(uint32, required, tag = "2")]
    pub number: u32,
}

impl AttemptId {
    pub(super) fn new(job: JobId, id: &howdah_job::AttemptId) -> Self {
        let kind = if id.task().kind() == TaskKind::Map {
            MAP
        } else {
            REDUCE
        };
        Self {
            task: TaskId {
                job,
                kind,
                index: id.task().index(),
            },
            number: id.number(),
        }
    }

    pub(super) fn within(self, job: &howdah_job::JobId) -> howdah_job::AttemptId {
        let kind = if self.task.kind == MAP {
            TaskKind::Map
        } else {
            TaskKind::Reduce
        };
        job.task(kind, self.task.index).attempt(self.number)
    }
}

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct ContainerId {
    #[prost(message, required, tag = "2")]
    pub attempt: yarn::ApplicationAttemptId,
    /// Above 40 bits, how many times the ResourceManager has restarted.
    #[prost(uint64, tag = "3")]
    pub id: u64,
}

impl fmt::Display for ContainerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (epoch, number) = (self.id >> 40, self.id & ((1 << 40) - 1));
        f.write_str("container_")?;
        if epoch > 0 {
            write!(f, "e{epoch:02}_")?;
        }
        let yarn::ApplicationId {
            id,
            cluster_timestamp,
        } = self.attempt.application;
        write!(
            f,
            "{cluster_timestamp}_{id:04}_{:02}_{number:06}",
            self.attempt.number
        )
    }
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct JobReport {
    #[prost(int32, tag = "2")]
    pub state: i32,
    #[prost(float, tag = "3")]
    pub map_progress: f32,
    #[prost(float, tag = "4")]
    pub reduce_progress: f32,
    #[prost(int64, tag = "8")]
    pub finish_time: i64,
    #[prost(string, tag = "9")]
    pub user: String,
    #[prost(string, tag = "10")]
    pub name: String,
    #[prost(string, tag = "11")]
    pub tracking_url: String,
    #[prost(string, tag = "12")]
    pub diagnostics: String,
    #[prost(string, tag = "13")]
    pub job_file: String,
    #[prost(message, repeated, tag = "14")]
    pub masters: Vec<MasterInfo>,
    #[prost(int64, tag = "15")]
    pub submit_time: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct MasterInfo {
    #[prost(message, required, tag = "3")]
    pub container: ContainerId,
    #[prost(string, tag = "4")]
    pub node_host: String,
    #[prost(int32, tag = "5")]
    pub node_port: i32,
    #[prost(int32, tag = "6")]
    pub node_http_port: i32,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct AttemptReport {
    #[prost(string, tag = "12")]
    pub node_host: String,
    #[prost(int32, tag = "13")]
    pub node_port: i32,
    #[prost(int32, tag = "14")]
    pub node_http_port: i32,
    #[prost(message, optional, tag = "15")]
    pub container: Option<ContainerId>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Counters {
    #[prost(btree_map = "string, message", tag = "1")]
    pub groups: std::collections::BTreeMap<String, CounterGroup>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct CounterGroup {
    #[prost(btree_map = "string, message", tag = "3")]
    pub counters: std::collections::BTreeMap<String, Counter>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Counter {
    #[prost(int64, tag = "3")]
    pub value: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct EventsRequest {
    #[prost(message, required, tag = "1")]
    pub job: JobId,
    #[prost(uint32, required, tag = "2")]
    pub from: u32,
    #[prost(uint32, required, tag = "3")]
    pub max: u32,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct EventsReply {
    #[prost(message, repeated, tag = "1")]
    pub events: Vec<Event>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Event {
    #[prost(message, required, tag = "1")]
    pub attempt: AttemptId,
    #[prost(int32, tag = "2")]
    pub status: i32,
}

impl Event {
    pub(super) fn is_failure(&self) -> bool {
        const ATTEMPT_FAILED: i32 = 1;
        const TASK_FAILED: i32 = 5;
        matches!(self.status, ATTEMPT_FAILED | TASK_FAILED)
    }
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct DiagnosticsReply {
    #[prost(string, repeated, tag = "1")]
    pub diagnostics: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct TasksRequest {
    #[prost(message, required, tag = "1")]
    pub job: JobId,
    #[prost(int32, tag = "2")]
    pub kind: i32,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct TasksReply {
    /// Only their number is of use.
    #[prost(message, repeated, tag = "1")]
    pub tasks: Vec<()>,
}

/// A [`TasksReply`] read in full.
#[derive(Clone, PartialEq, Message)]
pub(crate) struct TaskReportsReply {
    #[prost(message, repeated, tag = "1")]
    pub tasks: Vec<TaskReport>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct TaskReport {
    #[prost(message, required, tag = "1")]
    pub id: TaskId,
    #[prost(int32, tag = "2")]
    pub state: i32,
    #[prost(int64, tag = "4")]
    pub start_time: i64,
    #[prost(int64, tag = "5")]
    pub finish_time: i64,
    #[prost(message, optional, tag = "6")]
    pub counters: Option<Counters>,
}

impl From<Counters> for howdah_job::Counters {
    fn from(message: Counters) -> Self {
        let mut counters = Self::new();
        for (group, members) in message.groups {
            for (name, counter) in members.counters {
                counters.add(&group, &name, counter.value);
            }
        }
        counters
    }
}
