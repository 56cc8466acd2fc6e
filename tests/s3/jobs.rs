//! Jobs and the shell on a real server.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use howdah_fs::{FileSystem, FileSystemExt};
use howdah_tests::cluster::{Submitter, numbered_lines, sorted_lines, wait_for};
use howdah_tests::s3::{Fault, Proxy, bucket, curl, howdah, keys, open_uploads, uri};
use howdah_tests::{howdah_path, run};
use tempfile::TempDir;

const PARTS: [&str; 3] = ["part-r-00000", "part-r-00001", "part-r-00002"];
const CLAIM: &str = "/out/_howdah_commit";

/// A directory in the bucket, with some text in its `in`.
struct Place {
    name: &'static str,
    texts: Vec<String>,
    /// Its jobs' `hadoop.tmp.dir`, so that no other test's job cleans up after them.
    tmp: TempDir,
}

impl Place {
    fn new(name: &'static str) -> Self {
        let (store, texts) = (bucket(&[]), numbered_lines(3, 2000));
        for (index, text) in texts.iter().enumerate() {
            store
                .write(&uri(&format!("{name}/in/{index}")), text.as_bytes())
                .unwrap();
        }
        let tmp = tempfile::tempdir().unwrap();
        Self { name, texts, tmp }
    }

    fn howdah(&self, words: &[&str], settings: &[(&str, &str)]) -> Command {
        let mut command = howdah(words, settings);
        command.arg(format!("-Dhadoop.tmp.dir={}", self.tmp.path().display()));
        command
    }

    fn stop_at(&self, method: &'static str, text: &'static str) -> Submitter {
        stop_at(method, text, |settings| self.word_count(settings))
    }

    /// Runs a job whose output is elsewhere in the bucket.
    fn run_another_job(&self) {
        let output = uri(&format!("{}-elsewhere/out", self.name));
        bucket(&[]).delete(&output, true).unwrap();
        run(self
            .howdah(&["run", "wordcount"], &[])
            .args([self.uri("in"), output.to_string()]));
    }

    fn uri(&self, key: &str) -> String {
        uri(self.name).child(key).to_string()
    }

    fn word_count(&self, settings: &[(&str, &str)]) -> Command {
        let mut command = self.howdah(
            &["run", "wordcount"],
            &[settings, &[("block.size", "16k")]].concat(),
        );
        command.args([
            "-Dmapreduce.job.reduces=3",
            &self.uri("in"),
            &self.uri("out"),
        ]);
        command
    }

    /// A job with no reducers, whose mapper is this shell script.
    fn script(&self, script: &str) -> Command {
        let mut command = self.howdah(&["streaming"], &[]);
        command.args([
            "-input",
            &self.uri("in"),
            "-output",
            &self.uri("out"),
            "-numReduceTasks",
            "0",
        ]);
        command.args(["-mapper", &format!("sh -c '{script}'")]);
        command
    }

    /// Every key but the inputs', from this directory on.
    fn written(&self) -> Vec<String> {
        let keys = keys(self.name)
            .into_iter()
            .map(|key| key[self.name.len() + 1..].to_owned());
        keys.filter(|key| !key.starts_with("in/")).collect()
    }

    fn text(&self, key: &str) -> String {
        String::from_utf8(run(&mut curl(&format!("/{}/{key}", self.name)))).unwrap()
    }

    #[track_caller]
    fn assert_counted(&self) {
        let mut counts = BTreeMap::<&str, usize>::new();
        for word in self
            .texts
            .iter()
            .flat_map(|text| text.split_ascii_whitespace())
        {
            *counts.entry(word).or_default() += 1;
        }
        let expected = String::from_iter(
            counts
                .iter()
                .map(|(word, count)| format!("{word}\t{count}\n")),
        );
        let parts = PARTS.map(|part| self.text(&format!("out/{part}")));
        assert!(
            sorted_lines(parts.iter().map(String::as_str)) == sorted_lines([&*expected]),
            "the counts differ"
        );

        let names = keys(&format!("{}%2Fout", self.name));
        let names = Vec::from_iter(names.iter().map(|key| key.rsplit('/').next().unwrap()));
        assert_eq!(names, [&["_SUCCESS"], &PARTS[..]].concat());
        assert_eq!(open_uploads(self.name), [""; 0]);
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!((self.written(), open_uploads(self.name)), (vec![], vec![]));
        assert!(!bucket(&[]).exists(&uri(self.name).child("out")).unwrap());
    }
}

/// Starts the job that `command` makes under some settings, and holds back for ever its request with
/// `method` and `text`.
fn stop_at(
    method: &'static str,
    text: &'static str,
    command: impl FnOnce(&[(&str, &str)]) -> Command,
) -> Submitter {
    let proxy = Proxy::start(move |request, _| {
        while request.is(method, text) {
            std::thread::park();
        }
        Fault::None
    });
    let submitter = Submitter::start(&mut command(&proxy.settings()));
    let arrived = || {
        proxy
            .requests()
            .into_iter()
            .find(|sent| sent.is(method, text))
    };
    wait_for(text, arrived);
    submitter
}

