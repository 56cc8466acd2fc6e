use std::ffi::OsString;
use std::str::FromStr;

use super::Command;
use super::failure::{Failure, Result};

/// A command's words, split as Hadoop's `CommandFormat` splits them: flags come first, one to a
/// word, and end at `--` or the first operand.
pub(super) struct Arguments {
    flags: Vec<(&'static str, String)>,
    pub(super) operands: Vec<OsString>,
}

impl Arguments {
    pub(super) fn parse(command: &Command, words: &[OsString]) -> Result<Self> {
        let mut parsed = Self {
            flags: Vec::new(),
            operands: Vec::new(),
        };
        let mut words = words.iter().peekable();
        let is_flag =
            |word: &&OsString| word.len() > 1 && word.as_encoded_bytes().starts_with(b"-");
        while let Some(word) = words.next_if(is_flag).filter(|word| *word != "--") {
            let text = word.to_string_lossy();
            let mut specifications = command
                .flags
                .iter()
                .map(|(flag, _)| flag.split_once(' ').unwrap_or((flag, "")));
            match (
                specifications.find(|(flag, _)| *flag == text),
                command.name(),
            ) {
                (Some((flag, "")), _) => parsed.flags.push((flag, String::new())),
                (Some((flag, takes)), _) => {
                    let value = words
                        .next()
                        .ok_or_else(|| Failure::Usage(format!("{flag} needs {takes}")))?;
                    parsed
                        .flags
                        .push((flag, value.to_string_lossy().into_owned()));
                }
                (None, "-cp") if text.starts_with("-p") => {
                    parsed.flags.push(("-p", text[2..].to_owned()))
                }
                // A mode such as -w looks like a flag.
                (None, "-chmod") => parsed.operands.push(word.clone()),
                (None, _) => return Err(command.illegal_option(&text)),
            }
        }
        parsed.operands.extend(words.cloned());
        check_count(
            parsed.operands.len(),
            *command.count.start(),
            *command.count.end(),
        )?;
        Ok(parsed)
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.value(flag).is_some()
    }

    /// What follows a flag; empty for one that takes nothing.
    pub(super) fn value(&self, flag: &str) -> Option<&str> {
        self.flags
            .iter()
            .rfind(|(name, _)| *name == flag)
            .map(|(_, value)| value.as_str())
    }

    pub(super) fn number<T: FromStr>(&self, flag: &str) -> Result<Option<T>> {
        let not_a_number = |text| Failure::Usage(format!("{flag} needs a number, not {text:?}"));
        self.value(flag)
            .map(|text| text.parse().map_err(|_| not_a_number(text)))
            .transpose()
    }

    /// The operands, or the working directory if there is none.
    pub(super) fn operands_or_here(&self) -> Vec<OsString> {
        if self.operands.is_empty() {
            vec![".".into()]
        } else {
            self.operands.clone()
        }
    }
}

pub(super) fn check_count(count: usize, least: usize, most: usize) -> Result {
    if count < least {
        Err(Failure::Usage(format!(
            "Not enough arguments: expected {least} but got {count}"
        )))
    } else if count > most {
        Err(Failure::Usage(format!(
            "Too many arguments: expected {most} but got {count}"
        )))
    } else {
        Ok(())
    }
}
