//! The frontmatter fields that the Agent Skills specification or a major client defines.

use crate::yaml::{Kind, Node};

/// A frontmatter field that has a defined meaning.
#[derive(Debug, Clone, Copy)]
pub struct KnownField {
    /// The key, exactly as it must be spelled.
    pub key: &'static str,
    /// The kind of value that it takes.
    pub shape: Shape,
    /// Whether the specification defines it. If not, only some clients read it.
    pub in_specification: bool,
}

/// The kind of value that a field takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A string. An unquoted number or boolean is not one.
    Text,
    /// A word or a number.
    Scalar,
    /// A value that [`switch`] can read.
    Switch,
    /// A string, or a list of scalars.
    TextOrList,
    /// A map with any keys and values.
    Map,
}

const fn specified(key: &'static str, shape: Shape) -> KnownField {
    KnownField { key, shape, in_specification: true }
}

const fn client_only(key: &'static str, shape: Shape) -> KnownField {
    KnownField { key, shape, in_specification: false }
}

/// Every known field, those of the specification first.
pub const ALL: &[KnownField] = &[
    specified("name", Shape::Text),
    specified("description", Shape::Text),
    specified("license", Shape::Text),
    specified("compatibility", Shape::Text),
    specified("metadata", Shape::Map),
    specified("allowed-tools", Shape::TextOrList),
    client_only("when_to_use", Shape::Text),
    client_only("arguments", Shape::TextOrList),
    client_only("argument-hint", Shape::Text),
    client_only("disable-model-invocation", Shape::Switch),
    client_only("user-invocable", Shape::Switch),
    client_only("disallowed-tools", Shape::TextOrList),
    client_only("model", Shape::Text),
    client_only("effort", Shape::Scalar),
    client_only("context", Shape::Text),
    client_only("agent", Shape::Text),
    client_only("background", Shape::Switch),
    client_only("shell", Shape::Text),
    client_only("hooks", Shape::Map),
    client_only("paths", Shape::TextOrList),
];

/// The field with exactly this key.
pub fn known(key: &str) -> Option<&'static KnownField> {
    ALL.iter().find(|field| field.key == key)
}

impl Shape {
    /// Whether `value` has this shape. A key with no value counts as absent, and is accepted.
    pub fn accepts(self, value: &Node) -> bool {
        match (self, value.kind()) {
            (_, Kind::Null)
            | (Self::Text | Self::TextOrList, Kind::Text)
            | (Self::Map, Kind::Map) => true,
            (Self::Scalar, _) => value.text().is_some(),
            (Self::Switch, _) => value.text().and_then(switch).is_some(),
            (Self::TextOrList, Kind::List) => {
                value.items().iter().all(|item| item.text().is_some())
            }
            _ => false,
        }
    }

    /// The shape as a message names it, such as "text or a list of text".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Scalar => "a word or a number",
            Self::Switch => "`true` or `false`",
            Self::TextOrList => "text or a list of text",
            Self::Map => "a map",
        }
    }
}

/// A switch as clients read it: `true`, `yes` and `on`, or their opposites.
pub fn switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
