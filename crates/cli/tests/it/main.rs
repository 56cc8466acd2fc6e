//! The `howdah` executable, run as its users run it.

mod conf;
mod fs;
mod job;
mod manual;
mod run;
mod splits;
mod streaming;
mod support;
mod tokens;
mod usage;
