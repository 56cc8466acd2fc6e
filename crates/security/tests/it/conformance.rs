//! The answers recorded from Hadoop.

use howdah_conf::{Configuration, Environment};
use howdah_security::{Acl, AuthToLocal, Credentials, ShuffleKey, Token, TokenFileFormat, User};
use serde_json::{Value, json};

use crate::vector;

fn cases(section: &str) -> Vec<Value> {
    let cases = items(&crate::json("writables.json")[section]).to_vec();
    assert!(!cases.is_empty());
    cases
}

fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn unhex(value: &Value) -> Vec<u8> {
    let pairs = text(value).as_bytes().chunks(2);
    pairs
        .map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap())
        .collect()
}

#[test]
fn principals_shorten_as_in_hadoop() {
    for case in cases("auth_to_local") {
        let environment =
            Environment::new().with_property("java.security.krb5.realm", "EXAMPLE.COM");
        let mut conf = Configuration::new().with_environment(environment);
        conf.set("hadoop.security.auth_to_local", text(&case["rules"]));
        conf.set(
            "hadoop.security.auth_to_local.mechanism",
            text(&case["mechanism"]),
        );
        let short = AuthToLocal::from_conf(&conf)
            .and_then(|rules| rules.short_name(text(&case["principal"])));
        assert_eq!(
            short.ok().as_deref(),
            case["expect"].as_str(),
            "{}",
            case["name"]
        );
    }
}

#[test]
fn acls_admit_whom_hadoop_admits() {
    for case in cases("acls") {
        let members = case["members"].as_object().unwrap();
        let overrides: String = members
            .iter()
            .map(|(user, groups)| format!("{user}={};", text(&groups[0])))
            .collect();
        let mut conf = Configuration::new();
        conf.set("hadoop.user.group.static.mapping.overrides", overrides);

        let acl = Acl::parse(text(&case["acl"]));
        let allows = |name: &String| acl.allows(&User::named(&conf, name).unwrap()).unwrap();
        let found = json!({
            "all": acl.allows_everyone(),
            "users": Vec::from_iter(acl.users()),
            "groups": Vec::from_iter(acl.groups()),
            "allowed": Value::from_iter(members.keys().map(|name| (name, allows(name)))),
        });
        assert_eq!(found, case["expect"], "{}", case["name"]);
        assert_eq!(Acl::parse(&acl.to_string()), acl);
    }
}

#[test]
fn shuffle_hashes_are_hadoops() {
    for case in cases("shuffle_hash") {
        let (key, expect) = (
            ShuffleKey::from_bytes(unhex(&case["key_hex"])),
            &case["expect"],
        );
        let hash = match case["url"].as_str() {
            Some(url) => key.url_hash(13562, url.split_once(":13562").unwrap().1),
            None => key.hash(text(&case["message"])),
        };
        assert_eq!(hash, expect["hash"]);
        assert_eq!(key.hash(&hash), expect["reply_hash"]);
        assert!(key.verify(&hash, text(&expect["reply_hash"])));
        assert!(!key.verify(&hash, &hash) && !key.verify(&hash, "") && !key.verify(&hash, "?"));
    }
}

#[test]
fn hadoops_token_files_are_read_and_written() {
    let manifest = crate::json("files/manifest.json");
    let fixtures: Vec<_> = items(&manifest)
        .iter()
        .filter(|entry| entry["tokens"].is_array())
        .collect();
    assert_eq!(fixtures.len(), 3);
    for fixture in fixtures {
        let mut expected = Credentials::new();
        for entry in items(&fixture["tokens"]) {
            let (identifier, password) = (
                unhex(&entry["identifier_hex"]),
                unhex(&entry["password_hex"]),
            );
            let token = Token::new(
                identifier,
                password,
                text(&entry["kind"]),
                text(&entry["service"]),
            );
            assert_eq!(token.to_url_string(), entry["url_string"]);
            assert_eq!(
                Token::from_url_string(text(&entry["url_string"])).unwrap(),
                token
            );
            expected.add_token(text(&entry["alias"]), token);
        }
        for entry in items(&fixture["secrets"]) {
            expected.add_secret(text(&entry["alias"]), text(&entry["value"]));
        }
        let formats = [TokenFileFormat::Writable, TokenFileFormat::Protobuf];
        for (name, format) in items(&fixture["files"]).iter().zip(formats) {
            let path = vector("files").join(text(name));
            assert_eq!(Credentials::read_file(&path).unwrap(), expected, "{name}");
            let (ours, hadoops) = (expected.to_bytes(format), std::fs::read(path).unwrap());
            assert_eq!(Credentials::from_bytes("ours", &ours).unwrap(), expected);
            // Hadoop writes entries in hash order.
            assert_eq!(ours.len(), hadoops.len());
            assert!(expected.tokens().len() > 1 || ours == hadoops, "{name}");
        }
    }
}
