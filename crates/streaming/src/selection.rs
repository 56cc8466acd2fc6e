//! Hadoop's `FieldSelectionMapReduce`: a `cut` that builds keys and values.

use std::ops::{Range, RangeInclusive};

use howdah_conf::Configuration;

use crate::error::{Error, Result};
use crate::separator::Separator;
use crate::settings;

/// The highest field that a list may name, since each one that is missing still takes a separator.
const MAX_FIELD: usize = 1_000_000;

/// A list such as `6,5,1-3,8-`. Fields are counted from 0.
#[derive(Default)]
pub(crate) struct FieldList {
    ranges: Vec<RangeInclusive<usize>>,
    /// An open range comes last, wherever it was written.
    rest_from: Option<usize>,
}

impl FieldList {
    fn parse(text: &str) -> Option<FieldList> {
        let number = |text: &str| text.parse().ok().filter(|&field| field <= MAX_FIELD);
        let mut list = FieldList::default();
        for item in text
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
        {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let first = if first.is_empty() { 0 } else { number(first)? };
            match last {
                "" => list.rest_from = Some(first),
                _ => list.ranges.push(first..=number(last)?),
            }
        }
        Some(list)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rest_from.is_none() && self.ranges.iter().all(RangeInclusive::is_empty)
    }

    fn join(&self, line: &[u8], fields: &[Range<usize>], separator: &[u8], out: &mut Vec<u8>) {
        out.clear();
        let rest = self.rest_from.map_or(0..0, |first| first..fields.len());
        for (position, index) in self
            .ranges
            .iter()
            .cloned()
            .flatten()
            .chain(rest)
            .enumerate()
        {
            if position > 0 {
                out.extend_from_slice(separator);
            }
            out.extend_from_slice(&line[fields.get(index).cloned().unwrap_or_default()]);
        }
    }
}

/// Which fields make the key, and which the value.
pub(crate) struct Selection {
    pub(crate) separator: Separator,
    pub(crate) key: FieldList,
    pub(crate) value: FieldList,
}

/// The buffers that [`Selection::apply`] reuses.
#[derive(Default)]
pub(crate) struct Selected {
    fields: Vec<Range<usize>>,
    pub(crate) key: Vec<u8>,
    pub(crate) value: Vec<u8>,
}

impl Selection {
    /// With no key fields, a mapper's value fields become its key.
    pub(crate) fn for_map(conf: &Configuration) -> Result<Selection> {
        let mut selection =
            Selection::read(conf, "mapreduce.fieldsel.map.output.key.value.fields.spec")?;
        if selection.key.is_empty() {
            std::mem::swap(&mut selection.key, &mut selection.value);
        }
        Ok(selection)
    }

    pub(crate) fn for_reduce(conf: &Configuration) -> Result<Selection> {
        Selection::read(
            conf,
            "mapreduce.fieldsel.reduce.output.key.value.fields.spec",
        )
    }

    fn read(conf: &Configuration, setting: &str) -> Result<Selection> {
        let spec = settings::text(conf, setting)?.unwrap_or_else(|| "0-:".to_owned());
        let (key, value) = spec.split_once(':').unwrap_or((&spec, ""));
        let parse = |list| {
            FieldList::parse(list).ok_or_else(|| {
                let problem = format!(
                    "expected KEY:VALUE lists of fields from 0 to {MAX_FIELD}, such as 6,5,1-3:0-"
                );
                Error::setting(setting, &spec, problem)
            })
        };
        Ok(Selection {
            separator: settings::separator(conf, settings::SELECTION_SEPARATOR)?,
            key: parse(key)?,
            value: parse(value)?,
        })
    }

    pub(crate) fn apply(&self, line: &[u8], selected: &mut Selected) {
        let Selected { fields, key, value } = selected;
        fields.clear();
        fields.extend(self.separator.fields(line));
        // Java's `split` drops trailing empty fields, so an open range ends before them.
        while !line.is_empty() && fields.pop_if(|field| field.start == field.end).is_some() {}
        self.key.join(line, fields, self.separator.bytes(), key);
        self.value.join(line, fields, self.separator.bytes(), value);
    }
}
