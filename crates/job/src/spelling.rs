//! Guessing what a mistyped word was meant to be.

/// A shorter start of a word could be the start of anything.
const SHORTEST_ABBREVIATION: usize = 4;

/// A clause to end a message about `typed`, naming the one of `words` that is a letter or two away
/// or starts with it. Empty if there is none.
///
/// ```
/// use howdah_job::did_you_mean;
///
/// assert_eq!(did_you_mean("-fiels", ["-files", "-fs"]), "; did you mean -files?");
/// assert_eq!(did_you_mean("stream", ["splits", "streaming"]), "; did you mean streaming?");
/// assert_eq!(did_you_mean("frobnicate", ["splits", "streaming"]), "");
/// ```
pub fn did_you_mean(typed: &str, words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let allowed = (typed.len() / 3).clamp(1, 2);
    let is_abbreviation =
        |word: &str| typed.len() >= SHORTEST_ABBREVIATION && word.starts_with(typed);
    let near = words.into_iter().filter_map(|word| {
        let edits = edits(typed, word.as_ref());
        (edits <= allowed || is_abbreviation(word.as_ref())).then_some((edits, word))
    });
    let nearest = near.min_by_key(|&(edits, _)| edits);
    nearest.map_or_else(String::new, |(_, word)| {
        format!("; did you mean {}?", word.as_ref())
    })
}

/// Whether `typed` is `word` but for one letter, or two if it is long.
pub(crate) fn is_slip(typed: &str, word: &str) -> bool {
    let allowed = if typed.len() < 16 { 1 } else { 2 };
    // Counting edits takes microseconds, and there are thousands of keys to compare with.
    let (left, right) = (typed.as_bytes(), word.as_bytes());
    let shares_an_end = left.first_chunk::<3>() == right.first_chunk()
        || left.last_chunk::<3>() == right.last_chunk();
    shares_an_end && typed.len().abs_diff(word.len()) <= allowed && edits(typed, word) <= allowed
}

fn edits(typed: &str, word: &str) -> usize {
    strsim::osa_distance(&typed.to_lowercase(), &word.to_lowercase())
}
