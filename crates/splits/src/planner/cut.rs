//! Cutting files into splits of about a block.

use std::sync::Arc;

use howdah_fs::{BlockLocation, FileStatus, Replica};

use super::{Files, Planner, hosts};
use crate::settings::{MAPS, MAX_SIZE, MIN_SIZE, non_negative};
use crate::{Api, Result, SplitPlan};

/// The last split of a file may be this many times the split size, to avoid a sliver.
const SLOP: f64 = 1.1;

pub(super) fn plan(planner: &Planner<'_>, files: Files, plan: &mut SplitPlan) -> Result<()> {
    let min_size = u64::try_from(planner.conf.get_i64(MIN_SIZE, 1)?)
        .unwrap_or(0)
        .max(planner.min_split_size);
    let max_size = match plan.api {
        Api::New => non_negative(planner.conf, MAX_SIZE, i64::MAX)?,
        Api::Old => {
            files.0.iter().flatten().map(|file| file.len).sum::<u64>()
                / non_negative(planner.conf, MAPS, 1)?.max(1)
        }
    };
    let split_size = |file: &FileStatus| {
        let size = file.block_size.min(max_size).max(min_size);
        if file.len > size && !(planner.splittable)(&file.path) {
            file.len
        } else {
            size
        }
    };
    plan.runs.reserve(2 * files.len());
    plan.sources.reserve_exact(files.len());
    let mut cutter = Cutter {
        plan,
        last_replicas: None,
    };
    let mut most_splits = 0_u64;
    for batch in files.0 {
        let sizes = Vec::from_iter(batch.iter().map(split_size));
        for (file, &size) in batch.iter().zip(&sizes) {
            most_splits = most_splits.saturating_add(file.len.div_ceil(size).max(1));
        }
        planner.check_split_count(most_splits)?;
        let blocks = planner.locate(&batch)?;
        for ((file, size), blocks) in batch.into_iter().zip(sizes).zip(blocks) {
            cutter.cut(file, size, &blocks);
        }
    }
    Ok(())
}

struct Cutter<'a> {
    plan: &'a mut SplitPlan,
    /// Neighbouring splits mostly share their hosts, which spares looking the list up.
    last_replicas: Option<(Arc<[Replica]>, u32)>,
}

impl Cutter<'_> {
    fn cut(&mut self, file: FileStatus, split_size: u64, mut blocks: &[BlockLocation]) {
        let source = self.plan.file_id(file.path);
        let mut start = 0;
        loop {
            let remaining = file.len - start;
            let len = if remaining as f64 / split_size as f64 > SLOP {
                split_size
            } else {
                remaining
            };
            while let [first, rest @ ..] = blocks
                && first.offset + first.len <= start
            {
                blocks = rest;
            }
            let hosts = self.hosts(blocks, start, len);
            self.plan.push_stretch(source, start, len, hosts);
            start += len;
            if start == file.len {
                return;
            }
        }
    }

    /// `blocks` starts with the one that holds `start`, unless the file is empty.
    fn hosts(&mut self, blocks: &[BlockLocation], start: u64, len: u64) -> u32 {
        let Some(first) = blocks.first() else {
            return self.plan.host_list_id(&[]);
        };
        if self.plan.api == Api::Old && first.offset + first.len < start + len {
            return self
                .plan
                .host_list_id(&hosts::holding_most(blocks, start..start + len));
        }
        match &self.last_replicas {
            Some((replicas, id)) if Arc::ptr_eq(replicas, &first.replicas) => *id,
            _ => {
                let id = self.plan.host_list_id(&Vec::from_iter(
                    first.replicas.iter().map(|replica| replica.host.clone()),
                ));
                self.last_replicas = Some((Arc::clone(&first.replicas), id));
                id
            }
        }
    }
}
