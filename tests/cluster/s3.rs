//! Tasks on YARN that read from S3.

use howdah_fs::{FileSystemExt, Path};
use howdah_tests::cluster::{Workspace, numbered_lines};
use howdah_tests::s3::{address, howdah, uri};
use howdah_tests::{java, run};

/// The access key reaches the tasks in the job's credentials, and the secret key in a store on HDFS.
#[test]
fn tasks_read_a_bucket_with_the_submitters_keys() {
    let workspace = Workspace::with_input(&numbered_lines(2, 2000));
    let endpoint = format!("http://{}", address());
    let server = [
        ("endpoint", &*endpoint),
        (
            "aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        ),
    ];
    let input = uri("on-yarn").to_string();
    let writer = [("access.key", "writer"), ("secret.key", "writer-secret")];
    run(howdah(&["fs"], &[server, writer].concat()).args(["-cp", &workspace.uri("in"), &input]));

    let (local, stored) = (workspace.local("s3.jceks"), workspace.uri("s3.jceks"));
    run(java("org.apache.hadoop.security.alias.CredentialShell")
        .args(["create", "fs.s3a.secret.key", "-value", "reader-secret"])
        .args(["-provider", &format!("localjceks://file{local}")]));
    let bytes = std::fs::read(local).unwrap();
    workspace
        .hdfs
        .write(&Path::new(&stored).unwrap(), &bytes)
        .unwrap();

    let provider = stored.replace("hdfs://", "jceks://hdfs@");
    let reader = [
        ("access.key", "reader"),
        ("security.credential.provider.path", &*provider),
    ];
    workspace.run_on_both(|framework, output| {
        let mut command = howdah(&["run", "wordcount"], &[server, reader].concat());
        command.args([framework, &input, output]);
        command
    });
}
