//! Timing a process, and comparing what two of them wrote.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// The unit of `ru_maxrss`.
const MAXRSS_PER_MIB: f64 = if cfg!(target_os = "macos") {
    1024.0 * 1024.0
} else {
    1024.0
};

/// More than any program but the Java ones takes on any row, with its output.
const MOST_WARM_BYTES: u64 = 4 << 30;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) seconds: f64,
    /// The peak resident memory of the process, or of its largest descendant.
    pub(super) peak_mib: f64,
}

/// Has the kernel ready with the memory that a job on `input_bytes` may need. Another process
/// touches it, since a child inherits its parent's peak.
pub(super) fn warm_memory(input_bytes: u64) -> Result<()> {
    let bytes = input_bytes.saturating_mul(8).min(MOST_WARM_BYTES);
    crate::process::run(Command::new(super::build_release("warm")?).arg(bytes.to_string()))
}

/// Leaves `input` in the page cache and the disk idle, whatever the last program did to them.
pub(super) fn settle_disk(input: &Path) -> Result<()> {
    crate::process::run(Command::new("cat").arg(input).stdout(Stdio::null()))?;
    crate::process::run(&mut Command::new("sync"))
}

/// Runs `command`, which must succeed, then flushes the files in `flush` on its time.
pub(super) fn time(command: &mut Command, log: &Path, flush: Option<&Path>) -> Result<Sample> {
    command.stdin(Stdio::null()).stderr(File::create(log)?);
    let start = Instant::now();
    let child = command
        .spawn()
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let (status, usage) = wait(child.id())?;
    if !status.success() {
        let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let lines: Vec<_> = log.lines().collect();
        let end = lines[lines.len().saturating_sub(20)..].join("\n");
        anyhow::bail!("{command:?} failed ({status}):\n{end}");
    }
    for file in flush.map(result_files).transpose()?.unwrap_or_default() {
        File::open(file)?.sync_all()?;
    }
    Ok(Sample {
        seconds: start.elapsed().as_secs_f64(),
        peak_mib: usage.ru_maxrss as f64 / MAXRSS_PER_MIB,
    })
}

/// Like `Child::wait`, which does not give the resource usage.
#[allow(unsafe_code)]
fn wait(pid: u32) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values of the types that `wait4` writes.
    if unsafe { libc::wait4(pid.cast_signed(), &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage))
}

/// Checks that two output directories hold the same bytes, however they are divided into files.
pub(super) fn compare(expected: &Path, actual: &Path) -> Result<()> {
    let (mut expected, mut actual) = (concatenate(expected)?, concatenate(actual)?);
    let mut offset = 0;
    loop {
        let (left, right) = (expected.fill_buf()?, actual.fill_buf()?);
        let common = left.len().min(right.len());
        if common == 0 {
            ensure!(
                left.len() == right.len(),
                "one output ends at byte {offset} and the other goes on"
            );
            ensure!(offset > 0, "both outputs are empty");
            return Ok(());
        }
        if left[..common] != right[..common] {
            let same = left
                .iter()
                .zip(right)
                .take_while(|(left, right)| left == right)
                .count();
            anyhow::bail!("the outputs differ at byte {}", offset + same);
        }
        expected.consume(common);
        actual.consume(common);
        offset += common;
    }
}

fn concatenate(dir: &Path) -> Result<impl BufRead> {
    let mut all: Box<dyn Read> = Box::new(io::empty());
    for file in result_files(dir)? {
        all = Box::new(all.chain(File::open(file)?));
    }
    Ok(BufReader::with_capacity(256 << 10, all))
}

/// The files in `dir` that Hadoop would read, in name order.
fn result_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))? {
        let entry = entry?;
        if !entry.file_name().to_string_lossy().starts_with(['.', '_']) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_are_compared_as_one_stream_of_visible_files() {
        let dir = |files: &[(&str, &str)]| {
            let dir = tempfile::tempdir().unwrap();
            for (name, text) in files {
                fs::write(dir.path().join(name), text).unwrap();
            }
            dir
        };
        let expected = dir(&[("part", "abcd")]);
        let check =
            |files| compare(expected.path(), dir(files).path()).map_err(|error| error.to_string());
        assert_eq!(
            check(&[("1", "cd"), ("0", "ab"), ("_SUCCESS", "x"), (".0.crc", "y")]),
            Ok(())
        );
        assert!(
            check(&[("0", "ab"), ("1", "cx")])
                .unwrap_err()
                .contains("differ at byte 3")
        );
        assert!(check(&[("0", "abc")]).is_err() && check(&[("0", "abcde")]).is_err());
        assert!(compare(dir(&[]).path(), dir(&[]).path()).is_err());
    }

    #[test]
    fn a_failed_command_is_an_error_with_its_last_words() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", "echo $((6 * 7)) >&2; exit 3"]);
        let error = time(&mut command, log.path(), None)
            .err()
            .unwrap()
            .to_string();
        assert!(error.ends_with("(exit status: 3):\n42"), "{error}");
    }
}
