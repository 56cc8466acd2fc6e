//! The options that every Hadoop command takes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use howdah_conf::{Configuration, Environment};
use howdah_fs::{FileSystemRegistry, Path};
use howdah_security::{Credentials, User};

use crate::{ClientContext, Error, Result, did_you_mean, keys};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flag {
    Conf,
    Define,
    FileSystem,
    Tracker,
    Files,
    Jars,
    Archives,
    TokenFile,
}

/// Each option with its name, what it takes and its line of help.
const FLAGS: [(Flag, &str, &str, &str); 8] = [
    (Flag::Conf, "conf", "FILE", "Read settings from an XML file"),
    (
        Flag::Define,
        "D",
        "KEY=VALUE",
        "Set one setting, above any file",
    ),
    (
        Flag::FileSystem,
        "fs",
        "URI",
        "Use this default file system: file:/// or hdfs://host:port",
    ),
    (
        Flag::Tracker,
        "jt",
        "local|HOST:PORT",
        "Run jobs here, or on this ResourceManager",
    ),
    (
        Flag::Files,
        "files",
        "PATH[#LINK],...",
        "Put these files in each task's directory",
    ),
    (
        Flag::Jars,
        "libjars",
        "PATH,...",
        "The same, for jars; DIR/* names all in a directory",
    ),
    (
        Flag::Archives,
        "archives",
        "PATH[#LINK],...",
        "Unpack these zip, jar, tar or tgz files there",
    ),
    (
        Flag::TokenFile,
        "tokenCacheFile",
        "FILE",
        "Add the tokens and secrets in this file",
    ),
];

/// Hadoop's generic options: `-conf`, `-D`, `-fs`, `-jt`, `-files`, `-libjars`, `-archives` and
/// `-tokenCacheFile`.
///
/// ```
/// use howdah_conf::Configuration;
/// use howdah_job::GenericOptions;
///
/// let (options, rest) = GenericOptions::parse(["-Dmapreduce.job.reduces=4", "in", "out"])?;
/// let mut conf = Configuration::with_defaults();
/// options.apply(&mut conf)?;
/// assert_eq!(conf.get_i32("mapreduce.job.reduces", 1)?, 4);
/// assert_eq!(rest, ["in", "out"]);
/// # Ok::<(), howdah_job::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct GenericOptions {
    given: Vec<(Flag, OsString)>,
}

impl GenericOptions {
    /// Takes the generic options from among `args`, wherever they stand before a `--`, and gives
    /// back the other words in order, that `--` included.
    pub fn parse<I>(args: I) -> Result<(Self, Vec<OsString>)>
    where
        I: IntoIterator<Item: Into<OsString>>,
    {
        let mut options = Self::default();
        let mut rest = Vec::new();
        let mut words = args.into_iter().map(Into::into);
        while let Some(word) = words.next() {
            if word == "--" {
                rest.push(word);
                rest.extend(&mut words);
            } else if !options.accept(&word, &mut words)? {
                rest.push(word);
            }
        }
        Ok((options, rest))
    }

    /// For a command that walks its own arguments: if `word` is a generic option, records it,
    /// takes its value from `following` when the word does not hold one, and returns true.
    pub fn accept(
        &mut self,
        word: &OsStr,
        following: &mut impl Iterator<Item = OsString>,
    ) -> Result<bool> {
        let word = word.as_bytes();
        let Some(word) = word.strip_prefix(b"--").or_else(|| word.strip_prefix(b"-")) else {
            return Ok(false);
        };
        for (flag, name, takes, _) in FLAGS {
            let value = match word.strip_prefix(name.as_bytes()) {
                Some([]) => following.next(),
                Some([b'=', value @ ..]) => Some(OsStr::from_bytes(value).to_owned()),
                Some(value) if flag == Flag::Define => Some(OsStr::from_bytes(value).to_owned()),
                _ => continue,
            };
            let value = value.filter(|value| match flag {
                Flag::Define => definition(value).is_some(),
                Flag::FileSystem | Flag::Tracker => value.to_str().is_some_and(|v| !v.is_empty()),
                _ => !value.is_empty(),
            });
            self.given.push((
                flag,
                value.ok_or(Error::OptionValue {
                    option: name,
                    takes,
                })?,
            ));
            return Ok(true);
        }
        Ok(false)
    }

