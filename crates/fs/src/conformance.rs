//! The checks that every [`FileSystem`] must pass. Call [`run`] from a test of yours.
//!
//! ```
//! use howdah_fs::{MemoryFileSystem, Path, conformance};
//!
//! let store = MemoryFileSystem::new(&Path::new("mem://fs")?, "alice");
//! conformance::run(&store, &Path::new("scratch")?);
//! # Ok::<(), howdah_fs::Error>(())
//! ```

use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use crate::{
    CreateOptions, Existing, FileReader, FileSystem, FileSystemExt, Path, Permission, Result,
};

/// Checks `file_system` against the contract of each method, inside `scratch`, which must not exist and is
/// removed afterwards.
///
/// # Panics
///
/// At the first broken promise.
pub fn run(file_system: &dyn FileSystem, scratch: &Path) {
    let checks: [fn(&Suite<'_>); 14] = [
        qualifies_paths,
        reports_missing_paths,
        reads_what_was_written,
        reads_at_any_position_from_many_threads,
        creates_files_exclusively,
        creates_directories,
        lists_in_name_order,
        keeps_odd_names,
        renames_to_the_exact_name,
        replaces_only_when_asked,
        gives_a_contested_name_to_one_caller,
        deletes,
        keeps_permissions_and_times,
        locates_every_byte,
    ];
    let scratch = file_system.qualify(scratch).unwrap();
    file_system.create_dir(&scratch, None).unwrap();
    for (index, check) in checks.into_iter().enumerate() {
        let suite = Suite {
            store: file_system,
            directory: scratch.child(index.to_string()),
        };
        file_system.create_dir(&suite.directory, None).unwrap();
        check(&suite);
    }
    file_system.sync_tree(&scratch).unwrap();
    assert!(file_system.delete(&scratch, true).unwrap());
}

/// A store, and an empty directory in it.
struct Suite<'a> {
    store: &'a dyn FileSystem,
    directory: Path,
}

impl Suite<'_> {
    fn path(&self, name: &str) -> Path {
        self.directory.child(name)
    }

    /// Writes a file that holds its own first name.
    fn file(&self, name: &str) -> Path {
        self.store.write(&self.path(name), name.as_bytes()).unwrap();
        self.path(name)
    }

    fn empty_directory(&self, name: &str) -> Path {
        self.store.create_dir(&self.path(name), None).unwrap();
        self.path(name)
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.store.read(&self.path(name)).unwrap()).unwrap()
    }

    fn listed(&self, path: &Path) -> Vec<Path> {
        self.store
            .list(path)
            .unwrap()
            .into_iter()
            .map(|status| status.path)
            .collect()
    }
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, naming: &Path) {
    let error = result
        .err()
        .unwrap_or_else(|| panic!("expected {kind:?} for {naming}"));
    assert_eq!(error.kind(), kind, "{error}");
    assert!(
        error.to_string().contains(&naming.to_string()),
        "{error} does not name {naming}"
    );
}

/// Bytes in which no short stretch repeats.
fn varied_bytes(len: u32) -> Vec<u8> {
    (0..len)
        .map(|index| (index.wrapping_mul(0x9E37_79B1) >> 24) as u8)
        .collect()
}

fn qualifies_paths(suite: &Suite<'_>) {
    let store = suite.store;
    assert!(store.root().scheme().is_some() && store.root().path() == b"/");
    assert!(store.status(store.root()).unwrap().is_dir());
    assert!(
        store.home_directory().starts_with(store.root())
            && store.working_directory().starts_with(store.root())
    );

    let file = suite.file("a");
    assert_eq!(
        store
            .status(&Path::from_bytes(file.path()).unwrap())
            .unwrap()
            .path,
        file
    );
    assert_eq!(store.resolve_links(&file).unwrap().name(), b"a");
    let elsewhere = Path::new("elsewhere://host/")
        .unwrap()
        .with_path(file.path());
    assert_fails(
        store.delete(&elsewhere, false),
        ErrorKind::InvalidInput,
        &elsewhere,
    );
    assert!(store.exists(&file).unwrap());
}

