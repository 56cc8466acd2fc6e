use std::fmt::{self, Write};

use howdah_conf::Configuration;

use crate::Result;

const UMASK_KEY: &str = "fs.permissions.umask-mode";
const STICKY: u16 = 0o1000;

/// Read, write and execute bits for owner, group and others, and the sticky bit. Prints as `rwxr-xr-x`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Permission(u16);

impl Permission {
    /// `rwx------`
    pub const PRIVATE_DIRECTORY: Self = Self(0o700);
    /// `rw-------`
    pub const PRIVATE_FILE: Self = Self(0o600);

    /// The permission with these bits of a Unix mode. Other bits are dropped.
    pub const fn new(mode: u32) -> Self {
        Self((mode & 0o1777) as u16)
    }

    /// The bits, as in a Unix mode.
    pub const fn mode(self) -> u32 {
        self.0 as u32
    }

    /// What a new file gets under `fs.permissions.umask-mode`.
    pub fn for_new_file(conf: &Configuration) -> Result<Self> {
        Ok(Self(Self::for_new_directory(conf)?.0 & 0o666))
    }

    /// What a new directory gets under `fs.permissions.umask-mode`.
    pub fn for_new_directory(conf: &Configuration) -> Result<Self> {
        let expected = "an octal mask such as 022, or the bits to allow, such as u=rwx,g=rx,o=";
        Ok(Self(
            conf.get_with(UMASK_KEY, expected, |umask| allowed_by(umask.trim()))?
                .unwrap_or(0o755),
        ))
    }
}

/// The bits that a umask lets through. An octal one lists those to clear, a symbolic one those to keep.
fn allowed_by(umask: &str) -> Option<u16> {
    if let Ok(mask) = u16::from_str_radix(umask, 8) {
        return (mask <= 0o1777).then_some(!mask & 0o777);
    }
    let bits = |letters: &str, table: &[(char, u16)]| {
        letters.chars().try_fold(0, |bits, letter| {
            Some(bits | table.iter().find(|entry| entry.0 == letter)?.1)
        })
    };
    umask.split(',').try_fold(0, |allowed, clause| {
        let (who, change) = clause.trim().split_at(clause.trim().find(['=', '+', '-'])?);
        let who = if who.is_empty() { "a" } else { who };
        let classes = bits(
            who,
            &[('u', 0o700), ('g', 0o070), ('o', 0o007), ('a', 0o777)],
        )?;
        let named = classes & bits(&change[1..], &[('r', 0o444), ('w', 0o222), ('x', 0o111)])?;
        Some(match &change[..1] {
            "=" => allowed & !classes | named,
            "+" => allowed | named,
            _ => allowed & !named,
        })
    })
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, letter) in "rwxrwxrwx".chars().enumerate() {
            let is_set = self.0 & (0o400 >> index) != 0;
            let is_sticky = index == 8 && self.0 & STICKY != 0;
            f.write_char(match (is_sticky, is_set) {
                (true, true) => 't',
                (true, false) => 'T',
                (false, true) => letter,
                (false, false) => '-',
            })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Permission({:#o})", self.0)
    }
}
