//! Splitting a command into a program and its arguments.

/// Splits at white space. Quotes group as in a shell, but nothing is expanded and a backslash
/// is an ordinary character, since jobs written for Hadoop pass `\t` and `\w` to their tools.
/// The one exception is `'\''`, by which mrjob and other generators quote a single quote.
pub(crate) fn split(command: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut rest = command.chars();
    while let Some(c) = rest.next() {
        match (quote, c) {
            (Some('\''), '\'') if let Some(after) = rest.as_str().strip_prefix(r"\''") => {
                word.get_or_insert_default().push(c);
                rest = after.chars();
            }
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (None, _) if c.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    match quote {
        Some(open) => Err(format!("the quote {open} is never closed")),
        None if words.is_empty() => Err("the command is empty".to_owned()),
        None => Ok(words),
    }
}

/// The command that is this one word.
pub(crate) fn quote(word: &str) -> String {
    match split(word) {
        Ok(words) if words == [word] => word.to_owned(),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn quotes_group_and_backslashes_stay() {
        let words = split(r#" a  --b='c d'"'" '' e\ $f "#).unwrap();
        assert_eq!(words, ["a", "--b=c d'", "", r"e\", "$f"]);
    }

    #[test]
    fn a_generated_quote_within_quotes_is_read() {
        let words = split(r"sh -c 'grep '\''a b'\''' '\' ''").unwrap();
        assert_eq!(words, ["sh", "-c", "grep 'a b'", r"\", ""]);
    }

    #[test]
    fn an_unfinished_command_is_refused() {
        assert!(split("awk '{ print").unwrap_err().contains("never closed"));
        assert!(split("  ").unwrap_err().contains("empty"));
    }
}
