//! What the committers leave on disk, at each step and after each failure.

use std::fs;
use std::sync::Barrier;

use howdah_formats::{
    AtomicCommitter, Committer, Error, FileOutputCommitter, FormatContext, Result, keys,
    local_committer,
};
use howdah_fs::{FileSystem, FileSystemExt, Path};
use tempfile::TempDir;

use crate::support::{Fixture, assert_fails, path};

const FIRST: &str = "attempt_1_0001_r_000000_0";
const RETRY: &str = "attempt_1_0001_r_000000_1";
const SECOND: &str = "attempt_1_0001_r_000001_0";

struct Disk(TempDir);

impl Disk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn at(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn context(&self, output: &str) -> FormatContext {
        let mut context = Fixture::new().context;
        context
            .conf
            .set(keys::OUTPUT_DIR, Path::from_local(self.at(output)).unwrap());
        context
    }

    fn atomic(&self, output: &str) -> Result<AtomicCommitter> {
        let committer = AtomicCommitter::new(&self.context(output))?;
        committer.setup_job()?;
        Ok(committer)
    }

    fn hadoop(&self, version: u32) -> Result<FileOutputCommitter> {
        let mut context = self.context("out");
        context.conf.set(keys::COMMITTER_VERSION, version);
        context.conf.set(keys::APPLICATION_ATTEMPT, 1);
        FileOutputCommitter::new(&context)
    }

    /// The files, and the empty directories with a slash, in order.
    fn tree(&self) -> Vec<String> {
        let (mut found, mut pending) = (Vec::new(), vec![String::new()]);
        while let Some(directory) = pending.pop() {
            let entries = Vec::from_iter(
                fs::read_dir(self.at(&directory))
                    .unwrap()
                    .map(Result::unwrap),
            );
            for entry in &entries {
                let name = format!("{directory}{}", entry.file_name().display());
                if entry.path().is_dir() {
                    pending.push(name + "/")
                } else {
                    found.push(name)
                }
            }
            found.extend((entries.is_empty() && !directory.is_empty()).then_some(directory));
        }
        found.sort();
        found
    }
}

/// Has `attempt` write `files`, each holding the attempt's id.
fn write(committer: &dyn Committer, attempt: &str, files: &[&str]) {
    committer.setup_task(attempt).unwrap();
    for name in files {
        let file = committer
            .work_dir(attempt)
            .unwrap()
            .to_local()
            .unwrap()
            .join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, attempt).unwrap();
    }
}

fn commit(committer: &dyn Committer, attempt: &str, files: &[&str]) -> Result<()> {
    write(committer, attempt, files);
    assert!(committer.needs_task_commit(attempt)?);
    committer.commit_task(attempt)
}

#[test]
fn the_output_appears_whole() {
    let disk = Disk::new();
    let committer = local_committer(&disk.context("a/b/out")).unwrap();
    committer.setup_job().unwrap();
    write(&*committer, FIRST, &["part-0", "junk"]);
    committer.abort_task(FIRST).unwrap();
    assert!(!committer.needs_task_commit(FIRST).unwrap());
    commit(&*committer, RETRY, &["part-0", "side/x"]).unwrap();
    commit(&*committer, SECOND, &["part-1", "side/y"]).unwrap();
    write(
        &*committer,
        "attempt_1_0001_r_000001_1",
        &["never-committed"],
    );
    assert!(disk.tree().iter().all(|name| name.starts_with("a/b/.out.")));

    committer.commit_job().unwrap();
    committer.abort_job().unwrap();
    assert_eq!(
        disk.tree(),
        ["_SUCCESS", "part-0", "part-1", "side/x", "side/y"].map(|name| format!("a/b/out/{name}"))
    );
    assert_eq!(
        fs::read_to_string(disk.at("a/b/out/part-0")).unwrap(),
        RETRY
    );
}

#[test]
fn a_failed_job_leaves_only_what_was_there() {
    let disk = Disk::new();
    fs::create_dir(disk.at("old")).unwrap();
    let committer = disk.atomic("old/new/newer/out").unwrap();
    commit(&committer, FIRST, &["part-0"]).unwrap();
    committer.abort_job().unwrap();
    assert_eq!(disk.tree(), ["old/"]);

    let dropped = disk.atomic("old/new/out").unwrap();
    fs::write(disk.at("old/new/theirs"), "").unwrap();
    drop(dropped);
    assert_eq!(disk.tree(), ["old/new/theirs"]);
}

#[test]
fn one_of_several_racing_jobs_wins() {
    for _ in 0..10 {
        let (disk, ready) = (Disk::new(), Barrier::new(4));
        let job = |name: &str| {
            let committer = disk
                .atomic("new/out")
                .and_then(|committer| commit(&committer, FIRST, &[name]).map(|()| committer));
            ready.wait();
            match committer.unwrap().commit_job() {
                Err(Error::OutputTaken(_)) => None,
                result => Some(result.map(|()| format!("new/out/{name}")).unwrap()),
            }
        };
        let winners = std::thread::scope(|scope| {
            let jobs = ["a", "b", "c", "d"].map(|name| scope.spawn(move || job(name)));
            Vec::from_iter(jobs.into_iter().filter_map(|job| job.join().unwrap()))
        });
        assert_eq!(
            disk.tree(),
            [vec!["new/out/_SUCCESS".to_owned()], winners].concat()
        );
    }
}

#[test]
fn not_even_an_empty_directory_is_replaced() {
    let disk = Disk::new();
    let committer = disk.atomic("out").unwrap();
    fs::create_dir(disk.at("out")).unwrap();
    assert_fails(
        committer.commit_job(),
        &["/out already exists", "while this job ran"],
    );
    committer.abort_job().unwrap();
    assert_fails(disk.atomic("out"), &["/out already exists"]);
    assert_eq!(disk.tree(), ["out/"]);
}

