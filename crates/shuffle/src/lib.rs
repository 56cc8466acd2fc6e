//! Collect, fold, sort, spill and merge records inside a memory budget.
//!
//! Records are pairs of byte strings, and keys are ordered as bytes. A [`Shuffle`] holds what one
//! job's workers share. Each worker gives its records to a [`Collector`], which leaves sorted
//! [`Runs`]. Those settle into a [`Shuffled`], from which each partition is read in key order.
//!
//! ```
//! use std::{num::NonZeroUsize, sync::Arc};
//! use howdah_shuffle::{Budget, Collector, Error, Shuffle};
//!
//! let budget = Budget::new(64 << 20, NonZeroUsize::MIN);
//! let shuffle = Arc::new(Shuffle::new(budget, std::env::temp_dir()));
//!
//! let mut collector = Collector::new(&shuffle);
//! collector.collect(b"pear", b"green")?;
//! collector.collect(b"fig", b"purple")?;
//!
//! collector.finish()?.settle(&shuffle)?.read(0, |mut records| {
//!     assert_eq!(records.next()?, Some((&b"fig"[..], &b"purple"[..])));
//!     Ok::<(), Error>(())
//! })?;
//! # Ok::<(), Error>(())
//! ```
//!
//! The result is the same under any [`Budget`], apart from the order of values within a key. Past
//! the budget, records go to disk in Hadoop's IFile format, through one [`Layer`] that compresses
//! and encrypts. When maps and reduces run in different processes,
//! [`Shuffled::write_segments`] writes a map's output file and an [`Inbox`] gathers a reducer's
//! segments from such files.

mod budget;
mod bytes;
mod collector;
mod cores;
mod entry;
mod error;
mod fold;
mod hardware;
mod inbox;
mod merge;
mod pack;
mod record;
mod run;
mod shuffle;
mod shuffled;
mod sort;
mod spill;
mod stage;

pub use budget::Budget;
pub use collector::Collector;
pub use cores::Cores;
pub use error::{CallerError, Error, Result};
pub use fold::{AnyFold, Fold};
pub use inbox::Inbox;
pub use merge::{Encoder, MergeCounts, Records};
pub use record::Record;
use record::Sink;
pub use shuffle::{Heartbeat, Partitioner, Shuffle, Spilled};
pub use shuffled::{Runs, Shuffled};
pub use spill::{Index, Layer, Segment};
pub use stage::{Combine, Stage};
