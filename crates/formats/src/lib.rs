//! Hadoop's record readers, record writers and output committers.
