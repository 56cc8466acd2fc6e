//! The ResourceManager's client protocol, for applications of any kind.

pub(crate) mod addresses;
mod id;
pub(crate) mod proto;
pub(crate) mod report;
mod submission;

use std::thread::sleep;
use std::time::{Duration, SystemTime};

use howdah_conf::{Configuration, TimeUnit};
use howdah_security::{Token, User};

pub use id::{ApplicationId, ReservationId};
pub use report::{ApplicationReport, ApplicationState, QueueAccess, Resources, Usage};
pub use submission::{LocalResource, ResourceKind, Submission, Visibility};

use crate::{Error, Result};

const PROTOCOL: &str = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB";
const PRINCIPAL: &str = "yarn.resourcemanager.principal";
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A client of a cluster's ResourceManager, which follows it through a failover.
#[derive(Debug)]
pub struct YarnClient {
    rpc: howdah_rpc::Client,
    /// Every ResourceManager's address, as tokens are filed.
    token_service: String,
    token_renewer: Option<String>,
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
    /// The kind of the ResourceManager's delegation tokens.
    pub const TOKEN_KIND: &str = "RM_DELEGATION_TOKEN";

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
        let services = addresses
            .iter()
            .map(|address| howdah_rpc::token_service(conf, address));
        let services = services.collect::<Result<Vec<_>, _>>()?;
        let token = services
            .iter()
            .find_map(|service| user.credentials().select_token(Self::TOKEN_KIND, service));
        let (host, _port) = addresses[0].rsplit_once(':').unwrap_or_default();
        let token_renewer =
            match howdah_security::is_secure(conf).map_err(howdah_rpc::Error::from)? {
                true => Some(howdah_security::principal_at(
                    conf.require(PRINCIPAL)?.trim(),
                    host,
                )),
                false => None,
            };
        let rpc = howdah_rpc::Client::new(conf, user, PROTOCOL, addresses)?;
        Ok(Self {
            rpc: rpc
                .with_server_principal(PRINCIPAL)
                .with_token(token.cloned())
                .with_patience(patience),
            token_service: services.join(","),
            token_renewer,
        })
    }

    /// The renewer to name in the delegation tokens that an application is submitted with; `None`
    /// if the cluster is not secure, and needs none.
    pub fn token_renewer(&self) -> Option<&str> {
        self.token_renewer.as_deref()
    }

    /// A new token with which the user can call the ResourceManager without a ticket; `None` if
    /// the cluster is not secure.
    pub fn delegation_token(&self, renewer: &str) -> Result<Option<Token>> {
        if self.token_renewer.is_none() {
            return Ok(None);
        }
        let token = self
            .rpc
            .delegation_token(renewer)
            .map_err(Error::ResourceManager)?;
        Ok(token.map(|token| token.with_service(&self.token_service)))
    }

    /// Extends such a token, as its renewer, and gives when it now expires.
    pub fn renew_token(&self, token: &Token) -> Result<SystemTime> {
        self.rpc.renew_token(token).map_err(Error::ResourceManager)
    }

    /// Ends such a token, as its owner or renewer.
    pub fn cancel_token(&self, token: &Token) -> Result<()> {
        self.rpc.cancel_token(token).map_err(Error::ResourceManager)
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
                    // One that has had a master was taken, however soon it ended.
                    ApplicationState::Failed | ApplicationState::Killed if report.attempts == 0 => {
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
