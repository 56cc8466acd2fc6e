//! A running job's log, in the words of Hadoop's `Job.monitorAndPrintJob`, which tools parse.

use howdah_job::{JobState, JobStatus, Result, RunningJob};
use tracing::info;

use crate::console::Bar;

const LOG: &str = "mapreduce.Job";

pub(crate) struct Reporter<'a> {
    job: &'a RunningJob,
    bar: Option<Bar>,
    announced: bool,
    waiting: Option<String>,
    percentages: Option<[u8; 2]>,
    failures_seen: usize,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(job: &'a RunningJob, bar: Option<Bar>) -> Self {
        Self {
            job,
            bar,
            announced: false,
            waiting: None,
            percentages: None,
            failures_seen: 0,
        }
    }

    pub(crate) fn report(&mut self, status: &JobStatus) -> Result<()> {
        if !std::mem::replace(&mut self.announced, true) {
            if let Some(url) = &status.tracking_url {
                info!(target: LOG, "The url to track the job: {url}");
            }
            info!(target: LOG, "Running job: {}", status.id);
        }
        if status.waiting != self.waiting {
            self.waiting.clone_from(&status.waiting);
            self.waiting
                .iter()
                .for_each(|reason| info!(target: LOG, "Waiting: {reason}"));
        }
        if status.state != JobState::Prep {
            self.report_progress(status);
            self.report_failed_attempts(status)?;
        }
        if status.state.is_complete() {
            self.bar = None;
            self.report_end(status)?;
        }
        Ok(())
    }

    fn report_progress(&mut self, status: &JobStatus) {
        let percentages =
            [status.map_progress, status.reduce_progress].map(|done| (done * 100.0) as u8);
        if self.percentages.replace(percentages) == Some(percentages) {
            return;
        }
        let [map, reduce] = percentages;
        let line = format!(" map {map}% reduce {reduce}%");
        match &self.bar {
            Some(bar) if status.reduces == 0 => bar.show(map, line),
            Some(bar) => bar.show(map.midpoint(reduce), line),
            None => info!(target: LOG, "{line}"),
        }
    }

    fn report_failed_attempts(&mut self, status: &JobStatus) -> Result<()> {
        for failure in self.job.task_failures(self.failures_seen)? {
            self.failures_seen += 1;
            if status.failed_attempt.as_ref() != Some(&failure.attempt) {
                info!(target: LOG, "Task Id : {}, Status : FAILED\n{}", failure.attempt, failure.diagnostics);
            }
        }
        Ok(())
    }

    fn report_end(&self, status: &JobStatus) -> Result<()> {
        let JobStatus { id, state, .. } = status;
        if *state == JobState::Succeeded {
            info!(target: LOG, "Job {id} completed successfully");
        }
        if let Some(counters) = self.job.counters()?.filter(|counters| !counters.is_empty()) {
            info!(target: LOG, "{counters}");
        }
        if *state != JobState::Succeeded {
            info!(target: LOG, "Job {id} failed with state {state}");
        }
        // The caller prints the cause next, once, and there a tool takes it for this attempt's diagnostics.
        if let Some(attempt) = &status.failed_attempt {
            info!(target: LOG, "Task Id : {attempt}, Status : FAILED");
        }
        Ok(())
    }
}
