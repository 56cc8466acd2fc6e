//! The environment variables of a command: the task's settings, then `-cmdenv`.

use std::borrow::Cow;
use std::sync::OnceLock;

use howdah_conf::Configuration;

use crate::error::Result;
use crate::settings::VARIABLE_PREFIX;

const TRUNCATE_LIMIT: &str = "stream.jobconf.truncate.limit";
/// Linux starts no program with a longer `NAME=value`, its terminator included.
const MAX_VARIABLE: usize = 128 << 10;
/// Half of what macOS allows for arguments and environment together, and a quarter of Linux's usual.
const MAX_TOTAL: usize = 512 << 10;

/// A name and a value.
type Variable = (String, String);

/// Of two with one name, the later counts.
pub(super) type Variables<'a> = Vec<Cow<'a, Variable>>;

/// Makes the variables for each task of one job.
pub(super) struct Environment {
    job: Configuration,
    truncate_limit: Option<usize>,
    /// Made once, since there are over a thousand and a task may be shorter than making them.
    shared: OnceLock<Shared>,
}

/// The variables for the job's settings.
struct Shared {
    variables: Vec<Variable>,
    left_out: Vec<String>,
}

impl Environment {
    pub(super) fn new(job: &Configuration) -> Result<Environment> {
        Ok(Environment {
            job: job.clone(),
            truncate_limit: usize::try_from(job.get_i32(TRUNCATE_LIMIT, -1)?).ok(),
            shared: OnceLock::new(),
        })
    }

    /// The variables for a task with these settings.
    pub(super) fn variables(&self, task: &Configuration) -> Result<Variables<'_>> {
        let shared = self.shared.get_or_init(|| self.share());
        let may_differ =
            |&(key, raw): &(&str, &str)| raw.contains("${") || self.job.get_raw(key) != Some(raw);
        let mut own = self.convert(task, task.iter().filter(may_differ));
        own.retain(|variable| {
            size(variable) <= MAX_VARIABLE && !shared.left_out.contains(&variable.0)
        });
        own.extend(task.get_prefixed(VARIABLE_PREFIX)?);
        let shared = shared.variables.iter().map(Cow::Borrowed);
        Ok(shared.chain(own.into_iter().map(Cow::Owned)).collect())
    }

    fn share(&self) -> Shared {
        let mut variables = self.convert(&self.job, self.job.iter());
        // Smallest first, so that what is left out is a few huge lists and not what scripts look for.
        variables.sort_by_key(size);
        let mut total = 0;
        let fitting = variables.iter().map(size).take_while(|&size| {
            total += size;
            size <= MAX_VARIABLE && total <= MAX_TOTAL
        });
        let fitting = fitting.count();
        let left_out: Vec<_> = variables.drain(fitting..).map(|(name, _)| name).collect();
        if !left_out.is_empty() {
            let names = left_out.join(", ");
            tracing::warn!("Too large for a command's environment, and left out: {names}");
        }
        variables.sort();
        Shared {
            variables,
            left_out,
        }
    }

    /// Each of the `settings` of `conf`, under its current and its old names.
    fn convert<'a>(
        &self,
        conf: &Configuration,
        settings: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (key, raw) in settings.filter(|(key, _)| !key.starts_with(VARIABLE_PREFIX)) {
            // A setting that cannot be expanded fails whatever reads it, not every command.
            let expanded = raw.contains("${").then(|| conf.get(key).ok().flatten());
            let mut value = expanded.flatten().unwrap_or_else(|| raw.to_owned());
            let limit = self.truncate_limit;
            if let Some((end, _)) = limit.and_then(|limit| value.char_indices().nth(limit)) {
                value.truncate(end);
            }
            let old_names = conf.deprecated_names(key).into_iter();
            variables.extend(old_names.map(|old| (variable_name(old), value.clone())));
            variables.push((variable_name(key), value));
        }
        variables
    }
}

/// The value that a command will see under `name`, if these variables give it one.
pub(super) fn find<'v>(variables: &'v Variables<'_>, name: &str) -> Option<&'v str> {
    let found = variables.iter().rfind(|variable| variable.0 == name)?;
    Some(&found.1)
}

fn size((name, value): &Variable) -> usize {
    name.len() + value.len() + 2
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
        let environment = Environment::new(&conf).unwrap();
        let variables = environment.variables(&conf).unwrap();
        assert_eq!(environment.share().left_out, ["big_4", "too_long"]);
        assert_eq!(find(&variables, "big_4"), None);
        assert_eq!(find(&variables, "mapred_reduce_tasks"), Some("3"));
        assert_eq!(find(&variables, "big_3").map(str::len), Some(120_003));
    }

    #[test]
    fn truncation_counts_characters_and_spares_cmdenv() {
        let mut conf = Configuration::new();
        conf.set(TRUNCATE_LIMIT, 2);
        conf.set("a.b", "éèê");
        conf.set("howdah.streaming.env.WHOLE", "éèê");
        let environment = Environment::new(&conf).unwrap();
        let variables = environment.variables(&conf).unwrap();
        assert_eq!(find(&variables, "a_b"), Some("éè"));
        assert_eq!(find(&variables, "WHOLE"), Some("éèê"));
    }

    #[test]
    fn each_task_sees_its_own_settings() {
        let mut job = Configuration::new();
        job.set("mapreduce.task.partition", "none");
        job.set("my.part", "part ${mapreduce.task.partition}");
        let environment = Environment::new(&job).unwrap();
        for partition in ["0", "1"] {
            let mut task = job.clone();
            task.set("mapreduce.task.partition", partition);
            let variables = environment.variables(&task).unwrap();
            assert_eq!(find(&variables, "mapred_task_partition"), Some(partition));
            let expanded = format!("part {partition}");
            assert_eq!(find(&variables, "my_part"), Some(&*expanded));
        }
    }
}
