use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// Borrowed for the built-in defaults, so that loading them copies no text.
pub(crate) type Text = Cow<'static, str>;

/// Where a value was given. Displays as `file:line`, or as the source named in code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub(crate) name: Arc<str>,
    pub(crate) line: Option<u32>,
    pub(crate) built_in: bool,
}

impl Origin {
    pub(crate) fn named(name: impl Into<Arc<str>>) -> Self {
        Self {
            name: name.into(),
            line: None,
            built_in: false,
        }
    }

    pub(crate) fn at_line(&self, line: u32) -> Self {
        Self {
            line: Some(line),
            ..self.clone()
        }
    }

    /// The file that holds the value (the included one, if any), or the source named in code.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line of the `<property>`, from 1, for a value read from XML.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// Whether this is one of the built-in defaults.
    pub fn is_default(&self) -> bool {
        self.built_in
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// One `<property>` of a resource, or one call of [`set`](crate::Configuration::set).
pub struct Setting {
    pub(crate) key: Text,
    pub(crate) value: Option<Text>,
    pub(crate) is_final: bool,
    pub(crate) origin: Origin,
    /// The `<source>` elements: where the value had been before it reached this resource.
    pub(crate) earlier_sources: Vec<Arc<str>>,
    /// Hadoop's name for the source. For an included file that is the outermost resource.
    pub(crate) source: Arc<str>,
    pub(crate) tags: Option<Box<str>>,
}

impl Setting {
    pub(crate) fn new(key: Text, value: Option<Text>, origin: Origin) -> Self {
        Self {
            key,
            value,
            is_final: false,
            source: origin.name.clone(),
            origin,
            earlier_sources: Vec::new(),
            tags: None,
        }
    }

    /// The key as it was written, which may be a deprecated one.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value before variables are expanded. `None` for a missing or empty `<value>`.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }

    /// Whether it forbids later resources to change the key.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// Where it was given.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &str> {
        self.earlier_sources
            .iter()
            .chain([&self.source])
            .map(|source| &**source)
    }
}

/// Leaves out the value, which may be secret.
impl fmt::Debug for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setting")
            .field("key", &self.key)
            .field("is_final", &self.is_final)
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}
