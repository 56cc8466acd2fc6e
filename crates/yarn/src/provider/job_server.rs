//! `MRClientProtocol`, which a job's application master and then the history server answer.

use howdah_job::{AttemptId, ClientContext, Counters};
use howdah_rpc::{Client, Result};
use howdah_security::Token;

use super::proto;
use crate::ApplicationId;

const MASTER_PROTOCOL: &str = "org.apache.hadoop.mapreduce.v2.api.MRClientProtocolPB";
const HISTORY_PROTOCOL: &str = "org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB";
const EVENTS_PER_CALL: u32 = 1000;

/// One server, asked about one job.
pub(super) struct JobServer {
    rpc: Client,
    pub address: String,
    job: proto::JobId,
}

impl JobServer {
    /// On a secure cluster a master takes only the `token` in the ResourceManager's report.
    pub(super) fn master(
        context: &ClientContext,
        address: &str,
        token: Option<Token>,
        id: ApplicationId,
    ) -> Result<Self> {
        let rpc = Client::new(&context.conf, &context.user, MASTER_PROTOCOL, [address])?;
        Ok(Self::new(rpc.with_token(token), address, id))
    }

    pub(super) fn history(
        context: &ClientContext,
        address: &str,
        id: ApplicationId,
    ) -> Result<Self> {
        let ClientContext { conf, user, .. } = context;
        let service = howdah_rpc::token_service(conf, address)?;
        let token = user
            .credentials()
            .select_token("MR_DELEGATION_TOKEN", &service);
        let rpc = Client::new(conf, user, HISTORY_PROTOCOL, [address])?
            .with_server_principal("mapreduce.jobhistory.principal")
            .with_token(token.cloned());
        Ok(Self::new(rpc, address, id))
    }

    fn new(rpc: Client, address: &str, id: ApplicationId) -> Self {
        Self {
            rpc,
            address: address.to_owned(),
            job: id.into(),
        }
    }

    /// `None` if the server does not know the job.
    pub(super) fn report(&self) -> Result<Option<proto::JobReport>> {
        Ok(self
            .rpc
            .call::<proto::JobReportReply>("getJobReport", &self.about_job())?
            .value)
    }

    pub(super) fn counters(&self) -> Result<Counters> {
        let reply: proto::CountersReply = self.rpc.call("getCounters", &self.about_job())?;
        Ok(reply.value.unwrap_or_default().into())
    }

    /// How many maps and how many reduces the job has.
    pub(super) fn task_counts(&self) -> Result<(u32, u32)> {
        let count = |kind| {
            self.tasks(kind)
                .map(|reply: proto::TasksReply| reply.tasks.len() as u32)
        };
        Ok((count(proto::MAP)?, count(proto::REDUCE)?))
    }

    /// The maps and then the reduces.
    pub(super) fn task_reports(&self) -> Result<Vec<proto::TaskReport>> {
        let of = |kind| self.tasks::<proto::TaskReportsReply>(kind);
        Ok([of(proto::MAP)?.tasks, of(proto::REDUCE)?.tasks].concat())
    }

    fn tasks<Reply: prost::Message + Default>(&self, kind: i32) -> Result<Reply> {
        let job = self.job;
        self.rpc
            .call("getTaskReports", &proto::TasksRequest { job, kind })
    }

    /// The ends of attempts, without the first `skip`.
    pub(super) fn events(&self, skip: u32) -> Result<Vec<proto::Event>> {
        let mut events = Vec::new();
        loop {
            let from = skip + events.len() as u32;
            let request = proto::EventsRequest {
                job: self.job,
                from,
                max: EVENTS_PER_CALL,
            };
            let page: proto::EventsReply =
                self.rpc.call("getTaskAttemptCompletionEvents", &request)?;
            let is_last = page.events.len() < EVENTS_PER_CALL as usize;
            events.extend(page.events);
            if is_last {
                return Ok(events);
            }
        }
    }

    pub(super) fn diagnostics(&self, attempt: &AttemptId) -> Result<Vec<String>> {
        let reply: proto::DiagnosticsReply =
            self.rpc.call("getDiagnostics", &self.about(attempt))?;
        Ok(reply.diagnostics)
    }

    pub(super) fn attempt_report(&self, attempt: &AttemptId) -> Result<proto::AttemptReport> {
        let reply: proto::AttemptReportReply = self
            .rpc
            .call("getTaskAttemptReport", &self.about(attempt))?;
        Ok(reply.value.unwrap_or_default())
    }

    pub(super) fn kill(&self) -> Result<()> {
        self.rpc.call("killJob", &self.about_job())
    }

    fn about_job(&self) -> proto::JobRequest {
        proto::JobRequest {
            value: Some(self.job),
        }
    }

    fn about(&self, attempt: &AttemptId) -> proto::AttemptRequest {
        proto::AttemptRequest {
            value: Some(proto::AttemptId::new(self.job, attempt)),
        }
    }
}
