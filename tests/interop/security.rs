//! Token files, token identifiers, principal names and ACLs, beside Hadoop's.

use howdah_conf::Configuration;
use howdah_security::{
    Acl, AuthToLocal, Credentials, Delegation, Mechanism, ShuffleKey, Token, TokenFileFormat,
    TokenIdentifier, User,
};
use howdah_tests::{case_numbers, from_base64, oracle, rng, to_base64};
use rand::RngExt;
use rand::rngs::StdRng;
use serde_json::{Value, json};

/// Puts `count` random questions to Hadoop, and checks each answer against what the question was made from.
fn compare<T>(
    count: usize,
    generate: impl Fn(&mut StdRng) -> (T, Value),
    check: impl Fn(T, &Value, &Value),
) {
    let rng = &mut rng();
    let (cases, questions): (Vec<_>, Vec<_>) = case_numbers(count).map(|_| generate(rng)).unzip();
    let answers = oracle("SecurityOracle", &questions);
    for ((case, question), answer) in cases.into_iter().zip(&questions).zip(&answers) {
        check(case, question, answer);
    }
}

fn pick<T: Copy>(rng: &mut StdRng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())]
}

fn joined(rng: &mut StdRng, most: usize, pieces: &[&str]) -> String {
    (0..rng.random_range(0..=most))
        .map(|_| pick(rng, pieces))
        .collect()
}

fn text(rng: &mut StdRng) -> String {
    joined(rng, 80, &["a", ":", " ", "é", "🐘", "\0"])
}

fn bytes(rng: &mut StdRng) -> Vec<u8> {
    let longest = pick(rng, &[2, 300]);
    (0..rng.random_range(0..longest))
        .map(|_| rng.random())
        .collect()
}

#[test]
fn token_files_pass_both_ways_in_both_formats() {
    let generate = |rng: &mut StdRng| {
        let mut credentials = Credentials::new();
        for _ in 0..rng.random_range(0..5) {
            credentials.add_token(
                text(rng),
                Token::new(bytes(rng), bytes(rng), text(rng), text(rng)),
            );
            credentials.add_secret(text(rng), bytes(rng));
        }
        credentials.set_shuffle_key(&ShuffleKey::from_bytes(rng.random::<[u8; 8]>()));
        let file = credentials.to_bytes(pick(
            rng,
            &[TokenFileFormat::Writable, TokenFileFormat::Protobuf],
        ));
        (
            credentials,
            json!({"op": "credentials", "file": to_base64(file), "message": text(rng)}),
        )
    };
    compare(300, generate, |credentials, question, answer| {
        let tokens = credentials
            .tokens()
            .map(|(alias, token)| (alias, token.to_url_string()));
        assert_eq!(answer["tokens"], Value::from_iter(tokens), "{answer}");
        for format in 0..2 {
            let file = from_base64(&answer["files"][format]);
            assert_eq!(
                Credentials::from_bytes("Hadoop's", &file).unwrap(),
                credentials
            );
        }
        let message = question["message"].as_str().unwrap();
        assert_eq!(
            answer["hash"],
            credentials.shuffle_key().unwrap().hash(message)
        );
    });
}

#[test]
fn hadoops_identifiers_decode() {
    let classes = [
        "hdfs.security.token.delegation.DelegationTokenIdentifier",
        "mapreduce.security.token.delegation.DelegationTokenIdentifier",
        "mapreduce.v2.api.MRDelegationTokenIdentifier",
        "yarn.security.client.RMDelegationTokenIdentifier",
        "yarn.security.client.TimelineDelegationTokenIdentifier",
    ];
    let generate = |rng: &mut StdRng| {
        if rng.random_bool(0.1) {
            let job = text(rng);
            return (
                TokenIdentifier::Job(job.clone()),
                json!({"op": "identifier", "job": job}),
            );
        }
        let token = Delegation {
            owner: text(rng),
            renewer: text(rng),
            real_user: text(rng),
            issue_date: rng.random::<i64>() >> rng.random_range(0..64),
            max_date: rng.random(),
            sequence_number: rng.random::<i32>() >> rng.random_range(0..32),
            master_key_id: rng.random(),
        };
        let question = json!({
            "op": "identifier", "class": format!("org.apache.hadoop.{}", pick(rng, &classes)),
            "owner": token.owner, "renewer": token.renewer, "real_user": token.real_user,
            "issue_date": token.issue_date, "max_date": token.max_date,
            "sequence_number": token.sequence_number, "master_key_id": token.master_key_id,
        });
        (TokenIdentifier::Delegation(token), question)
    };
    compare(300, generate, |identifier, _, answer| {
        let token = Token::from_url_string(
            answer["token"]
                .as_str()
                .unwrap_or_else(|| panic!("{answer}")),
        )
        .unwrap();
        assert_eq!(
            token.decode_identifier().unwrap(),
            Some(identifier),
            "{token:?}"
        );
        assert_eq!(answer["tracking_id"], token.tracking_id());
    });
}

