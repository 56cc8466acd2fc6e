//! Encryption on the wire and on the server.

use std::io::Write;

use howdah_fs::{Existing, FileSystem, FileSystemExt};
use howdah_tests::cluster::Submitter;
use howdah_tests::run;
use howdah_tests::s3::{Fault, Proxy, Request, bucket, curl, howdah, https, random_bytes, uri};

const MIB: usize = 1 << 20;
const SMALL_PARTS: [(&str, &str); 2] = [("multipart.size", "5m"), ("multipart.threshold", "5m")];
const ALGORITHM: &str = "x-amz-server-side-encryption";
const KMS_KEY: &str = "x-amz-server-side-encryption-aws-kms-key-id";
const CUSTOMER_KEY: &str = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";
const CUSTOMER: [(&str, &str); 2] = [
    ("encryption.algorithm", "SSE-C"),
    ("encryption.key", CUSTOMER_KEY),
];

#[test]
fn https_works_with_a_trusted_certificate_and_fails_at_once_without() {
    let (endpoint, certificate) = https();
    let (path, bytes) = (uri("https").to_string(), random_bytes(9 * MIB));
    let local = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&local, &bytes).unwrap();
    let shell = || howdah(&["fs"], &[("endpoint", &endpoint)]);
    let trusting = || {
        let mut command = shell();
        command.env("SSL_CERT_FILE", &certificate);
        command
    };
    run(trusting().arg("-put").arg(local.path()).arg(&path));
    assert!(run(trusting().args(["-cat", &path])) == bytes);

    let refusal = Submitter::start(shell().args(["-cat", &path])).fails();
    refusal.says(&["certificate", "SSL_CERT_FILE"]);
    assert!(!refusal.log.contains("trying again"), "{}", refusal.log);
}

#[test]
fn a_customer_key_is_needed_to_read_what_it_wrote() {
    let store = bucket(&[&CUSTOMER[..], &SMALL_PARTS[..1]].concat());
    store.create_dir(&uri("sealed"), None).unwrap();
    for len in [1000, 6 * MIB] {
        let (path, bytes) = (uri(&format!("sealed/{len}")), random_bytes(len));
        store.write(&path, &bytes).unwrap();
        assert!(store.read(&path).unwrap() == bytes, "{path} differs");
        assert!(bucket(&[]).read(&path).is_err());
    }
}

#[test]
fn the_server_encrypts_with_its_own_key_when_asked() {
    let store = bucket(&[("encryption.algorithm", "AES256")]);
    store.write(&uri("managed"), b"contents").unwrap();
    let head = run(curl("/managed").arg("--head"));
    let head = String::from_utf8(head).unwrap().to_lowercase();
    assert!(
        head.contains("x-amz-server-side-encryption: aes256"),
        "{head}"
    );
    assert_eq!(bucket(&[]).read(&uri("managed")).unwrap(), b"contents");
}

/// Stands in for a server with a KMS, which has one object: `old`, under the key `theirs`.
fn server_with_kms() -> Proxy {
    Proxy::start(|request, _| {
        let listing = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>";
        let (status, body) = match request {
            _ if request.is("HEAD", "/old") => {
                return Fault::Headers(vec![(ALGORITHM, "aws:kms"), (KMS_KEY, "theirs")]);
            }
            _ if request.is("HEAD", "") => (404, ""),
            _ if request.is("GET", "") => (200, listing),
            _ if request.is("POST", "uploads") => (200, "<R><UploadId>7</UploadId></R>"),
            _ if request.is("POST", "") || request.header("x-amz-copy-source").is_some() => {
                (200, "<R><ETag>1</ETag></R>")
            }
            _ => return Fault::Headers(vec![("etag", "1")]),
        };
        Fault::Answer(status, body.to_owned())
    })
}

/// The requests that make an object or open an upload, and only those: S3 refuses the headers on others.
#[test]
fn every_new_object_and_nothing_else_asks_for_the_configured_key() {
    for (name, algorithm) in [("SSE-KMS", "aws:kms"), ("DSSE-KMS", "aws:kms:dsse")] {
        let server = server_with_kms();
        let settings = [
            ("endpoint", server.url()),
            ("encryption.algorithm", name),
            ("encryption.key", "ours"),
            ("encryption.context", "a=b"),
            ("acl.default", "Private"),
        ];
        let store = bucket(&[&settings[..], &SMALL_PARTS].concat());
        store.create_dir(&uri("directory"), None).unwrap();
        store.write(&uri("small"), b"small").unwrap();
        store.write(&uri("large"), &vec![1; 6 * MIB]).unwrap();
        let mut dropped = store.create(&uri("dropped")).unwrap();
        dropped.write_all(&vec![1; 6 * MIB]).unwrap();
        drop(dropped);

        let mut requests = server.requests();
        assert!(requests.iter().any(|sent| sent.is("DELETE", "uploadId=7")));
        let expected = [
            (ALGORITHM, algorithm),
            (KMS_KEY, "ours"),
            // {"a":"b"}
            ("x-amz-server-side-encryption-context", "eyJhIjoiYiJ9"),
            ("x-amz-acl", "private"),
        ];
        let values =
            |sent: &Request| expected.map(|(name, _)| sent.header(name).map(str::to_owned));
        requests.retain(|sent| values(sent).iter().any(Option::is_some));
        assert_eq!(
            Vec::from_iter(requests.iter().map(|sent| &sent.line)),
            [
                "PUT /howdah/directory/",
                "PUT /howdah/small",
                "POST /howdah/large?uploads=",
                "POST /howdah/dropped?uploads="
            ]
        );
        for sent in &requests {
            assert_eq!(
                values(sent),
                expected.map(|(_, value)| Some(value.to_owned()))
            );
        }
    }
}

#[test]
fn a_renamed_object_keeps_its_kms_key() {
    let server = server_with_kms();
    let store = bucket(&[("endpoint", server.url())]);
    store
        .rename(&uri("old"), &uri("new"), Existing::Refuse)
        .unwrap();

    let requests = server.requests();
    let copy = requests.iter().find(|sent| sent.is("PUT", "/new")).unwrap();
    assert_eq!(
        [ALGORITHM, KMS_KEY, "x-amz-copy-source"].map(|name| copy.header(name)),
        ["aws:kms", "theirs", "howdah/old"].map(Some)
    );
}

/// On a stand-in, since SeaweedFS garbles such an object when it copies it.
#[test]
fn a_copy_carries_the_customer_key_for_both_objects() {
    let server = server_with_kms();
    let store = bucket(&[&[("endpoint", server.url())], &CUSTOMER[..]].concat());
    store
        .rename(&uri("old"), &uri("new"), Existing::Refuse)
        .unwrap();

    let requests = server.requests();
    let copy = requests.iter().find(|sent| sent.is("PUT", "/new")).unwrap();
    for prefix in ["x-amz", "x-amz-copy-source"] {
        let header =
            |name| copy.header(&format!("{prefix}-server-side-encryption-customer-{name}"));
        assert_eq!(
            ["algorithm", "key", "key-md5"].map(header),
            ["AES256", CUSTOMER_KEY, "hRasmdxgYDKV3nvbahU1MA=="].map(Some)
        );
    }
    assert_eq!(copy.header(KMS_KEY), None);
}