#[test]
fn only_a_dead_jobs_sibling_is_swept() {
    let disk = Disk::new();
    let live = disk.atomic("out").unwrap();
    commit(&live, FIRST, &["part-0"]).unwrap();
    // Killed while running, and killed before it had made its lock.
    fs::create_dir_all(disk.at(".out.howdah-0123456789abcdef/output/side")).unwrap();
    fs::write(disk.at(".out.howdah-0123456789abcdef/lock"), "").unwrap();
    fs::create_dir(disk.at(".out.howdah-00000000000000ff")).unwrap();
    // Not a job's: another name, no lock, and a link.
    for name in [
        ".out.howdah-notes/lock",
        ".out.howdah-1111111111111111/notes",
    ] {
        fs::create_dir(disk.at(name).parent().unwrap()).unwrap();
        fs::write(disk.at(name), "").unwrap();
    }
    std::os::unix::fs::symlink(".out.howdah-notes", disk.at(".out.howdah-2222222222222222"))
        .unwrap();

    drop(disk.atomic("out").unwrap());
    live.commit_job().unwrap();
    let kept = [
        ".out.howdah-1111111111111111/notes",
        ".out.howdah-2222222222222222/lock",
        ".out.howdah-notes/lock",
    ];
    assert_eq!(
        disk.tree(),
        [&kept[..], &["out/_SUCCESS", "out/part-0"]].concat()
    );
}

#[test]
fn an_unwritable_output_fails_at_setup() {
    let disk = Disk::new();
    fs::write(disk.at("file"), "").unwrap();
    for output in ["file/out", "file/below/out"] {
        assert_fails(
            disk.atomic(output),
            &["cannot write", output, "a directory"],
        );
    }
    assert_eq!(disk.tree(), ["file"]);
}

#[test]
fn the_longest_name_may_be_an_output() {
    let (disk, name) = (Disk::new(), "\u{e9}".repeat(127));
    disk.atomic(&name).unwrap().commit_job().unwrap();
    assert_eq!(disk.tree(), [format!("{name}/_SUCCESS")]);
}

#[test]
fn one_task_cannot_overwrite_anothers_file() {
    let disk = Disk::new();
    let committer = disk.atomic("out").unwrap();
    commit(&committer, FIRST, &["side/log"]).unwrap();
    assert_fails(
        commit(&committer, SECOND, &["side/log"]),
        &["two tasks", "/out/side/log"],
    );
}

#[test]
fn a_job_whose_draft_was_removed_does_not_succeed() {
    let disk = Disk::new();
    let committer = disk.atomic("parent/out").unwrap();
    commit(&committer, FIRST, &["part-0"]).unwrap();
    fs::remove_dir_all(disk.at("parent")).unwrap();
    assert!(committer.commit_job().is_err());
    assert_eq!(disk.tree(), [""; 0]);
}

#[test]
fn hadoops_committer_has_hadoops_layout() {
    for (version, committed) in [
        (1, "out/_temporary/1/task_1_0001_r_000000/part-0"),
        (2, "out/part-0"),
    ] {
        let disk = Disk::new();
        let task = disk.hadoop(version).unwrap();
        write(&task, FIRST, &["part-0"]);
        assert_eq!(
            disk.tree(),
            [format!("out/_temporary/1/_temporary/{FIRST}/part-0")]
        );
        task.commit_task(FIRST).unwrap();
        commit(&task, RETRY, &["part-0", "side/x"]).unwrap();
        assert_eq!(fs::read_to_string(disk.at(committed)).unwrap(), RETRY);
        commit(&task, SECOND, &["side/y"]).unwrap();

        disk.hadoop(version).unwrap().commit_job().unwrap();
        assert_eq!(
            disk.tree(),
            ["out/_SUCCESS", "out/part-0", "out/side/x", "out/side/y"]
        );
    }
    assert_fails(Disk::new().hadoop(3), &[keys::COMMITTER_VERSION]);
}

#[test]
fn hadoops_committer_aborts_only_its_own_output() {
    let disk = Disk::new();
    let [owner, rival] = [2, 2].map(|version| disk.hadoop(version).unwrap());
    owner.setup_job().unwrap();
    commit(&owner, FIRST, &["part-0"]).unwrap();
    assert_fails(rival.setup_job(), &["already exists"]);
    rival.abort_job().unwrap();
    assert!(disk.at("out/part-0").exists());
    owner.abort_job().unwrap();
    assert_eq!(disk.tree(), [""; 0]);
}

#[test]
fn other_stores_and_no_store_have_committers_too() {
    let mut fixture = Fixture::new();
    assert_eq!(
        local_committer(&fixture.context).unwrap().work_dir(FIRST),
        None
    );

    fixture
        .set(keys::OUTPUT_DIR, "/out")
        .set(keys::MARK_SUCCESS, false);
    let committer = local_committer(&fixture.context).unwrap();
    committer.setup_job().unwrap();
    fixture
        .store
        .write(&committer.work_dir(FIRST).unwrap().child("part-0"), b"x")
        .unwrap();
    committer.commit_task(FIRST).unwrap();
    committer.commit_job().unwrap();
    let names = |directory| {
        Vec::from_iter(
            fixture
                .store
                .list(&path(directory))
                .unwrap()
                .into_iter()
                .map(|entry| entry.path),
        )
    };
    assert_eq!(names("/out"), [path("/out/part-0")]);
    assert!(
        names("/")
            .iter()
            .all(|entry| !entry.name().starts_with(b"."))
    );
}
