//! Running the programs of one row in turn.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::input::Input;
use super::measure::{self, Sample};
use super::programs::{Program, Run};
use super::rows::{Job, Row};
use super::scripts::Scripts;
use crate::process;

/// A program that has had this long is not run again.
const ENOUGH_SECONDS: f64 = 10.0;

/// A program that has had less than this gets up to [`MAX_EXTRA_RUNS`] more, since short runs are noisy.
const TOO_FEW_SECONDS: f64 = 0.25;
const MAX_EXTRA_RUNS: usize = 20;

/// `HadoopSplits` reports the best of this many plans in a row, by when a server is warm too.
const SPLIT_ROUNDS: usize = 7;

/// One program's part in a race.
pub(super) struct Entry {
    pub(super) program: Program,
    pub(super) samples: Vec<Sample>,
    pub(super) failed: bool,
}

impl Entry {
    /// The median time and the highest peak, if every run gave the right output.
    pub(super) fn result(&self) -> Option<Sample> {
        let mut times: Vec<_> = self.samples.iter().map(|sample| sample.seconds).collect();
        times.sort_by(f64::total_cmp);
        let peak_mib = self
            .samples
            .iter()
            .map(|sample| sample.peak_mib)
            .reduce(f64::max)?;
        let seconds = times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]);
        (!self.failed).then_some(Sample { seconds, peak_mib })
    }

    fn wants_another(&self, runs: usize) -> bool {
        let spent: f64 = self.samples.iter().map(|sample| sample.seconds).sum();
        let runs = if spent < TOO_FEW_SECONDS {
            runs + MAX_EXTRA_RUNS
        } else {
            runs
        };
        !self.failed && spent < ENOUGH_SECONDS && self.samples.len() < runs
    }
}

pub(super) struct Race<'a> {
    pub(super) row: &'a Row,
    pub(super) howdah: &'a Path,
    pub(super) cores: u64,
    pub(super) input: &'a Path,
    pub(super) input_bytes: u64,
    /// An empty directory for outputs and temporary files.
    pub(super) work: &'a Path,
}

impl Race<'_> {
    /// Runs the programs round after round, so that a change in the machine's speed reaches them all.
    pub(super) fn run(&self, programs: impl Iterator<Item = Program>, runs: usize) -> Vec<Entry> {
        let entry = |program| Entry {
            program,
            samples: Vec::new(),
            failed: false,
        };
        let mut entries: Vec<_> = programs.map(entry).collect();
        let mut first = None;
        while entries.iter().any(|entry| entry.wants_another(runs)) {
            for entry in entries.iter_mut().filter(|entry| entry.wants_another(runs)) {
                match self.run_once(entry.program, &mut first) {
                    Ok(sample) => {
                        if entry.samples.len() < runs {
                            eprintln!(
                                "{}: {} took {:.3} s",
                                self.row.name, entry.program, sample.seconds
                            );
                        }
                        entry.samples.push(sample);
                    }
                    Err(error) => {
                        eprintln!("{}: {}: {error:#}", self.row.name, entry.program);
                        entry.failed = true;
                    }
                }
            }
        }
        entries
    }

    /// Where the first program's output is kept.
    pub(super) fn expected(&self) -> PathBuf {
        self.work.join("expected")
    }

    /// Decodes compressed output. Sorts lines whose order is each program's own: grep's ties, and
    /// the output of maps, which are numbered by the size of their splits.
    fn make_comparable(&self, output: &Path) -> Result<()> {
        let filter = match self.row.job {
            Job::Grep | Job::Streaming(Scripts { reducer: None, .. }) => "LC_ALL=C sort",
            _ if self.row.output_suffix.is_empty() => return Ok(()),
            _ => "cat",
        };
        let script =
            format!(r#"set -o pipefail; "$0" fs -text part* | {filter} >text && rm part*"#);
        process::run(
            Command::new("bash")
                .current_dir(output)
                .args(["-c", &script])
                .arg(self.howdah),
        )
    }

    /// `first` is the program whose output is kept for the others to be compared with.
    fn run_once(&self, program: Program, first: &mut Option<Program>) -> Result<Sample> {
        let dir = tempfile::tempdir_in(self.work)?;
        let [output, scratch, log, printed] =
            ["output", "scratch", "log", "printed"].map(|name| dir.path().join(name));
        fs::create_dir(&scratch)?;
        let run = Run {
            race: self,
            output: &output,
            scratch: &scratch,
        };
        let mut command = program.command(&run, File::create(&printed)?)?;
        if self.row.on_disk {
            measure::settle_disk(self.input)?;
        }
        if !matches!(self.row.input, Input::Tree { .. }) {
            measure::warm_memory(self.input_bytes)?;
        }
        let mut sample = measure::time(&mut command, &log, self.row.on_disk.then_some(&output))?;
        if program.times_itself(self.row.job) {
            sample.seconds = fs::read_to_string(printed)?.trim().parse()?;
        } else if self.row.job == Job::Splits {
            for _ in 1..SPLIT_ROUNDS {
                fs::remove_dir_all(&output)?;
                let again = measure::time(&mut command, &log, None)?;
                sample.seconds = sample.seconds.min(again.seconds);
            }
        }

        if program == Program::Alone {
            return Ok(sample);
        }
        self.make_comparable(&output)?;
        let expected = self.expected();
        match first {
            Some(first) => measure::compare(&expected, &output)
                .with_context(|| format!("compared with {first}"))?,
            None => {
                fs::rename(output, expected)?;
                *first = Some(program);
            }
        }
        Ok(sample)
    }
}
