//! Writes `job.xml` in the layout of Hadoop's `writeXml`.

use std::fmt::Write;

use crate::{Error, Result, Setting, parse};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="no"?>"#;
/// A little over the average property of the defaults.
const BYTES_PER_PROPERTY: usize = 200;

/// The document for the given keys, settings and `final` flags.
pub(crate) fn write<'a>(
    properties: impl Iterator<Item = (&'a str, &'a Setting, bool)>,
) -> Result<String> {
    let capacity = properties.size_hint().1.unwrap_or(0) * BYTES_PER_PROPERTY;
    let mut writer = Writer {
        xml: String::with_capacity(capacity),
        has_controls: false,
    };
    writer.xml.push_str(DECLARATION);
    writer.xml.push_str("<configuration>\n");
    for (key, setting, is_final) in properties {
        writer
            .property(key, setting, is_final)
            .map_err(|character| Error::Unwritable {
                key: key.to_owned(),
                origin: setting.origin.clone(),
                character,
            })?;
    }
    writer.xml.push_str("</configuration>");
    if writer.has_controls {
        // Only XML 1.1 may refer to control characters, and Hadoop reads it.
        writer
            .xml
            .replace_range(..DECLARATION.len(), &DECLARATION.replace("1.0", "1.1"));
    }
    Ok(writer.xml)
}

struct Writer {
    xml: String,
    has_controls: bool,
}

impl Writer {
    /// Fails with the character that cannot be written.
    fn property(&mut self, key: &str, setting: &Setting, is_final: bool) -> Result<(), char> {
        let value = setting.value().unwrap_or_default();
        // Readers drop an empty <value> and trim a <name>, but take attributes as they are.
        if value.is_empty() || parse::trim(key) != key {
            self.wrapped("<property name=\"", key, "\"")?;
            self.wrapped(" value=\"", value, "\">")?;
        } else {
            self.wrapped("<property><name>", key, "</name>")?;
            self.wrapped("<value>", value, "</value>")?;
        }
        self.xml.push_str(if is_final {
            "<final>true</final>"
        } else {
            "<final>false</final>"
        });
        for source in setting.sources() {
            self.wrapped("<source>", source, "</source>")?;
        }
        self.xml.push_str("</property>\n");
        Ok(())
    }

    fn wrapped(&mut self, before: &str, text: &str, after: &str) -> Result<(), char> {
        self.xml.push_str(before);
        // No early exit, so that the test is vectorised.
        let is_plain =
            |byte| matches!(byte, b' '..=b'~') & !matches!(byte, b'<' | b'>' | b'&' | b'"');
        if text
            .bytes()
            .fold(true, |plain, byte| plain & is_plain(byte))
        {
            self.xml.push_str(text);
        } else {
            let in_attribute = before.ends_with('"');
            text.chars()
                .try_for_each(|character| self.character(character, in_attribute))?;
        }
        self.xml.push_str(after);
        Ok(())
    }

    fn character(&mut self, character: char, in_attribute: bool) -> Result<(), char> {
        match character {
            '\0' | '\u{FFFE}' | '\u{FFFF}' => return Err(character),
            '<' => self.xml.push_str("&lt;"),
            '>' => self.xml.push_str("&gt;"),
            '&' => self.xml.push_str("&amp;"),
            '"' if in_attribute => self.xml.push_str("&quot;"),
            '\t' | '\n' if !in_attribute => self.xml.push(character),
            // Written plainly, these would be refused or read as a newline or a space.
            '\u{1}'..' ' | '\u{7F}'..='\u{9F}' | '\u{2028}' => {
                self.has_controls |= super::decode::needs_xml_1_1(character);
                write!(self.xml, "&#{};", u32::from(character)).map_err(|_| character)?;
            }
            _ => self.xml.push(character),
        }
        Ok(())
    }
}
