//! Walks one document, holding it to the rules of XML that quick-xml leaves to its caller. What
//! Hadoop's parser refuses is refused here, since the cluster reads the same files.

use std::collections::HashMap;
use std::path::Path;

use quick_xml::errors::IllFormedError;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Loader;
use super::decode::{Decoded, count_lines, is_allowed};
use super::dtd::{self, Entities, Entity};
use super::properties::{Attributes, Collector};
use crate::{Error, Origin, Result, limits};

/// Where in a file the reader is. Lines are counted only when asked for, and only once.
pub(super) struct Position<'a> {
    pub(super) path: &'a Path,
    file: Origin,
    text: &'a [u8],
    offset: usize,
    counted_to: usize,
    line: u32,
}

impl Position<'_> {
    pub(super) fn origin(&mut self) -> Origin {
        let end = self.offset.clamp(self.counted_to, self.text.len());
        self.line += count_lines(&self.text[self.counted_to..end]);
        self.counted_to = end;
        self.file.at_line(self.line)
    }

    pub(super) fn error(&mut self, problem: impl ToString) -> Error {
        Error::Xml {
            origin: self.origin(),
            problem: problem.to_string(),
        }
    }
}

pub(super) struct Document<'a> {
    text: &'a str,
    version: XmlVersion,
    collector: Collector<'a>,
    entities: Option<Entities>,
    /// How many open elements declare each namespace prefix.
    prefixes: HashMap<String, usize>,
    /// Those declarations in order, each with the depth of its element.
    declarations: Vec<(usize, String)>,
    depth: usize,
    has_root: bool,
}

impl<'a> Document<'a> {
    pub(super) fn new(
        loader: &'a mut Loader,
        path: &'a Path,
        file: Origin,
        decoded: &'a Decoded<'_>,
    ) -> Self {
        let text = &*decoded.text;
        let position = Position {
            path,
            file,
            text: text.as_bytes(),
            offset: 0,
            counted_to: 0,
            line: 1,
        };
        Self {
            text,
            version: decoded.version,
            collector: Collector::new(loader, position),
            entities: None,
            prefixes: HashMap::new(),
            declarations: Vec::new(),
            depth: 0,
            has_root: false,
        }
    }

    pub(super) fn read(mut self) -> Result<()> {
        self.content(self.text, false)?;
        if !self.has_root {
            return Err(self.error("there is no <configuration> element"));
        }
        Ok(())
    }

    fn error(&mut self, problem: impl ToString) -> Error {
        self.collector.position.error(problem)
    }

