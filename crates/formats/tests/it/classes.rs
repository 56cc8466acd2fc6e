//! Choosing formats by Hadoop's class names.

use howdah_formats::{input_format, keys, output_format};
use howdah_fs::FileSystemExt;
use howdah_writable::DataType;

use crate::support::{Fixture, assert_fails, path};

fn key_type(fixture: &Fixture) -> DataType {
    let format = input_format(&fixture.context.conf).unwrap();
    format
        .open(&fixture.context, &fixture.plan(&*format).unwrap()[0])
        .unwrap()
        .types()
        .0
}

#[test]
fn either_api_names_an_input_format() {
    assert_eq!(key_type(&Fixture::with_file("a", b"x")), DataType::LONG);
    for key in [keys::INPUT_FORMAT, keys::OLD_INPUT_FORMAT] {
        for package in [
            "org.apache.hadoop.mapreduce.lib.input.",
            "org.apache.hadoop.mapred.",
            "",
        ] {
            let mut fixture = Fixture::with_file("a", b"x");
            assert_eq!(
                key_type(fixture.set(key, format!("{package}KeyValueTextInputFormat"))),
                DataType::TEXT
            );
        }
    }
}

#[test]
fn the_jobs_own_api_decides_when_both_name_one() {
    let mut fixture = Fixture::with_file("a", b"x");
    fixture
        .set(keys::INPUT_FORMAT, "TextInputFormat")
        .set(keys::OLD_INPUT_FORMAT, "KeyValueTextInputFormat");
    assert_eq!(
        key_type(fixture.set("mapred.mapper.new-api", true)),
        DataType::LONG
    );
    assert_eq!(
        key_type(fixture.set("mapred.mapper.new-api", false)),
        DataType::TEXT
    );
}

#[test]
fn lazy_output_wraps_the_format_it_names() {
    let mut fixture = Fixture::new();
    fixture.set(
        keys::OLD_OUTPUT_FORMAT,
        "org.apache.hadoop.mapred.lib.LazyOutputFormat",
    );
    assert_fails(
        output_format(&fixture.context.conf),
        &[keys::LAZY_OUTPUT_FORMAT],
    );

    fixture.set(
        keys::LAZY_OUTPUT_FORMAT,
        "org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat",
    );
    let format = output_format(&fixture.context.conf).unwrap();
    let mut writer = format
        .create(
            &fixture.context,
            &path("/part"),
            DataType::TEXT,
            DataType::TEXT,
        )
        .unwrap();
    assert!(!fixture.store.exists(&path("/part")).unwrap());
    writer.write(b"k", b"v").unwrap();
    writer.close().unwrap();
    assert!(fixture.get("/part").starts_with(b"SEQ"));
}

#[test]
fn other_classes_are_refused_by_name() {
    let mut fixture = Fixture::new();
    fixture
        .set(keys::INPUT_FORMAT, "com.example.TextInputFormat")
        .set(keys::OUTPUT_FORMAT, "com.example.Orc");
    assert_fails(
        input_format(&fixture.context.conf),
        &["com.example.TextInputFormat", "NLineInputFormat"],
    );
    assert_fails(
        output_format(&fixture.context.conf),
        &["com.example.Orc", "TextOutputFormat"],
    );
}
