//! Jobs as users write them, for `cargo xtask bench`: `jobs NAME [generic options] IN OUT`.
//!
//! All but `index` count words, each in another way.

use std::fmt::Write;

use howdah::prelude::*;
use howdah::task::Mapped;
use serde::{Deserialize, Serialize};

fn main() {
    let jobs = Registry::new()
        .with("closure", |_| Ok(ones().sum().sorted()))
        .with("struct", |_| Ok(map_with::<Tokenizer>().sum().sorted()))
        .with("serde", with_serde)
        .with("combiner", |_| Ok(ones().combine(total).reduce(total)))
        .with("no-combiner", |_| Ok(ones().reduce(total)))
        .with("stateful", |_| Ok(ones().sum().reduce_with::<Totals>()))
        .with("index", inverted_index);
    howdah::main_with(jobs, |driver, args| {
        let [name, paths @ ..] = &args[..] else {
            return Err("usage: jobs NAME IN OUT".into());
        };
        driver.run(driver.job_on(&name.to_string_lossy(), paths)?)?;
        Ok(())
    })
}

type Counts<'a> = Output<'a, Vec<u8>, i64>;

fn ones() -> Mapped<Vec<u8>, i64> {
    map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1)))
}

fn total(word: &[u8], counts: &mut Values<i64>, out: &mut Counts) -> Result {
    out.emit(word, counts.sum::<i64>())
}

struct Tokenizer;

impl Mapper for Tokenizer {
    type InKey = i64;
    type InValue = String;
    type Key = String;
    type Value = i64;

    fn setup(_: &TaskContext) -> Result<Self> {
        Ok(Self)
    }

    fn map(&mut self, _: i64, line: &str, out: &mut Output<String, i64>) -> Result {
        line.split_ascii_whitespace()
            .try_for_each(|word| out.emit(word, 1))
    }
}

#[derive(Serialize, Deserialize)]
struct Word {
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Tally {
    count: i64,
}

impl Record for Word {}
impl Record for Tally {}

fn with_serde(_: &Configuration) -> Result<Definition> {
    let tallies = map_text(|line, out| {
        let mut word = Word {
            text: String::new(),
        };
        line.split_ascii_whitespace().try_for_each(|text| {
            text.clone_into(&mut word.text);
            out.emit(&word, &Tally { count: 1 })
        })
    });
    let totals = tallies.fold(|total: &mut Tally, tally| {
        total.count += tally.count;
        Ok(())
    });
    Ok(totals.sorted())
}

/// Holds state from key to key, so one instance must see them all.
struct Totals {
    words: i64,
}

impl Reducer for Totals {
    type InKey = Vec<u8>;
    type InValue = i64;
    type Key = Vec<u8>;
    type Value = i64;

    fn setup(_: &TaskContext) -> Result<Self> {
        Ok(Self { words: 0 })
    }

    fn reduce(&mut self, word: &[u8], counts: &mut Values<i64>, out: &mut Counts) -> Result {
        let count: i64 = counts.sum();
        self.words += count;
        out.emit(word, count)
    }

    fn cleanup(self, out: &mut Counts) -> Result {
        out.count("Totals", "words", self.words);
        Ok(())
    }
}

/// For each word, the numbers of the documents that have it, ascending and each once.
fn inverted_index(_: &Configuration) -> Result<Definition> {
    let postings = map_text(|line, out| {
        let (document, text) = line.split_once('\t').ok_or("a line has no tab")?;
        let document: u32 = document.parse()?;
        words(text.as_bytes()).try_for_each(|word| out.emit(word, document))
    });
    Ok(postings.sort_values().reduce(|word, documents, out| {
        let (mut list, mut last) = (String::new(), None);
        for document in documents.filter(|&document| last.replace(document) != Some(document)) {
            write!(list, "{document},")?;
        }
        out.emit(word, list.trim_end_matches(','))
    }))
}
