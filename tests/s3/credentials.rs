//! Each source of keys, against a real server. The services that hand out keys are stand-ins on loopback.

use std::fs;
use std::process::Command;

use howdah_fs::FileSystemExt;
use howdah_tests::cluster::{Submitter, assert_holds};
use howdah_tests::s3::{Fault, Proxy, bucket, howdah, uri};
use howdah_tests::{java, run};

/// The site file's own keys, hidden.
const NO_KEYS: [(&str, &str); 2] = [("access.key", ""), ("secret.key", "")];

const READER_AS_JSON: &str = r#"{"AccessKeyId":"reader","SecretAccessKey":"reader-secret","Token":"","Expiration":"2999-01-01T00:00:00Z"}"#;

/// A command that prints `key`, which holds its own name.
fn cat(key: &str, settings: &[(&str, &str)]) -> Command {
    bucket(&[]).write(&uri(key), key.as_bytes()).unwrap();
    let mut command = howdah(&["fs"], &[&NO_KEYS, settings].concat());
    command.args(["-cat", &uri(key).to_string()]);
    command
}

#[test]
fn keys_come_from_a_key_store_that_hadoop_wrote() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("s3.jceks");
    let provider = format!("jceks://file{}", file.display());
    for (alias, value) in [
        ("fs.s3a.access.key", "reader"),
        ("fs.s3a.bucket.howdah.secret.key", "reader-secret"),
    ] {
        run(java("org.apache.hadoop.security.alias.CredentialShell")
            .env("HADOOP_CREDSTORE_PASSWORD", "open sesame")
            .args(["create", alias, "-value", value, "-provider", &provider]));
    }
    let with_password = |password| {
        let settings = [
            ("security.credential.provider.path", &*provider),
            ("access.key", "overruled"),
        ];
        let mut command = cat("key-store", &settings);
        command.env("HADOOP_CREDSTORE_PASSWORD", password);
        command
    };
    assert_eq!(run(&mut with_password("open sesame")), b"key-store");
    Submitter::start(&mut with_password("barley"))
        .fails()
        .says(&["s3.jceks", "HADOOP_CREDSTORE_PASSWORD"]);

    fs::write(&file, "not a key store, however long it is").unwrap();
    Submitter::start(&mut with_password("open sesame"))
        .fails()
        .says(&["not a JCEKS file"]);
}

#[test]
fn a_session_token_goes_with_every_request() {
    let proxy = Proxy::faithful();
    let provider = (
        "aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider",
    );
    let store = bucket(&[
        ("endpoint", proxy.url()),
        provider,
        ("session.token", "made-up"),
    ]);
    // The server never issued it.
    assert!(store.exists(&uri("token")).is_err());
    let requests = proxy.requests();
    assert!(!requests.is_empty());
    assert!(
        requests
            .iter()
            .all(|request| request.header("x-amz-security-token") == Some("made-up"))
    );
}

#[test]
fn anonymous_requests_are_not_signed() {
    let proxy = Proxy::faithful();
    let provider = (
        "aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider",
    );
    let error = bucket(&[("endpoint", proxy.url()), provider])
        .exists(&uri("private"))
        .unwrap_err();
    assert_holds(&error.to_string(), &["AccessDenied"]);
    assert!(
        proxy
            .requests()
            .iter()
            .all(|request| request.header("authorization").is_none())
    );
}

