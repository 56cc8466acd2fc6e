//! Adds a file system, an input format and a way to run jobs, from outside howdah.
//!
//! The job counts the lines of whole files, here ones that are built into the program:
//!
//! ```text
//! extend 'rhyme:/*' lines
//! extend -D mapreduce.framework.name=dry-run 'rhyme:/*' lines
//! ```

use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::time::SystemTime;

use howdah::Program;
use howdah::formats::{self, FormatContext, InputFormat, Position, RawRecord, RecordReader};
use howdah::fs::{
    self, BlockLocation, CreateOptions, Existing, FileKind, FileStatus, FileSystem, FileSystemExt,
    InputFile, OutputFile, Permission,
};
use howdah::job::{
    self, AttemptId, ClientContext, ClientProtocol, ClientProtocolProvider, Counters, JobId,
    JobState, JobStatus, StagedJob, TaskFailure,
};
use howdah::prelude::*;
use howdah::splits::{Planner, Split, SplitFile, SplitPlan};
use howdah::writable::DataType;

fn main() {
    program().main(|driver, args| {
        driver.run(driver.job_on("lines", &args)?)?;
        Ok(())
    })
}

fn program() -> Program {
    let mut program = Program::new(Registry::new().with("lines", count_lines));
    program
        .file_systems_mut()
        .register("rhyme", |root, _conf, _user| {
            Ok(Arc::new(Rhymes { root: root.clone() }))
        });
    program.add_provider(DryRun);
    program
}

fn count_lines(_: &Configuration) -> Result<Definition> {
    let counts = map_records::<String, String, _, _>(|name, text, out| {
        out.emit(name, text.lines().count() as i64)
    });
    Ok(counts.read_as(WholeFiles).sorted())
}

const RHYMES: [(&str, &str); 2] = [
    (
        "jack",
        "Jack be nimble,\nJack be quick,\nJack jump over the candlestick.\n",
    ),
    ("rain", "Rain, rain, go away,\nCome again another day.\n"),
];

/// A read-only file system of one directory.
#[derive(Debug)]
struct Rhymes {
    root: Path,
}

impl Rhymes {
    fn text(&self, path: &Path) -> fs::Result<&'static str> {
        let path = self.qualify(path)?;
        let found = RHYMES
            .iter()
            .find(|(name, _)| self.root.child(name) == path);
        found
            .map(|(_, text)| *text)
            .ok_or_else(|| fs::Error::io("find", &path, ErrorKind::NotFound))
    }
}

fn read_only<T>(path: &Path) -> fs::Result<T> {
    Err(fs::Error::io("change", path, ErrorKind::ReadOnlyFilesystem))
}

impl FileSystem for Rhymes {
    fn root(&self) -> &Path {
        &self.root
    }

    fn owner(&self) -> Arc<str> {
        "goose".into()
    }

    fn home_directory(&self) -> &Path {
        &self.root
    }

    fn status(&self, path: &Path) -> fs::Result<FileStatus> {
        let path = self.qualify(path)?;
        let (kind, len) = match path == self.root {
            true => (FileKind::Directory, 0),
            false => (FileKind::File, self.text(&path)?.len() as u64),
        };
        Ok(FileStatus {
            path,
            kind,
            len,
            block_size: 1 << 20,
            replication: 1,
            modified: SystemTime::UNIX_EPOCH,
            accessed: SystemTime::UNIX_EPOCH,
            permission: Permission::new(0o555),
            owner: self.owner(),
            group: self.owner(),
        })
    }

    fn list(&self, path: &Path) -> fs::Result<Vec<FileStatus>> {
        match self.status(path)? {
            file if file.is_file() => Ok(vec![file]),
            _ => RHYMES
                .iter()
                .map(|(name, _)| self.status(&self.root.child(name)))
                .collect(),
        }
    }

    fn block_locations(&self, file: &FileStatus) -> fs::Result<Vec<BlockLocation>> {
        Ok(vec![BlockLocation {
            offset: 0,
            len: file.len,
            replicas: Arc::new([]),
        }])
    }

    fn open(&self, path: &Path) -> fs::Result<Arc<dyn InputFile>> {
        Ok(Arc::new(Rhyme(self.text(path)?)))
    }

    fn create_with(&self, path: &Path, _: &CreateOptions) -> fs::Result<Box<dyn OutputFile>> {
        read_only(path)
    }

    fn create_dir(&self, path: &Path, _: Option<Permission>) -> fs::Result<()> {
        read_only(path)
    }

    fn rename(&self, from: &Path, _: &Path, _: Existing) -> fs::Result<()> {
        read_only(from)
    }

    fn has_atomic_rename(&self) -> bool {
        false
    }

    fn delete(&self, path: &Path, _: bool) -> fs::Result<bool> {
        read_only(path)
    }

    fn set_permission(&self, path: &Path, _: Permission) -> fs::Result<()> {
        read_only(path)
    }

    fn set_times(
        &self,
        path: &Path,
        _: Option<SystemTime>,
        _: Option<SystemTime>,
    ) -> fs::Result<()> {
        read_only(path)
    }
}

