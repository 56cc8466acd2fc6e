//! Whatever dies on the way, a job's output is exactly right, or is not there.

use std::fs;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use howdah_tests::cluster::{
    Submitter, Workspace, assert_holds, job_command, map_outputs, order, wait_for,
};
use howdah_tests::gate::GatedJob;
use howdah_tests::howdah;

/// A test that stops a server has the cluster to itself.
static CLUSTER: RwLock<()> = RwLock::new(());

fn share_cluster() -> RwLockReadGuard<'static, ()> {
    CLUSTER.read().unwrap_or_else(PoisonError::into_inner)
}

fn take_cluster() -> RwLockWriteGuard<'static, ()> {
    CLUSTER.write().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn a_killed_map_and_a_killed_reduce_run_again() {
    let _cluster = share_cluster();
    let victims = ["m_000001_0", "r_000000_0"];
    let job = GatedJob::new(2, 1000, &victims);
    let submitter = job.start(&[]);
    for victim in victims {
        job.container(victim).signal("KILL");
    }
    let ended = submitter.succeeds();
    job.assert_output_is_right();
    assert_eq!(ended.counter("Failed map tasks"), 1);
    assert_eq!(ended.counter("Failed reduce tasks"), 1);
    assert_eq!(ended.counter("Map input records"), 1999);
}

#[test]
fn lost_and_damaged_map_output_is_reported_and_made_again() {
    let _cluster = share_cluster();
    let job = GatedJob::new(3, 1000, &["m_000002_0"]);
    let mut submitter = job.start(&[]);
    job.container("m_000000_0").wait_for_exit();
    job.container("m_000001_0").wait_for_exit();
    let outputs = map_outputs(&submitter.job());
    fs::remove_file(&outputs[0]).unwrap();
    let mut bytes = fs::read(&outputs[1]).unwrap();
    bytes[100] ^= 1;
    fs::write(&outputs[1], bytes).unwrap();
    job.release("m_000002_0");

    let ended = submitter.succeeds();
    job.assert_output_is_right();
    assert!(job.has_started("m_000000_1") && job.has_started("m_000001_1"));
    assert!(ended.counter("Failed Shuffles") > 0);
}

#[test]
fn the_maps_of_a_stopped_node_run_again() {
    let _cluster = take_cluster();
    // The master's node has room for two maps, so the other node runs at least two of these.
    let maps = ["m_000000_0", "m_000001_0", "m_000002_0", "m_000003_0"];
    let job = GatedJob::new(4, 1000, &maps);
    let submitter = job.start(&[]);
    let containers = maps.map(|map| job.container(map));
    for (map, container) in maps.iter().zip(&containers).skip(1) {
        job.release(map);
        container.wait_for_exit();
    }
    let node = 3 - containers[0].master().node;
    let lost = (1..4).find(|&map| containers[map].node == node).unwrap();

    order(&format!("stop {node}"));
    job.release(maps[0]);
    order(&format!("start {node}"));
    submitter.succeeds();
    job.assert_output_is_right();
    assert!(job.has_started(&format!("m_00000{lost}_1")));
}

/// One reduce has committed by then, which is what a new master could lose or repeat.
fn survives_its_master(signal: &str) {
    let _cluster = share_cluster();
    let job = GatedJob::new(2, 1000, &["r_000001_0"]);
    let submitter = job.start(&[]);
    job.container("r_000000_0").wait_for_exit();
    job.container("r_000001_0").master().signal(signal);
    submitter.succeeds();
    job.assert_output_is_right();
    assert!(job.has_started("r_000001_1000"), "a second master ran");
}

#[test]
fn a_job_survives_a_killed_master() {
    survives_its_master("KILL");
}

#[test]
fn a_job_survives_a_terminated_master() {
    survives_its_master("TERM");
}

