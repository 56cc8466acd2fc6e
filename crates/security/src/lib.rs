//! Hadoop's user identity, access lists, credentials and shuffle keys.
