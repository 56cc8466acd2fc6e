//! Hadoop's layered XML configuration.