#[test]
fn a_speculative_attempt_overtakes_a_stuck_one() {
    let _cluster = share_cluster();
    // More than the pipe takes, so that the stuck map's progress stays low.
    let job = GatedJob::new(2, 100_000, &["m_000000_0"]);
    let settings = [
        "mapreduce.map.speculative=true",
        "mapreduce.reduce.speculative=true",
        "mapreduce.job.reduce.slowstart.completedmaps=0",
    ];
    let ended = job.start(&settings).succeeds();
    job.assert_output_is_right();
    assert!(job.has_started("m_000000_1"));
    assert_eq!(ended.counter("Failed map tasks"), 0);
}

#[test]
fn a_job_and_its_client_survive_a_resource_manager_failover() {
    let _cluster = take_cluster();
    let job = GatedJob::new(2, 1000, &["m_000000_0"]);
    let submitter = job.start(&[]);
    job.container("m_000000_0");
    order("failover");
    job.release("m_000000_0");
    submitter.succeeds();
    job.assert_output_is_right();
}

#[test]
fn a_job_outlives_its_client() {
    let _cluster = share_cluster();
    let job = GatedJob::new(2, 1000, &[]);
    let id = job.start(&[]).job();
    wait_for(&id, || {
        (!job_command(&["-list"]).contains(&id)).then_some(())
    });
    assert_holds(&job_command(&["-status", &id]), &["Job state: SUCCEEDED"]);
    job.assert_output_is_right();
}

#[test]
fn a_killed_job_whose_client_died_can_be_run_again() {
    let _cluster = share_cluster();
    let job = GatedJob::new(2, 1000, &["r_000001_0"]);
    let id = job
        .start(&["mapreduce.fileoutputcommitter.algorithm.version=2"])
        .job();
    job.container("r_000000_0").wait_for_exit();
    job.start(&[]).fails().says(&["already exists"]);
    assert_eq!(job_command(&["-kill", &id]), format!("Killed job {id}\n"));
    assert_holds(&job_command(&["-status", &id]), &["Job state: KILLED"]);
    assert!(job.workspace.exists("out/part-00000"));

    job.release("r_000001_0");
    job.start(&[]).succeeds();
    job.assert_output_is_right();
    assert!(!job.workspace.has_staging(&id));
}

#[test]
fn a_failed_job_says_why_and_leaves_nothing() {
    let _cluster = share_cluster();
    let workspace = Workspace::with_input(&["good line\n", "bad\n"]);
    // The bad map fails only once the good one has published its part file.
    let (flag, output) = (workspace.local("fail"), workspace.uri("out"));
    let script = format!(
        "grep good && exit\nuntil [ -e {flag} ]; do sleep 0.1; done\necho the disk is on fire >&2\nexit 3"
    );
    let mapper = format!("sh {}", workspace.write_local("map.sh", script));
    let mut command = howdah();
    command.args([
        "streaming",
        "-Dmapreduce.job.maps=1",
        "-Dmapreduce.map.maxattempts=2",
    ]);
    command.args([
        "-Dmapreduce.fileoutputcommitter.algorithm.version=2",
        "-numReduceTasks",
        "0",
    ]);
    command.args([
        "-input",
        &workspace.uri("in"),
        "-output",
        &output,
        "-mapper",
        &mapper,
    ]);
    let submitter = Submitter::start(&mut command);
    wait_for("a part file", || {
        workspace.exists("out/part-00000").then_some(())
    });
    workspace.write_local("fail", "");

    let ended = submitter.fails();
    let (_, verdict) = ended.log.split_once("failed with state FAILED").unwrap();
    assert_holds(verdict, &["_m_000001_", "the disk is on fire"]);
    assert!(!workspace.exists("out") && !workspace.has_staging(&ended.job()));
}

#[test]
fn an_executable_for_another_processor_is_named_as_the_cause() {
    let _cluster = share_cluster();
    let job = GatedJob::new(1, 10, &[]);
    let mut program = fs::read("/bin/true").unwrap();
    // The ELF header's machine: SPARC.
    program[18..20].copy_from_slice(&[2, 0]);
    let path = job.workspace.write_local("foreign", program);
    let executable = format!("howdah.yarn.executable={path}");
    let ended = job
        .start(&[&executable, "mapreduce.map.maxattempts=1"])
        .fails();
    ended.says(&["cannot run on the node", "another processor"]);
    assert!(!job.workspace.exists("out"));
}
