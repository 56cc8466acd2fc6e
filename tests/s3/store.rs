//! `s3a://` as a file system, against a real server.

use std::collections::BTreeSet;
use std::io::{ErrorKind, Read, Write};

use howdah_cloud::object_store::ObjectStoreExt;
use howdah_fs::{Existing, FileReader, FileSystem, FileSystemExt, Path, conformance};
use howdah_tests::cluster::assert_holds;
use howdah_tests::run;
use howdah_tests::s3::{Fault, Proxy, bucket, client, curl, keys, open_uploads, random_bytes, uri};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const SMALL_PARTS: (&str, &str) = ("multipart.size", "5m");

#[test]
fn conforms() {
    conformance::run(&bucket(&[]), &uri("conformance"));
    assert_eq!(keys("conformance"), [""; 0]);
}

#[test]
fn conforms_through_503s_and_dropped_connections() {
    conformance::run(
        &bucket(&Proxy::hostile().settings()),
        &uri("hostile-conformance"),
    );
}

#[test]
fn a_large_file_goes_in_parts_and_comes_back_in_ranges() {
    let proxy = Proxy::hostile();
    let store = bucket(&[&proxy.settings()[..], &[SMALL_PARTS]].concat());
    for (len, parts) in [(10 * MIB, 2), (10 * MIB + 1, 3)] {
        let (key, bytes) = (format!("large/{len}"), random_bytes(len));
        let mut file = store.create(&uri(&key)).unwrap();
        file.write_all(&bytes).unwrap();
        assert!(!store.exists(&uri(&key)).unwrap());
        file.close().unwrap();

        let was_sent = |part| {
            proxy
                .requests()
                .iter()
                .any(|sent| sent.is("PUT", &format!("{key}?partNumber={part}&")))
        };
        assert!(was_sent(parts) && !was_sent(parts + 1));
        assert!(
            run(&mut curl(&format!("/{key}"))) == bytes,
            "the object differs"
        );
        let mut copy = Vec::new();
        FileReader::new(store.open(&uri(&key)).unwrap())
            .read_to_end(&mut copy)
            .unwrap();
        assert!(copy == bytes, "the copy differs");
    }
}

#[test]
fn a_file_that_is_dropped_or_loses_a_part_leaves_nothing() {
    let proxy = Proxy::start(
        |request, _| match request.is("PUT", "broken?partNumber=1&") {
            true => Fault::error(403, "AccessDenied"),
            false => Fault::None,
        },
    );
    let store = bucket(&[
        ("endpoint", proxy.url()),
        SMALL_PARTS,
        ("fast.upload.active.blocks", "1"),
    ]);
    let bytes = vec![7; 6 * MIB];

    let mut dropped = store.create(&uri("abandoned/dropped")).unwrap();
    dropped.write_all(&bytes).unwrap();
    assert_eq!(open_uploads("abandoned"), ["abandoned/dropped"]);
    drop(dropped);

    let mut broken = store.create(&uri("abandoned/broken")).unwrap();
    assert_eq!(
        broken.write_all(&bytes).unwrap_err().kind(),
        ErrorKind::PermissionDenied
    );
    assert!(broken.close().is_err());
    assert_eq!(
        (keys("abandoned"), open_uploads("abandoned")),
        (vec![], vec![])
    );
}

#[test]
fn of_two_writers_of_a_new_file_the_later_is_refused() {
    let store = bucket(&[SMALL_PARTS]);
    for len in [1, 6 * MIB] {
        let path = uri(&format!("contested/{len}"));
        let mut late = store.create(&path).unwrap();
        late.write_all(&vec![1; len]).unwrap();
        store.write(&path, b"first").unwrap();

        assert!(late.close().unwrap_err().is_already_exists());
        assert_eq!(store.read(&path).unwrap(), b"first");
    }
    assert_eq!(open_uploads("contested"), [""; 0]);
}

