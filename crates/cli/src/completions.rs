//! `howdah completions`: completion in bash, zsh and fish.
//!
//! Each shell's script only asks this command, which reads the words to offer from the help of the
//! command being typed. So they cannot disagree, whichever way that command parses its line.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use howdah_job::KnownKeys;

const EXAMPLES: &str = "\
Examples:
  source <(howdah completions bash)       In ~/.bashrc
  source <(howdah completions zsh)        In ~/.zshrc, after compinit
  howdah completions fish | source        In ~/.config/fish/config.fish";

const BASH: &str = r#"_howdah() {
    mapfile -t COMPREPLY < <(howdah completions -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace; fi
}
complete -o bashdefault -o default -F _howdah howdah
"#;

const ZSH: &str = r#"_howdah() {
    local -a found=(${(f)"$(howdah completions -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    compadd -S '' -- ${(M)found:#*=}
    compadd -- ${found:#*=}
    (( $#found )) || _files
}
compdef _howdah howdah
"#;

const FISH: &str = r#"function __howdah_words
    set -l current (commandline -ct)
    howdah completions -- (commandline -opc)[2..] "$current" 2>/dev/null
end
complete -c howdah -n 'count (__howdah_words) >/dev/null' -f -a '(__howdah_words)'
"#;

/// The commands whose next word has a help of its own.
const NESTED: [&str; 4] = ["conf", "fs", "run", "tokens"];

/// Print the script that completes commands, options and keys in a shell
#[derive(Parser)]
#[command(after_help = EXAMPLES)]
struct Arguments {
    #[arg(required_unless_present = "words")]
    shell: Option<Shell>,
    /// The words after `howdah`, up to the one to complete
    #[arg(last = true, hide = true)]
    words: Vec<String>,
}

#[derive(Clone, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub(crate) fn main(args: Vec<OsString>) -> Result<ExitCode> {
    let Arguments { shell, words } = crate::usage::parse("completions", args);
    let text = match shell {
        Some(Shell::Bash) => BASH.to_owned(),
        Some(Shell::Zsh) => ZSH.to_owned(),
        Some(Shell::Fish) => FISH.to_owned(),
        None => complete(&words)?
            .into_iter()
            .map(|word| word + "\n")
            .collect(),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// What the last of `words` may become. With nothing to offer, the shell completes file names.
fn complete(words: &[String]) -> io::Result<Vec<String>> {
    let words = Vec::from_iter(words.iter().map(String::as_str));
    let keys = |before: &str, after: &str| {
        let known = KnownKeys::new();
        Vec::from_iter(known.iter().map(|key| [before, key, after].concat()))
    };
    let mut offers = match words[..] {
        [.., "-D", _] => keys("", "="),
        [.., last] if last.len() > 2 && last.starts_with("-D") => keys("-D", "="),
        ["conf", .., "get" | "explain", last] if !last.starts_with('-') => keys("", ""),
        ["completions", _] => ["bash", "fish", "zsh"].map(String::from).into(),
        [ref earlier @ .., last] => from_help(earlier, last.starts_with('-'))?,
        [] => Vec::new(),
    };
    offers.retain(|offer| words.last().is_some_and(|last| offer.starts_with(last)));
    offers.sort();
    offers.dedup();
    Ok(offers)
}

/// The options, or else the subcommands, that may follow `earlier`.
fn from_help(earlier: &[&str], wants_option: bool) -> io::Result<Vec<String>> {
    let mut command = Vec::new();
    let mut entries = help_entries(&command)?;
    // Only a word that a help lists is run, so completing never does more than print help.
    for &word in earlier {
        let is_generic = howdah_job::GenericOptions::names().any(|name| name == word);
        let may_nest = command.is_empty() || command.len() == 1 && NESTED.contains(&command[0]);
        if may_nest && !is_generic && entries.iter().any(|entry| entry == word) {
            command.push(word);
            entries = help_entries(&command)?;
        }
    }
    entries.retain(|entry| entry.starts_with('-') == wants_option);
    Ok(entries)
}

/// The names that open the indented lines of a command's help, up to their descriptions.
fn help_entries(command: &[&str]) -> io::Result<Vec<String>> {
    let mut howdah = Command::new(std::env::current_exe()?);
    let help = howdah.args(command).arg("--help").output()?.stdout;
    let (mut entries, mut heading) = (Vec::new(), "");
    for line in str::from_utf8(&help).unwrap_or_default().lines() {
        if !line.starts_with(' ') {
            heading = line;
            continue;
        }
        let lists_commands = heading.starts_with("Commands") || heading.starts_with("Jobs");
        let names = line.trim_start().split("  ").next().unwrap_or_default();
        let names = names.split(", ").filter_map(|name| name.split(' ').next());
        let is_entry = |name: &&str| lists_commands || name.len() > 1 && name.starts_with('-');
        entries.extend(names.filter(is_entry).map(String::from));
    }
    Ok(entries)
}
