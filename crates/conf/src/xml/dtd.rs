//! The entities that a `<!DOCTYPE>` declares. Its other declarations are passed over.

use std::collections::HashMap;
use std::path::Path;

use quick_xml::events::BytesRef;

use super::Loader;

pub(super) type Entities = HashMap<String, Entity>;

#[derive(Clone)]
pub(super) enum Entity {
    Internal(String),
    /// The system id of a file, which is read when the entity is used.
    External(String),
}

impl Entity {
    /// The replacement text for a reference in `document`.
    pub(super) fn text(&self, loader: &mut Loader, document: &Path) -> Result<String, String> {
        let text = match self {
            Self::Internal(text) => text.clone(),
            Self::External(system_id) => loader.external_text(system_id, document)?,
        };
        loader.spend_entity(text.len())?;
        Ok(text)
    }
}

const MALFORMED: &str = "the <!DOCTYPE> is malformed";

/// The general entities in `doctype`, which is what stands between `<!DOCTYPE` and `>`.
pub(super) fn entities(
    doctype: &str,
    loader: &mut Loader,
    document: &Path,
) -> Result<Entities, String> {
    let mut dtd = Dtd {
        loader,
        document,
        general: Entities::new(),
        parameters: Entities::new(),
    };
    let mut cursor = Cursor(doctype);
    cursor.name()?;
    let external_subset = cursor.system_id()?;
    if cursor.eat("[") {
        dtd.declarations(cursor.0.trim_end().strip_suffix(']').ok_or(MALFORMED)?)?;
    } else if !cursor.0.is_empty() {
        return Err(MALFORMED.to_owned());
    }
    if let Some(system_id) = external_subset {
        let text = dtd.loader.external_text(system_id, document)?;
        dtd.declarations(&text)?;
    }
    Ok(dtd.general)
}

struct Dtd<'a> {
    loader: &'a mut Loader,
    document: &'a Path,
    general: Entities,
    parameters: Entities,
}

impl Dtd<'_> {
    fn declarations(&mut self, text: &str) -> Result<(), String> {
        let mut cursor = Cursor(text);
        loop {
            if cursor.eat("<!--") {
                cursor.through("-->")?;
            } else if cursor.eat("<?") {
                cursor.through("?>")?;
            } else if cursor.eat("<!ENTITY") {
                self.entity(&mut cursor)?;
            } else if cursor.eat("<!") {
                cursor.finish_declaration()?;
            } else if cursor.eat("%") {
                let name = cursor.through(";")?;
                let entity = self.parameters.get(name);
                let entity =
                    entity.ok_or_else(|| format!("the entity %{name}; is not declared"))?;
                let text = entity.text(self.loader, self.document)?;
                self.loader.entity_depth += 1;
                self.declarations(&text)?;
                self.loader.entity_depth -= 1;
            } else if cursor.0.is_empty() {
                return Ok(());
            } else {
                return Err(MALFORMED.to_owned());
            }
        }
    }

    fn entity(&mut self, cursor: &mut Cursor<'_>) -> Result<(), String> {
        let table = if cursor.eat("%") {
            &mut self.parameters
        } else {
            &mut self.general
        };
        let name = cursor.name()?;
        let entity = match cursor.system_id()? {
            Some(system_id) => Entity::External(system_id.to_owned()),
            None => Entity::Internal(resolve_characters(cursor.quoted()?)?),
        };
        // In XML the first declaration binds.
        table.entry(name.to_owned()).or_insert(entity);
        cursor.finish_declaration()
    }
}

/// Character references are resolved where an entity is declared; other entities where it is used.
fn resolve_characters(literal: &str) -> Result<String, String> {
    let mut text = String::new();
    let mut rest = literal;
    while let Some(at) = rest.find("&#") {
        let (reference, after) = rest[at + 1..].split_once(';').ok_or(MALFORMED)?;
        let character = BytesRef::new(reference).resolve_char_ref().ok().flatten();
        text.push_str(&rest[..at]);
        text.push(character.ok_or(MALFORMED)?);
        rest = after;
    }
    Ok(text + rest)
}

/// The text still to be read. Every method first skips white space.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0
            .strip_prefix(token)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    /// What precedes `end`, which is consumed too.
    fn through(&mut self, end: &str) -> Result<&'a str, String> {
        let (before, rest) = self.0.split_once(end).ok_or(MALFORMED)?;
        self.0 = rest;
        Ok(before)
    }

    fn name(&mut self) -> Result<&'a str, String> {
        let text = self.0.trim_ascii_start();
        let end = text
            .find([' ', '\t', '\n', '[', '"', '\'', '>'])
            .unwrap_or(text.len());
        self.0 = &text[end..];
        if end == 0 {
            Err(MALFORMED.to_owned())
        } else {
            Ok(&text[..end])
        }
    }

    fn quoted(&mut self) -> Result<&'a str, String> {
        let quote = ["\"", "'"]
            .into_iter()
            .find(|quote| self.eat(quote))
            .ok_or(MALFORMED)?;
        self.through(quote)
    }

    fn system_id(&mut self) -> Result<Option<&'a str>, String> {
        if self.eat("PUBLIC") {
            self.quoted()?;
        } else if !self.eat("SYSTEM") {
            return Ok(None);
        }
        self.quoted().map(Some)
    }

    fn finish_declaration(&mut self) -> Result<(), String> {
        loop {
            self.0 = &self.0[self.0.find(['>', '"', '\'']).ok_or(MALFORMED)?..];
            if self.eat(">") {
                return Ok(());
            }
            self.quoted()?;
        }
    }
}