fn reports_missing_paths(suite: &Suite<'_>) {
    let (store, missing) = (suite.store, &suite.path("missing"));
    assert_fails(store.open(missing), ErrorKind::NotFound, missing);
    assert_fails(store.resolve_links(missing), ErrorKind::NotFound, missing);
    assert_fails(
        store.set_permission(missing, Permission::PRIVATE_FILE),
        ErrorKind::NotFound,
        missing,
    );
    assert_fails(
        store.rename(missing, &suite.path("new"), Existing::Refuse),
        ErrorKind::NotFound,
        missing,
    );
    for missing in [
        missing,
        &missing.child("deeper"),
        &suite.file("file").child("below"),
    ] {
        assert_fails(store.status(missing), ErrorKind::NotFound, missing);
        assert_fails(store.link_status(missing), ErrorKind::NotFound, missing);
        assert_fails(store.list(missing), ErrorKind::NotFound, missing);
        assert!(!store.delete(missing, true).unwrap());
    }
    assert_fails(
        store.open(&suite.directory),
        ErrorKind::IsADirectory,
        &suite.directory,
    );
}

fn reads_what_was_written(suite: &Suite<'_>) {
    for len in [0, 1, 700_001] {
        let (path, bytes) = (suite.path(&format!("new/parents/{len}")), varied_bytes(len));
        let mut file = suite.store.create(&path).unwrap();
        let (small_writes, large_write) = bytes.split_at(bytes.len() / 10);
        small_writes
            .chunks(7)
            .for_each(|chunk| file.write_all(chunk).unwrap());
        file.flush().unwrap();
        file.write_all(large_write).unwrap();
        file.close().unwrap();
        suite.store.sync(&path).unwrap();

        let status = suite.store.status(&path).unwrap();
        assert!(
            status.is_file() && status.block_size > 0 && status.replication > 0,
            "{status:?}"
        );
        assert_eq!(
            (status.len, status.owner),
            (len.into(), suite.store.owner())
        );
        assert!(suite.store.read(&path).unwrap() == bytes, "{path} differs");
    }
}

fn reads_at_any_position_from_many_threads(suite: &Suite<'_>) {
    let (path, bytes) = (suite.path("file"), varied_bytes(300_000));
    suite.store.write(&path, &bytes).unwrap();
    let file = suite.store.open(&path).unwrap();
    assert_eq!(file.len(), 300_000);
    thread::scope(|scope| {
        for size in [0, 1, 513, 70_000, 400_000] {
            let (file, bytes) = (&file, &bytes);
            scope.spawn(move || {
                for offset in [299_999, 0, size, size * 2, 65_535, 300_000, 1 << 40] {
                    let mut buffer = vec![0; size];
                    let count = file.read_at(offset as u64, &mut buffer).unwrap();
                    let expected =
                        &bytes[offset.min(bytes.len())..(offset + size).min(bytes.len())];
                    assert!(
                        buffer[..count] == *expected,
                        "{size} bytes at {offset} differ"
                    );
                }
            });
        }
    });

    let (mut reader, mut tail) = (FileReader::new(file), Vec::new());
    assert_eq!(reader.seek(SeekFrom::End(-200_000)).unwrap(), 100_000);
    reader.read_to_end(&mut tail).unwrap();
    assert!(tail == bytes[100_000..], "the tail differs");
}

fn creates_files_exclusively(suite: &Suite<'_>) {
    let (store, file) = (suite.store, suite.file("longer"));
    assert_fails(store.create(&file), ErrorKind::AlreadyExists, &file);
    assert!(store.create(&file.child("below")).is_err());
    assert_eq!(suite.text("longer"), "longer");

    store.write(&file, b"new").unwrap();
    assert_eq!(suite.text("longer"), "new");

    let directory = suite.empty_directory("directory");
    assert!(store.write(&directory, b"new").is_err());
    assert!(store.status(&directory).unwrap().is_dir());
}

