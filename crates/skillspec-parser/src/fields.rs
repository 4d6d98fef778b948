//! The frontmatter fields that the Agent Skills specification or a major host defines.

use crate::yaml::{Kind, Node};

#[derive(Debug, Clone, Copy)]
pub struct KnownField {
    pub key: &'static str,
    pub shape: Shape,
    pub in_specification: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Text,
    /// A word or a number.
    Scalar,
    Switch,
    TextOrList,
    Map,
}

const fn specified(key: &'static str, shape: Shape) -> KnownField {
    KnownField { key, shape, in_specification: true }
}

const fn host(key: &'static str, shape: Shape) -> KnownField {
    KnownField { key, shape, in_specification: false }
}

pub const ALL: &[KnownField] = &[
    specified("name", Shape::Text),
    specified("description", Shape::Text),
    specified("license", Shape::Text),
    specified("compatibility", Shape::Text),
    specified("metadata", Shape::Map),
    specified("allowed-tools", Shape::TextOrList),
    host("when_to_use", Shape::Text),
    host("arguments", Shape::TextOrList),
    host("argument-hint", Shape::Text),
    host("disable-model-invocation", Shape::Switch),
    host("user-invocable", Shape::Switch),
    host("disallowed-tools", Shape::TextOrList),
    host("model", Shape::Text),
    host("effort", Shape::Scalar),
    host("context", Shape::Text),
    host("agent", Shape::Text),
    host("background", Shape::Switch),
    host("shell", Shape::Text),
    host("hooks", Shape::Map),
    host("paths", Shape::TextOrList),
];

pub fn known(key: &str) -> Option<&'static KnownField> {
    ALL.iter().find(|field| field.key == key)
}

impl Shape {
    /// A key with no value is accepted as absent.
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

/// A switch as hosts read it: `true`, `yes` and `on`, or their opposites.
pub fn switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
