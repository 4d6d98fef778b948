//! Reads the model from a YAML tree, reporting every fault of shape in one pass.
//!
//! serde stops at the first error, so this deserializer never gives it one. It records the fault
//! and supplies a placeholder: empty text, an empty list, an enum's first variant.

use std::cell::RefCell;
use std::fmt::Display;

use serde::de::value::{
    BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer, SeqDeserializer,
};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use skillspec_parser::yaml::{Kind, Node, Style, Value};
use skillspec_parser::{Span, commands};

use crate::cursor::{self, Cursor, spelling};
use crate::diagnostic::Code;
use crate::faults::{Faults, listed};
use crate::model::{Reading, Spec, Version};
use crate::v2;

static NOTHING: Node =
    Node { span: Span::at(0), value: Value::Scalar(String::new(), Style::Plain) };

/// Reads `root`, which has no repeated keys. Every list and map of the result has one item for
/// each of the tree's, so that [`crate::cursor::Cursor`] can walk both together.
pub(crate) fn read(root: &Node, is_v2: bool) -> (Spec, Faults) {
    let (mut spec, mut faults) = read_as::<Spec>(root, if is_v2 { Pass::V2 } else { Pass::V1 });
    if spec.metadata.shift_remove(v2::VERSION).is_some() {
        let at = Cursor::new(root).key("metadata").key(v2::VERSION).name();
        let message = format!("the key `{}` of `metadata` is reserved", v2::VERSION);
        faults.add(Code::ConflictingFields, at.span, message, "rename it");
    }
    if is_v2 {
        let (additions, of_additions) = read_as(root, Pass::Additions);
        faults.append(of_additions);
        let mentioned: Vec<_> = cursor::texts(root).iter().map(|found| found.text).collect();
        v2::complete(&mut spec, additions, &mentioned);
    }
    (spec, faults)
}

/// Which fields are read. A v2 contract is read twice.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// The model's, in a contract that may have no others.
    V1,
    /// The model's, passing over those that v2 adds.
    V2,
    /// Only those that v2 adds.
    Additions,
}

