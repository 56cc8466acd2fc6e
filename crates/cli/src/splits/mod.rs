//! `howdah splits`.

pub(crate) fn main(_args: Vec<std::ffi::OsString>) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`howdah splits` is not built yet")
}
