//! Java's regular expressions, where they differ from the `regex` crate's.

use howdah::prelude::Result;
use regex::bytes::Regex;

/// Java's POSIX classes, which are ASCII only, under their lower-case names.
const POSIX: [&str; 13] = [
    "lower", "upper", "ascii", "alpha", "digit", "alnum", "punct", "graph", "print", "blank",
    "cntrl", "xdigit", "space",
];

/// Java reads a byte that is not UTF-8 as a character, which `.` matches.
const ANY: &str = r"(?:.|(?-u:[\x80-\xFF]))";

/// Compiles `pattern` with Java's meaning. What cannot have that meaning is refused: look-around,
/// back-references and possessive quantifiers.
pub(super) fn compile(pattern: &str) -> Result<Regex> {
    let refuse = |why: &dyn std::fmt::Display| format!("cannot use the pattern `{pattern}`: {why}");
    let translated = translate(pattern).map_err(|why| refuse(&why))?;
    Ok(Regex::new(&translated).map_err(|why| refuse(&why))?)
}

fn translate(pattern: &str) -> Result<String, &'static str> {
    let mut translated = String::new();
    let mut rest = pattern;
    let (mut classes, mut after_quantifier) = (0usize, false);
    while let Some(next) = take_char(&mut rest) {
        match next {
            '\\' => translated += &escape(&mut rest)?,
            '.' if classes == 0 => translated += ANY,
            '+' if after_quantifier => return Err("possessive quantifiers are not supported"),
            _ => translated.push(next),
        }
        classes = classes + usize::from(next == '[') - usize::from(next == ']' && classes > 0);
        after_quantifier = classes == 0 && matches!(next, '*' | '+' | '?' | '}');
    }
    Ok(translated)
}

/// Translates what follows a backslash.
fn escape(rest: &mut &str) -> Result<String, &'static str> {
    let letter = take_char(rest).ok_or("it ends in a backslash")?;
    let class = |name: &str| {
        format!(
            "[[:{}{name}:]]",
            if letter.is_uppercase() { "^" } else { "" }
        )
    };
    Ok(match letter {
        'd' | 'D' => class("digit"),
        'w' | 'W' => class("word"),
        's' | 'S' => class("space"),
        'Q' => regex::escape(take_until(rest, r"\E")),
        'p' | 'P' | 'x' if rest.starts_with('{') => match &take_until(rest, "}")[1..] {
            name if letter != 'x' && POSIX.contains(&&*name.to_lowercase()) => {
                class(&name.to_lowercase())
            }
            name => format!("\\{letter}{{{name}}}"),
        },
        // In the `regex` crate these two are word boundaries.
        '<' | '>' => letter.to_string(),
        _ => format!("\\{letter}"),
    })
}

fn take_char(rest: &mut &str) -> Option<char> {
    let next = rest.chars().next()?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

fn take_until<'a>(rest: &mut &'a str, end: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_once(end).unwrap_or((rest, ""));
    taken
}
