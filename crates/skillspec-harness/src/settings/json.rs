//! JSON with comments and trailing commas.

use std::collections::HashSet;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use jsonc_parser::errors::ParseError;
use serde_json::{Map, Value, json};
use skillspec_parser::files;

use super::{Document, Mismatch, SyntaxError};

/// Allows comments and trailing commas, but none of the other extensions of JSON, which no client
/// accepts.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) struct Json(CstRootNode);

pub(super) fn value(text: &str) -> Result<Value, SyntaxError> {
    let parsed = serde_json::from_str::<Value>(text)
        .map(Some)
        .or_else(|_| jsonc_parser::parse_to_serde_value::<Option<Value>>(text, &OPTIONS))
        .map_err(syntax)?;
    match parsed {
        None => Ok(Value::Object(Default::default())),
        Some(table @ Value::Object(_)) => Ok(table),
        Some(_) => Err(not_an_object()),
    }
}

fn syntax(error: ParseError) -> SyntaxError {
    (error.line_display(), error.column_display(), error.kind().to_string())
}

fn not_an_object() -> SyntaxError {
    (1, 1, "the settings are not a JSON object".to_owned())
}

impl Json {
    pub(super) fn parse(text: &str) -> Result<Self, SyntaxError> {
        let root = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &OPTIONS)
            .map_err(syntax)?;
        root.object_value_or_create().ok_or_else(not_an_object)?;
        Ok(Self(root))
    }

    /// The deepest node on the way to `keys`, and the number of keys that lead to it.
    fn descend(&self, keys: &[&str]) -> (CstNode, usize) {
        let mut node: CstNode = self.0.object_value_or_set().into();
        for (depth, key) in keys.iter().enumerate() {
            match child(&node, key) {
                Some(next) => node = next,
                None => return (node, depth),
            }
        }
        (node, keys.len())
    }

    fn find(&self, keys: &[&str]) -> Option<CstNode> {
        let (node, depth) = self.descend(keys);
        (depth == keys.len()).then_some(node)
    }

    /// A string that does not occur in the document.
    fn placeholder(&self) -> String {
        format!("skillspec-{}", files::sha256(self.text().as_bytes()))
    }

    /// Replaces the quoted `placeholder`, and what follows it up to and including `end`, with
    /// `entries`. Each gets the placeholder's indentation.
    fn write_over(&mut self, placeholder: &str, end: &str, entries: &[String]) -> Option<()> {
        let text = self.text();
        let (before, rest) = text.split_once(&format!("\"{placeholder}\""))?;
        let (_, after) = rest.split_once(end)?;
        let margin = &before[before.trim_end().len()..];
        let margin = margin.rfind("\r\n").or(margin.rfind('\n')).map_or(" ", |at| &margin[at..]);
        *self =
            Self::parse(&[before, &entries.join(&format!(",{margin}")), after].concat()).ok()?;
        Some(())
    }

    /// Adds `entry` to a list or table whose closing bracket is on the same line as its last entry.
    /// The library would reformat it over several lines, and removing the entry would not undo
    /// that.
    fn append_inline(&mut self, container: &CstNode, entry: &str) -> Option<()> {
        let children = container.children();
        let mut inside = children.iter().rev().skip(1);
        let last = inside.find(|child| !child.is_whitespace())?;
        if last.is_trivia() || last.is_token() {
            return None;
        }
        let path = std::iter::successors(Some(last.clone()), |node| node.parent().map(Into::into));
        let before = path.flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
        let end = before.chain([last.clone()]).map(|node| node.to_string().len()).sum();
        let mut text = self.text();
        text.insert_str(end, &format!(", {entry}"));
        *self = Self::parse(&text).ok()?;
        Some(())
    }
}

impl Document for Json {
    fn get(&self, keys: &[&str]) -> Option<Value> {
        self.find(keys)?.to_serde_value()
    }

