//! The keys and values of Hadoop 3.5.0's `*-default.xml`.

use std::borrow::Cow;
use std::sync::Arc;

use crate::setting::Text;
use crate::{Origin, Setting};

/// One default resource. A row is `key<TAB>value`, then `<TAB>final` if it is.
#[derive(Clone, Copy)]
pub(crate) struct Defaults {
    pub(crate) name: &'static str,
    rows: &'static str,
}

impl Defaults {
    pub(crate) const CORE: Self = Self {
        name: "core-default.xml",
        rows: include_str!("../data/core-default.tsv"),
    };
    pub(crate) const MAPRED: Self = Self {
        name: "mapred-default.xml",
        rows: include_str!("../data/mapred-default.tsv"),
    };
    pub(crate) const YARN: Self = Self {
        name: "yarn-default.xml",
        rows: include_str!("../data/yarn-default.tsv"),
    };

    pub(crate) fn settings(self) -> Vec<Arc<Setting>> {
        let origin = Origin {
            built_in: true,
            ..Origin::named(self.name)
        };
        self.rows()
            .map(|(key, value, is_final)| {
                let setting = Setting::new(key.into(), Some(value), origin.clone());
                Arc::new(Setting {
                    is_final,
                    ..setting
                })
            })
            .collect()
    }

    pub(crate) fn value(self, key: &str) -> Option<Text> {
        self.rows().find(|row| row.0 == key).map(|row| row.1)
    }

    fn rows(self) -> impl Iterator<Item = (&'static str, Text, bool)> {
        self.rows.lines().filter_map(|row| {
            let (key, value) = row.split_once('\t')?;
            let final_value = value.strip_suffix("\tfinal");
            Some((
                key,
                unescape(final_value.unwrap_or(value)),
                final_value.is_some(),
            ))
        })
    }
}

fn unescape(value: &'static str) -> Text {
    if !value.contains('\\') {
        return Cow::Borrowed(value);
    }
    let pieces: Vec<_> = value
        .split(r"\\")
        .map(|piece| piece.replace(r"\n", "\n"))
        .collect();
    Cow::Owned(pieces.join(r"\"))
}
