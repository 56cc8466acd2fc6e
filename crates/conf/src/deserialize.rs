//! Reads the keys under a prefix into a user's type.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::de::value::{MapDeserializer, SeqDeserializer, StringDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer, Visitor};

use crate::getters::{BOOLEAN, NUMBER};
use crate::{Configuration, Error, Result, parse};

impl Configuration {
    /// Builds a `T` from the keys under `prefix`, one per field, read as the typed getters read them.
    ///
    /// A nested struct or a map takes the keys under its own name, a `Vec` or tuple a
    /// comma-separated list, and an enum the name of a unit variant. `Option` and
    /// `#[serde(default)]` allow for unset keys.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// #[serde(rename_all = "kebab-case")]
    /// struct Search {
    ///     words: Vec<String>,
    ///     max_hits: Option<u32>,
    /// }
    ///
    /// let mut conf = howdah_conf::Configuration::new();
    /// conf.set("search.words", "pip, estella");
    /// conf.set("search.max-hits", 10);
    /// let search: Search = conf.deserialize("search")?;
    /// assert_eq!(search.words, ["pip", "estella"]);
    /// assert_eq!(search.max_hits, Some(10));
    /// # Ok::<(), howdah_conf::Error>(())
    /// ```
    pub fn deserialize<T: DeserializeOwned>(&self, prefix: &str) -> Result<T> {
        let node = Node {
            conf: self,
            key: prefix.trim_end_matches('.').to_owned(),
            item: None,
        };
        T::deserialize(node.clone()).map_err(|failure| node.locate(failure))
    }
}

/// What serde reports, which knows no key until the nearest [`Node`] gives it one.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Located(#[from] Error),
    #[error("missing field {0}")]
    MissingField(&'static str),
    #[error("expected {0}")]
    Expected(String),
    #[error("{0}")]
    Other(String),
}

impl de::Error for Failure {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn missing_field(field: &'static str) -> Self {
        Self::MissingField(field)
    }

    // Serde's own messages for these three quote the value, which may be secret.
    fn invalid_type(_: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::Expected(expected.to_string())
    }

    fn invalid_value(_: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::Expected(expected.to_string())
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::Expected(format!("one of {}", expected.join(", ")))
    }
}

/// A key and everything under it, or one item of its list.
#[derive(Clone)]
struct Node<'a> {
    conf: &'a Configuration,
    key: String,
    item: Option<String>,
}

impl<'a> Node<'a> {
    fn key_of(&self, name: &str) -> String {
        if self.key.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.key)
        }
    }

    fn child(&self, name: &str) -> Self {
        Self {
            conf: self.conf,
            key: self.key_of(name),
            item: None,
        }
    }

    /// What follows this key and a dot in each key under it.
    fn descendants(&self) -> impl Iterator<Item = &'a str> {
        let prefix = self.key_of("");
        self.conf
            .iter()
            .filter_map(move |(key, _)| key.strip_prefix(&prefix))
    }

    fn text(&self) -> Result<String> {
        self.item
            .clone()
            .map_or_else(|| self.conf.require(&self.key), Ok)
    }

    fn parsed<T>(&self, expected: impl Display, parse: fn(&str) -> Option<T>) -> Result<T> {
        parse(&self.text()?).ok_or_else(|| self.conf.invalid(&self.key, expected))
    }

    fn locate(&self, failure: Failure) -> Error {
        match failure {
            Failure::Located(error) => error,
            Failure::MissingField(field) => Error::Missing {
                key: self.key_of(field),
            },
            Failure::Expected(expected) => self.conf.invalid(&self.key, expected),
            Failure::Other(problem) => Error::Deserialize {
                prefix: self.key.clone(),
                problem,
            },
        }
    }

    fn located<T>(&self, result: Result<T, Failure>) -> Result<T, Failure> {
        result.map_err(|failure| self.locate(failure).into())
    }

    fn visit_children<'de, V: Visitor<'de>>(
        &self,
        names: BTreeSet<&str>,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        let children = names.into_iter().map(|name| (name, self.child(name)));
        self.located(visitor.visit_map(MapDeserializer::new(children)))
    }
}

impl<'de> IntoDeserializer<'de, Failure> for Node<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
            let expected = format_args!("a whole number from {} to {}", <$type>::MIN, <$type>::MAX);
            self.located(visitor.$visit(self.parsed(expected, parse::integer)?))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Node<'_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if self.conf.contains(&self.key) {
            self.deserialize_string(visitor)
        } else {
            self.deserialize_map(visitor)
        }
    }

    integers! {
        deserialize_i8 visit_i8 i8;
        deserialize_i16 visit_i16 i16;
        deserialize_i32 visit_i32 i32;
        deserialize_i64 visit_i64 i64;
        deserialize_u8 visit_u8 u8;
        deserialize_u16 visit_u16 u16;
        deserialize_u32 visit_u32 u32;
        deserialize_u64 visit_u64 u64;
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.located(visitor.visit_bool(self.parsed(BOOLEAN, parse::boolean)?))
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.located(visitor.visit_f32(self.parsed(NUMBER, parse::float)?))
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.located(visitor.visit_f64(self.parsed(NUMBER, parse::float)?))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.located(visitor.visit_string(self.text()?))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if self.conf.contains(&self.key) || self.descendants().next().is_some() {
            visitor.visit_some(self)
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if self.item.is_some() {
            return self.located(Err(de::Error::custom("a list cannot hold lists")));
        }
        let text = self.text()?;
        let items = parse::trimmed_list(&text).into_iter();
        let items = items.map(|item| Self {
            item: Some(item.to_owned()),
            ..self.clone()
        });
        self.located(SeqDeserializer::new(items).deserialize_any(visitor))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Failure> {
        self.deserialize_seq(visitor)
    }

    /// A map's keys are the whole of what follows the prefix, dots and all.
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.visit_children(self.descendants().collect(), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        // A renamed field may hold dots. Keys that fit no field go in too, for `deny_unknown_fields`.
        let field_of = |rest: &'_ str| {
            let fits = |field: &&str| {
                rest.strip_prefix(*field)
                    .is_some_and(|tail| tail.is_empty() || tail.starts_with('.'))
            };
            fields
                .iter()
                .copied()
                .filter(fits)
                .max_by_key(|field| field.len())
        };
        let mut names: BTreeSet<_> = self
            .descendants()
            .map(|rest| field_of(rest).unwrap_or(rest))
            .collect();
        // A deprecated key has a value without being stored.
        names.extend(
            fields
                .iter()
                .copied()
                .filter(|field| self.conf.contains(&self.key_of(field))),
        );
        self.visit_children(names, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        let variant = parse::trim(&self.text()?).to_owned();
        self.located(visitor.visit_enum(StringDeserializer::new(variant)))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        char str bytes byte_buf unit unit_struct tuple_struct identifier
    }
}
