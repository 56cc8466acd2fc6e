//! Under any fault, a job ends with exactly the right output, or with a clear error and none.
//!
//! `cargo xtask faults` runs these as root in a mount namespace of their own. They need Linux 5.8.

#![cfg(target_os = "linux")]

mod changes;
mod crowds;
mod every_step;
mod resources;
mod sample;
mod sandbox;
mod scale;
mod sharing;
mod tracer;
