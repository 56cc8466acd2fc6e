//! Typed folds.

use std::marker::PhantomData;

use howdah_shuffle::{AnyFold, Fold};
use howdah_writable::{Datum, VInt, VLong};

use crate::Result;

/// A fold whose state is a value, and whose `add` takes the next value in stored form.
pub(super) fn fold<V: Datum>(
    add: impl Fn(&mut V, &[u8]) -> Result + Send + Sync + 'static,
) -> AnyFold {
    AnyFold::new(Typed(add, PhantomData))
}

struct Typed<F, V>(F, PhantomData<fn(V)>);

impl<V: Datum, F: Fn(&mut V, &[u8]) -> Result + Send + Sync + 'static> Fold for Typed<F, V> {
    type State = V;

    #[inline(always)]
    fn start(&self, value: &[u8]) -> Result<V> {
        Ok(V::decode(value)?)
    }

    #[inline(always)]
    fn add(&self, state: &mut V, value: &[u8]) -> Result {
        (self.0)(state, value)
    }

    #[inline(always)]
    fn finish(&self, state: V, value: &mut Vec<u8>) -> Result {
        Ok(state.store(value)?)
    }
}

/// A value that [`Mapped::sum`](crate::Mapped::sum) can add up: a number, or a tuple of them.
pub trait Sum: Datum {
    /// Adds `other`. Where Java would wrap around, this is an error.
    fn add(&mut self, other: Self) -> Result;
}

#[cold]
fn overflow(name: &str) -> crate::Error {
    format!("a sum does not fit in {name}; emit a wider type").into()
}

macro_rules! sum_integers {
    ($($type:ty $(: $field:tt)?),*) => {$(
        impl Sum for $type {
            #[inline(always)]
            fn add(&mut self, other: Self) -> Result {
                let total = self$(.$field)?.checked_add(other$(.$field)?);
                (*self)$(.$field)? = total.ok_or_else(|| overflow(stringify!($type)))?;
                Ok(())
            }
        }
    )*};
}

sum_integers!(i8, i16, i32, i64, u8, u16, u32, u64, usize, VInt: 0, VLong: 0);

macro_rules! sum_floats {
    ($($type:ty),*) => {$(
        impl Sum for $type {
            #[inline(always)]
            fn add(&mut self, other: Self) -> Result {
                *self += other;
                Ok(())
            }
        }
    )*};
}

sum_floats!(f32, f64);

macro_rules! sum_tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<$($name: Sum),*> Sum for ($($name,)*) {
            #[inline(always)]
            fn add(&mut self, other: Self) -> Result {
                $(self.$index.add(other.$index)?;)*
                Ok(())
            }
        }
    )*};
}

sum_tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
