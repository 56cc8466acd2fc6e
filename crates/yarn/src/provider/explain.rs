//! Turns the cluster's diagnostics into what a user needs to read.

use super::executable;

/// What a shell or the dynamic loader says of a program that cannot start.
const START_FAILURES: [(&str, &str); 5] = [
    (
        "cannot execute binary file",
        "it was built for another processor or system",
    ),
    (
        "error while loading shared libraries",
        "the node lacks a library that it needs",
    ),
    ("GLIBC_", "it needs a newer C library than the node has"),
    (
        "Permission denied",
        "the node's local directories may be mounted noexec",
    ),
    ("cannot execute", "the node lacks its dynamic loader"),
];

/// The capacity scheduler works out a queue's size only when nodes or the queues' settings change.
const NO_CAPACITY: &str = "Queue's max capacity (absolute resource) = <memory:0,";

/// Why an attempt failed, from all that the master recorded about it.
pub(super) fn attempt_failure(diagnostics: &[String]) -> String {
    // The master puts this before what the task itself reported; the rest is about its container.
    if let Some(own) = diagnostics
        .iter()
        .find_map(|text| text.strip_prefix("Error: "))
    {
        return own.trim().to_owned();
    }
    let all = diagnostics.join("\n");
    let mut about_executable = all.lines().filter(|line| line.contains(".howdah/bin/java"));
    let start_failure = about_executable.find_map(|line| {
        let (_, cause) = START_FAILURES
            .iter()
            .find(|(sign, _)| line.contains(sign))?;
        Some((line.trim(), cause))
    });
    match start_failure {
        Some((line, cause)) => format!(
            "the job's executable cannot run on the node: {cause}. Build one that can, and name it in {}.\n{line}",
            executable::KEY
        ),
        None => all.trim().to_owned(),
    }
}

/// Why a job failed without a task being to blame.
pub(super) fn job_failure(diagnostics: &str) -> String {
    let text = diagnostics.trim();
    match text.contains("main class org.apache.hadoop.mapreduce.v2.app.MRAppMaster") {
        true => format!(
            "the node cannot find Hadoop's MapReduce jars; set mapreduce.application.classpath, \
             or HADOOP_MAPRED_HOME in yarn.app.mapreduce.am.env\n{text}"
        ),
        false => text.to_owned(),
    }
}

/// Why an application has no master yet, without the time and the figures, which keep changing.
pub(super) fn wait_for_master(diagnostics: &str, queue: &str) -> Option<String> {
    if diagnostics.contains("AM container is launched")
        || diagnostics.contains("assigned a container for AM")
    {
        return None;
    }
    let text = diagnostics
        .strip_prefix('[')
        .and_then(|text| text.split_once("] "));
    let text = text.map_or(diagnostics, |(_time, text)| text);
    let reason = match text.contains(NO_CAPACITY) {
        true => {
            "The scheduler has given the queue no capacity; a new reservation gets its own only after yarn rmadmin -refreshQueues."
        }
        false => text.split("Details :").next().unwrap_or(text).trim(),
    };
    Some(
        format!("queue {queue} has not started the job's application master. {reason}")
            .trim_end()
            .to_owned(),
    )
}
