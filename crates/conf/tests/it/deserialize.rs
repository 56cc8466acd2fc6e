use std::collections::BTreeMap;

use howdah_conf::Configuration;
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    name: String,
    #[serde(rename = "max.size")]
    max_size: u16,
    mode: Mode,
    window: (f64, f64),
    retry: Option<Retry>,
    #[serde(default)]
    labels: BTreeMap<String, i64>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Fast,
    Safe,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Retry {
    enabled: bool,
    delays: Vec<u32>,
}

fn read(extra: &[(&str, &str)]) -> howdah_conf::Result<Settings> {
    let mut conf = Configuration::with_defaults();
    let base = [
        ("app.name", "${app.mode}!"),
        ("app.max.size", "0x10"),
        ("app.mode", "safe"),
        ("app.window", "1, 2.5f"),
    ];
    for (key, value) in base.iter().chain(extra) {
        conf.set_from(key, value, "the test");
    }
    conf.deserialize("app.")
}

#[test]
fn fields_are_read_as_the_getters_read_them() {
    let extra = [
        ("app.retry.enabled", "TRUE"),
        ("app.retry.delays", "1,\n2"),
        ("app.labels.a.b", "-3"),
        ("apple", "x"),
    ];
    let expected = Settings {
        name: "safe!".to_owned(),
        max_size: 16,
        mode: Mode::Safe,
        window: (1.0, 2.5),
        retry: Some(Retry {
            enabled: true,
            delays: vec![1, 2],
        }),
        labels: [("a.b".to_owned(), -3)].into(),
    };
    assert_eq!(read(&extra).unwrap(), expected);
    assert_eq!(
        read(&[]).unwrap(),
        Settings {
            retry: None,
            labels: BTreeMap::new(),
            ..expected
        }
    );
}

#[test]
fn errors_name_the_whole_key() {
    for (extra, expected) in [
        (
            ("app.max.size", "70000"),
            "app.max.size is \"70000\" (from the test), but must be a whole number from 0 to 65535",
        ),
        (
            ("app.mode", "slow"),
            "app.mode is \"slow\" (from the test), but must be one of fast, safe",
        ),
        (("app.retry.enabled", "true"), "app.retry.delays is not set"),
        (
            ("app.nmae", "x"),
            "cannot read the settings under app: unknown field `nmae`",
        ),
        (
            ("app.window", "1,2,3"),
            "cannot read the settings under app.window: invalid length 3",
        ),
    ] {
        let message = read(&[extra]).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}
