//! An HDFS beside the test cluster's, with other settings.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use howdah_fs::Path;

use crate::cluster::{cluster_java, home};

/// A NameNode and a DataNode, which stop when this is dropped.
pub struct SecondHdfs {
    servers: Child,
    replies: BufReader<ChildStdout>,
    port: u16,
}

impl SecondHdfs {
    /// Starts it with the cluster's settings and then `settings`, each `key=value`.
    ///
    /// The NameNode takes `port`, which must be no other test's, and below those that the system
    /// hands out.
    pub fn start(port: u16, settings: &[&str]) -> Self {
        let own = [
            format!("fs.defaultFS=hdfs://localhost:{port}"),
            format!("hadoop.tmp.dir={}/data/hdfs-{port}", home().display()),
        ];
        let any_port = [
            "namenode.http-address",
            "namenode.https-address",
            "datanode.address",
            "datanode.ipc.address",
            "datanode.http.address",
            "datanode.https.address",
        ]
        .map(|key| format!("dfs.{key}=localhost:0"));
        let all = own
            .iter()
            .chain(&any_port)
            .map(String::as_str)
            .chain(settings.iter().copied());
        let log = File::create(home().join(format!("logs/hdfs-{port}.log"))).unwrap();
        let mut servers = cluster_java("Hdfs")
            .args(all.map(|setting| format!("-D{setting}")))
            .env_remove("HADOOP_USER_NAME")
            .env_remove("KRB5CCNAME")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .unwrap();
        let replies = BufReader::new(servers.stdout.take().unwrap());
        let mut hdfs = Self {
            servers,
            replies,
            port,
        };
        hdfs.wait_until_ready();
        hdfs
    }

    /// The path of `name` in a directory that anyone can write to.
    pub fn path(&self, name: &str) -> Path {
        Path::new(format!("hdfs://localhost:{}/tmp/{name}", self.port)).unwrap()
    }

    /// Restarts the DataNode, which takes whatever port is free.
    pub fn restart_data_node(&mut self) {
        self.order("restart");
    }

    /// Starts two more DataNodes and stops one, which the NameNode takes ten minutes to believe.
    pub fn lose_a_data_node(&mut self) {
        self.order("lose");
    }

    fn order(&mut self, order: &str) {
        writeln!(self.servers.stdin.as_mut().unwrap(), "{order}").unwrap();
        self.wait_until_ready();
    }

    fn wait_until_ready(&mut self) {
        let mut lines = (&mut self.replies).lines();
        let is_ready = lines.any(|line| line.unwrap() == "ready");
        assert!(
            is_ready,
            "HDFS did not start; see logs/hdfs-{}.log",
            self.port
        );
    }
}

impl Drop for SecondHdfs {
    fn drop(&mut self) {
        let _ = self.servers.kill().and_then(|()| self.servers.wait());
    }
}
