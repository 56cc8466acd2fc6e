//! Compression in Hadoop's framings.
