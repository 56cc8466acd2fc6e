//! Tuples, which are their fields in a row, and `Reverse`, which is a field inverted.

use std::cmp::Reverse;

use crate::data_type::Repr;
use crate::{DataType, Datum, Encode, Result, field};

impl<T: Datum> Datum for Reverse<T> {
    type View<'a> = Reverse<T::View<'a>>;
    type Scratch = (Vec<u8>, T::Scratch);
    const TYPE: DataType = DataType(Repr::Reverse(&T::TYPE));

    #[inline]
    fn store_field(&self, out: &mut Vec<u8>) -> Result<()> {
        Reverse(&self.0).write_field(out)
    }

    #[inline]
    fn view_field<'a>(
        input: &mut &'a [u8],
        (upright, scratch): &'a mut Self::Scratch,
    ) -> Result<Self::View<'a>> {
        upright.resize(input.len(), 0);
        field::read_inverted_in(input, upright, |input| T::view_field(input, scratch)).map(Reverse)
    }

    fn decode_field(input: &mut &[u8]) -> Result<Self> {
        field::read_inverted(input, T::decode_field).map(Reverse)
    }
}

impl<E: Encode> Encode for Reverse<E> {
    type Datum = Reverse<E::Datum>;

    #[inline]
    fn write_field(&self, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        self.0.write_field(out)?;
        field::invert(&mut out[start..]);
        Ok(())
    }
}

macro_rules! tuple {
    ($($name:ident $index:tt),*) => {
        impl<$($name: Datum),*> Datum for ($($name,)*) {
            type View<'a> = ($($name::View<'a>,)*);
            type Scratch = ($($name::Scratch,)*);
            const TYPE: DataType = DataType(Repr::Tuple(&[$($name::TYPE),*]));

            #[inline]
            fn store_field(&self, out: &mut Vec<u8>) -> Result<()> {
                $(self.$index.store_field(out)?;)*
                Ok(())
            }

            #[inline]
            fn view_field<'a>(
                input: &mut &'a [u8],
                scratch: &'a mut Self::Scratch,
            ) -> Result<Self::View<'a>> {
                Ok(($($name::view_field(input, &mut scratch.$index)?,)*))
            }

            #[inline]
            fn decode_field(input: &mut &[u8]) -> Result<Self> {
                Ok(($($name::decode_field(input)?,)*))
            }
        }

        impl<$($name: Encode),*> Encode for ($($name,)*) {
            type Datum = ($($name::Datum,)*);

            #[inline]
            fn write_field(&self, out: &mut Vec<u8>) -> Result<()> {
                $(self.$index.write_field(out)?;)*
                Ok(())
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
