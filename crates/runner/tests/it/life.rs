use std::time::Duration;

use howdah_conf::Configuration;
use howdah_job::{Cluster, Error, JobState, TaskCounter};
use howdah_task::{Definition, Registry, Result, map_lines, map_text, words};

use crate::fixture::Fixture;

fn word_count(_: &Configuration) -> Result<Definition> {
    Ok(
        map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1i64)))
            .sum()
            .sorted(),
    )
}

/// Each line is an order to the mapper.
fn obey(_: &Configuration) -> Result<Definition> {
    let mapped = map_text(|line, out| match line {
        "fail" => Err("told to fail".into()),
        "panic" => panic!("told to panic"),
        "wait" => loop {
            out.context().count("test", "waits", 1);
            out.context().keep_alive()?;
            std::thread::sleep(Duration::from_millis(1));
        },
        key => {
            let value = out.context().conf().require(key)?;
            out.emit(key, value)
        }
    });
    Ok(mapped.sorted())
}

#[test]
fn word_count_gives_hadoops_files_and_counters() {
    let hadoop = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../tests/conformance/files/wordcount");
    let fixture = Fixture::new(word_count);
    std::os::unix::fs::symlink(hadoop.join("input"), fixture.path("in")).unwrap();
    let job = fixture
        .submit("out", &[("mapreduce.job.reduces", "2")])
        .unwrap();
    let counters = job.wait_for_completion().unwrap();

    for name in ["part-r-00000", "part-r-00001", "_SUCCESS"] {
        let expected = std::fs::read_to_string(hadoop.join("output").join(name)).unwrap();
        assert_eq!(fixture.read(&format!("out/{name}")), expected);
    }
    let records = [
        TaskCounter::MapInputRecords,
        TaskCounter::MapOutputRecords,
        TaskCounter::ReduceOutputRecords,
    ];
    assert_eq!(records.map(|counter| counters.value(counter)), [7, 19, 13]);
    let status = job.status().unwrap();
    assert_eq!(
        (status.state, &*status.user, status.maps, status.reduces),
        (JobState::Succeeded, "alice", 3, 2)
    );
    assert_eq!((status.map_progress, status.reduce_progress), (1.0, 1.0));
    fixture.assert_clean();
}

#[test]
fn an_error_or_a_panic_fails_the_job_and_names_the_attempt() {
    for order in ["fail", "panic"] {
        let fixture = Fixture::new(obey);
        fixture.write("in", order);
        let Error::Failed {
            attempt, reason, ..
        } = fixture.failure(&[])
        else {
            panic!("not a failed job")
        };
        assert!(attempt.unwrap().to_string().ends_with("_m_000000_0"));
        assert!(reason.contains(&format!("told to {order}")), "{reason}");
    }
}

#[test]
fn a_failed_job_keeps_the_progress_that_it_made() {
    let fixture = Fixture::new(|_| {
        let lines = map_text(|line, out| out.emit(line, ()));
        Ok(lines.reduce(|line, _, out| match line {
            "last" => Err("told to fail".into()),
            _ => out.emit(line, ()),
        }))
    });
    let numbers: String = (0..2000).map(|number| format!("{number}\n")).collect();
    fixture.write("in", numbers + "last");
    let job = fixture.submit("out", &[]).unwrap();
    job.wait_for_completion().unwrap_err();
    let status = job.status().unwrap();
    assert!(
        status.map_progress == 1.0 && status.reduce_progress > 0.5,
        "{status:?}"
    );
}

#[test]
fn the_limit_on_counters_is_for_the_whole_job() {
    let fixture = Fixture::new(|_| {
        let counted = map_text(|line, out| {
            out.count("Files", line, 1);
            out.emit(line, ())
        });
        Ok(counted.sorted())
    });
    for file in 0..8 {
        fixture.write(&format!("in/{file}"), file.to_string());
    }
    // As in Hadoop, the bytes read and written count too, and the framework's other counters do not.
    let key = "mapreduce.job.counters.max";
    let message = fixture.failure(&[(key, "9")]).to_string();
    assert!(
        message.contains(&format!("10 counters, and {key} allows 9")),
        "{message}"
    );
    let job = fixture.submit("out", &[(key, "10")]).unwrap();
    job.wait_for_completion().unwrap();
}

#[test]
fn a_job_is_listed_and_killed_by_its_id() {
    let fixture = Fixture::new(obey);
    fixture.write("in", "wait");
    let job = fixture.submit("out", &[]).unwrap();
    while job
        .counters()
        .unwrap()
        .unwrap()
        .get("test", "waits")
        .is_none()
    {
        assert!(!job.status().unwrap().state.is_complete());
        std::thread::sleep(Duration::from_millis(1));
    }

    let cluster = Cluster::connect(&fixture.providers, &fixture.context).unwrap();
    let [listed] = &cluster.jobs().unwrap()[..] else {
        panic!("not one job")
    };
    assert_eq!((&listed.id, listed.state), (job.id(), JobState::Running));
    cluster.job(listed.id.clone()).kill().unwrap();

    assert!(matches!(job.wait_for_completion(), Err(Error::Killed(_))));
    assert!(!fixture.path("out").exists());
    fixture.assert_clean();
    assert!(matches!(
        cluster.job("job_1_1".parse().unwrap()).status(),
        Err(Error::UnknownJob(_))
    ));
}

#[test]
fn tasks_see_secret_and_empty_settings() {
    let fixture = Fixture::new(obey);
    fixture.write("in", "db.password\nblank");
    let job = fixture
        .submit("out", &[("db.password", "hush"), ("blank", "")])
        .unwrap();
    job.wait_for_completion().unwrap();
    assert_eq!(
        fixture.read("out/part-r-00000"),
        "blank\t\ndb.password\thush\n"
    );
}

#[test]
fn a_job_that_cannot_run_here_is_refused() {
    let fixture = Fixture::new(word_count);
    fixture.write("in", "word");
    let file = fixture.write("file", "");
    for (key, value, cause) in [
        (Registry::KEY, "other", "no job named `other`"),
        ("mapreduce.cluster.local.dir", &*file, "Not a directory"),
        (
            "mapreduce.cluster.local.dir",
            "hdfs://nn/local",
            "a directory on this machine",
        ),
        (
            "hadoop.tmp.dir",
            "${env.HOWDAH_UNSET}/x",
            "every ${variable} in it set",
        ),
    ] {
        let message = fixture.failure(&[(key, value)]).to_string();
        assert!(message.contains(cause), "{key}: {message}");
    }
}

#[test]
fn of_many_jobs_for_one_output_exactly_one_wins() {
    let fixture = Fixture::new(word_count);
    fixture.write("in", "a b a");
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let run = || fixture.submit("out", &[])?.wait_for_completion();
        let threads: Vec<_> = (0..12).map(|_| scope.spawn(run)).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    let losers: Vec<_> = outcomes
        .iter()
        .filter_map(|outcome| Some(outcome.as_ref().err()?.to_string()))
        .collect();
    assert_eq!(losers.len(), 11);
    assert!(
        losers
            .iter()
            .all(|message| message.contains("already exists")),
        "{losers:?}"
    );
    assert_eq!(fixture.read("out/part-r-00000"), "a\t2\nb\t1\n");
    fixture.assert_clean();
}
