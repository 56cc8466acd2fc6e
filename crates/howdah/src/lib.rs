//! Hadoop MapReduce for Rust, with no JVM.