#[test]
fn a_read_fails_if_the_object_changes_midway() {
    let (store, path) = (bucket(&[]), uri("changing"));
    let changes: [&dyn Fn(); 3] = [
        &|| store.write(&path, &vec![2; MIB]).unwrap(),
        &|| store.write(&path, b"shorter").unwrap(),
        &|| assert!(store.delete(&path, false).unwrap()),
    ];
    for change in changes {
        store.write(&path, &vec![1; MIB]).unwrap();
        let file = store.open(&path).unwrap();
        change();
        let error = file.read_at(0, &mut vec![0; MIB]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidData, "{error}");
        assert_holds(&error.to_string(), &["s3a://howdah/changing", "replaced"]);
    }
}

#[test]
fn a_split_is_read_in_whole_parts_and_a_sample_of_it_in_one() {
    let (path, bytes) = (uri("ahead"), random_bytes(30 * MIB));
    bucket(&[]).write(&path, &bytes).unwrap();
    let ranges_for = |len: usize| {
        let proxy = Proxy::faithful();
        let file = bucket(&proxy.settings()).open(&path).unwrap();
        file.expect_reads(4 * MIB as u64..24 * MIB as u64);
        let (mut reader, mut block) = (FileReader::at(file, 4 * MIB as u64), vec![0; 64 * KIB]);
        for expected in bytes[4 * MIB..][..len].chunks(block.len()) {
            reader.read_exact(&mut block).unwrap();
            assert!(block == expected);
        }
        proxy.ranges()
    };
    let whole = [
        0..256 * KIB,
        4 * MIB..8 * MIB,
        8 * MIB..16 * MIB,
        16 * MIB..24 * MIB + 256 * KIB,
    ];
    assert_eq!(ranges_for(20 * MIB + 64 * KIB), whole);
    assert_eq!(ranges_for(512 * KIB), whole[..2]);
}

#[test]
fn an_objects_start_is_fetched_again_only_if_it_has_changed() {
    let (proxy, path) = (Proxy::faithful(), uri("reopened"));
    let store = bucket(&proxy.settings());
    for version in [1, 2] {
        bucket(&[]).write(&path, &vec![version; MIB]).unwrap();
        for _ in 0..3 {
            let mut start = [0; 10];
            store.open(&path).unwrap().read_at(0, &mut start).unwrap();
            assert_eq!(start, [version; 10]);
        }
    }
    let requests = proxy.requests();
    assert_eq!(requests.iter().filter(|sent| sent.is("GET", "")).count(), 2);
}

#[test]
fn files_keep_to_their_limit_on_buffers() {
    let (proxy, path) = (Proxy::faithful(), uri("limited"));
    let (store, bytes) = (bucket(&proxy.settings()), random_bytes(11 * MIB));
    assert_eq!(store.limit_buffers(u64::MAX), 32 * MIB as u64);
    assert_eq!(store.limit_buffers(2 * MIB as u64), 5 * MIB as u64);

    let mut file = store.create(&path).unwrap();
    file.write_all(&bytes).unwrap();
    let parts = run(&mut curl(&format!(
        "/limited?uploadId={}",
        upload_id(&proxy)
    )));
    let parts = String::from_utf8(parts).unwrap();
    assert_eq!(parts.matches("<Size>5242880<").count(), 2, "{parts}");
    file.close().unwrap();

    let (file, mut block) = (store.open(&path).unwrap(), vec![0; 256 * KIB]);
    file.expect_reads(0..file.len());
    for (index, expected) in bytes.chunks(block.len()).enumerate() {
        let start = index * block.len();
        file.read_at(start as u64, &mut block).unwrap();
        assert!(block == expected);
        let most = start + block.len() + 2 * MIB;
        assert!(proxy.ranges().iter().all(|range| range.end <= most));
    }
}

fn upload_id(proxy: &Proxy) -> String {
    let lines = proxy.requests().into_iter().map(|request| request.line);
    let mut ids = lines.filter_map(|line| Some(line.split_once("uploadId=")?.1.to_owned()));
    ids.next().unwrap()
}

