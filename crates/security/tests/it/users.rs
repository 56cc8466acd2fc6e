//! Logging in, proxies and groups.

use std::process::Command;

use howdah_conf::{Configuration, Environment};
use howdah_security::{Acl, Token, User, remove_token_settings};

use crate::{assert_fails, vector};

fn conf(variables: &[(&str, &str)]) -> Configuration {
    let environment = variables
        .iter()
        .fold(Environment::new(), |all, &(name, value)| {
            all.with_var(name, value)
        });
    Configuration::with_defaults().with_environment(environment)
}

fn id(args: &[&str]) -> String {
    let output = Command::new("id").args(args).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn the_login_user_is_the_owner_of_the_process() {
    let user = User::login(&conf(&[("USER", "impostor")])).unwrap();
    assert_eq!(user.name(), id(&["-un"]));
    assert!(user.real_user().is_none() && user.credentials().is_empty());
}

#[test]
fn groups_are_the_systems() {
    for name in ["root", "daemon", "no-such-user-here"] {
        assert_eq!(
            User::remote(name).unwrap().groups().unwrap().join(" "),
            id(&["-Gn", name])
        );
    }
}

#[test]
fn one_process_can_be_several_users() {
    let alice = User::login(&conf(&[("HADOOP_USER_NAME", "alice@EXAMPLE.COM")])).unwrap();
    let bob = User::login(&conf(&[
        ("HADOOP_USER_NAME", "oozie"),
        ("HADOOP_PROXY_USER", "bob"),
    ]))
    .unwrap();
    assert_eq!(
        (alice.name(), alice.short_name()),
        ("alice@EXAMPLE.COM", "alice")
    );
    assert_eq!(bob.to_string(), "bob via oozie");
    assert!(Acl::parse("~oozie").allows(&bob).unwrap());
    assert!(!Acl::parse("oozie").allows(&bob).unwrap());

    let mut copy = alice.clone();
    copy.credentials_mut().add_secret("key", "value");
    assert!(alice.credentials().is_empty());
}

#[test]
fn an_empty_name_is_not_taken_for_none() {
    for variable in ["HADOOP_USER_NAME", "HADOOP_PROXY_USER"] {
        assert_fails(User::login(&conf(&[(variable, "")])), &[variable, "empty"]);
    }
}

#[test]
fn a_method_that_cannot_be_used_is_refused_rather_than_ignored() {
    let mut conf = conf(&[
        ("HADOOP_USER_NAME", "alice"),
        ("KRB5CCNAME", "FILE:/dev/null/tickets"),
    ]);
    for method in ["KERBEROS_SSL", "kerebros"] {
        conf.set("hadoop.security.authentication", method);
        assert_fails(
            User::login(&conf),
            &["hadoop.security.authentication", method],
        );
    }
    conf.set("hadoop.security.authentication", "Kerberos");
    assert_fails(User::login(&conf), &["cannot log in with Kerberos"]);
}

#[test]
fn login_gathers_tokens_from_files_and_variables() {
    let file = vector("files/credentials/2-tokens.protobuf");
    let token = |password, service| Token::new("id", password, "KIND", service).to_url_string();
    let mut conf = conf(&[
        (
            "HADOOP_TOKEN_FILE_LOCATION",
            &format!(" {}, ", file.display()),
        ),
        ("HADOOP_TOKEN", &token("from the variable", "a")),
        ("HADOOP_PROXY_USER", "bob"),
    ]);
    conf.set(
        "hadoop.tokens",
        [token("from the setting", "a"), token("", "b")].join(","),
    );
    let user = User::login(&conf).unwrap();
    let aliases: Vec<_> = user
        .credentials()
        .tokens()
        .map(|(alias, _)| alias)
        .collect();
    assert_eq!(aliases, ["a", "alias-0", "alias-1", "b"]);
    assert_eq!(
        user.credentials().token("a").unwrap().password(),
        b"from the variable"
    );

    remove_token_settings(&mut conf);
    let mut xml = Vec::new();
    conf.write_xml(&mut xml).unwrap();
    assert!(!String::from_utf8(xml).unwrap().contains(&token("", "b")));
}

#[test]
fn unusable_tokens_fail_the_login_without_being_shown() {
    let missing = conf(&[("HADOOP_TOKEN_FILE_LOCATION", "/no/such/file")]);
    assert_fails(
        User::login(&missing),
        &["/no/such/file", "HADOOP_TOKEN_FILE_LOCATION"],
    );
    let error = User::login(&conf(&[("HADOOP_TOKEN", "hunter2!")])).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the text is not a valid token: it is not base64 (from HADOOP_TOKEN)"
    );
}

#[test]
fn a_group_mapping_that_needs_java_fails_only_when_it_is_needed() {
    let mut conf = conf(&[]);
    conf.set(
        "hadoop.security.group.mapping",
        "org.apache.hadoop.security.LdapGroupsMapping",
    );
    let alice = User::named(&conf, "alice").unwrap();
    assert!(Acl::parse("alice staff").allows(&alice).unwrap());
    assert_fails(
        Acl::parse("bob staff").allows(&alice),
        &["LdapGroupsMapping"],
    );
    assert!(
        User::named(&conf, "dr.who")
            .unwrap()
            .groups()
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_user_called_star_is_not_everyone() {
    let written = Acl::parse("*,").to_string();
    assert!(!Acl::parse(&written).allows_everyone());
}

#[test]
fn the_default_realm_comes_from_krb5_conf() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = "[appdefaults]\r\ndefault_realm = A\r\n[libdefaults]\r\n# default_realm = B\r\n\tdefault_realm = C.ORG\r\n";
    std::fs::write(&file, text).unwrap();
    let mut conf = conf(&[("KRB5_CONFIG", file.path().to_str().unwrap())]);
    conf.set("hadoop.security.auth_to_local", "DEFAULT");
    assert_eq!(
        User::named(&conf, "nn/host@C.ORG").unwrap().short_name(),
        "nn"
    );
    assert_fails(
        User::named(&conf, "nn/host@A"),
        &["nn/host@A", "default realm is C.ORG"],
    );
}

#[test]
fn the_default_realm_may_be_in_an_included_file() {
    let dir = tempfile::tempdir().unwrap();
    let path = |name| dir.path().join(name).display().to_string();
    let realm = |name| format!("[libdefaults]\ndefault_realm = {name}\n");
    std::fs::create_dir(path("parts")).unwrap();
    for (name, text) in [
        (
            "main",
            format!("includedir {}\n{}", path("parts"), realm("LATE")),
        ),
        ("parts/a.conf.old", realm("STALE")),
        ("parts/b", format!("include {}\n", path("main"))),
        ("parts/c.conf", format!("include {}\n", path("site"))),
        ("site", realm("SITE")),
    ] {
        std::fs::write(path(name), text).unwrap();
    }
    let mut conf = conf(&[("KRB5_CONFIG", &path("main"))]);
    conf.set("hadoop.security.auth_to_local", "DEFAULT");
    assert_eq!(
        User::named(&conf, "alice@SITE").unwrap().short_name(),
        "alice"
    );
}

#[test]
fn a_pattern_only_java_can_run_is_named() {
    let mut conf = conf(&[]);
    conf.set("hadoop.security.auth_to_local", "RULE:[1:$1]s/(?<!a)b//");
    assert_fails(
        User::named(&conf, "bob@A"),
        &["RULE:[1:$1]s/(?<!a)b//", "look-around"],
    );
}