    fn set(&mut self, keys: &[&str], value: &Value) -> Result<(), Mismatch> {
        let Some((_, parents)) = keys.split_last() else { return Err(Mismatch::table(0)) };
        let (node, depth) = self.descend(parents);
        let key = keys[depth];
        let value =
            keys[depth + 1..].iter().rfold(value.clone(), |inner, key| json!({ *key: inner }));
        let nested = input(&value);
        match (node.as_object(), node.as_array(), child(&node, key)) {
            (Some(object), _, None) => {
                if self.append_inline(&node, &format!("{}: {value}", json!(key))).is_none() {
                    object.append(key, nested);
                }
            }
            (Some(_), _, Some(old)) => {
                let property = old.parent().and_then(|parent| parent.as_object_prop());
                property.ok_or(Mismatch::table(depth))?.set_value(nested);
            }
            (_, Some(array), Some(old)) => {
                array.insert(old.element_index().ok_or(Mismatch::list(depth))?, nested);
                old.remove();
            }
            _ => return Err(Mismatch::table(depth)),
        }
        Ok(())
    }

    fn push(&mut self, keys: &[&str], item: &Value) -> Result<(), Mismatch> {
        match self.find(keys) {
            Some(node) => {
                let list = node.as_array().ok_or(Mismatch::list(keys.len()))?;
                if self.append_inline(&node, &item.to_string()).is_none() {
                    list.append(input(item));
                }
            }
            None => self.set(keys, &Value::Array(vec![item.clone()]))?,
        }
        Ok(())
    }

    fn remove(&mut self, keys: &[&str]) -> bool {
        let Some(node) = self.find(keys).filter(|_| !keys.is_empty()) else { return false };
        match node.parent().and_then(|parent| parent.as_object_prop()) {
            Some(property) => property.remove(),
            None => node.remove(),
        }
        true
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    /// Each append takes a pass over the table. So one placeholder is appended, and then replaced
    /// by all the entries as text.
    fn extend(&mut self, keys: &[&str], entries: &Map<String, Value>) -> Result<(), Mismatch> {
        let mut plain = Vec::new();
        for (key, value) in entries {
            match value {
                Value::Array(_) | Value::Object(_) => {
                    self.set(&[keys, &[key.as_str()]].concat(), value)?
                }
                _ => plain.push(format!("{}: {value}", Value::from(key.as_str()))),
            }
        }
        if plain.is_empty() {
            return Ok(());
        }
        let placeholder = self.placeholder();
        self.set(&[keys, &[placeholder.as_str()]].concat(), &Value::Null)?;
        self.write_over(&placeholder, "null", &plain).ok_or(Mismatch::table(keys.len()))
    }

    fn append(&mut self, keys: &[&str], items: &[Value]) -> Result<(), Mismatch> {
        if items.len() < 2 || !items.iter().all(Value::is_string) {
            return items.iter().try_for_each(|item| self.push(keys, item));
        }
        let (placeholder, items) = (self.placeholder(), items.iter().map(Value::to_string));
        self.push(keys, &placeholder.as_str().into())?;
        self.write_over(&placeholder, "", &items.collect::<Vec<_>>())
            .ok_or(Mismatch::list(keys.len()))
    }

    /// Removes all the names in one pass, instead of searching for each.
    fn remove_all(&mut self, keys: &[&str], names: &[String]) {
        let Some(node) = self.find(keys) else { return };
        let mut names: HashSet<&str> = names.iter().map(String::as_str).collect();
        let mut is_named = |name: Option<String>| name.is_some_and(|name| names.remove(&*name));
        if let Some(table) = node.as_object() {
            let properties = table.properties().into_iter().rev();
            properties.filter(|one| is_named(one.decoded_name())).for_each(|one| one.remove());
        } else if let Some(list) = node.as_array() {
            let elements = list.elements().into_iter().enumerate().rev();
            elements
                .filter(|(at, _)| is_named(Some(at.to_string())))
                .for_each(|(_, one)| one.remove());
        }
    }
}

/// The value under `key`. If the key is repeated this is the last one, as clients read it.
fn child(node: &CstNode, key: &str) -> Option<CstNode> {
    if let Some(object) = node.as_object() {
        let mut properties = object.properties().into_iter();
        return properties
            .rfind(|property| property.decoded_name().as_deref() == Some(key))?
            .value();
    }
    node.as_array()?.elements().into_iter().nth(key.parse().ok()?)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(table) => CstInputValue::Object(
            table.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
