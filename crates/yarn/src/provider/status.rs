//! A job's status, from what one server says of it.

use howdah_job::{JobId, JobState, JobStatus, ResourceUsage, TaskKind, TaskReport};

use super::master::PRIORITIES;
use super::{explain, job_id, proto};
use crate::client::report::time_of;
use crate::{ApplicationReport, ApplicationState};

pub(super) fn of_application(report: &ApplicationReport) -> JobStatus {
    let state = match report.state {
        ApplicationState::Submitted | ApplicationState::Accepted => JobState::Prep,
        ApplicationState::Running => JobState::Running,
        ApplicationState::Succeeded => JobState::Succeeded,
        ApplicationState::Failed => JobState::Failed,
        ApplicationState::Killed => JobState::Killed,
    };
    let priority = usize::try_from(report.priority)
        .ok()
        .and_then(|number| PRIORITIES.get(number));
    let mut status = JobStatus::new(job_id(report.id), state);
    status.name = report.name.clone();
    status.user = report.user.clone();
    status.queue = report.queue.clone();
    status.priority = priority.map_or_else(|| report.priority.to_string(), ToString::to_string);
    status.started = report.started;
    status.finished = report.finished;
    status.tracking_url = report.tracking_url.clone();
    status.failure = failure(state, &report.diagnostics);
    status.usage = (!state.is_complete()).then_some(ResourceUsage {
        used_containers: report.usage.used_containers,
        reserved_containers: report.usage.reserved_containers,
        used_memory: report.usage.used.memory,
        reserved_memory: report.usage.reserved.memory,
        needed_memory: report.usage.needed.memory,
    });
    status
}

/// For a job that the ResourceManager has forgotten.
pub(super) fn of_history(id: &JobId, report: &proto::JobReport) -> JobStatus {
    const SUCCEEDED: i32 = 4;
    const KILLED: i32 = 6;
    let state = match report.state {
        SUCCEEDED => JobState::Succeeded,
        KILLED => JobState::Killed,
        _ => JobState::Failed,
    };
    let mut status = JobStatus::new(id.clone(), state);
    status.name = report.name.clone();
    status.user = report.user.clone();
    status.started = time_of(report.submit_time);
    status.finished = time_of(report.finish_time);
    status.tracking_url = Some(report.tracking_url.clone()).filter(|url| !url.is_empty());
    status.failure = failure(state, &report.diagnostics);
    status
}

pub(super) fn of_task(job: &JobId, report: proto::TaskReport) -> TaskReport {
    const STATES: [(i32, JobState); 4] = [
        (3, JobState::Running),
        (4, JobState::Succeeded),
        (5, JobState::Failed),
        (6, JobState::Killed),
    ];
    let state = STATES.into_iter().find(|(code, _)| *code == report.state);
    let kind = match report.id.kind {
        proto::MAP => TaskKind::Map,
        _ => TaskKind::Reduce,
    };
    let state = state.map_or(JobState::Prep, |(_, state)| state);
    let mut task = TaskReport::new(job.task(kind, report.id.index), state);
    // A master gives a task that is still waiting the time at which it was scheduled.
    task.started = time_of(report.start_time).filter(|_| state != JobState::Prep);
    task.finished = time_of(report.finish_time);
    task.counters = report.counters.unwrap_or_default().into();
    task
}

fn failure(state: JobState, diagnostics: &str) -> Option<String> {
    let has_failed = matches!(state, JobState::Failed | JobState::Killed);
    (has_failed && !diagnostics.is_empty()).then(|| explain::job_failure(diagnostics))
}