fn creates_directories(suite: &Suite<'_>) {
    let (store, directory, file) = (
        suite.store,
        suite.empty_directory("a/b/c"),
        suite.file("file"),
    );
    assert!(store.status(&suite.path("a/b")).unwrap().is_dir());
    assert_fails(
        store.create_dir(&directory, None),
        ErrorKind::AlreadyExists,
        &directory,
    );
    store.create_dir_all(&directory).unwrap();
    assert_fails(store.create_dir_all(&file), ErrorKind::AlreadyExists, &file);
    assert!(store.create_dir_all(&file.child("below")).is_err());
}

fn lists_in_name_order(suite: &Suite<'_>) {
    let names = [".hidden", "B", "_log", "a", "a.b", "a0", "é"];
    for name in names.into_iter().rev() {
        suite.file(if name == "a" { "a/deeper/file" } else { name });
    }
    assert_eq!(
        suite.listed(&suite.directory),
        names.map(|name| suite.path(name))
    );
    assert_eq!(suite.listed(&suite.path("B")), [suite.path("B")]);
    assert_eq!(suite.listed(&suite.empty_directory("void")), []);
    if let Some(files) = suite.store.list_flat(&suite.directory).unwrap() {
        assert_eq!(
            Vec::from_iter(files.into_iter().map(|file| file.path)),
            names.map(|name| suite.path(if name == "a" { "a/deeper/file" } else { name }))
        );
    }
    for listed in suite.store.list(&suite.directory).unwrap() {
        let status = suite.store.status(&listed.path).unwrap();
        assert_eq!(
            (listed.kind, listed.len, listed.modified),
            (status.kind, status.len, status.modified)
        );
    }
}

fn keeps_odd_names(suite: &Suite<'_>) {
    for name in [
        " a b ", "a,b", "100%", "%41", "a?b#c", "*", "[1]", "{x,y}", r"a\b", "中文", "a+b=c&d",
    ] {
        // SeaweedFS, for one, stores a backslash in a key as a slash.
        if name.contains('\\') && suite.store.is_object_store() {
            continue;
        }
        let file = suite.file(&format!("{name}/{name}"));
        assert_eq!(suite.listed(&suite.path(name)), std::slice::from_ref(&file));
        let found = suite.store.glob(&file.escape_glob()).unwrap().unwrap();
        assert_eq!(
            Vec::from_iter(found.iter().map(|status| &status.path)),
            [&file]
        );
        assert_eq!(
            suite.store.read(&file).unwrap(),
            format!("{name}/{name}").as_bytes()
        );
    }
}

fn renames_to_the_exact_name(suite: &Suite<'_>) {
    let store = suite.store;
    suite.file("old/deep/file");
    suite.file("older");
    store
        .rename(&suite.path("old"), &suite.path("new"), Existing::Refuse)
        .unwrap();
    store
        .rename(
            &suite.path("new/deep/file"),
            &suite.path("new/file"),
            Existing::Refuse,
        )
        .unwrap();
    assert_eq!(
        suite.listed(&suite.directory),
        [suite.path("new"), suite.path("older")]
    );

    let orphan = suite.path("no/parent");
    assert_fails(
        store.rename(&suite.path("new"), &orphan, Existing::Refuse),
        ErrorKind::NotFound,
        &orphan,
    );
    assert!(
        store
            .rename(
                &suite.path("new"),
                &suite.path("new/inside"),
                Existing::Refuse
            )
            .is_err()
    );
    assert_eq!(
        suite.listed(&suite.path("new")),
        [suite.path("new/deep"), suite.path("new/file")]
    );
    assert_eq!(suite.text("new/file"), "old/deep/file");
}

fn replaces_only_when_asked(suite: &Suite<'_>) {
    let store = suite.store;
    let (file, other_file, void) = (
        suite.file("file"),
        suite.file("other"),
        suite.empty_directory("void"),
    );
    let [full, other_full] = ["full/a", "fuller/b"].map(|name| suite.file(name).parent().unwrap());
    for (from, to) in [
        (&file, &other_file),
        (&file, &void),
        (&full, &void),
        (&full, &other_full),
        (&full, &file),
    ] {
        assert_fails(
            store.rename(from, to, Existing::Refuse),
            ErrorKind::AlreadyExists,
            to,
        );
    }
    for (from, to) in [(&file, &void), (&full, &file), (&full, &other_full)] {
        assert!(
            store.rename(from, to, Existing::Replace).is_err(),
            "{from} replaced {to}"
        );
    }
    store.rename(&file, &file, Existing::Replace).unwrap();
    store.rename(&file, &other_file, Existing::Replace).unwrap();
    store.rename(&full, &void, Existing::Replace).unwrap();
    assert_eq!(
        ["other", "void/a", "fuller/b"].map(|name| suite.text(name)),
        ["file", "full/a", "fuller/b"]
    );
}

