//! Each year's highest air temperature, in tenths of a degree Celsius, from the fixed-width records
//! of NCDC's Integrated Surface Database: `max_temperature IN... OUT`.

use howdah::prelude::*;

const MISSING: i32 = 9999;
const GOOD_QUALITY: [&str; 5] = ["0", "1", "4", "5", "9"];

fn max_temperature(_: &Configuration) -> Result<Definition> {
    let readings = map_text(|record, out| {
        if record.trim().is_empty() {
            return Ok(());
        }
        let field = |columns| record.get(columns).ok_or("the record is too short");
        let year: u16 = field(15..19)?.parse()?;
        let tenths: i32 = field(87..92)?.parse()?;
        if tenths == MISSING || !GOOD_QUALITY.contains(&field(92..93)?) {
            out.count("Readings", "Missing or suspect", 1);
            return Ok(());
        }
        out.emit(year, tenths)
    });
    Ok(readings.max().sorted())
}

fn main() {
    howdah::main(max_temperature)
}

#[test]
fn only_sound_readings_count() -> Result {
    let readings = [
        (1950, "-00111"),
        (1950, "-00051"),
        (1950, "+99999"),
        (1949, "+01111"),
        (1949, "+05002"),
    ];
    let records = readings.map(|(year, reading)| format!("{:015}{year}{:068}{reading}\n", 0, 0));
    let job = howdah::testing::TestJob::new(max_temperature).input(records.concat());
    assert_eq!(job.collect::<u16, i32>()?, [(1949, 111), (1950, -5)]);
    assert_eq!(
        job.run()?.counters.get("Readings", "Missing or suspect"),
        Some(2)
    );
    Ok(())
}
