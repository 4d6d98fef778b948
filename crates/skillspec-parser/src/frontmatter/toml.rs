//! Legacy TOML frontmatter, read into the same tree as YAML.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Field, Frontmatter, ProblemKind};
use crate::Span;
use crate::yaml::{Node, Style, Value};

pub(super) fn read(text: &str, found: &mut Frontmatter) {
    let offset = found.content.start;
    let (table, errors) = DeTable::parse_recoverable(&text[found.content.range()]);
    if let Some(error) = errors.first() {
        let span = Span::from(error.span().unwrap_or_default()).shifted(offset);
        found.report(ProblemKind::Invalid, span, format!("invalid TOML: {}", error.message()));
    }
    for (key, value) in table.get_ref() {
        let key_span = Span::from(key.span()).shifted(offset);
        found.fields.push(Field {
            key: key.get_ref().to_string(),
            key_span,
            value: node(value, offset),
        });
    }
}

fn node(value: &Spanned<DeValue<'_>>, offset: usize) -> Node {
    let entry = |(key, value): (&Spanned<toml::de::DeString<'_>>, _)| {
        let name = Value::Scalar(key.get_ref().to_string(), Style::Quoted);
        (Node { span: Span::from(key.span()).shifted(offset), value: name }, node(value, offset))
    };
    let converted = match value.get_ref() {
        DeValue::String(text) => Value::Scalar(text.to_string(), Style::Quoted),
        DeValue::Integer(number) => Value::Scalar(number.to_string(), Style::Plain),
        DeValue::Float(number) => Value::Scalar(number.to_string(), Style::Plain),
        DeValue::Boolean(flag) => Value::Scalar(flag.to_string(), Style::Plain),
        DeValue::Datetime(time) => Value::Scalar(time.to_string(), Style::Quoted),
        DeValue::Array(items) => Value::List(items.iter().map(|item| node(item, offset)).collect()),
        DeValue::Table(table) => Value::Map(table.iter().map(entry).collect()),
    };
    Node { span: Span::from(value.span()).shifted(offset), value: converted }
}
