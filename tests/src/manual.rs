//! The manual's Rust, as doctests. `docs/writing-jobs.md` is the guide of the `howdah` crate, and
//! is tested there.

#[doc = include_str!("../../docs/crates.md")]
mod crates {}

#[doc = include_str!("../../docs/s3.md")]
mod s3 {}

#[doc = include_str!("../../docs/security.md")]
mod security {}

#[doc = include_str!("../../README.md")]
mod readme {}
