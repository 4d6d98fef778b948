//! Additions to a YAML text that leave every other byte as it is.

use serde_json::{Value, json};
use skillspec_parser::Span;
use skillspec_parser::yaml::{self, Node, Style};

use crate::author::drift::KEY;
use crate::author::quote::{flow_scalar, yaml_scalar};

/// The longest list or map that is written on one line.
const WIDTH: usize = 88;

/// Collects the edits to one text. Those at the same offset apply in the order of the calls.
pub(in crate::author) struct Editor<'a> {
    text: &'a str,
    pub(in crate::author) edits: Vec<(Span, String)>,
    /// The offset of an alias that would have had to change.
    pub(super) alias: Option<usize>,
}

/// A new entry of a map or, without a key, a new item of a list.
pub(super) struct Addition {
    /// The index of the entry or item that it follows. Without one it comes first.
    pub(super) after: Option<usize>,
    pub(super) key: Option<String>,
    pub(super) value: Value,
}

impl<'a> Editor<'a> {
    pub(in crate::author) fn new(text: &'a str) -> Self {
        Self { text, edits: Vec::new(), alias: None }
    }

    /// Puts the drift record into the contract `root`, in place of any earlier one.
    pub(in crate::author) fn set_record(&mut self, root: &Node, record: &Value) {
        match entry(root, "metadata") {
            Some((key, metadata)) if is_null(metadata) => {
                self.replace(root, key, metadata, &json!({ KEY: record }))
            }
            Some((_, metadata)) => match metadata.get(KEY) {
                Some(old) => {
                    for (field, value) in record.as_object().into_iter().flatten() {
                        self.set(old, field, value);
                    }
                }
                None => self.set(metadata, KEY, record),
            },
            None => self.set(root, "metadata", &json!({ KEY: record })),
        }
    }

    /// Gives `key` of `map` this value, unless it has it.
    pub(super) fn set(&mut self, map: &Node, key: &str, value: &Value) {
        match entry(map, key) {
            Some((_, old)) if old.to_json() == *value => {}
            Some((key, old)) => self.replace(map, key, old, value),
            None => {
                let (after, key) = (map.entries().len().checked_sub(1), Some(key.to_owned()));
                self.add(map, vec![Addition { after, key, value: value.clone() }]);
            }
        }
    }

    /// Replaces the value `old` of `key` in `map`.
    pub(super) fn replace(&mut self, map: &Node, key: &Node, old: &Node, value: &Value) {
        if self.is_alias(map) {
            return;
        }
        let (start, end) = (key.span.start, self.end_of_entry(key, old));
        let name = key.text().unwrap_or_default();
        let is_written = !old.span.is_empty() && end > key.span.end;
        let edit = if self.is_flow(map) && is_written {
            (Span::new(old.span.start, end), flow(value))
        } else if self.is_flow(map) {
            (
                Span::new(start, self.after_colon(end)),
                format!("{}: {}", flow_scalar(name), flow(value)),
            )
        } else if is_written {
            (Span::new(start, end), block(Some(name), value, self.column(start)).trim().to_owned())
        } else {
            // The comment after a key without a value stays on the key's line.
            let indent = self.column(start) + 2;
            let below = format!("\n{}", children(value, indent));
            (Span::at(self.line_end(end)), below.trim_end().to_owned())
        };
        self.edits.push(edit);
    }

    /// Adds entries to a map, or items to a list, in the style that it is written in.
    pub(super) fn add(&mut self, parent: &Node, additions: Vec<Addition>) {
        if additions.is_empty() || self.is_alias(parent) {
            return;
        }
        let pairs = parent.entries().iter();
        let pairs =
            pairs.map(|(key, value)| Span::new(key.span.start, self.end_of_entry(key, value)));
        let items = parent.items().iter().map(|item| Span::new(item.span.start, self.end(item)));
        let members: Vec<Span> = pairs.chain(items).collect();
        let is_flow = self.is_flow(parent);
        for (index, Addition { after, key, value }) in additions.into_iter().enumerate() {
            let after = after.map(|index| members[index].end);
            let (at, text) = if is_flow {
                let key = key.map(|key| format!("{}: ", flow_scalar(&key))).unwrap_or_default();
                let new = key + &flow(&value);
                match (after, members.first()) {
                    (Some(end), _) => (self.after_colon(end), format!(", {new}")),
                    (None, Some(first)) => (first.start, format!("{new}, ")),
                    (None, None) if index == 0 => (parent.span.start + 1, new),
                    (None, None) => (parent.span.start + 1, format!(", {new}")),
                }
            } else {
                let Some(first) = members.first() else { return };
                let start = if key.is_some() { first.start } else { self.dash_before(first.start) };
                let indent = self.column(start);
                let new = block(key.as_deref(), &value, indent);
                let gap = if indent == 0 && key.is_some() { "\n" } else { "" };
                match after {
                    Some(end) => {
                        (self.after_comments(end, indent), format!("\n{gap}{}", new.trim_end()))
                    }
                    None => (start, format!("{}{:indent$}", new.trim_start(), "")),
                }
            };
            self.edits.push((Span::at(at), text));
        }
    }