fn rule(rng: &mut StdRng) -> String {
    if rng.random_bool(0.2) {
        return pick(rng, &["DEFAULT", "DEFAULT", "DEFAULT/L", "default"]).into();
    }
    let format = pick(
        rng,
        &["$1", "$1", "$1@$0", "$1@$0", "$2;$1", "$0.$01", "x", "$"],
    );
    let filter = pick(
        rng,
        &[
            "",
            "",
            "",
            "(.*@EXAMPLE\\.COM)",
            "(nn|Ann.*)",
            "(\\w+)",
            "([a-n]+@.*)",
            "()",
        ],
    );
    let pattern = pick(
        rng,
        &[
            "@.*",
            ".*",
            "n",
            "n*",
            "",
            "^(.)(.*)$",
            "(?<x>n)|(a)",
            "(?i)A",
            "\\W",
            "\\b",
        ],
    );
    let replacement = joined(
        rng,
        2,
        &["", "u", "$0", "$1", "$2_", "$12", "${x}", "\\$", "\\"],
    );
    let substitution = format!("s/{pattern}/{replacement}/{}", pick(rng, &["", "g"]));
    let (components, end) = (rng.random_range(1..3), pick(rng, &["", "", "/L", "L", "/"]));
    format!(
        "RULE:[{components}:{format}]{filter}{}{end}",
        pick(rng, &["", &substitution])
    )
}

#[test]
fn principals_shorten_alike() {
    let generate = |rng: &mut StdRng| {
        let rules: String = (0..rng.random_range(1..4))
            .map(|_| rule(rng) + pick(rng, &[" ", "\n  ", ""]))
            .collect();
        let name = [
            pick(rng, &["nn", "Ann.Lee", "banana"]),
            pick(rng, &["", "", "", "/h1", "/h1", "/", "/a/b"]),
            pick(
                rng,
                &[
                    "",
                    "@EXAMPLE.COM",
                    "@EXAMPLE.COM",
                    "@EXAMPLE.COM",
                    "@OTHER",
                    "@OTHER",
                    "@",
                    "@A/B",
                ],
            ),
        ]
        .concat();
        let (mechanism, setting) = pick(
            rng,
            &[(Mechanism::Hadoop, "hadoop"), (Mechanism::Mit, "MIT")],
        );
        let ours = AuthToLocal::new(&rules, mechanism, Some("EXAMPLE.COM"))
            .and_then(|rules| rules.short_name(&name));
        (
            ours,
            json!({"op": "name", "rules": rules, "mechanism": setting, "name": name}),
        )
    };
    compare(5000, generate, |ours, question, answer| {
        assert_eq!(
            ours.as_deref().ok(),
            answer.as_str(),
            "{question} {answer} {ours:?}"
        );
    });
}

#[test]
fn acls_admit_alike() {
    let groups = ["a", "g"];
    let users = groups.map(|group| {
        let mut conf = Configuration::new();
        conf.set(
            "hadoop.user.group.static.mapping.overrides",
            format!("a={group}"),
        );
        User::proxy("a", User::named(&conf, "b").unwrap()).unwrap()
    });
    let generate = |rng: &mut StdRng| {
        let text = joined(
            rng,
            6,
            &["a", "b", "~b", "g", "*", ",", ",", " ", " ", "\n", "\t"],
        );
        let acl = Acl::parse(&text);
        // Half the time Hadoop is given what we write for the ACL.
        let text = if rng.random() { acl.to_string() } else { text };
        (acl, json!({"op": "acl", "acl": text, "groups": groups}))
    };
    compare(3000, generate, |acl, question, answer| {
        let allowed = users.each_ref().map(|user| acl.allows(user).unwrap());
        let ours = json!({"users": Vec::from_iter(acl.users()), "groups": Vec::from_iter(acl.groups()), "allowed": allowed});
        assert_eq!(ours, *answer, "{question}");
    });
}
