//! Hadoop's `Counters` as a Writable. Its own groups go by ordinal, and all others by name.

use std::collections::BTreeMap;

use howdah_job::{Counter, Counters, FileSystemCounter, JobCounter, TaskCounter};
use howdah_task::Result;

use super::wire::{Reader, Writer};

const VERSION: i64 = 1;
const FRAMEWORK_GROUP: i64 = 0;
const FILE_SYSTEM_GROUP: i64 = 1;

pub(super) fn write(out: &mut Writer, counters: &Counters) {
    let (mut task, mut job) = (Vec::new(), Vec::new());
    let mut by_scheme = BTreeMap::<&str, Vec<_>>::new();
    let mut named = BTreeMap::<&str, Vec<_>>::new();
    // A name that one of Hadoop's own groups lacks has no form on the wire.
    for (group, name, value) in counters.iter() {
        match group {
            TaskCounter::GROUP => task.extend(by_ordinal(TaskCounter::ALL, name, value)),
            JobCounter::GROUP => job.extend(by_ordinal(JobCounter::ALL, name, value)),
            FileSystemCounter::GROUP => {
                if let Some((scheme, name)) = name.split_once('_') {
                    let counter = by_ordinal(FileSystemCounter::ALL, name, value);
                    by_scheme.entry(scheme).or_default().extend(counter);
                }
            }
            _ => named.entry(group).or_default().push((name, value)),
        }
    }

    out.vint(VERSION).vint(if job.is_empty() { 2 } else { 3 });
    write_ordinals(out.vint(FRAMEWORK_GROUP).vint(0), &task);
    if !job.is_empty() {
        write_ordinals(out.vint(FRAMEWORK_GROUP).vint(1), &job);
    }
    out.vint(FILE_SYSTEM_GROUP).vint(by_scheme.len() as i64);
    for (scheme, values) in by_scheme {
        write_ordinals(out.long_string(scheme), &values);
    }
    out.vint(named.len() as i64);
    for (group, values) in named {
        out.text(group)
            .text(Counters::group_label(group))
            .vint(values.len() as i64);
        for (name, value) in values {
            out.text(name)
                .bool(true)
                .text(&Counters::label(group, name))
                .vint(value);
        }
    }
}

fn by_ordinal(all: &[impl Counter], name: &str, value: i64) -> Option<(usize, i64)> {
    Some((
        all.iter().position(|counter| counter.name() == name)?,
        value,
    ))
}

fn write_ordinals(out: &mut Writer, values: &[(usize, i64)]) {
    out.vint(values.len() as i64);
    for &(ordinal, value) in values {
        out.vint(ordinal as i64).vint(value);
    }
}

/// Passes over counters, which have no length to skip by.
pub(super) fn skip(input: &mut Reader) -> Result {
    if input.vint()? != VERSION {
        return Err("its counters are of an unknown version".into());
    }
    for _ in 0..input.vint()? {
        let (kind, id_or_schemes) = (input.vint()?, input.vint()?);
        if kind == FRAMEWORK_GROUP {
            skip_ordinals(input)?;
            continue;
        }
        for _ in 0..id_or_schemes {
            input.long_string()?;
            skip_ordinals(input)?;
        }
    }
    for _ in 0..input.vint()? {
        let (_name, _label) = (input.text()?, input.text()?);
        for _ in 0..input.vint()? {
            let (_name, has_label) = (input.text()?, input.bool()?);
            if has_label {
                input.text()?;
            }
            input.vint()?;
        }
    }
    Ok(())
}

fn skip_ordinals(input: &mut Reader) -> Result {
    for _ in 0..input.vint()? {
        let (_ordinal, _value) = (input.vint()?, input.vint()?);
    }
    Ok(())
}
