//! The tables that `mapred job` prints.

use std::io::{self, Write};
use std::time::UNIX_EPOCH;

use howdah_job::{Counters, JobStatus};

const NAME_WIDTH: usize = 40;
const COLUMNS: [(&str, usize); 13] = [
    ("JobId", 23),
    ("JobName", NAME_WIDTH),
    ("State", 10),
    ("StartTime", 14),
    ("UserName", 12),
    ("Queue", 12),
    ("Priority", 10),
    ("UsedContainers", 15),
    ("RsvdContainers", 15),
    ("UsedMem", 8),
    ("RsvdMem", 8),
    ("NeededMem", 10),
    ("AM info", 10),
];
const UNKNOWN: &str = "N/A";

pub(super) fn write_list(jobs: &[JobStatus], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "Total jobs:{}", jobs.len())?;
    write_row(COLUMNS.map(|(heading, _)| heading.to_owned()), out)?;
    for job in jobs {
        let started = job
            .started
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let known = |cell: Option<String>| cell.unwrap_or_else(|| UNKNOWN.to_owned());
        let cells = [
            job.id.to_string(),
            job.name.chars().take(NAME_WIDTH).collect(),
            job.state.to_string(),
            started.unwrap_or_default().as_millis().to_string(),
            job.user.clone(),
            job.queue.clone(),
            job.priority.clone(),
            known(job.usage.map(|usage| usage.used_containers.to_string())),
            known(job.usage.map(|usage| usage.reserved_containers.to_string())),
            known(job.usage.map(|usage| format!("{}M", usage.used_memory))),
            known(job.usage.map(|usage| format!("{}M", usage.reserved_memory))),
            known(job.usage.map(|usage| format!("{}M", usage.needed_memory))),
            known(job.tracking_url.clone()),
        ];
        write_row(cells, out)?;
    }
    Ok(())
}

/// Other users choose these names, so none may break the row or steer the terminal.
fn write_row(cells: [String; COLUMNS.len()], out: &mut impl Write) -> io::Result<()> {
    let padded: Vec<_> = (cells.iter().zip(COLUMNS))
        .map(|(cell, (_, width))| format!("{:>width$}", cell.replace(char::is_control, " ")))
        .collect();
    writeln!(out, "{}", padded.join("\t"))
}

pub(super) fn write_status(
    job: &JobStatus,
    counters: Option<&Counters>,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "\nJob: {}", job.id)?;
    writeln!(out, "Job File: {}", job.job_file)?;
    writeln!(
        out,
        "Job Tracking URL : {}",
        job.tracking_url.as_deref().unwrap_or_default()
    )?;
    writeln!(out, "Uber job : false")?;
    writeln!(out, "Number of maps: {}", job.maps)?;
    writeln!(out, "Number of reduces: {}", job.reduces)?;
    writeln!(out, "map() completion: {:?}", job.map_progress)?;
    writeln!(out, "reduce() completion: {:?}", job.reduce_progress)?;
    writeln!(out, "Job state: {}", job.state)?;
    writeln!(
        out,
        "retired: {}",
        counters.is_none() && job.state.is_complete()
    )?;
    writeln!(
        out,
        "reason for failure: {}",
        job.failure.as_deref().unwrap_or(" ")
    )?;
    match counters {
        Some(counters) => writeln!(out, "{counters}"),
        None => writeln!(out, "Counters not available. Job is retired."),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use howdah_job::{JobId, JobState, ResourceUsage};

    use super::*;

    #[test]
    fn a_row_has_the_columns_of_mapred_job() {
        let mut job = JobStatus::new(JobId::new("1700000000000", 7), JobState::Running);
        job.name = format!("a\tb{}", "c".repeat(50));
        job.user = "alice".to_owned();
        job.started = Some(UNIX_EPOCH + Duration::from_millis(1_700_000_000_123));
        job.usage = Some(ResourceUsage {
            used_containers: 3,
            used_memory: 4096,
            ..Default::default()
        });
        let mut text = Vec::new();
        write_list(&[job], &mut text).unwrap();

        let row = format!(
            " job_1700000000000_0007\ta b{}\t   RUNNING\t 1700000000123\t       alice\t     default\t   \
             DEFAULT\t              3\t              0\t   4096M\t      0M\t        0M\t       N/A",
            "c".repeat(37)
        );
        assert_eq!(String::from_utf8(text).unwrap().lines().nth(2), Some(&*row));
    }
}
