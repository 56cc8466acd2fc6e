//! A job's list of inputs, as `FileInputFormat` keeps it in the configuration.

use howdah_conf::Configuration;
use howdah_fs::{FileSystemExt, FileSystems, Path};

use crate::settings::INPUT_DIR;
use crate::{Error, Result};

/// Cuts a list as a user types it, such as `/a,/b/{x,y}`, at each comma that is outside braces.
pub fn parse_path_list(list: &str) -> Result<Vec<Path>> {
    let mut depth = 0_usize;
    let is_separator = |character| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    };
    Ok(list
        .split(is_separator)
        .map(Path::new)
        .collect::<Result<_, _>>()?)
}

/// Makes `paths`, which may be globs, the job's inputs. They are qualified now, so that every process
/// reads them alike.
pub fn set_input_paths(
    conf: &mut Configuration,
    file_systems: &FileSystems,
    paths: &[Path],
) -> Result<()> {
    conf.set(INPUT_DIR, extended(String::new(), file_systems, paths)?);
    Ok(())
}

/// Adds one input after those the job has.
pub fn add_input_path(
    conf: &mut Configuration,
    file_systems: &FileSystems,
    path: &Path,
) -> Result<()> {
    add_input_paths(conf, file_systems, std::slice::from_ref(path))
}

/// Adds several, in less time than adding each would take.
pub fn add_input_paths(
    conf: &mut Configuration,
    file_systems: &FileSystems,
    paths: &[Path],
) -> Result<()> {
    let list = conf.get(INPUT_DIR)?.unwrap_or_default();
    conf.set(INPUT_DIR, extended(list, file_systems, paths)?);
    Ok(())
}

fn extended(mut list: String, file_systems: &FileSystems, paths: &[Path]) -> Result<String> {
    for path in paths {
        if !list.is_empty() {
            list.push(',');
        }
        list += &entry(file_systems, path)?;
    }
    Ok(list)
}

/// The job's inputs, from `mapreduce.input.fileinputformat.inputdir`.
pub fn input_paths(conf: &Configuration) -> Result<Vec<Path>> {
    let list = conf.get(INPUT_DIR)?.unwrap_or_default();
    let mut entries = Vec::new();
    let mut entry = String::new();
    let mut characters = list.chars();
    while let Some(character) = characters.next() {
        match character {
            ',' => entries.push(std::mem::take(&mut entry)),
            '\\' => entry.push(
                characters
                    .next()
                    .filter(|next| matches!(next, ',' | '\\'))
                    .ok_or_else(|| Error::BadEscape(list.to_string()))?,
            ),
            _ => entry.push(character),
        }
    }
    entries.push(entry);
    while entries.pop_if(|last| last.is_empty()).is_some() {}
    Ok(entries.iter().map(Path::new).collect::<Result<_, _>>()?)
}

fn entry(file_systems: &FileSystems, pattern: &Path) -> Result<String> {
    let file_system = file_systems.get(pattern)?;
    // The user wrote the pattern, but not the directory it starts from.
    let absolute = file_system.working_directory().escape_glob().join(pattern);
    Ok(file_system
        .qualify(&absolute)?
        .to_string()
        .replace('\\', r"\\")
        .replace(',', r"\,"))
}
