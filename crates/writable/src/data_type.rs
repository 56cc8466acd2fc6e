//! Key and value types at run time.

use std::fmt;

use crate::{Datum, Result, field, typed_bytes};

/// The type of a key or a value, for code that handles stored bytes.
///
/// `Display` gives a short name for messages, such as `Text` or `(Text, LongWritable)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DataType(pub(crate) Repr);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Repr {
    Text,
    Bytes,
    TypedBytes,
    Null,
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    VInt,
    VLong,
    Float,
    Double,
    U8,
    U16,
    U32,
    U64,
    Reverse(&'static DataType),
    Tuple(&'static [DataType]),
    #[cfg(feature = "serde")]
    Record(&'static crate::record::RecordType),
}

const PACKAGE: &str = "org.apache.hadoop.io.";

macro_rules! writables {
    ($($constant:ident $repr:ident $class:literal,)*) => {
        impl DataType {
            $(#[doc = concat!("Hadoop's `", $class, "`.")]
            pub const $constant: Self = Self(Repr::$repr);)*

            /// The type of a Writable class, given its full Java name.
            pub fn for_class(class: &str) -> Option<Self> {
                if class == typed_bytes::CLASS {
                    return Some(Self::TYPED_BYTES);
                }
                match class.strip_prefix(PACKAGE)? {
                    $($class => Some(Self::$constant),)*
                    _ => None,
                }
            }

            /// The full name of the Writable class that holds this type in files.
            pub fn class_name(&self) -> &'static str {
                match self.0 {
                    $(Repr::$repr => concat!("org.apache.hadoop.io.", $class),)*
                    Repr::TypedBytes => typed_bytes::CLASS,
                    _ => self.writable().class_name(),
                }
            }
        }
    };
}

writables! {
    TEXT Text "Text",
    BYTES Bytes "BytesWritable",
    NULL Null "NullWritable",
    BOOLEAN Boolean "BooleanWritable",
    BYTE Byte "ByteWritable",
    SHORT Short "ShortWritable",
    INT Int "IntWritable",
    LONG Long "LongWritable",
    VINT VInt "VIntWritable",
    VLONG VLong "VLongWritable",
    FLOAT Float "FloatWritable",
    DOUBLE Double "DoubleWritable",
}

impl DataType {
    /// Streaming's `TypedBytesWritable`: one value of [`typed_bytes`], stored as it is.
    pub const TYPED_BYTES: Self = Self(Repr::TypedBytes);

    /// Whether this is `NullWritable`, which text output leaves out along with its separator.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self.0, Repr::Null)
    }

    /// The length of the stored form, if all values have the same.
    #[inline]
    pub fn fixed_len(&self) -> Option<usize> {
        match self.0 {
            Repr::Null => Some(0),
            Repr::Boolean | Repr::Byte | Repr::U8 => Some(1),
            Repr::Short | Repr::U16 => Some(2),
            Repr::Int | Repr::VInt | Repr::Float | Repr::U32 => Some(4),
            Repr::Long | Repr::VLong | Repr::Double | Repr::U64 => Some(8),
            Repr::Reverse(inner) => inner.fixed_len(),
            Repr::Tuple(fields) => fields.iter().map(Self::fixed_len).sum(),
            _ => None,
        }
    }

    /// The length of the field of this type that starts `input`. With the type of a tuple's first
    /// element, this finds the part of a key by which a secondary sort groups.
    #[inline]
    pub fn field_len(&self, input: &[u8]) -> Result<usize> {
        let mut rest = input;
        self.skip_field(&mut rest)?;
        Ok(input.len() - rest.len())
    }

    /// Java's `hashCode` of the Writable that holds this value.
    #[inline]
    pub fn hash_code(&self, stored: &[u8]) -> i32 {
        if let Repr::Text = self.0 {
            return hash_bytes(stored);
        }
        self.hash_scalar(stored)
            .unwrap_or_else(|| hash_bytes(stored))
    }

    #[inline]
    fn hash_scalar(&self, stored: &[u8]) -> Option<i32> {
        // Unlike `Long` and `Double`, their Writables hash only the low 32 bits.
        Some(match self.0 {
            Repr::Null => 0,
            Repr::Boolean => i32::from(stored == [0]),
            Repr::Float => f32::decode(stored).ok()?.to_bits() as i32,
            Repr::Double => f64::decode(stored).ok()?.to_bits() as i32,
            _ if self.is_integer() => self.integer(stored).ok()? as i32,
            _ => return None,
        })
    }

    /// The Writable that holds this type in files.
    #[inline]
    pub(crate) fn writable(&self) -> Self {
        match self.0 {
            Repr::U8 => Self::SHORT,
            Repr::U16 => Self::INT,
            Repr::U32 | Repr::U64 => Self::LONG,
            Repr::Reverse(_) | Repr::Tuple(_) => Self::BYTES,
            #[cfg(feature = "serde")]
            Repr::Record(_) => Self::BYTES,
            _ => *self,
        }
    }

    #[inline]
    pub(crate) fn is_integer(&self) -> bool {
        use Repr::{Byte, Int, Long, Short, VInt, VLong};
        matches!(self.writable().0, Byte | Short | Int | Long | VInt | VLong)
    }

    /// The value of a stored integer of any width.
    #[inline]
    pub(crate) fn integer(&self, stored: &[u8]) -> Result<i128> {
        Ok(match self.0 {
            Repr::Byte => i8::decode(stored)?.into(),
            Repr::Short => i16::decode(stored)?.into(),
            Repr::Int | Repr::VInt => i32::decode(stored)?.into(),
            Repr::U8 => u8::decode(stored)?.into(),
            Repr::U16 => u16::decode(stored)?.into(),
            Repr::U32 => u32::decode(stored)?.into(),
            Repr::U64 => u64::decode(stored)?.into(),
            _ => i64::decode(stored)?.into(),
        })
    }

    fn skip_field(&self, input: &mut &[u8]) -> Result<()> {
        if let Some(length) = self.fixed_len() {
            return field::take(input, length).map(drop);
        }
        match self.0 {
            Repr::Reverse(inner) => field::read_inverted(input, |input| inner.skip_field(input)),
            Repr::Tuple(fields) => fields.iter().try_for_each(|field| field.skip_field(input)),
            #[cfg(feature = "serde")]
            Repr::Record(record) => (record.skip)(input),
            _ => field::read_pieces(input, |_| ()),
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::U8 => f.write_str("u8"),
            Repr::U16 => f.write_str("u16"),
            Repr::U32 => f.write_str("u32"),
            Repr::U64 => f.write_str("u64"),
            Repr::Reverse(inner) => write!(f, "Reverse<{inner}>"),
            Repr::Tuple(fields) => {
                let names: Vec<_> = fields.iter().map(Self::to_string).collect();
                write!(f, "({})", names.join(", "))
            }
            #[cfg(feature = "serde")]
            Repr::Record(record) => f.write_str((record.name)()),
            Repr::TypedBytes => f.write_str("TypedBytesWritable"),
            _ => f.write_str(&self.class_name()[PACKAGE.len()..]),
        }
    }
}

impl fmt::Debug for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The partition that Hadoop's `HashPartitioner` gives a key with this hash code.
///
/// # Panics
/// If `partitions` is zero.
#[inline]
pub fn hash_partition(hash_code: i32, partitions: u32) -> u32 {
    (hash_code & i32::MAX) as u32 % partitions
}

/// `WritableComparator.hashBytes`: a polynomial in 31 over signed bytes, starting from 1.
#[inline]
fn hash_bytes(bytes: &[u8]) -> i32 {
    let step = |hash: i32, &byte: &u8| hash.wrapping_mul(31).wrapping_add(i32::from(byte as i8));
    // Each group is summed apart from the running hash, which shortens the chain of multiplies.
    let (groups, tail) = bytes.as_chunks::<4>();
    let hash = groups.iter().fold(1_i32, |hash, group| {
        hash.wrapping_mul(31_i32.pow(4))
            .wrapping_add(group.iter().fold(0, step))
    });
    tail.iter().fold(hash, step)
}
