//! Describes to YARN how to start Hadoop's `MRAppMaster` for a staged job, as `YARNRunner` does.

use std::collections::BTreeMap;

use howdah_conf::Configuration;
use howdah_fs::{FileSystems, Path};
use howdah_job::{CacheEntry, CacheKind, Error, Result, StagedJob, keys};

use super::environment::{self, Variables};
use crate::handover::{FAKE_JAVA_HOME, REAL_JAVA_HOME};
use crate::{ApplicationId, LocalResource, ResourceKind, Resources, Submission, Visibility};

pub(super) const APPLICATION_TYPE: &str = "MAPREDUCE";
pub(super) const ADMIN_JVM_OPTIONS: &str = "yarn.app.mapreduce.am.admin-command-opts";
pub(super) const JVM_OPTIONS: &str = "yarn.app.mapreduce.am.command-opts";

/// Each name's number is its place here.
pub(super) const PRIORITIES: [&str; 6] =
    ["DEFAULT", "VERY_LOW", "LOW", "NORMAL", "HIGH", "VERY_HIGH"];

const YARN_CLASS_PATH: &str = "$HADOOP_CONF_DIR,\
    $HADOOP_COMMON_HOME/share/hadoop/common/*,$HADOOP_COMMON_HOME/share/hadoop/common/lib/*,\
    $HADOOP_HDFS_HOME/share/hadoop/hdfs/*,$HADOOP_HDFS_HOME/share/hadoop/hdfs/lib/*,\
    $HADOOP_YARN_HOME/share/hadoop/yarn/*,$HADOOP_YARN_HOME/share/hadoop/yarn/lib/*";
const MAPREDUCE_CLASS_PATH: &str =
    "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*,$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/lib/*";

pub(super) fn submission(
    id: ApplicationId,
    job: &StagedJob,
    conf: &Configuration,
    file_systems: &FileSystems,
) -> Result<Submission> {
    let positive = |key, default| match conf.get_i32(key, default)? {
        value @ 1.. => Ok(value.unsigned_abs()),
        _ => Err(conf.invalid(key, "a positive number")),
    };
    let optional = |key| Ok::<_, Error>(conf.get_trimmed(key)?.filter(|value| !value.is_empty()));
    let mut submission = Submission::new(id, command(conf)?);
    submission.name = conf.get_or(keys::NAME, "N/A")?;
    submission.application_type = APPLICATION_TYPE.to_owned();
    submission.queue = conf.get_or(keys::QUEUE, "default")?;
    submission.priority = priority(conf)?;
    submission.tags = conf.get_unique_strings("mapreduce.job.tags")?;
    submission.reservation = conf.get_parsed("mapreduce.job.reservation.id")?;
    submission.node_label = optional("mapreduce.job.node-label-expression")?;
    submission.master_node_label = optional("mapreduce.job.am.node-label-expression")?;
    submission.max_attempts = Some(conf.get_i32("mapreduce.am.max-attempts", 2)?);
    submission.view_acl = conf.get_or("mapreduce.job.acl-view-job", " ")?;
    submission.modify_acl = conf.get_or("mapreduce.job.acl-modify-job", " ")?;
    submission.credentials = job.credentials.clone();
    submission.cancel_tokens =
        conf.get_bool("mapreduce.job.complete.cancel.delegation.tokens", true)?;
    submission.master_size = Resources {
        memory: positive("yarn.app.mapreduce.am.resource.mb", 1536)?.into(),
        cores: positive("yarn.app.mapreduce.am.resource.cpu-vcores", 1)?,
    };
    submission.environment = variables(conf)?;
    submission.resources = resources(job, conf, file_systems)?;
    Ok(submission)
}

fn priority(conf: &Configuration) -> Result<Option<i32>> {
    let expected = format!("a number or one of {}", PRIORITIES.join(", "));
    Ok(conf.get_with("mapreduce.job.priority", &expected, |text| {
        let named = PRIORITIES.iter().position(|name| *name == text.trim());
        named
            .map(|number| number as i32)
            .or_else(|| text.trim().parse().ok())
    })?)
}

fn command(conf: &Configuration) -> Result<String> {
    let log_size = conf
        .get_i64("yarn.app.mapreduce.am.container.log.limit.kb", 0)?
        .saturating_mul(1024);
    let backups = conf.get_i32("yarn.app.mapreduce.am.container.log.backups", 0)?;
    let appender = if log_size > 0 && backups > 0 {
        "CRLA"
    } else {
        "CLA"
    };
    let level = conf.get_or("yarn.app.mapreduce.am.log.level", "INFO")?;
    let (admin_options, options) = (
        conf.get_or(ADMIN_JVM_OPTIONS, "")?,
        conf.get_or(JVM_OPTIONS, "-Xmx1024m")?,
    );
    // Hadoop before 3.5 needs java.lang opened on Java 17; Java 8 is told to ignore the option.
    let command = format!(
        "$JAVA_HOME/bin/java -Djava.io.tmpdir=$PWD/tmp -Dlog4j.configuration=container-log4j.properties \
         -Dyarn.app.container.log.dir=<LOG_DIR> -Dyarn.app.container.log.filesize={log_size} \
         -Dyarn.app.container.log.backups={backups} -Dhadoop.root.logger={level},{appender} \
         -Dhadoop.root.logfile=syslog -XX:+IgnoreUnrecognizedVMOptions \
         --add-opens=java.base/java.lang=ALL-UNNAMED {admin_options} {options} \
         org.apache.hadoop.mapreduce.v2.app.MRAppMaster 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
    );
    // A value that a site file spreads over several lines is still one command.
    Ok(command.replace(['\r', '\n'], " "))
}

