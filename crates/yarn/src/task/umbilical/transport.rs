//! The two envelopes in which the same Writables travel: `WritableRpcEngine` up to Hadoop 3.5.0,
//! and protobuf after it.

use howdah_job::AttemptId;
use howdah_rpc::Client;
use howdah_task::Result;
use prost::Message;

use super::PROTOCOL;
use super::messages::is_map;
use super::wire::{Reader, Writer};

const EVENTS_PER_CALL: i32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Transport {
    Writable,
    Protobuf,
}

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

impl Transport {
    /// Gives the result as a bare Writable, which is empty for null and void.
    pub(super) fn call(
        self,
        rpc: &Client,
        attempt: &AttemptId,
        request: Request,
    ) -> Result<Vec<u8>> {
        match self {
            Self::Writable => unwrap_object(&rpc.call_writable(&invocation(attempt, request))?),
            Self::Protobuf => call_protobuf(rpc, attempt, request),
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

fn invocation(id: &AttemptId, request: Request) -> Vec<u8> {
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

pub(super) fn unwrap_object(reply: &[u8]) -> Result<Vec<u8>> {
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

/// The shape of every request but one.
#[derive(Clone, PartialEq, Message)]
struct Plain {
    #[prost(bytes, tag = "1")]
    subject: Vec<u8>,
    #[prost(bytes, optional, tag = "2")]
    detail: Option<Vec<u8>>,
    #[prost(bool, optional, tag = "3")]
    fail_fast: Option<bool>,
}

#[derive(Clone, PartialEq, Message)]
struct Events {
    #[prost(bytes, tag = "1")]
    job: Vec<u8>,
    #[prost(int32, required, tag = "2")]
    from: i32,
    #[prost(int32, required, tag = "3")]
    max: i32,
    #[prost(bytes, tag = "4")]
    attempt: Vec<u8>,
}

/// `Vec<u8>` and `bool` decode any message that has one as its field 1.
fn call_protobuf(rpc: &Client, id: &AttemptId, request: Request) -> Result<Vec<u8>> {
    let method = request.method();
    let attempt = Writer::default().attempt(id).finish();
    let mut plain = Plain {
        subject: attempt,
        detail: None,
        fail_fast: None,
    };
    let tagged = |status| Writer::default().bool(is_map(id)).raw(status).finish();
    match request {
        Request::GetTask { container } => plain.subject = container.to_vec(),
        Request::StatusUpdate { status } => plain.detail = status.map(tagged),
        Request::CommitPending { status } => plain.detail = Some(tagged(status)),
        Request::CanCommit | Request::Done => {}
        Request::FatalError { message } => {
            (plain.detail, plain.fail_fast) = (Some(message.into()), Some(false))
        }
        Request::MapEvents { from } => {
            let job = Writer::default().job(id.job()).finish();
            let events = Events {
                job,
                from,
                max: EVENTS_PER_CALL,
                attempt: plain.subject,
            };
            return Ok(rpc.call(method, &events)?);
        }
    }
    Ok(match request {
        Request::StatusUpdate { .. } | Request::CanCommit => {
            vec![rpc.call::<bool>(method, &plain)?.into()]
        }
        _ => rpc.call(method, &plain)?,
    })
}
