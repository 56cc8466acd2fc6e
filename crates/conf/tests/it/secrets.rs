use howdah_conf::{Configuration, Environment, Redactor};

const SECRET: &str = "hunter2";

fn with_secrets() -> Configuration {
    let environment = Environment::new()
        .with_var("DB_PASSWORD", SECRET)
        .with_var("DB_HOST", "db1");
    let mut conf = Configuration::new().with_environment(environment);
    for (key, value) in [
        ("hadoop.security.sensitive-config-keys", "^ours\\."),
        ("fs.s3a.secret.key", SECRET),
        ("ssl.server.keystore.password", SECRET),
        ("ours.thing", SECRET),
        ("hadoop.tokens", SECRET),
        ("my.apiKey", SECRET),
        ("built.from.key", "x${fs.s3a.secret.key}"),
        ("built.from.variable", "${env.DB_PASSWORD:-none}"),
        ("jdbc", "jdbc:postgresql://db/x?user=a&password=hunter2"),
        ("url", "s3a://id:hunter2@bucket/"),
        ("plain", "${env.DB_HOST}:5432"),
    ] {
        conf.set(key, value);
    }
    conf
}

#[test]
fn only_secrets_are_masked() {
    let conf = with_secrets();
    let redactor = conf.redactor();
    for (key, _) in conf.iter() {
        let expected = if key == "plain" {
            "db1:5432"
        } else {
            Redactor::MASK
        };
        assert_eq!(redactor.get(key).unwrap().unwrap(), expected, "{key}");
    }
}

#[test]
fn debug_and_errors_hold_no_secret() {
    let conf = with_secrets();
    let mut shown = format!("{conf:?} {:?} {:?}", conf.environment(), conf.redactor());
    for (key, _) in conf.iter() {
        let error = conf.get_i32(key, 0).unwrap_err();
        shown += &format!("{error} {error:?} {:?}", conf.setting(key));
    }
    assert!(
        shown.contains("db1:5432") && !shown.contains(SECRET),
        "{shown}"
    );
}

#[test]
fn a_pattern_that_cannot_be_read_masks_everything() {
    let mut conf = with_secrets();
    conf.set("hadoop.security.sensitive-config-keys", "(?<=ours)thing");
    assert_eq!(conf.redactor().mask("ours.thing", SECRET), Redactor::MASK);
}
