//! `check`: the settings that do not do what they seem to.

use std::collections::BTreeMap;
use std::io::{self, Write};

use howdah_conf::{Configuration, Error, Origin, Redactor, Setting};
use howdah_job::KnownKeys;

use super::show::{is_masked, one_line};

const NO_JVM: &str = "howdah's tasks run no JVM";
const ONE_BUDGET: &str = "howdah.memory is the one budget for sorting and shuffling";

/// Keys that tune Hadoop's Java tasks and do nothing for howdah's, with the reason.
const IGNORED_KEYS: [(&str, &str); 9] = [
    ("mapred.child.java.opts", NO_JVM),
    ("mapreduce.map.java.opts", NO_JVM),
    ("mapreduce.reduce.java.opts", NO_JVM),
    ("mapreduce.job.jvm.numtasks", NO_JVM),
    ("mapreduce.task.io.sort.mb", ONE_BUDGET),
    ("mapreduce.map.sort.spill.percent", ONE_BUDGET),
    ("mapreduce.reduce.input.buffer.percent", ONE_BUDGET),
    ("mapreduce.reduce.shuffle.input.buffer.percent", ONE_BUDGET),
    ("mapreduce.reduce.shuffle.merge.percent", ONE_BUDGET),
];

/// Prints a line for each finding, in order of file and line. True if there is none.
pub(super) fn report(conf: &Configuration, out: &mut impl Write) -> io::Result<bool> {
    let mut check = Check {
        conf,
        defaults: Configuration::with_defaults(),
        known: KnownKeys::new(),
        redactor: conf.redactor(),
        findings: conf
            .notices()
            .iter()
            .map(|notice| (&notice.origin, notice.message.clone()))
            .collect(),
    };
    check.settings();
    let mut findings = check.findings;
    findings.sort_by_key(|(origin, _)| (origin.name(), origin.line()));
    findings.dedup();
    for (origin, message) in &findings {
        writeln!(out, "{}", one_line(&format!("{origin}: {message}")))?;
    }
    Ok(findings.is_empty())
}

struct Check<'a> {
    conf: &'a Configuration,
    defaults: Configuration,
    known: KnownKeys,
    redactor: Redactor<'a>,
    findings: Vec<(&'a Origin, String)>,
}

impl<'a> Check<'a> {
    fn settings(&mut self) {
        let conf = self.conf;
        let mut latest: BTreeMap<&str, &Setting> = BTreeMap::new();
        for setting in conf.settings().filter(|setting| setting.value().is_some()) {
            let key = conf
                .replacements(setting.key())
                .pop()
                .unwrap_or(setting.key());
            if let Some(earlier) = latest.insert(key, setting) {
                self.replaced(key, earlier, setting);
            }
        }
        for key in latest.into_keys() {
            let Some(origin) = conf.origin(key).filter(|origin| !origin.is_default()) else {
                continue;
            };
            let findings = [
                self.spelling(key),
                self.ignored(key),
                self.value(key),
                self.access_list(key),
            ];
            self.findings.extend(
                findings
                    .into_iter()
                    .flatten()
                    .map(|message| (origin, message)),
            );
        }
    }

    /// A later file is meant to override an earlier one, but a default or the same file is not.
    fn replaced(&mut self, key: &str, earlier: &'a Setting, later: &Setting) {
        let origin = later.origin();
        if earlier.value() == later.value()
            || earlier.origin().is_default()
            || self.conf.is_final(key) && !later.is_final()
        {
            return;
        }
        let message = if origin.is_default() {
            let site_file = origin.name().replace("-default", "-site");
            format!("{key} is overridden by {origin}, which loads later; move it to {site_file}")
        } else if origin.name() == earlier.origin().name() {
            format!("{key} is set again at {origin}, so this value is lost")
        } else {
            return;
        };
        self.findings.push((earlier.origin(), message));
    }

    fn spelling(&self, key: &str) -> Option<String> {
        // A key that other values use as a variable is the site's own.
        let variable = format!("${{{key}}}");
        let is_variable = || self.conf.iter().any(|(_, value)| value.contains(&variable));
        self.known.complaint(key).filter(|_| !is_variable())
    }

    fn ignored(&self, key: &str) -> Option<String> {
        let (_, reason) = IGNORED_KEYS.iter().find(|(ignored, _)| *ignored == key)?;
        Some(format!("{key} is ignored, except by Java jobs: {reason}"))
    }

    fn value(&self, key: &str) -> Option<String> {
        match self.conf.unresolved_variable(key) {
            Err(_) => Some(format!(
                "{key} cannot be expanded: its variables form a cycle or are too many"
            )),
            Ok(Some(_)) if is_masked(&self.redactor, key) => {
                Some(format!("{key} has a variable that is not expanded"))
            }
            Ok(Some(variable)) => Some(format!(
                "{key} is not expanded from ${{{variable}}} on, as that is unset or refers to itself"
            )),
            Ok(None) => self.kind_of_value(key),
        }
    }

    /// A key takes a boolean if its default is one.
    fn kind_of_value(&self, key: &str) -> Option<String> {
        let takes_boolean = matches!(self.defaults.get_raw(key), Some("true" | "false"));
        match self.conf.get_bool(key, false) {
            Err(Error::Invalid {
                value, expected, ..
            }) if takes_boolean => Some(format!("{key} is {value:?}, but must be {expected}")),
            _ => None,
        }
    }

    /// An access list is users, one space, then groups, so `alice, bob` makes bob a group.
    fn access_list(&self, key: &str) -> Option<String> {
        let is_access_list = key.split(['.', '-', '_']).any(|word| word == "acl")
            || key.ends_with(".administrators");
        let value = self
            .redactor
            .get(key)
            .ok()
            .flatten()
            .filter(|_| is_access_list)?;
        let (users, groups) = value.split_once(' ')?;
        (users.ends_with(',') && !groups.trim().is_empty()).then(|| {
            format!(
                "{key} reads {:?} as groups, since it follows a space; list users without spaces",
                groups.trim()
            )
        })
    }
}
