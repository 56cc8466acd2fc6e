//! Records from their field form.

use serde::de::value::U32Deserializer;
use serde::de::{self, DeserializeSeed, Error as _, Visitor};

use super::{END, MORE, WIDE_VARIANT, deeper};
use crate::field::take_array;
use crate::{Datum, Error, ErrorKind, Result};

pub(super) struct Decoder<'a, 'de> {
    input: &'a mut &'de [u8],
    /// Holds a string whose escapes have been undone.
    scratch: &'a mut Vec<u8>,
    depth: u32,
}

impl<'a, 'de> Decoder<'a, 'de> {
    #[inline]
    pub(super) fn new(input: &'a mut &'de [u8], scratch: &'a mut Vec<u8>) -> Self {
        Self {
            input,
            scratch,
            depth: 0,
        }
    }

    #[inline]
    fn nested(&mut self) -> Result<Decoder<'_, 'de>> {
        Ok(Decoder {
            input: self.input,
            scratch: self.scratch,
            depth: deeper(self.depth)?,
        })
    }

    #[inline]
    fn more(&mut self) -> Result<bool> {
        match take_array(self.input)? {
            [END] => Ok(false),
            [MORE] => Ok(true),
            _ => Err(ErrorKind::Malformed("option or sequence in a record").into()),
        }
    }

    #[inline]
    fn bytes(&mut self) -> Result<&[u8]> {
        let (bytes, used) = crate::field::read_bytes(self.input, self.scratch)?;
        *self.input = &self.input[used..];
        Ok(bytes)
    }
}

macro_rules! scalars {
    ($($method:ident $visit:ident),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(Datum::decode_field(self.input)?)
        }
    )*};
}

macro_rules! same_as {
    ($($method:ident($($ignored:ty),*) => $target:ident;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Decoder<'_, 'de> {
    type Error = Error;

    scalars!(
        deserialize_bool visit_bool, deserialize_f32 visit_f32, deserialize_f64 visit_f64,
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32,
        deserialize_i64 visit_i64, deserialize_u8 visit_u8, deserialize_u16 visit_u16,
        deserialize_u32 visit_u32, deserialize_u64 visit_u64
    );

    same_as! {
        deserialize_string() => deserialize_str;
        deserialize_byte_buf() => deserialize_bytes;
        deserialize_unit_struct(&str) => deserialize_unit;
        deserialize_identifier() => deserialize_any;
        deserialize_ignored_any() => deserialize_any;
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Error::custom(
            "a record must have a fixed shape; it cannot use `#[serde(untagged)]`, `tag`, `flatten` \
             or a type such as `serde_json::Value`",
        ))
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i128(i128::from_be_bytes(take_array(self.input)?) ^ i128::MIN)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u128(u128::from_be_bytes(take_array(self.input)?))
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let code = u32::decode_field(self.input)?;
        visitor.visit_char(char::from_u32(code).ok_or_else(|| Error::out_of_range(code, "char"))?)
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(str::from_utf8(self.bytes()?)?)
    }

    #[inline]
    fn deserialize_bytes<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        visitor.visit_bytes(self.bytes()?)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        if self.more()? {
            visitor.visit_some(self.nested()?)
        } else {
            visitor.visit_none()
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_newtype_struct(self.nested()?)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut elements = Elements {
            decoder: self,
            ended: false,
        };
        let value = visitor.visit_seq(&mut elements)?;
        elements.finish().map(|()| value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut elements = Elements {
            decoder: self,
            ended: false,
        };
        let value = visitor.visit_map(&mut elements)?;
        elements.finish().map(|()| value)
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(Fields {
            decoder: self,
            left: length,
        })
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(self)
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// A known number of values in a row.
struct Fields<'a, 'de> {
    decoder: Decoder<'a, 'de>,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Fields<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else {
            return Ok(None);
        };
        self.left = left;
        seed.deserialize(self.decoder.nested()?).map(Some)
    }
}

/// The marked elements of a sequence or a map.
struct Elements<'a, 'de> {
    decoder: Decoder<'a, 'de>,
    ended: bool,
}

impl Elements<'_, '_> {
    /// Takes the end mark if the visitor knew its length and did not ask for it.
    #[inline]
    fn finish(mut self) -> Result<()> {
        if !self.ended && self.decoder.more()? {
            return Err(Error::custom("a sequence is longer than its type allows"));
        }
        Ok(())
    }
}

impl<'de> de::SeqAccess<'de> for Elements<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.ended = self.ended || !self.decoder.more()?;
        if self.ended {
            return Ok(None);
        }
        seed.deserialize(self.decoder.nested()?).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Elements<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.decoder.nested()?)
    }
}

impl<'de> de::EnumAccess<'de> for Decoder<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let index = match u8::decode_field(self.input)? {
            WIDE_VARIANT => u32::decode_field(self.input)?,
            index => index.into(),
        };
        Ok((
            seed.deserialize(U32Deserializer::<Error>::new(index))?,
            self,
        ))
    }
}

impl<'de> de::VariantAccess<'de> for Decoder<'_, 'de> {
    type Error = Error;

    #[inline]
    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.nested()?)
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        de::Deserializer::deserialize_tuple(self, length, visitor)
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value> {
        self.tuple_variant(fields.len(), visitor)
    }
}
