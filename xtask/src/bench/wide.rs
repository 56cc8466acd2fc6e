//! The wide races: every feature beside its best peer, on data unlike that of the main rows.

use super::input::Input::{Files, Joinable, Text};
use super::programs::Program::{self, Alone, Coreutils, DuckDb, Hadoop, Polars, Ripgrep, UserJob};
use super::rows::{Goal, Job, MB, Row, SORT, WORD_COUNT};
use super::scripts::{self, Scripts};

/// The name that selects all of [`ROWS`].
pub(super) const NAME: &str = "wide";

const GOALS: &[Goal] = &[Goal::FasterThanAll(1.0), Goal::FasterThan(Hadoop, 10.0)];
/// Where the codec or the user's scripts take most of anyone's time.
const BOUND_GOALS: &[Goal] = &[Goal::FasterThanAll(1.0), Goal::AddsAtMost(15.0)];
const ENGINES: &[Program] = &[DuckDb, Polars, Hadoop];

const WORDS: Row = Row {
    input: Text("zipf", 256 * MB),
    peers: ENGINES,
    goals: GOALS,
    ..WORD_COUNT
};

const LINES: Row = Row {
    input: Text("random", 256 * MB),
    peers: &[DuckDb, Polars, Coreutils, Hadoop],
    goals: GOALS,
    ..SORT
};

/// Hadoop's framings, which no other peer reads or writes.
const HADOOP_ONLY: &[Program] = &[Hadoop];

/// Its zstd codec needs a native library that its jars lack.
const NOT_HADOOP: &[Program] = &[DuckDb, Polars];

const fn reading(
    name: &'static str,
    title: &'static str,
    suffix: &'static str,
    peers: &'static [Program],
) -> Row {
    let input = Files {
        kind: "zipf",
        bytes: 128 * MB,
        files: 4,
        suffix,
    };
    Row {
        name,
        title,
        input,
        peers,
        ..WORDS
    }
}

const fn writing(
    name: &'static str,
    title: &'static str,
    suffix: &'static str,
    peers: &'static [Program],
) -> Row {
    Row {
        name,
        title,
        input: Text("urls", 128 * MB),
        output_suffix: suffix,
        peers,
        ..LINES
    }
}

const fn sorting(name: &'static str, title: &'static str, kind: &'static str) -> Row {
    Row {
        name,
        title,
        input: Text(kind, 256 * MB),
        ..LINES
    }
}

const fn streaming(name: &'static str, title: &'static str, scripts: &'static Scripts) -> Row {
    Row {
        name,
        title,
        job: Job::Streaming(scripts),
        input: Text("documents", 256 * MB),
        peers: &[Coreutils, Hadoop],
        ..WORDS
    }
}

const SCRIPT_BOUND: Row = Row {
    input: Text("zipf", 64 * MB),
    peers: &[Alone, Coreutils, Hadoop],
    goals: BOUND_GOALS,
    ..WORDS
};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    Row {
        name: "user-jobs",
        title: "Word count in a user's program: 256 MB",
        peers: &[
            UserJob("closure"), UserJob("struct"), UserJob("serde"), UserJob("stateful"),
            UserJob("combiner"), UserJob("no-combiner"), DuckDb, Polars, Hadoop,
        ],
        ..WORDS
    },
    Row {
        name: "skew",
        title: "Word count: 128 MB, one word is 90% of them",
        input: Text("skewed", 128 * MB),
        peers: &[UserJob("no-combiner"), DuckDb, Polars, Hadoop],
        ..WORDS
    },
    Row {
        name: "small-files",
        title: "Word count: 128 MB in 100,000 files",
        input: Files { kind: "zipf", bytes: 128 * MB, files: 100_000, suffix: "" },
        ..WORDS
    },
    Row { name: "join", title: "Join: 256 MB of orders with 1M users", job: Job::Join, input: Joinable(256 * MB), ..WORDS },
    Row { name: "secondary-sort", title: "Secondary sort: 128 MB of pairs", job: Job::SecondarySort, input: Text("pairs", 128 * MB), ..WORDS },
    Row { name: "index", title: "Inverted index: 128 MB", job: Job::Index, input: Text("documents", 128 * MB), ..WORDS },
    Row { name: "grep", title: "Grep: 256 MB", job: Job::Grep, peers: &[Ripgrep, Hadoop], ..WORDS },
    Row { name: "terasort", title: "TeraSort: 256 MB", job: Job::TeraSort, ..LINES },
    Row { name: "reducers-16", title: "Sort: 256 MB, 16 reducers", reduces: Some(16), ..LINES },
    Row { name: "reducers-1000", title: "Sort: 256 MB, 1,000 reducers", reduces: Some(1000), ..LINES },
    sorting("ascending", "Sort: 256 MB, already sorted", "ascending"),
    sorting("descending", "Sort: 256 MB, reversed", "descending"),
    Row { reduces: Some(1), ..sorting("equal", "Sort: 256 MB, all equal", "equal") },
    Row { reduces: Some(1), ..sorting("long", "Sort: 256 MB of 10 MB lines", "long") },
    reading("from-gzip", "Word count: 128 MB from gzip", ".gz", ENGINES),
    reading("from-zstd", "Word count: 128 MB from zstd", ".zst", NOT_HADOOP),
    Row { goals: BOUND_GOALS, ..reading("from-bzip2", "Word count: 128 MB from bzip2", ".bz2", &[Alone, Hadoop]) },
    reading("from-snappy", "Word count: 128 MB from Snappy", ".snappy", HADOOP_ONLY),
    reading("from-lz4", "Word count: 128 MB from LZ4", ".lz4", HADOOP_ONLY),
    reading("from-sequence", "Word count: 128 MB from SequenceFiles", ".seq", HADOOP_ONLY),
    writing("to-gzip", "Sort: 128 MB to gzip", ".gz", ENGINES),
    writing("to-zstd", "Sort: 128 MB to zstd", ".zst", NOT_HADOOP),
    Row { goals: BOUND_GOALS, ..writing("to-bzip2", "Sort: 128 MB to bzip2", ".bz2", &[Alone, Hadoop]) },
    writing("to-snappy", "Sort: 128 MB to Snappy", ".snappy", HADOOP_ONLY),
    writing("to-lz4", "Sort: 128 MB to LZ4", ".lz4", HADOOP_ONLY),
    writing("to-sequence", "Sort: 128 MB to a SequenceFile", ".seq", HADOOP_ONLY),
    streaming("streaming-cat", "Streaming sort with cat: 256 MB", &scripts::CAT),
    streaming("streaming-fields", "Streaming sort with cat, by a numeric key field: 256 MB", &scripts::CAT_BY_FIELDS),
    Row { name: "streaming-python", title: "Streaming word count with Python: 64 MB", job: Job::Streaming(&scripts::PYTHON), ..SCRIPT_BOUND },
    Row { name: "streaming-map", title: "Streaming with awk and no reducer: 64 MB", job: Job::Streaming(&scripts::AWK_MAP_ONLY), ..SCRIPT_BOUND },
    Row { name: "copy", title: "`fs -cp` of 256 MB", job: Job::Copy, peers: &[Coreutils, Hadoop], ..LINES },
];
