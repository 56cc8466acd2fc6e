//! Records as text.

use serde::ser::{self, Serialize};

use super::{is_hash_set, sort_pieces};
use crate::float_text::write_float;
use crate::text::{write_bool, write_hex, write_integer};
use crate::{Error, Result};

pub(super) struct Printer<'a> {
    out: &'a mut Vec<u8>,
    /// Inside a sequence or a map, where a tab would start another column.
    in_collection: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>) -> Self {
        Self {
            out,
            in_collection: false,
        }
    }

    fn collection(self, [open, close]: [&'static [u8]; 2], sorted: bool) -> Items<'a> {
        self.out.extend_from_slice(open);
        Items {
            printer: Printer {
                out: self.out,
                in_collection: true,
            },
            close,
            first: true,
            starts: sorted.then(Vec::new),
        }
    }

    fn fields(self, variant: Option<&str>) -> Items<'a> {
        self.out
            .extend_from_slice(variant.unwrap_or_default().as_bytes());
        if self.in_collection {
            return self.collection([b"(", b")"], false);
        }
        Items {
            printer: self,
            close: b"",
            first: variant.is_none(),
            starts: None,
        }
    }

    fn separator(&self) -> &'static [u8] {
        if self.in_collection { b", " } else { b"\t" }
    }

    fn print<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(Printer {
            out: self.out,
            in_collection: self.in_collection,
        })
    }
}

macro_rules! scalars {
    ($($write:ident: $($method:ident $type:ty),*;)*) => {$($(
        fn $method(self, value: $type) -> Result<()> {
            $write(value, self.out);
            Ok(())
        }
    )*)*};
}

macro_rules! fields {
    ($($method:ident($($ignored:ty),*) $($variant:ident)?;)*) => {$(
        fn $method(self, $(_: $ignored,)* $($variant: &str,)? _: usize) -> Result<Items<'a>> {
            Ok(self.fields(None$(.or(Some($variant)))?))
        }
    )*};
}

impl<'a> ser::Serializer for Printer<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Items<'a>;
    type SerializeMap = Items<'a>;
    type SerializeTuple = Items<'a>;
    type SerializeTupleStruct = Items<'a>;
    type SerializeTupleVariant = Items<'a>;
    type SerializeStruct = Items<'a>;
    type SerializeStructVariant = Items<'a>;

    scalars! {
        write_bool: serialize_bool bool;
        write_float: serialize_f32 f32, serialize_f64 f64;
        write_integer: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64,
            serialize_i128 i128, serialize_u8 u8, serialize_u16 u16, serialize_u32 u32,
            serialize_u64 u64, serialize_u128 u128;
    }

    fn serialize_char(self, value: char) -> Result<()> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result<()> {
        self.out.extend_from_slice(value.as_bytes());
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<()> {
        write_hex(value, self.out.len(), self.out);
        Ok(())
    }

    fn serialize_none(self) -> Result<()> {
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<()> {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<()> {
        Ok(())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<()> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Result<()>
    where
        T: Serialize + ?Sized,
    {
        let mut fields = self.fields(Some(variant));
        fields.item(value)?;
        fields.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items<'a>> {
        Ok(self.collection([b"[", b"]"], false))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, elements: I) -> Result<()> {
        let mut items = self.collection([b"[", b"]"], is_hash_set::<I>());
        elements
            .into_iter()
            .try_for_each(|element| items.item(&element))?;
        items.finish()
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Items<'a>> {
        Ok(self.collection([b"{", b"}"], true))
    }

    fields! {
        serialize_tuple();
        serialize_tuple_struct(&str);
        serialize_struct(&str);
        serialize_tuple_variant(&str, u32) variant;
        serialize_struct_variant(&str, u32) variant;
    }
}

/// The separated parts of a struct, a sequence or a map.
pub(super) struct Items<'a> {
    printer: Printer<'a>,
    close: &'static [u8],
    first: bool,
    /// Where each item begins, if they are to be sorted so that every run prints the same.
    starts: Option<Vec<usize>>,
}

impl Items<'_> {
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        if !std::mem::take(&mut self.first) {
            let separator = self.printer.separator();
            self.printer.out.extend_from_slice(separator);
        }
        if let Some(starts) = &mut self.starts {
            starts.push(self.printer.out.len());
        }
        self.printer.print(value)
    }

    fn finish(self) -> Result<()> {
        let separator = self.printer.separator();
        if let Some(starts) = &self.starts {
            sort_pieces(self.printer.out, starts, separator);
        }
        self.printer.out.extend_from_slice(self.close);
        Ok(())
    }
}

macro_rules! items {
    ($($trait:ident $method:ident($($name:ty)?) $({$more:item})?;)*) => {$(
        impl ser::$trait for Items<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<()> {
                self.item(value)
            }

            fn end(self) -> Result<()> {
                self.finish()
            }

            $($more)?
        }
    )*};
}

items! {
    SerializeSeq serialize_element();
    SerializeTuple serialize_element();
    SerializeTupleStruct serialize_field();
    SerializeTupleVariant serialize_field();
    SerializeStruct serialize_field(&str);
    SerializeStructVariant serialize_field(&str);
    SerializeMap serialize_key() {
        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
            self.printer.out.push(b'=');
            self.printer.print(value)
        }
    };
}
