//! A row's codec or scripts with no framework around them: what no runner can avoid.
//!
//! They get their input ready-made, one share to a core, and their output is thrown away.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use super::input::Input;
use super::programs::{Run, peers};
use super::rows::Job;
use super::scripts::Scripts;
use crate::process;

pub(super) fn command(run: &Run) -> Result<Command> {
    let race = run.race;
    let on_every_core = |command: &str, files: &Path| {
        format!(
            r#"ls {} | xargs -n 1 -P {} sh -c '{command} <"$0"'"#,
            files.display(),
            race.cores
        )
    };
    let script = match (race.row.job, race.row.input, race.row.output_suffix) {
        (Job::Streaming(scripts), ..) => {
            let maps = on_every_core(scripts.mapper, &share_out(race.input, run)?);
            match scripts.reducer {
                Some(reducer) => {
                    let sorted = sorted_map_output(scripts, run)?;
                    format!("{maps} && {reducer} <{}", sorted.display())
                }
                None => maps,
            }
        }
        (_, Input::Files { suffix: ".bz2", .. }, _) => on_every_core("bzip2 -d", race.input),
        (.., ".bz2") => on_every_core("bzip2", &share_out(&race.expected().join("text"), run)?),
        _ => bail!("this row has no scripts and no codec to run alone"),
    };
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("({script}) >/dev/null")])
        .current_dir(peers());
    Ok(command)
}

/// Cuts `file` between lines, and gives a glob for the shares.
fn share_out(file: &Path, run: &Run) -> Result<PathBuf> {
    let number = format!("--number=l/{}", run.race.cores);
    let prefix = run.scratch.join("share-");
    process::run(Command::new("split").arg(number).args([file, &prefix]))?;
    Ok(run.scratch.join("share-*"))
}

fn sorted_map_output(scripts: &Scripts, run: &Run) -> Result<PathBuf> {
    let (mut job, output) = (Command::new(run.race.howdah), run.scratch.join("sorted"));
    let copying = Scripts {
        reducer: Some("cat"),
        ..*scripts
    };
    copying.add_options(job.arg("streaming"), &peers());
    job.arg("-input").arg(run.race.input);
    super::measure::time(
        job.arg("-output").arg(&output),
        &run.scratch.join("log"),
        None,
    )?;
    Ok(output.join("part-00000"))
}
