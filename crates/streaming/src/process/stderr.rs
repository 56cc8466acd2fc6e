//! A command's stderr: `reporter:` lines, and messages for the user.

use std::collections::VecDeque;

/// A longer line is passed on in pieces.
const MAX_LINE: usize = 64 << 10;
/// How many lines, and how much of each, an error message repeats.
const TAIL_LINES: usize = 20;
const TAIL_LINE_BYTES: usize = 500;

/// One line of stderr.
#[derive(Debug, PartialEq)]
pub(crate) enum Line<'a> {
    Counter {
        group: &'a str,
        name: &'a str,
        amount: i64,
    },
    Status(&'a str),
    /// It has the reporter prefix but is neither of the above.
    Malformed(&'a str),
    Message(&'a str),
}

impl<'a> Line<'a> {
    fn parse(line: &'a str, prefix: &str) -> Line<'a> {
        let Some(report) = line.strip_prefix(prefix) else {
            return Line::Message(line);
        };
        let parsed = report
            .split_once(':')
            .and_then(|(kind, text)| match kind.trim() {
                "status" => Some(Line::Status(text.trim())),
                "counter" => {
                    let mut parts = text.splitn(3, ',').map(str::trim);
                    Some(Line::Counter {
                        group: parts.next()?,
                        name: parts.next()?,
                        amount: parts.next()?.parse().ok()?,
                    })
                }
                _ => None,
            });
        parsed.unwrap_or(Line::Malformed(line))
    }
}

/// Cuts stderr into lines and remembers the last few messages, in bounded memory.
pub(crate) struct Stderr<'a> {
    reporter_prefix: &'a str,
    line: Vec<u8>,
    tail: VecDeque<String>,
}

impl<'a> Stderr<'a> {
    pub(crate) fn new(reporter_prefix: &'a str) -> Stderr<'a> {
        Stderr {
            reporter_prefix,
            line: Vec::new(),
            tail: VecDeque::new(),
        }
    }

    /// Calls `each` with every line that `bytes` completes.
    pub(crate) fn push(&mut self, bytes: &[u8], mut each: impl FnMut(Line)) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || self.line.len() >= MAX_LINE {
                self.flush(&mut each);
            }
        }
    }

    /// Calls `each` with the unfinished line, if there is one.
    pub(crate) fn flush(&mut self, mut each: impl FnMut(Line)) {
        if self.line.is_empty() {
            return;
        }
        let text = String::from_utf8_lossy(&self.line);
        let line = Line::parse(text.trim_end_matches(['\r', '\n']), self.reporter_prefix);
        if let Line::Message(message) = line {
            let full = self.tail.len() == TAIL_LINES;
            let mut kept = self.tail.pop_front_if(|_| full).unwrap_or_default();
            message[..message.floor_char_boundary(TAIL_LINE_BYTES)].clone_into(&mut kept);
            self.tail.push_back(kept);
        }
        each(line);
        self.line.clear();
    }

    pub(crate) fn into_tail(self) -> Vec<String> {
        self.tail.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counter_lines_may_hold_spaces() {
        let expected = Line::Counter {
            group: "G",
            name: "bad rows",
            amount: -10,
        };
        assert_eq!(Line::parse("r:counter: G , bad rows, -10 ", "r:"), expected);
        for line in [
            "r:counter:G,n,1.0",
            "r:counter:G,n,x,1",
            "r:counter:G,1",
            "r:other",
        ] {
            assert_eq!(Line::parse(line, "r:"), Line::Malformed(line));
        }
    }

    #[test]
    fn the_tail_is_bounded_and_omits_reports() {
        let flood = format!("{}{}\nla", "x\n".repeat(100), "é".repeat(MAX_LINE));
        let mut stderr = Stderr::new("r:");
        for piece in flood
            .as_bytes()
            .chunks(1000)
            .chain([&b"st\r\nr:status:ok\n"[..]])
        {
            stderr.push(piece, |_| ());
            assert!(stderr.line.len() < MAX_LINE);
        }
        let tail = stderr.into_tail();
        assert_eq!(tail.len(), TAIL_LINES);
        assert_eq!(tail[TAIL_LINES - 1], "last");
        assert!(tail.iter().all(|line| line.len() <= TAIL_LINE_BYTES));
    }
}
