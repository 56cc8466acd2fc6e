//! The command line of `howdah streaming`: one table gives the parser and the help.

use std::ffi::{OsStr, OsString};

use howdah_fs::Path;
use howdah_job::{GenericOptions, did_you_mean};

use crate::error::{Error, Result};

/// How many values an option takes.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    /// One value, and the option may be given once.
    One,
    /// One value each time.
    Repeated,
    /// Every word up to the next option, each time. A shell's glob gives several.
    Many,
}

struct Spec {
    name: &'static str,
    value: &'static str,
    takes: Takes,
    help: &'static str,
}

macro_rules! options {
    ($($name:literal $value:literal $takes:ident $help:literal)*) => {
        &[$(Spec { name: $name, value: $value, takes: Takes::$takes, help: $help }),*]
    };
}

const OPTIONS: &[Spec] = options! {
    "-input" "PATH..." Many "Files, directories or globs to read (required)"
    "-output" "DIR" One "The directory to create (required)"
    "-mapper" "COMMAND" One "A command, or one of Hadoop's mapper classes"
    "-combiner" "COMMAND" One "Runs on sorted map output, any number of times"
    "-reducer" "COMMAND" One "A command, a reducer class, `aggregate` or `NONE`"
    "-numReduceTasks" "N" One "The number of reducers; with 0 nothing is sorted"
    "-file" "FILE..." Many "Ships files into each task's directory"
    "-cmdenv" "NAME=VALUE" Repeated "Sets an environment variable for the commands"
    "-inputformat" "CLASS" One "Such as KeyValueTextInputFormat or NLineInputFormat"
    "-outputformat" "CLASS" One "Such as SequenceFileOutputFormat"
    "-inputreader" "SPEC" One "StreamXmlRecordReader,begin=TEXT,end=TEXT"
    "-partitioner" "CLASS" One "Such as KeyFieldBasedPartitioner"
    "-io" "FORM" One "text, keyonlytext, rawbytes or typedbytes"
    "-lazyOutput" "" Nothing "Writes no empty part files"
    "-mapdebug" "COMMAND" One "Runs when the mapper fails"
    "-reducedebug" "COMMAND" One "Runs when the reducer fails"
    "-background" "" Nothing "Returns once a cluster has accepted the job"
    "-verbose" "" Nothing "Prints the job's settings"
    "-debug" "" Nothing "The same as -verbose"
    "-help" "" Nothing "Prints this text"
    "-info" "" Nothing "The same as -help"
    "-cacheFile" "URI..." Many "The old name of -files"
    "-cacheArchive" "URI..." Many "The old name of -archives"
    "-jobconf" "KEY=VALUE" Repeated "The old name of -D"
    "-additionalconfspec" "FILE" Repeated "The old name of -conf"
    "-dfs" "URI" One "The old name of -fs"
};

const PATHS: [&str; 3] = ["-input", "-output", "-file"];

/// The options above that are generic options under another name.
const OLD_NAMES: [(&str, &str); 3] = [
    ("-jobconf", "-D"),
    ("-additionalconfspec", "-conf"),
    ("-dfs", "-fs"),
];

/// A parsed `mapred streaming` command line. Generic options may stand anywhere in it.
#[derive(Clone, Default)]
pub struct Options {
    given: Vec<(&'static str, String)>,
    generic: GenericOptions,
}

impl Options {
    /// Parses the words that follow `streaming`.
    pub fn parse(args: impl IntoIterator<Item: Into<OsString>>) -> Result<Options> {
        let mut options = Options::default();
        let mut words = args.into_iter().map(Into::into).peekable();
        while let Some(word) = words.next() {
            let Some(spec) = find(&word) else {
                if options.generic.accept(&word, &mut words)? {
                    continue;
                }
                return Err(unexpected(&word.to_string_lossy()));
            };
            if spec.takes == Takes::Nothing {
                options.given.push((spec.name, String::new()));
                continue;
            }
            let value = words.next_if(|word| find(word).is_none());
            let value =
                value.ok_or_else(|| Error::Usage(format!("{} needs {}", spec.name, spec.value)))?;
            options.add(spec, value)?;
            let is_value = |word: &OsString| !word.as_encoded_bytes().starts_with(b"-");
            while let Some(value) =
                words.next_if(|word| spec.takes == Takes::Many && is_value(word))
            {
                options.add(spec, value)?;
            }
        }
        Ok(options)
    }

