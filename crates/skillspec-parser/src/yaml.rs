//! YAML as a tree with spans.
//!
//! The tree is built from serde-saphyr's event stream rather than through serde, because callers
//! need what serde drops: repeated keys, the spelling of scalars, and every fault in one pass.

use rustc_hash::FxHashMap;
use serde_saphyr::granit_parser::{self as events, Event, Parser, ScalarStyle};

use crate::Span;

/// The deepest nesting of lists and maps, with aliases expanded.
pub const MAX_DEPTH: usize = 64;
/// The most that anchors and aliases may copy, in bytes of memory.
pub const MAX_ALIAS_BYTES: usize = 8 << 20;

/// A value and where it is written.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// Its bytes in the text. For an alias, those of the alias itself.
    pub span: Span,
    /// Its content, with aliases expanded.
    pub value: Value,
}

/// The content of a [`Node`].
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// The text as parsed. A plain scalar keeps its spelling, and is empty if nothing was written.
    Scalar(String, Style),
    /// The items of a sequence.
    List(Vec<Node>),
    /// Keys and values in file order, repeated keys included.
    Map(Vec<(Node, Node)>),
}

/// How a scalar is written, which decides whether it can be anything but text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Without quotes, so it may be a null, a boolean or a number.
    Plain,
    /// In quotes, or tagged `!!str`.
    Quoted,
    /// After `|` or `>`.
    Block,
}

/// A node's type under the YAML 1.2 core schema, where `yes` and `007` are text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// `~`, `null`, or nothing at all.
    Null,
    /// `true` or `false`, also capitalised or in capitals.
    Bool(bool),
    /// A decimal number without leading zeros, or one that starts with `0x` or `0o`.
    Integer(i128),
    /// A number with a fraction or an exponent.
    Float(f64),
    /// Any other scalar.
    Text,
    /// A sequence, whatever its items are.
    List,
    /// A mapping, whatever its keys are.
    Map,
}

impl Kind {
    /// The type as a message names it: "a list".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Null => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Integer(_) | Self::Float(_) => "a number",
            Self::Text => "text",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }
}

/// Why a text could not be parsed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Where the parser stopped.
    pub span: Span,
    /// The fault in words, without its position.
    pub message: String,
    /// The text may be valid YAML, but is past [`MAX_DEPTH`] or [`MAX_ALIAS_BYTES`].
    pub over_limit: bool,
}

impl Node {
    /// Works out the node's type. Only an unquoted scalar can be a null, a boolean or a number.
    pub fn kind(&self) -> Kind {
        match &self.value {
            Value::Scalar(text, Style::Plain) => plain_kind(text),
            Value::Scalar(..) => Kind::Text,
            Value::List(_) => Kind::List,
            Value::Map(_) => Kind::Map,
        }
    }

    /// The text of a scalar, with a number or boolean as it was written. `None` for a null, a list
    /// or a map.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, style) if *style != Style::Plain || !is_null(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list, or none for any other node.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// The keys and values of a map, or none for any other node.
    pub fn entries(&self) -> &[(Node, Node)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// The last value of `key` in a map.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().rev().find(|(name, _)| name.text() == Some(key)).map(|(_, v)| v)
    }

