//! `TaskUmbilicalProtocol`: a task's line to its application master.

mod counters;
#[cfg(feature = "fuzz")]
pub(crate) mod fuzz;
mod messages;
mod transport;
mod wire;

use std::thread::sleep;
use std::time::Duration;

use howdah_job::AttemptId;
use howdah_rpc::Client;
use howdah_task::Result;

pub(super) use messages::{Assignment, MapEvent, MapOutcome, Phase, Status, Work};
use transport::{Request, Transport};
use wire::Reader;

pub(super) const PROTOCOL: &str = "org.apache.hadoop.mapred.TaskUmbilicalProtocol";

pub(super) struct Umbilical {
    rpc: Client,
    attempt: AttemptId,
    transport: Transport,
}

impl Umbilical {
    pub(super) fn new(rpc: Client, attempt: AttemptId) -> Self {
        Self {
            rpc,
            attempt,
            transport: Transport::Writable,
        }
    }

    /// Waits for this container's task, which is handed out once; `None` if it is not wanted.
    /// The first call also finds out which transport the master speaks.
    pub(super) fn assignment(&mut self, container_number: i64) -> Result<Option<Assignment>> {
        let container = messages::container(&self.attempt, container_number);
        let request = Request::GetTask {
            container: &container,
        };
        let mut reply = match self.transport.call(&self.rpc, &self.attempt, request) {
            Err(first)
                if matches!(first.downcast_ref(), Some(howdah_rpc::Error::Remote { .. })) =>
            {
                self.transport = Transport::Protobuf;
                self.send(request)
                    .map_err(|second| format!("{second}; and before that: {first}"))?
            }
            reply => reply.map_err(failure_of(request))?,
        };
        // A native task often asks before the master has heard that its container started.
        let mut pauses = Pauses::new();
        while reply.is_empty() {
            pauses.sleep();
            reply = self.send(request)?;
        }
        messages::read_assignment(&mut Reader(&reply)).map_err(failure_of(request))
    }

    /// Sends a status, or with `None` only asks whether the master still wants this attempt.
    pub(super) fn report(&self, status: Option<&Status>) -> Result<bool> {
        let status = status.map(|status| status.encode(&self.attempt));
        self.ask(
            Request::StatusUpdate {
                status: status.as_deref(),
            },
            |reply| reply.bool(),
        )
    }

    /// Returns once this attempt may commit. One that loses to another is killed instead.
    pub(super) fn await_commit_permission(&self, status: &Status) -> Result {
        self.send(Request::CommitPending {
            status: &status.encode(&self.attempt),
        })?;
        let mut pauses = Pauses::new();
        while !self.ask(Request::CanCommit, |reply| reply.bool())? {
            pauses.sleep();
        }
        Ok(())
    }

    /// The news of maps, without the first `from` events.
    pub(super) fn map_events(&self, from: usize) -> Result<Vec<MapEvent>> {
        self.ask(
            Request::MapEvents {
                from: from.try_into()?,
            },
            messages::read_map_events,
        )
    }

    /// The only way to succeed: the master ignores a container's exit code of 0.
    pub(super) fn done(&self) -> Result {
        self.send(Request::Done).map(drop)
    }

    pub(super) fn fail(&self, message: &str) -> Result {
        self.send(Request::FatalError { message }).map(drop)
    }

    fn ask<T>(&self, request: Request, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        read(&mut Reader(&self.send(request)?)).map_err(failure_of(request))
    }

    fn send(&self, request: Request) -> Result<Vec<u8>> {
        self.transport
            .call(&self.rpc, &self.attempt, request)
            .map_err(failure_of(request))
    }
}

fn failure_of(request: Request) -> impl Fn(howdah_task::Error) -> howdah_task::Error {
    let method = request.method();
    move |error| format!("no usable reply to {method} from the application master: {error}").into()
}

/// Pauses between polls: short while an answer is likely, and growing to Java's one second.
pub(super) struct Pauses(Duration);

impl Pauses {
    pub(super) fn new() -> Self {
        Self(Duration::from_millis(5))
    }

    pub(super) fn next(&mut self) -> Duration {
        self.0 = (self.0 * 9 / 8).min(Duration::from_secs(1));
        self.0
    }

    fn sleep(&mut self) {
        sleep(self.next());
    }
}
