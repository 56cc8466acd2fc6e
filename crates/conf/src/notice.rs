use std::fmt;

use crate::Origin;

/// Something in a resource that Hadoop accepts, but that its author probably did not mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// What sort of thing it is.
    pub kind: NoticeKind,
    /// Where it is.
    pub origin: Origin,
    /// What happens as a result. It never holds a property's value.
    pub message: String,
}

/// The sorts of [`Notice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoticeKind {
    /// An element, attribute or property that has no effect.
    Ignored,
    /// A `<final>` that is neither exactly `true` nor `false`.
    NotFinal,
    /// A missing or empty `<value>`, which leaves any earlier value in place.
    EmptyValue,
    /// An include that does not load the file beside the including one.
    Include,
    /// A deprecated key or file.
    Deprecated,
    /// A value that lost to an earlier `final` one.
    OverriddenFinal,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.origin, self.message)
    }
}