    /// Every key, at any depth, that its map already had.
    pub(crate) fn repeated_keys(&self) -> Vec<&Node> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut repeated: Vec<_> = self.items().iter().flat_map(Self::repeated_keys).collect();
        for (key, value) in self.entries() {
            if key.text().is_some_and(|name| !seen.insert(name)) {
                repeated.push(key);
            }
            repeated.extend(value.repeated_keys());
        }
        repeated
    }

    /// Converts the node to JSON. Keys become text, the last of a repeated key wins, and a number
    /// that JSON cannot hold becomes text.
    pub fn to_json(&self) -> serde_json::Value {
        let spelled = |node: &Node| node.text().unwrap_or("null").to_owned();
        match self.kind() {
            Kind::Null => serde_json::Value::Null,
            Kind::Bool(value) => value.into(),
            Kind::Integer(value) => serde_json::Number::from_i128(value)
                .map_or_else(|| spelled(self).into(), Into::into),
            Kind::Float(value) if value.is_finite() => value.into(),
            Kind::Float(_) | Kind::Text => spelled(self).into(),
            Kind::List => self.items().iter().map(Self::to_json).collect(),
            Kind::Map => self.entries().iter().map(|(k, v)| (spelled(k), v.to_json())).collect(),
        }
    }

    /// The memory that a copy takes, and the node's depth.
    fn measure(&self) -> (usize, usize) {
        let own = size_of::<Self>() + self.text().map_or(0, str::len);
        let pairs = self.entries().iter().flat_map(|(key, value)| [key, value]);
        let children = self.items().iter().chain(pairs).map(Self::measure);
        children.fold((own, 0), |(bytes, depth), (b, d)| (bytes + b, depth.max(d + 1)))
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn plain_kind(text: &str) -> Kind {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let radix = |prefix, radix| {
        let digits = text.strip_prefix(prefix).filter(|d| !d.starts_with(['+', '-']))?;
        i128::from_str_radix(digits, radix).ok().map(Kind::Integer)
    };
    match text {
        _ if is_null(text) => Kind::Null,
        "true" | "True" | "TRUE" => Kind::Bool(true),
        "false" | "False" | "FALSE" => Kind::Bool(false),
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => Kind::Text,
        _ if unsigned.bytes().all(|b| b.is_ascii_digit()) => match text.parse() {
            Ok(value) if unsigned == "0" || !unsigned.starts_with('0') => Kind::Integer(value),
            _ => Kind::Text,
        },
        _ => radix("0x", 16)
            .or_else(|| radix("0o", 8))
            .or_else(|| text.parse().ok().map(Kind::Float))
            .unwrap_or(Kind::Text),
    }
}

/// Parses one document. An empty one is a null.
pub fn parse(text: &str) -> Result<Node, Error> {
    parse_at(text, 0)
}

/// Parses a document that starts `offset` bytes into its file.
pub(crate) fn parse_at(text: &str, offset: usize) -> Result<Node, Error> {
    let place = |marker: &events::Marker| {
        let by_chars = || text.char_indices().nth(marker.index()).map_or(text.len(), |(at, _)| at);
        offset + text.floor_char_boundary(marker.byte_offset().unwrap_or_else(by_chars))
    };
    let mut builder = Builder::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let message = error.info();
            let over_limit = message.contains("limit");
            Error { span: Span::at(place(error.marker())), message, over_limit }
        })?;
        let start = place(&span.start);
        builder.accept(event, Span::new(start, place(&span.end).max(start)))?;
    }
    let null =
        || Node { span: Span::at(offset), value: Value::Scalar(String::new(), Style::Plain) };
    Ok(builder.root.unwrap_or_else(null))
}

/// A list or map whose end has not come yet.
struct OpenCollection {
    span: Span,
    anchor: usize,
    is_map: bool,
    children: Vec<Node>,
}

#[derive(Default)]
struct Builder {
    open: Vec<OpenCollection>,
    anchors: FxHashMap<usize, Node>,
    copied: usize,
    root: Option<Node>,
}

