//! The formats and committers, through their public interface.

mod classes;
mod commit;
mod conformance;
mod damage;
mod inputs;
mod output;
mod sequence;
mod support;
mod text;
