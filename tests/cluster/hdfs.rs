//! `hdfs://` against a real NameNode and DataNode.

use std::io::{ErrorKind, Read, Write};
use std::process::Stdio;

use howdah_fs::{CreateOptions, Existing, FileReader, FileSystemExt, Path, conformance};
use howdah_security::User;
use howdah_splits::{Planner, SplitFile};
use howdah_tests::cluster::{
    Submitter, Workspace, assert_holds, cluster_java, connect, connect_as, site, wait_for,
};
use howdah_tests::second_hdfs::SecondHdfs;
use howdah_tests::{howdah, rng, run};
use rand::RngExt;

const SHELL: &str = "org.apache.hadoop.fs.FsShell";
/// Nothing in the cluster's own network listens here, and the system hands out no port so low.
const DEAD_ADDRESS: &str = "127.0.0.1:8021";

fn path(text: &str) -> Path {
    Path::new(text).unwrap()
}

fn in_blocks_of(bytes: u64) -> CreateOptions {
    CreateOptions {
        block_size: Some(bytes),
        ..CreateOptions::default()
    }
}

#[test]
fn conforms() {
    conformance::run(
        &*connect(&site()).default_file_system().unwrap(),
        &path("hdfs-conformance"),
    );
}

#[test]
fn hadoop_and_howdah_read_each_others_files() {
    let hdfs = connect(&site()).default_file_system().unwrap();
    let mut bytes = vec![0_u8; 5_000_001];
    rng().fill(&mut bytes[..]);
    hdfs.write_with(&path("exchange/ours"), &bytes, &in_blocks_of(1 << 20))
        .unwrap();

    run(cluster_java(SHELL).args([
        "-Ddfs.blocksize=2m",
        "-cp",
        "exchange/ours",
        "exchange/theirs",
    ]));

    assert_eq!(
        hdfs.status(&path("exchange/theirs")).unwrap().block_size,
        2 << 20
    );
    let mut copy = Vec::new();
    FileReader::new(hdfs.open(&path("exchange/theirs")).unwrap())
        .read_to_end(&mut copy)
        .unwrap();
    assert!(copy == bytes, "the copy differs");
}

#[test]
fn every_closed_file_is_whole() {
    // Enough files that the NameNode hears of some last block only after the first request to close.
    let hdfs = connect(&site()).default_file_system().unwrap();
    let contents = Vec::from_iter((0..100_u8).map(|index| vec![index; usize::from(index) * 64]));
    for (index, bytes) in contents.iter().enumerate() {
        hdfs.write_with(
            &path(&format!("closed/{index:03}")),
            bytes,
            &in_blocks_of(2048),
        )
        .unwrap();
    }
    let listed = hdfs.list(&path("closed")).unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|status| hdfs.read(&status.path).unwrap())),
        contents
    );
    let report =
        run(cluster_java("org.apache.hadoop.hdfs.tools.DFSck").args(["closed", "-openforwrite"]));
    let report = String::from_utf8(report).unwrap();
    assert!(
        report.contains("is HEALTHY") && !report.contains("OPENFORWRITE"),
        "{report}"
    );
}

#[test]
fn a_writer_that_outruns_the_block_reports_loses_nothing() {
    let hdfs = connect(&site()).default_file_system().unwrap();
    let mut bytes = vec![0_u8; 4 * 100_000];
    rng().fill(&mut bytes[..]);
    std::thread::scope(|scope| {
        for (index, bytes) in bytes.chunks(100_000).enumerate() {
            let (hdfs, file) = (&hdfs, path(&format!("outrun/{index}")));
            scope.spawn(move || {
                hdfs.write_with(&file, bytes, &in_blocks_of(1024)).unwrap();
                assert!(hdfs.read(&file).unwrap() == bytes, "{file} differs");
            });
        }
    });
}

