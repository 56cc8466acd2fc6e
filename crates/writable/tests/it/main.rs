//! The crate through its public interface.

mod conformance;
mod emitting;
mod ordering;
mod records;

use howdah_writable::{Datum, Encode};

fn text<E: Encode>(value: E) -> String {
    let mut out = Vec::new();
    E::Datum::TYPE
        .write_text(&value.to_stored().unwrap(), &mut out)
        .unwrap();
    String::from_utf8(out).unwrap()
}