struct Rhyme(&'static str);

impl InputFile for Rhyme {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> fs::Result<usize> {
        let rest = &self.0.as_bytes()[offset.min(self.len()) as usize..];
        let count = rest.len().min(buffer.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }
}

/// An input format in which each file, on any file system, is one record: its name and its text.
struct WholeFiles;

impl InputFormat for WholeFiles {
    fn plan(&self, context: &FormatContext) -> formats::Result<SplitPlan> {
        Ok(Planner::new(&context.conf, &context.file_systems)
            .splittable(|_| false)
            .plan()?)
    }

    fn open(
        &self,
        context: &FormatContext,
        split: &Split,
    ) -> formats::Result<Box<dyn RecordReader>> {
        let [file] = split.files() else {
            return Err(formats::Error::WrongSplit(split.to_string()));
        };
        let text = context.file_systems.get(&file.path)?.read(&file.path)?;
        Ok(Box::new(WholeFile {
            path: file.path.clone(),
            text,
            is_read: false,
        }))
    }
}

struct WholeFile {
    path: Path,
    text: Vec<u8>,
    is_read: bool,
}

impl RecordReader for WholeFile {
    fn types(&self) -> (DataType, DataType) {
        (DataType::TEXT, DataType::TEXT)
    }

    fn next(&mut self) -> formats::Result<Option<RawRecord<'_>>> {
        let was_read = std::mem::replace(&mut self.is_read, true);
        Ok((!was_read).then(|| (self.path.name(), &self.text[..])))
    }

    fn position(&self) -> Position {
        Position {
            path: self.path.clone(),
            offset: 0,
        }
    }

    fn progress(&self) -> f32 {
        self.is_read.into()
    }

    fn bytes_read(&self) -> u64 {
        self.text.len() as u64
    }
}

/// A provider that checks and stages a job, and counts its splits instead of running them.
struct DryRun;

impl ClientProtocolProvider for DryRun {
    fn name(&self) -> &str {
        "dry-run"
    }

    fn connect(&self, context: &ClientContext) -> job::Result<Arc<dyn ClientProtocol>> {
        let staging = tempfile::tempdir().map_err(job::Error::provider)?;
        Ok(Arc::new(Rehearsal {
            context: context.clone(),
            staging,
            counters: Default::default(),
        }))
    }
}

/// Each submission has its own connection, so this holds one job.
struct Rehearsal {
    context: ClientContext,
    staging: tempfile::TempDir,
    counters: std::sync::OnceLock<Counters>,
}

impl ClientProtocol for Rehearsal {
    fn new_job_id(&self) -> job::Result<JobId> {
        Ok(JobId::new("rehearsal", std::process::id()))
    }

    fn staging_area(&self, _: &JobId) -> job::Result<Path> {
        Ok(Path::from_local(self.staging.path().join(".staging"))?)
    }

    fn submit(&self, job: &StagedJob) -> job::Result<()> {
        let splits = SplitFile::open(&*self.context.file_systems.local()?, &job.directory)?;
        let mut counters = Counters::new();
        for index in 0..splits.len() {
            counters.add("Dry run", "Maps", 1);
            counters.add("Dry run", "Bytes", splits.get(index)?.len() as i64);
        }
        self.counters.get_or_init(|| counters);
        Ok(())
    }

    fn status(&self, id: &JobId) -> job::Result<JobStatus> {
        self.counters
            .get()
            .ok_or_else(|| job::Error::UnknownJob(id.clone()))?;
        Ok(JobStatus::new(id.clone(), JobState::Succeeded))
    }

    fn counters(&self, _: &JobId) -> job::Result<Option<Counters>> {
        Ok(self.counters.get().cloned())
    }

    // No task runs and no job outlives its submission, so the rest have nothing to say or do.

    fn task_failures(&self, _: &JobId, _: usize) -> job::Result<Vec<TaskFailure>> {
        Ok(Vec::new())
    }

    fn kill(&self, _: &JobId) -> job::Result<()> {
        Ok(())
    }

    fn jobs(&self) -> job::Result<Vec<JobStatus>> {
        Ok(Vec::new())
    }

    fn logs(&self, _: &JobId, _: Option<&AttemptId>, _: &mut dyn Write) -> job::Result<()> {
        Ok(())
    }
}

#[test]
fn all_three_extensions_take_part() -> Result {
    let directory = tempfile::tempdir()?;
    let output = directory.path().join("out");
    let temp = format!("-Dhadoop.tmp.dir={}", directory.path().display());
    let run = |framework: &str| {
        let framework = format!("-Dmapreduce.framework.name={framework}");
        let (options, _) = howdah::GenericOptions::parse([&temp, &framework])?;
        let driver = program().driver(&options)?;
        driver.run(driver.job_on("lines", &["rhyme:/*".as_ref(), output.as_os_str()])?)
    };

    assert_eq!(
        run("dry-run")?.to_string(),
        "Counters: 2\n\tDry run\n\t\tBytes=108\n\t\tMaps=2"
    );
    assert!(!output.exists());
    run("local")?;
    assert_eq!(
        std::fs::read_to_string(output.join("part-r-00000"))?,
        "jack\t3\nrain\t2\n"
    );
    Ok(())
}