    fn add(&mut self, spec: &Spec, value: OsString) -> Result<()> {
        if let Some((_, generic)) = OLD_NAMES.iter().find(|(old, _)| *old == spec.name) {
            self.generic
                .accept(generic.as_ref(), &mut std::iter::once(value))?;
            return Ok(());
        }
        if spec.takes == Takes::One && self.has(spec.name) {
            return Err(Error::Usage(format!("{} is given twice", spec.name)));
        }
        let value = match value.into_string() {
            Ok(text) => text,
            // A path has a way to carry any bytes through a configuration.
            Err(bytes) if PATHS.contains(&spec.name) => Path::new(bytes)?.to_string(),
            Err(bytes) => {
                return Err(Error::Usage(format!(
                    "{} {bytes:?} is not UTF-8",
                    spec.name
                )));
            }
        };
        self.given.push((spec.name, value));
        Ok(())
    }

    /// The generic options, which must be applied to a configuration before these.
    pub fn generic(&self) -> &GenericOptions {
        &self.generic
    }

    /// Whether `-help` or `-info` was given.
    pub fn wants_help(&self) -> bool {
        self.has("-help") || self.has("-info")
    }

    /// Whether `-verbose` or `-debug` was given.
    pub fn is_verbose(&self) -> bool {
        self.has("-verbose") || self.has("-debug")
    }

    /// Whether `-background` was given.
    pub fn in_background(&self) -> bool {
        self.has("-background")
    }

    /// The part of a command's help that lists Streaming's own options, ending in a newline.
    pub fn help() -> String {
        OPTIONS.iter().fold("Options:\n".to_owned(), |help, spec| {
            format!(
                "{help}  {:<28}{}\n",
                format!("{} {}", spec.name, spec.value),
                spec.help
            )
        })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub(crate) fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        debug_assert!(find(name.as_ref()).is_some(), "{name} is not in the table");
        self.given
            .iter()
            .filter(move |(given, _)| *given == name)
            .map(|(_, value)| value.as_str())
    }
}

/// Like Hadoop, this takes two dashes for one.
fn find(word: &OsStr) -> Option<&'static Spec> {
    let word = word.to_str()?;
    OPTIONS
        .iter()
        .find(|spec| word == spec.name || word.strip_prefix('-') == Some(spec.name))
}

fn unexpected(word: &str) -> Error {
    let names = OPTIONS.iter().map(|spec| spec.name.to_owned());
    let advice = did_you_mean(word, names.chain(GenericOptions::names()));
    Error::Usage(if word.starts_with('-') || !advice.is_empty() {
        format!("unknown option `{word}`{advice}")
    } else {
        format!(
            "unexpected argument `{word}`; a command with arguments goes in quotes, and the names after -files take commas between them"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_ends_at_the_next_option_of_either_kind() {
        let options = Options::parse([
            "-input", "a", "b", "-Dk=v", "--input", "c", "-mapper", "-Dx",
        ])
        .unwrap();
        assert!(options.values("-input").eq(["a", "b", "c"]));
        assert_eq!(options.value("-mapper"), Some("-Dx"));
    }

    #[test]
    fn mistakes_are_named() {
        for (args, message) in [
            ("-maper cat", "did you mean -mapper?"),
            (
                "-mapper python3 map.py",
                "`map.py`; a command with arguments goes in quotes",
            ),
            ("-output -mapper cat", "-output needs DIR"),
            ("-output a -output b", "-output is given twice"),
        ] {
            let error = Options::parse(args.split(' ')).err().unwrap().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
