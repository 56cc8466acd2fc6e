//! Typed getters. Each expands variables, then reads the text as Hadoop's getter does.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use crate::{Configuration, Error, IntegerRanges, Result, StorageUnit, TimeUnit, parse};

pub(crate) const BOOLEAN: &str = "true or false";
pub(crate) const NUMBER: &str = "a number";
const SIZE: &str = "a whole number of bytes with an optional k, m, g, t, p or e, such as 64m";
const TIME: &str = "a whole number with an optional ns, us, ms, s, m, h or d, such as 30s";

macro_rules! integer_getters {
    ($($(#[$doc:meta])* $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, key: &str, default: $type) -> Result<$type> {
            let expected = format_args!("a whole number from {} to {}", <$type>::MIN, <$type>::MAX);
            Ok(self.get_with(key, expected, parse::integer)?.unwrap_or(default))
        }
    )*};
}

impl Configuration {
    /// The error for a value that its reader cannot accept. It names the key, the value (unless
    /// secret) and its origin, and ends "but must be `expected`".
    pub fn invalid(&self, key: &str, expected: impl Display) -> Error {
        match self.redactor().get(key) {
            Ok(Some(value)) => Error::Invalid {
                key: self
                    .setting(key)
                    .map_or(key, |setting| setting.key())
                    .to_owned(),
                value,
                origin: self.origin_to_blame(key),
                expected: expected.to_string(),
            },
            Ok(None) => Error::Missing {
                key: key.to_owned(),
            },
            Err(error) => error,
        }
    }

    /// A value read by `parse`, whose `None` becomes an [`invalid`](Self::invalid) error.
    pub fn get_with<T>(
        &self,
        key: &str,
        expected: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.get(key)? else {
            return Ok(None);
        };
        parse(&text)
            .map(Some)
            .ok_or_else(|| self.invalid(key, expected))
    }

    /// A value that must be set.
    pub fn require(&self, key: &str) -> Result<String> {
        self.get(key)?.ok_or_else(|| Error::Missing {
            key: key.to_owned(),
        })
    }

    /// A value without the white space around it.
    pub fn get_trimmed(&self, key: &str) -> Result<Option<String>> {
        Ok(self.get(key)?.map(|text| parse::trim(&text).to_owned()))
    }

