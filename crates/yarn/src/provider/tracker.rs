//! Follows one job from the ResourceManager to its application master and on to the history server.

use std::time::{Duration, Instant};

use howdah_job::{
    AttemptId, ClientContext, Counters, Error, JobId, JobState, JobStatus, Result, TaskFailure,
};

use super::job_server::JobServer;
use super::logs::Placement;
use super::{explain, status};
use crate::client::addresses::address;
use crate::{ApplicationId, ApplicationReport, ApplicationState, YarnClient};

/// A wait shorter than this is the cluster's ordinary pace, and is not explained.
const NOTABLE_WAIT: Duration = Duration::from_secs(3);
const NOTABLE_WAIT_FOR_TASKS: Duration = Duration::from_secs(15);

pub(super) struct Tracker {
    context: ClientContext,
    id: JobId,
    application: ApplicationId,
    /// The last master that the ResourceManager named. It answers for a few seconds after the end.
    master: Option<JobServer>,
    history: Option<JobServer>,
    /// Whether the history server may have the job by now.
    is_over: bool,
    pub task_counts: Option<(u32, u32)>,
    progress: (f32, f32),
    failures: Vec<TaskFailure>,
    /// Each server numbers events in its own way, so this is its address and how many were read.
    events_read: (String, u32),
    /// When the job last had a container for a task, or when it was first seen.
    last_busy: Instant,
}

impl Tracker {
    pub(super) fn new(
        context: &ClientContext,
        id: &JobId,
        application: ApplicationId,
    ) -> Result<Self> {
        let history = address(&context.conf, "mapreduce.jobhistory.address", 10020)?;
        let history = history.map(|address| JobServer::history(context, &address, application));
        Ok(Self {
            context: context.clone(),
            id: id.clone(),
            application,
            master: None,
            history: history.transpose().map_err(Error::provider)?,
            is_over: false,
            task_counts: None,
            progress: (0.0, 0.0),
            failures: Vec::new(),
            events_read: Default::default(),
            last_busy: Instant::now(),
        })
    }

    /// Asks the ResourceManager, which decides who else is worth asking.
    pub(super) fn locate(&mut self, yarn: &YarnClient) -> Result<Option<ApplicationReport>> {
        let report = yarn.report(self.application)?;
        self.is_over = report
            .as_ref()
            .is_none_or(|report| report.state.is_complete());
        let may_ask_master = !self
            .context
            .conf
            .get_bool("mapreduce.job.am-access-disabled", false)?;
        let running = report
            .as_ref()
            .filter(|report| report.state == ApplicationState::Running);
        let address = running.and_then(|report| report.master_address.as_ref());
        let known = self.master.as_ref().map(|master| &master.address);
        match address.filter(|_| may_ask_master) {
            Some(address) if known != Some(address) => {
                let token = running.and_then(|report| report.master_token.clone());
                self.master = Some(
                    JobServer::master(&self.context, address, token, self.application)
                        .map_err(Error::provider)?,
                );
            }
            None if !self.is_over => self.master = None,
            _ => {}
        }
        Ok(report)
    }

    /// Gives the first answer of the master and the history server, or why there is none.
    ///
    /// Having none is ordinary: a master may be starting or dying, and a cluster need not keep history.
    fn ask<T>(&self, question: impl Fn(&JobServer) -> howdah_rpc::Result<T>) -> Result<T, String> {
        let mut problem = "it has no application master yet".to_owned();
        for server in self
            .master
            .iter()
            .chain(self.history.iter().filter(|_| self.is_over))
        {
            match question(server) {
                Ok(answer) => return Ok(answer),
                Err(error) => problem = error.to_string(),
            }
        }
        tracing::debug!("No details of {}: {problem}", self.id);
        Err(problem)
    }

    pub(super) fn status(&mut self, yarn: &YarnClient) -> Result<JobStatus> {
        let application = self.locate(yarn)?;
        let job = self.ask(JobServer::report).ok().flatten();
        let mut status = match (&application, &job) {
            (Some(application), _) => status::of_application(application),
            (None, Some(job)) => status::of_history(&self.id, job),
            (None, None) => return Err(Error::UnknownJob(self.id.clone())),
        };
        if let Some(job) = job {
            self.progress = (job.map_progress, job.reduce_progress);
            status.job_file = job.job_file;
            self.task_counts = self
                .task_counts
                .or_else(|| self.ask(JobServer::task_counts).ok());
        }
        if status.state == JobState::Succeeded {
            self.progress = (1.0, 1.0);
        }
        (status.map_progress, status.reduce_progress) = self.progress;
        (status.maps, status.reduces) = self.task_counts.unwrap_or_default();
        status.waiting = application.and_then(|application| self.reason_for_waiting(&application));
        if status.state == JobState::Failed {
            self.name_culprit(&mut status);
        }
        Ok(status)
    }

