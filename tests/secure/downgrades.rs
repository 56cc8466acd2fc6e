//! Servers that offer less than the client's site files ask for.

use std::io::{ErrorKind, Write};
use std::process::Command;

use howdah_conf::Configuration;
use howdah_fs::{CreateOptions, FileSystemExt, Path, Result};
use howdah_tests::cluster::{Submitter, assert_holds, connect, hdfs, home, site};
use howdah_tests::second_hdfs::SecondHdfs;
use howdah_tests::{howdah, run};

const TRANSFER: &str = "dfs.data.transfer.protection";
const RPC: &str = "hadoop.rpc.protection";

/// The site files ask for privacy of blocks.
fn site_with(settings: &[(&str, &str)]) -> Configuration {
    let mut conf = site();
    settings
        .iter()
        .for_each(|(key, value)| conf.set(key, value));
    conf
}

fn read(conf: &Configuration, path: &Path) -> Result<Vec<u8>> {
    connect(conf).get(path)?.read(path)
}

#[test]
fn a_weaker_data_node_or_name_node_is_refused() {
    let second = SecondHdfs::start(
        8120,
        &[
            &format!("{TRANSFER}=integrity"),
            &format!("{RPC}=integrity"),
        ],
    );
    let (file, weak) = (
        second.path("file"),
        site_with(&[(TRANSFER, "privacy,integrity")]),
    );
    connect(&weak)
        .get(&file)
        .unwrap()
        .write(&file, b"public\n")
        .unwrap();
    assert_eq!(read(&weak, &file).unwrap(), b"public\n");

    let refusal = [TRANSFER, "asks for privacy", "offers only integrity"];
    let error = read(&site(), &file).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PermissionDenied);
    assert_holds(&error.to_string(), &refusal);

    let strict = connect(&site()).get(&file).unwrap();
    let mut writer = strict
        .create_with(&second.path("new"), &CreateOptions::default())
        .unwrap();
    let error = writer
        .write_all(&b"top secret".repeat(100_000))
        .unwrap_err();
    assert_holds(&error.to_string(), &refusal);
    writer.close().unwrap_err();
    let mut grep = Command::new("grep");
    grep.args(["-rahoE", "public|top secret"]);
    let stored = run(grep.arg(home().join("data/hdfs-8120/dfs/data")));
    assert_eq!(stored, b"public\n");

    let mut job = howdah();
    job.args(["run", "wordcount", "-Dmapreduce.framework.name=local"]);
    job.args([file.to_string(), second.path("out").to_string()]);
    Submitter::start(&mut job).fails().says(&refusal);

    for (key, value) in [(RPC, "privacy"), ("dfs.encrypt.data.transfer", "true")] {
        let conf = site_with(&[(TRANSFER, "integrity"), (key, value)]);
        assert_holds(&read(&conf, &file).unwrap_err().to_string(), &[key]);
    }
}

#[test]
fn a_name_node_without_kerberos_is_used_only_if_that_is_allowed() {
    let settings = [
        "hadoop.security.authentication=simple",
        "dfs.block.access.token.enable=false",
        "dfs.http.policy=HTTP_ONLY",
        "hadoop.http.authentication.type=simple",
        "dfs.web.authentication.kerberos.principal=",
        &format!("{TRANSFER}=authentication"),
    ];
    let second = SecondHdfs::start(8220, &settings);
    let (file, fallback) = (
        second.path("file"),
        "ipc.client.fallback-to-simple-auth-allowed",
    );
    let write = |settings: &[(&str, &str)]| {
        connect(&site_with(settings))
            .get(&file)?
            .write(&file, b"text")
    };

    let allowed = [(fallback, "true"), (TRANSFER, "authentication")];
    write(&allowed).unwrap();
    assert_eq!(read(&site_with(&allowed), &file).unwrap(), b"text");
    for (settings, key) in [
        (&allowed[1..], fallback),
        (&allowed[..1], TRANSFER),
        (&[allowed[0], allowed[1], (RPC, "privacy")], RPC),
    ] {
        let error = read(&site_with(settings), &file).unwrap_err();
        assert_holds(&error.to_string(), &[key]);
    }
}

#[test]
fn a_file_of_many_checked_blocks_is_whole() {
    let (hdfs, file) = (hdfs(), Path::new("many-blocks").unwrap());
    let bytes = Vec::from_iter((0..700_000_u32).map(|index| (index % 251) as u8));
    let options = CreateOptions {
        block_size: Some(100 << 10),
        ..CreateOptions::default()
    };
    hdfs.write_with(&file, &bytes, &options).unwrap();
    assert!(hdfs.read(&file).unwrap() == bytes, "the copy differs");
}
