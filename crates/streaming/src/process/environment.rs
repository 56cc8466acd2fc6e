//! The environment variables of a command: the task's settings, then `-cmdenv`.

use std::collections::BTreeMap;

use howdah_conf::Configuration;

use crate::error::Result;
use crate::settings::VARIABLE_PREFIX;

const TRUNCATE_LIMIT: &str = "stream.jobconf.truncate.limit";
/// Linux starts no program with a longer `NAME=value`, its terminator included.
const MAX_VARIABLE: usize = 128 << 10;
/// Half of what macOS allows for arguments and environment together, and a quarter of Linux's usual.
const MAX_TOTAL: usize = 512 << 10;

pub(super) type Variables = BTreeMap<String, String>;

/// The variables for a task with these settings, and the names of those that could not be passed.
pub(super) fn variables(conf: &Configuration) -> Result<(Variables, Vec<String>)> {
    let truncate_limit = usize::try_from(conf.get_i32(TRUNCATE_LIMIT, -1)?).ok();
    let mut settings = Vec::new();
    for (key, raw) in conf
        .iter()
        .filter(|(key, _)| !key.starts_with(VARIABLE_PREFIX))
    {
        // A setting that cannot be expanded fails whatever reads it, not every command.
        let expanded = raw
            .contains("${")
            .then(|| conf.get(key).ok().flatten())
            .flatten();
        let mut value = expanded.unwrap_or_else(|| raw.to_owned());
        if let Some((end, _)) = truncate_limit.and_then(|limit| value.char_indices().nth(limit)) {
            value.truncate(end);
        }
        settings.extend(
            conf.deprecated_names(key)
                .into_iter()
                .map(|old| (variable_name(old), value.clone())),
        );
        settings.push((variable_name(key), value));
    }

    // Smallest first, so that what is left out is a few huge lists and not what scripts look for.
    let size = |(name, value): &(String, String)| name.len() + value.len() + 2;
    settings.sort_by_key(size);
    let mut total = 0;
    let fitting = settings.iter().map(size).take_while(|&size| {
        total += size;
        size <= MAX_VARIABLE && total <= MAX_TOTAL
    });
    let left_out = settings
        .drain(fitting.count()..)
        .map(|(name, _)| name)
        .collect();

    let mut variables = Variables::from_iter(settings);
    variables.extend(conf.get_prefixed(VARIABLE_PREFIX)?);
    Ok((variables, left_out))
}

fn variable_name(key: &str) -> String {
    key.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_settings_are_left_out_and_named() {
        let mut conf = Configuration::new();
        conf.set("mapreduce.job.reduces", 3);
        conf.set("too.long", "x".repeat(MAX_VARIABLE));
        for n in 0..5 {
            conf.set(&format!("big.{n}"), "x".repeat(120_000 + n));
        }
        let (variables, left_out) = variables(&conf).unwrap();
        assert_eq!(left_out, ["big_4", "too_long"]);
        assert_eq!(variables["mapred_reduce_tasks"], "3");
        assert_eq!(variables["big_3"].len(), 120_003);
    }

    #[test]
    fn truncation_counts_characters_and_spares_cmdenv() {
        let mut conf = Configuration::new();
        conf.set(TRUNCATE_LIMIT, 2);
        conf.set("a.b", "éèê");
        conf.set("howdah.streaming.env.WHOLE", "éèê");
        let (variables, _) = variables(&conf).unwrap();
        assert_eq!((&*variables["a_b"], &*variables["WHOLE"]), ("éè", "éèê"));
    }
}
