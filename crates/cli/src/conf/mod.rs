//! `howdah conf`.

pub(crate) fn main(_args: Vec<std::ffi::OsString>) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`howdah conf` is not built yet")
}
