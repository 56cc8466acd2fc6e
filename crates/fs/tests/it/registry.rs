use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_fs::{FileSystemRegistry, FileSystems, MemoryFileSystem, Permission};
use howdah_security::User;

use crate::path;

fn file_systems(default: &str) -> FileSystems {
    let mut registry = FileSystemRegistry::default();
    registry.register("hdfs", |root, _, user| {
        Ok(Arc::new(MemoryFileSystem::new(root, user.short_name())))
    });
    let mut conf = Configuration::new();
    conf.set("fs.defaultFS", default);
    FileSystems::new(registry, conf, User::remote("bob").unwrap())
}

#[test]
fn a_path_finds_its_store() {
    for default in ["hdfs://nn:8020", " hdfs://nn:8020/ignored\n", "nn:8020"] {
        let file_systems = file_systems(default);
        for (given, qualified) in [
            ("in", "hdfs://nn:8020/user/bob/in"),
            ("/in", "hdfs://nn:8020/in"),
            ("hdfs:///in", "hdfs://nn:8020/in"),
            ("hdfs://other/in", "hdfs://other/in"),
            ("hdfs://other", "hdfs://other/"),
            ("file:///in", "file:/in"),
        ] {
            assert_eq!(
                file_systems.qualify(&path(given)).unwrap().to_string(),
                qualified
            );
        }
    }
}

#[test]
fn a_store_is_connected_once_for_all_clones() {
    let file_systems = file_systems("hdfs://nn");
    let first = file_systems.get(&path("in")).unwrap();
    assert!(Arc::ptr_eq(
        &first,
        &file_systems.clone().get(&path("HDFS://NN/out")).unwrap()
    ));
    assert!(!Arc::ptr_eq(
        &first,
        &file_systems.get(&path("hdfs://other/")).unwrap()
    ));
}

#[test]
fn mistakes_are_named() {
    let error = |default, given| {
        file_systems(default)
            .qualify(&path(given))
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error("file:///", "s3a://b/k"),
        r#"no file system for scheme "s3a" in s3a://b/k; this program has: file, hdfs"#
    );
    assert_eq!(
        error("file:///", "file://tmp/in"),
        "file://tmp/in is not on the file system file:/"
    );
    assert!(error("/data", "in").contains("fs.defaultFS"));
}

#[test]
fn the_umask_is_octal_or_symbolic() {
    let directory_under = |umask| {
        let mut conf = Configuration::new();
        conf.set("fs.permissions.umask-mode", umask);
        Permission::for_new_directory(&conf).map(|permission| permission.to_string())
    };
    assert_eq!(directory_under("027").unwrap(), "rwxr-x---");
    assert_eq!(directory_under("u=rwx,g=rx,o=").unwrap(), "rwxr-x---");
    assert_eq!(directory_under("a+rx, u+w").unwrap(), "rwxr-xr-x");
    assert!(
        directory_under("089")
            .unwrap_err()
            .to_string()
            .contains("fs.permissions.umask-mode")
    );
    assert_eq!(Permission::new(0o41776).to_string(), "rwxrwxrwT");
}
