//! A program as a user would write one: with its own key type and its own setting.

use howdah::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Shape {
    length: u32,
    initial: char,
}

impl Record for Shape {}

fn main() {
    howdah::main(|conf| {
        let forbidden = conf.get_or("shapes.forbidden", "")?;
        let shapes = map_text(move |line, out| {
            for word in line.split_whitespace() {
                assert!(word != forbidden, "met the forbidden word {word}");
                let shape = Shape {
                    length: word.len() as u32,
                    initial: word.chars().next().unwrap_or_default(),
                };
                out.emit(&shape, 1i64)?;
            }
            Ok(())
        });
        Ok(shapes.reduce::<String, i64>(|shape, counts, out| {
            let Shape { length, initial } = shape;
            out.emit(&format!("{initial}{length}"), counts.sum::<i64>())
        }))
    })
}
