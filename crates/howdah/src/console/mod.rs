//! The process's standard error, panics and signals. Nothing here acts until it is installed.

mod interrupts;
mod log;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use howdah_task::Result;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::SIGPIPE;

pub(crate) use interrupts::Busy;
use interrupts::Interrupts;

#[derive(Debug, Default)]
pub(crate) struct Console {
    pub(crate) interrupts: Arc<Interrupts>,
    installed: OnceLock<()>,
    /// The bar on the screen, which log lines must make way for.
    bar: Mutex<Option<ProgressBar>>,
    /// The message and place of the first panic.
    panic: OnceLock<(String, String)>,
}

impl Console {
    pub(crate) fn install(self: &Arc<Self>) {
        self.installed.get_or_init(|| {
            // A program that has chosen its own subscriber keeps it.
            let _ = tracing::subscriber::set_global_default(log::Logger::new(self.clone()));
            self.interrupts.enable();
            self.quieten_panics();
        });
    }

    /// A panic in a job's code becomes the job's error, so it is not printed here as well,
    /// unless the user asked for backtraces.
    fn quieten_panics(self: &Arc<Self>) {
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|wanted| wanted != "0") {
            return;
        }
        let console = self.clone();
        std::panic::set_hook(Box::new(move |panic| {
            let place = panic
                .location()
                .map(ToString::to_string)
                .unwrap_or_default();
            console
                .panic
                .get_or_init(|| (panic.payload_as_str().unwrap_or_default().to_owned(), place));
        }));
    }

    /// A progress bar, if standard error is a terminal that has none yet.
    pub(crate) fn progress_bar(self: &Arc<Self>) -> Option<Bar> {
        let mut shown = lock(&self.bar);
        if self.installed.get().is_none() || shown.is_some() || !io::stderr().is_terminal() {
            return None;
        }
        let style = ProgressStyle::with_template("{elapsed_precise} [{wide_bar}]{msg}").ok()?;
        let bar = ProgressBar::new(100).with_style(style.progress_chars("=> "));
        if bar.is_hidden() {
            return None;
        }
        *shown = Some(bar.clone());
        Some(Bar {
            bar,
            console: self.clone(),
        })
    }

    /// Writes whole lines to standard error. If that is closed, the job goes on regardless.
    fn print(&self, lines: &str) {
        let write = || drop(io::stderr().write_all(lines.as_bytes()));
        match &*lock(&self.bar) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    /// Gives the value of a program that succeeded. For one that failed, prints why and gives
    /// the status to exit with.
    pub(crate) fn conclude<T>(&self, program: &str, outcome: Result<T>) -> Result<T, i32> {
        let is_closed_pipe = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
        let mut outcome =
            match outcome.and_then(|value| Ok(io::stdout().flush().map(|()| value)?)) {
                Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => {
                    return Err(killed_by(SIGPIPE));
                }
                outcome => outcome.map_err(|error| error.to_string()),
            };
        match (self.panic.get(), &mut outcome) {
            (Some((text, place)), Err(message)) if message.contains(text) => {
                *message += &format!(" (at {place})");
            }
            (Some((text, place)), _) => tracing::warn!("A thread panicked: {text} (at {place})"),
            (None, _) => {}
        }
        outcome.map_err(|message| {
            self.print(&format!("{program}: {message}\n"));
            self.interrupts.received().map_or(1, killed_by)
        })
    }
}

/// The status that a shell reports for a process that `signal` ended.
fn killed_by(signal: i32) -> i32 {
    128 + signal
}

/// A progress bar, which leaves the screen when dropped.
pub(crate) struct Bar {
    bar: ProgressBar,
    console: Arc<Console>,
}

impl Bar {
    pub(crate) fn show(&self, percent: u8, message: String) {
        self.bar.update(|state| state.set_pos(percent.into()));
        self.bar.set_message(message);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        lock(&self.console.bar).take();
        self.bar.finish_and_clear();
    }
}

/// What these locks guard is whole between any two operations on it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
