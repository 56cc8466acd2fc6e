//! Hadoop's input listing, split planning and split files.
