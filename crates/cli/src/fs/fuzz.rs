//! An entry point for `cargo xtask fuzz`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use howdah_fs::{FileSystem, MemoryFileSystem, Path, Permission};

use super::mode::Mode;
use super::transfer::Preserve;
use super::{Arguments, Command, create, item, stat};

/// Reads a command line of `howdah fs`, and each of its words as every kind of operand. No command
/// is run.
pub fn shell_words(line: &[u8]) {
    let words = line.split(|&byte| byte == b' ').map(OsStr::from_bytes);
    let words: Vec<OsString> = words.map(Into::into).collect();
    if let Ok(command) = Command::find(&words[0].to_string_lossy())
        && let Ok(arguments) = Arguments::parse(command, &words[1..])
    {
        assert!(command.count.contains(&arguments.operands.len()));
    }

    let root = Path::new("mem://fs/").expect("this is a path");
    let status = MemoryFileSystem::new(&root, "alice").status(&root);
    let status = status.expect("a store has a root");
    for word in &words {
        let (bytes, text) = (word.as_bytes(), word.to_string_lossy());
        let _ = (item::parse(word), item::unescape(bytes));
        let _ = (create::parse_time(&text), Preserve::parse(&text));
        let line = stat::line(bytes, &status);
        assert!(bytes.contains(&b'%') || line == [bytes, b"\n"].concat());
        if let Some(mode) = Mode::parse(&text) {
            let once = mode.apply(Permission::new(0o640), true);
            assert_eq!(mode.apply(once, true), once);
        }
    }
}
