//! `s3a://` as a file system, against a real server.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpListener;

use howdah_cloud::object_store::ObjectStoreExt;
use howdah_fs::{FileReader, FileSystem, FileSystemExt, Path, conformance};
use howdah_tests::cluster::assert_holds;
use howdah_tests::s3::{Fault, Proxy, bucket, client, curl, keys, open_uploads, uri};
use howdah_tests::{rng, run};
use rand::RngExt;

const MIB: usize = 1 << 20;
const SMALL_PARTS: (&str, &str) = ("multipart.size", "5m");

fn random_bytes(len: usize) -> Vec<u8> {
    // A stretch of prime length, so that no two parts or ranges are alike.
    let mut stretch = vec![0_u8; 100_003];
    rng().fill(&mut stretch[..]);
    let mut bytes = stretch.repeat(len / stretch.len() + 1);
    bytes.truncate(len);
    bytes
}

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
fn reading_runs_ahead_but_not_past_the_split() {
    let (proxy, path) = (Proxy::faithful(), uri("ahead"));
    bucket(&[]).write(&path, &vec![1; 30 * MIB]).unwrap();
    let file = bucket(&proxy.settings()).open(&path).unwrap();
    file.expect_reads_until(20 * MIB as u64);
    let mut reader = FileReader::new(file).take(20 * MIB as u64 + 100);
    while reader.read(&mut [0; 64 << 10]).unwrap() > 0 {}

    let last_byte = |range: &str| range.rsplit_once('-').unwrap().1.parse::<usize>().unwrap();
    let ends = Vec::from_iter(
        proxy
            .requests()
            .iter()
            .map(|request| last_byte(request.header("range").unwrap())),
    );
    assert!(ends.len() < 12, "{ends:?}");
    assert!(ends.iter().all(|&end| end < 21 * MIB), "{ends:?}");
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
    let dead = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string();
    let proxy = Proxy::faithful();
    let nowhere = Path::new("s3a://nowhere/file").unwrap();
    let cases: [(&[_], &Path, &str); 3] = [
        (
            &[("endpoint", proxy.url()), ("secret.key", "hunter2")],
            &uri("file"),
            "fs.s3a.secret.key",
        ),
        (&[], &nowhere, "bucket does not exist"),
        (
            &[("endpoint", &dead), ("retry.limit", "0")],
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
fn a_customer_key_is_needed_to_read_what_it_wrote() {
    let key = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";
    let store = bucket(&[
        ("encryption.algorithm", "SSE-C"),
        ("encryption.key", key),
        SMALL_PARTS,
    ]);
    for len in [1000, 6 * MIB] {
        let (path, bytes) = (uri(&format!("sealed/{len}")), random_bytes(len));
        store.write(&path, &bytes).unwrap();
        assert!(store.read(&path).unwrap() == bytes, "{path} differs");
        assert!(bucket(&[]).read(&path).is_err());
    }
}

#[test]
fn every_new_object_asks_for_the_configured_encryption() {
    let proxy = Proxy::faithful();
    let store = bucket(&[
        ("endpoint", proxy.url()),
        ("encryption.algorithm", "AES256"),
        ("acl.default", "Private"),
        SMALL_PARTS,
    ]);
    store.create_dir(&uri("managed/directory"), None).unwrap();
    store.write(&uri("managed/small"), b"small").unwrap();
    store
        .write(&uri("managed/large"), &vec![1; 6 * MIB])
        .unwrap();

    let mut requests = proxy.requests();
    requests.retain(|request| request.header("x-amz-server-side-encryption") == Some("AES256"));
    assert_eq!(
        Vec::from_iter(requests.iter().map(|request| &request.line)),
        [
            "PUT /howdah/managed/directory/",
            "PUT /howdah/managed/small",
            "POST /howdah/managed/large?uploads="
        ]
    );
    assert!(
        requests
            .iter()
            .all(|request| request.header("x-amz-acl") == Some("private"))
    );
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
