//! The shuffle against a plain reference, and against files that Hadoop wrote.

mod damage;
mod hadoop_files;
mod reference;
mod support;
