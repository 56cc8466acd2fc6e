//! Damaged and oversized documents end in an error that names the file.

use std::fs;

use howdah_conf::{Configuration, Resource, limits};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::document;

const RICH: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE configuration [
  <!-- a comment --> <!ELEMENT configuration ANY>
  <!ENTITY host "nn&#49;"> <!ENTITY % more "<!ENTITY port '8020'>"> %more;
]>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <property><name>fs.default.name</name><value>hdfs://&host;:&port;/é</value><final>true</final></property>
  <property name="b" value="&host;&#10;${c}" tag="X"><description><![CDATA[<&>]]></description></property>
  <xi:include href="absent.xml"><xi:fallback><property name="c" value="3"/></xi:fallback></xi:include>
</configuration>"#;

fn failure(xml: impl AsRef<[u8]>) -> String {
    let message = Configuration::from_xml("site.xml", xml.as_ref())
        .unwrap_err()
        .to_string();
    assert!(message.starts_with("site.xml:"), "{message}");
    message
}

#[test]
fn the_whole_sample_loads() {
    let conf = Configuration::from_xml("site.xml", RICH.as_bytes()).unwrap();
    assert_eq!(
        conf.get("fs.defaultFS").unwrap().unwrap(),
        "hdfs://nn1:8020/é"
    );
    assert_eq!(conf.get("b").unwrap().unwrap(), "nn1\n3");
}

#[test]
fn every_truncation_is_an_error() {
    for length in 0..RICH.len() {
        failure(&RICH.as_bytes()[..length]);
    }
}

#[test]
fn random_damage_loads_or_names_the_file() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let markup = b"<>&;\"'[]%!?-/=: #\0\xFF";
    for _ in 0..4000 {
        let mut bytes = RICH.as_bytes().to_vec();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..bytes.len());
            match random.random_range(0..3) {
                0 => bytes[at] = markup[random.random_range(0..markup.len())],
                1 => bytes[at] ^= 1 << random.random_range(0..8),
                _ => drop(bytes.drain(at..bytes.len().min(at + random.random_range(1..30)))),
            }
        }
        if let Err(error) = Configuration::from_xml("site.xml", &bytes) {
            assert!(error.to_string().starts_with("site.xml:"), "{error}");
        }
    }
}

#[test]
fn common_mistakes_name_the_line_and_the_remedy() {
    for (xml, expected) in [
        (
            document(&[("a", "1"), ("b", "x?y=1&z=2")]),
            "site.xml:3: & must be written &amp;",
        ),
        (
            document(&[("a", "&#1;")]),
            "site.xml:2: XML does not allow the character U+0001 here; start",
        ),
        (
            document(&[("a", "\u{1}")]),
            "site.xml:2: XML does not allow the character U+0001",
        ),
        (
            document(&[("a", "1 < 2")]),
            "site.xml:2: not the name of an element",
        ),
        (
            document(&[]) + &document(&[]),
            "site.xml:3: a second root element",
        ),
        (
            format!("\n<?xml version='1.0'?>{}", document(&[])),
            "site.xml:2: nothing may come before",
        ),
        (
            "\n\nfs.defaultFS=hdfs://nn".to_owned(),
            "site.xml:3: text outside the root element",
        ),
        (
            "<configuration>\n<xi:include href='a'/></configuration>".to_owned(),
            "site.xml:2: the prefix of xi:include",
        ),
        (
            "<configuration><include href='http://config/a'/></configuration>".to_owned(),
            "site.xml:1: http://config/a is not a local file",
        ),
    ] {
        let message = failure(&xml);
        assert!(message.starts_with(expected), "{message}");
    }
    assert!(
        failure(b"<configuration>\n\n<!-- caf\xE9 --></configuration>")
            .starts_with("site.xml:3: the text is not valid UTF-8")
    );
}

#[test]
fn entities_are_limited() {
    let multiplying = |seed: &str| -> String {
        let levels =
            (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10)));
        format!(
            "<!DOCTYPE c [<!ENTITY e0 '{seed}'>{}]>",
            levels.collect::<String>()
        )
    };
    for body in ["<c>&e9;</c>", "<c a='&e9;'/>"] {
        assert!(failure(multiplying(" ") + body).contains("more than 100000 times"));
    }
    assert!(
        failure(multiplying(&"x".repeat(1 << 20)) + "<name>&e9;</name>")
            .contains("more than 16 MiB")
    );
    assert!(failure("<!DOCTYPE c [<!ENTITY a '&a;'>]><c>&a;</c>").contains("more than 32 deep"));
    assert!(failure("<!DOCTYPE c [<!ENTITY % a '&#37;a;'>%a;]><c/>").contains("more than 32 deep"));
}

#[test]
fn nesting_and_size_are_limited() {
    let nested = |depth| "<c>".repeat(depth) + &"</c>".repeat(depth);
    Configuration::from_xml("site.xml", nested(limits::ELEMENT_DEPTH).as_bytes()).unwrap();
    assert!(failure(nested(limits::ELEMENT_DEPTH + 1)).contains("more than 1000 deep"));

    let directory = tempfile::tempdir().unwrap();
    let load = |xml: &str| {
        fs::write(directory.path().join("a.xml"), xml).unwrap();
        Configuration::new()
            .add_resource(directory.path().join("a.xml"))
            .unwrap_err()
            .to_string()
    };
    assert!(load("<c><include href='a.xml'/></c>").contains("does a.xml include itself?"));
    fs::write(directory.path().join("b.xml"), "<c/>").unwrap();
    let many = format!(
        "<c>{}</c>",
        "<include href='b.xml'/>".repeat(limits::FILES + 1)
    );
    assert!(load(&many).contains("more than 1000 other files"));
    let sparse = fs::File::create(directory.path().join("b.xml")).unwrap();
    sparse.set_len(limits::RESOURCE_BYTES as u64 + 1).unwrap();
    assert!(load("<c><include href='b.xml'/></c>").contains("at most 256 MiB"));
}

#[test]
fn includes_and_entities_at_their_limits_together_fit_a_threads_stack() {
    let directory = tempfile::tempdir().unwrap();
    let chain: String = (1..limits::ENTITY_DEPTH)
        .map(|n| format!("<!ENTITY e{n} '&e{};'>", n - 1))
        .collect();
    let last = limits::ENTITY_DEPTH - 1;
    let xml =
        format!("<!DOCTYPE c [<!ENTITY e0 '<include href=\"a.xml\"/>'>{chain}]><c>&e{last};</c>");
    fs::write(directory.path().join("a.xml"), xml).unwrap();
    let error = Configuration::new()
        .add_resource(directory.path().join("a.xml"))
        .unwrap_err();
    assert!(error.to_string().contains("nested more than"), "{error}");
}

#[test]
fn a_failed_resource_changes_nothing() {
    let mut conf = Configuration::new();
    let xml = document(&[("a", "1")]);
    conf.add(Resource::xml("cut.xml", &xml[..xml.len() - 5]))
        .unwrap_err();
    assert!(conf.is_empty());
    conf.reload().unwrap();
}
