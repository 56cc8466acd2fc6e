//! A machine with other users.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;

use howdah_tests::{howdah_path, run};

use crate::sample::{OUTPUT, Sample, WITH_RECORD};
use crate::sandbox::{Sandbox, failed_with, stderr, tree, walk};
use crate::tracer::{Verdict, trace};

/// A user with no account, as in many containers.
const OTHER: u32 = 54_321;

fn make_directory(path: &Path, mode: u32) {
    fs::create_dir_all(path).unwrap();
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn give_away(path: &Path) {
    lchown(path, Some(OTHER), Some(OTHER)).unwrap();
}

/// Staging, spills, the cache, unfinished output and job records: all that is not the user's own files.
#[test]
fn a_jobs_files_are_private_at_every_step_whatever_the_umask() {
    let sample = Sample::report(WITH_RECORD);
    let Sandbox {
        root, work, temp, ..
    } = &sample.sandbox;
    for shared in ["", "mapred", "mapred/local", "mapred/staging"] {
        make_directory(&temp.join(shared), 0o1777);
    }
    let given = walk(root);
    let keeps_others_out =
        |path: &Path| !fs::symlink_metadata(path).is_ok_and(|entry| entry.mode() & 0o077 != 0);
    let mut seen = 0;
    let output = trace(&mut sample.command("umask 0"), root, |step| {
        for file in walk(root).iter().filter(|path| path.is_file()) {
            if !given.contains(file) && !file.starts_with(work.join(OUTPUT)) {
                let mut way = file.ancestors().take_while(|above| above != root);
                assert!(
                    way.any(keeps_others_out),
                    "{} is open before {step}",
                    file.display()
                );
                seen += 1;
            }
        }
        Verdict::Allow
    });
    assert!(output.status.success() && seen > 100, "{}", stderr(&output));
}

#[test]
fn a_planted_directory_or_link_is_refused() {
    for place in [
        "hadoop",
        "hadoop/mapred",
        "hadoop/mapred/local",
        "hadoop/mapred/staging",
    ] {
        for is_link in [false, true] {
            let mut sandbox = Sandbox::new();
            sandbox.write("in", "a");
            sandbox.write("mine/notes", "precious");
            let planted = sandbox.temp.join(place);
            for shared in planted
                .ancestors()
                .skip(1)
                .take_while(|above| *above != sandbox.root)
            {
                make_directory(shared, 0o1777);
            }
            match is_link {
                true => symlink(sandbox.work.join("mine"), &planted).unwrap(),
                false => make_directory(&planted, 0o777),
            }
            give_away(&planted);
            let before = (tree(&sandbox.work), tree(&planted));

            sandbox.temp.push("hadoop");
            let output = sandbox.howdah("", "run wordcount in out").output().unwrap();
            let cause = format!("{place} belongs to another user");
            assert!(failed_with(&output, &cause), "{place}: {}", stderr(&output));
            assert_eq!((tree(&sandbox.work), tree(&planted)), before, "{place}");
        }
    }
}

#[test]
fn another_users_leftovers_are_left() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "a");
    let local = sandbox.temp.join("mapred/local");
    let sibling = sandbox.work.join(".out.howdah-0123456789abcdef");
    make_directory(&local, 0o1777);
    for directory in [&sibling, &local.join("job")] {
        make_directory(directory, 0o700);
        give_away(directory);
    }
    for lock in [sibling.join("lock"), local.join("job.howdah-lock")] {
        fs::write(&lock, "").unwrap();
        give_away(&lock);
    }
    run(&mut sandbox.howdah("", "run wordcount in out"));
    assert_eq!(sandbox.leftovers().len(), 3);
}

#[test]
fn an_ordinary_user_is_told_what_is_out_of_reach() {
    let sandbox = Sandbox::new();
    // The build directory may be closed to other users.
    let howdah = sandbox.root.join("howdah");
    run(sandbox
        .command("", "cp", "")
        .arg(howdah_path())
        .arg(&howdah));
    for file in ["in", "secret", "closed/in"] {
        sandbox.write(file, "a");
    }
    let modes = [
        ("in", 0o644),
        ("secret", 0o600),
        ("closed", 0o700),
        (".", 0o755),
    ];
    for (name, mode) in modes {
        fs::set_permissions(sandbox.work.join(name), Permissions::from_mode(mode)).unwrap();
    }
    fs::set_permissions(&howdah, Permissions::from_mode(0o755)).unwrap();
    make_directory(&sandbox.work.join("drop-box"), 0o1733);
    make_directory(&sandbox.temp, 0o1777);
    let as_other = |paths: &str| {
        let mut command = sandbox.command("", &howdah, &format!("run wordcount {paths}"));
        command.uid(OTHER).gid(OTHER).output().unwrap()
    };

    let before = tree(&sandbox.work);
    for (paths, named) in [
        ("in out", "/work/out"),
        ("in new/out", "/work/new/out"),
        ("secret drop-box/out", "/work/secret"),
        ("closed drop-box/out", "/work/closed"),
        ("closed/* drop-box/out", "/work/closed"),
    ] {
        let output = as_other(paths);
        assert!(
            failed_with(&output, "Permission denied") && failed_with(&output, named),
            "{paths}: {}",
            stderr(&output)
        );
        assert_eq!(tree(&sandbox.work), before);
        sandbox.assert_tidy();
    }
    let output = as_other("in drop-box/out");
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(sandbox.take_output("drop-box/out"), b"a\t1\n");
}
