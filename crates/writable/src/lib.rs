//! Hadoop's value encodings, with their hash, order and text form.