#[test]
fn a_rename_copies_on_the_server_and_keeps_metadata() {
    let proxy = Proxy::faithful();
    let store = bucket(&[("endpoint", proxy.url()), ("multipart.threshold", "5m")]);
    let local = tempfile::NamedTempFile::new().unwrap();
    for (len, parts) in [(1000, 0), (11 * MIB, 3)] {
        let (from, to) = (format!("copied/{len} +%"), format!("copied/{len}"));
        std::fs::write(&local, random_bytes(len)).unwrap();
        let mut put = curl(&format!("/{to}%20%2B%25"));
        put.args([
            "--request",
            "PUT",
            "--header",
            "content-type: text/csv",
            "--data-binary",
        ]);
        run(put.arg(format!("@{}", local.path().display())));
        store
            .rename(&uri(&from), &uri(&to), Existing::Refuse)
            .unwrap();

        assert!(run(&mut curl(&format!("/{to}"))) == random_bytes(len));
        let head = run(curl(&format!("/{to}")).arg("--head"));
        assert_holds(str::from_utf8(&head).unwrap(), &["text/csv"]);
        let mut sent = Vec::from_iter(proxy.requests().into_iter().map(|sent| sent.line));
        sent.retain(|line| line.contains("partNumber"));
        assert_eq!(BTreeSet::from_iter(sent).len(), parts);
    }
    assert!(proxy.ranges().is_empty());
    assert_eq!(keys("copied"), ["copied/1000", "copied/11534336"]);
}

#[test]
fn an_object_with_an_accent_in_its_metadata_can_be_read() {
    let mut put = curl("/accented");
    put.args(["--request", "PUT", "--data", "text", "--header"]);
    run(put.arg("content-disposition: attachment; filename=é.txt"));
    assert_eq!(bucket(&[]).read(&uri("accented")).unwrap(), b"text");
}

#[test]
fn a_bucket_can_be_in_the_host_name_and_behind_an_http_proxy() {
    let proxy = Proxy::faithful();
    let store = bucket(&[
        ("endpoint", "http://s3.test"),
        ("path.style.access", "false"),
        ("proxy.host", "127.0.0.1"),
        ("proxy.port", proxy.url().rsplit(':').next().unwrap()),
    ]);
    store.write(&uri("hosted/file"), b"text").unwrap();
    assert_eq!(store.read(&uri("hosted/file")).unwrap(), b"text");
    assert_eq!(keys("hosted"), ["hosted/file"]);
    let is_hosted = |line: &str| line.contains(" http://howdah.s3.test/");
    assert!(proxy.requests().iter().all(|sent| is_hosted(&sent.line)));
}

#[test]
fn a_long_listing_comes_in_stretches_and_misses_nothing() {
    let mut names = Vec::from_iter((0..260).map(|number| format!("part-{number:03}")));
    names.extend(["part-1.5", "part-1/a", "part-1/b/c", "part-2 +%", "z/z"].map(String::from));
    let (writer, directory) = (bucket(&[]), uri("listed"));
    for name in &names {
        writer.write(&directory.child(name), b"").unwrap();
    }
    let proxy = Proxy::faithful();
    let store = bucket(&[("endpoint", proxy.url()), ("paging.maximum", "10")]);
    let paths = |statuses: Vec<howdah_fs::FileStatus>| {
        Vec::from_iter(statuses.into_iter().map(|status| status.path))
    };

    names.sort_by(|a, b| a.split('/').cmp(b.split('/')));
    let flat = Vec::from_iter(names.iter().map(|name| directory.child(name)));
    assert_eq!(paths(store.list_flat(&directory).unwrap().unwrap()), flat);
    let mut level = Vec::from_iter(
        names
            .iter()
            .map(|name| directory.child(name.split('/').next().unwrap())),
    );
    level.dedup();
    assert_eq!(paths(store.list(&directory).unwrap()), level);
    assert!(
        proxy
            .requests()
            .iter()
            .any(|request| request.is("GET", "start-after=listed%2Fpart-010"))
    );

    assert!(store.delete(&directory, true).unwrap());
    assert_eq!(keys("listed"), [""; 0]);
}

#[test]
fn other_tools_directories_are_directories() {
    for key in [
        "marked/empty/",
        "marked/old_%24folder%24",
        "marked/old/file",
    ] {
        run(curl(&format!("/{key}")).args(["--request", "PUT", "--data", ""]));
    }
    let listed = bucket(&[]).list(&uri("marked")).unwrap();
    assert_eq!(
        Vec::from_iter(
            listed
                .into_iter()
                .map(|status| (status.is_dir(), status.path))
        ),
        [(true, uri("marked/empty")), (true, uri("marked/old"))]
    );
}

