use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::symlink;

use howdah_conf::Configuration;
use howdah_fs::{
    Existing, FileKind, FileReader, FileSystem, FileSystemExt, LocalFileSystem, Path, conformance,
};
use tempfile::TempDir;

fn scratch() -> (LocalFileSystem, Path, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let root = Path::from_local(directory.path().canonicalize().unwrap()).unwrap();
    (
        LocalFileSystem::new(&Configuration::new()).unwrap(),
        root,
        directory,
    )
}

fn names(store: &LocalFileSystem, directory: &Path) -> Vec<Vec<u8>> {
    store
        .list(directory)
        .unwrap()
        .iter()
        .map(|status| status.path.name().to_vec())
        .collect()
}

#[test]
fn conforms() {
    let (store, root, _directory) = scratch();
    conformance::run(&store, &root.child("suite"));
}

#[test]
fn any_unix_name_works() {
    let (store, root, _directory) = scratch();
    let expected: [&[u8]; 4] = [b"12:30", b"caf\xe9", b"line\nbreak", &[b'n'; 255]];
    for name in expected {
        store.write(&root.child(name), name).unwrap();
    }
    assert_eq!(names(&store, &root), expected);
    for status in store.glob(&root.child("*")).unwrap().unwrap() {
        assert_eq!(store.read(&status.path).unwrap(), status.path.name());
        assert!(store.delete(&status.path, false).unwrap());
    }
}

#[test]
fn a_large_directory_is_listed_whole_and_in_order() {
    let (store, root, directory) = scratch();
    let expected = Vec::from_iter((0..8200).map(|index| format!("{index:05}")));
    fs::write(directory.path().join(&expected[0]), "").unwrap();
    for name in expected[1..].iter().rev() {
        fs::hard_link(
            directory.path().join(&expected[0]),
            directory.path().join(name),
        )
        .unwrap();
    }
    assert_eq!(
        names(&store, &root),
        Vec::from_iter(expected.into_iter().map(String::into_bytes))
    );
}

#[test]
fn a_file_that_shrinks_is_an_error_and_one_that_grows_is_not_followed() {
    let (store, root, directory) = scratch();
    let (path, local) = (root.child("input"), directory.path().join("input"));
    fs::write(&local, "0123456789").unwrap();
    let file = store.open(&path).unwrap();

    fs::write(&local, "0123456789 and more").unwrap();
    assert_eq!(file.read_at(8, &mut [0; 100]).unwrap(), 2);

    fs::write(&local, "01234").unwrap();
    let error = FileReader::new(file)
        .read_to_end(&mut Vec::new())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidData);
    assert_eq!(
        error.to_string(),
        format!("cannot read {path}: it had 10 bytes when it was opened, and has shrunk since")
    );
}

#[test]
fn a_stale_checksum_never_outlives_its_file() {
    let (store, root, directory) = scratch();
    let [a, b] = ["a", "b"].map(|name| root.child(name));
    let checksums = [".a.crc", ".b.crc"].map(|name| directory.path().join(name));
    let plant = || {
        for file in checksums
            .iter()
            .cloned()
            .chain(["a", "b"].map(|name| directory.path().join(name)))
        {
            fs::write(file, "old").unwrap();
        }
    };
    let left = || checksums.each_ref().map(|checksum| checksum.exists());

    plant();
    assert_eq!(names(&store, &root), [b"a", b"b"]);
    assert!(store.create(&a).is_err() && store.rename(&a, &b, Existing::Refuse).is_err());
    assert_eq!(left(), [true, true]);
    store.write(&a, b"new").unwrap();
    assert_eq!(left(), [false, true]);
    store.delete(&b, false).unwrap();
    assert_eq!(left(), [false, false]);
    plant();
    store.rename(&a, &b, Existing::Replace).unwrap();
    assert_eq!(left(), [false, false]);
}

#[test]
fn links_are_followed_but_never_deleted_through() {
    let (store, root, directory) = scratch();
    let kept = root.child("real/file");
    store.write(&kept, b"data").unwrap();
    store.create_dir(&root.child("links"), None).unwrap();
    for (name, target) in [("a", "../real"), ("b", "../real"), ("dangling", "nowhere")] {
        symlink(target, directory.path().join("links").join(name)).unwrap();
    }

    let kinds = Vec::from_iter(
        store
            .list(&root.child("links"))
            .unwrap()
            .iter()
            .map(|status| status.kind),
    );
    assert_eq!(
        kinds,
        [FileKind::Directory, FileKind::Directory, FileKind::Symlink]
    );
    assert_eq!(
        store.link_status(&root.child("links/a")).unwrap().kind,
        FileKind::Symlink
    );
    assert_eq!(
        store.resolve_links(&root.child("links/a/file")).unwrap(),
        kept
    );
    assert!(store.exists(&root.child("links/dangling")).unwrap());

    assert!(store.delete(&root.child("links/a"), true).unwrap());
    assert!(store.delete(&root.child("links"), true).unwrap());
    assert_eq!(store.read(&kept).unwrap(), b"data");
}

#[test]
fn a_pipe_is_refused_without_waiting_for_its_writer() {
    let (store, root, directory) = scratch();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(directory.path().join("pipe"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        store.status(&root.child("pipe")).unwrap().kind,
        FileKind::Special
    );
    assert!(
        store
            .read(&root.child("pipe"))
            .unwrap_err()
            .to_string()
            .contains("pipe or a device")
    );
}

#[test]
fn a_file_past_the_write_behind_step_is_whole() {
    let (store, root, _directory) = scratch();
    let chunk = vec![7; 1 << 20];
    let mut file = store.create(&root.child("big")).unwrap();
    (0..17).for_each(|_| file.write_all(&chunk).unwrap());
    file.close().unwrap();
    assert!(store.read(&root.child("big")).unwrap() == chunk.repeat(17));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_close_and_names_the_file() {
    let (store, root, directory) = scratch();
    symlink("/dev/full", directory.path().join("full")).unwrap();
    let error = store.write(&root.child("full"), b"buffered").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::StorageFull);
    assert!(
        error
            .to_string()
            .starts_with(&format!("cannot write {root}/full: ")),
        "{error}"
    );
}

#[test]
fn a_copy_by_the_system_keeps_its_place_among_buffered_writes() {
    let (store, root, _directory) = scratch();
    let [from, to] = ["from", "to"].map(|name| root.child(name));
    store.write(&from, b"0123456789").unwrap();
    let mut input = FileReader::at(store.open(&from).unwrap(), 2);
    let mut output = store.create(&to).unwrap();
    assert_eq!(input.copy_to(&mut *output, 3), 3);
    output.write_all(b"-").unwrap();
    assert_eq!(input.copy_to(&mut *output, 3), 0);
    output.flush().unwrap();
    assert_eq!(input.copy_to(&mut *output, u64::MAX), 5);
    output.close().unwrap();
    assert_eq!(store.read(&to).unwrap(), b"234-56789");
}
