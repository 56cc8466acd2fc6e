//! Memory at the usual size and at ten times that.

use crate::sandbox::{PROGRAM, Sandbox, long_lines, peak_memory};

const BUDGET: &str = "-Dhowdah.memory=4m -Dhowdah.workers=2";

/// Peaks at 10 and 100 MiB of input, both far past the budget, differ by less than a tenth of that
/// growth. How threads happen to overlap moves a peak by a few MiB.
fn assert_flat(mut peak_for: impl FnMut(&Sandbox, [Vec<u8>; 2]) -> u64) {
    let [small, large] = [10, 100].map(|megabytes| {
        let (sandbox, lines) = (Sandbox::new(), long_lines(megabytes));
        sandbox.write("in", &lines[0]);
        peak_for(&sandbox, lines)
    });
    println!("{small} MiB, then {large} MiB");
    assert!(large < small + 9, "{small} MiB, then {large} MiB");
}

#[test]
fn a_sort_stays_within_its_budget() {
    assert_flat(|sandbox, [_, sorted]| {
        let peak = peak_memory(&sandbox.howdah("", &format!("run sort {BUDGET} in out")));
        assert!(sandbox.take_output("out") == sorted);
        peak
    });
}

#[test]
fn one_keys_values_may_exceed_the_budget() {
    for sorted in [false, true] {
        assert_flat(|sandbox, [lines, _]| {
            let line = format!("one-key {BUDGET} -Dsorted={sorted} in out");
            let peak = peak_memory(&sandbox.command("", PROGRAM, &line));
            let count = lines.len() / 4000;
            assert_eq!(
                sandbox.take_output("out"),
                format!("{count}\t{}\n", count * 3999).as_bytes()
            );
            peak
        });
    }
}

#[test]
fn a_hundred_thousand_inputs_need_few_descriptors_and_little_memory_each() {
    let sandbox = Sandbox::new();
    sandbox.write("in/0", "word\n");
    let mut made = 1;
    let [small, large] = [10_000, 100_000].map(|files| {
        for name in std::mem::replace(&mut made, files)..files {
            std::fs::write(sandbox.work.join(format!("in/{name}")), "word\n").unwrap();
        }
        let line = format!("run wordcount {BUDGET} in out");
        let peak = peak_memory(&sandbox.howdah("ulimit -n 32", &line));
        assert_eq!(
            sandbox.take_output("out"),
            format!("word\t{files}\n").as_bytes()
        );
        peak
    });
    println!("{small} MiB, then {large} MiB");
    assert!(
        large < small + 90,
        "more than 1 KiB a file: {small} MiB, then {large} MiB"
    );
}
