//! Whole jobs, through the real submission path.

mod cases;
mod counters;
mod features;
mod processes;
mod readers;
mod reference;
mod site;
mod test_job;
