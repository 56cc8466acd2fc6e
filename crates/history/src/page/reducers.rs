//! What each reducer was given: a table of them all, or a chart and a table of the largest.

use crate::advice::{skew, sum};
use crate::record::{JobRecord, Reducer};
use crate::units::{bytes, count, counted, percent};

/// Up to this many reducers each get a row.
const ALL_ROWS: usize = 10;
const LARGEST_ROWS: usize = 5;
const MAX_COLUMNS: usize = 50;

pub(super) struct Reducers {
    pub(super) note: String,
    /// Each stands for the largest of a run of neighbours. Empty if every reducer has a row.
    pub(super) columns: Vec<Row>,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    pub(super) task: u32,
    /// In percent of the largest.
    pub(super) size: f64,
    pub(super) is_skewed: bool,
    pub(super) records: String,
    pub(super) keys: String,
    pub(super) bytes: String,
}

impl Reducers {
    pub(super) fn new(record: &JobRecord) -> Option<Reducers> {
        let (all, expected) = (&record.work.reducers, record.summary.reduces);
        let most = all.iter().map(|reducer| reducer.records).max()?;
        let all_records = sum(all, |reducer| reducer.records);
        let row = |reducer: &Reducer| Row {
            task: reducer.task,
            size: percent(reducer.records, most),
            is_skewed: skew(reducer, all.len(), all_records).is_some(),
            records: count(reducer.records),
            keys: count(reducer.keys),
            bytes: bytes(reducer.bytes),
        };

        let mut note = match all.len() == expected as usize {
            true => counted(expected, "reducer"),
            false => format!(
                "{} of {} finished",
                count(all.len() as u64),
                count(expected)
            ),
        };
        let (mut listed, mut columns) = (all.clone(), Vec::new());
        if all.len() > ALL_ROWS {
            let runs = all.chunks(all.len().div_ceil(MAX_COLUMNS));
            let largest = runs.filter_map(|run| run.iter().max_by_key(|reducer| reducer.records));
            columns = largest.map(row).collect();
            listed.sort_by_key(|reducer| std::cmp::Reverse(reducer.records));
            listed.truncate(LARGEST_ROWS);
            note += &format!("; the largest {LARGEST_ROWS} are listed");
        }
        Some(Reducers {
            note,
            columns,
            rows: listed.iter().map(row).collect(),
        })
    }
}
