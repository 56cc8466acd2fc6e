//! Jobs on a cluster with Kerberos, protected RPC and a TLS shuffle.

use std::process::Command;

use howdah_fs::{FileSystemExt, Path};
use howdah_security::ShuffleKey;
use howdah_tests::cluster::{
    Submitter, Workspace, assert_holds, hdfs, job_command, map_outputs, secret,
};
use howdah_tests::gate::GatedJob;
use howdah_tests::{howdah, run};

#[test]
fn a_job_with_reducers_runs_on_tokens_and_only_its_key_fetches_its_map_output() {
    let job = GatedJob::new(2, 5000, &["r_000001_0"]);
    let key = "the job's own shuffle key";
    let secrets = format!(r#"{{"MapReduceShuffleToken": "{key}"}}"#);
    let secrets = job.workspace.write_local("secrets.json", secrets);
    let mut submitter = job.start(&[
        &format!("mapreduce.job.credentials.json={secrets}"),
        "hadoop.rpc.protection=privacy",
        "mapreduce.job.encrypted-intermediate-data=true",
    ]);
    let id = submitter.job();
    job.container("r_000001_0");
    assert_holds(
        &job_command(&["-status", &id]),
        &["Job state: RUNNING", "Map input records=9999"],
    );
    assert_holds(&job_command(&["-logs", &id]), &["MRAppMaster"]);

    let port = job.container("m_000000_0").node as u16 * 10_000 + 3562;
    let map = id.replace("job", "attempt") + "_m_000000_0";
    let target = format!("/mapOutput?job={id}&reduce=0&map={map}");
    let fetch_with = |key: &str| {
        let hash = ShuffleKey::from_bytes(key).url_hash(port, &target);
        let mut curl = Command::new("curl");
        curl.args([
            "-sS",
            "--noproxy",
            "*",
            "-o",
            "/dev/null",
            "-w",
            "%{http_code}",
        ]);
        curl.args([
            "--cacert",
            &secret("server.pem"),
            "-H",
            &format!("UrlHash: {hash}"),
        ]);
        curl.args(["-H", "name: mapreduce", "-H", "version: 1.0.0"]);
        String::from_utf8(run(curl.arg(format!("https://localhost:{port}{target}")))).unwrap()
    };
    assert_eq!([fetch_with(key), fetch_with("another key")], ["200", "401"]);
    let files = map_outputs(&id);
    assert_eq!(files.len(), 2);
    for file in files {
        assert!(
            !std::fs::read(file)
                .unwrap()
                .windows(6)
                .any(|bytes| bytes == b"value-")
        );
    }

    job.release("r_000001_0");
    submitter.succeeds().says(&["Kind: HDFS_DELEGATION_TOKEN"]);
    job.assert_output_is_right();
}

#[test]
fn a_keytab_login_runs_a_job_for_a_proxy_user_over_signed_calls() {
    let input = Workspace::with_input(&["b a b\n"]);
    let output = "/tmp/for-bob";
    let mut command = howdah();
    command.args([
        "run",
        "wordcount",
        "-Dhadoop.rpc.protection=integrity",
        &input.uri("in"),
        output,
    ]);
    command
        .env("KRB5CCNAME", input.local("no-tickets"))
        .env("HADOOP_PROXY_USER", "bob");
    command
        .env("KRB5PRINCIPAL", "alice")
        .env("KRB5KEYTAB", secret("alice.keytab"));
    let ended = Submitter::start(&mut command).succeeds();
    assert_eq!(ended.counter("Reduce output records"), 2);

    let part = Path::new(output).unwrap().child("part-r-00000");
    assert_eq!(input.hdfs.read(&part).unwrap(), b"a\t1\nb\t2\n");
    assert_eq!(&*input.hdfs.status(&part).unwrap().owner, "bob");
}

#[test]
fn a_node_whose_certificate_is_not_trusted_is_not_fetched_from() {
    let job = GatedJob::new(1, 10, &[]);
    let (key, pem) = (
        job.workspace.local("other.key"),
        job.workspace.local("other.pem"),
    );
    let mut openssl = Command::new("openssl");
    openssl.args("req -x509 -newkey ed25519 -nodes -subj /CN=other".split(' '));
    run(openssl.args(["-keyout", &key, "-out", &pem]));
    let submitter = job.start(&[
        "hadoop.ssl.client.conf=missing.xml",
        &format!("ssl.client.truststore.location={pem}"),
        "hadoop.rpc.protection=authentication",
        "mapreduce.job.reduces=1",
        "mapreduce.reduce.maxattempts=1",
    ]);
    submitter.fails().says(&["invalid peer certificate"]);
    assert!(!job.workspace.exists("out"));
}

#[test]
fn another_users_staging_directory_is_refused() {
    let job = GatedJob::new(1, 10, &[]);
    let mut as_bob = howdah();
    as_bob
        .env("KRB5PRINCIPAL", "bob")
        .env("KRB5KEYTAB", secret("bob.keytab"));
    run(as_bob.args(["fs", "-mkdir", "-p", "/tmp/planted/alice/.staging"]));
    let ended = job
        .start(&["yarn.app.mapreduce.am.staging-dir=/tmp/planted"])
        .fails();
    ended.says(&["/tmp/planted/alice/.staging", "owned by bob"]);
    assert_eq!(
        hdfs()
            .list(&Path::new("/tmp/planted/alice/.staging").unwrap())
            .unwrap(),
        []
    );
}

/// The ResourceManager has never heard of this name service, and would reject a token for it to renew.
#[test]
fn a_second_name_service_gets_its_own_token() {
    let workspace = Workspace::with_input(&["b\na\n"]);
    let in_pair = |name| workspace.uri(name).replace("localhost:8020", "pair");
    let mut command = howdah();
    command.args([
        "run",
        "sort",
        "-Ddfs.nameservices=pair",
        "-Ddfs.ha.namenodes.pair=down,up",
        "-Ddfs.namenode.rpc-address.pair.down=localhost:8021",
        "-Ddfs.namenode.rpc-address.pair.up=localhost:8020",
        "-Ddfs.client.failover.proxy.provider.pair=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
        "-Dmapreduce.job.hdfs-servers.token-renewal.exclude=pair",
    ]);
    let ended = Submitter::start(command.args([in_pair("in"), in_pair("out")])).succeeds();
    ended.says(&["Service: ha-hdfs:pair", "Service: 127.0.0.1:8020"]);
    assert_eq!(workspace.lines("out"), ["a", "b"]);
}
