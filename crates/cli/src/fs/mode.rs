//! The modes that `-chmod` takes.

use howdah_fs::Permission;

const STICKY: u32 = 0o1000;
const EXECUTE: u32 = 0o111;

/// A mode such as `750` or `u+x,go-w`.
pub(super) struct Mode(Vec<Change>);

impl Mode {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let digits = text.strip_prefix('+').unwrap_or(text);
        if let Ok(bits) = u32::from_str_radix(digits, 8) {
            let change = Change {
                classes: STICKY | 0o777,
                operator: '=',
                bits,
                conditional_execute: false,
            };
            let is_mode = matches!(digits.len(), 3 | 4) && bits <= change.classes;
            return is_mode.then(|| Self(vec![change]));
        }
        let clauses = text.trim_end_matches(',').split(',');
        let changes = clauses.map(|clause| Change::parse(clause.trim()));
        changes.collect::<Option<_>>().map(Self)
    }

    pub(super) fn apply(&self, old: Permission, is_dir: bool) -> Permission {
        let is_executable = is_dir || old.mode() & EXECUTE != 0;
        let apply = |mode, change: &Change| change.apply(mode, is_executable);
        Permission::new(self.0.iter().fold(old.mode(), apply))
    }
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