    /// Reads the document itself, or the text of an entity.
    fn content(&mut self, text: &str, in_entity: bool) -> Result<()> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().check_comments = true;
        let outer_depth = self.depth;
        loop {
            let offset = reader.buffer_position() as usize;
            if !in_entity {
                self.collector.position.offset = offset;
            }
            match reader
                .read_event()
                .map_err(|error| self.error(describe(&error)))?
            {
                Event::Start(element) => self.start(&element)?,
                Event::End(_) => self.end()?,
                Event::Empty(element) => {
                    self.start(&element)?;
                    self.end()?;
                }
                Event::Text(text) if self.depth == 0 => self.outside_root(&text)?,
                Event::Text(text) if text.contains('>') && text.contains("]]>") => {
                    return Err(self.error("]]> is not allowed in text; write ]]&gt;"));
                }
                Event::Text(text) => self.collector.text(&text),
                Event::CData(_) | Event::GeneralRef(_) if self.depth == 0 => {
                    return Err(self.error(OUTSIDE_ROOT));
                }
                Event::CData(text) => self.collector.text(&text),
                Event::GeneralRef(reference) => self.reference(&reference)?,
                Event::DocType(doctype) => self.doctype(&doctype)?,
                Event::Decl(_) if offset > 0 || in_entity => {
                    return Err(
                        self.error("nothing may come before <?xml ...?>, not even a blank line")
                    );
                }
                Event::Decl(declaration) => {
                    declaration
                        .xml_version()
                        .map_err(|error| self.error(error))?;
                }
                Event::PI(instruction) if !is_instruction_target(instruction.target()) => {
                    return Err(self.error("<? must be followed by a name and a space"));
                }
                Event::Comment(_) | Event::PI(_) => {}
                Event::Eof if self.depth == outer_depth => return Ok(()),
                Event::Eof => {
                    return Err(self.error(
                        "the text ends before its elements are closed; is the file cut short?",
                    ));
                }
            }
        }
    }

    fn outside_root(&mut self, text: &str) -> Result<()> {
        let stray = text.trim_ascii_start();
        if stray.is_empty() {
            return Ok(());
        }
        self.collector.position.offset += text.len() - stray.len();
        Err(self.error(OUTSIDE_ROOT))
    }

    fn doctype(&mut self, doctype: &str) -> Result<()> {
        if self.has_root || self.entities.is_some() {
            return Err(self.error("a <!DOCTYPE> may come only once, before the root element"));
        }
        let Collector {
            loader, position, ..
        } = &mut self.collector;
        self.entities = Some(match loader.restricted {
            true => Entities::new(),
            false => dtd::entities(doctype, loader, position.path)
                .map_err(|problem| position.error(problem))?,
        });
        Ok(())
    }

    fn start(&mut self, element: &BytesStart<'_>) -> Result<()> {
        if self.depth == 0 && std::mem::replace(&mut self.has_root, true) {
            return Err(
                self.error("a second root element; put every property in one <configuration>")
            );
        }
        self.depth += 1;
        if self.depth > limits::ELEMENT_DEPTH {
            return Err(self.error(format!(
                "elements are nested more than {} deep",
                limits::ELEMENT_DEPTH
            )));
        }
        let attributes = match element.attributes_raw() {
            _ if element.name().0.is_empty() => return Err(self.error(NOT_A_NAME)),
            "" => Attributes::new(),
            _ => self.attributes(element)?,
        };
        let name = self.local_name(element.name().0)?;
        self.collector.start(name, attributes)
    }

    fn end(&mut self) -> Result<()> {
        let depth = self.depth;
        while let Some((_, prefix)) = self.declarations.pop_if(|declared| declared.0 == depth) {
            self.prefixes.entry(prefix).and_modify(|count| *count -= 1);
        }
        self.depth -= 1;
        self.collector.end()
    }

    /// Hadoop looks only at local names, but its parser insists that prefixes are declared.
    fn local_name<'n>(&mut self, name: &'n str) -> Result<&'n str> {
        if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Ok(name);
        }
        let (prefix, local) = name.split_once(':').unwrap_or(("xml", name));
        if !is_name(prefix) || !is_name(local) {
            return Err(self.error(NOT_A_NAME));
        }
        if prefix != "xml" && self.prefixes.get(prefix).is_none_or(|count| *count == 0) {
            return Err(self.error(format!(
                "the prefix of {name} is not declared; add xmlns:{prefix}=\"...\""
            )));
        }
        Ok(local)
    }

    fn attributes(&mut self, element: &BytesStart<'_>) -> Result<Attributes> {
        if !are_spaced(element.attributes_raw()) {
            return Err(self.error("attributes must have a space between them"));
        }
        let mut qualified = Vec::new();
        for attribute in element.attributes() {
            let attribute =
                attribute.map_err(|error| self.error(format!("bad attribute: {error}")))?;
            let value = self
                .attribute_value(&attribute)
                .map_err(|problem| self.error(problem))?;
            let name = attribute.key.0;
            if let Some(prefix) = name.strip_prefix("xmlns:") {
                if !is_name(prefix) || value.is_empty() {
                    return Err(self.error(format!("{name} does not declare a namespace")));
                }
                *self.prefixes.entry(prefix.to_owned()).or_default() += 1;
                self.declarations.push((self.depth, prefix.to_owned()));
            } else if name != "xmlns" {
                qualified.push((name, value));
            }
        }
        qualified
            .into_iter()
            .map(|(name, value)| Ok((self.local_name(name)?.to_owned(), value)))
            .collect()
    }

    fn attribute_value(&mut self, attribute: &Attribute<'_>) -> Result<String, String> {
        if attribute.value.contains('<') {
            return Err("< is not allowed in an attribute; write &lt;".to_owned());
        }
        let mut refusal = None;
        let (entities, loader) = (&self.entities, &mut *self.collector.loader);
        let value = attribute.normalized_value_with(self.version, limits::ENTITY_DEPTH, |name| {
            quick_xml::escape::resolve_xml_entity(name).or_else(|| {
                let Entity::Internal(text) = entities.as_ref()?.get(name)? else {
                    return None;
                };
                refusal = loader.spend_entity(text.len()).err();
                refusal.is_none().then_some(text.as_str())
            })
        });
        let value =
            value.map_err(|error| refusal.unwrap_or_else(|| format!("bad attribute: {error}")))?;
        match value
            .chars()
            .find(|&character| !is_allowed(character, self.version))
        {
            Some(character) => Err(forbidden(character)),
            None => Ok(value.into_owned()),
        }
    }

    fn reference(&mut self, reference: &BytesRef<'_>) -> Result<()> {
        let name: &str = reference;
        if let Some(character) = reference
            .resolve_char_ref()
            .map_err(|error| self.error(error))?
        {
            if !is_allowed(character, self.version) {
                return Err(self.error(forbidden(character)));
            }
            self.collector.text(character.encode_utf8(&mut [0; 4]));
        } else if let Some(text) = quick_xml::escape::resolve_xml_entity(name) {
            self.collector.text(text);
        } else {
            let Collector {
                loader, position, ..
            } = &mut self.collector;
            let text = match self
                .entities
                .as_ref()
                .and_then(|entities| entities.get(name))
            {
                Some(entity) => entity.text(loader, position.path),
                None if !is_name(name) => Err(BARE_AMPERSAND.to_owned()),
                None if loader.restricted => Err(format!(
                    "the entity &{name}; is not allowed in a restricted resource"
                )),
                None => Err(format!(
                    "the entity &{name}; is not declared; for a plain & write &amp;"
                )),
            };
            let text = text.map_err(|problem| position.error(problem))?;
            self.collector.loader.entity_depth += 1;
            self.content(&text, true)?;
            self.collector.loader.entity_depth -= 1;
        }
        Ok(())
    }
}