    fn is_flow(&self, node: &Node) -> bool {
        self.text[node.span.start..].starts_with(['[', '{'])
    }

    /// Whether `node` is an alias, which is noted: its content is written somewhere else.
    pub(super) fn is_alias(&mut self, node: &Node) -> bool {
        let is_alias = self.text[node.span.start..].starts_with('*');
        self.alias = self.alias.or(is_alias.then_some(node.span.start));
        is_alias
    }

    /// Where the text of `node` ends, before any comment or blank line.
    fn end(&self, node: &Node) -> usize {
        let is_block = !self.text[node.span.start..].starts_with(['[', '{', '*']);
        match (node.entries().last(), node.items().last()) {
            (Some((key, value)), _) if is_block => self.end_of_entry(key, value),
            (_, Some(item)) if is_block => self.end(item),
            _ => self.text[..node.span.end].trim_end().len(),
        }
    }

    fn end_of_entry(&self, key: &Node, value: &Node) -> usize {
        let is_absent = value.value == yaml::Value::Scalar(String::new(), Style::Plain);
        if is_absent { key.span.end } else { self.end(value) }
    }

    /// `end`, or past the colon there of a key without a value.
    fn after_colon(&self, end: usize) -> usize {
        end + usize::from(self.text[end..].starts_with(':'))
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |at| at + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |at| offset + at)
    }

    fn column(&self, offset: usize) -> usize {
        offset - self.line_start(offset)
    }

    /// The offset of the `-` that leads the list item at `item`.
    fn dash_before(&self, item: usize) -> usize {
        let mut start = self.line_start(item);
        loop {
            let line = self.text[start..item].trim_start_matches(' ');
            if line.starts_with('-') || start == 0 {
                return item - line.len();
            }
            start = self.line_start(start - 1);
        }
    }

    /// The end of the line at `offset`, or of the comments below it that lie deeper than `indent`.
    fn after_comments(&self, offset: usize, indent: usize) -> usize {
        let end = self.line_end(offset);
        let is_inner = |line: &&str| {
            line.trim_start().starts_with('#') && line.len() - line.trim_start().len() > indent
        };
        let below = self.text[end..].split('\n').skip(1).take_while(is_inner);
        end + below.map(|line| line.len() + 1).sum::<usize>()
    }
}

/// The last entry of `map` with this key.
pub(super) fn entry<'n>(map: &'n Node, key: &str) -> Option<(&'n Node, &'n Node)> {
    map.entries().iter().rfind(|(name, _)| name.text() == Some(key)).map(|(k, v)| (k, v))
}

pub(super) fn is_null(node: &Node) -> bool {
    node.kind() == yaml::Kind::Null
}

/// `value` on one line.
fn flow(value: &Value) -> String {
    let pair = |(key, value): (&String, &Value)| format!("{}: {}", flow_scalar(key), flow(value));
    match value {
        Value::String(text) => flow_scalar(text).into_owned(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) => {
            format!("{{ {} }}", map.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// The lines of a map's entry or, without a key, of a list's item.
fn block(key: Option<&str>, value: &Value, indent: usize) -> String {
    let lead = key.map_or_else(|| "-".to_owned(), |key| format!("{}:", yaml_scalar(key)));
    let is_flat = |items: &[Value]| !items.iter().any(|item| item.is_object() || item.is_array());
    let rest = match value {
        Value::String(text) => format!(" {}\n", yaml_scalar(text)),
        Value::Array(items) if is_flat(items) && flow(value).len() <= WIDTH => {
            format!(" {}\n", flow(value))
        }
        Value::Object(map) if map.is_empty() => " {}\n".to_owned(),
        Value::Object(_) | Value::Array(_) if key.is_none() => {
            format!(" {}", children(value, indent + 2).trim_start())
        }
        Value::Object(_) | Value::Array(_) => format!("\n{}", children(value, indent + 2)),
        other => format!(" {other}\n"),
    };
    format!("{:indent$}{lead}{rest}", "")
}

fn children(value: &Value, indent: usize) -> String {
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, value)| block(Some(key), value, indent)).collect()
        }
        Value::Array(items) => items.iter().map(|item| block(None, item, indent)).collect(),
        scalar => format!("{:indent$}{}", "", flow(scalar)),
    }
}
