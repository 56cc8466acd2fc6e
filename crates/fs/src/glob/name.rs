//! Matching one name against one component of a pattern.

use std::ops::RangeInclusive;

use super::Malformed;
use crate::path::characters;

const MAX_NESTING: usize = 100;
const UNCLOSED_SET: Malformed = "a [ has no matching ]";

pub(super) struct NamePattern {
    items: Vec<Item>,
    literal: Option<Vec<u8>>,
}

enum Item {
    Character(char),
    AnyCharacter,
    AnyRun,
    Set {
        ranges: Vec<RangeInclusive<char>>,
        negated: bool,
    },
    Alternatives(Vec<Vec<Item>>),
}

impl NamePattern {
    pub(super) fn parse(component: &[u8]) -> Result<Self, Malformed> {
        let items = parse_sequence(&mut characters(component).as_slice(), 0)?;
        let is_literal = items.iter().all(|item| matches!(item, Item::Character(_)));
        Ok(Self {
            literal: is_literal.then(|| unescape(component)),
            items,
        })
    }

    /// The one name that matches, if there is no wildcard.
    pub(super) fn literal(&self) -> Option<&[u8]> {
        self.literal.as_deref()
    }

    pub(super) fn matches(&self, name: &[u8]) -> bool {
        let name = characters(name);
        let mut positions = vec![0];
        advance(&self.items, &name, &mut positions);
        positions.last() == Some(&name.len())
    }
}

/// Replaces the ascending `positions` in `name` with those where a match of `items` from any of them can
/// end. Carrying all of them at once keeps the time polynomial, where backtracking would not.
fn advance(items: &[Item], name: &[char], positions: &mut Vec<usize>) {
    for item in items {
        let Some(&first) = positions.first() else {
            return;
        };
        let mut step = |accepts: &dyn Fn(&char) -> bool| {
            positions.retain_mut(|position| {
                *position += 1;
                name.get(*position - 1).is_some_and(accepts)
            });
        };
        match item {
            Item::Character(wanted) => step(&|character| character == wanted),
            Item::AnyCharacter => step(&|_| true),
            Item::Set { ranges, negated } => {
                step(&|character| ranges.iter().any(|range| range.contains(character)) != *negated)
            }
            Item::AnyRun => *positions = Vec::from_iter(first..=name.len()),
            Item::Alternatives(alternatives) => {
                let starts = std::mem::take(positions);
                for alternative in alternatives {
                    let mut ends = starts.clone();
                    advance(alternative, name, &mut ends);
                    positions.append(&mut ends);
                }
                positions.sort_unstable();
                positions.dedup();
            }
        }
    }
}

/// Parses up to the end of `rest` or, inside braces, up to the next comma or closing brace.
fn parse_sequence(rest: &mut &[char], depth: usize) -> Result<Vec<Item>, Malformed> {
    let mut items = Vec::new();
    while !(depth > 0 && matches!(rest, [',' | '}', ..]))
        && let Some(&character) = rest.split_off_first()
    {
        items.push(match character {
            '?' => Item::AnyCharacter,
            '*' => Item::AnyRun,
            '[' => parse_set(rest)?,
            '{' => parse_alternatives(rest, depth + 1)?,
            '\\' => Item::Character(
                *rest
                    .split_off_first()
                    .ok_or("a backslash has nothing to escape")?,
            ),
            _ => Item::Character(character),
        });
    }
    Ok(items)
}

fn parse_alternatives(rest: &mut &[char], depth: usize) -> Result<Item, Malformed> {
    if depth > MAX_NESTING {
        return Err("its braces nest more than 100 deep");
    }
    let mut alternatives = Vec::new();
    loop {
        alternatives.push(parse_sequence(rest, depth)?);
        if *rest.split_off_first().ok_or("a { has no matching }")? == '}' {
            return Ok(Item::Alternatives(alternatives));
        }
    }
}

fn parse_set(rest: &mut &[char]) -> Result<Item, Malformed> {
    let negated = matches!(rest, ['^' | '!', ..]);
    *rest = &rest[usize::from(negated)..];
    let mut ranges = Vec::new();
    // A `]` in first place is a member.
    while ranges.is_empty() || !matches!(rest, [']', ..]) {
        let low = parse_member(rest)?;
        let high = match **rest {
            ['-', next, ..] if next != ']' => {
                *rest = &rest[1..];
                parse_member(rest)?
            }
            _ => low,
        };
        if high < low {
            return Err("a range in [ ] runs backwards");
        }
        ranges.push(low..=high);
    }
    *rest = &rest[1..];
    Ok(Item::Set { ranges, negated })
}

fn parse_member(rest: &mut &[char]) -> Result<char, Malformed> {
    match rest.split_off_first() {
        None | Some('[') => None,
        Some('\\') => rest.split_off_first().copied(),
        Some(&member) => Some(member),
    }
    .ok_or(UNCLOSED_SET)
}

fn unescape(component: &[u8]) -> Vec<u8> {
    let mut bytes = component.iter().copied();
    std::iter::from_fn(|| {
        bytes.next().and_then(|byte| {
            if byte == b'\\' {
                bytes.next()
            } else {
                Some(byte)
            }
        })
    })
    .collect()
}