fn read_as<T: DeserializeOwned + Default>(root: &Node, pass: Pass) -> (T, Faults) {
    let mut required = Vec::new();
    loop {
        let state = State { faults: RefCell::default(), required: &required, pass };
        // The faults on the way to an added field have been reported with the model's.
        let quiet = pass == Pass::Additions;
        let result =
            T::deserialize(NodeReader { node: root, field: "the contract", quiet, state: &state });
        let mut faults = state.faults.into_inner();
        match result {
            Ok(spec) => return (spec, faults),
            // serde reveals that a field is required only by failing without it. So note the
            // field and start again, which happens at most once for each field of the model.
            Err(ShapeError::Required(owner, field)) if !required.contains(&(owner, field)) => {
                required.push((owner, field));
            }
            Err(stop) => {
                let help = format!("see `{}`", commands::SCHEMA);
                faults.add(Code::WrongType, root.span, stop.to_string(), help);
                faults.mark_unread(root.span);
                return (T::default(), faults);
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum ShapeError {
    #[error("missing field `{0}`")]
    Missing(&'static str),
    #[error("missing field `{1}` of {0}")]
    Required(&'static str, &'static str),
    #[error("{0}")]
    Other(String),
}

impl de::Error for ShapeError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }
}

struct State<'a> {
    faults: RefCell<Faults>,
    /// The types and fields that are known to be required.
    required: &'a [(&'static str, &'static str)],
    pass: Pass,
}

#[derive(Clone, Copy)]
struct NodeReader<'a> {
    node: &'a Node,
    /// The key that this value stands under.
    field: &'a str,
    /// Whether this is a placeholder or a guess, whose faults are not the author's.
    quiet: bool,
    state: &'a State<'a>,
}

impl<'a> NodeReader<'a> {
    fn child(self, field: &'a str, node: &'a Node) -> Self {
        Self { node, field, ..self }
    }

    fn guess(self, node: &'a Node) -> Self {
        Self { node, quiet: true, ..self }
    }

    fn report(self, code: Code, span: Span, message: String, help: impl Into<String>) {
        if !self.quiet {
            let mut faults = self.state.faults.borrow_mut();
            faults.add(code, span, message, help);
            faults.mark_unread(self.node.span);
        }
    }

    fn wrong_type(self, expected: &str, help: impl Into<String>) {
        let found = match spelling(self.node) {
            Some(null) if self.node.kind() == Kind::Null && !null.is_empty() => "null",
            _ => self.node.kind().describe(),
        };
        let message = format!("expected {expected} in {}, found {found}", self.subject());
        self.report(Code::WrongType, self.node.span, message, help);
    }

    fn subject(self) -> String {
        if self.field == "the contract" {
            self.field.to_owned()
        } else {
            format!("`{}`", self.field)
        }
    }

    /// Whether the key has nothing after it, which stands for an empty list or map.
    fn is_blank(self) -> bool {
        self.node.value == NOTHING.value
    }

    fn entries(self, help: impl FnOnce() -> String) -> &'a [(Node, Node)] {
        if !matches!(self.node.value, Value::Map(_)) && !self.is_blank() {
            self.wrong_type("a map", help());
        }
        self.node.entries()
    }

    fn integer<T: TryFrom<i128> + Default + Display>(self, min: T, max: T) -> T {
        let value = match self.node.kind() {
            Kind::Integer(value) => T::try_from(value).ok(),
            _ => None,
        };
        value.unwrap_or_else(|| {
            let message = format!("{} must be a whole number", self.subject());
            let help = match self.node.kind() {
                Kind::Integer(_) => format!("write one from {min} to {max}"),
                _ => "write digits, without quotes".to_owned(),
            };
            self.report(Code::WrongType, self.node.span, message, help);
            T::default()
        })
    }

    /// The value of each field of the type `owner` that is given, misspelt or required.
    fn fields(self, owner: &'static str, fields: &'static [&'static str]) -> Vec<(&'a str, Self)> {
        let entries = self.entries(|| format!("its fields are {}", listed(fields)));
        let mut found = Vec::with_capacity(entries.len());
        let mut unknown = Vec::new();
        let (added, pass) = (v2::added_to(owner), self.state.pass);
        for (key, value) in entries {
            let name = spelling(key).unwrap_or_default();
            match (added.contains(&name), pass) {
                (true, Pass::V1) => {
                    let message = format!("`{name}` is only part of {}", v2::VERSION);
                    self.report(
                        Code::NeedsV2,
                        key.span,
                        message,
                        format!("write `schema: {}`", v2::VERSION),
                    );
                }
                (true, Pass::V2) => {}
                (true, _) => found.push((name, Self { quiet: false, ..self.child(name, value) })),
                _ if fields.contains(&name) => found.push((name, self.child(name, value))),
                _ if self.quiet => {}
                _ => unknown.push((name, key.span, value)),
            }
        }
        let known = [fields, if pass == Pass::V2 { added } else { &[] }];
        for (name, span, value) in unknown {
            let known = known.concat();
            let absent =
                known.iter().copied().filter(|f| found.iter().all(|(given, _)| given != f));
            let way = crate::schema::way_to(owner, name);
            let meant =
                self.state.faults.borrow_mut().nearest(name, absent).filter(|_| way.is_none());
            let help = match meant {
                Some(field) => format!("did you mean `{field}`?"),
                None if name == "<<" => {
                    "merge keys are not supported; use `include`, or repeat the fields".into()
                }
                None => way.map_or_else(
                    || format!("the fields here are `{}`", known.join("`, `")),
                    |way| format!("move it under `{way}`"),
                ),
            };
            self.report(
                Code::UnknownField,
                span,
                format!("unknown field `{name}` in {}", self.subject()),
                help,
            );
            // Read it as what was meant, so that one misspelling gives one error.
            let meant = meant.filter(|field| fields.contains(field));
            found.extend(meant.map(|field| (field, self.guess(value))));
        }
        for &(_, field) in self.state.required.iter().filter(|(of, _)| *of == owner) {
            if found.iter().all(|(given, _)| *given != field) {
                self.missing(field);
                found.push((field, self.guess(&NOTHING)));
            }
        }
        found
    }

    fn missing(self, field: &str) {
        if matches!(self.node.value, Value::Map(_)) || self.is_blank() {
            let message = format!("missing field `{field}` in {}", self.subject());
            let first_key = self.node.entries().first().map_or(self.node.span, |(key, _)| key.span);
            let value = if field == "schema" { "skillspec/v1" } else { "…" };
            self.report(Code::MissingField, first_key, message, format!("add `{field}: {value}`"));
        }
    }

    /// The variant that `word` names, else none and a fault.
    fn variant(self, word: &Node, variants: &[&'static str]) -> Option<&'static str> {
        let text = spelling(word).unwrap_or_default();
        let known = variants.iter().copied().find(|variant| *variant == text);
        if known.is_none() {
            let help = match self.state.faults.borrow_mut().nearest(text, variants.iter().copied())
            {
                Some(variant) => format!("did you mean `{variant}`?"),
                None => format!("use one of `{}`", variants.join("`, `")),
            };
            let code =
                if self.field == "schema" { Code::UnsupportedSchema } else { Code::UnknownValue };
            self.report(
                code,
                word.span,
                format!("`{text}` is not allowed in {}", self.subject()),
                help,
            );
        }
        known
    }

    /// A recipe's step is a map with one key, which names the variant.
    fn step(self, variants: &'static [&'static str]) -> Option<(&'a str, Self)> {
        let help = format!("write one of `{}` as its only key", variants.join("`, `"));
        match self.node.entries() {
            [(key, value)] => {
                self.variant(key, variants).map(|name| (name, self.child(name, value)))
            }
            [_, (second, _), ..] => {
                self.report(
                    Code::ConflictingFields,
                    second.span,
                    "a step has more than one key".into(),
                    help,
                );
                None
            }
            [] => {
                self.wrong_type("a map with one key", help);
                None
            }
        }
    }
}

impl<'a> IntoDeserializer<'a, ShapeError> for NodeReader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for NodeReader<'a> {
    type Error = ShapeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        self.node.to_json().deserialize_any(visitor).map_err(de::Error::custom)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        let is_null = spelling(self.node).is_some() && self.node.text().is_none();
        if is_null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        let kind = self.node.kind();
        if !matches!(kind, Kind::Bool(_)) {
            self.wrong_type("a boolean", "write `true` or `false`, without quotes");
        }
        visitor.visit_bool(kind == Kind::Bool(true))
    }

    fn deserialize_i64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        visitor.visit_i64(self.integer(i64::MIN, i64::MAX))
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        visitor.visit_u32(self.integer(u32::MIN, u32::MAX))
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        visitor.visit_borrowed_str(spelling(self.node).unwrap_or_else(|| {
            self.wrong_type(
                "text",
                "put the text in quotes if it has `: ` or starts with a bracket",
            );
            ""
        }))
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, ShapeError> {
        match self.node.kind() {
            _ if name != Reading::NAME => visitor.visit_newtype_struct(self),
            Kind::Null => visitor.visit_unit(),
            Kind::List => self.deserialize_seq(visitor),
            _ => self.deserialize_string(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        if !matches!(self.node.value, Value::List(_)) && !self.is_blank() {
            let help = match self.node.text() {
                Some(text) if text.len() < 60 => format!("write it as `[{text}]`"),
                _ => "start each item with `- `, or write `[]` for none".to_owned(),
            };
            self.wrong_type("a list", help);
        }
        let items = self.node.items().iter().map(|item| self.child(self.field, item));
        visitor.visit_seq(SeqDeserializer::new(items))
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        let entries =
            self.entries(|| "write `name: value` entries, or `{}` for none".into()).iter();
        visitor.visit_map(MapDeserializer::new(entries.map(|(key, value)| {
            (self.child(self.field, key), self.child(spelling(key).unwrap_or_default(), value))
        })))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ShapeError> {
        let values = MapDeserializer::new(self.fields(name, fields).into_iter());
        visitor.visit_map(values).map_err(|stop| match stop {
            ShapeError::Missing(field) => ShapeError::Required(name, field),
            other => other,
        })
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ShapeError> {
        if name == "Step" {
            let step = self.step(variants).unwrap_or((variants[0], self.guess(&NOTHING)));
            return visitor
                .visit_enum(MapAccessDeserializer::new(MapDeserializer::new([step].into_iter())));
        }
        let variant = if spelling(self.node).is_some() && name == "Version" {
            // The model has no variant for v2, and holds such a contract as v1.
            let version = self.variant(self.node, &[variants, &[v2::VERSION]].concat());
            version.map(|word| if word == v2::VERSION { Version::V1.as_str() } else { word })
        } else if spelling(self.node).is_some() {
            self.variant(self.node, variants)
        } else {
            self.wrong_type("one word", format!("use one of `{}`", variants.join("`, `")));
            None
        };
        visitor.visit_enum(BorrowedStrDeserializer::new(variant.unwrap_or(variants[0])))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i32 i128 u8 u16 u64 u128 f32 f64 char str bytes byte_buf unit unit_struct tuple
        tuple_struct identifier ignored_any
    }
}
