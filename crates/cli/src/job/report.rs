//! `howdah job -report`: a job's page as a file to keep or pass on.

use std::fs;
use std::path::Path as LocalPath;

use anyhow::{Context, Result, anyhow};
use howdah::Driver;
use howdah_conf::Configuration;
use howdah_fs::{FileSystemExt, Path};
use howdah_history::{JobRecord, Store};
use howdah_job::{ClientContext, JobStatus, RunningJob};

pub(super) fn write(
    driver: &Driver,
    job: &RunningJob,
    status: &JobStatus,
    file: &LocalPath,
) -> Result<()> {
    let (context, id) = (driver.context(), job.id());
    let stored = match Store::configured(&context.conf)? {
        Some(store) => store.read(id)?,
        None => None,
    };
    let record = match stored {
        Some(record) => record,
        None => {
            let counters = job.counters()?.unwrap_or_default();
            let conf = settings(context, status).unwrap_or_else(|error| {
                eprintln!("howdah: the page will show no settings: {error}");
                Configuration::new()
            });
            JobRecord::of_cluster_job(status, &counters, &job.task_reports()?).with_settings(&conf)
        }
    };
    fs::write(file, record.page())
        .map_err(|error| anyhow!("cannot write {}: {error}", file.display()))
}

/// The job's `job.xml`, from its staging directory or from the history server's.
fn settings(context: &ClientContext, status: &JobStatus) -> Result<Configuration> {
    let file = Some(&status.job_file).filter(|file| !file.is_empty());
    let path = Path::new(file.context("the cluster no longer keeps them")?)?;
    let xml = context.file_systems.get(&path)?.read(&path)?;
    Ok(Configuration::from_xml(&status.job_file, &xml)?)
}
