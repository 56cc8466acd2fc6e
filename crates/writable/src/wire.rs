//! Between the stored form and the bytes of `Writable.write`.

use crate::data_type::Repr;
use crate::field::{read_all, take, take_array};
use crate::{DataType, Datum, Error, ErrorKind, Result, vint};

impl DataType {
    /// Appends what `Writable.write` writes for this value.
    #[inline]
    pub fn write_writable(&self, stored: &[u8], out: &mut Vec<u8>) -> Result<()> {
        match self.writable().0 {
            Repr::Text => {
                java_length(stored)?;
                vint::write_text(out, stored);
            }
            Repr::Bytes | Repr::TypedBytes => {
                out.extend_from_slice(&java_length(stored)?.to_be_bytes());
                out.extend_from_slice(stored);
            }
            Repr::Null => <()>::decode(stored)?,
            Repr::Boolean => bool::decode(stored)?.store(out)?,
            Repr::Float => out.extend_from_slice(&f32::decode(stored)?.to_be_bytes()),
            Repr::Double => out.extend_from_slice(&f64::decode(stored)?.to_be_bytes()),
            integer => {
                let value: i64 = narrow(self.integer(stored)?, "LongWritable")?;
                match integer {
                    Repr::Byte => out.push(value as u8),
                    Repr::Short => out.extend_from_slice(&(value as i16).to_be_bytes()),
                    Repr::Int => out.extend_from_slice(&(value as i32).to_be_bytes()),
                    Repr::Long => out.extend_from_slice(&value.to_be_bytes()),
                    _ => vint::write(out, value),
                }
            }
        }
        Ok(())
    }

    /// The number of bytes that [`write_writable`](Self::write_writable) appends.
    #[inline(always)]
    pub fn writable_len(&self, stored: &[u8]) -> usize {
        match self.0 {
            Repr::Text => vint::size(stored.len() as i64) + stored.len(),
            Repr::Long | Repr::Int | Repr::Null => stored.len(),
            _ => self.uncommon_writable_len(stored),
        }
    }

    #[inline]
    fn uncommon_writable_len(&self, stored: &[u8]) -> usize {
        match self.0 {
            Repr::VInt | Repr::VLong => self
                .integer(stored)
                .map_or(0, |value| vint::size(value as i64)),
            _ => self
                .writable()
                .fixed_len()
                .unwrap_or(size_of::<i32>() + stored.len()),
        }
    }

    /// The stored form of the one Writable that fills `writable`. Strings are borrowed from it;
    /// other types replace the contents of `scratch`.
    #[inline]
    pub fn read_writable<'a>(
        &self,
        writable: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        read_all(writable, |input| match self.writable().0 {
            Repr::Text => vint::read_text(input),
            Repr::Bytes | Repr::TypedBytes => {
                let length = i32::from_be_bytes(take_array(input)?);
                take(input, narrow(length.into(), "a length")?)
            }
            _ => {
                scratch.clear();
                self.read_scalar(input, scratch)?;
                Ok(&scratch[..])
            }
        })
    }

    /// Checks that values of the type `found`, such as a file's, can be read as this type: it is
    /// the same type, or the Writable that holds it, or both are integers.
    pub fn check_reads(&self, found: DataType) -> Result<()> {
        if *self == found || self.writable() == found || self.is_integer() && found.is_integer() {
            return Ok(());
        }
        let (found, wanted) = (found.to_string(), self.to_string());
        Err(ErrorKind::WrongType { found, wanted }.into())
    }

    /// This type's stored form of a value stored as `found`, which has passed
    /// [`check_reads`](Self::check_reads). An integer that does not fit is an error.
    #[inline]
    pub fn convert<'a>(
        &self,
        found: DataType,
        stored: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        let same_repr = std::mem::discriminant(&self.0) == std::mem::discriminant(&found.0);
        if same_repr || !self.is_integer() {
            return Ok(stored);
        }
        scratch.clear();
        self.store_integer(found.integer(stored)?, scratch)?;
        Ok(scratch)
    }

    #[inline]
    fn read_scalar(&self, input: &mut &[u8], out: &mut Vec<u8>) -> Result<()> {
        let value: i64 = match self.writable().0 {
            Repr::Null => return Ok(()),
            Repr::Boolean => return (take_array(input)? != [0]).store(out),
            Repr::Float => return f32::from_be_bytes(take_array(input)?).store(out),
            Repr::Double => return f64::from_be_bytes(take_array(input)?).store(out),
            Repr::Byte => i8::from_be_bytes(take_array(input)?).into(),
            Repr::Short => i16::from_be_bytes(take_array(input)?).into(),
            Repr::Int => i32::from_be_bytes(take_array(input)?).into(),
            Repr::Long => i64::from_be_bytes(take_array(input)?),
            _ => vint::read(input)?,
        };
        self.store_integer(value.into(), out)
    }

    #[inline]
    fn store_integer(&self, value: i128, out: &mut Vec<u8>) -> Result<()> {
        match self.0 {
            Repr::Byte => narrow::<i8>(value, "i8")?.store(out),
            Repr::Short => narrow::<i16>(value, "i16")?.store(out),
            Repr::Int | Repr::VInt => narrow::<i32>(value, "i32")?.store(out),
            Repr::U8 => narrow::<u8>(value, "u8")?.store(out),
            Repr::U16 => narrow::<u16>(value, "u16")?.store(out),
            Repr::U32 => narrow::<u32>(value, "u32")?.store(out),
            Repr::U64 => narrow::<u64>(value, "u64")?.store(out),
            _ => narrow::<i64>(value, "i64")?.store(out),
        }
    }
}

#[inline]
fn narrow<T: TryFrom<i128>>(value: i128, target: &'static str) -> Result<T> {
    T::try_from(value).map_err(|_| Error::out_of_range(value, target))
}

#[inline]
fn java_length(bytes: &[u8]) -> Result<i32> {
    narrow(bytes.len() as i128, "the length of a Writable")
}
