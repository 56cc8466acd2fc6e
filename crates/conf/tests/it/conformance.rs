//! The vectors recorded from Hadoop 3.5.0.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_conf::{Configuration, Environment, Result, StorageUnit, TimeUnit};
use serde_json::{Value, json};

use crate::conformance_file;

/// The steps where howdah answers otherwise on purpose: `None` is an error.
fn ruling(case: &str, op: &str, after_round_trip: bool) -> Option<Option<Value>> {
    match (case, op) {
        ("getBoolean: other words", "getBoolean") => Some(None),
        ("order: resource file does not exist", "entries") => Some(None),
        ("round trip: empty string", "get") if after_round_trip => Some(Some(json!(""))),
        ("round trip: control character", "get") => Some(Some(json!("\u{1}"))),
        _ => None,
    }
}

fn pairs(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.as_str(), value))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn write_file(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn starting_point(case: &Value, directory: &Path) -> Configuration {
    let mut environment = Environment::new();
    for (name, value) in pairs(&case["env"]) {
        environment = environment.with_var(name, text(value));
    }
    for (name, value) in pairs(&case["system_properties"]) {
        environment = environment.with_property(name, text(value));
    }
    for (name, contents) in pairs(&case["files"]) {
        write_file(&directory.join(name), text(contents).as_bytes());
    }
    let mut conf = Configuration::new().with_environment(environment);
    for (old, new) in pairs(&case["deprecations"]) {
        conf.deprecate(
            old,
            &new.as_array().unwrap().iter().map(text).collect::<Vec<_>>(),
        );
    }
    conf
}

fn job_xml(conf: &Configuration) -> Result<String> {
    let mut xml = Vec::new();
    conf.write_xml(&mut xml)?;
    Ok(String::from_utf8(xml).unwrap())
}

/// Runs a step that changes the configuration; `None` if it is of another kind.
fn change(conf: &mut Configuration, step: &Value, directory: &Path) -> Option<Result<()>> {
    let (key, value) = (text(&step["key"]), text(&step["value"]));
    match text(&step["op"]) {
        "set" => conf.set(key, value),
        "setIfUnset" => conf.set_if_unset(key, value),
        "unset" => conf.unset(key),
        "reloadConfiguration" => return Some(conf.reload()),
        "addResource" => {
            let path = directory.join(text(&step["name"]));
            if let Some(xml) = step["xml"].as_str() {
                write_file(&path, xml.as_bytes());
            } else if let Some(encoded) = step["base64"].as_str() {
                write_file(&path, &BASE64_STANDARD.decode(encoded).unwrap());
            }
            return Some(conf.add_resource(path));
        }
        "roundTrip" => {
            *conf = Configuration::from_xml("job.xml", job_xml(conf).unwrap().as_bytes()).unwrap();
        }
        _ => return None,
    }
    Some(Ok(()))
}

fn null_if_empty<T: Into<Value>>(items: Vec<T>) -> Value {
    if items.is_empty() {
        Value::Null
    } else {
        items.into()
    }
}

fn query(conf: &Configuration, step: &Value) -> Result<Value> {
    let (key, default) = (text(&step["key"]), &step["default"]);
    let number = default.as_i64().unwrap_or_default();
    Ok(match text(&step["op"]) {
        "entries" => json!(conf.iter().collect::<BTreeMap<_, _>>()),
        "get" if default.is_string() => json!(conf.get_or(key, text(default))?),
        "get" => json!(conf.get(key)?),
        "getRaw" => json!(conf.get_raw(key)),
        "getTrimmed" => json!(conf.get_trimmed(key)?),
        "getFinalParameters" => json!(conf.final_keys().collect::<Vec<_>>()),
        "getPropertySources" => null_if_empty(conf.sources(key)),
        "getAllPropertiesByTag" => json!(conf.tagged(key)),
        "getInt" => json!(conf.get_i32(key, number as i32)?),
        "getInts" => json!(conf.get_i32s(key)?),
        "getLong" => json!(conf.get_i64(key, number)?),
        "getFloat" => json!(format!("{:?}", conf.get_f32(key, number as f32)?)),
        "getDouble" => json!(format!("{:?}", conf.get_f64(key, number as f64)?)),
        "getBoolean" => json!(conf.get_bool(key, default == true)?),
        "getLongBytes" => json!(conf.get_signed_bytes(key, number)?),
        "getTimeDuration" => {
            let unit = if step["unit"] == "SECONDS" {
                TimeUnit::Seconds
            } else {
                TimeUnit::Milliseconds
            };
            json!(conf.get_time(key, number, unit)?)
        }
        "getStorageSize" => {
            let unit = if step["unit"] == "MB" {
                StorageUnit::Megabytes
            } else {
                StorageUnit::Bytes
            };
            let mut fallback = Configuration::new();
            fallback.set(key, text(default));
            let size = conf
                .get_storage_size(key, unit)?
                .or(fallback.get_storage_size(key, unit)?);
            json!(format!("{:?}", size.unwrap()))
        }
        "getStrings" => null_if_empty(conf.get_strings(key)?),
        "getTrimmedStrings" => json!(conf.get_trimmed_strings(key)?),
        "getTrimmedStringCollection" => json!(conf.get_unique_strings(key)?),
        "getRange" => {
            let ranges = conf.get_ranges(key)?.unwrap_or_default();
            let included: Vec<_> = (0..=12).filter(|number| ranges.contains(*number)).collect();
            json!({"text": ranges.to_string(), "included_0_to_12": included})
        }
        "getPropsWithPrefix" => json!(conf.get_prefixed(key)?),
        "getValByRegex" => {
            let pattern = regex_lite::Regex::new(key).unwrap();
            json!(conf.get_matching(|key| pattern.is_match(key))?)
        }
        "writeXml" => json!(job_xml(conf)?),
        other => panic!("unknown op {other}"),
    })
}

/// Hadoop's answer, with floats spelt as Rust spells them; `None` for an exception.
fn recorded(step: &Value) -> Option<Value> {
    let expected = step.get("expect")?;
    Some(match text(&step["op"]) {
        "getFloat" => json!(format!("{:?}", text(expected).parse::<f32>().unwrap())),
        "getDouble" | "getStorageSize" => {
            json!(format!("{:?}", text(expected).parse::<f64>().unwrap()))
        }
        _ => expected.clone(),
    })
}

#[test]
fn every_case_gives_hadoops_answer() {
    let cases: Vec<Value> = serde_json::from_str(&conformance_file("conf.json")).unwrap();
    assert!(cases.len() >= 180);
    for case in &cases {
        let name = text(&case["name"]);
        let directory = tempfile::tempdir().unwrap();
        let prefix = format!("{}/", directory.path().display());
        let mut conf = starting_point(case, directory.path());
        // Hadoop parses lazily, so it reports a bad resource at the next read.
        let (mut load_failed, mut after_round_trip) = (false, false);
        for step in case["steps"].as_array().unwrap() {
            if let Some(outcome) = change(&mut conf, step, directory.path()) {
                load_failed |= outcome.is_err();
                after_round_trip |= step["op"] == "roundTrip";
                continue;
            }
            let answer = query(&conf, step).ok().filter(|_| !load_failed);
            let expected =
                ruling(name, text(&step["op"]), after_round_trip).unwrap_or_else(|| recorded(step));
            assert_eq!(
                answer.map(|answer| answer.to_string().replace(&prefix, "")),
                expected.map(|expected| expected.to_string()),
                "{name}: {step}"
            );
        }
    }
}

#[test]
fn the_defaults_are_hadoops() {
    let escape = |value: &str| {
        value
            .replace('\\', r"\\")
            .replace('\n', r"\n")
            .replace('\t', r"\t")
    };
    let conf = Configuration::with_defaults();
    let mut ours: Vec<_> = (conf.iter())
        .map(|(key, value)| {
            format!(
                "{}\t{key}\t{}\t{}",
                conf.origin(key).unwrap(),
                escape(value),
                conf.is_final(key)
            )
        })
        .collect();
    let table = conformance_file("defaults.tsv");
    let mut hadoops: Vec<_> = table.lines().skip(1).collect();
    ours.sort();
    hadoops.sort();
    assert_eq!(ours, hadoops);
}

#[test]
fn every_deprecated_key_works_both_ways() {
    for row in conformance_file("deprecations.tsv").lines().skip(1) {
        let (old, new) = row.split_once('\t').unwrap();
        let mut conf = Configuration::new();
        assert_eq!(conf.replacements(old), [new]);
        assert!(conf.deprecated_names(new).contains(&old));
        conf.set(old, "first");
        assert_eq!(conf.get_raw(new), Some("first"), "{row}");
        conf.set(new, "second");
        assert_eq!(conf.get_raw(old), Some("second"), "{row}");
        conf.unset(old);
        assert!(conf.is_empty(), "{row}");
    }
}
