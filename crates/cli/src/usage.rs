//! What the commands share in reading their words and in pointing out a slip.

use std::ffi::OsString;

use clap::Parser;
use clap::error::ErrorKind;
use howdah_job::{GenericOptions, did_you_mean};

/// Whether a word before any `--` asks for help, in either Hadoop's spelling or the usual ones.
pub(crate) fn asks_for_help(words: &[OsString]) -> bool {
    let mut options = words.iter().take_while(|word| *word != "--");
    options.any(|word| word == "--help" || word == "-help" || word == "-h")
}

/// Parses the words after `howdah NAME`. Help, or a mistake, is printed and ends the process.
pub(crate) fn parse<T: Parser>(name: &str, words: Vec<OsString>) -> T {
    parse_as(T::command(), name, words)
}

/// The same for a command that has had its generic options taken out, whose help gains them.
pub(crate) fn parse_with_generic<T: Parser>(name: &str, words: Vec<OsString>) -> T {
    let list_options = |command: clap::Command| {
        let examples = command.get_after_help().cloned().unwrap_or_default();
        command.after_help(format!("{}\n{examples}", GenericOptions::help()))
    };
    let mut command = list_options(T::command()).mut_subcommands(list_options);
    // clap would read `-fiels` as `-f -i -e -l -s`, and complain of the first.
    let options = words.iter().take_while(|word| *word != "--");
    for word in options.filter_map(|word| word.to_str()) {
        if word.len() > 2 && word.starts_with('-') && !word.starts_with("--") {
            let own = command.get_arguments().filter_map(clap::Arg::get_long);
            let own = own.chain(["help"]).map(|long| format!("--{long}"));
            let advice = did_you_mean(word, own.chain(GenericOptions::names()));
            command = command.bin_name(format!("howdah {name}"));
            let message = format!("unknown option {word}{advice}");
            command.error(ErrorKind::UnknownArgument, message).exit();
        }
    }
    parse_as(command, name, words)
}

fn parse_as<T: Parser>(command: clap::Command, name: &str, words: Vec<OsString>) -> T {
    let command = command
        .bin_name(format!("howdah {name}"))
        .no_binary_name(true);
    T::from_arg_matches(&command.get_matches_from(words)).unwrap_or_else(|error| error.exit())
}
