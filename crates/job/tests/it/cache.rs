use howdah_fs::{FileSystem, FileSystemExt};
use howdah_job::{CacheEntry, CacheKind};

use crate::fixture::{AREA, Fixture, path};

#[test]
fn local_files_are_uploaded_and_described_for_yarn() {
    let fixture = Fixture::new();
    let (first, second) = (
        fixture.local("1/t.tsv", "first"),
        fixture.local("2/t.tsv", "second"),
    );
    let odd = fixture
        .local("a, b#50%.txt", "odd")
        .replace('%', "%25")
        .replace(',', "%2C")
        .replace('#', "%23");
    let files =
        format!("{first},{second}#sub/t 2,{odd},{first},mem://fs/user/alice/input/a#shared");
    let conf = fixture.staged_conf(&[("tmpfiles", &files)]);

    let entries = CacheEntry::list(&conf, CacheKind::File).unwrap();
    let links: Vec<_> = entries
        .iter()
        .map(|entry| entry.link().to_str().unwrap())
        .collect();
    assert_eq!(links, ["t.tsv", "sub/t 2", "a, b#50%.txt", "shared"]);
    let contents: Vec<_> = entries
        .iter()
        .map(|entry| fixture.store.read(&entry.path).unwrap())
        .collect();
    assert_eq!(contents, [&b"first"[..], b"second", b"odd", b"one"]);
    let uploaded: Vec<_> = entries
        .iter()
        .map(|entry| entry.path.starts_with(&path(AREA)))
        .collect();
    assert_eq!(uploaded, [true, true, true, false]);

    let list = |name| {
        conf.get_strings(&format!("mapreduce.job.cache.files.{name}"))
            .unwrap()
    };
    assert_eq!(list("filesizes"), ["5", "6", "3", "3"]);
    assert_eq!(list("visibilities"), ["false"; 4]);
    let modified = fixture.store.status(&entries[1].path).unwrap().modified;
    assert_eq!(
        list("timestamps")[1],
        modified
            .duration_since(std::time::UNIX_EPOCH)
            .unwrap()
            .as_millis()
            .to_string()
    );
}

#[test]
fn directories_jars_and_the_framework_join_the_cache() {
    let fixture = Fixture::new();
    let module = fixture.local("package/sub/m.py", "pass");
    let jar = fixture.local("lib/a.jar", "jar");
    fixture.local("lib/notes.txt", "");
    fixture
        .store
        .write(&path("/apps/mr.tar.gz"), b"tgz")
        .unwrap();
    let conf = fixture.staged_conf(&[
        ("tmpfiles", module.strip_suffix("/sub/m.py").unwrap()),
        ("tmpjars", &jar.replace("a.jar", "*")),
        ("mapreduce.job.jar", &jar),
        (
            "mapreduce.application.framework.path",
            "/apps/mr.tar.gz#mr-framework",
        ),
    ]);

    let [package, library] = &CacheEntry::list(&conf, CacheKind::File).unwrap()[..] else {
        panic!("{conf:?}")
    };
    assert_eq!(
        fixture.store.read(&package.path.child("sub/m.py")).unwrap(),
        b"pass"
    );
    assert_eq!(
        conf.get_raw("mapreduce.job.classpath.files")
            .unwrap()
            .as_bytes(),
        library.path.path()
    );
    assert_eq!(
        conf.get_raw("mapreduce.job.cache.archives"),
        Some("mem://fs/apps/mr.tar.gz#mr-framework")
    );
    assert_eq!(
        conf.get_raw("mapreduce.job.jar").unwrap(),
        format!("{AREA}/job_17_0003/job.jar")
    );
}

#[test]
fn an_entry_that_tasks_could_not_use_is_refused() {
    let fixture = Fixture::new();
    let (one, two) = (fixture.local("1/t", "1"), fixture.local("2/t", "2"));
    let looped = std::path::Path::new(&two).parent().unwrap();
    std::os::unix::fs::symlink(looped, looped.join("again")).unwrap();
    for (key, value, cause) in [
        (
            "tmpfiles",
            format!("{one}.absent"),
            "t.absent to the tasks: it does not exist",
        ),
        (
            "tmpfiles",
            format!("{one},{two}"),
            "already has the name \"t\"",
        ),
        (
            "tmpfiles",
            format!("{one}#a,{two}#a/b"),
            "already has the name \"a\"",
        ),
        (
            "tmpfiles",
            format!("{one}#../t"),
            "must lie inside the task's directory",
        ),
        (
            "tmpfiles",
            format!("{one}#/t"),
            "must lie inside the task's directory",
        ),
        (
            "tmpfiles",
            looped.display().to_string(),
            "a link to a directory that holds it",
        ),
        ("tmparchives", one.clone(), "must end in .zip"),
    ] {
        let message = fixture.refusal(&[(key, &value)]);
        assert!(message.contains(cause), "{value}: {message}");
    }
    let limited = [
        ("tmpfiles", &*format!("{one},{two}#u")),
        ("mapreduce.job.cache.limit.max-resources", "1"),
    ];
    assert!(
        fixture
            .refusal(&limited)
            .ends_with("2 cache files, but mapreduce.job.cache.limit.max-resources allows 1")
    );
}