fn variables(conf: &Configuration) -> Result<Variables> {
    let mut variables = Variables::from([
        (
            "SHELL".to_owned(),
            conf.get_or("mapreduce.admin.user.shell", "/bin/bash")?,
        ),
        ("LD_LIBRARY_PATH".to_owned(), "$PWD".to_owned()),
        (REAL_JAVA_HOME.to_owned(), "$JAVA_HOME".to_owned()),
    ]);
    add_class_path(&mut variables, conf)?;
    for (key, default) in [
        (
            "yarn.app.mapreduce.am.admin.user.env",
            "LD_LIBRARY_PATH={{HADOOP_COMMON_HOME}}/lib/native",
        ),
        ("yarn.app.mapreduce.am.env", ""),
    ] {
        for (name, value) in environment::read(conf, key, default)? {
            let value = environment::expand(&variables, &value);
            environment::append(&mut variables, &name, &value);
        }
    }
    Ok(variables)
}

fn add_class_path(variables: &mut Variables, conf: &Configuration) -> Result<()> {
    const JOB_CLASSES: &str = "job.jar/*:job.jar/classes/:job.jar/lib/*:$PWD/*";
    let framework = framework_class_path(conf)?;
    let job_variable = match conf.get_bool("mapreduce.job.classloader", false)? {
        true => "APP_CLASSPATH",
        false => "CLASSPATH",
    };
    let mut parts = [
        (job_variable, "$PWD"),
        ("CLASSPATH", &framework),
        (job_variable, JOB_CLASSES),
    ];
    if conf.get_bool("mapreduce.job.user.classpath.first", false)? {
        parts.swap(1, 2);
    }
    for (name, value) in parts {
        environment::append(variables, name, value);
    }
    Ok(())
}

/// A job that brings its own archive of Hadoop uses none of the node's jars.
fn framework_class_path(conf: &Configuration) -> Result<String> {
    const KEY: &str = "mapreduce.application.classpath";
    let entries = |key, default| -> Result<String> {
        let list = conf.get_or(key, default)?;
        let entries = list
            .split([',', '\n'])
            .map(str::trim)
            .filter(|entry| !entry.is_empty());
        Ok(entries.collect::<Vec<_>>().join(":"))
    };
    let mapreduce = entries(KEY, MAPREDUCE_CLASS_PATH)?;
    let archive = conf
        .get_trimmed("mapreduce.application.framework.path")?
        .unwrap_or_default();
    match archive.rsplit(['#', '/']).next().unwrap_or("") {
        "" => Ok(format!(
            "{}:{mapreduce}",
            entries("yarn.application.classpath", YARN_CLASS_PATH)?
        )),
        name if mapreduce.contains(name) => Ok(mapreduce),
        name => Err(Error::provider(format!(
            "{KEY} does not mention {name}, the archive that mapreduce.application.framework.path names"
        ))),
    }
}

fn resources(
    job: &StagedJob,
    conf: &Configuration,
    file_systems: &FileSystems,
) -> Result<BTreeMap<String, LocalResource>> {
    let mut resources = BTreeMap::new();
    let mut add = |name: &str, path: &Path, kind, visibility| -> Result<u64> {
        let status = file_systems.get(path)?.status(path)?;
        resources.insert(
            name.to_owned(),
            LocalResource::new(&status, kind, visibility),
        );
        Ok(status.len)
    };
    for (cache_kind, kind) in [
        (CacheKind::Archive, ResourceKind::Archive),
        (CacheKind::File, ResourceKind::File),
    ] {
        for entry in CacheEntry::list(conf, cache_kind)? {
            // Only tasks need the executable.
            if !entry.link().starts_with(FAKE_JAVA_HOME) {
                add(
                    &entry.link().to_string_lossy(),
                    &entry.path,
                    kind.clone(),
                    Visibility::Private,
                )?;
            }
        }
    }
    if let Some(jar) = conf.get_parsed::<Path>(keys::JAR)? {
        let pattern = conf.get_or("mapreduce.job.jar.unpack.pattern", "(?:classes/|lib/).*")?;
        add(
            "job.jar",
            &jar,
            ResourceKind::Pattern(pattern),
            Visibility::Application,
        )?;
    }
    let mut add_staged = |link, name| {
        add(
            link,
            &job.directory.child(name),
            ResourceKind::File,
            Visibility::Application,
        )
    };
    add_staged("job.xml", "job.xml")?;
    add_staged("jobSubmitDir/job.split", "job.split")?;
    let found = add_staged("jobSubmitDir/job.splitmetainfo", "job.splitmetainfo")?;

    // The master would refuse it too, but only after the job's wait in the queue.
    let key = "mapreduce.job.split.metainfo.maxsize";
    match u64::try_from(conf.get_i64(key, 10_000_000)?) {
        Ok(limit @ 1..) if found > limit => Err(Error::Limit {
            key,
            limit,
            found,
            unit: "bytes of split information",
        }),
        _ => Ok(resources),
    }
}