/// Two blocks in three are given the lost DataNode, until it has been silent for five seconds.
#[test]
fn a_block_that_is_given_a_dead_data_node_is_written_elsewhere() {
    let mut servers = SecondHdfs::start(
        8320,
        &[
            "dfs.heartbeat.interval=1s",
            "dfs.namenode.avoid.write.stale.datanode=true",
            "dfs.namenode.stale.datanode.interval=5000",
            "dfs.namenode.redundancy.considerLoad=false",
            "ipc.client.connect.max.retries=0",
        ],
    );
    let options = CreateOptions {
        replication: Some(2),
        ..in_blocks_of(1024)
    };
    let mut bytes = vec![0_u8; 4000];
    rng().fill(&mut bytes[..]);
    // The dead node may come first or second, and show in a write or only in closing.
    let cases = [(0, 100), (0, 4000), (1500, 4000)].repeat(4);
    let files = Vec::from_iter((0..cases.len()).map(|case| servers.path(&format!("dead/{case}"))));
    let hdfs = connect(&site()).get(&files[0]).unwrap();
    let begin = |(file, &(before, _))| {
        let mut writer = hdfs.create_with(file, &options).unwrap();
        writer.write_all(&bytes[..before]).unwrap();
        writer.flush().map(|()| writer).unwrap()
    };
    let writers = Vec::from_iter(files.iter().zip(&cases).map(begin));

    servers.lose_a_data_node();
    std::thread::scope(|scope| {
        for (mut writer, &(before, len)) in writers.into_iter().zip(&cases) {
            let rest = &bytes[before..len];
            scope.spawn(move || {
                writer.write_all(rest).unwrap();
                writer.close().unwrap();
            });
        }
    });
    for (file, (_, len)) in files.iter().zip(cases) {
        assert!(hdfs.read(file).unwrap() == bytes[..len], "{file} differs");
    }
}

#[test]
fn a_file_with_an_unfinished_block_is_refused_not_cut_short() {
    let (hdfs, file) = (
        connect(&site()).default_file_system().unwrap(),
        path("unfinished"),
    );
    let mut writer = hdfs.create_with(&file, &in_blocks_of(1024)).unwrap();
    writer.write_all(&[7; 1500]).unwrap();
    writer.flush().unwrap();
    let error = hdfs.read(&file).unwrap_err().to_string();
    assert!(error.contains("open for writing"), "{error}");
    writer.close().unwrap();
    assert_eq!(hdfs.read(&file).unwrap(), [7; 1500]);
}

#[test]
fn splits_follow_blocks_and_name_their_hosts() {
    let conf = site();
    let file_systems = connect(&conf);
    let hdfs = file_systems.default_file_system().unwrap();
    hdfs.write_with(&path("locality/in/a"), &[b'x'; 10_000], &in_blocks_of(4096))
        .unwrap();

    let mut plan = Planner::new(&conf, &file_systems)
        .inputs(vec![path("locality/in")])
        .plan()
        .unwrap();
    plan.write(&*hdfs, &path("locality/staging"), &conf)
        .unwrap();

    let splits = SplitFile::open(&*hdfs, &path("locality/staging")).unwrap();
    let file = hdfs.qualify(&path("locality/in/a")).unwrap();
    let planned =
        Vec::from_iter((0..splits.len()).map(|index| splits.get(index).unwrap().to_string()));
    assert_eq!(
        planned,
        ["0+4096", "4096+4096", "8192+1808"].map(|range| format!("{file}:{range}"))
    );
    for index in 0..splits.len() {
        assert_eq!(splits.hosts(index).unwrap(), ["localhost"]);
    }
}

#[test]
fn a_refusal_names_the_user_and_the_remedy() {
    let conf = site();
    let owner = connect(&conf).default_file_system().unwrap();
    let stranger = connect_as(&conf, User::remote("bob").unwrap())
        .default_file_system()
        .unwrap();

    let error = stranger
        .write(&owner.home_directory().child("planted"), b"")
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PermissionDenied);
    let message = error.to_string();
    assert!(
        message.contains("acting as bob")
            && message.contains("HADOOP_USER_NAME")
            && !message.contains('\n'),
        "{message}"
    );
}

#[test]
fn the_name_node_decides_who_may_act_for_whom() {
    let proxy = User::proxy("alice", User::remote("bob").unwrap()).unwrap();
    let error = connect_as(&site(), proxy)
        .default_file_system()
        .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("bob is not allowed to impersonate alice"),
        "{error}"
    );
}

