//! Where things are, and running other programs.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The root of the repository.
pub(crate) fn root() -> &'static Path {
    let manifest_dir = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest_dir.parent().expect("xtask is in the repository")
}

/// Cargo's build directory, which holds this program.
pub(crate) fn target_dir() -> Result<PathBuf> {
    let program = env::current_exe()?;
    let dir = program.ancestors().nth(2);
    Ok(dir.context("run this as `cargo xtask`")?.to_owned())
}

/// The directory `name` in the user's cache, which every checkout shares. If it is not there yet,
/// `fill` makes its contents while other processes wait.
pub(crate) fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = match env::var_os("XDG_CACHE_HOME").filter(|dir| !dir.is_empty()) {
        Some(dir) => PathBuf::from(dir),
        None => env::home_dir().context("HOME is not set")?.join(".cache"),
    };
    let cache = cache.join("howdah-xtask");
    fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let lock = File::create(cache.join(format!("{name}.lock")))?;
    lock.lock()?;

    let dir = cache.join(name);
    let complete = dir.join(".complete");
    if !complete.exists() {
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        fs::create_dir(&dir)?;
        fill(&dir)?;
        File::create(complete)?;
    }
    Ok(dir)
}

/// The `bin` directory of a virtual environment that has `requirements`, and is named after the first.
pub(crate) fn python_environment(requirements: &[&str]) -> Result<PathBuf> {
    let dir = cached(&requirements[0].replace("==", "-"), |dir| {
        eprintln!("Installing {} from PyPI", requirements[0]);
        run(Command::new("python3").args(["-m", "venv"]).arg(dir))?;
        let mut pip = Command::new(dir.join("bin/pip"));
        run(pip.args(["install", "--quiet"]).args(requirements))
    })?;
    Ok(dir.join("bin"))
}

/// A short name for `value`, so that a cache entry changes with what it was made from.
pub(crate) fn fingerprint(value: impl std::hash::Hash) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(value);
    format!("{hash:016x}")
}

/// The files directly in `dir` that have this extension, in name order.
pub(crate) fn files_in(dir: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

/// The same, with those in every directory below.
pub(crate) fn files_below(dir: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = files_in(dir, extension)?;
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.append(&mut files_below(&entry.path(), extension)?);
        }
    }
    Ok(files)
}

/// Cargo, in the root of the repository.
pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    // Build scripts watch these, so inheriting xtask's would rebuild dependencies on every run.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}

/// Runs `command`, which must succeed.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    finish(command).map(drop)
}

/// Runs `command`, which must succeed, and returns what it printed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(finish(command.stdout(Stdio::piped()))?)?)
}

fn finish(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.spawn().and_then(Child::wait_with_output);
    let output = output.with_context(|| format!("cannot run {program}: is it installed?"))?;
    ensure!(
        output.status.success(),
        "{program} failed ({})",
        output.status
    );
    Ok(output.stdout)
}