#[test]
fn a_role_is_assumed_with_the_configured_keys() {
    let service = Proxy::start(|request, _| match request.is("GET", "role%2Fetl") {
        true => Fault::Answer(
            200,
            "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>reader</AccessKeyId>\
             <SecretAccessKey>reader-secret</SecretAccessKey><SessionToken/></Credentials>\
             </AssumeRoleResult></AssumeRoleResponse>"
                .into(),
        ),
        false => Fault::error(403, "AccessDenied"),
    });
    let assume = |role| {
        let settings = [
            (
                "aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider",
            ),
            ("assumed.role.arn", role),
            ("assumed.role.sts.endpoint", service.url()),
            ("access.key", "holder"),
            ("secret.key", "unknown-to-the-server"),
        ];
        cat("role", &settings)
    };
    assert_eq!(run(&mut assume("arn:aws:iam::1:role/etl")), b"role");
    let [request] = &service.requests()[..] else {
        panic!("the role is assumed once");
    };
    assert_holds(
        request.header("authorization").unwrap(),
        &["Credential=holder/", "/us-east-1/sts/"],
    );
    Submitter::start(&mut assume("arn:aws:iam::1:role/other"))
        .fails()
        .says(&["fs.s3a.assumed.role.arn", "AccessDenied"]);
}

#[test]
fn a_pod_gets_its_keys_from_its_credentials_service() {
    let service = Proxy::start(|request, _| match request.header("authorization") {
        Some("pod") => Fault::Answer(200, READER_AS_JSON.into()),
        _ => Fault::Answer(403, String::new()),
    });
    let token = tempfile::NamedTempFile::new().unwrap();
    let mut command = cat(
        "pod",
        &[(
            "aws.credentials.provider",
            "software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider",
        )],
    );
    command
        .env("AWS_CONTAINER_CREDENTIALS_FULL_URI", service.url())
        .env("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", token.path());
    fs::write(&token, "pod").unwrap();
    assert_eq!(run(&mut command), b"pod");
    fs::write(&token, "stale").unwrap();
    Submitter::start(&mut command)
        .fails()
        .says(&["no credentials came from the container's"]);
}

#[test]
fn a_web_identity_token_is_exchanged_for_keys() {
    let service = Proxy::start(|request, _| {
        match request.is("POST", "WebIdentityToken=fresh") {
        true => Fault::Answer(
            200,
            "<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>\
             <AccessKeyId>reader</AccessKeyId><SecretAccessKey>reader-secret</SecretAccessKey><SessionToken/>\
             <Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>\
             </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>"
                .into(),
        ),
        false => Fault::error(400, "ExpiredTokenException"),
    }
    });
    let token = tempfile::NamedTempFile::new().unwrap();
    let provider =
        "software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider";
    let mut command = cat("web", &[("aws.credentials.provider", provider)]);
    command
        .env("AWS_ENDPOINT_URL_STS", service.url())
        .env("AWS_ROLE_ARN", "arn:aws:iam::1:role/etl")
        .env("AWS_WEB_IDENTITY_TOKEN_FILE", token.path());
    fs::write(&token, "fresh").unwrap();
    assert_eq!(run(&mut command), b"web");
    assert!(service.requests()[0].is("POST", "role%2Fetl"));

    fs::write(&token, "stale-token").unwrap();
    let refusal = Submitter::start(&mut command).fails();
    refusal.says(&["no credentials came from the web identity token"]);
    assert!(!refusal.log.contains("stale-token"), "{}", refusal.log);
}

#[test]
fn a_machine_gets_the_keys_of_its_role() {
    let service = Proxy::start(|request, _| {
        let body = match request.header("x-aws-ec2-metadata-token") {
            None if request.is("PUT", "/latest/api/token") => "session",
            Some("session") if request.line.ends_with("/security-credentials/") => "etl",
            Some("session") if request.line.ends_with("/security-credentials/etl") => {
                READER_AS_JSON
            }
            _ => return Fault::Answer(401, String::new()),
        };
        Fault::Answer(200, body.into())
    });
    let provider = "software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider";
    let mut command = cat("machine", &[("aws.credentials.provider", provider)]);
    command
        .env("AWS_EC2_METADATA_SERVICE_ENDPOINT", service.url())
        .env("AWS_EC2_METADATA_DISABLED", "false");
    assert_eq!(run(&mut command), b"machine");
    assert_eq!(service.requests().len(), 3);

    Submitter::start(command.env("AWS_EC2_METADATA_DISABLED", "true")).fails();
    assert_eq!(service.requests().len(), 3);
}
