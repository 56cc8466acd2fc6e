//! A map-side join: each task loads a small table from the distributed cache, and nothing is
//! shuffled. It puts a customer's name on each `customer<TAB>order` line:
//!
//! ```text
//! cache_join -files customers.tsv#customers orders/ named-orders
//! ```

use std::collections::HashMap;

use howdah::prelude::*;

/// The names in the `customer<TAB>name` lines of the cache file.
struct Customers(HashMap<String, String>);

impl Mapper for Customers {
    type InKey = i64;
    type InValue = String;
    type Key = String;
    type Value = String;

    fn setup(context: &TaskContext) -> Result<Self> {
        let mut names = HashMap::new();
        for line in context.cache_text("customers")?.lines() {
            let (id, name) = line.split_once('\t').unwrap_or((line, ""));
            if !line.is_empty() && names.insert(id.to_owned(), name.to_owned()).is_some() {
                return Err(format!("there are two customers {id:?}").into());
            }
        }
        Ok(Customers(names))
    }

    fn map(&mut self, _offset: i64, line: &str, out: &mut Output<String, String>) -> Result {
        let (id, order) = line.split_once('\t').unwrap_or((line, ""));
        match self.0.get(id) {
            Some(name) => out.emit(name, order),
            None => {
                out.count("Orders", "Unknown customer", 1);
                out.write_to("unmatched", line, ())
            }
        }
    }
}

fn join(_: &Configuration) -> Result<Definition> {
    Ok(map_with::<Customers>().map_only())
}

fn main() {
    howdah::main(join)
}

#[test]
fn orders_get_names_or_are_set_aside() -> Result {
    let output = howdah::testing::TestJob::new(join)
        .cache_file("customers", "\u{feff}1\tAda\r\n2\tGrace\r\n")
        .input("2\ttea\n3\tink\n1\tpaper\n")
        .run()?;
    assert_eq!(output.text(), "Grace\ttea\nAda\tpaper\n");
    assert_eq!(output.text_of("unmatched"), "3\tink\n");
    Ok(())
}