/// Writes and locates a file through a name service whose first NameNode is at `first`, and whose second
/// is the cluster's.
fn assert_fails_over_from(first: &str, name: &str) {
    let mut conf = site();
    let active = path(&conf.require("fs.defaultFS").unwrap());
    conf.set("fs.defaultFS", "hdfs://warehouse");
    conf.set("dfs.ha.namenodes.warehouse", "a, b");
    conf.set("dfs.namenode.rpc-address.warehouse.a", first);
    conf.set(
        "dfs.namenode.rpc-address.warehouse.b",
        active.authority().unwrap(),
    );
    let hdfs = connect(&conf).default_file_system().unwrap();

    hdfs.write(&path(name), b"data").unwrap();
    let status = hdfs.status(&path(name)).unwrap();
    assert_eq!(
        status.path.to_string(),
        format!("hdfs://warehouse/user/alice/{name}")
    );
    assert_eq!(hdfs.block_locations(&status).unwrap()[0].len, 4);
}

#[test]
fn a_name_service_fails_over_from_a_dead_name_node() {
    assert_fails_over_from(DEAD_ADDRESS, "after-dead");
}

#[test]
fn a_name_service_fails_over_from_a_standby() {
    let (scratch, standby) = (tempfile::tempdir().unwrap(), "127.0.0.1:8022");
    let dir = scratch.path().display();
    let settings = [
        "-Dfs.defaultFS=hdfs://pair".to_owned(),
        "-Ddfs.nameservices=pair".to_owned(),
        "-Ddfs.ha.namenodes.pair=a,b".to_owned(),
        "-Ddfs.ha.namenode.id=a".to_owned(),
        format!("-Ddfs.namenode.rpc-address.pair.a={standby}"),
        format!("-Ddfs.namenode.rpc-address.pair.b={DEAD_ADDRESS}"),
        "-Ddfs.namenode.http-address.pair.a=127.0.0.1:8023".to_owned(),
        format!("-Ddfs.namenode.http-address.pair.b={DEAD_ADDRESS}"),
        format!("-Ddfs.namenode.name.dir=file://{dir}/name"),
        format!("-Ddfs.namenode.shared.edits.dir=file://{dir}/edits"),
    ];
    let name_node = || cluster_java("org.apache.hadoop.hdfs.server.namenode.NameNode");
    run(name_node().args(&settings).arg("-format"));
    // One of a pair stays a standby until it is told otherwise.
    let mut server = name_node()
        .args(&settings)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let root = path(&format!("hdfs://{standby}/"));
    let answer = || {
        connect(&site())
            .get(&root)
            .unwrap()
            .status(&root)
            .unwrap_err()
    };
    wait_for("the standby", || {
        assert_eq!(server.try_wait().unwrap(), None);
        answer()
            .to_string()
            .contains("not supported in state standby")
            .then_some(())
    });

    assert_fails_over_from(standby, "after-standby");
    server.kill().unwrap();
    server.wait().unwrap();
}

#[test]
fn a_lone_dead_name_node_is_an_error_not_a_missing_file() {
    let file = path(&format!("hdfs://{DEAD_ADDRESS}/in"));
    let error = connect(&site())
        .get(&file)
        .unwrap()
        .exists(&file)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains(&file.to_string()) && error.contains("Connection refused"),
        "{error}"
    );
}

