use howdah_conf::Configuration;
use howdah_fs::{FileSystem, FileSystemExt, Permission};
use howdah_job::restore_secrets;
use howdah_security::{Credentials, Token, TokenFileFormat};
use howdah_splits::SplitFile;

use crate::fixture::{AREA, Fixture, path};

#[test]
fn the_staging_directory_is_as_hadoop_leaves_it() {
    let (fixture, hadoop) = (Fixture::new(), crate::vectors::word_count());
    let staged = fixture.submit(fixture.job(&[])).unwrap();
    assert_eq!(staged.directory, path(AREA).child("job_17_0003"));

    let mut listing = serde_json::json!({".": fixture.store.status(&staged.directory).unwrap().permission.to_string()});
    for file in fixture.store.list(&staged.directory).unwrap() {
        listing[str::from_utf8(file.path.name()).unwrap()] = file.permission.to_string().into();
    }
    assert_eq!(listing, hadoop["staging_listing"]);

    let conf = staged.read_conf(&fixture.context).unwrap();
    for (key, expected) in hadoop["job_xml_set_by_submission"].as_object().unwrap() {
        let (found, expected) = (conf.get_raw(key).expect(key), expected.as_str().unwrap());
        assert!(
            found == expected || expected.contains('<') && !found.is_empty(),
            "{key} is {found:?}"
        );
    }
    assert_eq!(conf.get_raw("mapreduce.job.user.name"), Some("alice"));
    assert_eq!(
        conf.get_raw("mapreduce.job.working.dir"),
        Some("mem://fs/user/alice")
    );
    assert_eq!(
        conf.get_raw("recorder.saw"),
        Some("job_17_0003 with 3 maps")
    );

    let splits = SplitFile::open(&fixture.store, &staged.directory).unwrap();
    assert_eq!(
        [0, 1, 2].map(|index| splits.get(index).unwrap().len()),
        [11, 7, 3]
    );
}

#[test]
fn a_job_has_its_own_copy_of_the_settings() {
    let mut fixture = Fixture::new();
    let job = fixture.job(&[("mine", "1")]);
    fixture.context.conf.set("later", "1");
    let conf = fixture
        .submit(job)
        .unwrap()
        .read_conf(&fixture.context)
        .unwrap();
    assert!(
        conf.contains("mine") && !conf.contains("later") && !fixture.context.conf.contains("mine")
    );
}

#[test]
fn each_refusal_names_its_cause_and_leaves_nothing() {
    for (key, value, cause) in [
        (
            "mapreduce.framework.name",
            "mesos",
            "is \"mesos\", but this program can run jobs only on: recorder",
        ),
        (
            "mapreduce.output.fileoutputformat.outputdir",
            "input",
            "mem://fs/user/alice/input already exists",
        ),
        (
            "mapreduce.input.fileinputformat.inputdir",
            "absent",
            "absent",
        ),
        ("mapreduce.job.reduces", "-1", "mapreduce.job.reduces"),
        (
            "mapreduce.job.max.map",
            "2",
            "3 map tasks, but mapreduce.job.max.map allows 2",
        ),
        (
            "mapred.output.format.class",
            "TextOutputFormat",
            "set mapreduce.job.outputformat.class instead",
        ),
        (
            "mapreduce.job.credentials.binary",
            "/absent/tokens",
            "file:/absent/tokens",
        ),
        ("nul", "\0", "nul"),
    ] {
        let message = Fixture::new().refusal(&[(key, value)]);
        assert!(message.contains(cause), "{key}: {message}");
    }
}

#[test]
fn a_failed_hand_over_is_cleaned_up() {
    let fixture = Fixture::new();
    fixture.recorder.0.lock().unwrap().refuses = true;
    assert_eq!(fixture.refusal(&[]), "the queue is full");
    assert!(fixture.recorder.0.lock().unwrap().abandoned);
}

