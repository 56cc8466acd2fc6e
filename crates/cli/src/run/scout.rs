//! Finding the few lines of a block that a pattern may match, without looking at each line alone.

use memchr::{memchr, memrchr};
use regex::bytes::Regex;
use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::syntax;
use regex_automata::{MatchKind, meta};
use regex_syntax::hir::literal::Extractor;

/// Matches many lines at once wherever a pattern matches one of them, and perhaps elsewhere too.
pub(super) struct Scout(meta::Regex);

impl Scout {
    /// There is none if `regex` may insist on the very start or end of its text.
    pub(super) fn new(regex: &Regex) -> Option<Scout> {
        let syntax = syntax::Config::new().utf8(false).multi_line(true);
        let pattern = syntax::parse_with(regex.as_str(), &syntax).ok()?;
        if pattern.properties().look_set().contains_anchor_haystack() {
            return None;
        }
        let mut config = meta::Config::new().utf8_empty(false);
        // The library would look for one byte of a short start if that byte is rare in English.
        // Looking for two is as fast there, and far faster in ids, codes and other languages.
        let starts = Extractor::new().extract(&pattern);
        if let Some(start) = starts.longest_common_prefix()
            && (2..=3).contains(&start.len())
        {
            config = config.prefilter(Prefilter::new(MatchKind::LeftmostFirst, &[start]));
        }
        let built = meta::Builder::new()
            .configure(config)
            .build_from_hir(&pattern);
        built.ok().map(Scout)
    }

    /// The lines of `text` that some match touches.
    pub(super) fn candidates<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = Some(text);
        let stretches = std::iter::from_fn(move || {
            let text = rest?;
            let found = self.0.find(text)?;
            let start = memrchr(b'\n', &text[..found.start()]).map_or(0, |at| at + 1);
            let end = memchr(b'\n', &text[found.end()..]).map_or(text.len(), |at| found.end() + at);
            rest = text.get(end + 1..);
            Some(&text[start..end])
        });
        stretches.flat_map(|stretch| stretch.split(|&byte| byte == b'\n'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::java_regex;

    #[test]
    fn no_line_with_a_match_is_passed_over() {
        let text = b"ab\n\nb a\nc\nxa\nbx\n";
        for pattern in [
            "a", "^b", "a$", "^$", "x*", r"a\s+b", "a[^q]*x", r"\bb", "(?s)c.", "q", "xa|xb",
            "b [a-z]", "(?i)XA", "ab|", "(?:xa)?b",
        ] {
            let regex = java_regex::compile(pattern).unwrap();
            let scout = Scout::new(&regex).unwrap();
            let matches = |line: &&[u8]| regex.is_match(line);
            let expected = text.split(|&byte| byte == b'\n').filter(matches);
            assert!(
                scout.candidates(text).filter(matches).eq(expected),
                "{pattern}"
            );
        }
        for pattern in [r"\Aa", r"a\z", "(?i-m)^a"] {
            assert!(Scout::new(&java_regex::compile(pattern).unwrap()).is_none());
        }
    }
}
