//! Cutting a line of a command's output into key and value.

use crate::separator::Separator;

/// The key is the first few fields of a line, and the value is the rest.
#[derive(Clone)]
pub(crate) struct Splitter {
    pub(crate) separator: Separator,
    pub(crate) key_fields: usize,
}

impl Splitter {
    /// A line with too few separators is all key.
    #[inline]
    pub(crate) fn split<'a>(&self, line: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        self.split_front(line, line.len())
    }

    /// Splits the line that is the first `len` bytes of `text`.
    #[inline(always)]
    pub(crate) fn split_front<'a>(&self, text: &'a [u8], len: usize) -> (&'a [u8], &'a [u8]) {
        let (line, width) = (&text[..len], self.separator.bytes().len());
        let mut value = 0;
        for _ in 0..self.key_fields {
            match self.separator.find_within(&text[value..], len - value) {
                Some(at) => value += at + width,
                None => return (line, &[]),
            }
        }
        (&line[..value - width], &line[value..])
    }

    /// Splits a combiner's line as map output. A combiner is fed like a reducer and usually is
    /// one, so the reducer's separator, which is in no map output key then, also ends the key.
    #[inline]
    pub(crate) fn split_combined<'a>(
        &self,
        line: &'a [u8],
        reducers: &Separator,
    ) -> (&'a [u8], &'a [u8]) {
        let (key, value) = self.split(line);
        if *reducers != self.separator {
            return match reducers.find(key) {
                Some(at) => (&line[..at], &line[at + reducers.bytes().len()..]),
                None => (key, value),
            };
        }
        // A key with too few fields was fed with a separator after it, which is not part of it.
        match key.strip_suffix(reducers.bytes()) {
            Some(short) if key.len() == line.len() => (short, value),
            _ => (key, value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_combiner_that_echoes_its_input_changes_no_record() {
        let tab = Separator::new("\t");
        for (separator, lines) in [
            ("\t", ["k\ta\t1\t2", "k\t\t1", "solo", "k\ta", ""]),
            (".", ["k.a.1.2", "k..1", "solo", "k.a.x\ty", ""]),
        ] {
            let separator = Separator::new(separator);
            let splitter = Splitter {
                separator,
                key_fields: 2,
            };
            for line in lines {
                let (key, value) = splitter.split(line.as_bytes());
                let fed = [key, b"\t", value].concat();
                assert_eq!(
                    splitter.split_combined(&fed, &tab),
                    (key, value),
                    "{line:?}"
                );
            }
        }
    }
}
