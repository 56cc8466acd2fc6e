//! One rule: `RULE:[components:format](filter)s/pattern/replacement/g/L`.

use regex_lite::Regex;

use super::Principal;
use super::substitution::Substitution;
use crate::{Error, Result};

const SYNTAX: &str = concat!(
    r"^(?:DEFAULT|RULE:\[(?<components>\d+):(?<format>[^\]]*)\]",
    r"(?:\((?<filter>[^)]*)\))?",
    r"(?:s/(?<pattern>[^/]*)/(?<replacement>[^/]*)/(?<global>g)?)?",
    r")/?(?<lower>L)?",
);

#[derive(Clone, Debug)]
pub(super) struct Rule {
    text: String,
    components: usize,
    format: String,
    filter: Option<Regex>,
    substitution: Option<Substitution>,
    lower_case: bool,
}

/// The rules in `text`, with `None` for `DEFAULT`.
pub(super) fn parse_all(text: &str) -> Result<Vec<Option<Rule>>> {
    let syntax = Regex::new(SYNTAX).expect("the rule syntax is a valid pattern");
    let mut rules = Vec::new();
    let mut rest = text.trim_ascii();
    while !rest.is_empty() {
        let Some(found) = syntax.captures(rest) else {
            let line = rest.lines().next().unwrap_or(rest);
            return Err(invalid(
                line,
                "expected DEFAULT or RULE:[n:format](filter)s/pattern/replacement/",
            ));
        };
        let (text, part) = (&found[0], |name| found.name(name).map(|part| part.as_str()));
        let compile = |pattern: &str| {
            Regex::new(pattern)
                .map_err(|error| invalid(text, format_args!("cannot use its pattern: {error}")))
        };
        rules.push(match part("components") {
            None => None,
            Some(components) => Some(Rule {
                text: text.to_owned(),
                components: components.parse().map_err(|error| invalid(text, error))?,
                format: found["format"].to_owned(),
                filter: part("filter")
                    .map(|filter| compile(&format!("^(?:{filter})$")))
                    .transpose()?,
                substitution: part("pattern").map(compile).transpose()?.map(|pattern| {
                    Substitution {
                        pattern,
                        replacement: found["replacement"].to_owned(),
                        global: part("global").is_some(),
                    }
                }),
                lower_case: part("lower").is_some(),
            }),
        });
        rest = rest[text.len()..].trim_ascii_start();
    }
    Ok(rules)
}

impl Rule {
    /// The short name, if this rule is for `principal`.
    pub(super) fn apply(&self, principal: &Principal) -> Result<Option<String>> {
        if principal.components.len() != self.components {
            return Ok(None);
        }
        let mut name = self.fill_format(principal)?;
        if self
            .filter
            .as_ref()
            .is_some_and(|filter| !filter.is_match(&name))
        {
            return Ok(None);
        }
        if let Some(substitution) = &self.substitution {
            let bad_replacement = || {
                invalid(
                    &self.text,
                    "its replacement has a stray \\ or $, or names no group",
                )
            };
            name = substitution.apply(&name).ok_or_else(bad_replacement)?;
        }
        Ok(Some(if self.lower_case {
            name.to_lowercase()
        } else {
            name
        }))
    }

    /// Replaces `$0` with the realm, and `$1` and `$2` with the components.
    fn fill_format(&self, principal: &Principal) -> Result<String> {
        let mut pieces = self.format.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let literal = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &piece[..piece.len() - literal.len()];
            filled += match digits.parse() {
                // Java prints a missing realm this way, and filters can match it.
                Ok(0) => principal.realm.unwrap_or("null"),
                Ok(index) if index <= self.components => principal.components[index - 1],
                _ => {
                    return Err(invalid(
                        &self.text,
                        format_args!("${digits} is not one of $0 to ${}", self.components),
                    ));
                }
            };
            filled += literal;
        }
        Ok(filled)
    }
}

fn invalid(rule: &str, reason: impl ToString) -> Error {
    Error::Rule {
        rule: rule.to_owned(),
        reason: reason.to_string(),
    }
}
