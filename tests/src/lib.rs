//! Support for the tests that compare howdah with Hadoop.
