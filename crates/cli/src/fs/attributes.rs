//! `-chmod`, `-chown` and `-chgrp`.

use howdah_fs::Permission;

use super::failure::{Failure, Result};
use super::item::Item;
use super::{Arguments, Shell};

const STICKY: u32 = 0o1000;
const EXECUTE: u32 = 0o111;

pub(super) fn chmod(shell: &mut Shell, arguments: &Arguments) -> Result {
    let mode = arguments.operands[0].to_string_lossy();
    let changes = Change::parse_all(&mode).ok_or_else(|| {
        Failure::Usage(format!(
            "chmod : mode '{mode}' does not match the expected pattern."
        ))
    })?;
    change_each(shell, arguments, &|item| {
        let old = item.found()?.permission;
        let is_executable = item.is_dir() || old.mode() & EXECUTE != 0;
        let new = Permission::new(
            changes
                .iter()
                .fold(old.mode(), |mode, change| change.apply(mode, is_executable)),
        );
        if new != old {
            item.store.set_permission(&item.path, new)?;
        }
        Ok(())
    })
}

pub(super) fn chown(shell: &mut Shell, arguments: &Arguments) -> Result {
    let names = arguments.operands[0].to_string_lossy();
    let (owner, group) = names.trim().split_once(':').unwrap_or((names.trim(), ""));
    set_owner(shell, arguments, owner, group)
}

pub(super) fn chgrp(shell: &mut Shell, arguments: &Arguments) -> Result {
    set_owner(
        shell,
        arguments,
        "",
        arguments.operands[0].to_string_lossy().trim(),
    )
}

fn set_owner(shell: &mut Shell, arguments: &Arguments, owner: &str, group: &str) -> Result {
    let is_name = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-+_./@".contains(&byte))
    };
    if !is_name(owner) || !is_name(group) || owner.is_empty() && group.is_empty() {
        return Err(Failure::Usage(format!(
            "'{}' does not name an owner or group.",
            arguments.operands[0].display()
        )));
    }
    change_each(shell, arguments, &|item| {
        let status = item.found()?;
        let owner = Some(owner).filter(|name| !name.is_empty() && **name != *status.owner);
        let group = Some(group).filter(|name| !name.is_empty() && **name != *status.group);
        if owner.or(group).is_some() {
            item.store.set_owner(&item.path, owner, group)?;
        }
        Ok(())
    })
}

/// Changes the paths that follow the first operand, and with `-R` everything below them.
fn change_each(
    shell: &mut Shell,
    arguments: &Arguments,
    change: &dyn Fn(&Item) -> Result,
) -> Result {
    shell.each_match(&arguments.operands[1..], |shell, item| {
        match arguments.has("-R") {
            true => change_tree(shell, item, change),
            false => change(item),
        }
    })
}

fn change_tree(shell: &mut Shell, item: &Item, change: &dyn Fn(&Item) -> Result) -> Result {
    // A link met on the way may lead out of the tree that the user named.
    if item.depth > 0 && item.is_link() {
        return Ok(());
    }
    change(item)?;
    if item.is_dir() {
        shell.each(&item.children()?, |shell, child| {
            change_tree(shell, child, change)
        })?;
    }
    Ok(())
}

/// One clause of a mode, such as `go-w`. An octal mode is one clause that sets every bit.
struct Change {
    /// The bits of the classes named. The sticky bit goes with "others".
    classes: u32,
    operator: char,
    bits: u32,
    /// `X`: execute, only for a directory or a file that someone may execute already.
    conditional_execute: bool,
}

impl Change {
    fn parse_all(mode: &str) -> Option<Vec<Self>> {
        let mode = mode.trim();
        let digits = mode.strip_prefix('+').unwrap_or(mode);
        if let Ok(bits) = u32::from_str_radix(digits, 8) {
            let change = Self {
                classes: STICKY | 0o777,
                operator: '=',
                bits,
                conditional_execute: false,
            };
            return (matches!(digits.len(), 3 | 4) && bits <= change.classes).then(|| vec![change]);
        }
        mode.trim_end_matches(',')
            .split(',')
            .map(|clause| Self::parse(clause.trim()))
            .collect()
    }

    fn parse(clause: &str) -> Option<Self> {
        let at = clause.find(['+', '-', '='])?;
        let (who, letters) = (&clause[..at], &clause[at + 1..]);
        let mut change = Self {
            classes: 0,
            operator: char::from(clause.as_bytes()[at]),
            bits: 0,
            conditional_execute: letters.contains('X'),
        };
        for class in who.chars().chain(who.is_empty().then_some('a')) {
            change.classes |= [0o700, 0o070, STICKY | 0o007, STICKY | 0o777]["ugoa".find(class)?];
        }
        for letter in letters.chars() {
            change.bits |= [0o444, 0o222, EXECUTE, 0, STICKY]["rwxXt".find(letter)?];
        }
        (!letters.is_empty()).then_some(change)
    }

    fn apply(&self, mode: u32, is_executable: bool) -> u32 {
        let execute = if self.conditional_execute && is_executable {
            EXECUTE
        } else {
            0
        };
        let bits = (self.bits | execute) & self.classes;
        match self.operator {
            '+' => mode | bits,
            '-' => mode & !bits,
            _ => mode & !self.classes | bits,
        }
    }
}
