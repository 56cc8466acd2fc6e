//! Prints fresh random text for `cargo xtask bench`, which is itself built without optimisation.

use std::error::Error;

use howdah_benches::Data;

const USAGE: &str = "usage: generate zipf|flat|random|urls BYTES";

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let data = match args.next().as_deref() {
        Some("zipf") => Data::Zipf,
        Some("flat") => Data::Flat,
        Some("random") => Data::Random,
        Some("urls") => Data::Urls,
        _ => return Err(USAGE.into()),
    };
    let length = args.next().ok_or(USAGE)?.parse()?;
    Ok(data.write(rand::random(), length, &mut std::io::stdout().lock())?)
}
