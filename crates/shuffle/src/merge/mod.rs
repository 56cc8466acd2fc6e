//! Merging runs, on as many cores as are idle, into one ordered stream.
//!
//! The cutter takes the next key range off every run: a batch, whole in memory. Any thread merges
//! a batch into a chunk of output. The calling thread receives the chunks in order.

mod batch;
mod cutter;
mod pipeline;
mod records;
mod source;
mod tournament;

pub use batch::{Encoder, MergeCounts};
pub(crate) use batch::{Framer, Unpacking};
pub(crate) use pipeline::{merge, read};
pub use records::Records;
