//! The settings under which Hadoop's application master runs native tasks.

use std::fmt::Display;

use howdah_conf::Configuration;
use howdah_formats::keys::COMMITTER_VERSION;
use howdah_job::{Error, Result, keys};
use howdah_task::Registry;

use super::environment;
use super::master::{ADMIN_JVM_OPTIONS, JVM_OPTIONS};
use crate::http::Scheme;
use crate::{handover, trust_store};

const JAVA_HOME: &str = "JAVA_HOME";
const ADMIN_TASK_ENV: &str = "mapreduce.admin.user.env";

/// Up to this many tasks, a job's time goes on starting and waiting more than on its master's work.
const SMALL_JOB_TASKS: i64 = 64;

/// Whether the job's code is in this program, rather than in Java classes.
pub(super) fn is_native(conf: &Configuration) -> bool {
    conf.contains(Registry::KEY)
}

/// Refuses a cluster on which native tasks would fail, or would be less secure than it asks.
pub(super) fn check(conf: &Configuration) -> Result<()> {
    for (key, supported) in [
        ("hadoop.security.sasl.mechanism", "DIGEST-MD5"),
        (
            "hadoop.security.secret-manager.key-generator.algorithm",
            "HmacSHA1",
        ),
    ] {
        if conf
            .get_trimmed(key)?
            .is_some_and(|value| !value.eq_ignore_ascii_case(supported))
        {
            return Err(conf
                .invalid(
                    key,
                    format_args!("{supported}, which is all that native tasks support"),
                )
                .into());
        }
    }
    if Scheme::of_shuffle(conf)? == Scheme::Https {
        trust_store::check(conf)?;
    }
    let key = "yarn.nodemanager.admin-env";
    if environment::read(conf, key, "")?.contains_key(JAVA_HOME) {
        return Err(Error::provider(format!(
            "{key} sets JAVA_HOME for every container, but howdah starts its tasks through that \
             variable; the nodes should pass it by yarn.nodemanager.env-whitelist instead"
        )));
    }
    Ok(())
}

pub(super) fn configure(conf: &mut Configuration) -> Result<()> {
    // An uber job's tasks would run in the master's JVM.
    enforce(conf, "mapreduce.job.ubertask.enable", "false")?;
    // Under the new API the master loads the output format, only to ask it for a committer.
    for key in [keys::NEW_MAPPER_API, keys::NEW_REDUCER_API] {
        conf.set(
            &format!("{}{key}", handover::TASK_SETTINGS),
            conf.get_bool(key, true)?,
        );
        enforce(conf, key, "false")?;
    }
    choose_committer(conf)?;
    let admin_java_home = take_admin_java_home(conf)?;
    for side in ["map", "reduce"] {
        let memory = format!("mapreduce.{side}.memory.mb");
        if conf.get_i32(&memory, -1)? <= 0 {
            conf.set(&memory, handover::DEFAULT_CONTAINER_MB);
        }
        set_task_environment(
            conf,
            &format!("mapreduce.{side}.env"),
            admin_java_home.as_deref(),
        )?;
    }
    shorten_waits(conf)
}

/// Sets what native tasks cannot do without. A site's `final` setting would win in the master.
fn enforce(conf: &mut Configuration, key: &str, value: &str) -> Result<()> {
    let fixed = conf
        .history(key)
        .into_iter()
        .find(|setting| setting.is_final());
    if let Some(fixed) = fixed.filter(|fixed| fixed.value().map(str::trim) != Some(value)) {
        let origin = fixed.origin();
        return Err(Error::provider(format!(
            "{key} is final in {origin}, but native tasks need it to be {value:?}"
        )));
    }
    conf.set(key, value);
    Ok(())
}

/// Sets a value unless the user or the site has.
fn prefer(conf: &mut Configuration, key: &str, value: impl Display) {
    if conf.is_default(key) || !conf.contains(key) {
        conf.set(key, value);
    }
}

fn choose_committer(conf: &mut Configuration) -> Result<()> {
    enforce(
        conf,
        "mapred.output.committer.class",
        "org.apache.hadoop.mapred.FileOutputCommitter",
    )?;
    // Version 1 commits a task in one rename, so a task that dies meanwhile leaves nothing.
    prefer(conf, COMMITTER_VERSION, 1);
    // A master that gets SIGTERM deletes what tasks have committed by version 1. Its successor
    // would count those tasks as done, and the job would succeed without their output.
    if conf.get_i32(COMMITTER_VERSION, 1)? == 1 {
        prefer(conf, "yarn.app.mapreduce.am.job.recovery.enable", false);
    }
    Ok(())
}

