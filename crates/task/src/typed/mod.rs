//! The typed way to define a job. Everything here is a thin, inlined layer over the raw traits.

mod builder;
mod fold;
mod mapper;
mod output;
mod reader;
mod reducer;

use howdah_writable::Datum;

pub use builder::Mapped;
pub use fold::Sum;
pub use mapper::{Mapper, map_blocks, map_lines, map_records, map_text, map_with};
pub use output::Output;
pub use reader::{TextReader, map_files, map_splits};
pub use reducer::{Reducer, Values};

use crate::Types;

/// A key or a value borrowed from the engine's buffers: `&str` for `String`, `&[u8]` for
/// `Vec<u8>`, `&T` for a serde record, and numbers as they are.
pub type View<'a, T> = <T as Datum>::View<'a>;

const fn types<K: Datum, V: Datum>() -> Types {
    (K::TYPE, V::TYPE)
}
