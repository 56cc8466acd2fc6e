//! Random configurations, resolved by howdah and by Hadoop.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use howdah_conf::{Configuration, Environment, Result, StorageUnit, TimeUnit};
use howdah_tests::{case_numbers, from_base64, oracle, rng};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

const KEYS: [&str; 9] = [
    "a",
    "b",
    "c",
    "v.x",
    "property",
    "mapred.reduce.tasks",
    "mapreduce.job.reduces",
    "fs.default.name",
    "fs.defaultFS",
];
const VALUE_PIECES: [&str; 18] = [
    "x",
    "1",
    " ",
    "é",
    "$",
    "{",
    "}",
    "${a}",
    "${b}",
    "${c}",
    "${v.${a}}",
    "${nope}",
    "${property}",
    "${mapred.reduce.tasks}",
    "${env.PATH}",
    "${env.HOWDAH_UNSET:-d}",
    "${env.HOWDAH_UNSET-${b}}",
    "${a b}",
];
const MARKUP_PIECES: [&str; 10] = [
    "&lt;",
    "&#10;",
    "&#x1F418;",
    "&e;",
    "<![CDATA[<&>]]>",
    "<!-- c -->",
    "<b>y</b>",
    "\r\n",
    "\t",
    "<?pi?>",
];

fn pick<'a>(random: &mut StdRng, choices: &[&'a str]) -> &'a str {
    choices.choose(random).unwrap()
}

fn text(random: &mut StdRng, pieces: &[&str], most: usize) -> String {
    (0..random.random_range(0..=most))
        .map(|_| pick(random, pieces))
        .collect()
}

fn property(random: &mut StdRng) -> String {
    let (key, value) = (pick(random, &KEYS), text(random, &VALUE_PIECES, 3));
    let finality = pick(
        random,
        &["false", "false", "false", "true", "TRUE", " true"],
    );
    let markup = text(random, &MARKUP_PIECES, 2);
    match random.random_range(0..12) {
        0 => format!("<property name='{key}' value='{value}\n&e;' final='{finality}'/>"),
        1 => format!("<property><name>{key}</name><final>{finality}</final></property>"),
        2 => format!("<propery><name>{key}</name><value>{value}</value></propery>"),
        3 => format!(
            "<property><name>{key}</name>{}<value>{value}</value></property>",
            property(random)
        ),
        4 => format!("<configuration>{}</configuration>", property(random)),
        5 => format!(
            "<property><value>{value}</value><name>\n {key} </name><description><name>b</name></description></property>"
        ),
        6 | 7 => format!("<property><name>{key}</name><value>{markup}{value}</value></property>"),
        _ => format!(
            "<property><name>{key}</name><value>{value}</value><final>{finality}</final></property>"
        ),
    }
}

/// Writes a resource, and those that it includes, into `directory`. Gives its name.
fn resource(random: &mut StdRng, directory: &Path, depth: usize) -> String {
    let mut body = String::new();
    for _ in 0..random.random_range(0..6) {
        if depth < 2 && random.random_ratio(1, 8) {
            let href = if random.random() {
                resource(random, directory, depth + 1)
            } else {
                "absent.xml".to_owned()
            };
            body += &format!(
                "<xi:include href='{href}'><xi:fallback>{}</xi:fallback></xi:include>\n",
                property(random)
            );
        } else {
            body += &property(random);
        }
    }
    let name = format!("{:x}.xml", random.random::<u64>());
    let xml = format!(
        "<?xml version='1.0'?><!DOCTYPE configuration [<!ENTITY f '&#36;{{c}}'><!ENTITY e '(&f;)'>]>\n\
         <configuration xmlns:xi='http://www.w3.org/2001/XInclude'>{body}</configuration>"
    );
    fs::write(directory.join(&name), xml).unwrap();
    name
}

