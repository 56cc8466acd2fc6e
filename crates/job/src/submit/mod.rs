//! Stages a job and hands it over, in the order of Hadoop's `JobSubmitter`.

mod api;
mod credentials;
mod staging;
mod upload;

use howdah_conf::Configuration;
use howdah_formats::InputFormat;
use howdah_fs::FileSystemExt;

use staging::{Reservation, Staging};

use crate::{
    ClientContext, ClientProtocol, Error, Job, JobId, Result, StagedJob, keys, withhold_secrets,
};

/// The name that Hadoop's submitter logs under.
const LOG: &str = "mapreduce.JobSubmitter";
const MAX_MAPS: &str = "mapreduce.job.max.map";

pub(crate) fn submit(job: Job, protocol: &dyn ClientProtocol) -> Result<JobId> {
    let Job {
        context: mut job,
        input_format,
        output_format,
    } = job;
    crate::known_keys::log_mistakes(&job.conf);
    api::settle(&mut job.conf)?;
    protocol.prepare(&mut job)?;
    let input_format = input_format.map_or_else(|| howdah_formats::input_format(&job.conf), Ok)?;
    let output_format =
        output_format.map_or_else(|| howdah_formats::output_format(&job.conf), Ok)?;
    qualify_output(&mut job)?;
    output_format.check(&job.for_formats())?;
    let resources = upload::gather(&job)?;

    let mut reservation = Reservation::new(protocol)?;
    let id = reservation.id().clone();
    let staging = reservation.create_directory(&job.file_systems)?;
    record_origin(&mut job, &staging, protocol)?;
    let mut credentials = credentials::collect(&job)?;
    limit_attempts(&mut job.conf)?;
    let cached = upload::upload(&mut job, &staging, resources)?;
    if let Some(renewer) = protocol.token_renewer()? {
        let paths = cached.into_iter().chain([staging.directory.clone()]);
        credentials::obtain_tokens(&job, paths, &renewer, &mut credentials)?;
    }
    write_splits(&mut job, &*input_format, &staging)?;
    record_queue_admins(&mut job.conf, protocol)?;
    credentials::record_tracking_ids(&mut job.conf, &credentials)?;
    credentials::drop_referrals(&mut job.conf);
    protocol.finish_configuration(&id, &mut job.conf)?;
    withhold_secrets(&mut job.conf, &mut credentials);

    let staged = StagedJob {
        id,
        directory: staging.directory.clone(),
        credentials,
    };
    write_conf(&job.conf, &staging, &staged)?;
    log_tokens(&staged);
    protocol.submit(&staged)?;
    reservation.hand_over();
    Ok(staged.id)
}

/// Tasks on other machines have other working directories.
fn qualify_output(job: &mut ClientContext) -> Result<()> {
    if let Some(output) = job.for_formats().output_dir()? {
        job.conf.set(howdah_formats::keys::OUTPUT_DIR, output);
    }
    Ok(())
}

fn record_origin(
    job: &mut ClientContext,
    staging: &Staging,
    protocol: &dyn ClientProtocol,
) -> Result<()> {
    let ClientContext {
        conf,
        user,
        file_systems,
    } = job;
    let system = rustix::system::uname();
    conf.set(
        "mapreduce.job.submithostname",
        system.nodename().to_string_lossy(),
    );
    conf.set("mapreduce.job.submithostaddress", protocol.client_address());
    conf.set(keys::USER, user.short_name());
    conf.set(keys::DIRECTORY, &staging.directory);
    if !conf.contains(keys::WORKING_DIRECTORY) {
        conf.set(
            keys::WORKING_DIRECTORY,
            file_systems.default_file_system()?.working_directory(),
        );
    }
    // The cluster's own filters would lock its proxy out of the application master's pages.
    conf.set(
        "hadoop.http.filter.initializers",
        "org.apache.hadoop.yarn.server.webproxy.amfilter.AmFilterInitializer",
    );
    Ok(())
}

/// The key to encrypted spills dies with the application master, so a second could not go on.
fn limit_attempts(conf: &mut Configuration) -> Result<()> {
    if conf.get_bool("mapreduce.job.encrypted-intermediate-data", false)? {
        conf.set("mapreduce.am.max-attempts", 1);
    }
    Ok(())
}

fn write_splits(
    job: &mut ClientContext,
    format: &dyn InputFormat,
    staging: &Staging,
) -> Result<()> {
    let mut plan = format.plan(&job.for_formats())?;
    let conf = &mut job.conf;
    let found = plan.len() as u64;
    if let Ok(limit) = u64::try_from(conf.get_i32(MAX_MAPS, -1)?)
        && found > limit
    {
        return Err(Error::Limit {
            key: MAX_MAPS,
            limit,
            found,
            unit: "map tasks",
        });
    }
    plan.write(&*staging.file_system, &staging.directory, conf)?;
    if let Some(files) = plan.input_files() {
        conf.set("mapreduce.input.fileinputformat.numinputfiles", files);
        tracing::info!(target: "input.FileInputFormat", "Total input files to process : {files}");
    }
    conf.set(keys::MAPS, found);
    tracing::info!(target: LOG, "number of splits:{found}");
    Ok(())
}

fn record_queue_admins(conf: &mut Configuration, protocol: &dyn ClientProtocol) -> Result<()> {
    let queue = conf.get_or(keys::QUEUE, "default")?;
    conf.set(
        &format!("mapred.queue.{queue}.acl-administer-jobs"),
        protocol.queue_admins(&queue)?,
    );
    Ok(())
}

fn write_conf(conf: &Configuration, staging: &Staging, job: &StagedJob) -> Result<()> {
    let mut xml = Vec::new();
    conf.write_xml(&mut xml)?;
    Ok(staging
        .file_system
        .write_with(&job.conf_file(), &xml, &staging::file_options())?)
}

fn log_tokens(job: &StagedJob) {
    let tokens = job.credentials.tokens();
    let tokens: Vec<_> = tokens
        .map(|(_, token)| format!("Kind: {}, Service: {}", token.kind(), token.service()))
        .collect();
    tracing::info!(target: LOG, "Submitting tokens for job: {}", job.id);
    tracing::info!(target: LOG, "Executing with tokens: [{}]", tokens.join(", "));
}
