//! The timeline, as rows of bars.

use crate::record::JobRecord;
use crate::timeline::{Span, Step};
use crate::units::{count, counted, duration, percent};

/// With more rows than this they are drawn thin, and not named.
const NAMED_ROWS: usize = 16;
/// A row with more bars than this has no room for gaps between them.
const SEPARATE_BARS: usize = 80;
/// In percent of the whole, the narrowest bar that may have room for its name.
const NAMED_WIDTH: f64 = 4.0;
const MAX_TICKS: u64 = 8;

pub(super) struct Chart {
    pub(super) phases: Vec<Bar>,
    pub(super) rows: Vec<Row>,
    pub(super) is_crowded: bool,
    /// Places in percent, and their times.
    pub(super) ticks: Vec<(f64, String)>,
    /// Each kind of step, and how long its phase took.
    pub(super) legend: Vec<(&'static str, String)>,
    pub(super) longest: Option<String>,
}

pub(super) struct Row {
    pub(super) label: String,
    pub(super) is_dense: bool,
    pub(super) bars: Vec<Bar>,
}

pub(super) struct Bar {
    pub(super) class: &'static str,
    pub(super) left: f64,
    pub(super) width: f64,
    pub(super) name: Option<String>,
    pub(super) description: String,
}

impl Chart {
    pub(super) fn new(record: &JobRecord) -> Chart {
        let (timeline, elapsed) = (&record.work.timeline, record.elapsed);
        let failed = record.summary.failed_attempt();
        let failed = failed.map(|failed| (Step::of(failed.task()), Some(failed.task().index())));
        let bar = |span: &Span| {
            let (left, width) = (percent(span.start, elapsed), percent(span.len(), elapsed));
            Bar {
                class: match failed == Some((span.step, span.task)) {
                    true => "Failed",
                    false => span.step.label(),
                },
                left,
                width: width.min(100.0 - left),
                name: (width >= NAMED_WIDTH).then(|| name(span)),
                description: describe(span),
            }
        };
        let worker = match record.work.memory {
            Some(_) => "Worker",
            None => "Slot",
        };
        let row = |(number, spans): (u32, &Vec<Span>)| Row {
            label: format!("{worker} {number}"),
            is_dense: spans.len() > SEPARATE_BARS,
            bars: spans.iter().map(bar).collect(),
        };
        let single_tasks = timeline.spans().filter(|span| span.tasks == 1);
        Chart {
            phases: timeline.phases.iter().map(bar).collect(),
            rows: (1..).zip(&timeline.workers).map(row).collect(),
            is_crowded: timeline.workers.len() > NAMED_ROWS,
            ticks: ticks(elapsed),
            legend: (timeline.phases.iter())
                .map(|phase| (phase.step.label(), duration(phase.len())))
                .collect(),
            longest: single_tasks.max_by_key(|span| span.len()).map(describe),
        }
    }
}

fn name(span: &Span) -> String {
    let step = span.step.label();
    match (span.tasks, span.task) {
        (1, Some(task)) => format!("{step} {}", count(task)),
        (2.., _) => counted(span.tasks, &format!("{} task", step.to_lowercase())),
        _ => step.to_owned(),
    }
}

fn describe(span: &Span) -> String {
    let text = format!("{}, {}", name(span), duration(span.len()));
    match &span.input {
        Some(input) => format!("{text}, on {input}"),
        None => text,
    }
}

/// Round times, as a clock has them.
fn ticks(elapsed: u64) -> Vec<(f64, String)> {
    const SECOND: u64 = 1_000_000;
    let fractions = (1..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let sixtieths = [SECOND, 60 * SECOND].map(|unit| [1, 2, 5, 10, 15, 30].map(|n| n * unit));
    let hours = (0..24).map(|doublings| (3600 * SECOND) << doublings);
    let mut steps = fractions
        .chain(sixtieths.into_iter().flatten())
        .chain(hours);
    let step = steps.find(|step| elapsed / step < MAX_TICKS);
    let times = step
        .into_iter()
        .flat_map(|step| (1..MAX_TICKS).map(move |n| n * step));
    // The last label needs room on its right.
    (times.map(|time| (percent(time, elapsed), duration(time))))
        .filter(|(place, _)| *place < 92.0)
        .collect()
}
