//! The likely reason why a command could not start, or failed.

use std::fs::File;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
const SHELL_OPERATORS: [&str; 10] = ["|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "&"];
/// How much of a script is looked at.
const HEAD_BYTES: u64 = 16 << 10;
const MISSING_FILE: [&str; 2] = ["No such file or directory", "No module named"];

fn head(script: &Path) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    let file = File::open(script).ok()?;
    file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    Some(head)
}

fn first_line(script: &Path) -> Option<Vec<u8>> {
    let mut line = head(script)?;
    line.truncate(memchr::memchr(b'\n', &line).unwrap_or(line.len()));
    Some(line)
}

/// Says what a shell would misread in `script`. It would not say so itself: it takes a byte-order
/// mark or a CR for part of a word, and a pipeline can then succeed with the wrong output.
pub(super) fn misread_by_shell(script: &Path) -> Option<String> {
    byte_order_mark(script).or_else(|| {
        let text = head(script).filter(|text| !text.contains(&0))?;
        let mut lines = text.split(|&byte| byte == b'\n');
        let number = lines.position(|line| line.ends_with(b"\r"))? + 1;
        Some(format!(
            "line {number} of {} ends in CRLF, as on Windows; save it with LF line endings",
            name(script)
        ))
    })
}

/// Whether the `#!` line of `script` names a shell.
pub(super) fn names_shell(script: &Path) -> bool {
    let line = first_line(script).unwrap_or_default();
    let mut words = line.split(|byte| b"/ \t\r".contains(byte));
    line.starts_with(b"#!") && words.any(|word| SHELLS.iter().any(|shell| shell.as_bytes() == word))
}

/// Says so if the system cannot see the `#!` line of `script` for a byte-order mark.
pub(super) fn byte_order_mark(script: &Path) -> Option<String> {
    let line = first_line(script)?;
    let marks: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];
    marks.iter().any(|mark| line.starts_with(mark)).then(|| {
        format!(
            "{} starts with a byte-order mark; save it as UTF-8 without one",
            name(script)
        )
    })
}

/// Says so if `script` has line endings that the system and the shell do not know.
pub(super) fn carriage_return(script: &Path) -> Option<String> {
    let line = first_line(script).filter(|line| !line.contains(&0))?;
    let after = &line[memchr::memchr(b'\r', &line)? + 1..];
    let ending = if after.is_empty() {
        "CRLF, as on Windows"
    } else {
        "a lone CR"
    };
    Some(format!(
        "the first line of {} ends in {ending}; save it with LF line endings",
        name(script)
    ))
}

/// Says so if the interpreter on the `#!` line of `script` is not there.
pub(super) fn missing_interpreter(script: &Path, exists: impl Fn(&str) -> bool) -> Option<String> {
    let line = String::from_utf8(first_line(script)?).ok()?;
    let mut words = line.strip_prefix("#!")?.split_ascii_whitespace();
    let mut interpreter = words.next()?;
    if interpreter.ends_with("/env") && exists(interpreter) {
        interpreter = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
    }
    (!exists(interpreter)).then(|| {
        format!(
            "the interpreter `{interpreter}`, named in the first line of {}, is not installed",
            name(script)
        )
    })
}

/// The script in a command such as `sh -e script`.
pub(crate) fn shell_script(words: &[String]) -> Option<&String> {
    let (program, arguments) = words.split_first()?;
    let script = arguments.iter().find(|word| !word.starts_with('-'))?;
    SHELLS
        .contains(&program.rsplit('/').next()?)
        .then_some(script)
}

/// Says so if the command seems written for a shell.
pub(super) fn shell_syntax(words: &[String]) -> Option<String> {
    let operator = words
        .iter()
        .find(|word| SHELL_OPERATORS.contains(&word.as_str()))?;
    Some(format!(
        "commands run without a shell, so `{operator}` was passed as an argument; \
         write the command as sh -c \"...\""
    ))
}

/// Says so if the command seems to have looked for a file that only the submitter has.
pub(super) fn file_not_shipped(stderr: &[String]) -> Option<String> {
    let last = stderr.last()?;
    MISSING_FILE
        .iter()
        .any(|sign| last.contains(sign))
        .then(|| {
            "a task has a directory of its own; ship what the command opens or imports with -files"
                .to_owned()
        })
}

/// How a command ended, as the rest of a sentence about it.
pub(super) fn ending(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        (Some(code), _) => format!("exited with status {code}"),
        (_, Some(9)) => format!("was ended by {status}, as happens when memory runs out"),
        _ => format!("was ended by {status}"),
    }
}

fn name(script: &Path) -> impl std::fmt::Display {
    script.file_name().unwrap_or_default().display()
}
