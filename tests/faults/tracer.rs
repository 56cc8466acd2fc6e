//! Stops a command before each of its file operations, and lets a test say what becomes of it.
//!
//! It works at the system call, through seccomp's notifications, so it sees every operation of the
//! real executable, whichever crate makes it, and the product holds no hooks for tests.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr};
use std::fmt;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::mpsc;

/// One file operation that is about to happen.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) call: &'static str,
    /// What it acts on. A rename also has its destination.
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) may_change_files: bool,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.call, self.paths)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Verdict {
    Allow,
    /// The operation does not happen, and gives this error number.
    Fail(i32),
    /// The process is sent this signal first.
    Signal(i32),
}

/// Which arguments of a call name a file.
#[derive(Clone, Copy)]
enum Operand {
    Descriptor(usize),
    Name(usize),
    /// A directory's descriptor, and after it a name.
    At(usize),
}

use Operand::{At, Descriptor, Name};

type Call = (libc::c_long, &'static str, &'static [Operand]);

const OPEN_FILE: &[Operand] = &[Descriptor(0)];

const CALLS: &[Call] = &[
    (libc::SYS_openat, "open", &[At(0)]),
    (libc::SYS_close, "close", OPEN_FILE),
    (libc::SYS_read, "read", OPEN_FILE),
    (libc::SYS_readv, "read", OPEN_FILE),
    (libc::SYS_pread64, "read", OPEN_FILE),
    (libc::SYS_write, "write", OPEN_FILE),
    (libc::SYS_writev, "write", OPEN_FILE),
    (libc::SYS_pwrite64, "write", OPEN_FILE),
    (libc::SYS_ftruncate, "write", OPEN_FILE),
    (libc::SYS_copy_file_range, "write", &[Descriptor(2)]),
    (libc::SYS_lseek, "seek", OPEN_FILE),
    (libc::SYS_fsync, "sync", OPEN_FILE),
    (libc::SYS_fdatasync, "sync", OPEN_FILE),
    (libc::SYS_flock, "lock", OPEN_FILE),
    (libc::SYS_getdents64, "list", OPEN_FILE),
    (libc::SYS_fstat, "stat", OPEN_FILE),
    (libc::SYS_newfstatat, "stat", &[At(0)]),
    (libc::SYS_statx, "stat", &[At(0)]),
    (libc::SYS_readlinkat, "readlink", &[At(0)]),
    (libc::SYS_fchmod, "chmod", OPEN_FILE),
    (libc::SYS_fchmodat, "chmod", &[At(0)]),
    (libc::SYS_mkdirat, "mkdir", &[At(0)]),
    (libc::SYS_unlinkat, "remove", &[At(0)]),
    (libc::SYS_renameat2, "rename", &[At(0), At(2)]),
    (libc::SYS_symlinkat, "link", &[At(1)]),
    (libc::SYS_linkat, "link", &[At(2)]),
];

/// The older forms, which only some processors have.
#[cfg(target_arch = "x86_64")]
const OLD_CALLS: &[Call] = &[
    (libc::SYS_open, "open", &[Name(0)]),
    (libc::SYS_stat, "stat", &[Name(0)]),
    (libc::SYS_lstat, "stat", &[Name(0)]),
    (libc::SYS_readlink, "readlink", &[Name(0)]),
    (libc::SYS_chmod, "chmod", &[Name(0)]),
    (libc::SYS_mkdir, "mkdir", &[Name(0)]),
    (libc::SYS_rmdir, "remove", &[Name(0)]),
    (libc::SYS_unlink, "remove", &[Name(0)]),
    (libc::SYS_rename, "rename", &[Name(0), Name(1)]),
    (libc::SYS_renameat, "rename", &[At(0), At(2)]),
    (libc::SYS_symlink, "link", &[Name(1)]),
    (libc::SYS_link, "link", &[Name(1)]),
];

#[cfg(not(target_arch = "x86_64"))]
const OLD_CALLS: &[Call] = &[];

/// Runs `command`, asking `decide` about each operation on something below `root`.
pub(crate) fn trace(
    command: &mut Command,
    root: &Path,
    mut decide: impl FnMut(&Step) -> Verdict,
) -> Output {
    let (send, receive) = mpsc::sync_channel(1);
    std::thread::scope(|scope| {
        // A filter belongs to one thread, and to the processes that it starts.
        let parent = scope.spawn(move || {
            send.send(install_filter().expect("seccomp notifications are available"))
                .unwrap();
            command.output().unwrap()
        });
        let listener = receive.recv().unwrap();
        while let Some(notice) = next_notice(&listener) {
            let step = describe(&notice).filter(|step| step.paths[0].starts_with(root));
            answer(
                &listener,
                &notice,
                step.map_or(Verdict::Allow, |step| decide(&step)),
            );
        }
        parent.join().unwrap()
    })
}

