//! Runs jobs under Hadoop's own MapReduce application master.

mod environment;
mod executable;
mod explain;
#[cfg(feature = "fuzz")]
pub(crate) mod fuzz;
mod job_server;
mod logs;
mod master;
mod native;
mod output;
mod proto;
mod status;
mod tracker;
mod web_server;

use std::collections::HashMap;
use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use howdah_conf::{Configuration, TimeUnit};
use howdah_fs::Path;
use howdah_job::{
    AttemptId, ClientContext, ClientProtocol, ClientProtocolProvider, Counters, Error, JobId,
    JobState, JobStatus, Result, StagedJob, TaskFailure, keys,
};

use self::output::Claim;
use self::tracker::Tracker;
use crate::client::addresses::resource_managers;
use crate::{ApplicationId, YarnClient};

/// Settings that Hadoop's client acts on and this one does not.
const UNSUPPORTED: [&str; 3] = [
    "mapreduce.job.am.strict-locality",
    "mapreduce.job.log4j-properties-file",
    "mapreduce.job.send-token-conf",
];

const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(100);
const LAST_POLL_INTERVAL: Duration = Duration::from_secs(1);

/// How long tasks may outlive a master that did not stop them: until their nodes' next heartbeats.
const ORPHAN_LIFETIME: Duration = Duration::from_secs(3);

/// The provider for `mapreduce.framework.name=yarn`.
///
/// A job that names a definition in this program runs with this executable as its tasks; see
/// [`Container`](crate::Container). Any other is a Java job, and runs as Hadoop would run it.
#[derive(Clone, Copy, Debug, Default)]
pub struct YarnProvider;

impl ClientProtocolProvider for YarnProvider {
    fn name(&self) -> &str {
        "yarn"
    }

    fn connect(&self, context: &ClientContext) -> Result<Arc<dyn ClientProtocol>> {
        Ok(Arc::new(YarnProtocol {
            yarn: YarnClient::new(&context.conf, &context.user)?,
            context: context.clone(),
            jobs: Mutex::default(),
        }))
    }
}

struct YarnProtocol {
    context: ClientContext,
    yarn: YarnClient,
    jobs: Mutex<HashMap<JobId, Arc<Mutex<Followed>>>>,
}

/// A job that this client has asked about.
struct Followed {
    tracker: Tracker,
    since: Instant,
    /// When to stop waiting for a master that was asked to kill the job.
    kill_deadline: Option<Instant>,
    /// Until it ends, for a job that this client submitted.
    holdings: Option<Holdings>,
}

/// What a job has on the file systems besides its results.
struct Holdings {
    /// `None` if the job asks to keep it.
    staging: Option<Path>,
    output: Option<Claim>,
}

fn job_id(id: ApplicationId) -> JobId {
    JobId::new(id.cluster_timestamp.to_string(), id.number.unsigned_abs())
}

fn application_id(id: &JobId) -> Result<ApplicationId> {
    match (id.identifier().parse(), id.number().try_into()) {
        (Ok(cluster_timestamp), Ok(number)) => Ok(ApplicationId {
            cluster_timestamp,
            number,
        }),
        _ => Err(Error::UnknownJob(id.clone())),
    }
}

/// The SHA-256 of `bytes`, in hexadecimal.
fn fingerprint(bytes: &[u8]) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, bytes);
    hash.as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The nodes aggregate a job's logs with the job's own tokens.
