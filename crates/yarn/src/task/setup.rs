//! What a task learns from its container's directory and environment.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::{env, fs};

use howdah_conf::{Configuration, Environment};
use howdah_job::{AttemptId, CacheEntry, CacheKind};
use howdah_security::{Credentials, SpillKey, User};
use howdah_task::{Resources, Result};

use super::umbilical::{Assignment, Work};
use crate::handover;

/// The engine's share of a container, in percent. The rest is for the executable, the HDFS client,
/// the job's own data and its child processes; the node kills a container that goes over.
const BUDGET_PERCENT: u64 = 60;

fn variable(name: &str) -> Result<String> {
    Ok(env::var(name).map_err(|error| format!("the container's {name}: {error}"))?)
}

/// The job's configuration as this task should see it, and its user with the container's tokens.
pub(super) fn load_job() -> Result<(Configuration, User)> {
    let name = variable("USER")?;
    let credentials = Credentials::read_file(variable("HADOOP_TOKEN_FILE_LOCATION")?)?;
    let xml = fs::read("job.xml").map_err(|error| format!("cannot read job.xml: {error}"))?;
    let environment = Environment::from_process().with_property("user.name", &name);
    let mut conf = Configuration::from_xml("job.xml", &xml)?.with_environment(environment);
    howdah_job::restore_secrets(&mut conf, &credentials)?;
    for (key, value) in conf.get_prefixed(handover::TASK_SETTINGS)? {
        conf.set(&key, value);
    }
    conf.set(
        howdah_formats::keys::COMMITTER_VERSION,
        variable(handover::COMMITTER_VERSION)?,
    );
    conf.set(
        howdah_formats::keys::APPLICATION_ATTEMPT,
        application_attempt(&variable("CONTAINER_ID")?)?,
    );
    conf.set("mapreduce.cluster.local.dir", variable("LOCAL_DIRS")?);
    locate_cache(&mut conf)?;

    let mut user = User::named(&conf, &name)?;
    *user.credentials_mut() = credentials;
    Ok((conf, user))
}

/// A container's id ends with the number of the master's attempt and then its own.
fn application_attempt(container: &str) -> Result<u32> {
    let number = container
        .rsplit('_')
        .nth(1)
        .and_then(|number| number.parse().ok());
    Ok(number.ok_or_else(|| format!("{container:?} is not a container id"))?)
}

fn locate_cache(conf: &mut Configuration) -> Result {
    let dir = env::current_dir()?;
    for kind in [CacheKind::File, CacheKind::Archive] {
        let entries = CacheEntry::list(conf, kind)?;
        let links = entries.iter().map(CacheEntry::link);
        let paths: Vec<String> = links
            .filter(|link| !link.starts_with(handover::FAKE_JAVA_HOME))
            .map(|link| dir.join(link).display().to_string())
            .collect();
        if !paths.is_empty() {
            conf.set(kind.local_key(), paths.join(","));
        }
    }
    Ok(())
}

pub(super) fn resources(conf: &Configuration, assignment: &Assignment) -> Result<Resources> {
    let side = match assignment.work {
        Work::Map { .. } => "map",
        Work::Reduce { .. } => "reduce",
    };
    let megabytes = conf.get_i32(
        &format!("mapreduce.{side}.memory.mb"),
        handover::DEFAULT_CONTAINER_MB,
    )?;
    let share = (u64::try_from(megabytes)? << 20) * BUDGET_PERCENT / 100;
    let cores = conf.get_i32(&format!("mapreduce.{side}.cpu.vcores"), 1)?;
    let key = Some(&assignment.spill_key).filter(|key| !key.is_empty());
    Ok(Resources {
        // A budget meant for a whole machine must not get the container killed.
        memory: howdah_task::configured_memory(conf)?.map_or(share, |bytes| bytes.min(share)),
        cores: NonZeroUsize::new(cores.max(0) as usize).unwrap_or(NonZeroUsize::MIN),
        spill_key: key.map(|key| SpillKey::from_bytes(key)).transpose()?,
    })
}

/// Makes the directory where the shuffle service looks for a map's output, on any of the node's
/// disks that takes it.
pub(super) fn map_output_dir(attempt: &AttemptId) -> Result<PathBuf> {
    let list = variable("LOCAL_DIRS")?;
    let mut disks: Vec<&str> = list.split(',').collect();
    let first = rand::random_range(0..disks.len());
    disks.rotate_left(first);
    let mut problems = Vec::new();
    for disk in disks {
        let dir = PathBuf::from(format!("{disk}/output/{attempt}"));
        match fs::create_dir_all(&dir) {
            Ok(()) => return Ok(dir),
            Err(error) => problems.push(format!("{}: {error}", dir.display())),
        }
    }
    Err(format!(
        "cannot make a directory for map output: {}",
        problems.join("; ")
    )
    .into())
}