impl Builder {
    fn accept(&mut self, event: Event<'_>, span: Span) -> Result<(), Error> {
        let invalid = |message: &str| Error { span, message: message.into(), over_limit: false };
        match event {
            Event::DocumentStart { .. } if self.root.is_some() => {
                Err(invalid("a second YAML document starts here; only one is allowed"))
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let missing = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let style = match style {
                    _ if tag.is_some_and(|tag| tag.core_suffix() == Some("str")) => Style::Quoted,
                    ScalarStyle::Plain { .. } => Style::Plain,
                    ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => Style::Block,
                    _ => Style::Quoted,
                };
                let text = if missing { String::new() } else { value.into_owned() };
                self.add(Node { span, value: Value::Scalar(text, style) }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id);
                let anchored = anchored.ok_or_else(|| invalid("an alias refers to itself"))?;
                let (bytes, depth) = anchored.measure();
                check_depth(self.open.len() + depth, span)?;
                charge(&mut self.copied, bytes, span)?;
                self.add(Node { span, value: anchored.value.clone() }, 0)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(span, anchor_id, false),
            Event::MappingStart { anchor_id, .. } => self.begin(span, anchor_id, true),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(span),
            _ => Ok(()),
        }
    }

    fn begin(&mut self, span: Span, anchor: usize, is_map: bool) -> Result<(), Error> {
        self.open.push(OpenCollection { span, anchor, is_map, children: Vec::new() });
        check_depth(self.open.len(), span)
    }

    fn end(&mut self, closing: Span) -> Result<(), Error> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        // A block has no closing token: its end event stands at whatever comes next.
        let last = open.children.last().filter(|_| closing.is_empty());
        let end = last.map_or(closing.end, |child| child.span.end);
        let span = Span::new(open.span.start, end.max(open.span.start));
        let value = if open.is_map {
            let mut children = open.children.into_iter();
            Value::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect())
        } else {
            Value::List(open.children)
        };
        self.add(Node { span, value }, open.anchor)
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), Error> {
        if anchor != 0 {
            charge(&mut self.copied, node.measure().0, node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => self.root = Some(node),
        }
        Ok(())
    }
}

fn check_depth(depth: usize, span: Span) -> Result<(), Error> {
    if depth <= MAX_DEPTH {
        return Ok(());
    }
    let message = format!("lists and maps nest deeper than the limit of {MAX_DEPTH} levels");
    Err(Error { span, message, over_limit: true })
}

/// Adds `bytes` to what aliases have copied, and fails if that passes the limit.
fn charge(copied: &mut usize, bytes: usize, span: Span) -> Result<(), Error> {
    *copied += bytes;
    if *copied <= MAX_ALIAS_BYTES {
        return Ok(());
    }
    let message = format!("aliases expand past the limit of {} MiB", MAX_ALIAS_BYTES >> 20);
    Err(Error { span, message, over_limit: true })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_keep_their_spelling_and_follow_the_core_schema() {
        let text = "é: [0x10, 1.50, 007, 1_000, yes, True, ~, '5']\nempty:\n";
        let node = parse(text).unwrap();
        let list = node.get("é").unwrap();
        assert_eq!(list.to_json().to_string(), r#"[16,1.5,"007","1_000","yes",true,null,"5"]"#);
        assert_eq!(list.items()[1].text(), Some("1.50"));
        assert_eq!(&text[list.items()[1].span.range()], "1.50");
        assert_eq!(&text[list.span.range()], "[0x10, 1.50, 007, 1_000, yes, True, ~, '5']");
        assert_eq!(list.items()[6].value, Value::Scalar("~".into(), Style::Plain));
        assert_eq!(node.get("empty").unwrap().value, Value::Scalar(String::new(), Style::Plain));
    }

    #[test]
    fn aliases_expand_and_repeated_keys_are_kept() {
        let node = parse("a: &x [1]\nb: *x\nc: {k: 1, k: 2}\n").unwrap();
        assert_eq!(node.to_json().to_string(), r#"{"a":[1],"b":[1],"c":{"k":2}}"#);
        assert_eq!(node.repeated_keys().len(), 1);
    }

    #[test]
    fn bombs_and_deep_nesting_are_refused() {
        let mut bomb = "a0: &a0 [x, x]\n".to_owned();
        for n in 1..40 {
            bomb += &format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1);
        }
        for text in [bomb, "[".repeat(100_000), "- ".repeat(100_000)] {
            assert!(parse(&text).unwrap_err().over_limit);
        }
        assert!(!parse("a: 1\n---\nb: 2\n").unwrap_err().over_limit);
    }
}