    /// The words that [`parse`](Self::parse) gave back, for a command with no other options. One
    /// that starts with a dash is refused, unless it follows `--`, which is dropped.
    pub fn operands(words: &[impl AsRef<OsStr>]) -> Result<Vec<&OsStr>> {
        let mut words = words.iter().map(AsRef::as_ref);
        let mut operands = Vec::from_iter(words.by_ref().take_while(|word| *word != "--"));
        if let Some(option) = operands
            .iter()
            .find(|word| word.as_bytes().starts_with(b"-"))
        {
            let option = option.to_string_lossy();
            let mut advice = did_you_mean(&option, Self::names());
            if advice.is_empty() {
                advice += "; if it is not an option, put -- before it";
            }
            return Err(Error::Usage(format!("unknown option {option}{advice}")));
        }
        operands.extend(words);
        Ok(operands)
    }

    /// Each option as it is typed, such as `-conf`.
    pub fn names() -> impl Iterator<Item = String> {
        FLAGS.iter().map(|(_, name, ..)| format!("-{name}"))
    }

    /// The part of a command's help that lists these options, ending in a newline.
    pub fn help() -> String {
        FLAGS.iter().fold(
            "Generic options:\n".to_owned(),
            |help, (_, name, takes, summary)| {
                format!("{help}  {:<28}{summary}\n", format!("-{name} {takes}"))
            },
        )
    }

    /// Lays the options over `conf`: `-conf` files, then `-fs` and `-jt`, then `-D`, in whatever
    /// order they were typed.
    pub fn apply(&self, conf: &mut Configuration) -> Result<()> {
        for file in self.values(Flag::Conf) {
            conf.add_resource(file)?;
        }
        for uri in self.values(Flag::FileSystem) {
            conf.set_from("fs.defaultFS", uri.display(), "the -fs option");
        }
        for tracker in self.values(Flag::Tracker) {
            let origin = "the -jt option";
            if tracker.eq_ignore_ascii_case("local") {
                conf.set_from(keys::FRAMEWORK, "local", origin);
                continue;
            }
            // Hadoop would run such a job locally unless the site files chose YARN already.
            if conf.get_or(keys::FRAMEWORK, "local")?.trim() == "local" {
                conf.set_from(keys::FRAMEWORK, "yarn", origin);
            }
            conf.set_from("yarn.resourcemanager.address", tracker.display(), origin);
        }
        for (key, value) in self.values(Flag::Define).filter_map(definition) {
            conf.set_from(key, value, "the command line");
        }
        for (flag, key) in [
            (Flag::Files, keys::SHIP_FILES),
            (Flag::Jars, keys::SHIP_JARS),
            (Flag::Archives, keys::SHIP_ARCHIVES),
        ] {
            for list in self.values(flag) {
                crate::cache::append(conf, key, escape_raw_bytes(list));
            }
        }
        for file in self.values(Flag::TokenFile) {
            conf.set_from(
                keys::CREDENTIALS_FILE,
                Path::from_local(file)?,
                "the -tokenCacheFile option",
            );
        }
        Ok(())
    }

    /// Everything a command needs: the site's configuration with these options applied, the
    /// user with the tokens of `-tokenCacheFile`, and the file systems as that user.
    pub fn load(
        &self,
        environment: &Environment,
        file_systems: FileSystemRegistry,
    ) -> Result<ClientContext> {
        let mut conf = Configuration::load(environment)?;
        self.apply(&mut conf)?;
        let mut user = User::login(&conf)?;
        for file in self.values(Flag::TokenFile) {
            user.credentials_mut()
                .add_all(&Credentials::read_file(file)?);
        }
        Ok(ClientContext::new(conf, user, file_systems))
    }

    fn values(&self, wanted: Flag) -> impl Iterator<Item = &OsStr> {
        self.given
            .iter()
            .filter(move |(flag, _)| *flag == wanted)
            .map(|(_, value)| &**value)
    }
}

fn definition(word: &OsStr) -> Option<(&str, &str)> {
    word.to_str()?
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty())
}

/// A list of cache files holds URIs, where a byte that is not UTF-8 can be written as an escape.
fn escape_raw_bytes(list: &OsStr) -> String {
    let mut text = String::new();
    for chunk in list.as_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
}