fn ask_for_log_store_token(conf: &mut Configuration) -> Result<()> {
    const STORES: &str = "mapreduce.job.hdfs-servers";
    if conf.get_bool("yarn.log-aggregation-enable", false)? {
        let mut stores = conf.get_unique_strings(STORES)?;
        stores.extend(conf.get_trimmed("yarn.nodemanager.remote-app-log-dir")?);
        conf.set(STORES, stores.join(","));
    }
    Ok(())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl YarnProtocol {
    fn with_job<T>(
        &self,
        id: &JobId,
        action: impl FnOnce(&mut Followed) -> Result<T>,
    ) -> Result<T> {
        let mut jobs = lock(&self.jobs);
        let job = match jobs.get(id) {
            Some(job) => job.clone(),
            None => {
                let tracker = Tracker::new(&self.context, id, application_id(id)?)?;
                let job = Followed {
                    tracker,
                    since: Instant::now(),
                    kill_deadline: None,
                    holdings: None,
                };
                jobs.entry(id.clone())
                    .or_insert(Arc::new(Mutex::new(job)))
                    .clone()
            }
        };
        drop(jobs);
        action(&mut lock(&job))
    }

    /// Removes what a job whose client died has left in the way of running it again.
    fn clear_abandoned_output(&self, job: &ClientContext) -> Result<()> {
        let Some(claim) = Claim::find(&job.for_formats())? else {
            return Ok(());
        };
        let status = match self.status(&claim.job) {
            Err(Error::UnknownJob(_)) => return Ok(()),
            status => status?,
        };
        if claim.is_abandoned(&status)? {
            tracing::info!(
                "Removing what {} left of its output; it ended as {}",
                status.id,
                status.state
            );
            let staging = self.staging_area(&status.id)?.child(status.id.to_string());
            self.clean_up(
                &Holdings {
                    staging: Some(staging),
                    output: Some(claim),
                },
                &status,
            )?;
        }
        Ok(())
    }

    /// A master that ends in order removes the staging directory too, but only some time later.
    fn clean_up(&self, holdings: &Holdings, status: &JobStatus) -> Result<()> {
        match &holdings.output {
            Some(claim) if status.state == JobState::Succeeded => claim.release()?,
            Some(claim) => {
                self.outwait_orphans(status)?;
                claim.discard()?;
            }
            None => {}
        }
        if let Some(staging) = &holdings.staging {
            self.context
                .file_systems
                .get(staging)?
                .delete(staging, true)?;
        }
        Ok(())
    }

    /// A task that is still alive would make the output directory again.
    fn outwait_orphans(&self, status: &JobStatus) -> Result<()> {
        let report = self.yarn.report(application_id(&status.id)?)?;
        if report.is_some_and(|report| !report.ended_by_master) {
            let since_end = status.finished.and_then(|time| time.elapsed().ok());
            std::thread::sleep(ORPHAN_LIFETIME.saturating_sub(since_end.unwrap_or_default()));
        }
        Ok(())
    }
}

impl ClientProtocol for YarnProtocol {
    fn prepare(&self, job: &mut ClientContext) -> Result<()> {
        if let Some(key) = UNSUPPORTED.iter().find(|key| job.conf.contains(key)) {
            return Err(job
                .conf
                .invalid(key, "unset, since howdah does not support it")
                .into());
        }
        if self.yarn.token_renewer().is_some() {
            ask_for_log_store_token(&mut job.conf)?;
        }
        if native::is_native(&job.conf) {
            native::check(&job.conf)?;
            output::require_atomic_rename(&job.for_formats())?;
            self.clear_abandoned_output(job)?;
        }
        Ok(())
    }

    fn new_job_id(&self) -> Result<JobId> {
        Ok(job_id(self.yarn.new_application()?.id))
    }

    /// The master works this path out for itself, so it must be exactly Hadoop's.
    fn staging_area(&self, _: &JobId) -> Result<Path> {
        let ClientContext {
            conf,
            user,
            file_systems,
            ..
        } = &self.context;
        let root = Path::new(conf.get_or(
            "yarn.app.mapreduce.am.staging-dir",
            "/tmp/hadoop-yarn/staging",
        )?)?;
        Ok(file_systems.qualify(&root.child(user.short_name()).child(".staging"))?)
    }

    fn client_address(&self) -> IpAddr {
        // Connecting a datagram socket chooses a route and sends nothing.
        let towards_cluster = || {
            let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
            socket
                .connect(resource_managers(&self.context.conf).ok()?.first()?)
                .ok()?;
            Some(socket.local_addr().ok()?.ip())
        };
        towards_cluster().unwrap_or(Ipv4Addr::LOCALHOST.into())
    }

    fn token_renewer(&self) -> Result<Option<String>> {
        Ok(self.yarn.token_renewer().map(str::to_owned))
    }

    fn finish_configuration(&self, id: &JobId, conf: &mut Configuration) -> Result<()> {
        if !native::is_native(conf) {
            return Ok(());
        }
        native::configure(conf)?;
        let area = self.staging_area(id)?;
        executable::ship(conf, &*self.context.file_systems.get(&area)?, &area, id)
    }

    fn submit(&self, job: &StagedJob) -> Result<()> {
        let conf = job.read_conf(&self.context)?;
        let id = application_id(&job.id)?;
        let mut submission = master::submission(id, job, &conf, &self.context.file_systems)?;
        let task_counts = (
            conf.get_parsed(keys::MAPS)?.unwrap_or(0),
            conf.get_parsed(keys::REDUCES)?.unwrap_or(1),
        );
        let keeps_staging = conf.get_bool("mapreduce.task.files.preserve.failedtasks", false)?
            || conf.contains("mapreduce.task.files.preserve.filepattern");
        let output = match native::is_native(&conf) {
            true => Claim::take(
                &howdah_formats::FormatContext {
                    conf,
                    ..self.context.for_formats()
                },
                &job.id,
                &self.yarn,
            )?,
            false => None,
        };
        submission.tags.extend(output.as_ref().map(Claim::tag));
        if let Err(error) = self.yarn.submit(&submission) {
            if let Some(Err(error)) = output.map(|claim| claim.discard()) {
                tracing::warn!("Could not remove the output directory: {error}");
            }
            return Err(error.into());
        }
        tracing::info!(target: "impl.YarnClientImpl", "Submitted application {id}");
        self.with_job(&job.id, |followed| {
            followed.tracker.task_counts = Some(task_counts);
            let staging = (!keeps_staging).then(|| job.directory.clone());
            followed.holdings = Some(Holdings { staging, output });
            Ok(())
        })
    }

    fn status(&self, id: &JobId) -> Result<JobStatus> {
        self.with_job(id, |job| {
            let mut status = job.tracker.status(&self.yarn)?;
            if !status.state.is_complete()
                && job
                    .kill_deadline
                    .is_some_and(|deadline| deadline < Instant::now())
            {
                self.yarn.kill(application_id(id)?)?;
                status = job.tracker.status(&self.yarn)?;
            }
            if let Some(holdings) = job.holdings.take_if(|_| status.state.is_complete())
                && let Err(error) = self.clean_up(&holdings, &status)
            {
                tracing::warn!("Could not clean up after {id}: {error}");
            }
            Ok(status)
        })
    }

    /// Polls less often as a job gets older, so that polling adds about 1% to its time.
    fn wait(&self, id: &JobId, timeout: Duration) -> Result<JobStatus> {
        let age = self.with_job(id, |job| Ok(job.since.elapsed()))?;
        std::thread::sleep(timeout.max((age / 100).min(LAST_POLL_INTERVAL)));
        self.status(id)
    }

    fn poll_interval(&self) -> Duration {
        FIRST_POLL_INTERVAL
    }

    fn counters(&self, id: &JobId) -> Result<Option<Counters>> {
        self.with_job(id, |job| {
            job.tracker.status(&self.yarn)?;
            Ok(job.tracker.counters())
        })
    }

    fn task_failures(&self, id: &JobId, skip: usize) -> Result<Vec<TaskFailure>> {
        self.with_job(id, |job| {
            job.tracker.locate(&self.yarn)?;
            Ok(job.tracker.failures().iter().skip(skip).cloned().collect())
        })
    }

    fn task_reports(&self, id: &JobId) -> Result<Vec<howdah_job::TaskReport>> {
        self.with_job(id, |job| {
            job.tracker.locate(&self.yarn)?;
            Ok(job.tracker.task_reports())
        })
    }

    fn archived_conf(&self, id: &JobId) -> Result<Option<Vec<u8>>> {
        let id = job_id(application_id(id)?);
        web_server::archived_conf(&self.context, &id)
    }

    fn kill(&self, id: &JobId) -> Result<()> {
        let key = "yarn.app.mapreduce.am.hard-kill-timeout-ms";
        let patience =
            self.context
                .conf
                .get_duration(key, Duration::from_secs(10), TimeUnit::Milliseconds)?;
        self.with_job(id, |job| {
            if job.tracker.status(&self.yarn)?.state.is_complete() {
                return Ok(());
            }
            match job.tracker.ask_master_to_kill() {
                true => {
                    job.kill_deadline = job.kill_deadline.or(Instant::now().checked_add(patience))
                }
                false => self.yarn.kill(application_id(id)?)?,
            }
            Ok(())
        })
    }

    fn jobs(&self) -> Result<Vec<JobStatus>> {
        let applications = self.yarn.applications(master::APPLICATION_TYPE, None)?;
        Ok(applications.iter().map(status::of_application).collect())
    }

    fn logs(&self, id: &JobId, attempt: Option<&AttemptId>, out: &mut dyn Write) -> Result<()> {
        let placements = self.with_job(id, |job| {
            job.tracker.status(&self.yarn)?;
            job.tracker.placements(attempt)
        })?;
        placements
            .iter()
            .try_for_each(|placement| logs::copy(&self.context, placement, out))
    }
}
