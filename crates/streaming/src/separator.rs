//! Field separators, and the way people type them.

use std::ops::Range;

use memchr::memmem;

/// The bytes between two fields. An empty separator is never found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Separator(Box<[u8]>);

impl Separator {
    pub(crate) fn new(text: &str) -> Separator {
        Separator(text.as_bytes().into())
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline]
    pub(crate) fn find(&self, text: &[u8]) -> Option<usize> {
        self.find_within(text, text.len())
    }

    /// Looks in the first `len` bytes of `text`. It is faster if more bytes follow them.
    #[inline(always)]
    pub(crate) fn find_within(&self, text: &[u8], len: usize) -> Option<usize> {
        match *self.0 {
            [] => None,
            [byte] => find_byte(byte, text, len),
            _ => memmem::find(&text[..len], &self.0),
        }
    }

    /// Where each field of `text` lies. There is always at least one.
    #[inline]
    pub(crate) fn fields<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next?;
            let end = self.find(&text[start..]).map(|at| start + at);
            next = end.map(|end| end + self.0.len());
            Some(start..end.unwrap_or(text.len()))
        })
    }
}

/// Where `byte` first is among the first `len` bytes of `text`.
///
/// Most fields and many lines are shorter than a call to `memchr` is worth, so the first 16 bytes
/// are tested here, as one number.
#[inline(always)]
pub(crate) fn find_byte(byte: u8, text: &[u8], len: usize) -> Option<usize> {
    const ONES: u128 = u128::from_ne_bytes([1; 16]);
    let Some(head) = text.first_chunk::<16>() else {
        return text[..len].iter().position(|&found| found == byte);
    };
    let zero_if_found = u128::from_le_bytes(*head) ^ u128::from_ne_bytes([byte; 16]);
    match zero_if_found.wrapping_sub(ONES) & !zero_if_found & (ONES << 7) {
        0 => memchr::memchr(byte, text.get(head.len()..len)?).map(|at| head.len() + at),
        hits => Some(hits.trailing_zeros() as usize / 8).filter(|&at| at < len),
    }
}

/// The character meant by a separator typed as `\t`, `\001`, `\x01` or `\u0001`.
pub(crate) fn unescape(typed: &str) -> Option<char> {
    let escape = typed.strip_prefix('\\')?;
    let (digits, radix) = match escape.as_bytes() {
        b"t" => return Some('\t'),
        [b'x', _, _] | [b'u', _, _, _, _] => (&escape[1..], 16),
        [b'0', _, _] => (escape, 8),
        _ => return None,
    };
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_include_empty_ones() {
        let fields = |separator, text: &str| -> Vec<_> {
            Separator::new(separator).fields(text.as_bytes()).collect()
        };
        assert_eq!(fields("::", "a::::b::"), [0..1, 3..3, 5..6, 8..8]);
        assert_eq!(fields(",", ","), [0..0, 1..1]);
        assert_eq!(fields("", "a,b").len(), 1);
    }

    #[test]
    fn a_byte_is_found_where_a_plain_search_finds_it() {
        for (byte, other) in [(b'\t', b'\x08'), (0, 1), (0x80, 0), (0xff, 0x7f)] {
            for (size, at) in (0..40).flat_map(|size| (0..=size).map(move |at| (size, at))) {
                let mut text = vec![other; size];
                text[at..].iter_mut().step_by(3).for_each(|b| *b = byte);
                for len in 0..=size {
                    assert_eq!(find_byte(byte, &text, len), (at < len).then_some(at));
                }
            }
        }
    }

    #[test]
    fn only_a_whole_escape_is_read() {
        for typed in [r"\001", r"\x01", r"\u0001"] {
            assert_eq!(unescape(typed), Some('\u{1}'));
        }
        assert_eq!(unescape(r"\t"), Some('\t'));
        for literal in [r"\", "t", r"\tt", r"\xzz", r"a\t"] {
            assert_eq!(unescape(literal), None);
        }
    }
}
