//! `-chmod`, `-chown` and `-chgrp`.

use super::failure::{Failure, Result};
use super::item::Item;
use super::mode::Mode;
use super::{Arguments, Shell};

pub(super) fn chmod(shell: &mut Shell, arguments: &Arguments) -> Result {
    let text = arguments.operands[0].to_string_lossy();
    let mode = Mode::parse(&text).ok_or_else(|| {
        Failure::Usage(format!(
            "chmod : mode '{text}' does not match the expected pattern."
        ))
    })?;
    change_each(shell, arguments, &|item| {
        let old = item.found()?.permission;
        let new = mode.apply(old, item.is_dir());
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
