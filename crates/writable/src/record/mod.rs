//! A user's own types as keys and values, through serde.

mod decode;
mod encode;
mod print;

use std::any::{TypeId, type_name};
use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::decode::Decoder;
use self::encode::Encoder;
use self::print::Printer;
use crate::data_type::Repr;
use crate::{DataType, Datum, Error, ErrorKind, Result};

/// Makes a struct or enum a key or a value. Emit it by reference; user code is handed a reference.
///
/// ```
/// use howdah_writable::{Datum, Encode, Record};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct Reading {
///     station: String,
///     celsius: Option<f32>,
/// }
/// impl Record for Reading {}
///
/// let stored = (&Reading { station: "oslo".into(), celsius: Some(-3.5) }).to_stored()?;
/// let mut line = Vec::new();
/// Reading::TYPE.write_text(&stored, &mut line)?;
/// assert_eq!(line, b"oslo\t-3.5");
/// # Ok::<(), howdah_writable::Error>(())
/// ```
///
/// # Order
/// Records sort by what they serialize, as `derive(Ord)` sorts: field by field, variants as
/// declared, `None` first, sequences and maps element by element. A hand-written `Ord` plays no
/// part, nor does a `Reverse` field, which serde hides: to sort downwards, emit a tuple such as
/// `(&station, Reverse(year))`. Maps and `HashSet`s are written sorted, so equal ones are one key.
///
/// # Text
/// Fields are separated by tabs, and `None` and `()` are empty. A variant gives its name and then
/// its fields. Sequences print as `[a, b]`, maps as `{k=v, k=v}`, and structs inside them as `(a, b)`.
///
/// # Limits
/// The encoding holds no field names. `flatten`, `untagged`, `tag` and `skip_serializing_if` need
/// them, and give an error. Variants marked `skip` must come last. Values nest at most 256 deep.
pub trait Record: Serialize + DeserializeOwned + Send + 'static {}

/// Bounds the stack that a recursive type, or corrupt bytes read as one, can use.
const MAX_DEPTH: u32 = 256;

/// Ends a sequence or a map, and marks `None`.
const END: u8 = 0;
/// Comes before each element, and marks `Some`.
const MORE: u8 = 1;
/// Variant indexes below this take one byte; the others follow it in four.
const WIDE_VARIANT: u8 = u8::MAX;

#[diagnostic::do_not_recommend]
impl<T: Record> Datum for T {
    type View<'a> = &'a T;
    type Scratch = (Option<T>, Vec<u8>);
    const TYPE: DataType = DataType(Repr::Record(&RecordType {
        id: TypeId::of::<T>,
        name: type_name::<T>,
        skip: |input| T::decode_field(input).map(drop),
        write_text: |input, out| T::decode_field(input)?.serialize(Printer::new(out)),
    }));

    #[inline]
    fn store_field(&self, out: &mut Vec<u8>) -> Result<()> {
        self.serialize(Encoder::new(out))
    }

    #[inline]
    fn view_field<'a>(input: &mut &'a [u8], (slot, bytes): &'a mut Self::Scratch) -> Result<&'a T> {
        let decoder = Decoder::new(input, bytes);
        match slot {
            Some(last) => T::deserialize_in_place(decoder, last).map(|()| &*last),
            None => Ok(slot.insert(T::deserialize(decoder)?)),
        }
    }

    #[inline]
    fn decode_field(input: &mut &[u8]) -> Result<Self> {
        T::deserialize(Decoder::new(input, &mut Vec::new()))
    }
}

/// What a [`DataType`] knows of a [`Record`].
#[derive(Debug)]
pub(crate) struct RecordType {
    id: fn() -> TypeId,
    pub(crate) name: fn() -> &'static str,
    pub(crate) skip: fn(&mut &[u8]) -> Result<()>,
    pub(crate) write_text: fn(&mut &[u8], &mut Vec<u8>) -> Result<()>,
}

impl PartialEq for RecordType {
    fn eq(&self, other: &Self) -> bool {
        (self.id)() == (other.id)()
    }
}

impl Eq for RecordType {}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        ErrorKind::Record(message.to_string()).into()
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        ErrorKind::Record(message.to_string()).into()
    }
}

#[inline]
fn deeper(depth: u32) -> Result<u32> {
    if depth == MAX_DEPTH {
        return Err(ErrorKind::Record(format!("a record nests more than {MAX_DEPTH} deep")).into());
    }
    Ok(depth + 1)
}

/// Whether a collection is a hash set. serde presents one as a sequence, in an order that differs
/// between equal sets, and only the name of the type gives it away.
#[inline]
fn is_hash_set<Collection>() -> bool {
    let path = type_name::<Collection>().split('<').next();
    path.is_some_and(|path| path.ends_with("::HashSet"))
}

/// Sorts the pieces that begin at `starts`, have `gap` between them, and run to the end of `out`.
fn sort_pieces(out: &mut [u8], starts: &[usize], gap: &[u8]) {
    let Some(&first) = starts.first() else { return };
    let ends = starts[1..]
        .iter()
        .map(|next| next - gap.len())
        .chain([out.len()]);
    let pieces = starts
        .iter()
        .zip(ends)
        .map(|(&start, end)| &out[start..end]);
    if !pieces.clone().is_sorted() {
        let mut pieces: Vec<_> = pieces.collect();
        pieces.sort_unstable();
        let sorted = pieces.join(gap);
        out[first..].copy_from_slice(&sorted);
    }
}
