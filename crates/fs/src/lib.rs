//! Hadoop's paths, globs and file system interface.
