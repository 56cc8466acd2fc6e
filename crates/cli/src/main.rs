//! The `howdah` executable.

mod conf;
mod fs;
mod job;
mod run;
mod splits;
mod streaming;
mod tokens;

use std::ffi::OsString;
use std::process::ExitCode;

fn main() -> anyhow::Result<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    let command = words.next().unwrap_or_default();
    let args: Vec<OsString> = words.collect();
    match command.to_str() {
        Some("conf") => conf::main(args),
        Some("fs") => fs::main(args),
        Some("job") => job::main(args),
        Some("run") => run::main(args),
        Some("splits") => splits::main(args),
        Some("streaming") => streaming::main(args),
        Some("tokens") => tokens::main(args),
        _ => anyhow::bail!("unknown command {command:?}"),
    }
}

/// The site's configuration with a command's generic options applied.
fn configuration(options: &howdah_job::GenericOptions) -> anyhow::Result<howdah_conf::Configuration> {
    let mut conf = howdah_conf::Configuration::load(&howdah_conf::Environment::from_process())?;
    options.apply(&mut conf)?;
    Ok(conf)
}

/// That configuration, with the user and every file system.
fn context(options: &howdah_job::GenericOptions) -> anyhow::Result<howdah_job::ClientContext> {
    Ok(options.load(&howdah_conf::Environment::from_process(), Default::default())?)
}