fn build(question: &Value) -> Result<Configuration> {
    let environment = Environment::new()
        .with_var("PATH", std::env::var("PATH").unwrap())
        .with_property("property", "from the system");
    let mut conf = Configuration::new().with_environment(environment);
    for step in question["steps"].as_array().unwrap() {
        match step["file"].as_str() {
            Some(file) => conf.add_resource(file)?,
            None => conf.set(
                step["key"].as_str().unwrap(),
                step["value"].as_str().unwrap(),
            ),
        }
    }
    Ok(conf)
}

/// A getter's answer as the oracle writes it.
fn attempt<T: Into<Value>>(answer: Result<T>) -> Value {
    answer.map_or(json!(false), Into::into)
}

fn raw(conf: &Configuration) -> Value {
    json!(conf.iter().collect::<BTreeMap<_, _>>())
}

fn finals(conf: &Configuration) -> Value {
    json!(conf.final_keys().collect::<Vec<_>>())
}

#[test]
fn layers_resolve_as_in_hadoop() {
    let (mut random, directory) = (rng(), tempfile::tempdir().unwrap());
    let mut step = || match random.random_ratio(2, 3) {
        true => json!({"file": directory.path().join(resource(&mut random, directory.path(), 0))}),
        false => {
            json!({"key": pick(&mut random, &KEYS), "value": text(&mut random, &VALUE_PIECES, 3)})
        }
    };
    let questions: Vec<_> =
        case_numbers(1000).map(|case| json!({"keys": KEYS, "steps": (0..=case % 5).map(|_| step()).collect::<Vec<_>>()})).collect();
    for (question, answer) in questions.iter().zip(oracle("ConfOracle", &questions)) {
        let conf = build(question).unwrap();
        let expanded: BTreeMap<_, _> = KEYS
            .iter()
            .map(|key| (key, attempt(conf.get(key))))
            .collect();
        assert_eq!(raw(&conf), answer["raw"], "{question}");
        assert_eq!(json!(expanded), answer["expanded"], "{question}");
        assert_eq!(finals(&conf), answer["final"], "{question}");

        let hadoops = Configuration::from_xml("job.xml", &from_base64(&answer["xml"])).unwrap();
        for key in KEYS {
            // Hadoop writes an empty value in a form that every reader drops.
            let written = conf.get_raw(key).filter(|value| !value.is_empty());
            assert_eq!(
                hadoops.get_raw(key),
                written,
                "{key} in Hadoop's job.xml for {question}"
            );
            assert_eq!(
                hadoops.is_final(key),
                conf.is_final(key) && conf.contains(key)
            );
        }
    }
}

#[test]
fn hadoop_reads_our_job_xml() {
    let pieces = [
        "a", " ", "\t", "\n", "\r", "<", "&", "\"", "]]>", "é", "🐘", "\u{7F}", "\u{85}",
        "\u{2028}", "\u{1}",
    ];
    let (mut random, directory) = (rng(), tempfile::tempdir().unwrap());
    let (mut configurations, mut questions) = (Vec::new(), Vec::new());
    for case in 0..300 {
        let mut conf = if case < 3 {
            Configuration::with_defaults()
        } else {
            Configuration::new()
        };
        for _ in 0..3 {
            conf.set(
                &format!("k{}k", text(&mut random, &pieces, 1)),
                text(&mut random, &pieces, 4),
            );
        }
        let file = directory.path().join(format!("{case}.xml"));
        conf.write_xml(fs::File::create(&file).unwrap()).unwrap();
        configurations.push(conf);
        questions.push(json!({"keys": [], "steps": [{"file": file}]}));
    }
    for (conf, answer) in configurations.iter().zip(oracle("ConfOracle", &questions)) {
        assert_eq!(answer["raw"], raw(conf), "{answer}");
        assert_eq!(answer["final"], finals(conf));
    }
}

