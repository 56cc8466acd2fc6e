//! Turns elements into settings by Hadoop's rules, and notes what those rules pass over.
//!
//! Hadoop goes by an element's name wherever it stands, so this is a flat state machine too.

use std::mem::take;
use std::sync::Arc;

use super::Loader;
use super::document::Position;
use crate::{NoticeKind, Origin, Result, Setting, parse};

/// Local names and values.
pub(super) type Attributes = Vec<(String, String)>;

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Configuration,
    Property,
    Field(Field),
    Include,
    Fallback,
    /// A description or an unknown element.
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    Value,
    Final,
    Source,
    Tag,
}

impl Field {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "name" => Self::Name,
            "value" => Self::Value,
            "final" => Self::Final,
            "source" => Self::Source,
            "tag" => Self::Tag,
            _ => return None,
        })
    }
}

#[derive(Clone, Default)]
struct Property {
    origin: Option<Origin>,
    name: Option<String>,
    value: Option<String>,
    is_final: bool,
    sources: Vec<Arc<str>>,
    tags: Option<Box<str>>,
}

pub(super) struct Collector<'a> {
    pub(super) loader: &'a mut Loader,
    pub(super) position: Position<'a>,
    open: Vec<Element>,
    open_fields: usize,
    /// The text since the last field began.
    token: String,
    property: Property,
    /// Neighbours in a `job.xml` mostly have the same source, and share its text.
    last_source: Arc<str>,
    /// The `href` of the open include, if its target does not exist.
    missing_include: Option<String>,
    in_fallback: bool,
}

impl<'a> Collector<'a> {
    pub(super) fn new(loader: &'a mut Loader, position: Position<'a>) -> Self {
        Self {
            loader,
            position,
            open: Vec::new(),
            open_fields: 0,
            token: String::new(),
            property: Property::default(),
            last_source: Arc::default(),
            missing_include: None,
            in_fallback: false,
        }
    }

    pub(super) fn start(&mut self, name: &str, attributes: Attributes) -> Result<()> {
        let element = match (Field::named(name), name) {
            (Some(field), _) => {
                self.start_field(name);
                Element::Field(field)
            }
            (_, "property") => {
                self.start_property(attributes);
                Element::Property
            }
            (_, "include") => {
                self.start_include(attributes)?;
                Element::Include
            }
            (_, "fallback") => {
                self.in_fallback = true;
                Element::Fallback
            }
            (_, "configuration") => Element::Configuration,
            _ => {
                if name != "description" && self.open.last() != Some(&Element::Other) {
                    self.ignored(format!(
                        "<{name}> is not an element that Hadoop knows; the tag is skipped"
                    ));
                }
                Element::Other
            }
        };
        self.open.push(element);
        Ok(())
    }

    pub(super) fn text(&mut self, text: &str) {
        if self.open_fields > 0 {
            self.token.push_str(text);
        } else if !text.trim_ascii().is_empty() && self.open.last() != Some(&Element::Other) {
            self.ignored("text outside <name>, <value> and <description> is skipped".to_owned());
        }
    }

    pub(super) fn end(&mut self) -> Result<()> {
        match self.open.pop() {
            Some(Element::Field(field)) => self.end_field(field),
            Some(Element::Property) => self.end_property(),
            Some(Element::Include) => self.end_include()?,
            _ => {}
        }
        Ok(())
    }

    fn start_field(&mut self, name: &str) {
        if self.open.last() == Some(&Element::Configuration) {
            self.ignored(format!(
                "<{name}> is outside any <property>, so it is skipped"
            ));
        }
        self.open_fields += 1;
        self.token.clear();
    }

    fn end_field(&mut self, field: Field) {
        self.open_fields -= 1;
        let token = take(&mut self.token);
        match field {
            Field::Name | Field::Value | Field::Tag if token.is_empty() => {}
            Field::Name => self.set(field, parse::trim(&token)),
            _ => self.set(field, &token),
        }
        self.token = token;
    }

