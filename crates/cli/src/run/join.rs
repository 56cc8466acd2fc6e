//! A reduce-side join: each input has its own mapper, which tags its values, and a secondary sort
//! brings a key's values to the reducer input by input.
//!
//! Hadoop's example joins in the maps, and so needs inputs that are already sorted and partitioned
//! alike. This gives the same lines from any inputs.

use std::ffi::OsString;

use howdah::formats::keys::{INPUT_FORMAT, OUTPUT_FORMAT};
use howdah::prelude::*;

use super::usage;

const OPERATION: &str = "howdah.join.operation";
const KEY_VALUE_TEXT: &str = "org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat";

/// A value and the number of its input.
type Tagged = (u16, Vec<u8>);

pub(super) fn define(conf: &Configuration) -> Result<Definition> {
    let inputs = howdah::splits::input_paths(conf)?;
    let tag = |(number, path)| {
        map_records::<Vec<u8>, Vec<u8>, _, _>(move |key, value, out| out.emit(key, (number, value)))
            .from_paths([path])
    };
    let tagged = (0..=u16::MAX)
        .zip(inputs)
        .map(tag)
        .reduce(Mapped::and)
        .ok_or("a join needs inputs")?;
    Operation::of(conf)?;
    Ok(tagged.sort_values().reduce_with::<Join>())
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    /// Keys that every input has.
    Inner,
    /// Every key, with a blank for each input that lacks it.
    Outer,
    /// Every key, with the values of the last input that has it.
    Override,
}

impl Operation {
    fn of(conf: &Configuration) -> Result<Operation> {
        match conf.get(OPERATION)?.as_deref().unwrap_or("inner") {
            "inner" => Ok(Operation::Inner),
            "outer" => Ok(Operation::Outer),
            "override" => Ok(Operation::Override),
            other => {
                Err(format!("-joinOp is {other:?}, but must be inner, outer or override").into())
            }
        }
    }
}

struct Join {
    operation: Operation,
    /// The current key's values from every input but the last, whose values are streamed.
    held: Vec<Vec<Vec<u8>>>,
    row: Vec<u8>,
}

type Rows<'a> = Output<'a, Vec<u8>, Vec<u8>>;

impl Reducer for Join {
    type InKey = Vec<u8>;
    type InValue = Tagged;
    type Key = Vec<u8>;
    type Value = Vec<u8>;

    fn setup(context: &TaskContext) -> Result<Self> {
        let inputs = howdah::splits::input_paths(context.conf())?.len();
        Ok(Join {
            operation: Operation::of(context.conf())?,
            held: vec![Vec::new(); inputs - 1],
            row: b"[".to_vec(),
        })
    }

    fn reduce(&mut self, key: &[u8], values: &mut Values<Tagged>, out: &mut Rows) -> Result {
        self.held.iter_mut().for_each(Vec::clear);
        let mut last_input_has_key = false;
        while let Some((input, value)) = values.next_view() {
            match self.held.get_mut(usize::from(input)) {
                Some(held) => held.push(value.to_vec()),
                None => {
                    last_input_has_key = true;
                    match self.operation {
                        Operation::Override => out.emit(key, value)?,
                        _ => self.emit_rows(key, value, out)?,
                    }
                }
            }
        }
        match self.operation {
            Operation::Outer if !last_input_has_key => self.emit_rows(key, b"", out),
            Operation::Override if !last_input_has_key => self
                .held
                .iter()
                .rfind(|held| !held.is_empty())
                .into_iter()
                .flatten()
                .try_for_each(|value| out.emit(key, value)),
            _ => Ok(()),
        }
    }
}

impl Join {
    fn emit_rows(&mut self, key: &[u8], last: &[u8], out: &mut Rows) -> Result {
        product(
            &self.held,
            self.operation == Operation::Outer,
            &mut self.row,
            &mut |row| {
                row.extend_from_slice(last);
                row.push(b']');
                out.emit(key, &*row)
            },
        )
    }
}

/// Calls `finish` with `row` extended by each way of taking one value from each of `inputs`.
fn product(
    inputs: &[Vec<Vec<u8>>],
    blanks: bool,
    row: &mut Vec<u8>,
    finish: &mut dyn FnMut(&mut Vec<u8>) -> Result,
) -> Result {
    let len = row.len();
    let Some((values, rest)) = inputs.split_first() else {
        return finish(row).map(|()| row.truncate(len));
    };
    let blank = (blanks && values.is_empty()).then_some(&[][..]);
    for value in values.iter().map(Vec::as_slice).chain(blank) {
        row.extend_from_slice(value);
        row.push(b',');
        product(rest, blanks, row, finish)?;
        row.truncate(len);
    }
    Ok(())
}

pub(super) fn drive(driver: &Driver, name: &str, words: Vec<OsString>) -> Result {
    let (mut words, mut paths, mut settings) = (words.into_iter(), Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let key = match word.to_str() {
            Some("-joinOp") => Some(OPERATION),
            Some("-r") => Some("mapreduce.job.reduces"),
            Some("-inFormat") => Some(INPUT_FORMAT),
            Some("-outFormat") => Some(OUTPUT_FORMAT),
            // Hadoop needs to be told the types; here they are always text.
            Some("-outKey" | "-outValue") => None,
            Some("--") => {
                paths.push(word);
                paths.extend(words);
                break;
            }
            _ => {
                paths.push(word);
                continue;
            }
        };
        let value = words
            .next()
            .ok_or_else(|| usage(format!("{} needs a value", word.display())))?;
        settings.extend(key.map(|key| (key, value)));
    }
    let mut job = driver.job_on(name, &paths)?;
    job.conf_mut().set_if_unset(INPUT_FORMAT, KEY_VALUE_TEXT);
    for (key, value) in settings {
        job.set(key, value.display());
    }
    driver.run(job)?;
    Ok(())
}