/// The master would join this `JAVA_HOME` to ours with a colon.
fn take_admin_java_home(conf: &mut Configuration) -> Result<Option<String>> {
    let mut variables = environment::read(conf, ADMIN_TASK_ENV, "")?;
    let Some(home) = variables.remove(JAVA_HOME) else {
        return Ok(None);
    };
    conf.unset(&format!("{ADMIN_TASK_ENV}.{JAVA_HOME}"));
    let list = conf.get_or(ADMIN_TASK_ENV, "")?;
    let others: Vec<&str> = list
        .split(',')
        .filter(|pair| !pair.trim_start().starts_with("JAVA_HOME="))
        .collect();
    // An empty value would not override the site's.
    enforce(conf, ADMIN_TASK_ENV, &format!("{},", others.join(",")))?;
    Ok(Some(home))
}

fn set_task_environment(
    conf: &mut Configuration,
    key: &str,
    admin_java_home: Option<&str>,
) -> Result<()> {
    let own =
        environment::read(conf, key, &conf.get_or("mapred.child.env", "")?)?.remove(JAVA_HOME);
    let from_master = format!("${}", handover::REAL_JAVA_HOME);
    let real_java_home = own.as_deref().or(admin_java_home).unwrap_or(&from_master);
    // The master expands this variable in its own configuration.
    let committer_version = format!("${{{COMMITTER_VERSION}}}");
    for (name, value) in [
        (JAVA_HOME, handover::FAKE_JAVA_HOME),
        (handover::REAL_JAVA_HOME, real_java_home),
        (handover::COMMITTER_VERSION, &committer_version),
    ] {
        enforce(conf, &format!("{key}.{name}"), value)?;
    }
    Ok(())
}

/// Hadoop's pauses suit tasks that take seconds to start.
fn shorten_waits(conf: &mut Configuration) -> Result<()> {
    // The master waits this long whenever it closes a file; the retries keep the total as it was.
    prefer(
        conf,
        "dfs.client.block.write.locateFollowingBlock.initial.delay.ms",
        6,
    );
    prefer(
        conf,
        "dfs.client.block.write.locateFollowingBlock.retries",
        11,
    );

    let is_small =
        conf.get_i64(keys::MAPS, 0)? + conf.get_i64(keys::REDUCES, 1)? <= SMALL_JOB_TASKS;
    prefer(
        conf,
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms",
        if is_small { 100 } else { 250 },
    );
    if is_small {
        // Reduces get containers as soon as every map has one.
        prefer(conf, "mapreduce.job.reduce.slowstart.completedmaps", 0);
        if conf
            .get_trimmed(ADMIN_JVM_OPTIONS)?
            .is_none_or(|options| !options.contains("-XX:"))
        {
            let quick = "-Xmx1024m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn128m -XX:MetaspaceSize=128m";
            prefer(conf, JVM_OPTIONS, quick);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use howdah_conf::Resource;

    use super::*;

    fn site(key: &str, value: &str, is_final: bool) -> Configuration {
        let xml = format!(
            "<configuration><property><name>{key}</name><value>{value}</value>\
             <final>{is_final}</final></property></configuration>"
        );
        let mut conf = Configuration::with_defaults();
        conf.add(Resource::xml("site.xml", xml)).unwrap();
        conf
    }

    #[test]
    fn an_administrators_java_home_is_kept_for_child_processes_only() {
        let mut conf = site(ADMIN_TASK_ENV, "A=1,JAVA_HOME=/jdk", false);
        configure(&mut conf).unwrap();
        let admin = environment::read(&conf, ADMIN_TASK_ENV, "").unwrap();
        assert_eq!(admin.keys().collect::<Vec<_>>(), ["A"]);
        let task = environment::read(&conf, "mapreduce.reduce.env", "").unwrap();
        assert_eq!(
            (&*task[JAVA_HOME], &*task[handover::REAL_JAVA_HOME]),
            (".howdah", "/jdk")
        );
    }

    #[test]
    fn a_setting_that_rules_out_native_tasks_is_named() {
        for (key, value, is_final) in [
            (ADMIN_TASK_ENV, "JAVA_HOME=/jdk", true),
            ("mapreduce.job.ubertask.enable", "true", true),
            ("yarn.nodemanager.admin-env", "JAVA_HOME=/jdk", false),
            ("hadoop.security.sasl.mechanism", "SCRAM-SHA-256", false),
            ("hadoop.ssl.require.client.cert", "true", false),
        ] {
            let mut conf = site(key, value, is_final);
            conf.set("mapreduce.shuffle.ssl.enabled", true);
            let error = check(&conf)
                .and_then(|()| configure(&mut conf))
                .unwrap_err()
                .to_string();
            assert!(error.contains(key), "{error}");
        }
    }

    #[test]
    fn a_chosen_value_stays_even_if_it_is_hadoops_default() {
        let mut conf = site(COMMITTER_VERSION, "2", false);
        configure(&mut conf).unwrap();
        assert_eq!(conf.get_raw(COMMITTER_VERSION), Some("2"));
    }
}