    /// A trimmed value read by its type's `FromStr`: an enum, an address, a regular expression.
    pub fn get_parsed<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        let invalid = |error| self.invalid(key, format_args!("valid: {error}"));
        self.get_trimmed(key)?
            .map(|text| text.parse().map_err(invalid))
            .transpose()
    }

    /// `true` or `false` in any case; `default` if unset or blank. Any other word is an error,
    /// where Hadoop would take the default.
    pub fn get_bool(&self, key: &str, default: bool) -> Result<bool> {
        let read = |text: &str| match parse::trim(text) {
            "" => Some(default),
            word => parse::boolean(word),
        };
        Ok(self.get_with(key, BOOLEAN, read)?.unwrap_or(default))
    }

    integer_getters! {
        /// `getInt`: decimal, or hexadecimal after `0x`.
        get_i32: i32;
        /// `getLong`: decimal, or hexadecimal after `0x`.
        get_i64: i64;
        /// As [`get_i32`](Self::get_i32), for a number that cannot be negative.
        get_u32: u32;
        /// As [`get_i64`](Self::get_i64), for a number that cannot be negative.
        get_u64: u64;
        /// As [`get_i64`](Self::get_i64), for a count or length in memory.
        get_usize: usize;
    }

    /// `getFloat`, in Java's syntax.
    pub fn get_f32(&self, key: &str, default: f32) -> Result<f32> {
        Ok(self.get_with(key, NUMBER, parse::float)?.unwrap_or(default))
    }

    /// `getDouble`, in Java's syntax.
    pub fn get_f64(&self, key: &str, default: f64) -> Result<f64> {
        Ok(self.get_with(key, NUMBER, parse::float)?.unwrap_or(default))
    }

    /// A size such as `4096`, `64m` or `2G`, which cannot be negative.
    pub fn get_bytes(&self, key: &str, default: u64) -> Result<u64> {
        let read = |text: &str| parse::bytes(text)?.try_into().ok();
        Ok(self.get_with(key, SIZE, read)?.unwrap_or(default))
    }

    /// `getLongBytes`: as [`get_bytes`](Self::get_bytes), for keys where `-1` has a meaning.
    pub fn get_signed_bytes(&self, key: &str, default: i64) -> Result<i64> {
        Ok(self.get_with(key, SIZE, parse::bytes)?.unwrap_or(default))
    }

    /// `getStorageSize`: a size such as `1.5GB`, as a number of `unit`s. `None` if unset or blank.
    pub fn get_storage_size(&self, key: &str, unit: StorageUnit) -> Result<Option<f64>> {
        let read = |text: &str| match text.trim() {
            "" => Some(None),
            _ => unit.parse_size(text).map(Some),
        };
        Ok(self
            .get_with(key, "a number and a unit, such as 1.5GB", read)?
            .flatten())
    }

    /// A time such as `30s` or `5m`, which cannot be negative. A bare number counts `unit`s.
    pub fn get_duration(&self, key: &str, default: Duration, unit: TimeUnit) -> Result<Duration> {
        Ok(self
            .get_with(key, TIME, |text| unit.parse_duration(text))?
            .unwrap_or(default))
    }

    /// `getTimeDuration`: a time as a whole number of `unit`s, which may be negative.
    pub fn get_time(&self, key: &str, default: i64, unit: TimeUnit) -> Result<i64> {
        Ok(self
            .get_with(key, TIME, |text| unit.parse_count(text))?
            .unwrap_or(default))
    }

    /// `getTimeDurations`: a list of times.
    pub fn get_durations(&self, key: &str, unit: TimeUnit) -> Result<Vec<Duration>> {
        self.get_list(key, TIME, |item| unit.parse_duration(item))
    }

    /// `getInts`: a list of decimal numbers.
    pub fn get_i32s(&self, key: &str) -> Result<Vec<i32>> {
        self.get_list(key, "a whole number", parse::decimal)
    }

    /// `getStrings`: the items between commas, untrimmed, without empty ones.
    pub fn get_strings(&self, key: &str) -> Result<Vec<String>> {
        let text = self.get(key)?.unwrap_or_default();
        Ok(text
            .split(',')
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect())
    }

    /// `getTrimmedStrings`: the trimmed items between commas or newlines.
    pub fn get_trimmed_strings(&self, key: &str) -> Result<Vec<String>> {
        self.get_list(key, "text", |item| Some(item.to_owned()))
    }

    /// `getTrimmedStringCollection`: the trimmed items, without empty or repeated ones.
    pub fn get_unique_strings(&self, key: &str) -> Result<Vec<String>> {
        let mut items = self.get_trimmed_strings(key)?;
        let mut seen = HashSet::new();
        items.retain(|item| !item.is_empty() && seen.insert(item.clone()));
        Ok(items)
    }

    /// `getRange`: numbers and ranges such as `0-2,5,10-`.
    pub fn get_ranges(&self, key: &str) -> Result<Option<IntegerRanges>> {
        self.get_with(
            key,
            "numbers and ranges, such as 0-2,5,10-",
            IntegerRanges::parse,
        )
    }

    /// `getSocketAddr`: the host and port of `host`, `host:port` or `scheme://host:port/path`.
    /// The name is not resolved.
    pub fn get_address(&self, key: &str, default_port: u16) -> Result<Option<(String, u16)>> {
        self.get_with(key, "a host or host:port", |text| {
            let text = parse::trim(text);
            let authority = text
                .split_once("://")
                .map_or(text, |(_, rest)| rest)
                .split('/')
                .next()?;
            let (host, port) = match authority
                .rsplit_once(':')
                .filter(|_| !authority.ends_with(']'))
            {
                Some((host, port)) => (host, port.parse().ok()?),
                None => (authority, default_port),
            };
            let bracketed = host
                .strip_prefix('[')
                .and_then(|host| host.strip_suffix(']'));
            let is_name = !host.is_empty() && !host.contains([' ', ':', '$', '[', ']']);
            Some((bracketed.or(is_name.then_some(host))?.to_owned(), port))
        })
    }

    /// `getPropsWithPrefix`: the expanded values under `prefix`, by the rest of their keys.
    pub fn get_prefixed(&self, prefix: &str) -> Result<BTreeMap<String, String>> {
        let values = self.get_matching(|key| key.starts_with(prefix))?;
        Ok(values
            .into_iter()
            .map(|(key, value)| (key[prefix.len()..].to_owned(), value))
            .collect())
    }

    /// The expanded values of the keys that `keep` accepts. With a regular expression's
    /// `is_match`, this is `getValByRegex`.
    pub fn get_matching(
        &self,
        mut keep: impl FnMut(&str) -> bool,
    ) -> Result<BTreeMap<String, String>> {
        self.iter()
            .filter(|(key, _)| keep(key))
            .map(|(key, raw)| Ok((key.to_owned(), self.expand_for(key, raw, &mut |_| ())?)))
            .collect()
    }

    fn get_list<T>(
        &self,
        key: &str,
        item: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Vec<T>> {
        let read = |text: &str| parse::trimmed_list(text).into_iter().map(parse).collect();
        let expected = format_args!("a comma-separated list, each item {item}");
        Ok(self.get_with(key, expected, read)?.unwrap_or_default())
    }
}
