//! `howdah run`: the stock jobs. They use only what a user's own program can.

#[cfg(feature = "fuzz")]
pub(crate) mod fuzz;
mod grep;
mod java_regex;
mod join;
mod scout;
mod secondary_sort;
mod tera;
mod text;

use std::ffi::OsString;
use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::anyhow;
use howdah::prelude::*;
use howdah_job::Error::Usage;
use howdah_job::{GenericOptions, did_you_mean};

struct Stock {
    name: &'static str,
    operands: &'static str,
    about: &'static str,
    example: &'static str,
    /// Submits the job called `name`, or several, given the words after the generic options.
    drive: fn(&Driver, name: &str, Vec<OsString>) -> Result,
}

const STOCK: &[Stock] = &[
    Stock {
        name: "wordcount",
        operands: "IN... OUT",
        about: "Counts words, which end at a space, tab, CR, LF or form feed",
        example: "'books/*.txt' counts",
        drive: inputs_to_output,
    },
    Stock {
        name: "sort",
        operands: "IN... OUT",
        about: "Sorts lines in byte order; several part files are in total order",
        example: "-D mapreduce.job.reduces=4 logs sorted",
        drive: inputs_to_output,
    },
    Stock {
        name: "identity",
        operands: "IN... OUT",
        about: "Hadoop's default job: the input format's records, sorted by key",
        example: "-D mapreduce.job.reduces=0 notes.txt numbered",
        drive: inputs_to_output,
    },
    Stock {
        name: "grep",
        operands: "IN OUT REGEX [GROUP]",
        about: "Counts the matches of a regular expression, most frequent first",
        example: "logs errors 'ERROR (\\w+)' 1",
        drive: grep::drive,
    },
    Stock {
        name: "join",
        operands: "[-joinOp inner|outer|override] [-r REDUCES] [-inFormat CLASS] [-outFormat CLASS] IN... OUT",
        about: "Joins key<TAB>value inputs by key, into key<TAB>[value,value]",
        example: "-joinOp outer users.tsv orders.tsv joined",
        drive: join::drive,
    },
    Stock {
        name: "secondarysort",
        operands: "IN... OUT",
        about: "Groups pairs of integers by the first, ordered by the second",
        example: "pairs.txt groups",
        drive: inputs_to_output,
    },
    Stock {
        name: "teragen",
        operands: "ROWS OUT",
        about: "Generates the sort benchmark's 100-byte rows; ROWS may end in k, m, b or t",
        example: "10m rows",
        drive: tera::drive_generate,
    },
    Stock {
        name: "terasort",
        operands: "IN... OUT",
        about: "Sorts such rows by their first 10 bytes",
        example: "rows sorted",
        drive: inputs_to_output,
    },
    Stock {
        name: "teravalidate",
        operands: "IN... OUT",
        about: "Reports rows that are out of order, and a checksum of them all",
        example: "sorted report",
        drive: inputs_to_output,
    },
];

/// Every job that this executable can run, here or as a task on a cluster.
pub(crate) fn registry() -> Registry {
    Registry::new()
        .with("wordcount", text::word_count)
        .with("sort", text::sort)
        .with("identity", howdah::task::identity)
        .with(grep::SEARCH, grep::search)
        .with(grep::RANK, grep::rank)
        .with("join", join::define)
        .with("secondarysort", secondary_sort::define)
        .with("teragen", tera::generate)
        .with("terasort", tera::sort)
        .with("teravalidate", tera::validate)
        .with(howdah_streaming::NAME, howdah_streaming::define)
}

pub(crate) fn main(args: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let (options, mut words) = GenericOptions::parse(args)?;
    let wants_help = crate::usage::asks_for_help(&words);
    let stock = words
        .first()
        .and_then(|name| STOCK.iter().find(|stock| name == stock.name));
    match stock {
        Some(stock) if wants_help => {
            write!(stdout(), "{}\n{}", stock.help(), GenericOptions::help())?
        }
        Some(stock) => {
            words.remove(0);
            (stock.drive)(&crate::driver(&options)?, stock.name, words).map_err(
                |error| match error.downcast_ref() {
                    Some(Usage(_)) => anyhow!("{error}\n\n{}", stock.help().trim_end()),
                    _ => anyhow!(error),
                },
            )?;
        }
        None if wants_help => write!(stdout(), "{}", overview())?,
        None => match words.first() {
            Some(name) => anyhow::bail!(
                "there is no stock job {name:?}{}\n\n{}",
                did_you_mean(
                    &name.to_string_lossy(),
                    STOCK.iter().map(|stock| stock.name)
                ),
                overview().trim_end()
            ),
            None => anyhow::bail!("name the job to run\n\n{}", overview().trim_end()),
        },
    }
    Ok(ExitCode::SUCCESS)
}

impl Stock {
    fn help(&self) -> String {
        let Stock {
            name,
            operands,
            about,
            example,
            ..
        } = self;
        format!(
            "{about}.\n\nUsage: howdah run {name} [GENERIC OPTIONS] {operands}\n\nExample: howdah run {name} {example}\n"
        )
    }
}

fn overview() -> String {
    let jobs: String = STOCK
        .iter()
        .map(|stock| format!("  {:<14} {}\n", stock.name, stock.about))
        .collect();
    format!(
        "Usage: howdah run JOB [GENERIC OPTIONS] ARGUMENTS...\n\nJobs:\n{jobs}\n\
         Inputs are files, directories or globs. The output directory must not exist.\n\
         `howdah run JOB --help` gives a job's arguments.\n\n\
         Example: howdah run wordcount books counts\n"
    )
}

/// The arguments do not fit the job, so its help follows the message.
fn usage(message: impl Into<String>) -> Error {
    Usage(message.into()).into()
}

fn inputs_to_output(driver: &Driver, name: &str, words: Vec<OsString>) -> Result {
    driver.run(driver.job_on(name, &words)?)?;
    Ok(())
}