#[test]
fn names_that_hdfs_cannot_hold_are_refused() {
    let hdfs = connect(&site()).default_file_system().unwrap();
    for (name, cause) in [(&b"12:30"[..], "colon"), (b"caf\xe9", "UTF-8")] {
        let error = hdfs
            .write(&path("names").child(name), b"")
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_stock_cluster_has_no_trash_interval_or_quota() {
    let hdfs = connect(&site()).default_file_system().unwrap();
    assert_eq!(hdfs.trash_interval().unwrap(), None);
    assert_eq!(
        hdfs.trash_root(&path("file")).unwrap(),
        hdfs.home_directory().child(".Trash")
    );
    assert_eq!(hdfs.quotas(hdfs.home_directory()).unwrap(), (None, None));
}

#[test]
fn the_shell_and_a_local_job_work_on_it() {
    let scratch = tempfile::tempdir().unwrap();
    let input = scratch.path().join("words");
    std::fs::write(&input, "b a\na\n".repeat(1000)).unwrap();

    run(howdah()
        .args(["fs", "-Ddfs.blocksize=1024", "-put"])
        .arg(&input)
        .arg("local-job-in"));
    run(howdah().args([
        "run",
        "wordcount",
        "-Dmapreduce.framework.name=local",
        "local-job-in",
        "local-job-out",
    ]));

    assert_eq!(
        run(howdah().args(["fs", "-cat", "local-job-out/part-*"])),
        b"a\t2000\nb\t1000\n"
    );
}

#[test]
fn a_later_job_removes_a_killed_local_jobs_hidden_output_and_not_a_live_ones() {
    let workspace = Workspace::with_input(&["text\n"]);
    let job = |mapper: &str, output: &str| {
        let mut command = howdah();
        command.args(["streaming", "-Dmapreduce.framework.name=local"]);
        command.arg(format!("-Dhadoop.tmp.dir={}", workspace.local("tmp")));
        command.args([
            "-input",
            &workspace.uri("in"),
            "-output",
            &workspace.uri(output),
        ]);
        command.args(["-mapper", mapper]);
        command
    };
    let hidden = || {
        let found = workspace.hdfs.glob(&path(&workspace.uri(".*")));
        found.unwrap().unwrap().len()
    };
    let started = workspace.local("started");
    let mapper = format!("sh -c 'touch {started}; exec sleep 1000'");
    let stuck = Submitter::start(&mut job(&mapper, "out"));
    wait_for("the mapper", || std::fs::metadata(&started).ok());
    run(&mut job("cat", "other"));
    assert_eq!(hidden(), 1);

    drop(stuck);
    run(&mut job("cat", "out"));
    assert_eq!(hidden(), 0);
}

#[test]
fn protection_that_a_cluster_without_kerberos_cannot_give_is_refused() {
    for (key, value) in [
        ("dfs.data.transfer.protection", "integrity"),
        ("dfs.encrypt.data.transfer", "true"),
        ("hadoop.rpc.protection", "privacy"),
    ] {
        let mut conf = site();
        conf.set(key, value);
        let outcome = connect(&conf)
            .default_file_system()
            .and_then(|hdfs| hdfs.write(&path("weak"), b"secret"));
        assert_holds(&outcome.unwrap_err().to_string(), &[key]);
    }
    let mut conf = site();
    conf.set("hadoop.security.authentication", "SIMPLE");
    assert!(
        !connect(&conf)
            .default_file_system()
            .unwrap()
            .exists(&path("weak"))
            .unwrap()
    );
}

#[test]
fn an_encrypting_hdfs_is_listed_in_pages_and_read_after_its_data_node_moves() {
    let encrypt = "dfs.encrypt.data.transfer";
    let settings = [
        &format!("{encrypt}=true"),
        "dfs.block.access.token.enable=true",
        "dfs.ls.limit=2",
    ];
    let mut second = SecondHdfs::start(8120, &settings);
    let mut conf = site();
    conf.set(encrypt, true);
    let hdfs = connect(&conf).get(&second.path("")).unwrap();
    let files = ["a", "b", "c", "d", "e"].map(|name| second.path(name));
    for file in &files {
        hdfs.write(file, file.name()).unwrap();
    }
    let listed = hdfs.list(&second.path("")).unwrap();
    assert_eq!(
        Vec::from_iter(listed.into_iter().map(|status| status.path)),
        files
    );

    let [kept, replaced] = [0, 1].map(|index| hdfs.open(&files[index]).unwrap());
    hdfs.delete(&files[1], false).unwrap();
    hdfs.rename(&files[2], &files[1], Existing::Refuse).unwrap();
    second.restart_data_node();
    let mut byte = [0];
    assert_eq!((kept.read_at(0, &mut byte).unwrap(), &byte), (1, b"a"));
    // The DataNode may serve the old block until it hears of the removal, but never the new one.
    let error = wait_for("the old block to go", || {
        let error = replaced.read_at(0, &mut byte).err();
        assert!(error.is_some() || &byte == b"b");
        error
    });
    assert_eq!(error.kind(), ErrorKind::InvalidData);
    assert_holds(&error.to_string(), &["replaced"]);
}
