//! Calls and results as `WritableRpcEngine` frames them.

use howdah_job::AttemptId;
use howdah_task::Result;

use super::PROTOCOL;
use super::messages::is_map;
use super::wire::{Reader, Writer};

const EVENTS_PER_CALL: i32 = 10_000;

/// A call, with its arguments other than the attempt's id.
#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    GetTask { container: &'a [u8] },
    StatusUpdate { status: Option<&'a [u8]> },
    CommitPending { status: &'a [u8] },
    CanCommit,
    Done,
    MapEvents { from: i32 },
    FatalError { message: &'a str },
}

impl Request<'_> {
    pub(super) fn method(self) -> &'static str {
        match self {
            Self::GetTask { .. } => "getTask",
            Self::StatusUpdate { .. } => "statusUpdate",
            Self::CommitPending { .. } => "commitPending",
            Self::CanCommit => "canCommit",
            Self::Done => "done",
            Self::MapEvents { .. } => "getMapCompletionEvents",
            Self::FatalError { .. } => "fatalError",
        }
    }
}

const NULL_CLASS: &str = "org.apache.hadoop.io.ObjectWritable$NullInstance";

/// Arguments as `ObjectWritable` writes them: each behind the names of its classes.
#[derive(Default)]
struct Arguments {
    count: i32,
    out: Writer,
}

impl Arguments {
    fn next(&mut self, class: &str) -> &mut Writer {
        self.count += 1;
        self.out.short_string(class)
    }

    fn object(&mut self, declared: &str, actual: &str) -> &mut Writer {
        self.next(&in_mapred(declared))
            .short_string(&in_mapred(actual))
    }

    fn attempt(&mut self, id: &AttemptId) -> &mut Self {
        self.object("TaskAttemptID", "TaskAttemptID").attempt(id);
        self
    }

    fn status(&mut self, id: &AttemptId, status: Option<&[u8]>) {
        let class = if is_map(id) {
            "MapTaskStatus"
        } else {
            "ReduceTaskStatus"
        };
        match status {
            Some(status) => self.object("TaskStatus", class).raw(status),
            None => self
                .next("org.apache.hadoop.io.Writable")
                .short_string(NULL_CLASS)
                .short_string(&in_mapred("TaskStatus")),
        };
    }
}

fn in_mapred(class: &str) -> String {
    format!("org.apache.hadoop.mapred.{class}")
}

pub(super) fn encode(id: &AttemptId, request: Request) -> Vec<u8> {
    const ENGINE_VERSION: i64 = 2;
    const PROTOCOL_VERSION: i64 = 21;
    /// A hash of the protocol's methods, which servers do not check.
    const METHODS_HASH: i32 = 0;

    let mut arguments = Arguments::default();
    match request {
        Request::GetTask { container } => {
            arguments.object("JvmContext", "JvmContext").raw(container);
        }
        Request::StatusUpdate { status } => arguments.attempt(id).status(id, status),
        Request::CommitPending { status } => arguments.attempt(id).status(id, Some(status)),
        Request::CanCommit | Request::Done => {
            arguments.attempt(id);
        }
        Request::MapEvents { from } => {
            arguments.object("JobID", "JobID").job(id.job());
            arguments.next("int").i32(from);
            arguments.next("int").i32(EVENTS_PER_CALL);
            arguments.attempt(id);
        }
        Request::FatalError { message } => {
            arguments
                .attempt(id)
                .next("java.lang.String")
                .short_string(message);
            // True would fail the job with no further attempt.
            arguments.next("boolean").bool(false);
        }
    }
    let mut out = Writer::default();
    out.i64(ENGINE_VERSION)
        .short_string(PROTOCOL)
        .short_string(request.method());
    out.i64(PROTOCOL_VERSION).i32(METHODS_HASH);
    out.i32(arguments.count).raw(&arguments.out.0).finish()
}

/// Gives the result as a bare Writable, which is empty for null and void.
pub(super) fn decode_result(reply: &[u8]) -> Result<Vec<u8>> {
    let mut input = Reader(reply);
    let is_null = match input.short_string()? {
        "void" => true,
        "boolean" => false,
        _ => input.short_string()? == NULL_CLASS,
    };
    Ok(if is_null {
        Vec::new()
    } else {
        input.0.to_vec()
    })
}
