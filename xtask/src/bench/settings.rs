//! The `-D` options of howdah and Hadoop.

use super::input::Input;
use super::programs::Run;
use super::rows::{Job, Row};

const FORMATS: &str = "org.apache.hadoop.mapreduce.lib";

/// What the row asks of both.
pub(super) fn of_row(row: &Row) -> Vec<String> {
    let mut settings = Vec::from_iter(
        row.reduces
            .map(|count| format!("-Dmapreduce.job.reduces={count}")),
    );
    if let Input::Files { suffix: ".seq", .. } = row.input {
        settings.push(format!(
            "-Dmapreduce.job.inputformat.class={FORMATS}.input.SequenceFileInputFormat"
        ));
    }
    match row.output_suffix {
        "" => {}
        ".seq" => settings.push(format!(
            "-Dmapreduce.job.outputformat.class={FORMATS}.output.SequenceFileOutputFormat"
        )),
        suffix => {
            let codec = match suffix {
                ".gz" => "Gzip",
                ".zst" => "ZStandard",
                ".bz2" => "BZip2",
                ".snappy" => "Snappy",
                _ => "Lz4",
            };
            let key = "-Dmapreduce.output.fileoutputformat.compress";
            settings.extend([
                format!("{key}=true"),
                format!("{key}.codec=org.apache.hadoop.io.compress.{codec}Codec"),
            ]);
        }
    }
    settings
}

/// A task on every core, each map with a buffer that it fills once; no checksum files, no idle polling.
pub(super) fn for_hadoop(run: &Run) -> Vec<String> {
    let row = run.race.row;
    let split_bytes = run
        .race
        .input_bytes
        .div_ceil(run.race.cores)
        .clamp(1 << 20, 128 << 20);
    // A record takes 16 bytes more in the buffer, which is most of what a word takes.
    let growth = if matches!(row.job, Job::Sort | Job::TeraSort | Job::Join) {
        2
    } else {
        5
    };
    let mut settings = vec![
        (
            "mapreduce.local.map.tasks.maximum",
            run.race.cores.to_string(),
        ),
        (
            "mapreduce.local.reduce.tasks.maximum",
            run.race.cores.to_string(),
        ),
        ("fs.local.block.size", split_bytes.to_string()),
        ("fs.s3a.block.size", split_bytes.to_string()),
        (
            "mapreduce.task.io.sort.mb",
            ((split_bytes * growth) >> 20).to_string(),
        ),
        ("mapreduce.map.sort.spill.percent", "0.99".to_owned()),
        ("mapreduce.task.io.sort.factor", "100".to_owned()),
        ("mapreduce.reduce.input.buffer.percent", "0.7".to_owned()),
        ("mapreduce.client.completion.pollinterval", "10".to_owned()),
        (
            "mapreduce.client.progressmonitor.pollinterval",
            "10".to_owned(),
        ),
        ("io.file.buffer.size", "131072".to_owned()),
        ("fs.file.impl", "FastLocalFileSystem".to_owned()),
        ("hadoop.tmp.dir", run.scratch.display().to_string()),
    ];
    if let Input::Files { files: 1000.., .. } = row.input {
        settings.extend([
            (
                "mapreduce.job.inputformat.class",
                format!("{FORMATS}.input.CombineTextInputFormat"),
            ),
            (
                "mapreduce.input.fileinputformat.split.maxsize",
                split_bytes.to_string(),
            ),
        ]);
    }
    // Only total order gives the same bytes from a reducer on each core.
    if row.reduces.is_none() && matches!(row.job, Job::Sort | Job::TeraSort) {
        settings.push(("mapreduce.job.reduces", run.race.cores.to_string()));
    }
    settings
        .iter()
        .map(|(key, value)| format!("-D{key}={value}"))
        .chain(of_row(row))
        .collect()
}