#[test]
fn typed_getters_read_as_in_hadoop() {
    let pieces = [
        "0",
        "1",
        "1",
        "7",
        "25",
        "2147483647",
        "9223372036854775807",
        "٤",
        "-",
        "-",
        "+",
        ".",
        ".5",
        "0x",
        "e",
        "E3",
        "p2",
        "f",
        "D",
        "k",
        "M",
        "gb",
        "b",
        "s",
        "ms",
        "h",
        " ",
        "\n",
        "\t",
        ",",
        ",",
        "NaN",
        "Infinity",
    ];
    let mut random = rng();
    // Sizes past a double, ties at the fifth decimal, and fractions too large to scale exactly.
    let edges = [
        "25e2147483647gb",
        "-1e308kb",
        "32b",
        "-160b",
        "0.0512b",
        "9007199254740991b",
    ];
    let drawn = case_numbers(10_000).map(|_| text(&mut random, &pieces, 4));
    let questions: Vec<_> = (edges.map(String::from).into_iter().chain(drawn))
        .map(|text| json!({"text": text}))
        .collect();
    let (mut conf, mut differences) = (Configuration::new(), Vec::new());
    for (question, answer) in questions.iter().zip(oracle("ConfOracle", &questions)) {
        conf.set("k", question["text"].as_str().unwrap());
        // Java has one bit pattern for NaN.
        let bits = |number: f64| if number.is_nan() { f64::NAN } else { number }.to_bits() as i64;
        let short_bits =
            |number: f32| if number.is_nan() { f32::NAN } else { number }.to_bits() as i32;
        let ours = json!({
            "int": attempt(conf.get_i32("k", 0)),
            "long": attempt(conf.get_i64("k", 0)),
            "float": attempt(conf.get_f32("k", 0.0).map(short_bits)),
            "double": attempt(conf.get_f64("k", 0.0).map(bits)),
            "bytes": attempt(conf.get_signed_bytes("k", 0)),
            "time": attempt(conf.get_time("k", 0, TimeUnit::Milliseconds)),
            "size": attempt(conf.get_storage_size("k", StorageUnit::Kilobytes).map(|size| bits(size.unwrap_or(0.0)))),
            "strings": attempt(conf.get_strings("k")),
            "trimmed": attempt(conf.get_trimmed_strings("k")),
            "ranges": attempt(conf.get_ranges("k").map(|ranges| ranges.unwrap().to_string())),
        });
        for (getter, ours) in ours.as_object().unwrap() {
            if *ours != answer[getter] {
                differences.push(format!(
                    "{getter} of {question}: {ours}, not {}",
                    answer[getter]
                ));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn damaged_xml_is_refused_or_read_as_in_hadoop() {
    let sample = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration xmlns:x=\"urn:x\">\n<!-- note -->\n\
                  <property><name>a</name><value>1 &amp; <![CDATA[2]]>&#51;</value><final>true</final></property>\n\
                  <x:property name=\"b\" value='&lt;4'/><?target data?>\n</configuration>\n";
    let (mut random, directory) = (rng(), tempfile::tempdir().unwrap());
    let (mut documents, mut questions) = (Vec::new(), Vec::new());
    for case in case_numbers(3000) {
        // Parsers differ in how strictly they read the declaration, which is left alone.
        let at = random.random_range(sample.find('\n').unwrap()..sample.len());
        let end = sample.len().min(at + random.random_range(0..4));
        let damage = text(
            &mut random,
            &[
                "<", ">", "&", ";", "\"", "'", "/", "=", " ", "-", ":", "]", "!", "?", "z",
            ],
            2,
        );
        let file = directory.path().join(format!("{case}.xml"));
        documents.push([&sample[..at], &damage, &sample[end..]].concat());
        fs::write(&file, &documents[case]).unwrap();
        questions.push(json!({"keys": [], "steps": [{"file": file}]}));
    }
    let answers = oracle("ConfOracle", &questions);
    let mut differences = Vec::new();
    for ((question, answer), document) in questions.iter().zip(answers).zip(documents) {
        let ours = build(question);
        if ours.as_ref().map_or(Value::Null, raw) != answer["raw"] {
            differences.push(format!(
                "{document}howdah: {ours:?}\nHadoop: {}",
                answer["message"]
            ));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}
