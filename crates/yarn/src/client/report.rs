//! What the ResourceManager tells a client.

use std::time::{Duration, SystemTime};

use howdah_security::Token;

use super::{ApplicationId, proto};

/// The size of a container, or a sum of sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// Memory, in MiB.
    pub memory: u64,
    /// Virtual cores.
    pub cores: u32,
}

/// Where an application is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApplicationState {
    /// Received, but not yet stored and admitted to a queue.
    Submitted,
    /// In a queue, waiting for its master to start or to start again.
    Accepted,
    /// Its master has registered.
    Running,
    /// Its master reported success.
    Succeeded,
    /// Its master reported failure, or could not be run.
    Failed,
    /// Ended on request.
    Killed,
}

impl ApplicationState {
    /// Whether the application has ended, in any way.
    pub fn is_complete(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Killed)
    }
}

/// An application at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ApplicationReport {
    /// Its id.
    pub id: ApplicationId,
    /// Where it is in its life.
    pub state: ApplicationState,
    /// Whether its master ended it, rather than dying or being killed.
    pub ended_by_master: bool,
    /// Its name.
    pub name: String,
    /// Who submitted it.
    pub user: String,
    /// Its queue.
    pub queue: String,
    /// Its priority within the queue.
    pub priority: i32,
    /// Its tags.
    pub tags: Vec<String>,
    /// How many times its master has been tried.
    pub attempts: u32,
    /// The master's `host:port`, once it has registered, for a user who may view the application.
    pub master_address: Option<String>,
    /// What that master wants from its clients, on a secure cluster.
    pub master_token: Option<Token>,
    /// Its web page.
    pub tracking_url: Option<String>,
    /// Why it waits, or why it failed.
    pub diagnostics: String,
    /// What its master last reported, from 0 to 1.
    pub progress: f32,
    /// When it was submitted.
    pub started: Option<SystemTime>,
    /// When it ended.
    pub finished: Option<SystemTime>,
    /// What it holds of the cluster.
    pub usage: Usage,
}

/// What an application holds or waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// How many containers it runs.
    pub used_containers: u32,
    /// How many containers are set aside for it.
    pub reserved_containers: u32,
    /// The size of the containers that it runs.
    pub used: Resources,
    /// The size of the containers set aside.
    pub reserved: Resources,
    /// The size of all that it needs.
    pub needed: Resources,
}

/// What the client's user may do in one queue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueueAccess {
    /// The queue's name.
    pub queue: String,
    /// Whether the user may submit applications.
    pub submit: bool,
    /// Whether the user may view and kill anyone's applications.
    pub administer: bool,
}

impl From<proto::Resource> for Resources {
    fn from(resource: proto::Resource) -> Self {
        // YARN reports -1 for what it no longer knows.
        Self {
            memory: resource.memory.max(0) as u64,
            cores: resource.virtual_cores.max(0) as u32,
        }
    }
}

impl From<proto::ApplicationReport> for ApplicationReport {
    fn from(report: proto::ApplicationReport) -> Self {
        let has_master = is_known(&report.host) && report.rpc_port > 0;
        Self {
            id: report.id.into(),
            state: state_of(report.state, report.final_status),
            ended_by_master: report.state == FINISHED,
            name: report.name,
            user: report.user,
            queue: report.queue,
            priority: report.priority.priority,
            tags: report.tags,
            attempts: report.attempt.number.max(0) as u32,
            master_address: has_master.then(|| format!("{}:{}", report.host, report.rpc_port)),
            master_token: report.master_token.map(Token::from),
            tracking_url: Some(report.tracking_url).filter(|url| is_known(url)),
            diagnostics: report.diagnostics.trim().to_owned(),
            progress: report.progress,
            started: time_of(report.start_time),
            finished: time_of(report.finish_time),
            usage: Usage {
                used_containers: report.usage.used_containers.max(0) as u32,
                reserved_containers: report.usage.reserved_containers.max(0) as u32,
                used: report.usage.used.into(),
                reserved: report.usage.reserved.into(),
                needed: report.usage.needed.into(),
            },
        }
    }
}

/// This state says only that the master ended in order; the final status says how.
const FINISHED: i32 = 6;

fn state_of(state: i32, final_status: i32) -> ApplicationState {
    const ACCEPTED: i32 = 4;
    const RUNNING: i32 = 5;
    const KILLED: i32 = 8;
    const FINAL_SUCCEEDED: i32 = 1;
    const FINAL_KILLED: i32 = 3;
    match (state, final_status) {
        (..ACCEPTED, _) => ApplicationState::Submitted,
        (ACCEPTED, _) => ApplicationState::Accepted,
        (RUNNING, _) => ApplicationState::Running,
        (FINISHED, FINAL_SUCCEEDED) => ApplicationState::Succeeded,
        (FINISHED, FINAL_KILLED) | (KILLED, _) => ApplicationState::Killed,
        _ => ApplicationState::Failed,
    }
}

fn is_known(text: &str) -> bool {
    !text.is_empty() && text != "N/A"
}

/// Hadoop's times are milliseconds since 1970, and not positive when unknown.
pub(crate) fn time_of(millis: i64) -> Option<SystemTime> {
    (millis > 0).then(|| SystemTime::UNIX_EPOCH + Duration::from_millis(millis as u64))
}
