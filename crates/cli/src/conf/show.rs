//! `get`, `dump` and `explain`.

use std::io::{self, Write};

use howdah_conf::{Configuration, Redactor, Setting};
use howdah_job::KnownKeys;
use serde::Serialize;

/// Whether the key is set. A secret is printed, since it was asked for by name.
pub(super) fn get(conf: &Configuration, key: &str, out: &mut impl Write) -> anyhow::Result<bool> {
    let Some(value) = conf.get(key)? else {
        return Ok(false);
    };
    writeln!(out, "{value}")?;
    Ok(true)
}

pub(super) fn dump(conf: &Configuration, out: &mut impl Write) -> io::Result<()> {
    properties(conf)
        .iter()
        .try_for_each(|Property { key, value, .. }| {
            writeln!(out, "{}={}", one_line(key), one_line(value))
        })
}

/// The layout of Hadoop's `dumpConfiguration`, with each value's line added.
pub(super) fn dump_json(conf: &Configuration, out: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Dump<'a> {
        properties: Vec<Property<'a>>,
    }
    serde_json::to_writer_pretty(
        &mut *out,
        &Dump {
            properties: properties(conf),
        },
    )?;
    writeln!(out)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Property<'a> {
    key: &'a str,
    value: String,
    is_final: bool,
    resource: &'a str,
    line: Option<u32>,
}

fn properties(conf: &Configuration) -> Vec<Property<'_>> {
    let redactor = conf.redactor();
    let property = |(key, raw)| {
        let origin = conf.origin(key)?;
        // One value that cannot be expanded must not hide the rest; `check` reports it.
        let value = redactor
            .get(key)
            .unwrap_or_else(|_| Some(redactor.mask(key, raw).to_owned()))?;
        Some(Property {
            key,
            value,
            is_final: conf.is_final(key),
            resource: origin.name(),
            line: origin.line(),
        })
    };
    conf.iter().filter_map(property).collect()
}

/// Whether the key is set.
pub(super) fn explain(
    conf: &Configuration,
    key: &str,
    out: &mut impl Write,
) -> anyhow::Result<bool> {
    let redactor = conf.redactor();
    let current = conf.replacements(key).pop().unwrap_or(key.trim());
    if current != key.trim() {
        writeln!(out, "{key} is deprecated, and stands for {current}")?;
    }
    let expanded = redactor.get(key);
    match &expanded {
        Ok(Some(value)) => writeln!(out, "{current}={}", one_line(value))?,
        Ok(None) => writeln!(
            out,
            "{current} is not set{}",
            KnownKeys::new().advice(current)
        )?,
        Err(_) => writeln!(out, "{current} cannot be expanded")?,
    }
    let mut after_final = false;
    for setting in conf.history(key) {
        let in_force = conf
            .setting(key)
            .is_some_and(|winner| std::ptr::eq(winner, setting));
        let fate = match setting.value() {
            _ if in_force => "in force",
            None => "no value",
            Some(_) if after_final => "ignored after final",
            Some(_) => "overridden",
        };
        write_layer(out, &redactor, current, setting, fate)?;
        after_final |= setting.is_final();
    }
    let is_set = expanded?.is_some();
    if let Some(variable) = conf
        .unresolved_variable(key)?
        .filter(|_| !is_masked(&redactor, key))
    {
        writeln!(out, "Expansion stops at ${{{}}}.", one_line(&variable))?;
    }
    Ok(is_set)
}

fn write_layer(
    out: &mut impl Write,
    redactor: &Redactor<'_>,
    key: &str,
    setting: &Setting,
    fate: &str,
) -> io::Result<()> {
    let value = one_line(redactor.mask(key, setting.value().unwrap_or_default()));
    let finality = if setting.is_final() { ", final" } else { "" };
    writeln!(
        out,
        "  {}: {}={value} ({fate}{finality})",
        setting.origin(),
        setting.key()
    )
}

pub(super) fn is_masked(redactor: &Redactor<'_>, key: &str) -> bool {
    redactor
        .get(key)
        .is_ok_and(|value| value.as_deref() == Some(Redactor::MASK))
}

/// Escapes control characters, so that text stays on its line and cannot steer the terminal.
pub(super) fn one_line(text: &str) -> String {
    text.chars().fold(String::new(), |mut line, character| {
        if character.is_control() {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
        line
    })
}
