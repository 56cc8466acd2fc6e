//! An entry point for `cargo xtask fuzz`.

use super::scout::Scout;
use super::{java_regex, tera};

/// Longer patterns only spend the time in the `regex` crate's compiler.
const LONGEST_PATTERN: usize = 32;

/// A pattern on the first line, and text on the rest. Searching the text as a whole must find the
/// lines that searching each would.
pub fn patterns(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let pattern = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let text = parts.next().unwrap_or_default();
    let _ = tera::parse_count(&pattern);
    if pattern.len() <= LONGEST_PATTERN
        && let Ok(regex) = java_regex::compile(&pattern)
        && let Some(scout) = Scout::new(&regex)
    {
        let matches = |line: &&[u8]| regex.is_match(line);
        let expected = text.split(|&byte| byte == b'\n').filter(matches);
        assert!(scout.candidates(text).filter(matches).eq(expected));
    }
}
