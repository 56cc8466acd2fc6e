use std::sync::LazyLock;

use regex_lite::Regex;

use crate::defaults::Defaults;
use crate::{Configuration, Result, parse};

const SENSITIVE_KEYS: &str = "hadoop.security.sensitive-config-keys";
/// Hadoop's list covers Hadoop's keys; jobs and environment variables have names of their own.
const SECRET_NAME: &str = r"(?i)(password|passwd|passphrase|secret|tokens?|(secret|private|api|encryption)[._-]?(access[._-]?)?key)$";
/// A secret inside a value, as in a JDBC URL, a `-cmdenv` list or `scheme://user:password@host`.
const SECRET_IN_VALUE: &str =
    r"(?i)(password|passwd|secret|token|(secret|api)_?(access_?)?key)=|://[^/:@ ]+:[^/@ ]+@";

/// Compiled once, since every error about a value needs them.
static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    let listed = Defaults::CORE.value(SENSITIVE_KEYS).unwrap_or_default();
    let names = [&parse::trimmed_list(&listed)[..], &[SECRET_NAME]]
        .concat()
        .join("|");
    let [names, values] = [&names, SECRET_IN_VALUE]
        .map(|pattern| Regex::new(pattern).expect("the built-in patterns are valid"));
    BuiltIn { names, values }
});

struct BuiltIn {
    names: Regex,
    values: Regex,
}

/// Decides which values must not be shown. Made by [`Configuration::redactor`].
#[derive(Debug)]
pub struct Redactor<'a> {
    conf: &'a Configuration,
    /// The site's own patterns. `None` is one that does not compile, which hides everything rather
    /// than nothing.
    names: Vec<Option<Regex>>,
}

impl Configuration {
    /// A redactor for Hadoop's sensitive keys, those in `hadoop.security.sensitive-config-keys`,
    /// and any other name or value that looks like a password, token or private key.
    pub fn redactor(&self) -> Redactor<'_> {
        let is_configured = !self.is_default(SENSITIVE_KEYS);
        let configured = self
            .get(SENSITIVE_KEYS)
            .ok()
            .flatten()
            .filter(|_| is_configured);
        let patterns = parse::trimmed_list(configured.as_deref().unwrap_or_default());
        let patterns = patterns.into_iter().filter(|pattern| !pattern.is_empty());
        Redactor {
            conf: self,
            names: patterns.map(|pattern| Regex::new(pattern).ok()).collect(),
        }
    }
}

impl Redactor<'_> {
    /// What stands in place of a secret.
    pub const MASK: &'static str = "<redacted>";

    /// `value`, or the mask if it or `key` is secret.
    pub fn mask<'v>(&self, key: &str, value: &'v str) -> &'v str {
        if BUILT_IN.values.is_match(value) || self.is_secret(key) {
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
            BUILT_IN.names.is_match(name)
                || self
                    .names
                    .iter()
                    .any(|pattern| pattern.as_ref().is_none_or(|regex| regex.is_match(name)))
        };
        matches(parse::trim(key)) || self.conf.replacements(key).into_iter().any(matches)
    }
}
