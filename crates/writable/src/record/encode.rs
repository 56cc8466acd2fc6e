//! Records to their field form.

use serde::ser::{self, Error as _, Serialize};

use super::{END, MORE, WIDE_VARIANT, deeper, is_hash_set, sort_pieces};
use crate::{Datum, Error, Result, field};

pub(super) struct Encoder<'a> {
    out: &'a mut Vec<u8>,
    depth: u32,
}

impl<'a> Encoder<'a> {
    #[inline]
    pub(super) fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, depth: 0 }
    }

    #[inline]
    fn nested<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(Encoder {
            out: self.out,
            depth: deeper(self.depth)?,
        })
    }

    #[inline]
    fn variant(self, index: u32) -> Self {
        if index < u32::from(WIDE_VARIANT) {
            self.out.push(index as u8);
        } else {
            self.out.push(WIDE_VARIANT);
            self.out.extend_from_slice(&index.to_be_bytes());
        }
        self
    }

    #[inline]
    fn collection(self, sorted: bool) -> Collection<'a> {
        Collection {
            encoder: self,
            starts: sorted.then(Vec::new),
        }
    }
}

macro_rules! scalars {
    ($($method:ident $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<()> {
            value.store_field(self.out)
        }
    )*};
}

impl<'a> ser::Serializer for Encoder<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Collection<'a>;
    type SerializeMap = Collection<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars!(
        serialize_bool bool, serialize_f32 f32, serialize_f64 f64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64
    );

    fn serialize_i128(self, value: i128) -> Result<()> {
        self.serialize_u128((value ^ i128::MIN) as u128)
    }

    fn serialize_u128(self, value: u128) -> Result<()> {
        self.out.extend_from_slice(&value.to_be_bytes());
        Ok(())
    }

    #[inline]
    fn serialize_char(self, value: char) -> Result<()> {
        self.serialize_u32(value.into())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<()> {
        self.serialize_bytes(value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Result<()> {
        field::write_bytes(value, self.out);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result<()> {
        self.serialize_u8(END)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result<()> {
        self.out.push(MORE);
        self.nested(value)
    }

    #[inline]
    fn serialize_unit(self) -> Result<()> {
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Result<()> {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Result<()> {
        self.variant(index).serialize_unit()
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(mut self, _: &str, value: &T) -> Result<()> {
        self.nested(value)
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &str, index: u32, _: &str, value: &T) -> Result<()>
    where
        T: Serialize + ?Sized,
    {
        self.variant(index).nested(value)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Collection<'a>> {
        Ok(self.collection(false))
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<()> {
        let mut collection = self.collection(is_hash_set::<I>());
        items
            .into_iter()
            .try_for_each(|item| collection.element(&item))?;
        collection.finish()
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Collection<'a>> {
        // Derived code leaves out the length only for a flattened struct, which cannot be read back.
        match length {
            Some(_) => Ok(self.collection(true)),
            None => Err(Error::custom(
                "a record cannot use `#[serde(flatten)]` or a map of unknown length",
            )),
        }
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self> {
        Ok(self.variant(index))
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self> {
        Ok(self.variant(index))
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! fields_in_a_row {
    ($($trait:ident $method:ident($($name:ty)?) {$($more:item)?})*) => {$(
        impl ser::$trait for Encoder<'_> {
            type Ok = ();
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<()> {
                self.nested(value)
            }

            #[inline]
            fn end(self) -> Result<()> {
                Ok(())
            }

            $($more)?
        }
    )*};
}

fields_in_a_row! {
    SerializeTuple serialize_element() {}
    SerializeTupleStruct serialize_field() {}
    SerializeTupleVariant serialize_field() {}
    SerializeStruct serialize_field(&str) {
        fn skip_field(&mut self, name: &str) -> Result<()> { Err(skipped(name)) }
    }
    SerializeStructVariant serialize_field(&str) {
        fn skip_field(&mut self, name: &str) -> Result<()> { Err(skipped(name)) }
    }
}

fn skipped(name: &str) -> Error {
    Error::custom(format_args!(
        "a record cannot leave out its field `{name}`; remove `skip_serializing_if`"
    ))
}

pub(super) struct Collection<'a> {
    encoder: Encoder<'a>,
    /// Where each element begins, if they are to be sorted.
    starts: Option<Vec<usize>>,
}

impl Collection<'_> {
    #[inline]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.encoder.out.push(MORE);
        if let Some(starts) = &mut self.starts {
            starts.push(self.encoder.out.len());
        }
        self.encoder.nested(value)
    }

    #[inline]
    fn finish(self) -> Result<()> {
        if let Some(starts) = &self.starts {
            sort_pieces(self.encoder.out, starts, &[MORE]);
        }
        self.encoder.out.push(END);
        Ok(())
    }
}

impl ser::SerializeSeq for Collection<'_> {
    type Ok = ();
    type Error = Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.element(value)
    }

    #[inline]
    fn end(self) -> Result<()> {
        self.finish()
    }
}

impl ser::SerializeMap for Collection<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.element(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.encoder.nested(value)
    }

    fn end(self) -> Result<()> {
        self.finish()
    }
}
