//! `${variable}` expansion, step for step as Hadoop's `substituteVars`.

use std::ops::Range;

use crate::{Configuration, Error, Origin, Result, limits};

impl Configuration {
    /// A key's value with its variables expanded.
    ///
    /// `${name}` is a system property or else another key; `${env.NAME}`, `${env.NAME:-default}`
    /// and `${env.NAME-default}` are environment variables. As in Hadoop, expansion stops at the
    /// first variable that has no value, and a value that refers to itself is left as it is.
    pub fn get(&self, key: &str) -> Result<Option<String>> {
        self.get_raw(key)
            .map(|raw| self.expand_for(key, raw, &mut |_| ()))
            .transpose()
    }

    /// A key's value, or else `default`, with variables expanded in either.
    pub fn get_or(&self, key: &str, default: &str) -> Result<String> {
        self.expand_for(key, self.get_raw(key).unwrap_or(default), &mut |_| ())
    }

    /// The variable at which the expansion of a key's value stops short, if any.
    pub fn unresolved_variable(&self, key: &str) -> Result<Option<String>> {
        let expanded = self.get(key)?.unwrap_or_default();
        Ok(first_variable(&expanded).map(|name| expanded[name].to_owned()))
    }

    /// Expands `text`, the value of `key`, telling `on_variable` each name that it substitutes.
    pub(crate) fn expand_for(
        &self,
        key: &str,
        text: &str,
        on_variable: &mut dyn FnMut(&str),
    ) -> Result<String> {
        let mut expanded = text.to_owned();
        for _ in 0..=limits::SUBSTITUTIONS {
            let Some(name) = first_variable(&expanded) else {
                return Ok(expanded);
            };
            let reference = name.start - "${".len()..name.end + "}".len();
            let name = &expanded[name];
            let Some(value) = self.variable(name) else {
                return Ok(expanded);
            };
            if value.contains(&expanded[reference.clone()]) {
                return Ok(text.to_owned());
            }
            on_variable(name);
            expanded = [
                &expanded[..reference.start],
                value,
                &expanded[reference.end..],
            ]
            .concat();
        }
        Err(Error::Substitution {
            key: key.to_owned(),
            origin: self.origin_to_blame(key),
        })
    }

    /// Where a user would mend a value: for one that came through a `job.xml`, its first source.
    pub(crate) fn origin_to_blame(&self, key: &str) -> Origin {
        let Some(setting) = self.setting(key) else {
            return Origin::named("its default");
        };
        let first_source = setting.earlier_sources.first();
        first_source.map_or_else(
            || setting.origin.clone(),
            |source| Origin::named(source.clone()),
        )
    }

    fn variable<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        let environment = (!self.is_restricted()).then(|| self.environment());
        let var = |name| environment?.var(name);
        let outside = match name.strip_prefix("env.").filter(|rest| !rest.is_empty()) {
            None => environment.and_then(|environment| environment.property(name)),
            Some(rest) => match rest.split_once('-') {
                None => var(rest),
                Some((name, default)) => match name.strip_suffix(':') {
                    Some(name) => var(name)
                        .filter(|value| !value.is_empty())
                        .or(Some(default)),
                    None => var(name).or(Some(default)),
                },
            },
        };
        outside.or_else(|| self.get_raw(name))
    }
}

/// The name in the first `${name}` that holds no space or `$`, which makes it the innermost.
fn first_variable(text: &str) -> Option<Range<usize>> {
    let mut from = 0;
    loop {
        let start = from + text[from..].find("${")? + "${".len();
        let end = start + text[start..].find(['}', ' ', '$'])?;
        if end > start && text[end..].starts_with('}') {
            return Some(start..end);
        }
        from = end;
    }
}
