//! A runner that starts this executable again for each attempt, as a cluster does. An attempt is
//! told its id and the staging directory, and nothing else.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use howdah::formats::{Committer, FileOutputCommitter};
use howdah::fs::FileSystemRegistry;
use howdah::job::{
    self, AttemptId, ClientContext, ClientProtocol, ClientProtocolProvider, Counters, JobId,
    JobState, JobStatus, StagedJob, TaskFailure, TaskKind, keys,
};
use howdah::prelude::*;
use howdah::security::User;
use howdah::splits::SplitFile;
use howdah::task::{Host, ReduceAttempt, Resources, TaskJob, run_map};
use howdah_shuffle::Index;

use crate::cases::{self, CASES};
use crate::site::{REDUCES, SPLIT_SIZE, Site};

pub(crate) const IN_PROCESSES: (&str, &str) = (keys::FRAMEWORK, "processes");

const ATTEMPT: &str = "HOWDAH_TEST_ATTEMPT";
const THIS_TEST: &str = "processes::attempts_in_their_own_processes_match_the_reference";

#[test]
fn attempts_in_their_own_processes_match_the_reference() {
    if let Ok(attempt) = std::env::var(ATTEMPT) {
        return run_attempt(attempt.parse().unwrap()).unwrap();
    }
    for ((seed, case), reduces) in (0..).zip(CASES).zip([2, 1, 3, 2, 0].into_iter().cycle()) {
        let site = Site::on_disk(cases::registry());
        let rows = cases::write_rows(&site, &mut cases::random(seed), 1200);
        let memory = ("howdah.memory", ["16k", "8m"][seed as usize % 2]);
        let mut job = site.job(case.name, &[IN_PROCESSES, (SPLIT_SIZE, "15000"), memory]);
        job.set(REDUCES, reduces);
        site.driver.run(job).unwrap();
        let outcome = case.verify(&rows, reduces, site.output());
        outcome.unwrap_or_else(|error| panic!("{}: {error}", case.name));
    }
}

/// Runs in the staging directory, and leaves its map output and counters there.
fn run_attempt(attempt: AttemptId) -> Result {
    let staging = std::env::current_dir()?;
    let conf = Configuration::from_xml("job.xml", &fs::read("job.xml")?)?;
    let context = ClientContext::new(conf, User::remote("task")?, FileSystemRegistry::default());
    let conf = &context.conf;
    let registry = cases::registry().with("wordcount", crate::counters::word_count);
    let committer = Arc::new(FileOutputCommitter::new(&context.for_formats())?);
    let host = Arc::new(Container(staging.clone()));
    let job = TaskJob::new(
        registry.build(conf)?,
        context.for_formats(),
        committer,
        host,
    )?;
    let resources = Resources {
        memory: howdah::task::configured_memory(conf)?.unwrap_or(8 << 20),
        cores: NonZeroUsize::new(2).unwrap(),
        spill_key: None,
    };
    let splits = SplitFile::open(
        &*context.file_systems.local()?,
        &Path::from_local(&staging)?,
    )?;
    let index = attempt.task().index() as usize;
    let map_output = |map: usize| staging.join(format!("map-{map}"));

    let split = (attempt.task().kind() == TaskKind::Map).then(|| splits.get(index));
    let task = TaskContext::new(&job, attempt, split.transpose()?);
    if task.split().is_some() {
        fs::create_dir(map_output(index))?;
        run_map(&task, &resources, &map_output(index))?;
    } else {
        let reduce = ReduceAttempt::new(&task, &resources)?;
        for map in (0..splits.len()).map(map_output) {
            let segments = Index::from_bytes(&fs::read(map.join("file.out.index"))?)?.segments;
            let (segment, mut file) = (&segments[index], File::open(map.join("file.out"))?);
            file.seek(SeekFrom::Start(segment.start))?;
            let bytes = file.take(segment.stored_len);
            reduce.add_segment("a map", bytes, segment.stored_len, segment.raw_len)?;
        }
        reduce.run()?;
    }
    let counters = task.report().counters;
    let counters = serde_json::to_vec(&counters.iter().collect::<Vec<_>>())?;
    Ok(fs::write("counters.json", counters)?)
}

struct Container(PathBuf);

impl Host for Container {
    fn is_cancelled(&self) -> bool {
        false
    }

    fn spill_dir(&self) -> Result<PathBuf> {
        Ok(self.0.clone())
    }

    fn task_dir(&self, _: &AttemptId) -> Result<PathBuf> {
        Ok(self.0.clone())
    }

    fn await_commit_permission(&self, _: &AttemptId) -> Result {
        Ok(())
    }
}

pub(crate) struct Processes;

impl ClientProtocolProvider for Processes {
    fn name(&self) -> &str {
        IN_PROCESSES.1
    }

    fn connect(&self, context: &ClientContext) -> job::Result<Arc<dyn ClientProtocol>> {
        Ok(Arc::new(Connection {
            context: context.clone(),
            staging: tempfile::tempdir().unwrap(),
            counters: Mutex::default(),
        }))
    }
}

/// Runs its one job to the end before `submit` returns.
struct Connection {
    context: ClientContext,
    staging: tempfile::TempDir,
    counters: Mutex<Counters>,
}

impl Connection {
    fn start(&self, staging: &std::path::Path, attempt: AttemptId) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", THIS_TEST]).current_dir(staging);
        let output = command
            .env_clear()
            .env(ATTEMPT, attempt.to_string())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stdout)
        );

        let report = staging.join("counters.json");
        let counters: Vec<(String, String, i64)> =
            serde_json::from_slice(&fs::read(&report).unwrap()).unwrap();
        fs::remove_file(report).unwrap();
        for (group, name, value) in counters {
            self.counters.lock().unwrap().add(&group, &name, value);
        }
    }
}

impl ClientProtocol for Connection {
    fn new_job_id(&self) -> job::Result<JobId> {
        Ok(JobId::new("1", 1))
    }

    fn staging_area(&self, _: &JobId) -> job::Result<Path> {
        Ok(Path::from_local(self.staging.path().join("area"))?)
    }

    fn submit(&self, staged: &StagedJob) -> job::Result<()> {
        let job = self.context.with_conf(staged.read_conf(&self.context)?);
        let committer = FileOutputCommitter::new(&job.for_formats())?;
        committer.setup_job()?;
        for (kind, key) in [
            (TaskKind::Map, keys::MAPS),
            (TaskKind::Reduce, keys::REDUCES),
        ] {
            for index in 0..job.conf.get_i32(key, 1)? {
                let attempt = staged.id.task(kind, index as u32).attempt(0);
                self.start(staged.directory.to_local().unwrap(), attempt);
            }
        }
        Ok(committer.commit_job()?)
    }

    fn status(&self, id: &JobId) -> job::Result<JobStatus> {
        Ok(JobStatus::new(id.clone(), JobState::Succeeded))
    }

    fn counters(&self, _: &JobId) -> job::Result<Option<Counters>> {
        Ok(Some(self.counters.lock().unwrap().clone()))
    }

    fn task_failures(&self, _: &JobId, _: usize) -> job::Result<Vec<TaskFailure>> {
        Ok(Vec::new())
    }

    fn kill(&self, _: &JobId) -> job::Result<()> {
        Ok(())
    }

    fn jobs(&self) -> job::Result<Vec<JobStatus>> {
        Ok(Vec::new())
    }

    fn logs(&self, id: &JobId, _: Option<&AttemptId>, _: &mut dyn Write) -> job::Result<()> {
        Err(job::Error::UnknownJob(id.clone()))
    }
}
