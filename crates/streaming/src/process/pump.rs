//! Feeds a command and drains it on one thread. No pipe call blocks, so nothing can deadlock.

use std::io;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFlags, Timespec, poll};

use super::group::Group;
use super::pipe::{CAPACITY, Pipe};
use crate::error::{Error, Result};

/// How often a quiet command is checked for having exited, timed out or been cancelled.
const TICK: Duration = Duration::from_millis(50);
/// How long stderr is still read once only processes left behind by the command hold it open.
const STDERR_GRACE: Duration = Duration::from_millis(500);
/// Tools read and write 4 KiB at a time, and waking for each costs more than the records in it.
/// So after a round that moved less than this, the pump sleeps while the pipes fill.
const WORTH_WAKING: usize = CAPACITY / 4;
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// The task's side of the conversation with a command.
pub(super) trait Exchange {
    /// Appends about `wanted` bytes for the command's stdin, or none if there are no more.
    fn produce(&mut self, buffer: &mut Vec<u8>, wanted: usize) -> Result<()>;
    /// Takes the whole records at the front of the command's stdout and returns their length.
    /// `last` says that no more bytes will follow.
    fn consume(&mut self, bytes: &[u8], last: bool) -> Result<usize>;
    /// Takes the next bytes of the command's stderr.
    fn stderr(&mut self, bytes: &[u8]);
    /// Called every round. An error stops the command.
    fn pulse(&mut self) -> Result<()>;
}

/// What is tolerated of a command.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The longest that it may neither read, write nor report.
    pub(super) silence: Option<Duration>,
    /// The most bytes in one output record.
    pub(super) record: usize,
    /// Whether an exit status other than zero is a failure.
    pub(super) must_succeed: bool,
}

/// How a command failed.
pub(super) enum Failure {
    Exit(ExitStatus),
    /// It showed no life for this long. If it had `exited`, a process it left kept stdout open.
    Silence {
        limit: Duration,
        exited: bool,
    },
    LongRecord,
}

pub(super) struct Pump {
    group: Group,
    limits: Limits,
    stdin: Pipe,
    stdout: Pipe,
    stderr: Pipe,
    input: Vec<u8>,
    /// How much of `input` has been written.
    sent: usize,
    output: Vec<u8>,
    /// How much of `output` has been read but not consumed.
    held: usize,
    /// An unfinished record is looked at again only when it has doubled, to keep the cost linear.
    retry_at: usize,
    messages: Vec<u8>,
}

impl Pump {
    pub(super) fn new(mut group: Group, limits: Limits) -> Result<Pump> {
        Ok(Pump {
            stdin: Pipe::new(group.command.stdin.take())
                .map_err(pipe_error)?
                .enlarged(),
            stdout: Pipe::new(group.command.stdout.take())
                .map_err(pipe_error)?
                .enlarged(),
            stderr: Pipe::new(group.command.stderr.take()).map_err(pipe_error)?,
            group,
            limits,
            input: Vec::new(),
            sent: 0,
            output: vec![0; CAPACITY],
            held: 0,
            retry_at: 0,
            messages: vec![0; 64 << 10],
        })
    }

    /// Runs until the command has exited and its stdout has ended. As in a shell's `$(...)`,
    /// that includes what the processes it started still write there.
    pub(super) fn run(mut self, exchange: &mut dyn Exchange) -> Result<Option<Failure>> {
        let started = Instant::now();
        let mut last_active = started;
        let mut finished_at = None;
        let mut total = 0;
        let mut pause = Duration::from_micros(10);
        loop {
            let moved = self.feed(exchange)? + self.drain(exchange)? + self.listen(exchange)?;
            exchange.pulse()?;
            if self.held > self.limits.record {
                self.consume(exchange, false)?;
                if self.held > self.limits.record {
                    return Ok(Some(Failure::LongRecord));
                }
            }

            let status = self.group.command.try_wait().map_err(pipe_error)?;
            let failure = status.filter(|status| self.limits.must_succeed && !status.success());
            if status.is_some() && (failure.is_some() || !self.stdout.is_open()) {
                let waited = finished_at.get_or_insert_with(Instant::now).elapsed();
                if !self.stderr.is_open() || waited > STDERR_GRACE {
                    if failure.is_none() {
                        self.consume(exchange, true)?;
                    }
                    return Ok(failure.map(Failure::Exit));
                }
            }

            if moved > 0 {
                last_active = Instant::now();
                total += moved;
                let could_feed = self.stdin.is_open() && self.sent == self.input.len();
                if moved < WORTH_WAKING && total > CAPACITY && !could_feed {
                    // As long as the command has so far taken to move that much.
                    let nap = (last_active - started).mul_f64(WORTH_WAKING as f64 / total as f64);
                    std::thread::sleep(nap.min(LONGEST_NAP));
                }
                continue;
            }
            let silent = last_active.elapsed();
            if let Some(limit) = self.limits.silence.filter(|&limit| silent > limit) {
                let exited = status.is_some();
                return Ok(Some(Failure::Silence { limit, exited }));
            }
            // An exit wakes no pipe, but it nearly always follows at once on the end of stdout.
            self.wait(match self.stdout.is_open() {
                true => TICK,
                false => {
                    pause = TICK.min(pause * 2);
                    pause
                }
            })?;
        }
    }

    /// A command that closes its stdin, as `head` does, is simply fed no more.
    fn feed(&mut self, exchange: &mut dyn Exchange) -> Result<usize> {
        if self.stdin.is_open() && self.sent == self.input.len() {
            self.input.clear();
            self.sent = 0;
            exchange.produce(&mut self.input, CAPACITY)?;
            if self.input.is_empty() {
                self.stdin.close();
            }
        }
        let written = self
            .stdin
            .write(&self.input[self.sent..])
            .map_err(pipe_error)?;
        self.sent += written;
        Ok(written)
    }

    fn drain(&mut self, exchange: &mut dyn Exchange) -> Result<usize> {
        if self.output.len() - self.held < CAPACITY / 2 {
            self.output.resize(self.held + CAPACITY, 0);
        }
        let read = self
            .stdout
            .read(&mut self.output[self.held..])
            .map_err(pipe_error)?;
        self.held += read;
        if read > 0 && self.held >= self.retry_at {
            self.consume(exchange, false)?;
        }
        Ok(read)
    }

    fn consume(&mut self, exchange: &mut dyn Exchange, last: bool) -> Result<()> {
        let consumed = exchange.consume(&self.output[..self.held], last)?;
        self.output.copy_within(consumed..self.held, 0);
        self.held -= consumed;
        self.retry_at = self.held * 2;
        Ok(())
    }

    fn listen(&mut self, exchange: &mut dyn Exchange) -> Result<usize> {
        let read = self.stderr.read(&mut self.messages).map_err(pipe_error)?;
        exchange.stderr(&self.messages[..read]);
        Ok(read)
    }

    fn wait(&self, pause: Duration) -> Result<()> {
        let mut pipes: Vec<_> = (self.stdin.interest(PollFlags::OUT).into_iter())
            .chain(self.stdout.interest(PollFlags::IN))
            .chain(self.stderr.interest(PollFlags::IN))
            .collect();
        let timeout = Timespec {
            tv_sec: 0,
            tv_nsec: pause.subsec_nanos().into(),
        };
        match poll(&mut pipes, Some(&timeout)) {
            Ok(_) | Err(rustix::io::Errno::INTR) => Ok(()),
            Err(errno) => Err(pipe_error(errno.into())),
        }
    }
}

fn pipe_error(cause: io::Error) -> Error {
    Error::io("exchange data with the command", cause)
}
