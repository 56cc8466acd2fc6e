//! SIGINT, SIGTERM and SIGHUP: kill the running jobs and let them clean up, then let the process end.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use howdah_job::{Error, JobId, Result, RunningJob};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::lock;

/// How long jobs get to stop. Code that neither reads nor emits records never hears of a kill.
const GRACE: Duration = Duration::from_secs(15);
/// `timeout` and `sudo` can deliver one request twice, which must not count as a second one.
const ECHO: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub(crate) struct Interrupts(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    enabled: bool,
    /// The handlers go in with the first job, so that other commands pay nothing for them.
    listening: bool,
    /// How many [`Busy`] values there are. With none, a signal ends the process as usual.
    busy: usize,
    jobs: Vec<RunningJob>,
    received: Option<i32>,
}

impl Interrupts {
    pub(super) fn enable(&self) {
        lock(&self.0).enabled = true;
    }

    pub(super) fn received(&self) -> Option<i32> {
        lock(&self.0).received
    }

    /// Keeps a signal from ending the process at once, for as long as the value lives.
    pub(crate) fn defer(self: &Arc<Self>) -> Result<Busy> {
        let mut state = lock(&self.0);
        if state.enabled && !state.listening {
            let interrupts = self.clone();
            let listener = thread::Builder::new().name("howdah-signals".to_owned());
            // Under `nohup` the job is meant to outlive its terminal.
            let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
            Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))
                .and_then(|signals| listener.spawn(move || interrupts.listen(signals)))
                .map_err(|error| Error::provider(format!("cannot listen for signals: {error}")))?;
            state.listening = true;
        }
        state.busy += 1;
        Ok(Busy {
            interrupts: self.clone(),
            job: None,
        })
    }

    fn listen(&self, mut signals: Signals) {
        let Some(signal) = signals.forever().next() else {
            return;
        };
        let (is_busy, jobs) = {
            let mut state = lock(&self.0);
            state.received = Some(signal);
            (state.busy > 0, state.jobs.clone())
        };
        if is_busy {
            tracing::warn!(target: "howdah", "Stopping; interrupt again to leave without cleaning up");
            // A cluster may be slow to answer, and this thread must stay free for the next signal.
            thread::spawn(move || jobs.iter().for_each(kill));
            let start = Instant::now();
            while start.elapsed() < GRACE
                && (signals.pending().count() == 0 || start.elapsed() < ECHO)
            {
                thread::sleep(Duration::from_millis(50));
            }
        }
        // For these signals the call does not return.
        let _ = emulate_default_handler(signal);
    }
}

/// Work that would leave something behind if the process ended in the middle of it.
#[derive(Debug)]
pub(crate) struct Busy {
    interrupts: Arc<Interrupts>,
    job: Option<JobId>,
}

impl Busy {
    /// Fails if a signal has come.
    pub(crate) fn check(&self) -> Result<()> {
        self.interrupts
            .received()
            .map_or(Ok(()), |_| Err(Error::Interrupted))
    }

    /// Kills `job` when a signal comes, or now if one has.
    pub(crate) fn kill_on_signal(&mut self, job: &RunningJob) {
        let mut state = lock(&self.interrupts.0);
        state.jobs.push(job.clone());
        self.job = Some(job.id().clone());
        if state.received.is_some() {
            drop(state);
            kill(job);
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut state = lock(&self.interrupts.0);
        state.busy -= 1;
        if let Some(id) = &self.job {
            state.jobs.retain(|job| job.id() != id);
        }
    }
}

fn kill(job: &RunningJob) {
    if let Err(error) = job.kill() {
        tracing::warn!(target: "howdah", "Could not kill {}: {error}", job.id());
    }
}

#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills in
    // the old one, which outlives it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(test)]
mod tests {
    use signal_hook::consts::{SIGKILL, SIGPIPE};

    #[test]
    fn only_an_ignored_signal_is_found_ignored() {
        // Rust's runtime ignores SIGPIPE, and nothing can ignore SIGKILL.
        let signals = [SIGPIPE, SIGKILL, 0, -1, i32::MAX];
        assert_eq!(
            signals.map(super::is_ignored),
            [true, false, false, false, false]
        );
    }
}
