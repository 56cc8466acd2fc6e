use std::os::unix::fs::{lchown, symlink};

use super::*;

fn names(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_claim_is_private_and_leaves_nothing() {
    let temp = tempfile::tempdir().unwrap();
    let parent = temp.path().join("a/b");
    let claim = PrivateDir::claim(&parent, "j.doe1").unwrap();
    for path in [&temp.path().join("a"), &parent, claim.path()] {
        assert_eq!(fs::metadata(path).unwrap().mode() & 0o777, 0o700);
    }
    fs::create_dir_all(claim.path().join("locked/inner")).unwrap();
    fs::set_permissions(claim.path().join("locked"), Permissions::from_mode(0o500)).unwrap();
    drop(claim);
    assert!(names(&parent).is_empty());
}

#[test]
fn a_sweep_takes_only_what_a_dead_owner_left() {
    let temp = tempfile::tempdir().unwrap();
    let parent = temp.path();
    let _alive = PrivateDir::claim(parent, "alive").unwrap();
    fs::create_dir_all(parent.join("j.dead/spills")).unwrap();
    fs::write(parent.join("j.dead.howdah-lock"), "").unwrap();
    fs::create_dir(parent.join("java")).unwrap();

    let _new = PrivateDir::claim(parent, "new").unwrap();
    assert_eq!(
        names(parent),
        [
            "alive",
            "alive.howdah-lock",
            "java",
            "new",
            "new.howdah-lock"
        ]
    );
}

#[test]
fn a_name_that_is_taken_is_refused_and_left_alone() {
    let temp = tempfile::tempdir().unwrap();
    fs::create_dir(temp.path().join("taken")).unwrap();
    PrivateDir::claim(temp.path(), "taken").unwrap_err();
    drop(PrivateDir::claim(temp.path(), "other").unwrap());
    assert_eq!(names(temp.path()), ["taken"]);
}

#[test]
fn what_another_user_planted_in_a_shared_directory_is_refused() {
    let temp = tempfile::tempdir().unwrap();
    let shared = temp.path().canonicalize().unwrap().join("shared");
    fs::create_dir_all(shared.join("directory")).unwrap();
    symlink(temp.path(), shared.join("link")).unwrap();
    fs::set_permissions(&shared, Permissions::from_mode(0o1777)).unwrap();

    let mut planter = rustix::process::geteuid().as_raw();
    for name in ["directory", "link"] {
        let planted = shared.join(name);
        if planter == ROOT {
            planter = 54321;
        }
        lchown(&planted, Some(planter), None).unwrap();
        let refusal = make_trusted(&planted.join("staging"), planter + 1).unwrap_err();
        assert!(
            matches!(refusal, Error::Planted { owner, .. } if owner == planter),
            "{refusal}"
        );
        assert!(!planted.join("staging").exists());
        make_trusted(&planted, planter).unwrap();
    }
}
