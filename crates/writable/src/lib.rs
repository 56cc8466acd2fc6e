//! Hadoop's value encodings, with their hash, order and text form.
//!
//! Every key and value has a **stored form**: bytes whose plain order is the order of Hadoop's
//! comparator for that type, so that an engine can sort and group without knowing any type.
//!
//! - [`Datum`] is an owned key or value type, and reads the stored form.
//! - [`Encode`] is anything that can be emitted as a `Datum`, owned or borrowed.
//! - [`DataType`] describes a `Datum` at run time. It turns the stored form into Java's hash
//!   code, into text, and to and from the bytes of `Writable.write`.
//!
//! ```
//! use howdah_writable::{DataType, Datum, Encode, hash_partition};
//!
//! let stored = ("oslo", -1.5).to_stored()?;
//! assert!(stored < ("oslo", 0.25).to_stored()?);
//! assert_eq!(<(String, f64)>::decode(&stored)?, ("oslo".to_owned(), -1.5));
//!
//! let mut line = Vec::new();
//! <(String, f64)>::TYPE.write_text(&stored, &mut line)?;
//! assert_eq!(line, b"oslo\t-1.5");
//!
//! // The reducer, out of seven, to which Hadoop sends this `Text`.
//! assert_eq!(hash_partition(DataType::TEXT.hash_code(b"ab"), 7), 6);
//! # Ok::<(), howdah_writable::Error>(())
//! ```
//!
//! | Rust | Writable |
//! |---|---|
//! | `String`, `Vec<u8>` | `Text` |
//! | [`Bytes`] | `BytesWritable` |
//! | `()`, `bool` | `NullWritable`, `BooleanWritable` |
//! | `i8`, `i16`, `i32`, `i64` | `ByteWritable`, `ShortWritable`, `IntWritable`, `LongWritable` |
//! | `u8`, `u16`, `u32` | The next wider of those |
//! | `u64`, `usize` | `LongWritable`; writing one above `i64::MAX` as a Writable is an error |
//! | [`VInt`], [`VLong`] | `VIntWritable`, `VLongWritable` |
//! | `f32`, `f64` | `FloatWritable`, `DoubleWritable` |
//! | Tuples, [`Reverse`](std::cmp::Reverse), a `Record` (feature `serde`) | `BytesWritable` holding the stored form |

mod composite;
mod data_type;
mod datum;
mod error;
pub mod field;
mod float_text;
#[cfg(feature = "serde")]
mod record;
mod scalar;
mod strings;
mod text;
pub mod typed_bytes;
pub mod vint;
mod wire;

pub use data_type::{DataType, hash_partition};
pub use datum::{Datum, Encode};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "serde")]
pub use record::Record;
pub use scalar::{VInt, VLong};
pub use strings::Bytes;
