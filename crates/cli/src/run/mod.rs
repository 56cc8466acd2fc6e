//! `howdah run`.

pub(crate) fn main(_args: Vec<std::ffi::OsString>) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`howdah run` is not built yet")
}