#[test]
fn tasks_upload_the_job_completes_and_success_comes_last() {
    let (place, proxy) = (Place::new("order"), Proxy::faithful());
    run(&mut place.word_count(&proxy.settings()));
    place.assert_counted();
    assert_eq!(place.written().len(), 1 + PARTS.len());

    let requests = proxy.requests();
    assert!(
        requests
            .iter()
            .all(|request| request.header("x-amz-copy-source").is_none())
    );
    // A request may have been repeated.
    let mut seen = BTreeSet::new();
    let requests = requests.iter().filter(|request| seen.insert(&request.line));
    let steps = requests.filter_map(|request| match request {
        _ if request.is("PUT", "partNumber=") => Some("upload"),
        _ if request.is("POST", "uploadId=") => Some("complete"),
        _ if request.is("PUT", "_SUCCESS") => Some("mark"),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(steps),
        [&["upload"; 3][..], &["complete"; 3], &["mark"]].concat()
    );
}

#[test]
fn a_job_survives_503s_and_dropped_connections() {
    let place = Place::new("hostile");
    run(&mut place.word_count(&Proxy::hostile().settings()));
    place.assert_counted();
}

#[test]
fn a_completion_that_fails_after_its_200_is_tried_again() {
    let place = Place::new("late-error");
    let proxy =
        Proxy::start(
            |request, earlier| match request.is("POST", "uploadId=") && earlier == 0 {
                true => Fault::error(200, "InternalError"),
                false => Fault::None,
            },
        );
    run(&mut place.word_count(&proxy.settings()));
    place.assert_counted();
}

#[test]
fn a_failed_task_leaves_no_object_and_no_upload() {
    let place = Place::new("failed-task");
    // The smallest file is mapped last, after another task has uploaded its part.
    let script = "cat; test ${mapreduce_map_input_file##*/} != 2";
    Submitter::start(&mut place.script(script)).fails();
    place.assert_untouched();
}

#[test]
fn a_commit_that_fails_takes_back_what_it_completed() {
    let place = Place::new("failed-commit");
    for (method, text) in [("POST", "part-r-00002?uploadId="), ("PUT", "_SUCCESS")] {
        let proxy = Proxy::start(move |request, _| match request.is(method, text) {
            true => Fault::error(403, "AccessDenied"),
            false => Fault::None,
        });
        Submitter::start(&mut place.word_count(&proxy.settings()))
            .fails()
            .says(&["AccessDenied", &place.uri("out")]);
        place.assert_untouched();
    }
}

#[test]
fn a_later_job_removes_what_a_killed_one_left_and_nothing_of_a_live_ones() {
    let place = Place::new("killed");
    let job = place.stop_at("PUT", CLAIM);
    let before = (place.written(), open_uploads(place.name));
    assert_eq!(before.1.len(), PARTS.len());
    place.run_another_job();
    assert_eq!((place.written(), open_uploads(place.name)), before);

    drop(job);
    place.run_another_job();
    place.assert_untouched();
    let records = std::fs::read_dir(place.tmp.path().join("mapred/local"));
    assert_eq!(records.unwrap().count(), 0);
}

#[test]
fn a_later_job_removes_the_scratch_directory_of_a_killed_chain() {
    let place = Place::new("chain");
    let job = stop_at("PUT", "/_howdah_commit", |settings| {
        let mut grep = place.howdah(&["run", "grep", "-Dfs.defaultFS=s3a://howdah"], settings);
        grep.args([&place.uri("in"), &place.uri("out"), "key"]);
        grep
    });
    assert!(!open_uploads("user").is_empty());
    drop(job);
    place.run_another_job();
    assert_eq!(open_uploads("user"), [""; 0]);
    assert!(keys("user").iter().all(|key| !key.contains("scratch")));
}

#[test]
fn a_job_that_was_killed_as_it_committed_can_be_run_again() {
    for (name, text) in [("claimed", "/_manifest"), ("completed", "/_SUCCESS")] {
        let place = Place::new(name);
        drop(place.stop_at("PUT", text));
        run(&mut place.word_count(&[]));
        place.assert_counted();
        assert_eq!(place.written().len(), 1 + PARTS.len());
    }
}

#[test]
fn a_killed_jobs_output_stays_if_it_is_complete_or_has_been_added_to() {
    let place = Place::new("finished");
    drop(place.stop_at("DELETE", CLAIM));
    place.run_another_job();
    place.assert_counted();
    assert_eq!(place.written().len(), 1 + PARTS.len());

    let place = Place::new("adopted");
    drop(place.stop_at("PUT", "/_SUCCESS"));
    bucket(&[]).write(&uri("adopted/out/mine"), b"").unwrap();
    place.run_another_job();
    let names = ["mine"]
        .iter()
        .chain(&PARTS)
        .map(|name| format!("out/{name}"));
    assert_eq!(place.written(), Vec::from_iter(names));
}

#[test]
fn a_commit_aborts_the_uploads_of_a_run_that_was_killed_on_another_machine() {
    let mut place = Place::new("moved");
    drop(place.stop_at("PUT", CLAIM));
    place.tmp = tempfile::tempdir().unwrap();
    run(&mut place.word_count(&[]));
    place.assert_counted();
}

#[test]
fn reading_ahead_keeps_within_the_memory_budget() {
    let (place, proxy) = (Place::new("budget"), Proxy::faithful());
    let text = "word ".repeat(200) + "\n";
    bucket(&[])
        .write(&uri("budget/large"), text.repeat(2000).as_bytes())
        .unwrap();
    let mut command = place.howdah(&["run", "wordcount"], &proxy.settings());
    command.args(["-Dhowdah.memory=4m", "-Dhowdah.workers=1"]);
    run(command.args([place.uri("large"), place.uri("out")]));

    assert_eq!(place.text("out/part-r-00000"), "word\t400000\n");
    let longest = proxy.ranges().iter().map(ExactSizeIterator::len).max();
    assert!(longest.unwrap() <= (4 << 20) / 8, "{longest:?}");
}

#[test]
fn of_two_jobs_for_one_output_the_later_is_told() {
    let place = std::sync::Arc::new(Place::new("race"));
    let rival = place.clone();
    let proxy = Proxy::start(move |request, earlier| {
        if request.is("PUT", CLAIM) && earlier == 0 {
            run(&mut rival.word_count(&[]));
        }
        Fault::None
    });
    Submitter::start(&mut place.word_count(&proxy.settings()))
        .fails()
        .says(&["already exists", "discarded"]);
    place.assert_counted();
    assert_eq!(place.written().len(), 1 + PARTS.len());
}

#[test]
fn a_scripts_side_files_join_the_output() {
    let place = Place::new("side");
    let put = format!(
        "{} fs -put - $mapreduce_task_output_dir/copies/${{mapreduce_map_input_file##*/}}",
        howdah_path().display()
    );
    let script = format!(
        "{} fs -mkdir $mapreduce_task_output_dir/copies && {put}",
        howdah_path().display()
    );
    run(&mut place.script(&script));
    for (index, text) in place.texts.iter().enumerate() {
        assert!(
            place.text(&format!("out/copies/{index}")) == *text,
            "copy {index} differs"
        );
    }
    assert_eq!(place.text("out/part-00000"), "");
    assert!(place.written().iter().all(|key| key.starts_with("out/")));
}

#[test]
fn a_tree_is_planned_from_one_flat_listing() {
    let (store, proxy) = (bucket(&[]), Proxy::faithful());
    for key in ["a/1", "a/_log", "b/c/d/2", "_hidden/3", "b/.hidden/4"] {
        store.write(&uri("tree").child(key), b"text").unwrap();
    }
    store.create_dir(&uri("tree/empty"), None).unwrap();
    let plan = run(howdah(&["splits"], &proxy.settings()).args([
        "-Dmapreduce.input.fileinputformat.input.dir.recursive=true",
        "--json",
        "s3://howdah/tree",
    ]));

    let path_in = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["path"].clone();
    let paths = Vec::from_iter(str::from_utf8(&plan).unwrap().lines().map(path_in));
    assert_eq!(paths, ["s3://howdah/tree/a/1", "s3://howdah/tree/b/c/d/2"]);
    assert!(
        !proxy
            .requests()
            .iter()
            .any(|request| request.is("GET", "prefix=tree%2Fb"))
    );
}

#[test]
fn yarn_refuses_an_output_that_it_cannot_commit() {
    let (place, manager) = (Place::new("yarn"), Proxy::faithful());
    let mut command = howdah(
        &["run", "wordcount", "-Dmapreduce.framework.name=yarn"],
        &[],
    );
    command.arg(format!(
        "-Dyarn.resourcemanager.address={}",
        manager.url().trim_start_matches("http://")
    ));
    Submitter::start(command.args([place.uri("in"), place.uri("out")]))
        .fails()
        .says(&[&place.uri("out"), "rename"]);
    place.assert_untouched();
}

#[test]
fn the_shell_works_on_a_bucket() {
    let (place, proxy) = (Place::new("shell"), Proxy::faithful());
    let local = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&local, "uploaded").unwrap();
    let shell = |args: &[&str]| run(howdah(&["fs"], &proxy.settings()).args(args));

    shell(&["-put", local.path().to_str().unwrap(), &place.uri("in/put")]);
    assert!(
        !proxy
            .requests()
            .iter()
            .any(|request| request.line.contains("_COPYING_"))
    );
    shell(&["-mv", &place.uri("in"), &place.uri("moved")]);
    assert_eq!(shell(&["-cat", &place.uri("moved/p*")]), b"uploaded");
    shell(&["-rm", &place.uri("moved/[01]")]);
    assert_eq!(keys("shell"), ["shell/moved/2", "shell/moved/put"]);
}