    fn reason_for_waiting(&mut self, application: &ApplicationReport) -> Option<String> {
        let queue = &application.queue;
        match application.state {
            ApplicationState::Submitted | ApplicationState::Accepted => {
                self.last_busy = Instant::now();
                let waited = application.started?.elapsed().ok()?;
                (waited > NOTABLE_WAIT)
                    .then(|| explain::wait_for_master(&application.diagnostics, queue))?
            }
            // One container is the master's own.
            ApplicationState::Running
                if application.usage.used_containers <= 1 && self.progress.0 < 1.0 =>
            {
                (self.last_busy.elapsed() > NOTABLE_WAIT_FOR_TASKS).then(|| {
                    format!("queue {queue} has not granted containers for the job's tasks")
                })
            }
            _ => {
                self.last_busy = Instant::now();
                None
            }
        }
    }

    /// The master says only which task failed the job. Its last attempt says why.
    fn name_culprit(&mut self, status: &mut JobStatus) {
        let summary = status.failure.clone().unwrap_or_default();
        let mut failures = self.failures().iter().rev();
        if let Some(culprit) =
            failures.find(|failure| summary.contains(&failure.attempt.task().to_string()))
        {
            status.failure = Some(format!(
                "{} failed: {}",
                culprit.attempt, culprit.diagnostics
            ));
            status.failed_attempt = Some(culprit.attempt.clone());
        }
    }

    /// The failed attempts that any server has told of so far.
    pub(super) fn failures(&mut self) -> &[TaskFailure] {
        let read_new = |server: &JobServer| {
            let (address, read) = &self.events_read;
            let skip = if *address == server.address { *read } else { 0 };
            let events = server.events(skip)?;
            let mut new = Vec::new();
            for event in events.iter().filter(|event| event.is_failure()) {
                let attempt = event.attempt.within(&self.id);
                if self.failures.iter().all(|known| known.attempt != attempt) {
                    let diagnostics = explain::attempt_failure(&server.diagnostics(&attempt)?);
                    new.push(TaskFailure {
                        attempt,
                        diagnostics,
                    });
                }
            }
            Ok((new, (server.address.clone(), skip + events.len() as u32)))
        };
        if let Ok((new, events_read)) = self.ask(read_new) {
            self.failures.extend(new);
            self.events_read = events_read;
        }
        &self.failures
    }

    pub(super) fn counters(&self) -> Option<Counters> {
        self.ask(JobServer::counters).ok()
    }

    pub(super) fn task_reports(&self) -> Vec<howdah_job::TaskReport> {
        let reports = self.ask(JobServer::task_reports).into_iter().flatten();
        reports
            .map(|task| status::of_task(&self.id, task))
            .collect()
    }

    /// Whether the master took the order. It then stops the tasks and records the job's history.
    pub(super) fn ask_master_to_kill(&self) -> bool {
        self.master
            .as_ref()
            .is_some_and(|master| master.kill().is_ok())
    }

    /// Where an attempt ran, or else each of the job's masters.
    pub(super) fn placements(&self, attempt: Option<&AttemptId>) -> Result<Vec<Placement>> {
        let id = &self.id;
        let Some(attempt) = attempt else {
            let report = self
                .ask(JobServer::report)
                .and_then(|report| report.ok_or("it has no history".into()));
            let report = report
                .map_err(|why| Error::provider(format!("cannot tell where {id} ran: {why}")))?;
            let masters = report.masters.into_iter().map(|master| Placement {
                container: master.container,
                host: master.node_host,
                port: master.node_port,
                http_port: master.node_http_port,
            });
            return Ok(masters.collect());
        };
        // A server answers for an attempt that it lacks with a bare NullPointerException.
        let unknown =
            |why| Error::provider(format!("cannot tell where {attempt} ran, if it did: {why}"));
        let report = self
            .ask(|server| server.attempt_report(attempt))
            .map_err(unknown)?;
        Ok(vec![Placement {
            container: report
                .container
                .ok_or_else(|| unknown("it has no container".into()))?,
            host: report.node_host,
            port: report.node_port,
            http_port: report.node_http_port,
        }])
    }
}
