//! MapReduce jobs: ids, counters, submission and the client protocol.

mod counters;
mod id;
mod status;

pub use counters::{
    Counter, Counters, FileSystemCounter, InputCounter, JobCounter, OutputCounter, TaskCounter,
};
pub use id::{AttemptId, JobId, ParseIdError, TaskId, TaskKind};
pub use status::{JobState, JobStatus, ResourceUsage, TaskFailure};
