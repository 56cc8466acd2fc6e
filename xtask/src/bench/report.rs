//! The results as Markdown.

use super::measure::Sample;
use super::programs::Program;
use super::race::Entry;
use super::rows::{Goal, Row};

/// A finished race.
pub(super) struct Outcome {
    pub(super) row: &'static Row,
    pub(super) input_bytes: u64,
    pub(super) entries: Vec<Entry>,
}

impl Outcome {
    fn result(&self, program: Program) -> Option<Sample> {
        self.entries
            .iter()
            .find(|entry| entry.program == program)?
            .result()
    }

    fn fastest_peer(&self) -> Option<(Program, Sample)> {
        let peers = self.entries.iter().filter(|entry| entry.program.is_peer());
        let results = peers.filter_map(|entry| Some((entry.program, entry.result()?)));
        results.min_by(|(_, left), (_, right)| left.seconds.total_cmp(&right.seconds))
    }

    fn slowest_howdah(&self) -> Option<Sample> {
        let ours = self
            .entries
            .iter()
            .filter(|entry| entry.program.is_judged());
        ours.filter_map(Entry::result)
            .max_by(|left, right| left.seconds.total_cmp(&right.seconds))
    }

    fn seconds_per_byte(&self) -> Option<f64> {
        Some(self.result(Program::Howdah)?.seconds / self.input_bytes as f64)
    }

    /// The goal in words, the figure, and whether it is met; nothing if what it needs was not run.
    fn judge(&self, goal: &Goal, all: &[Outcome]) -> Option<(String, String, bool)> {
        let howdah = self.slowest_howdah()?;
        let faster = |peer: Sample, than: String, times: f64| {
            let ratio = peer.seconds / howdah.seconds;
            (
                format!("{times}x {than}"),
                format!("{ratio:.2}x"),
                ratio >= times,
            )
        };
        let leaner = |than: String, mib: f64| {
            (
                format!("Memory at most {than}{mib:.0} MiB"),
                format!("{:.0} MiB", howdah.peak_mib),
                howdah.peak_mib <= mib,
            )
        };
        let adds = |with: Sample, without: Sample, what: String, percent: f64| {
            let added = 100.0 * (with.seconds / without.seconds - 1.0);
            (
                format!("At most {percent}% {what}"),
                format!("{added:.0}%"),
                added <= percent,
            )
        };
        Some(match *goal {
            Goal::FasterThan(peer, times) => faster(self.result(peer)?, peer.to_string(), times),
            Goal::FasterThanAll(times) => {
                let (peer, result) = self.fastest_peer()?;
                faster(result, format!("the fastest peer ({peer})"), times)
            }
            Goal::AddsAtMost(percent) => {
                let alone = Program::Alone;
                adds(
                    howdah,
                    self.result(alone)?,
                    format!("over {alone}"),
                    percent,
                )
            }
            Goal::EncryptionAddsAtMost(percent) => {
                let encrypted = self.result(Program::HowdahEncrypted)?;
                adds(
                    encrypted,
                    howdah,
                    "more with encrypted spills".into(),
                    percent,
                )
            }
            Goal::LeanerThanFastest => {
                let (peer, result) = self.fastest_peer()?;
                leaner(format!("that of {peer}, "), result.peak_mib)
            }
            Goal::PeakMiB(mib) => leaner(String::new(), mib),
            Goal::TimePerByte(name, times) => {
                let other = all.iter().find(|outcome| outcome.row.name == name)?;
                let ratio = self.seconds_per_byte()? / other.seconds_per_byte()?;
                (
                    format!("Time per byte at most {times}x that of `{name}`"),
                    format!("{ratio:.2}x"),
                    ratio <= times,
                )
            }
        })
    }
}

pub(super) fn print_times(outcomes: &[Outcome]) {
    println!("| Job | Program | Median time | Runs | Peak memory | Time over howdah's |");
    println!("|---|---|--:|--:|--:|--:|");
    for outcome in outcomes {
        let howdah = outcome.result(Program::Howdah);
        for (index, entry) in outcome.entries.iter().enumerate() {
            let title = if index == 0 { outcome.row.title } else { "" };
            let warm = if entry.program.times_itself(outcome.row.job) {
                ", in a warm JVM"
            } else {
                ""
            };
            let figures =
                entry
                    .result()
                    .map_or("failed | | |".to_owned(), |Sample { seconds, peak_mib }| {
                        let ratio =
                            howdah.map(|howdah| format!("{:.2}x", seconds / howdah.seconds));
                        let time = if seconds < 1.0 {
                            format!("{:.1} ms", seconds * 1e3)
                        } else {
                            format!("{seconds:.2} s")
                        };
                        format!(
                            "{time} | {} | {peak_mib:.0} MiB | {}",
                            entry.samples.len(),
                            ratio.unwrap_or_default()
                        )
                    });
            println!("| {title} | {}{warm} | {figures} |", entry.program);
        }
    }
}

pub(super) fn print_goals(outcomes: &[Outcome]) {
    println!("| Row | Goal | Measured | |");
    println!("|---|---|--:|---|");
    for outcome in outcomes {
        for (goal, figure, met) in outcome
            .row
            .goals
            .iter()
            .filter_map(|goal| outcome.judge(goal, outcomes))
        {
            let verdict = if met { "met" } else { "**missed**" };
            println!("| `{}` | {goal} | {figure} | {verdict} |", outcome.row.name);
        }
    }
}
