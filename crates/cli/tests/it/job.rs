//! `howdah job` on local jobs, from another process than the one that runs them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, eventually};

/// A user whose home directory is in the sandbox.
struct User(Sandbox);

impl User {
    fn new() -> User {
        let sandbox = Sandbox::new();
        sandbox.write("in", "b\na\nb\n");
        User(sandbox)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.0.command(args);
        command.env("HOME", self.0.path("my home"));
        command
    }

    fn run(&self, args: &[&str]) -> Outcome {
        self.command(args).output().unwrap().into()
    }

    fn streaming(&self, output: &str, args: &[&str]) -> Command {
        let _ = fs::remove_dir_all(self.0.path(output));
        self.command(&[&["streaming", "-input", "in", "-output", output], args].concat())
    }

    /// Runs a job to its end, and gives its id.
    fn complete(&self, args: &[&str]) -> (String, Outcome) {
        let outcome = Outcome::from(self.streaming("out", args).output().unwrap());
        (outcome.stderr.lines().find_map(job_id).unwrap(), outcome)
    }

    /// Starts a job that will not end by itself, and waits for its first record.
    fn start(&self) -> (String, Child) {
        let mut command = self.streaming("never", &["-mapper", "sleep 900"]);
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let id = lines.find_map(|line| job_id(&line.unwrap())).unwrap();
        eventually(|| self.0.path(stored(&id, "record.json")).exists());
        (id, child)
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        let outcome = self.run(&[&["job", "--json"], args].concat()).success();
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    fn listed(&self, args: &[&str]) -> Vec<String> {
        let jobs = self.json(&[&["-list"], args].concat());
        let id = |job: &Value| job["id"].as_str().unwrap().to_owned();
        jobs.as_array().unwrap().iter().map(id).collect()
    }
}

fn job_id(line: &str) -> Option<String> {
    Some(line.split_once("Running job: ")?.1.to_owned())
}

fn stored(id: &str, file: &str) -> String {
    format!("my home/.local/state/howdah/jobs/{id}/{file}")
}

#[test]
fn a_finished_job_can_be_asked_about() {
    let user = User::new();
    let mapper = "sh -c 'cat; echo reporter:counter:Rows,odd,2 >&2; echo hello >&2'";
    let (id, job) = user.complete(&["-Dmapreduce.job.name=tally", "-mapper", mapper]);
    let page = user.0.path(stored(&id, "index.html"));
    let url = format!("file://{}", page.display()).replace(' ', "%20");
    assert!(
        job.stderr
            .contains(&format!("The url to track the job: {url}\n"))
    );
    let directory = fs::metadata(page.parent().unwrap()).unwrap();
    assert_eq!(directory.permissions().mode() & 0o077, 0);

    assert!(user.listed(&[]).is_empty());
    assert_eq!(user.listed(&["all"]), [id.as_str()]);
    let status = user.json(&["-status", &id]);
    assert_eq!(
        json!([
            status["name"],
            status["state"],
            status["maps"],
            status["tracking_url"]
        ]),
        json!(["tally", "SUCCEEDED", 1, url])
    );
    assert_eq!(status["counters"]["Rows"]["odd"], 2);
    let text = user.run(&["job", "-status", &id]).success().stdout;
    assert!(text.contains("Job state: SUCCEEDED") && text.contains("Map input records=3"));
    assert_eq!(
        user.run(&["job", "-counter", &id, "Rows", "odd"]).stdout,
        "2\n"
    );
    assert_eq!(user.json(&["-counter", &id, "Rows", "odd"])["value"], 2);

    let attempt = |task| format!("{}_{task}_000000_0", id.replace("job", "attempt"));
    assert_eq!(
        user.run(&["job", "-logs", &id, &attempt("m")]).stdout,
        "hello\n"
    );
    assert_eq!(user.json(&["-logs", &id, &attempt("r")])["log"], "");
    assert_eq!(user.run(&["job", "-kill", &id]).code, 255);

    user.run(&["job", "-report", &id]).success();
    let report = user.0.read(format!("{id}.html"));
    assert!(report.contains("<h1>tally</h1>") && report.contains("the command line"));
}

#[test]
fn a_reducers_bytes_are_those_that_it_received() {
    let user = User::new();
    user.0
        .write("in", format!("a\t{0}\nb\t{0}{0}\n", "v".repeat(1000)));
    let (id, _) = user.complete(&[
        "-mapper",
        "cat",
        "-reducer",
        "wc -l",
        "-numReduceTasks",
        "2",
    ]);
    let record: Value = serde_json::from_str(&user.0.read(stored(&id, "record.json"))).unwrap();
    // Hadoop's partitioner sends `a` to the first. Framing adds a few bytes to each record.
    let hundreds = |task: usize| record["work"]["reducers"][task]["bytes"].as_u64().unwrap() / 100;
    assert_eq!([hundreds(0), hundreds(1)], [10, 20]);
}

#[test]
fn an_action_without_its_operands_names_them() {
    let outcome = User::new().run(&["job", "-counter", "job_1_0001"]);
    assert_eq!(
        outcome.stderr,
        "howdah: expected `-counter JOB GROUP NAME`\n"
    );
}

#[test]
fn a_running_job_can_be_killed() {
    let user = User::new();
    let (id, mut job) = user.start();
    assert_eq!(user.listed(&[]), [id.as_str()]);
    assert_eq!(user.json(&["-kill", &id])["killed"], true);
    assert!(!job.wait().unwrap().success());
    assert_eq!(user.json(&["-status", &id])["state"], "KILLED");
    assert!(!user.0.path("never").exists() && user.0.leftovers().is_empty());
}

#[test]
fn a_job_whose_process_died_is_not_running() {
    let user = User::new();
    let (id, mut job) = user.start();
    assert_eq!(user.json(&["-status", &id])["finished"], Value::Null);
    job.kill().unwrap();
    job.wait().unwrap();
    // A task's command holds the lock too, from its fork until its exec.
    eventually(|| user.listed(&[]).is_empty());
    assert_eq!(user.json(&["-status", &id])["state"], "KILLED");
    let page = user.0.read(stored(&id, "index.html"));
    assert!(page.contains("ended without recording") && !page.contains("<script>"));
}

#[test]
fn a_failure_is_kept_and_its_secrets_are_not() {
    let user = User::new();
    user.0.write(
        "fail.sh",
        "seq 30000 >&2; echo \"cannot use $DB_PASSWORD\" >&2; exit 3\n",
    );
    let (id, _) = user.complete(&[
        "-cmdenv",
        "DB_PASSWORD=hunter2",
        "-Dmy.url=db://host?password=swordfish",
        "-mapper",
        "sh fail.sh --api-key opensesame",
    ]);
    let log = user.run(&["job", "-logs", &id]).success().stdout;
    assert!(
        log.contains("Map 0: 30000\nMap 0: cannot use <redacted>\n"),
        "{log}"
    );
    assert!(log.contains("lines are not kept") && log.contains("exited with status 3"));
    for file in ["index.html", "record.json"] {
        let text = user.0.read(stored(&id, file));
        assert!(text.contains("DB_PASSWORD") && text.len() < 200_000);
        for secret in ["hunter2", "swordfish", "opensesame"] {
            assert!(!text.contains(secret), "{file} holds {secret}");
        }
    }
}

#[test]
fn old_records_go_but_running_jobs_and_other_files_stay() {
    let user = User::new();
    let (running, mut job) = user.start();
    let (first, _) = user.complete(&[]);
    user.0.write(stored(&first, "notes.txt"), "mine");
    let keep = ["-Dhowdah.history.jobs=2"];
    let (_, (last, _)) = (user.complete(&keep), user.complete(&keep));
    let listed = user.listed(&["all"]);
    user.run(&["job", "-kill", &running]).success();
    job.wait().unwrap();
    assert_eq!(listed, [running, last]);
    assert_eq!(user.0.list(stored(&first, "")), ["notes.txt"]);
    assert_eq!(user.run(&["job", "-status", &first]).code, 255);
}

#[test]
fn a_job_needs_no_record() {
    let user = User::new();
    let (_, unrecorded) = user.complete(&["-Dhowdah.history.jobs=0"]);
    assert!(!unrecorded.success().stderr.contains("The url") && !user.0.path("my home").exists());
    user.0.write("my home", "not a directory");
    let (_, unrecordable) = user.complete(&[]);
    assert!(unrecordable.success().stderr.contains("without a record"));
}

#[test]
fn a_record_that_cannot_be_read_is_named_and_hides_no_other() {
    let user = User::new();
    let (id, _) = user.complete(&[]);
    for (other, content, cause) in [
        ("job_1_0001", r#"{"format": 99}"#, "is in format 99"),
        ("job_1_0002", r#"{"format": 1, "summ"#, "is damaged"),
    ] {
        user.0.write(stored(other, "record.json"), content);
        let outcome = user.run(&["job", "-status", other]);
        assert!(
            outcome.code == 1 && outcome.stderr.contains(cause),
            "{outcome:?}"
        );
    }
    assert_eq!(user.listed(&["all"]), [id]);
}