fn gives_a_contested_name_to_one_caller(suite: &Suite<'_>) {
    if !suite.store.has_atomic_rename() {
        return;
    }
    let rivals = ["a", "b", "c", "d"].map(|name| suite.empty_directory(name));
    let outcomes = thread::scope(|scope| {
        let racers = rivals.each_ref().map(|rival| {
            scope.spawn(|| {
                suite
                    .store
                    .rename(rival, &suite.path("prize"), Existing::Refuse)
            })
        });
        racers.map(|racer| racer.join().unwrap())
    });
    let refusals = outcomes.iter().filter(|outcome| {
        outcome
            .as_ref()
            .is_err_and(|error| error.is_already_exists())
    });
    assert_eq!(refusals.count(), rivals.len() - 1, "{outcomes:?}");
    assert_eq!(suite.listed(&suite.directory).len(), rivals.len());
}

fn deletes(suite: &Suite<'_>) {
    let (store, tree) = (suite.store, suite.path("tree"));
    let (file, neighbour) = (suite.file("tree/deep/file"), suite.file("tree.txt"));
    assert_fails(
        store.delete(&tree, false),
        ErrorKind::DirectoryNotEmpty,
        &tree,
    );
    assert!(store.exists(&file).unwrap());
    assert!(store.delete(&tree, true).unwrap());
    assert!(store.delete(&suite.empty_directory("void"), false).unwrap());
    assert!(store.delete(&suite.file("file"), false).unwrap());
    assert_eq!(suite.listed(&suite.directory), [neighbour]);
}

fn keeps_permissions_and_times(suite: &Suite<'_>) {
    let store = suite.store;
    if store.is_object_store() {
        return;
    }
    let permission_of = |path: &Path| store.status(path).unwrap().permission;
    let usual = permission_of(&suite.empty_directory("usual"));
    for mode in [0o700, 0o1777] {
        let directory = suite.path(&format!("{mode}/leaf"));
        store
            .create_dir(&directory, Some(Permission::new(mode)))
            .unwrap();
        assert_eq!(permission_of(&directory).mode(), mode);
        assert_eq!(permission_of(&directory.child("..")), usual);
    }

    let file = suite.path("file");
    let options = CreateOptions {
        permission: Some(Permission::new(0o662)),
        ..CreateOptions::default()
    };
    store.write_with(&file, b"secret", &options).unwrap();
    assert_eq!(permission_of(&file).mode(), 0o662);
    store
        .set_permission(&file, Permission::PRIVATE_FILE)
        .unwrap();
    assert_eq!(permission_of(&file), Permission::PRIVATE_FILE);

    let [modified, accessed] = [1_500_000_000_123, 1_600_000_000_456]
        .map(|millis| UNIX_EPOCH + Duration::from_millis(millis));
    store.set_times(&file, Some(modified), None).unwrap();
    store.set_times(&file, None, Some(accessed)).unwrap();
    let status = store.status(&file).unwrap();
    assert_eq!((status.modified, status.accessed), (modified, accessed));
}

fn locates_every_byte(suite: &Suite<'_>) {
    for len in [0, (1 << 20) + 1] {
        let path = suite.path(&len.to_string());
        let options = CreateOptions {
            block_size: Some(1 << 20),
            ..CreateOptions::default()
        };
        suite
            .store
            .write_with(&path, &vec![7; len], &options)
            .unwrap();
        let mut end = 0;
        for block in suite
            .store
            .block_locations(&suite.store.status(&path).unwrap())
            .unwrap()
        {
            assert_eq!(block.offset, end);
            end += block.len;
        }
        assert_eq!(end, len as u64);
    }
}
