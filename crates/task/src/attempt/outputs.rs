//! The files that one attempt adds to the job's output.

use std::collections::HashMap;
use std::sync::Mutex;

use howdah_formats::RecordWriter;
use howdah_fs::{FileSystemExt, Path};
use howdah_job::{FileSystemCounter, OutputCounter};

use crate::context::lock;
use crate::{Result, TaskContext, Types, settings};

#[derive(Default)]
pub(crate) struct Outputs {
    /// Set on first use: most maps write nothing, and need no commit.
    dir: Mutex<Option<Path>>,
    named: Mutex<HashMap<String, Named>>,
}

/// A named output, with the types that were first written to it.
type Named = (Types, Box<dyn RecordWriter>);

impl Outputs {
    pub(crate) fn dir(&self, context: &TaskContext) -> Result<Path> {
        let mut made = lock(&self.dir);
        if let Some(dir) = &*made {
            return Ok(dir.clone());
        }
        let (committer, attempt) = (&context.job.committer, context.attempt().to_string());
        let dir = committer
            .work_dir(&attempt)
            .ok_or("the job has no output directory")?;
        committer.setup_task(&attempt)?;
        context.file_systems().get(&dir)?.create_dir_all(&dir)?;
        Ok(made.insert(dir).clone())
    }

    /// The task's part file.
    pub(crate) fn create_part(
        &self,
        context: &TaskContext,
        types: Types,
    ) -> Result<Box<dyn RecordWriter>> {
        let (conf, task) = (&context.job.formats.conf, context.attempt().task());
        let name = match settings::has_new_part_names(conf, task.kind())? {
            true => file_name(context, &part_base(context)?),
            false => format!("part-{:05}", task.index()),
        };
        self.create(context, &name, types)
    }

    fn create(
        &self,
        context: &TaskContext,
        name: &str,
        (key, value): Types,
    ) -> Result<Box<dyn RecordWriter>> {
        let job = &context.job;
        // A format that writes no files, and so has no directory, ignores the path.
        let has_dir = job
            .committer
            .work_dir(&context.attempt().to_string())
            .is_some();
        let dir = if has_dir {
            self.dir(context)?
        } else {
            Path::new("/")?
        };
        let path = name
            .split('/')
            .fold(dir, |path, component| path.child(component));
        Ok(job.output_format.create(&job.formats, &path, key, value)?)
    }

    pub(crate) fn write_named(
        &self,
        context: &TaskContext,
        name: &str,
        types: Types,
        key: &[u8],
        value: &[u8],
    ) -> Result {
        let mut named = lock(&self.named);
        let (held, writer) = match named.get_mut(name) {
            Some(output) => output,
            None => {
                check_name(name, &part_base(context)?)?;
                let writer = self.create(context, &file_name(context, name), types)?;
                named.entry(name.to_owned()).or_insert((types, writer))
            }
        };
        if *held != types {
            let ((key, value), (new_key, new_value)) = (held, types);
            return Err(format!("the output `{name}` holds {key} and {value}, and cannot also take {new_key} and {new_value}").into());
        }
        Ok(writer.write(key, value)?)
    }

    pub(crate) fn close(&self, context: &TaskContext, writer: Box<dyn RecordWriter>) -> Result {
        let bytes = writer.close()?;
        let dir = lock(&self.dir);
        context.update(|report| {
            report
                .counters
                .increment(OutputCounter::BytesWritten, bytes);
            if let Some(scheme) = dir.as_ref().and_then(Path::scheme) {
                report.counters.increment_file_system(
                    scheme,
                    FileSystemCounter::BytesWritten,
                    bytes,
                );
            }
        });
        Ok(())
    }

    pub(crate) fn commit(&self, context: &TaskContext) -> Result {
        for (_, writer) in std::mem::take(&mut *lock(&self.named)).into_values() {
            self.close(context, writer)?;
        }
        context.keep_alive()?;
        let (job, attempt) = (&context.job, context.attempt().to_string());
        if lock(&self.dir).is_some() && job.committer.needs_task_commit(&attempt)? {
            job.host.await_commit_permission(context.attempt())?;
            job.committer.commit_task(&attempt)?;
        }
        Ok(())
    }

    pub(crate) fn abort(&self, context: &TaskContext) {
        lock(&self.named).clear();
        if lock(&self.dir).take().is_some() {
            // Whatever is left goes with the job's own clean-up, and the first error matters more.
            let _ = context
                .job
                .committer
                .abort_task(&context.attempt().to_string());
        }
    }
}

fn part_base(context: &TaskContext) -> Result<String> {
    Ok(context
        .job
        .formats
        .conf
        .get("mapreduce.output.basename")?
        .as_deref()
        .unwrap_or("part")
        .to_owned())
}

fn file_name(context: &TaskContext, base: &str) -> String {
    let task = context.attempt().task();
    format!("{base}-{}-{:05}", task.kind().letter(), task.index())
}

/// Names often come from the data, so one must not be able to reach outside the output.
fn check_name(name: &str, part_base: &str) -> Result {
    let is_bad = |component: &str| {
        matches!(component, "" | "." | ".." | "_temporary" | "_SUCCESS") || component.contains('\0')
    };
    if name.split('/').any(is_bad) {
        return Err(format!("{name:?} cannot name an output: use a relative path with no empty, `.`, `..`, `_temporary` or `_SUCCESS` part").into());
    }
    if name == part_base {
        return Err(format!(
            "`{name}` cannot name an output: the task's main output has that name"
        )
        .into());
    }
    Ok(())
}
