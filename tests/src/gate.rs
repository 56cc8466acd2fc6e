//! A job whose attempts can be held back, so that a test chooses when something goes wrong.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::cluster::{Submitter, Workspace, home, numbered_lines, sorted_lines, wait_for};
use crate::{howdah, run};

/// Records its container under a name such as `m_000002_0`, waits while that name is held, and
/// then copies its input.
const SCRIPT: &str = r#"
name=${mapreduce_task_attempt_id#attempt_*_*_}
session=$(cut -d ' ' -f 6 /proc/$$/stat)
echo "$CONTAINER_ID $NM_PORT $session" > "$1/$name.draft" && mv "$1/$name.draft" "$1/$name"
while [ -e "$1/hold-$name" ]; do sleep 0.1; done
exec cat
"#;

/// A Streaming job with two reducers, whose output has exactly the lines of its input.
pub struct GatedJob {
    /// Holds `in` and `out`.
    pub workspace: Workspace,
    inputs: Vec<String>,
}

impl GatedJob {
    /// A job whose maps each read about `lines` lines, and whose attempts in `held` wait.
    pub fn new(maps: usize, lines: usize, held: &[&str]) -> Self {
        let inputs = numbered_lines(maps, lines);
        let workspace = Workspace::with_input(&inputs);
        workspace.write_local("gate.sh", SCRIPT);
        for attempt in held {
            workspace.write_local(&format!("hold-{attempt}"), "");
        }
        Self { workspace, inputs }
    }

    /// Submits it with `settings`, each `key=value`. Unless they say otherwise reduces start after
    /// all maps, and none is preempted and so renumbered.
    pub fn start(&self, settings: &[&str]) -> Submitter {
        let workspace = &self.workspace;
        let script = format!("sh {} {}", workspace.local("gate.sh"), workspace.local(""));
        let defaults = [
            "mapreduce.job.maps=1",
            "mapreduce.job.reduces=2",
            "mapreduce.job.reduce.slowstart.completedmaps=1",
            "mapreduce.job.reducer.preempt.delay.sec=3600",
            "mapreduce.job.reducer.unconditional-preempt.delay.sec=-1",
        ];
        let mut command = howdah();
        command.arg("streaming");
        command.args(
            defaults
                .iter()
                .chain(settings)
                .map(|setting| format!("-D{setting}")),
        );
        command.args([
            "-input",
            &workspace.uri("in"),
            "-output",
            &workspace.uri("out"),
        ]);
        Submitter::start(command.args(["-mapper", &script, "-reducer", &script]))
    }

    /// The container of `attempt`, once its script has started.
    pub fn container(&self, attempt: &str) -> Container {
        let record = wait_for(attempt, || {
            fs::read_to_string(self.workspace.local(attempt)).ok()
        });
        let fields: Vec<_> = record.split_whitespace().collect();
        Container {
            id: fields[0].to_owned(),
            // Node N listens on port N8041.
            node: fields[1].parse::<u32>().unwrap() / 10_000,
            pid: fields[2].parse().unwrap(),
        }
    }

    /// Whether the script of `attempt` has ever started.
    pub fn has_started(&self, attempt: &str) -> bool {
        Path::new(&self.workspace.local(attempt)).exists()
    }

    /// Lets a held attempt go on.
    pub fn release(&self, attempt: &str) {
        fs::remove_file(self.workspace.local(&format!("hold-{attempt}"))).unwrap();
    }

    /// Checks that no line was lost, repeated or changed.
    #[track_caller]
    pub fn assert_output_is_right(&self) {
        let expected = sorted_lines(self.inputs.iter().map(String::as_str));
        let actual = self.workspace.lines("out");
        assert_eq!(actual.len(), expected.len());
        assert!(actual == expected, "the lines differ");
    }
}

/// A container on the test cluster.
pub struct Container {
    id: String,
    /// The number of its NodeManager.
    pub node: u32,
    /// Its first process, which leads its session and its group.
    pid: u32,
}

impl Container {
    /// The container of the master that started this one, which must still be running.
    pub fn master(&self) -> Container {
        let (attempt, _) = self.id.rsplit_once('_').unwrap();
        let fields: Vec<_> = self.id.rsplit('_').collect();
        let application = format!("application_{}_{}", fields[3], fields[2]);
        let running_on = |node| {
            let dir = home().join(format!("data/node{node}/nmPrivate/{application}"));
            fs::read_dir(dir)
                .into_iter()
                .flatten()
                .filter_map(move |entry| {
                    let entry = entry.ok()?;
                    let id = entry.file_name().into_string().ok()?;
                    let pid = fs::read_to_string(entry.path().join(format!("{id}.pid"))).ok()?;
                    Some(Container {
                        id,
                        node,
                        pid: pid.trim().parse().ok()?,
                    })
                })
        };
        let siblings = running_on(1)
            .chain(running_on(2))
            .filter(|other| other.id.starts_with(attempt));
        // It has the lowest number, which is not 1 if it had to wait for room.
        siblings
            .min_by_key(|other| other.id.clone())
            .expect("a node runs the master")
    }

    /// Sends a signal, such as `KILL`, to its processes.
    pub fn signal(&self, name: &str) {
        let group = format!("-{}", self.pid);
        run(Command::new("bash").args(["-c", r#"kill -s "$0" -- "$1""#, name, &group]));
    }

    /// Waits for its process to end, which a task does only after the master has heard of its end.
    pub fn wait_for_exit(&self) {
        let process = format!("/proc/{}", self.pid);
        wait_for(&self.id, || (!Path::new(&process).exists()).then_some(()));
    }
}
