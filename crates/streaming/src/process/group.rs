//! A process group that ends with its owner, however the owner ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// Waits for its stdin to close, which the kernel sees to even after SIGKILL, and then kills its
/// group. It shrugs off the signals that scripts send with `kill 0`.
const WARDEN: &str = "trap '' HUP INT TERM; read line; kill -s KILL 0";

/// A command and every process that it starts. Dropping the group kills them all.
///
/// The group's leader is a small shell, the warden. Linux's parent-death signal would reach
/// neither grandchildren nor macOS, and asking for it means `fork` in place of `posix_spawn`,
/// which copies the page tables of the engine's buffers for each task.
pub(super) struct Group {
    warden: Child,
    pub(super) command: Child,
}

impl Group {
    /// Starts `command` with its three standard streams piped.
    pub(super) fn spawn(command: &mut Command) -> io::Result<Group> {
        let mut warden = Command::new("/bin/sh")
            .args(["-c", WARDEN])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(|cause| io::Error::other(format!("/bin/sh: {cause}")))?;
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(Pid::from_child(&warden).as_raw_nonzero().get())
            .spawn();
        match spawned {
            Ok(command) => Ok(Group { warden, command }),
            Err(cause) => {
                warden.wait()?;
                Err(cause)
            }
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // The warden is not reaped yet, so its id cannot have passed to another group.
        // Each call fails only if its target is already gone.
        let _ = kill_process_group(Pid::from_child(&self.warden), Signal::KILL);
        // The command may have left the group, as `timeout` and `setsid` do.
        if let Ok(None) = self.command.try_wait() {
            let _ = kill_process_group(Pid::from_child(&self.command), Signal::KILL);
            let _ = self.command.kill();
        }
        let _ = self.command.wait();
        let _ = self.warden.wait();
    }
}