/// Gives the step at `index` this verdict. Also returns that step, unless there were fewer.
pub(crate) fn trace_one(
    command: &mut Command,
    root: &Path,
    index: usize,
    verdict: Verdict,
) -> (Output, Option<Step>) {
    let (mut indexes, mut chosen) = (0.., None);
    let output = trace(command, root, |step| {
        if indexes.next() != Some(index) {
            return Verdict::Allow;
        }
        chosen = Some(step.clone());
        verdict
    });
    (output, chosen)
}

fn install_filter() -> io::Result<OwnedFd> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
    let instruction = |code: u32, k, jf| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let mut filter = vec![instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    for &(number, ..) in CALLS.iter().chain(OLD_CALLS) {
        filter.push(instruction(BPF_JMP | BPF_JEQ | BPF_K, number as u32, 1));
        filter.push(instruction(
            BPF_RET | BPF_K,
            libc::SECCOMP_RET_USER_NOTIF,
            0,
        ));
    }
    filter.push(instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0));
    let program = libc::sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_mut_ptr(),
    };
    let (mode, flags) = (
        libc::SECCOMP_SET_MODE_FILTER,
        libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
    );
    // SAFETY: `program` and the instructions that it points to outlive the call, which copies them.
    match unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the call has just opened this descriptor, and nothing else owns it.
        listener => Ok(unsafe { OwnedFd::from_raw_fd(listener as RawFd) }),
    }
}

/// `None` once every thread under the filter has ended.
fn next_notice(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    loop {
        let mut waiting = libc::pollfd {
            fd: listener.as_raw_fd(),
            events: libc::POLLIN,
            revents: 0,
        };
        // SAFETY: the pointer is to one `pollfd`, as the count says.
        unsafe { libc::poll(&mut waiting, 1, -1) };
        if waiting.revents & libc::POLLHUP != 0 {
            return None;
        }
        // SAFETY: the structure is only integers, and the kernel wants it zeroed.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request writes one `seccomp_notif`. It fails if the caller has since died.
        if unsafe { libc::ioctl(waiting.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) } == 0 {
            return Some(notice);
        }
    }
}

fn answer(listener: &OwnedFd, notice: &libc::seccomp_notif, verdict: Verdict) {
    let go_on = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
    let (error, flags) = match verdict {
        Verdict::Allow => (0, go_on),
        Verdict::Fail(error) => (-error, 0),
        Verdict::Signal(signal) => {
            // SAFETY: the call takes no pointer. The id is that of a thread that waits for this answer.
            unsafe { libc::kill(notice.pid as libc::pid_t, signal) };
            (0, go_on)
        }
    };
    let mut response = libc::seccomp_notif_resp {
        id: notice.id,
        val: 0,
        error,
        flags,
    };
    // SAFETY: this request reads one `seccomp_notif_resp`. It fails only if the caller has gone.
    unsafe {
        libc::ioctl(
            listener.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_SEND,
            &mut response,
        )
    };
}

/// `None` for a call that names no file.
fn describe(notice: &libc::seccomp_notif) -> Option<Step> {
    let (process, args) = (
        PathBuf::from(format!("/proc/{}", notice.pid)),
        notice.data.args,
    );
    let &(_, call, operands) = (CALLS.iter().chain(OLD_CALLS))
        .find(|call| call.0 == libc::c_long::from(notice.data.nr))?;
    let open_file = |descriptor: i32| match descriptor {
        libc::AT_FDCWD => fs::read_link(process.join("cwd")).ok(),
        _ => fs::read_link(process.join(format!("fd/{descriptor}"))).ok(),
    };
    let name = |address: u64| {
        let mut bytes = [0; 1024];
        File::open(process.join("mem"))
            .ok()?
            .read_at(&mut bytes, address)
            .ok()?;
        Some(PathBuf::from(OsStr::from_bytes(
            CStr::from_bytes_until_nul(&bytes).ok()?.to_bytes(),
        )))
    };
    let resolve = |operand: &Operand| match *operand {
        Descriptor(index) => open_file(args[index] as i32),
        Name(index) => Some(open_file(libc::AT_FDCWD)?.join(name(args[index])?)),
        At(index) => Some(open_file(args[index] as i32)?.join(name(args[index + 1])?)),
    };
    let paths: Vec<_> = operands.iter().map(resolve).collect::<Option<_>>()?;
    let may_change_files = match (call, operands) {
        ("open", [Name(index)]) => args[index + 1] as i32 & libc::O_CREAT != 0,
        ("open", [At(index)]) => args[index + 2] as i32 & libc::O_CREAT != 0,
        _ => ["write", "chmod", "mkdir", "remove", "rename", "link"].contains(&call),
    };
    // Closing a directory cannot fail, and Rust's library relies on that.
    (call != "close" || paths[0].is_file()).then_some(Step {
        call,
        paths,
        may_change_files,
    })
}