#[test]
fn an_old_class_selects_the_old_api_for_its_side() {
    let conf = Fixture::new().staged_conf(&[("mapred.mapper.class", "Old")]);
    let flags =
        ["mapred.mapper.new-api", "mapred.reducer.new-api"].map(|key| conf.get_raw(key).unwrap());
    assert_eq!(flags, ["false", "true"]);
    let mixed = [
        ("mapred.mapper.class", "Old"),
        ("mapreduce.job.inputformat.class", "TextInputFormat"),
    ];
    assert!(
        Fixture::new()
            .refusal(&mixed)
            .contains("set mapred.input.format.class instead")
    );
}

#[test]
fn the_staging_area_is_made_private_or_refused() {
    let fixture = Fixture::new();
    fixture
        .store
        .create_dir(&path(AREA), Some(Permission::new(0o777)))
        .unwrap();
    fixture.staged_conf(&[]);
    assert_eq!(
        fixture.store.status(&path(AREA)).unwrap().permission,
        Permission::PRIVATE_DIRECTORY
    );

    let fixture = Fixture::new();
    fixture.store.create_dir(&path(AREA), None).unwrap();
    fixture
        .store
        .set_owner(&path(AREA), Some("mallory"), None)
        .unwrap();
    assert!(
        fixture
            .refusal(&[])
            .ends_with("is owned by mallory, but must be a directory owned by alice")
    );
}

#[test]
fn secrets_reach_the_runner_but_no_file() {
    let fixture = Fixture::new();
    let token = Token::new("abc", "hush-token", "KIND", "service");
    let mut from_file = Credentials::new();
    from_file.add_token("service", token.clone());
    let binary = fixture.local("tokens", from_file.to_bytes(TokenFileFormat::Writable));
    let json = fixture.local("keys.json", "\u{feff}{\"db\": \"hush-json\"}\r\n");
    let mut job = fixture.job(&[
        ("mapreduce.job.credentials.binary", &binary),
        ("mapreduce.job.credentials.json", &json),
        ("mapreduce.job.token.tracking.ids.enabled", "true"),
        ("mapreduce.job.encrypted-intermediate-data", "true"),
        ("hadoop.tokens", &token.to_url_string()),
        ("fs.s3a.secret.key", "hush-s3"),
        ("db.url", "postgres://me:hush-url@db/"),
    ]);
    job.credentials_mut().add_secret("direct", "hush-direct");
    let staged = fixture.submit(job).unwrap();

    let xml = String::from_utf8(fixture.store.read(&staged.conf_file()).unwrap()).unwrap();
    for secret in ["hush", &token.to_url_string(), &binary, &json] {
        assert!(!xml.contains(secret), "{secret}");
    }
    assert_eq!(
        staged.credentials.token("service").unwrap().password(),
        b"hush-token"
    );
    assert_eq!(staged.credentials.secret("db").unwrap(), b"hush-json");
    assert_eq!(staged.credentials.secret("direct").unwrap(), b"hush-direct");
    assert_eq!(
        staged.credentials.shuffle_key().unwrap().as_bytes().len(),
        8
    );

    let conf = staged.read_conf(&fixture.context).unwrap();
    assert_eq!(conf.get_raw("fs.s3a.secret.key"), Some("hush-s3"));
    assert_eq!(conf.get_raw("db.url"), Some("postgres://me:hush-url@db/"));
    assert_eq!(conf.get_raw("mapreduce.am.max-attempts"), Some("1"));
    // The MD5 of "abc", from RFC 1321.
    assert_eq!(
        conf.get_raw("mapreduce.job.token.tracking.ids"),
        Some("900150983cd24fb0d6963f7d28e17f72")
    );

    let mut bare = Configuration::from_xml("job.xml", xml.as_bytes()).unwrap();
    assert!(
        restore_secrets(&mut bare, &Credentials::new())
            .unwrap_err()
            .to_string()
            .contains("db.url")
    );
}

#[test]
fn a_malformed_file_of_secrets_is_not_quoted() {
    let fixture = Fixture::new();
    let json = fixture.local("keys.json", "{\n\"pin\": 86753091}");
    let message = fixture.refusal(&[("mapreduce.job.credentials.json", &json)]);
    assert!(
        message.contains("keys.json: at line 2") && !message.contains("86753091"),
        "{message}"
    );
}
