//! The two jobs on plain lines.

use howdah::prelude::*;

pub(super) fn word_count(_: &Configuration) -> Result<Definition> {
    let words = map_blocks(|text, out| words(text).try_for_each(|word| out.emit(word, 1i64)));
    Ok(words.sum().sorted())
}

pub(super) fn sort(_: &Configuration) -> Result<Definition> {
    Ok(map_lines(|line, out| out.emit(line, ()))
        .total_order()
        .sorted())
}
