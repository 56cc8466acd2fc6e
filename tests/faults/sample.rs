//! Small jobs to break, and the one rule that every outcome is held to.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use howdah_codec::Codec;
use howdah_tests::{howdah_path, run};

use crate::sandbox::{PROGRAM, Sandbox, Tree, is_hidden, stderr, tree};

/// In a directory that the job must make, and take away again if it fails.
pub(crate) const OUTPUT: &str = "new/out";

pub(crate) const WITH_RECORD: &str = "-Dhowdah.history.jobs=1";

/// One worker, and no thread that keeps a record, so that the steps come in one order.
const OPTIONS: &str = "-Dhowdah.workers=1 -Dhowdah.history.jobs=0 -Dhowdah.memory=16k";

pub(crate) struct Sample {
    pub(crate) sandbox: Sandbox,
    program: std::path::PathBuf,
    line: String,
    /// The working directory without the output, and with it.
    before: Tree,
    after: Tree,
}

impl Sample {
    /// A job with plain and compressed input, a cache file and archive, spills that are merged in
    /// several passes, two reducers, and named outputs from maps and reduces.
    pub(crate) fn report(options: &str) -> Sample {
        let sandbox = Sandbox::new();
        let rows: Vec<_> = (0..700u32)
            .map(|number| (number * 37 % 101, number))
            .collect();
        let text = |rows: &[(u32, u32)]| -> String {
            rows.iter()
                .map(|(key, number)| format!("{key} {number}\n"))
                .collect()
        };
        let mut compressed = Vec::new();
        Codec::Gzip
            .compress(text(&rows[500..]).as_bytes(), &mut compressed)
            .unwrap();
        sandbox.write("in/plain", text(&rows[..500]));
        sandbox.write("in/small.gz", compressed);
        let prefix = "<".repeat(50);
        sandbox.write("prefix", &prefix);
        sandbox.write("suffix", ">");
        run(&mut sandbox.command("", "tar", "czf bundle.tgz suffix"));

        let mut groups = BTreeMap::<_, Vec<_>>::new();
        rows.iter()
            .for_each(|&(key, number)| groups.entry(key).or_default().push(number));
        let lines = groups.iter().flat_map(|(key, numbers)| {
            [
                format!("{prefix}{key}>\t{numbers:?}"),
                format!("{prefix}{key}>\t{}", numbers.len()),
            ]
        });
        let round = (0..700).step_by(100).map(|number| number.to_string());
        let cache = "-files prefix -archives bundle.tgz#bundle";
        let line =
            format!("report {OPTIONS} {options} -Dmapreduce.job.reduces=2 {cache} in {OUTPUT}");
        Sample::new(sandbox, PROGRAM.into(), line, lines.chain(round).collect())
    }

    /// Two chained jobs of the `howdah` executable, with a scratch directory between them.
    pub(crate) fn chain() -> Sample {
        let sandbox = Sandbox::new();
        sandbox.write("in", "one two two\nthree three three\n");
        let line = format!(r"run grep {OPTIONS} in {OUTPUT} \w+");
        let lines = ["3\tthree", "2\ttwo", "1\tone"].map(String::from);
        Sample::new(sandbox, howdah_path(), line, lines.into())
    }

    /// Runs the job once undisturbed, and checks that its files hold `expected` between them.
    fn new(
        sandbox: Sandbox,
        program: std::path::PathBuf,
        line: String,
        mut expected: Vec<String>,
    ) -> Sample {
        let before = tree(&sandbox.work);
        run(&mut sandbox.command("", &program, &line));
        let after = tree(&sandbox.work);
        let text = String::from_utf8(sandbox.take_output(OUTPUT)).unwrap();
        let mut lines: Vec<_> = text.lines().collect();
        lines.sort();
        expected.sort();
        assert_eq!(lines, expected);
        let sample = Sample {
            sandbox,
            program,
            line,
            before,
            after,
        };
        sample.reset();
        sample
    }

    pub(crate) fn command(&self, setup: &str) -> Command {
        self.sandbox.command(setup, &self.program, &self.line)
    }

    /// Whether there is output. There is all of it or none, and the inputs are as they were.
    #[track_caller]
    pub(crate) fn has_output(&self, context: &str) -> bool {
        let mut visible = tree(&self.sandbox.work);
        visible.retain(|path, _| !is_hidden(path));
        if visible == self.after {
            return true;
        }
        visible.remove(Path::new("new"));
        assert!(
            visible == self.before,
            "{context}: found {:?}",
            visible.keys()
        );
        false
    }

    /// The rule for a job that lives to report: it succeeded with its output, or it failed, named
    /// `cause` and left nothing at all. Gives whether it succeeded.
    #[track_caller]
    pub(crate) fn assert_right_or_refused(
        &self,
        output: &Output,
        cause: &str,
        context: &str,
    ) -> bool {
        let context = format!("{context}: {}: {}", output.status, stderr(output));
        assert_eq!(
            self.has_output(&context),
            output.status.success(),
            "{context}"
        );
        if !output.status.success() {
            assert!(crate::sandbox::failed_with(output, cause), "{context}");
            let left = (self.sandbox.leftovers(), tree(&self.sandbox.work));
            assert!(
                left.0.is_empty() && left.1 == self.before,
                "{context}: left {:?} {:?}",
                left.0,
                left.1.keys()
            );
        }
        output.status.success()
    }

    /// The same command now succeeds, and clears away whatever the last one left.
    #[track_caller]
    pub(crate) fn assert_recovers(&self, context: &str) {
        // With nothing left at all, that would be the undisturbed run again.
        if self.sandbox.leftovers().is_empty() && tree(&self.sandbox.work) == self.before {
            return self.reset();
        }
        let _ = fs::remove_dir_all(self.sandbox.work.join(OUTPUT));
        let output = self.command("").output().unwrap();
        assert!(
            output.status.success(),
            "after {context}: {}",
            stderr(&output)
        );
        let left = (self.sandbox.leftovers(), tree(&self.sandbox.work));
        assert!(
            left.0.is_empty() && left.1 == self.after,
            "after {context}: left {:?} {:?}",
            left.0,
            left.1.keys()
        );
        self.reset();
    }

    /// Goes back to before the first run.
    pub(crate) fn reset(&self) {
        for directory in [
            &self.sandbox.work.join("new"),
            &self.sandbox.temp,
            &self.sandbox.root.join("home"),
        ] {
            let _ = fs::remove_dir_all(directory);
        }
    }
}
