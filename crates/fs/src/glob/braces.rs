//! Turning braces that hold a slash into separate patterns, so that the rest can be matched name by name.

use super::Malformed;

const MAX_ALTERNATIVES: usize = 100_000;

pub(super) fn expand(pattern: &[u8]) -> Result<Vec<Vec<u8>>, Malformed> {
    let mut expanded = Vec::new();
    let mut pending = vec![pattern.to_vec()];
    while let Some(pattern) = pending.pop() {
        let Some(marks) = first_group_with_slash(&pattern) else {
            expanded.push(pattern);
            continue;
        };
        let (prefix, suffix) = (&pattern[..marks[0]], &pattern[marks[marks.len() - 1] + 1..]);
        pending.extend(
            marks
                .windows(2)
                .map(|ends| [prefix, &pattern[ends[0] + 1..ends[1]], suffix].concat()),
        );
        if expanded.len() + pending.len() > MAX_ALTERNATIVES {
            return Err("its braces give more than 100,000 alternatives");
        }
    }
    Ok(expanded)
}

/// The positions of the opening brace, the commas and the closing brace of the first outermost group
/// that holds a slash.
fn first_group_with_slash(pattern: &[u8]) -> Option<Vec<usize>> {
    let mut marks = Vec::new();
    let mut depth = 0_usize;
    let mut has_slash = false;
    let mut bytes = pattern.iter().enumerate();
    while let Some((position, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => _ = bytes.next(),
            (b'{', 0) => (marks, depth) = (vec![position], 1),
            (b'{', _) => depth += 1,
            (b',', 1) => marks.push(position),
            (b'}', 1) if has_slash => {
                marks.push(position);
                return Some(marks);
            }
            (b'}', 1..) => depth -= 1,
            (b'/', 1..) => has_slash = true,
            _ => {}
        }
    }
    None
}
