//! The two traits between user code and stored bytes.

use crate::field::read_all;
use crate::{DataType, Result};

/// The owned type of a key or a value. The [crate's first page](crate) lists them.
///
/// A value has two encodings, both ordered like the value. The *stored form* stands alone, and its
/// length is kept elsewhere. The *field form* ends itself, for use inside a tuple. They are the
/// same unless a type overrides [`store`](Self::store), [`view`](Self::view) and
/// [`decode`](Self::decode), as strings do.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key or a value",
    label = "not a key or value type",
    note = "keys and values are `String`, `Vec<u8>`, `Bytes`, numbers, `bool`, `()`, `Reverse<T>` and tuples of up to six of these",
    note = "for your own type, derive `Serialize` and `Deserialize`, then add `impl Record for YourType {{}}`"
)]
pub trait Datum: Sized + Send + 'static {
    /// What user code is handed: `&str` for a `String`, `i64` for an `i64`, and so on.
    type View<'a>: Encode<Datum = Self>;
    /// Kept from one record to the next, so that viewing does not allocate.
    type Scratch: Default + Send;
    /// This type at run time.
    const TYPE: DataType;

    /// Appends the field form.
    fn store_field(&self, out: &mut Vec<u8>) -> Result<()>;

    /// Borrows the value whose field form starts `input`, and advances `input` past it.
    fn view_field<'a>(
        input: &mut &'a [u8],
        scratch: &'a mut Self::Scratch,
    ) -> Result<Self::View<'a>>;

    /// Copies out the value whose field form starts `input`, and advances `input` past it.
    fn decode_field(input: &mut &[u8]) -> Result<Self>;

    /// Appends the stored form.
    #[inline]
    fn store(&self, out: &mut Vec<u8>) -> Result<()> {
        self.store_field(out)
    }

    /// Borrows a value from its stored form.
    #[inline]
    fn view<'a>(stored: &'a [u8], scratch: &'a mut Self::Scratch) -> Result<Self::View<'a>> {
        read_all(stored, |input| Self::view_field(input, scratch))
    }

    /// Copies a value out of its stored form.
    #[inline]
    fn decode(stored: &[u8]) -> Result<Self> {
        read_all(stored, Self::decode_field)
    }

    /// Calls `f` with the stored form. This is [`Encode::with_stored`] for `&Self`.
    #[inline(always)]
    fn lend<R>(&self, scratch: &mut Vec<u8>, f: impl FnOnce(&[u8]) -> R) -> Result<R> {
        scratch.clear();
        self.store(scratch)?;
        Ok(f(scratch))
    }
}

/// Anything that can be emitted: a [`Datum`], a reference to one, or a borrowed form such as `&str`.
///
/// Each names one `Datum`, so what a mapper emits settles its job's types, and a number literal
/// takes the type that the job already has.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be emitted as a key or a value",
    label = "cannot be emitted",
    note = "emit `&str`, `String`, `&[u8]`, `Vec<u8>`, `Bytes`, a number, `bool`, `()`, `Reverse(x)` or a tuple of up to six of these",
    note = "for your own type, derive `Serialize` and `Deserialize`, add `impl Record for YourType {{}}`, and emit a reference: `&value`"
)]
pub trait Encode {
    /// The type that reads this value back.
    type Datum: Datum;

    /// Appends the field form.
    fn write_field(&self, out: &mut Vec<u8>) -> Result<()>;

    /// Calls `f` with the stored form. Strings are passed as they are and numbers from the stack;
    /// other types are built in `scratch`, replacing what it held.
    #[inline(always)]
    fn with_stored<R>(&self, scratch: &mut Vec<u8>, f: impl FnOnce(&[u8]) -> R) -> Result<R> {
        scratch.clear();
        self.write_field(scratch)?;
        Ok(f(scratch))
    }

    /// The stored form, newly allocated.
    fn to_stored(&self) -> Result<Vec<u8>> {
        self.with_stored(&mut Vec::new(), <[u8]>::to_vec)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Datum> Encode for &T {
    type Datum = T;

    #[inline]
    fn write_field(&self, out: &mut Vec<u8>) -> Result<()> {
        T::store_field(self, out)
    }

    #[inline(always)]
    fn with_stored<R>(&self, scratch: &mut Vec<u8>, f: impl FnOnce(&[u8]) -> R) -> Result<R> {
        T::lend(self, scratch, f)
    }
}
