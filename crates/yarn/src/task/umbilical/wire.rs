//! The primitives of Java's `DataInput` and `DataOutput`, and Hadoop's ids.

use howdah_job::{AttemptId, JobId};
use howdah_task::Result;
use howdah_writable::vint;

#[derive(Default)]
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    pub(super) fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(super) fn bool(&mut self, value: bool) -> &mut Self {
        self.raw(&[value.into()])
    }

    pub(super) fn i32(&mut self, value: i32) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    pub(super) fn i64(&mut self, value: i64) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    pub(super) fn vint(&mut self, value: i64) -> &mut Self {
        vint::write(&mut self.0, value);
        self
    }

    /// A `Text`, or an enum by its name.
    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        vint::write_text(&mut self.0, text);
        self
    }

    /// `UTF8.writeString`, which holds less than 64 KiB. The rest is left out.
    pub(super) fn short_string(&mut self, text: &str) -> &mut Self {
        let len = text.floor_char_boundary(u16::MAX.into());
        self.raw(&(len as u16).to_be_bytes())
            .raw(&text.as_bytes()[..len])
    }

    /// `WritableUtils.writeString`.
    pub(super) fn long_string(&mut self, text: &str) -> &mut Self {
        self.i32(text.len() as i32).raw(text.as_bytes())
    }

    pub(super) fn job(&mut self, id: &JobId) -> &mut Self {
        id.write_writable(&mut self.0);
        self
    }

    pub(super) fn attempt(&mut self, id: &AttemptId) -> &mut Self {
        id.write_writable(&mut self.0);
        self
    }

    pub(super) fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}

pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn raw(&mut self, len: usize) -> Result<&'a [u8]> {
        Ok(self.0.split_off(..len).ok_or("it is cut short")?)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.raw(N)?.try_into()?)
    }

    pub(super) fn bool(&mut self) -> Result<bool> {
        Ok(self.array()? != [0])
    }

    /// An `int` that is not negative.
    pub(super) fn count(&mut self) -> Result<u32> {
        Ok(i32::from_be_bytes(self.array()?).try_into()?)
    }

    pub(super) fn vint(&mut self) -> Result<i64> {
        Ok(vint::read(&mut self.0)?)
    }

    pub(super) fn text(&mut self) -> Result<&'a str> {
        Ok(vint::read_str(&mut self.0)?)
    }

    pub(super) fn short_string(&mut self) -> Result<&'a str> {
        let len = u16::from_be_bytes(self.array()?);
        Ok(str::from_utf8(self.raw(len.into())?)?)
    }

    /// Null, which has a negative length, reads as empty.
    pub(super) fn long_string(&mut self) -> Result<&'a str> {
        let len = i32::from_be_bytes(self.array()?).max(0);
        Ok(str::from_utf8(self.raw(len as usize)?)?)
    }

    pub(super) fn attempt(&mut self) -> Result<AttemptId> {
        Ok(AttemptId::read_writable(&mut self.0)?)
    }
}
