//! The YARN client alone, and where jobs are queued.

use std::process::Command;
use std::time::SystemTime;

use howdah_security::User;
use howdah_tests::cluster::{assert_holds, job_command, site, wait_for};
use howdah_tests::gate::GatedJob;
use howdah_yarn::{ApplicationState, Submission, YarnClient};
use serde_json::{Value, json};

fn client_of(user: &str) -> YarnClient {
    YarnClient::new(&site(), &User::remote(user).unwrap()).unwrap()
}

#[test]
fn an_application_of_any_kind_runs_and_is_reported() {
    let yarn = client_of("alice");
    let command = "echo the answer is $ANSWER 1>&2 2><LOG_DIR>/stderr; exit $ANSWER";
    let mut submission = Submission::new(yarn.new_application().unwrap().id, command);
    submission.environment.insert("ANSWER".into(), "42".into());
    submission.max_attempts = Some(1);
    let id = yarn.submit(&submission).unwrap().id;
    let report = wait_for("its end", || {
        yarn.report(id)
            .unwrap()
            .filter(|report| report.state.is_complete())
    });
    assert_eq!(
        (report.state, &*report.user),
        (ApplicationState::Failed, "alice")
    );
    assert_holds(&report.diagnostics, &["exitCode: 42"]);
    assert_eq!(
        yarn.report(yarn.new_application().unwrap().id).unwrap(),
        None
    );
}

#[test]
fn a_job_that_the_queue_refuses_leaves_nothing() {
    let access = client_of("alice").queue_access().unwrap();
    let may_submit = |name| {
        access
            .iter()
            .find(|access| access.queue.ends_with(name))
            .unwrap()
            .submit
    };
    assert!(may_submit("batch") && !may_submit("closed"));

    let job = GatedJob::new(1, 10, &[]);
    let reservation = "mapreduce.job.reservation.id=reservation_1_0007";
    for (settings, reason) in [
        (
            &["mapreduce.job.queuename=closed"][..],
            "does not have permission",
        ),
        (&["mapreduce.job.queuename=missing"], "unknown queue"),
        (
            &["mapreduce.job.queuename=planned", reservation],
            "reservation_1_0007",
        ),
        (&["yarn.app.mapreduce.am.resource.mb=99999"], "maximum allo"),
    ] {
        let ended = job.start(settings).fails();
        ended.says(&[reason]);
        let (_, rest) = ended.log.split_once("Submitting tokens for job: ").unwrap();
        assert!(!job.workspace.has_staging(rest.lines().next().unwrap()));
        assert!(!job.workspace.exists("out"));
    }
}

#[test]
fn a_waiting_job_says_why_and_a_killed_one_leaves_nothing() {
    let batch = "mapreduce.job.queuename=batch";
    let (first, second) = (
        GatedJob::new(1, 10, &["m_000000_0"]),
        GatedJob::new(1, 10, &[]),
    );
    let mut running = first.start(&[
        batch,
        "mapreduce.job.priority=HIGH",
        "mapreduce.job.tags=a,b",
    ]);
    first.container("m_000000_0");
    let mut waiting = second.start(&[batch]);
    let log = waiting.wait_until_says("Waiting: ");
    assert_holds(&log, &["batch", "AM resource limit exceeded"]);

    let application = running.job().replace("job", "application").parse().unwrap();
    let report = client_of("alice").report(application).unwrap().unwrap();
    assert_eq!(report.priority, 4);
    assert!(report.queue.ends_with("batch"), "{}", report.queue);
    assert!(
        ["a", "b"]
            .iter()
            .all(|tag| report.tags.contains(&tag.to_string()))
    );
    assert!(
        report
            .tracking_url
            .unwrap()
            .contains(&application.to_string())
    );
    let refusal = client_of("bob").kill(application).unwrap_err();
    assert_holds(&refusal.to_string(), &["bob", "MODIFY_APP"]);
    assert_holds(
        &job_command(&["-list"]),
        &[&running.job(), &waiting.job(), "HIGH"],
    );

    for (job, mut submitter) in [(second, waiting), (first, running)] {
        let id = submitter.job();
        job_command(&["-kill", &id]);
        submitter.fails().says(&["failed with state KILLED"]);
        assert!(!job.workspace.exists("out") && !job.workspace.has_staging(&id));
    }
}

/// Posts to the reservation service of whichever ResourceManager is running.
fn post_reservation(action: &str, body: &Value) -> Vec<u8> {
    let post = |port| {
        let mut curl = Command::new("curl");
        curl.args([
            "-sSf",
            "--noproxy",
            "*",
            "-H",
            "Content-Type: application/json",
            "-d",
            &body.to_string(),
        ]);
        let url =
            format!("http://localhost:{port}/ws/v1/cluster/reservation/{action}?user.name=alice");
        let output = curl.arg(url).output().unwrap();
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success().then_some(output.stdout)
    };
    post(8088)
        .or_else(|| post(8188))
        .expect("a ResourceManager accepts it")
}

#[test]
fn a_job_runs_in_its_reservation() {
    let reply: Value =
        serde_json::from_slice(&post_reservation("new-reservation", &json!({}))).unwrap();
    let id = reply.get("new-reservation").unwrap_or(&reply)["reservation-id"]
        .as_str()
        .unwrap();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let request = json!({
        "capability": {"memory": 2048, "vCores": 1},
        "num-containers": 1,
        "min-concurrency": 1,
        "duration": 300_000,
    });
    let definition = json!({
        "arrival": now + 1000,
        "deadline": now + 302_000,
        "reservation-name": "test",
        "reservation-requests": {"reservation-request-interpreter": 0, "reservation-request": [request]},
    });
    let body = json!({"queue": "root.planned", "reservation-id": id, "reservation-definition": definition});
    // Hadoop 3.5 puts a name around each of these messages.
    match reply.get("new-reservation") {
        Some(_) => post_reservation("submit", &json!({"reservation-submission-context": body})),
        None => post_reservation("submit", &body),
    };
    let yarn = client_of("alice");
    wait_for("the reservation to start", || {
        let queues = yarn.queue_access().unwrap();
        queues.into_iter().find(|access| access.queue.ends_with(id))
    });

    let job = GatedJob::new(1, 10, &[]);
    let reservation = format!("mapreduce.job.reservation.id={id}");
    let ended = job
        .start(&["mapreduce.job.queuename=planned", &reservation])
        .succeeds();
    job.assert_output_is_right();
    let application = ended.job().replace("job", "application").parse().unwrap();
    assert_holds(&yarn.report(application).unwrap().unwrap().queue, &[id]);
}
