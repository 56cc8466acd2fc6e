//! The races, as data.

use super::input::Input::{self, Text, Tree};
use super::programs::Program::{
    self, Alone, Coreutils, DuckDb, Hadoop, HowdahEncrypted, HowdahOneCore, Polars, Spark,
};
use super::scripts::{self, Scripts};
use Goal::{
    AddsAtMost, EncryptionAddsAtMost, FasterThan, FasterThanAll, LeanerThanFastest, PeakMiB,
    TimePerByte,
};

pub(super) const MB: u64 = 1_000_000;
const MIB: u64 = 1 << 20;

/// One job on one input, run by howdah and its peers.
pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    pub(super) job: Job,
    pub(super) input: Input,
    pub(super) peers: &'static [Program],
    /// The number of reducers, for the programs that have them.
    pub(super) reduces: Option<u32>,
    /// The extension of the output's codec, or `.seq`, or nothing.
    pub(super) output_suffix: &'static str,
    /// The memory that every program is told to keep to.
    pub(super) budget_mib: Option<u32>,
    /// Runs on disk, timed until the output is flushed, and only when named.
    pub(super) on_disk: bool,
    pub(super) goals: &'static [Goal],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Job {
    WordCount,
    Sort,
    TeraSort,
    Join,
    SecondarySort,
    /// An inverted index, which is a user's job rather than a stock one.
    Index,
    Grep,
    Streaming(&'static Scripts),
    /// Planning splits and writing both split files.
    Splits,
    /// `fs -ls`.
    List,
    /// `fs -cp`.
    Copy,
}

/// What howdah aims for on a row.
pub(super) enum Goal {
    /// This many times as fast as one program.
    FasterThan(Program, f64),
    /// This many times as fast as the fastest peer.
    FasterThanAll(f64),
    /// At most this many percent more time than the row's codec or scripts take alone.
    AddsAtMost(f64),
    /// At most this many percent more time with encrypted spills.
    EncryptionAddsAtMost(f64),
    /// No more memory than the fastest peer.
    LeanerThanFastest,
    PeakMiB(f64),
    /// At most this many times the time per byte of another row.
    TimePerByte(&'static str, f64),
}

pub(super) const WORD_COUNT: Row = Row {
    name: "wordcount",
    title: "Word count: 512 MB, Zipf over 1M words",
    job: Job::WordCount,
    input: Text("zipf", 512 * MB),
    peers: &[HowdahOneCore, DuckDb, Polars, Coreutils, Spark, Hadoop],
    reduces: None,
    output_suffix: "",
    budget_mib: None,
    on_disk: false,
    goals: &[
        FasterThanAll(2.0),
        FasterThan(Hadoop, 30.0),
        FasterThan(HowdahOneCore, 1.8),
        LeanerThanFastest,
    ],
};

pub(super) const SORT: Row = Row {
    name: "sort",
    title: "Sort: 1 GB of random 100-byte lines",
    job: Job::Sort,
    input: Text("random", 1000 * MB),
    goals: &[
        FasterThanAll(2.0),
        FasterThan(Hadoop, 15.0),
        FasterThan(HowdahOneCore, 1.8),
        LeanerThanFastest,
    ],
    ..WORD_COUNT
};

const HARDER_DATA_GOALS: &[Goal] = &[
    FasterThanAll(2.0),
    FasterThan(Hadoop, 10.0),
    FasterThan(HowdahOneCore, 1.8),
    LeanerThanFastest,
];

const SORT_ON_DISK: Row = Row {
    name: "sort-1g-disk",
    title: "Sort: 1 GB in a 512 MiB budget, on disk",
    peers: &[DuckDb, Coreutils],
    budget_mib: Some(512),
    on_disk: true,
    goals: &[],
    ..SORT
};

const SPLITS: Row = Row {
    name: "splits-files",
    title: "Split planning: 100,000 files, 200,000 splits",
    job: Job::Splits,
    input: Tree {
        dirs: 100,
        files: 100_000,
        file_bytes: 64 * MIB,
    },
    peers: &[Hadoop],
    goals: &[FasterThan(Hadoop, 5.0)],
    ..WORD_COUNT
};

pub(super) const ROWS: &[Row] = &[
    WORD_COUNT,
    Row {
        name: "wordcount-flat",
        title: "Word count: 256 MB, nearly flat over 8M words",
        input: Text("flat", 256 * MB),
        goals: HARDER_DATA_GOALS,
        ..WORD_COUNT
    },
    SORT,
    Row {
        name: "sort-urls",
        title: "Sort: 512 MB of URLs with long shared prefixes",
        input: Text("urls", 512 * MB),
        goals: HARDER_DATA_GOALS,
        ..SORT
    },
    Row {
        name: "sort-64m",
        title: "Sort: 1 GB in a 64 MiB budget",
        peers: &[HowdahEncrypted, Coreutils],
        budget_mib: Some(64),
        goals: &[PeakMiB(96.0), EncryptionAddsAtMost(20.0)],
        ..SORT
    },
    SORT_ON_DISK,
    Row {
        name: "sort-10g-disk",
        title: "Sort: 10 GB in a 512 MiB budget, on disk",
        input: Text("random", 10_000 * MB),
        goals: &[
            FasterThanAll(2.0),
            TimePerByte(SORT_ON_DISK.name, 1.5),
            LeanerThanFastest,
        ],
        ..SORT_ON_DISK
    },
    Row {
        name: "small",
        title: "Word count: 10 KB, start to finish",
        input: Text("zipf", 10_000),
        peers: &[DuckDb, Polars, Coreutils, Spark, Hadoop],
        goals: &[FasterThan(Hadoop, 100.0)],
        ..WORD_COUNT
    },
    Row {
        name: "streaming",
        title: "Streaming word count with awk: 256 MB",
        job: Job::Streaming(&scripts::AWK),
        input: Text("zipf", 256 * MB),
        peers: &[Alone, Coreutils, Hadoop],
        goals: &[FasterThanAll(2.0), AddsAtMost(15.0)],
        ..WORD_COUNT
    },
    SPLITS,
    Row {
        name: "splits-large",
        title: "Split planning: 1,000 files, 1M splits",
        input: Tree {
            dirs: 10,
            files: 1000,
            file_bytes: 32_000 * MIB,
        },
        // 100 bytes a split.
        goals: &[FasterThan(Hadoop, 5.0), PeakMiB(95.0)],
        ..SPLITS
    },
    Row {
        name: "ls",
        title: "`fs -ls` of 10 files",
        job: Job::List,
        input: Tree {
            dirs: 1,
            files: 10,
            file_bytes: 64 * MIB,
        },
        goals: &[FasterThan(Hadoop, 100.0)],
        ..SPLITS
    },
];
