//! `howdah job -report`: a job's page as a file to keep or pass on.

use std::fs;
use std::path::Path as LocalPath;

use anyhow::{Result, anyhow};
use howdah::Driver;
use howdah_conf::{Configuration, Resource};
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
            let conf = settings(context, job, status).unwrap_or_else(|error| {
                eprintln!("howdah: the page will show no settings: {error}");
                Configuration::new()
            });
            JobRecord::of_cluster_job(status, &counters, &job.task_reports()?).with_settings(&conf)
        }
    };
    fs::write(file, record.page())
        .map_err(|error| anyhow!("cannot write {}: {error}", file.display()))
}

/// The job's `job.xml`, from its staging directory while it runs and from the cluster afterwards.
fn settings(
    context: &ClientContext,
    job: &RunningJob,
    status: &JobStatus,
) -> Result<Configuration> {
    let read_file = || -> Result<_> {
        let path = Path::new(&status.job_file)?;
        Ok(context.file_systems.get(&path)?.read(&path)?)
    };
    let xml = match read_file() {
        Ok(xml) => xml,
        Err(error) if !status.state.is_complete() => return Err(error),
        Err(error) => job.archived_conf()?.ok_or(error)?,
    };
    // It may be another user's, so it must not draw on this one's files or environment.
    let mut conf = Configuration::new();
    conf.add(Resource::xml("job.xml", &xml[..]).restricted())?;
    Ok(conf)
}
