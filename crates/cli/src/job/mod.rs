//! `howdah job`.

pub(crate) fn main(_args: Vec<std::ffi::OsString>) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`howdah job` is not built yet")
}
