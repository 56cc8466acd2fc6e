//! Network, process, mount and host name namespaces of the cluster's own.
//!
//! The kernel kills everything in a process namespace when its first process ends, so no server or
//! container outlives the command, however it ends.

use std::path::Path;
use std::process::{Child, Command, ExitCode};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, WaitOptions};

/// Runs `inner` as the first process of new namespaces.
pub(crate) fn run_isolated(inner: &Command) -> Result<ExitCode> {
    let mut command = Command::new("setpriv");
    command.args(["--pdeathsig", "KILL", "unshare", "--net", "--uts", "--pid"]);
    command.args(["--mount-proc", "--fork", "--kill-child"]);
    if !rustix::process::geteuid().is_root() {
        command.args(["--map-current-user", "--keep-caps"]);
    }
    let status = command
        .arg(inner.get_program())
        .args(inner.get_args())
        .status()
        .context("cannot run setpriv; the test cluster needs Linux and util-linux")?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

pub(crate) fn ensure_only_loopback() -> Result<()> {
    let devices = std::fs::read_to_string("/proc/net/dev")?;
    let mut names = devices.lines().filter_map(|line| line.split_once(':'));
    ensure!(
        names.all(|(name, _)| name.trim() == "lo"),
        "refusing to start a server outside a namespace that has only loopback"
    );
    Ok(())
}

/// Brings loopback up, names the host `localhost` and puts the directory `data` in memory.
#[cfg(target_os = "linux")]
pub(crate) fn furnish(data: &Path) -> Result<()> {
    use rustix::mount::{MountFlags, mount};

    ensure!(
        rustix::process::getpid().is_init(),
        "this must be the first process of its namespace"
    );
    ensure_only_loopback()?;
    let status = Command::new("ip")
        .args(["link", "set", "lo", "up"])
        .status()
        .context("cannot run ip; the test cluster needs iproute2")?;
    ensure!(status.success(), "cannot bring loopback up");
    rustix::system::sethostname(b"localhost").context("cannot set the host name")?;
    mount("tmpfs", data, "tmpfs", MountFlags::empty(), c"mode=755")
        .with_context(|| format!("cannot mount a tmpfs on {}", data.display()))?;
    // An ordinary user was lent these for the steps above; what follows must not inherit them.
    rustix::thread::clear_ambient_capability_set()?;
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn furnish(_data: &Path) -> Result<()> {
    anyhow::bail!("the test cluster needs Linux")
}

/// Waits for `child` and gives its status as a shell would.
///
/// Orphans are reaped meanwhile, since a NodeManager takes a zombie for a live container.
pub(crate) fn wait_and_reap(child: Child) -> Result<ExitCode> {
    loop {
        if let Some((pid, status)) = rustix::process::wait(WaitOptions::empty())?
            && pid == Pid::from_child(&child)
        {
            let signalled = status.terminating_signal().map(|signal| 128 + signal);
            return Ok(ExitCode::from(
                status.exit_status().or(signalled).unwrap_or(1) as u8,
            ));
        }
    }
}
