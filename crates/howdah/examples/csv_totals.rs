//! Orders and items sold for each product, from CSV files whose headers include `product` and
//! `quantity`: `csv_totals [-D csv.delimiter=';'] IN... OUT`.
//!
//! A quoted field may hold a newline, and only a file's start has the header, so each file is
//! parsed whole. Several files use several cores.

use csv::StringRecord;
use howdah::prelude::*;

fn totals(conf: &Configuration) -> Result<Definition> {
    let &[delimiter] = conf.get_or("csv.delimiter", ",")?.as_bytes() else {
        return Err(conf.invalid("csv.delimiter", "one ASCII character").into());
    };
    let orders = map_files(move |text, out| {
        let mut rows = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .trim(csv::Trim::All)
            .flexible(true)
            .from_reader(text);
        let (header, mut row) = (rows.headers()?.clone(), StringRecord::new());
        if header.is_empty() {
            return Ok(());
        }
        let (product, quantity) = (column(&header, "product")?, column(&header, "quantity")?);
        while rows.read_record(&mut row)? {
            // Spreadsheets save their blank rows as bare delimiters, and their totals with no product.
            if row.iter().all(str::is_empty) {
                continue;
            } else if row.len() != header.len() {
                return Err(format!(
                    "the row has {} fields, and the header {}",
                    row.len(),
                    header.len()
                )
                .into());
            } else if row[product].is_empty() {
                return Err("the row has no product".into());
            }
            let Ok(items) = row[quantity].parse::<i64>() else {
                return Err(format!(
                    "the quantity {:?} is not a plain whole number",
                    &row[quantity]
                )
                .into());
            };
            out.emit(&row[product], (1u64, items))?;
        }
        Ok(())
    });
    Ok(orders.sum().sorted())
}

fn column(header: &StringRecord, name: &str) -> Result<usize> {
    let found = header
        .iter()
        .position(|title| title.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        let titles: Vec<_> = header.iter().collect();
        format!("the first row, {titles:?}, has no column {name:?}; if commas do not separate its fields, set csv.delimiter").into()
    })
}

fn main() {
    howdah::main(totals)
}

#[cfg(test)]
mod tests {
    use howdah::testing::TestJob;

    #[test]
    fn each_file_has_its_own_header_and_is_never_cut() {
        let job = TestJob::new(super::totals)
            .input("\u{feff}product,note,quantity\r\ntea,\"one\r\nink,,9\",2\r\n,,\r\n\"ink, red\",,1\r\n")
            .input("Quantity, Product\n  \n5, tea")
            .input("")
            .set("mapreduce.input.fileinputformat.split.maxsize", 8);
        assert_eq!(job.run().unwrap().text(), "ink, red\t1\t1\ntea\t2\t7\n");
    }

    #[test]
    fn a_doubtful_row_is_named() {
        for (row, cause) in [
            (",12", "at byte 23: the row has no product"),
            ("ink,1,200", "at byte 23: the row has 3 fields"),
            ("ink,1.5", "at byte 23: the quantity \"1.5\""),
        ] {
            let job =
                TestJob::new(super::totals).input(format!("product,quantity\ntea,2\n{row}\n"));
            let message = job.run().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn another_delimiter_is_named_or_refused() {
        let job = TestJob::new(super::totals).input("product;quantity\ntea;2\n");
        assert!(job.run().unwrap_err().to_string().contains("csv.delimiter"));
        assert_eq!(
            job.set("csv.delimiter", ';').run().unwrap().text(),
            "tea\t1\t2\n"
        );
    }
}
