//! Several inputs in one job, each with its own format.

use std::sync::Arc;

use howdah_fs::Path;
use howdah_splits::{Api, FileSplit, ForeignSplit, Split, SplitPlan, set_input_paths};
use howdah_writable::vint;

use super::{InputFormat, RecordReader};
use crate::{Error, FormatContext, Result};

/// The class of a split that holds an input's index and then a split of that input.
const TAGGED: &str = "howdah.TaggedSplit";

/// Reads each of several sets of paths with its own format. [`input_index`] tells which input a split
/// belongs to, so that each can have its own mapper too.
#[derive(Clone, Default)]
pub struct MultipleInputs {
    inputs: Vec<(Vec<Path>, Arc<dyn InputFormat>)>,
}

impl MultipleInputs {
    /// No inputs yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds files, directories and globs to be read by `format`. Inputs are numbered from 0.
    pub fn add(&mut self, paths: Vec<Path>, format: Arc<dyn InputFormat>) -> &mut Self {
        self.inputs.push((paths, format));
        self
    }

    fn resolve(&self, split: &Split) -> Result<(usize, &dyn InputFormat, Split)> {
        let wrong = || Error::WrongSplit(split.to_string());
        let (index, inner) = untag(split)?.ok_or_else(wrong)?;
        Ok((index, &*self.inputs.get(index).ok_or_else(wrong)?.1, inner))
    }
}

impl InputFormat for MultipleInputs {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        let mut plan = SplitPlan::new(Api::of(&context.conf)?);
        let mut context = context.clone();
        for (index, (paths, format)) in self.inputs.iter().enumerate() {
            set_input_paths(&mut context.conf, &context.file_systems, paths)?;
            for (split, hosts) in format.plan(&context)?.iter() {
                plan.push(tag(index, &split), hosts);
            }
        }
        Ok(plan)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        let (_, format, inner) = self.resolve(split)?;
        format.open(context, &inner)
    }

    fn divide(
        &self,
        context: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        let (index, format, inner) = self.resolve(split)?;
        Ok(format
            .divide(context, &inner, count)?
            .map(|pieces| tag_all(index, &pieces)))
    }

    fn divide_ignoring_keys(
        &self,
        context: &FormatContext,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        let (index, format, inner) = self.resolve(split)?;
        Ok(format
            .divide_ignoring_keys(context, &inner, count)?
            .map(|pieces| tag_all(index, &pieces)))
    }
}

/// Which input of a [`MultipleInputs`] `split` belongs to; `None` if another format planned it.
pub fn input_index(split: &Split) -> Result<Option<usize>> {
    Ok(untag(split)?.map(|(index, _)| index))
}

/// The stretch of one file that `split` stands for, if it does, even when a [`MultipleInputs`] planned it.
pub fn file_split(split: &Split) -> Option<FileSplit> {
    let inner = untag(split).ok()?.map(|(_, inner)| inner);
    match inner.as_ref().unwrap_or(split) {
        Split::File(file) => Some(file.clone()),
        _ => None,
    }
}

fn tag(index: usize, split: &Split) -> Split {
    let mut bytes = Vec::new();
    vint::write(&mut bytes, index as i64);
    split.write_bytes(Api::New, &mut bytes);
    Split::Foreign(ForeignSplit {
        class: TAGGED.to_owned(),
        bytes,
        len: split.len(),
    })
}

fn tag_all(index: usize, splits: &[Split]) -> Vec<Split> {
    splits.iter().map(|split| tag(index, split)).collect()
}

fn untag(split: &Split) -> Result<Option<(usize, Split)>> {
    match split {
        Split::Foreign(ForeignSplit { class, bytes, len }) if class == TAGGED => {
            let mut rest = &bytes[..];
            let index = vint::read_len(&mut rest)?;
            Ok(Some((index, Split::from_bytes(rest, *len)?)))
        }
        _ => Ok(None),
    }
}
