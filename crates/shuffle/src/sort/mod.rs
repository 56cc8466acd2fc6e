//! Putting records in order: in one buffer, and then across as many as the input needs.

mod buffer;
mod order;
mod sorter;

pub(crate) use buffer::SortBuffer;
pub(crate) use sorter::Sorter;
