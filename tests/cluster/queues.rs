//! The YARN client alone, and where jobs are queued.

use howdah_security::User;
use howdah_tests::cluster::{assert_holds, job_command, order, site, wait_for};
use howdah_tests::gate::GatedJob;
use howdah_yarn::{ApplicationState, Submission, YarnClient};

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
    let log = waiting.wait_until_says("AM resource limit exceeded");
    assert_holds(&log, &["Waiting: ", "batch"]);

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

/// Hadoop's own client waits in a new reservation just the same.
#[test]
fn a_job_runs_in_a_reservation_once_the_scheduler_has_sized_it() {
    let reservation = order("reserve");
    let job = GatedJob::new(1, 10, &[]);
    let mut submitter = job.start(&[
        "mapreduce.job.queuename=root.planned",
        &format!("mapreduce.job.reservation.id={reservation}"),
    ]);
    submitter.wait_until_says("yarn rmadmin -refreshQueues");
    order("refresh");
    submitter.succeeds();
    job.assert_output_is_right();
}
