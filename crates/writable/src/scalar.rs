//! Fixed-width values: numbers, `bool` and `()`.

use std::marker::PhantomData;

use crate::data_type::Repr;
use crate::field::take_array;
use crate::{DataType, Datum, Encode, Error, ErrorKind, Result};

/// An `i32` that is a `VIntWritable` in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VInt(pub i32);

/// An `i64` that is a `VLongWritable` in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VLong(pub i64);

mod by_value {
    /// Marks the scalars, as `Scalar<T>: IsScalar`.
    ///
    /// They share one `Encode` impl, which is what lets the compiler give the literal in
    /// `emit(word, 1)` the job's value type. Other crates cannot implement a trait for this
    /// wrapper, which proves that the impl does not overlap the one for references.
    pub struct Scalar<T>(super::PhantomData<T>);

    pub trait IsScalar {}
}
use by_value::{IsScalar, Scalar};

#[diagnostic::do_not_recommend]
impl<T> Encode for T
where
    Scalar<T>: IsScalar,
    T: Datum,
{
    type Datum = T;

    #[inline]
    fn write_field(&self, out: &mut Vec<u8>) -> Result<()> {
        self.store_field(out)
    }

    #[inline(always)]
    fn with_stored<R>(&self, scratch: &mut Vec<u8>, f: impl FnOnce(&[u8]) -> R) -> Result<R> {
        self.lend(scratch, f)
    }
}

macro_rules! scalar {
    ($type:ty, $repr:ident, |$value:pat_param| $to_bytes:expr, |$bytes:pat_param| $from_bytes:expr) => {
        impl IsScalar for Scalar<$type> {}

        impl Datum for $type {
            type View<'a> = Self;
            type Scratch = ();
            const TYPE: DataType = DataType(Repr::$repr);

            #[inline]
            fn store_field(&self, out: &mut Vec<u8>) -> Result<()> {
                let $value = *self;
                out.extend_from_slice(&$to_bytes);
                Ok(())
            }

            #[inline]
            fn view_field(input: &mut &[u8], _: &mut ()) -> Result<Self> {
                Self::decode_field(input)
            }

            #[inline]
            fn decode_field(input: &mut &[u8]) -> Result<Self> {
                let $bytes = take_array(input)?;
                $from_bytes
            }

            #[inline(always)]
            fn lend<R>(&self, _: &mut Vec<u8>, f: impl FnOnce(&[u8]) -> R) -> Result<R> {
                let $value = *self;
                Ok(f(&$to_bytes))
            }
        }
    };
}

/// Flipping the sign bit puts negative numbers first; for unsigned types `MIN` is zero.
macro_rules! integers {
    ($($type:ty: $repr:ident),*) => {$(
        scalar!($type, $repr, |value| (value ^ <$type>::MIN).to_be_bytes(), |bytes| {
            Ok(<$type>::from_be_bytes(bytes) ^ <$type>::MIN)
        });
    )*};
}

/// The order of Java's `Double.compare`: -0.0 is below 0.0, and all NaNs are one value, the highest.
macro_rules! float {
    ($type:ty, $repr:ident, $bits:ty, $nan:literal) => {
        scalar!(
            $type,
            $repr,
            |value| {
                let bits = if value.is_nan() {
                    $nan
                } else {
                    value.to_bits() as $bits
                };
                (if bits < 0 { !bits } else { bits ^ <$bits>::MIN }).to_be_bytes()
            },
            |bytes| {
                let ordered = <$bits>::from_be_bytes(bytes);
                let bits = if ordered < 0 {
                    ordered ^ <$bits>::MIN
                } else {
                    !ordered
                };
                Ok(<$type>::from_bits(bits as _))
            }
        );
    };
}

integers!(i8: Byte, i16: Short, i32: Int, i64: Long, u8: U8, u16: U16, u32: U32, u64: U64);
float!(f32, Float, i32, 0x7fc0_0000);
float!(f64, Double, i64, 0x7ff8_0000_0000_0000);
scalar!(usize, U64, |value| (value as u64).to_be_bytes(), |bytes| {
    let value = u64::from_be_bytes(bytes);
    usize::try_from(value).map_err(|_| Error::out_of_range(value, "usize"))
});
scalar!(
    VInt,
    VInt,
    |VInt(value)| (value ^ i32::MIN).to_be_bytes(),
    |bytes| Ok(VInt(i32::from_be_bytes(bytes) ^ i32::MIN))
);
scalar!(
    VLong,
    VLong,
    |VLong(value)| (value ^ i64::MIN).to_be_bytes(),
    |bytes| Ok(VLong(i64::from_be_bytes(bytes) ^ i64::MIN))
);
scalar!(
    bool,
    Boolean,
    |value| [u8::from(value)],
    |[byte]| match byte {
        0 | 1 => Ok(byte == 1),
        _ => Err(ErrorKind::Malformed("boolean").into()),
    }
);
scalar!((), Null, |()| [], |[]| Ok(()));
