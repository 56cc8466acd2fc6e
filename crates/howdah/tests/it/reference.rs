//! Every kind of job gives what a plain program gives, however it is cut up and however little
//! memory it has. `HOWDAH_TEST_ROUNDS=500` searches further.

use howdah::Counters;
use howdah::job::TaskCounter;
use rand::seq::IndexedRandom;

use crate::cases::{self, CASES, Case, Row};
use crate::site::{REDUCES, SPLIT_SIZE, Site};

#[track_caller]
fn check(
    site: &Site,
    case: &Case,
    rows: &[Row],
    reduces: u32,
    settings: &[(&str, &str)],
) -> Counters {
    let mut job = site.job(case.name, settings);
    job.set(REDUCES, reduces);
    let run = || {
        let counters = site.driver.run(job)?;
        case.verify(rows, reduces, site.output()).map(|()| counters)
    };
    let counters = run().unwrap_or_else(|error| {
        panic!(
            "{}, {} rows, {reduces} reducers, {settings:?}: {error}",
            case.name,
            rows.len()
        )
    });
    let records = [TaskCounter::MapInputRecords, TaskCounter::MapOutputRecords];
    assert_eq!(
        records.map(|counter| counters.value(counter)),
        [rows.len() as i64; 2]
    );
    counters
}

#[test]
fn random_jobs_match_the_reference() {
    let rounds = std::env::var("HOWDAH_TEST_ROUNDS").map_or(6, |rounds| rounds.parse().unwrap());
    for (seed, case) in (0..).zip(CASES.iter().cycle().take(rounds * CASES.len())) {
        println!("seed {seed}");
        let (random, site) = (&mut cases::random(seed), Site::of(cases::registry()));
        let count = *[0, 1, 30, 400, 400, 2500, 2500].choose(random).unwrap();
        let rows = cases::write_rows(&site, random, count);
        let split_size = (count * [1, 4, 1000].choose(random).unwrap() + 1).to_string();
        let mut pick = |choices: &[&'static str]| *choices.choose(random).unwrap();
        let settings = [
            (SPLIT_SIZE, &*split_size),
            ("howdah.memory", pick(&["16k", "40k", "150k", "64m"])),
            ("howdah.workers", pick(&["1", "2", "5"])),
            (
                "mapreduce.map.output.compress",
                pick(&["false", "false", "true"]),
            ),
            (
                "mapreduce.map.output.compress.codec",
                "org.apache.hadoop.io.compress.Lz4Codec",
            ),
            (
                "mapreduce.job.encrypted-intermediate-data",
                pick(&["false", "false", "true"]),
            ),
        ];
        let reduces = *[0, 1, 1, 2, 3, 17].choose(random).unwrap();
        check(&site, case, &rows, reduces, &settings);
    }
}

#[test]
fn a_small_budget_merges_in_several_passes_to_the_same_result() {
    let site = Site::of(cases::registry());
    let rows: Vec<Row> = (0..3000)
        .map(|n| (format!("key{}", n * 7919 % 2503), n))
        .collect();
    let text: String = rows.iter().map(|(key, n)| format!("{key} {n}\n")).collect();
    site.write("in", text);
    for case in CASES {
        let counters = check(&site, case, &rows, 2, &[("howdah.memory", "16k")]);
        let spilled = counters.value(TaskCounter::SpilledRecords);
        assert!(spilled > 2 * rows.len() as i64, "{}: {spilled}", case.name);
    }
}

/// Workers share a split only from a few hundred kilobytes up.
#[test]
fn workers_that_share_a_split_give_the_same_result() {
    let site = Site::of(cases::registry());
    let long = "-".repeat(40);
    let rows: Vec<Row> = (0..12_000)
        .map(|n| (format!("{}{long}", n * n % 4001), n - 99))
        .collect();
    let text: String = rows.iter().map(|(key, n)| format!("{key} {n}\n")).collect();
    site.write("in", text);
    for (case, memory) in CASES.iter().zip(["64m", "1m"].iter().cycle()) {
        check(
            &site,
            case,
            &rows,
            1,
            &[("howdah.workers", "3"), ("howdah.memory", memory)],
        );
    }
}

#[test]
fn total_order_shares_the_keys_evenly() {
    let site = Site::of(cases::registry());
    site.write(
        "in",
        (0..8000)
            .map(|n| format!("{} 0\n", n * 7919 % 8009))
            .collect::<String>(),
    );
    site.driver
        .run(site.job("lines in total order", &[(REDUCES, "4")]))
        .unwrap();
    let sizes: Vec<_> = site
        .output()
        .values()
        .map(|part| part.lines().count())
        .collect();
    assert!(
        sizes.iter().all(|size| (1600..2400).contains(size)),
        "{sizes:?}"
    );
}