#[test]
fn a_refusal_names_its_cause_and_is_not_a_missing_file() {
    let expired = Proxy::start(|request, _| match request.is("HEAD", "") {
        true => Fault::Answer(400, String::new()),
        false => Fault::error(400, "ExpiredToken"),
    });
    let proxy = Proxy::faithful();
    let nowhere = Path::new("s3a://nowhere/file").unwrap();
    let cases: [(&[_], &Path, &str); 4] = [
        (
            &[("endpoint", proxy.url()), ("secret.key", "hunter2")],
            &uri("file"),
            "fs.s3a.secret.key",
        ),
        (&[], &nowhere, "bucket does not exist"),
        (
            &[("endpoint", expired.url())],
            &uri("file"),
            "renew fs.s3a.session.token",
        ),
        (
            // The tests have the network to themselves, and the system hands out no port this low.
            &[("endpoint", "http://127.0.0.1:1"), ("retry.limit", "0")],
            &uri("file"),
            "Connection refused",
        ),
    ];
    for (settings, path, cause) in cases {
        let error = client(settings)
            .file_system(path)
            .unwrap()
            .exists(path)
            .unwrap_err()
            .to_string();
        assert_holds(&error, &[&path.to_string(), cause]);
        assert!(
            !error.contains("hunter2") && !error.contains('<'),
            "{error}"
        );
    }
    assert_eq!(proxy.requests().len(), 2, "a wrong key is not tried again");

    let reader = bucket(&[("access.key", "reader"), ("secret.key", "reader-secret")]);
    assert_eq!(
        reader.write(&uri("file"), b"").unwrap_err().kind(),
        ErrorKind::PermissionDenied
    );
}

#[test]
fn retries_have_an_end() {
    let proxy = Proxy::start(|_, _| Fault::error(503, "SlowDown"));
    let store = bucket(&[&proxy.settings()[..], &[("retry.throttle.limit", "3")]].concat());
    assert_holds(
        &store.list(&uri("busy")).unwrap_err().to_string(),
        &["SlowDown"],
    );
    assert_eq!(proxy.requests().len(), 4);
}

#[test]
fn the_configured_object_store_runs_on_the_callers_runtime() {
    bucket(&[]).write(&uri("plain"), b"contents").unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let bytes = runtime.block_on(async {
        let store = client(&[]).object_store(&uri("plain")).unwrap();
        store.get(&"plain".into()).await?.bytes().await
    });
    assert_eq!(bytes.unwrap(), "contents");
}

#[test]
fn every_upload_carries_the_configured_checksum() {
    for (name, sent) in [("crc32c", "SHA256"), ("CRC64NVME", "CRC64NVME")] {
        let proxy = Proxy::faithful();
        let store = bucket(&[
            ("endpoint", proxy.url()),
            ("multipart.size", "5m"),
            ("create.checksum.algorithm", name),
        ]);
        store
            .create_dir(&uri(&format!("checksum-{name}")), None)
            .unwrap();
        for len in [1000, 6 << 20] {
            let (path, bytes) = (uri(&format!("checksum-{name}/{len}")), random_bytes(len));
            store.write(&path, &bytes).unwrap();
            assert!(store.read(&path).unwrap() == bytes, "{path} differs");
        }
        let requests = proxy.requests();
        let start = requests.iter().find(|sent| sent.is("POST", "uploads"));
        assert_eq!(
            start.unwrap().header("x-amz-checksum-algorithm"),
            Some(sent)
        );
        let puts = Vec::from_iter(requests.iter().filter(|sent| sent.is("PUT", "")));
        let [marker, objects @ ..] = &puts[..] else {
            panic!("nothing was sent")
        };
        assert!(marker.header("x-amz-checksum-sha256").is_some());
        let header = format!("x-amz-checksum-{}", sent.to_lowercase());
        assert_eq!(
            objects.iter().filter_map(|put| put.header(&header)).count(),
            3
        );
    }
    let mut unknown = howdah_tests::s3::howdah(&["fs"], &[("create.checksum.algorithm", "MD5")]);
    howdah_tests::cluster::Submitter::start(unknown.args(["-ls", "s3a://howdah/"]))
        .fails()
        .says(&["fs.s3a.create.checksum.algorithm", "SHA256"]);
}
