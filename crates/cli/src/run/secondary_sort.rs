//! Secondary sort: each reducer call gets one key's values in order, without holding them.

use std::fmt::Write;

use howdah::prelude::*;

const SEPARATOR: &str = "------------------------------------------------";

pub(super) fn define(_: &Configuration) -> Result<Definition> {
    let pairs = map_text(|line, out| {
        let mut numbers = line.split_ascii_whitespace().map(|word| {
            word.parse::<i32>()
                .map_err(|error| format!("{word:?} is not a 32-bit integer: {error}"))
        });
        match numbers.next() {
            Some(first) => out.emit(first?, numbers.next().unwrap_or(Ok(0))?),
            None => Ok(()),
        }
    });
    // The rule of Hadoop's example, so that the part files are the same.
    let pairs = pairs.partition(|first, reduces| first.wrapping_mul(127).unsigned_abs() % reduces);
    Ok(pairs.sort_values().reduce_with::<Groups>())
}

struct Groups {
    line: String,
}

impl Reducer for Groups {
    type InKey = i32;
    type InValue = i32;
    type Key = String;
    type Value = ();

    fn setup(_: &TaskContext) -> Result<Self> {
        Ok(Groups {
            line: String::new(),
        })
    }

    fn reduce(
        &mut self,
        first: i32,
        seconds: &mut Values<i32>,
        out: &mut Output<String, ()>,
    ) -> Result {
        out.emit(SEPARATOR, ())?;
        for second in seconds {
            self.line.clear();
            write!(self.line, "{first}\t{second}")?;
            out.emit(&self.line, ())?;
        }
        Ok(())
    }
}
