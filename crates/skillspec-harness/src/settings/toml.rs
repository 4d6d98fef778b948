//! TOML. New tables get their own header, and lists of tables are written as `[[header]]`.

use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table};

use super::{Document, Mismatch, SyntaxError, syntax_at};

pub(super) struct Toml {
    document: DocumentMut,
    /// `toml_edit` writes LF whatever it read.
    crlf: bool,
}

pub(super) fn value(text: &str) -> Result<Value, SyntaxError> {
    Ok(to_json(Toml::parse(text)?.document.as_item()))
}

impl Toml {
    pub(super) fn parse(text: &str) -> Result<Self, SyntaxError> {
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            syntax_at(text, error.span().map_or(0, |span| span.start), error.message().trim())
        })?;
        Ok(Self { document, crlf: text.contains("\r\n") })
    }

    /// The item at `keys`, making the tables on the way and the last one too.
    fn table_at(&mut self, keys: &[&str]) -> Result<&mut Item, Mismatch> {
        let mut item = self.document.as_item_mut();
        for (depth, key) in keys.iter().enumerate() {
            if child(item, key).is_none() {
                insert(item, key, &Value::Object(Default::default()))
                    .ok_or(Mismatch::table(depth))?;
            }
            item = child_mut(item, key).ok_or(Mismatch::table(depth))?;
        }
        Ok(item)
    }

    fn find(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| child(item, key))
    }

    fn find_mut(&mut self, keys: &[&str]) -> Option<&mut Item> {
        keys.iter().try_fold(self.document.as_item_mut(), |item, key| child_mut(item, key))
    }
}

impl Document for Toml {
    fn get(&self, keys: &[&str]) -> Option<Value> {
        self.find(keys).map(to_json)
    }

    fn set(&mut self, keys: &[&str], value: &Value) -> Result<(), Mismatch> {
        let (key, parents) = keys.split_last().ok_or(Mismatch::table(0))?;
        let parent = self.table_at(parents)?;
        let inline = parent.is_value();
        match child_mut(parent, key) {
            Some(Item::Value(old)) => {
                let decor = old.decor().clone();
                *old = to_inline(value);
                *old.decor_mut() = decor;
            }
            Some(old) => *old = to_item(value, inline),
            None => insert(parent, key, value).ok_or(Mismatch::table(parents.len()))?,
        }
        Ok(())
    }

    fn push(&mut self, keys: &[&str], item: &Value) -> Result<(), Mismatch> {
        match (self.find_mut(keys), item) {
            (None, _) => self.set(keys, &Value::Array(vec![item.clone()]))?,
            (Some(Item::ArrayOfTables(tables)), Value::Object(table)) => {
                tables.push(to_table(table))
            }
            (Some(Item::Value(toml_edit::Value::Array(array))), _) => array.push(to_inline(item)),
            _ => return Err(Mismatch::list(keys.len())),
        }
        Ok(())
    }

    fn remove(&mut self, keys: &[&str]) -> bool {
        let Some((key, parents)) = keys.split_last().filter(|_| self.find(keys).is_some()) else {
            return false;
        };
        match (self.find_mut(parents), key.parse::<usize>()) {
            (Some(Item::ArrayOfTables(tables)), Ok(at)) => _ = tables.remove(at),
            (Some(Item::Value(toml_edit::Value::Array(array))), Ok(at)) => _ = array.remove(at),
            (parent, _) => {
                _ = parent.and_then(Item::as_table_like_mut).map(|table| table.remove(key))
            }
        }
        true
    }

    fn text(&self) -> String {
        let text = self.document.to_string();
        if self.crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }
}

fn child<'a>(item: &'a Item, key: &str) -> Option<&'a Item> {
    match item.as_table_like() {
        Some(table) => table.get(key),
        None => item.get(key.parse::<usize>().ok()?),
    }
}

fn child_mut<'a>(item: &'a mut Item, key: &str) -> Option<&'a mut Item> {
    if item.is_table_like() {
        item.as_table_like_mut()?.get_mut(key)
    } else {
        item.get_mut(key.parse::<usize>().ok()?)
    }
}

fn insert(parent: &mut Item, key: &str, value: &Value) -> Option<()> {
    let item = to_item(value, parent.is_value());
    parent.as_table_like_mut()?.insert(key, item);
    Some(())
}

fn to_item(value: &Value, inline: bool) -> Item {
    match value {
        Value::Object(table) if !inline => Item::Table(to_table(table)),
        Value::Array(items)
            if !inline && !items.is_empty() && items.iter().all(Value::is_object) =>
        {
            Item::ArrayOfTables(
                items.iter().filter_map(Value::as_object).map(to_table).collect::<ArrayOfTables>(),
            )
        }
        _ => Item::Value(to_inline(value)),
    }
}

fn to_table(table: &serde_json::Map<String, Value>) -> Table {
    let mut out: Table = table.iter().map(|(key, value)| (key, to_item(value, false))).collect();
    out.set_implicit(true);
    out
}

/// TOML has no null, so it is written as an empty string.
fn to_inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(to_inline).collect::<Array>().into(),
        Value::Object(table) => {
            table.iter().map(|(key, value)| (key, to_inline(value))).collect::<InlineTable>().into()
        }
    }
}

fn to_json(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => inline_to_json(value),
        Item::Table(table) => table_to_json(table),
        Item::ArrayOfTables(tables) => tables.iter().map(table_to_json).collect(),
    }
}

fn table_to_json(table: &Table) -> Value {
    table.iter().map(|(key, item)| (key, to_json(item))).collect()
}

fn inline_to_json(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => (*number.value()).into(),
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        toml_edit::Value::Array(items) => items.iter().map(inline_to_json).collect(),
        toml_edit::Value::InlineTable(table) => {
            table.iter().map(|(key, value)| (key, inline_to_json(value))).collect()
        }
    }
}