const OUTSIDE_ROOT: &str = "text outside the root element; is this a Hadoop XML configuration?";
const BARE_AMPERSAND: &str = "& must be written &amp;";
const NOT_A_NAME: &str = "not the name of an element or attribute; for a plain < write &lt;";

fn describe(error: &quick_xml::Error) -> String {
    match error {
        quick_xml::Error::IllFormed(IllFormedError::UnclosedReference) => BARE_AMPERSAND.to_owned(),
        other => other.to_string(),
    }
}

fn forbidden(character: char) -> String {
    let remedy = match is_allowed(character, XmlVersion::Explicit1_1) {
        true => "; start the file with <?xml version=\"1.1\"?>",
        false => "",
    };
    format!(
        "XML does not allow the character U+{:04X} here{remedy}",
        u32::from(character)
    )
}

fn is_name(name: &str) -> bool {
    let starts = |character: char| character.is_alphabetic() || character == '_';
    name.starts_with(starts)
        && name
            .chars()
            .all(|next| starts(next) || next.is_numeric() || matches!(next, '-' | '.'))
}

fn is_instruction_target(name: &str) -> bool {
    is_name(name) && !name.eq_ignore_ascii_case("xml")
}

/// Whether white space follows each quoted value but the last.
fn are_spaced(mut attributes: &str) -> bool {
    while let Some(open) = attributes.find(['"', '\'']) {
        let (quote, rest) = attributes[open..].split_at(1);
        attributes = rest.split_once(quote).map_or("", |(_, after)| after);
        if attributes.starts_with(|next: char| !next.is_ascii_whitespace()) {
            return false;
        }
    }
    true
}
