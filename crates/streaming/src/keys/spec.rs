//! The `-k` options that the key-field comparator and partitioner share.

use crate::separator::Separator;

/// A field and a byte within it, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    field: usize,
    /// Zero stands for the field's last byte.
    byte: usize,
}

/// One `-k` option: a stretch of the key, and how to compare it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct KeySpec {
    start: Place,
    /// `None` runs to the end of the key.
    end: Option<Place>,
    pub(super) numeric: bool,
    pub(super) reverse: bool,
}

impl KeySpec {
    const WHOLE_KEY: KeySpec = KeySpec {
        start: Place { field: 1, byte: 1 },
        end: None,
        numeric: false,
        reverse: false,
    };

    /// Reads options such as `-k2,2nr -k1.3`. Bare `-n` and `-r` apply to each key that has no
    /// flag of its own, or to the whole key if there is no `-k`.
    pub(super) fn parse_all(options: &str) -> Result<Vec<KeySpec>, String> {
        let mut global = KeySpec::WHOLE_KEY;
        let mut specs = Vec::new();
        let mut words = options.split_whitespace();
        while let Some(word) = words.next() {
            let understood = match word.strip_prefix("-k") {
                Some("") => words.next().and_then(Self::parse).map(|s| specs.push(s)),
                Some(text) => Self::parse(text).map(|spec| specs.push(spec)),
                None => (word.strip_prefix('-'))
                    .filter(|flags| global.take_flags(flags).is_empty())
                    .map(drop),
            };
            understood.ok_or_else(|| {
                format!(
                    "cannot read `{word}`; the options are -n, -r and \
                     -kFIELD[.BYTE][n][r][,FIELD[.BYTE][n][r]], counted from 1"
                )
            })?;
        }
        for spec in specs.iter_mut().filter(|s| !s.numeric && !s.reverse) {
            (spec.numeric, spec.reverse) = (global.numeric, global.reverse);
        }
        if specs.is_empty() {
            specs.push(global);
        }
        Ok(specs)
    }

    fn parse(text: &str) -> Option<KeySpec> {
        let mut spec = KeySpec::WHOLE_KEY;
        let mut place = |text: &str, default_byte| {
            let text = spec.take_flags(text);
            let (field, byte) = match text.split_once('.') {
                Some((field, byte)) => (field, byte.parse::<u32>().ok()?),
                None => (text, default_byte),
            };
            Some(Place {
                field: field.parse::<u32>().ok()? as usize,
                byte: byte as usize,
            })
        };
        let (start, end) = text.split_once(',').unwrap_or((text, "0"));
        let (start, end) = (place(start, 1)?, place(end, 0)?);
        spec.start = start;
        spec.end = (end.field > 0).then_some(end);
        (start.field > 0 && start.byte > 0).then_some(spec)
    }

    /// Notes the flags at the end of `text` and returns what precedes them.
    fn take_flags<'a>(&mut self, text: &'a str) -> &'a str {
        let rest = text.trim_end_matches(['n', 'r']);
        self.numeric |= text[rest.len()..].contains('n');
        self.reverse |= text[rest.len()..].contains('r');
        rest
    }

    pub(super) fn first_field(&self) -> usize {
        self.start.field
    }

    /// The bytes that this option selects, or `None` if they start past the end of the key.
    /// As in `sort`, a byte offset may run on into later fields.
    #[inline]
    pub(super) fn select<'k>(&self, key: &'k [u8], separator: &Separator) -> Option<&'k [u8]> {
        let mut fields = separator.fields(key);
        let first = fields.nth(self.start.field - 1)?;
        let start = first.start + self.start.byte - 1;
        if start >= key.len() {
            return None;
        }
        let end = self.end.and_then(|end| {
            let last = match end.field.checked_sub(self.start.field) {
                Some(0) => first,
                Some(further) => fields.nth(further - 1)?,
                None => separator.fields(key).nth(end.field - 1)?,
            };
            Some(match end.byte {
                0 => last.end,
                byte => last.start + byte,
            })
        });
        Some(&key[start..end.unwrap_or(key.len()).clamp(start, key.len())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(options: &str, key: &'static str) -> Option<&'static str> {
        let spec = KeySpec::parse_all(options).unwrap()[0];
        let selected = spec.select(key.as_bytes(), &Separator::new("::"))?;
        Some(str::from_utf8(selected).unwrap())
    }

    #[test]
    fn selects_fields_and_bytes() {
        let key = "ab::cde::f";
        assert_eq!(select("-k2,2", key), Some("cde"));
        assert_eq!(select("-k 2", key), Some("cde::f"));
        assert_eq!(select("-k1.2,2.1", key), Some("b::c"));
        assert_eq!(select("-k3,9", key), Some("f"));
        assert_eq!(select("-k2,1", key), Some(""));
        assert_eq!(select("-k4", key), None);
        assert_eq!(select("-k3.2", key), None);
        assert_eq!(select("-n", key), Some(key));
    }

    #[test]
    fn bare_flags_reach_only_keys_without_their_own() {
        let specs = KeySpec::parse_all("-k1,1 -rn -k2r,2").unwrap();
        let flags: Vec<_> = specs.iter().map(|s| (s.numeric, s.reverse)).collect();
        assert_eq!(flags, [(true, true), (false, true)]);
    }

    #[test]
    fn refuses_what_it_cannot_honour() {
        for options in ["-k", "-k0", "-k1.0", "k1,1", "-k1,1f", "-t,", "-k1,2,3"] {
            assert!(KeySpec::parse_all(options).is_err(), "{options}");
        }
    }
}
