//! Sorting and partitioning by parts of the key.

mod number;
mod order;
mod partition;
mod spec;

use howdah_conf::Configuration;

pub(crate) use order::original_key;
pub(crate) use partition::Partitioner;
use spec::KeySpec;

use crate::error::{Error, Result};
use crate::protocol::Splitter;
use crate::separator::Separator;
use crate::{classes, settings};

const COMPARATOR_OPTIONS: &str = "mapreduce.partition.keycomparator.options";

/// The parts of a key that `-k` options choose.
pub(crate) struct KeyFields {
    specs: Vec<KeySpec>,
    separator: Separator,
}

impl KeyFields {
    /// The fields that the job sorts by, or `None` for plain byte order.
    /// `splitter` is the one that makes the keys, if they come from lines.
    pub(crate) fn for_sorting(
        conf: &Configuration,
        splitter: Option<&Splitter>,
    ) -> Result<Option<KeyFields>> {
        // A command sees lines and no groups, so a grouping comparator changes nothing.
        classes::configured(
            conf,
            "mapreduce.job.output.group.comparator.class",
            classes::COMPARATORS,
        )?;
        let class = classes::configured(
            conf,
            "mapreduce.job.output.key.comparator.class",
            classes::COMPARATORS,
        )?;
        match (class, settings::text(conf, COMPARATOR_OPTIONS)?) {
            (Some(classes::Comparator::Bytes), _) | (_, None) => Ok(None),
            (_, Some(options)) => {
                KeyFields::parse(conf, COMPARATOR_OPTIONS, &options, splitter).map(Some)
            }
        }
    }

    fn parse(
        conf: &Configuration,
        setting: &str,
        options: &str,
        splitter: Option<&Splitter>,
    ) -> Result<KeyFields> {
        let refuse = |problem| Error::setting(setting, options, problem);
        let specs = KeySpec::parse_all(options).map_err(refuse)?;
        let separator = settings::separator(conf, settings::KEY_FIELD_SEPARATOR)?;
        let needed = specs.iter().map(KeySpec::first_field).max().unwrap_or(1);
        if let Some(splitter) =
            splitter.filter(|s| s.separator == separator && s.key_fields < needed)
        {
            return Err(refuse(format!(
                "field {needed} is outside the key, which ends after field {}; set {}={needed}",
                splitter.key_fields,
                settings::MAP.key_fields,
            )));
        }
        Ok(KeyFields { specs, separator })
    }
}
