//! `howdah fs`.

pub(crate) fn main(_args: Vec<std::ffi::OsString>) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`howdah fs` is not built yet")
}