    fn set(&mut self, field: Field, text: &str) {
        let in_property = self.property.origin.is_some();
        match field {
            Field::Name => {
                if let Some(first) = self
                    .property
                    .name
                    .replace(text.to_owned())
                    .filter(|_| in_property)
                {
                    self.ignored(format!(
                        "{first} is skipped, because {text} is in the same <property>"
                    ));
                }
            }
            Field::Value => {
                if self.property.value.replace(text.to_owned()).is_some() && in_property {
                    self.ignored("a second value in one <property> replaces the first".to_owned());
                }
            }
            Field::Final => {
                self.property.is_final = text == "true";
                if !self.property.is_final && parse::boolean(text) != Some(false) {
                    let message =
                        format!("<final> is {text:?}, but counts only when it is exactly \"true\"");
                    self.loader
                        .note(NoticeKind::NotFinal, self.position.origin(), message);
                }
            }
            Field::Source => {
                if *self.last_source != *text {
                    self.last_source = text.into();
                }
                self.property.sources.push(self.last_source.clone());
            }
            Field::Tag => self.property.tags = Some(text.into()),
        }
    }

    fn start_property(&mut self, attributes: Attributes) {
        if self.property.origin.is_some() {
            self.ignored("this <property> is inside another, which is skipped".to_owned());
        }
        self.property = Property {
            origin: Some(self.position.origin()),
            ..Property::default()
        };
        for (name, value) in attributes {
            match Field::named(&name) {
                Some(field) => self.set(field, &value),
                None if name == "description" => {}
                None => self.ignored(format!("the attribute {name} of <property> is skipped")),
            }
        }
    }

    fn end_property(&mut self) {
        // Hadoop keeps the fields when a property ends, which shows only if another encloses it.
        let Property {
            origin,
            name,
            value,
            is_final,
            sources,
            tags,
        } = match self.open.contains(&Element::Property) {
            true => self.property.clone(),
            false => take(&mut self.property),
        };
        let origin = origin.unwrap_or_else(|| self.position.origin());
        if self.in_fallback && self.missing_include.is_none() {
            return;
        }
        let Some(key) = name else {
            let message = "a <property> without a <name> is skipped".to_owned();
            return self.loader.note(NoticeKind::Ignored, origin, message);
        };
        if key.is_empty() || parse::trim(&key) != key {
            let message = format!("the name {key:?} is blank or padded, so no look-up finds it");
            self.loader
                .note(NoticeKind::Ignored, origin.clone(), message);
        }
        if value.is_none() && !is_final {
            let message = format!("{key} has an empty or missing <value>, which changes nothing");
            self.loader
                .note(NoticeKind::EmptyValue, origin.clone(), message);
        }
        self.loader.contents.settings.push(Arc::new(Setting {
            key: key.into(),
            value: value.map(Into::into),
            is_final,
            origin,
            earlier_sources: sources,
            source: self.loader.source.clone(),
            tags,
        }));
    }

    fn start_include(&mut self, attributes: Attributes) -> Result<()> {
        let Some((_, href)) = attributes.into_iter().find(|(name, _)| name == "href") else {
            self.ignored("an include without href is skipped".to_owned());
            return Ok(());
        };
        let origin = self.position.origin();
        if !self.loader.include(&href, self.position.path, &origin)? {
            self.missing_include = Some(href);
        }
        Ok(())
    }

    fn end_include(&mut self) -> Result<()> {
        match (self.missing_include.take(), take(&mut self.in_fallback)) {
            (Some(href), false) => Err(self.position.error(format!(
                "the included file {href} does not exist, and there is no <xi:fallback>"
            ))),
            _ => Ok(()),
        }
    }

    fn ignored(&mut self, message: String) {
        self.loader
            .note(NoticeKind::Ignored, self.position.origin(), message);
    }
}
