//! The crate through its public items, with a provider that only records what it is handed.

mod cache;
mod fixture;
mod options;
mod submit;
mod vectors;
