use regex_lite::Regex;

use crate::defaults::Defaults;
use crate::{Configuration, Result, parse};

const SENSITIVE_KEYS: &str = "hadoop.security.sensitive-config-keys";
/// Hadoop's list covers Hadoop's keys; jobs and environment variables have names of their own.
const SECRET_NAME: &str = r"(?i)(password|passwd|passphrase|secret|tokens?|(secret|private|api)[._-]?(access[._-]?)?key)$";
/// A secret inside a value, as in a JDBC URL, a `-cmdenv` list or `scheme://user:password@host`.
const SECRET_IN_VALUE: &str =
    r"(?i)(password|passwd|secret|token|(secret|api)_?(access_?)?key)=|://[^/:@ ]+:[^/@ ]+@";

/// Decides which values must not be shown. Made by [`Configuration::redactor`].
#[derive(Debug)]
pub struct Redactor<'a> {
    conf: &'a Configuration,
    /// `None` for a pattern that does not compile, which hides everything rather than nothing.
    names: Vec<Option<Regex>>,
    values: Option<Regex>,
}

impl Configuration {
    /// A redactor for Hadoop's sensitive keys, those in `hadoop.security.sensitive-config-keys`,
    /// and any other name or value that looks like a password, token or private key.
    pub fn redactor(&self) -> Redactor<'_> {
        let built_in = Defaults::CORE.value(SENSITIVE_KEYS).unwrap_or_default();
        let configured = self.get(SENSITIVE_KEYS).ok().flatten().unwrap_or_default();
        let mut patterns = parse::trimmed_list(&built_in);
        patterns.extend(parse::trimmed_list(&configured));
        patterns.push(SECRET_NAME);
        patterns.retain(|pattern| !pattern.is_empty());
        patterns.sort_unstable();
        patterns.dedup();
        Redactor {
            conf: self,
            names: patterns
                .into_iter()
                .map(|pattern| Regex::new(pattern).ok())
                .collect(),
            values: Regex::new(SECRET_IN_VALUE).ok(),
        }
    }
}

impl Redactor<'_> {
    /// What stands in place of a secret.
    pub const MASK: &'static str = "<redacted>";

    /// `value`, or the mask if it or `key` is secret.
    pub fn mask<'v>(&self, key: &str, value: &'v str) -> &'v str {
        let holds_secret = self
            .values
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(value));
        if holds_secret || self.is_secret(key) {
            Self::MASK
        } else {
            value
        }
    }

    /// As [`Configuration::get`], but masked if the value is secret or is built from one.
    pub fn get(&self, key: &str) -> Result<Option<String>> {
        let Some(raw) = self.conf.get_raw(key) else {
            return Ok(None);
        };
        let mut uses_secret = false;
        let value = self.conf.expand_for(key, raw, &mut |name| {
            let without_default = match name.starts_with("env.") {
                true => name.split([':', '-']).next().unwrap_or(name),
                false => name,
            };
            uses_secret |= self.is_secret(without_default);
        })?;
        Ok(Some(
            if uses_secret {
                Self::MASK
            } else {
                self.mask(key, &value)
            }
            .to_owned(),
        ))
    }

    fn is_secret(&self, key: &str) -> bool {
        let matches = |name: &str| {
            self.names
                .iter()
                .any(|pattern| pattern.as_ref().is_none_or(|regex| regex.is_match(name)))
        };
        matches(parse::trim(key)) || self.conf.replacements(key).into_iter().any(matches)
    }
}
