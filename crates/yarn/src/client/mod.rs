//! The ResourceManager's client protocol, for applications of any kind.

pub(crate) mod addresses;
mod id;
pub(crate) mod proto;
pub(crate) mod report;
mod submission;

use std::thread::sleep;
use std::time::Duration;

use howdah_conf::{Configuration, TimeUnit};
use howdah_security::User;

pub use id::{ApplicationId, ReservationId};
pub use report::{ApplicationReport, ApplicationState, QueueAccess, Resources, Usage};
pub use submission::{LocalResource, ResourceKind, Submission, Visibility};

use crate::{Error, Result};

const PROTOCOL: &str = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB";
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A client of a cluster's ResourceManager, which follows it through a failover.
#[derive(Debug)]
pub struct YarnClient {
    rpc: howdah_rpc::Client,
}

/// An id to submit an application under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewApplication {
    /// The id.
    pub id: ApplicationId,
    /// The largest container that the cluster grants.
    pub largest_container: Resources,
}

impl YarnClient {
    /// A client for the cluster that `conf` describes. It connects on first use, and waits for an
    /// active ResourceManager for up to `yarn.resourcemanager.connect.max-wait.ms`.
    pub fn new(conf: &Configuration, user: &User) -> Result<Self> {
        let patience = match conf.get_time(
            "yarn.resourcemanager.connect.max-wait.ms",
            900_000,
            TimeUnit::Milliseconds,
        )? {
            ..0 => Duration::MAX,
            millis => Duration::from_millis(millis as u64),
        };
        let addresses = addresses::resource_managers(conf)?;
        let rpc = howdah_rpc::Client::new(conf, user, PROTOCOL, addresses)?;
        Ok(Self {
            rpc: rpc.with_patience(patience),
        })
    }

    /// Takes a new application id.
    pub fn new_application(&self) -> Result<NewApplication> {
        let reply: proto::NewApplicationReply = self.call("getNewApplication", &())?;
        Ok(NewApplication {
            id: reply.id.into(),
            largest_container: reply.maximum.into(),
        })
    }

    /// Submits an application, and returns once the cluster has stored it and a queue has taken it.
    pub fn submit(&self, submission: &Submission) -> Result<ApplicationReport> {
        let id = submission.id;
        let request = proto::SubmitRequest {
            value: Some(submission.to_proto()?),
        };
        loop {
            self.call::<()>("submitApplication", &request)?;
            // A ResourceManager that fails before storing the application leaves no report of it.
            while let Some(report) = self.report(id)? {
                match report.state {
                    ApplicationState::Submitted => sleep(POLL_INTERVAL),
                    ApplicationState::Failed | ApplicationState::Killed => {
                        let reason = report.diagnostics;
                        return Err(Error::Rejected { id, reason });
                    }
                    _ => return Ok(report),
                }
            }
            sleep(POLL_INTERVAL);
        }
    }

    /// An application's report, or `None` if the ResourceManager does not remember it.
    pub fn report(&self, id: ApplicationId) -> Result<Option<ApplicationReport>> {
        match self.call::<proto::ReportReply>("getApplicationReport", &request_for(id)) {
            Ok(reply) => Ok(reply.value.map(Into::into)),
            Err(Error::ResourceManager(error))
                if error.is_remote("ApplicationNotFoundException") =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// The applications of one type, such as `MAPREDUCE`, oldest first. A `tag` narrows the list.
    pub fn applications(
        &self,
        application_type: &str,
        tag: Option<&str>,
    ) -> Result<Vec<ApplicationReport>> {
        let request = proto::ListRequest {
            types: vec![application_type.to_owned()],
            tags: tag.into_iter().map(str::to_owned).collect(),
        };
        let reply: proto::ListReply = self.call("getApplications", &request)?;
        let mut reports: Vec<ApplicationReport> =
            reply.applications.into_iter().map(Into::into).collect();
        reports.sort_by_key(|report| report.id);
        Ok(reports)
    }

    /// Ends an application without asking its master, and returns once it has ended.
    pub fn kill(&self, id: ApplicationId) -> Result<()> {
        let request = request_for(id);
        while !self
            .call::<proto::KillReply>("forceKillApplication", &request)?
            .completed
        {
            sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    /// What the client's user may do in each queue.
    pub fn queue_access(&self) -> Result<Vec<QueueAccess>> {
        let reply: proto::QueueAclsReply = self.call("getQueueUserAcls", &())?;
        let access = |acl: proto::QueueAcl| QueueAccess {
            submit: acl.rights.contains(&1),
            administer: acl.rights.contains(&2),
            queue: acl.queue,
        };
        Ok(reply.queues.into_iter().map(access).collect())
    }

    fn call<R: prost::Message + Default>(
        &self,
        method: &str,
        request: &impl prost::Message,
    ) -> Result<R> {
        self.rpc
            .call(method, request)
            .map_err(Error::ResourceManager)
    }
}

fn request_for(id: ApplicationId) -> proto::ApplicationRequest {
    proto::ApplicationRequest {
        value: Some(id.into()),
    }
}
