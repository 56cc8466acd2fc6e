//! Hadoop's `KeyFieldBasedComparator`, as a key that sorts by its bytes.

use howdah_writable::field;

use super::{KeyFields, number};
use crate::error::{Error, Result};

/// A field that the key lacks sorts before every other, even an empty one.
const MISSING: u8 = 0;
const PRESENT: u8 = 1;

impl KeyFields {
    /// Appends the sort key: each chosen field, then `key` itself, then where `key` starts.
    /// Keys that tie on every field thus stay apart, and equal keys stay together.
    #[inline]
    pub(crate) fn write_sort_key(&self, key: &[u8], out: &mut Vec<u8>) {
        let origin = out.len();
        for spec in &self.specs {
            let start = out.len();
            match spec.select(key, &self.separator) {
                None => out.push(MISSING),
                Some(text) if spec.numeric => number::write(text, out),
                Some(text) => {
                    out.push(PRESENT);
                    field::write_bytes(text, out);
                }
            }
            if spec.reverse {
                field::invert(&mut out[start..]);
            }
        }
        let offset = (out.len() - origin) as u32;
        out.extend_from_slice(key);
        out.extend_from_slice(&offset.to_be_bytes());
    }
}

/// The key from which a sort key was made.
#[inline]
pub(crate) fn original_key(sort_key: &[u8]) -> Result<&[u8]> {
    sort_key
        .split_last_chunk()
        .and_then(|(rest, offset)| rest.get(u32::from_be_bytes(*offset) as usize..))
        .ok_or_else(|| Error::Record("a sort key is damaged".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::spec::KeySpec;
    use crate::separator::Separator;

    fn assert_ascending(options: &str, keys: &[&str]) {
        let fields = KeyFields {
            specs: KeySpec::parse_all(options).unwrap(),
            separator: Separator::new(","),
        };
        let sort_key = |key: &&str| {
            let mut out = Vec::new();
            fields.write_sort_key(key.as_bytes(), &mut out);
            assert_eq!(original_key(&out).unwrap(), key.as_bytes());
            out
        };
        assert!(
            keys.iter().map(sort_key).is_sorted_by(|a, b| a < b),
            "{options}"
        );
    }

    #[test]
    fn a_field_ends_before_any_longer_one() {
        assert_ascending("-k1,1 -k2,2", &["a,z", "a\0,b", "a\u{1},a", "ab,a"]);
        assert_ascending("-k1,1r -k2,2", &["ab,a", "a\0,b", "a,a", "a,z"]);
    }

    #[test]
    fn a_missing_field_is_least() {
        assert_ascending("-k2,2n", &["z", "y,-5", "x,,1", "w,5"]);
        assert_ascending("-k2,2r", &["w,b", "x,a", "y,,1", "z"]);
    }
}
