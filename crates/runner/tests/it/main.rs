//! Whole jobs, submitted to the local provider.

mod cache;
mod fixture;
mod life;
