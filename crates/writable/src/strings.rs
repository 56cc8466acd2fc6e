//! Text and bytes, whose stored form is the bytes themselves.

use std::borrow::Cow;

use crate::{DataType, Datum, Encode, Result, field};

/// Binary data: a `BytesWritable` in files, printed in hex. Bare byte strings are `Text`.
///
/// The key or value type is `Bytes`, which owns a vector. User code is handed `Bytes<&[u8]>`, and
/// can emit `Bytes` of anything that holds bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes<B = Vec<u8>>(pub B);

impl<B: AsRef<[u8]>> AsRef<[u8]> for Bytes<B> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

macro_rules! string_datum {
    ($type:ty, $data_type:ident, $view:ty, |$bytes:ident| $borrow:expr, $own:expr) => {
        impl Datum for $type {
            type View<'a> = $view;
            type Scratch = Vec<u8>;
            const TYPE: DataType = DataType::$data_type;

            #[inline]
            fn store_field(&self, out: &mut Vec<u8>) -> Result<()> {
                self.write_field(out)
            }

            #[inline]
            fn view_field<'a>(input: &mut &'a [u8], scratch: &'a mut Vec<u8>) -> Result<$view> {
                let ($bytes, used) = field::read_bytes(input, scratch)?;
                *input = &input[used..];
                Ok($borrow)
            }

            fn decode_field(input: &mut &[u8]) -> Result<Self> {
                let mut $bytes = Vec::new();
                field::read_pieces(input, |piece| $bytes.extend_from_slice(piece))?;
                Ok($own)
            }

            #[inline]
            fn store(&self, out: &mut Vec<u8>) -> Result<()> {
                out.extend_from_slice(self.as_ref());
                Ok(())
            }

            #[inline]
            fn view<'a>($bytes: &'a [u8], _: &'a mut Vec<u8>) -> Result<$view> {
                Ok($borrow)
            }

            #[inline]
            fn decode(stored: &[u8]) -> Result<Self> {
                let $bytes = stored.to_vec();
                Ok($own)
            }

            #[inline(always)]
            fn lend<R>(&self, _: &mut Vec<u8>, f: impl FnOnce(&[u8]) -> R) -> Result<R> {
                Ok(f(self.as_ref()))
            }
        }
    };
}

string_datum!(Vec<u8>, TEXT, &'a [u8], |bytes| bytes, bytes);
string_datum!(
    Bytes,
    BYTES,
    Bytes<&'a [u8]>,
    |bytes| Bytes(bytes),
    Bytes(bytes)
);
string_datum!(
    String,
    TEXT,
    &'a str,
    |bytes| str::from_utf8(bytes)?,
    String::from_utf8(bytes).map_err(|error| error.utf8_error())?
);

macro_rules! string_encode {
    ($([$($generics:tt)*] $type:ty => $datum:ty, |$value:ident| $bytes:expr;)*) => {$(
        impl<$($generics)*> Encode for $type {
            type Datum = $datum;

            #[inline]
            fn write_field(&self, out: &mut Vec<u8>) -> Result<()> {
                let $value = self;
                field::write_bytes($bytes, out);
                Ok(())
            }

            #[inline(always)]
            fn with_stored<R>(&self, _: &mut Vec<u8>, f: impl FnOnce(&[u8]) -> R) -> Result<R> {
                let $value = self;
                Ok(f($bytes))
            }
        }
    )*};
}

string_encode! {
    [] String => String, |text| text.as_bytes();
    [] &str => String, |text| text.as_bytes();
    [] &&str => String, |text| text.as_bytes();
    [] Cow<'_, str> => String, |text| text.as_bytes();
    [] Vec<u8> => Vec<u8>, |bytes| bytes;
    [] &[u8] => Vec<u8>, |bytes| bytes;
    [] &&[u8] => Vec<u8>, |bytes| bytes;
    [] Cow<'_, [u8]> => Vec<u8>, |bytes| bytes;
    [const N: usize] [u8; N] => Vec<u8>, |bytes| bytes;
    [const N: usize] &[u8; N] => Vec<u8>, |bytes| *bytes;
    [B: AsRef<[u8]>] Bytes<B> => Bytes, |bytes| bytes.as_ref();
}
