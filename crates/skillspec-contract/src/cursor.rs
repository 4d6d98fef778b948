//! Walks a YAML tree beside the model that was read from it, to place faults.

use indexmap::IndexMap;
use skillspec_parser::Span;
use skillspec_parser::yaml::{Node, Value};

/// A place in the tree. Where the tree has nothing, it stays on the nearest enclosing node.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    node: Option<&'a Node>,
    pub(crate) span: Span,
    /// The span of the key that leads here, or `span` where there is none.
    key_span: Span,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(node: &'a Node) -> Self {
        Self { node: Some(node), span: node.span, key_span: node.span }
    }

    fn absent(self) -> Self {
        Self { node: None, span: self.span, key_span: self.span }
    }

    fn entry(self, entry: Option<&'a (Node, Node)>) -> Self {
        entry.map_or(self.absent(), |(key, value)| Self { key_span: key.span, ..Self::new(value) })
    }

    fn entries(self) -> &'a [(Node, Node)] {
        self.node.map_or(&[], Node::entries)
    }

    pub(crate) fn is_present(self) -> bool {
        self.node.is_some()
    }

    pub(crate) fn key(self, name: &str) -> Self {
        self.entry(self.entries().iter().find(|(key, _)| spelling(key) == Some(name)))
    }

    /// The key itself, in place of its value.
    pub(crate) fn name(self) -> Self {
        Self { span: self.key_span, ..self }
    }

    pub(crate) fn item(self, index: usize) -> Self {
        self.node.and_then(|node| node.items().get(index)).map_or(self.absent(), Self::new)
    }

    /// The values of a map in the tree.
    pub(crate) fn values(self) -> impl Iterator<Item = Self> {
        self.entries().iter().map(move |entry| self.entry(Some(entry)))
    }

    /// The items of a list in the model, each with its place.
    pub(crate) fn each<T>(self, items: &[T]) -> impl Iterator<Item = (&T, Self)> {
        items.iter().enumerate().map(move |(index, item)| (item, self.item(index)))
    }

    /// The entries of a map in the model, each with its place.
    pub(crate) fn each_entry<K, V>(
        self,
        map: &IndexMap<K, V>,
    ) -> impl Iterator<Item = (&K, &V, Self)> {
        let entries = map.iter().enumerate();
        entries
            .map(move |(index, (key, value))| (key, value, self.entry(self.entries().get(index))))
    }

    /// Follows as much of `path` as the tree has; none if it lacks the first step. A step is a
    /// key of a map, or the id or text of a list's item.
    pub(crate) fn follow(self, path: &[String]) -> Option<Span> {
        let (step, rest) = path.split_first()?;
        let is_named = |item: &&Node| item.get("id").unwrap_or(item).text() == Some(step);
        let next = self.node?.items().iter().find(is_named).map_or(self.key(step), Self::new);
        let own = next.node?.get("id").map_or(next.key_span, |id| id.span);
        next.follow(rest).or(Some(own))
    }
}

/// A scalar as it was written, even if it reads as null.
pub(crate) fn spelling(node: &Node) -> Option<&str> {
    match &node.value {
        Value::Scalar(text, _) => Some(text),
        _ => None,
    }
}

/// A piece of text in a contract.
pub(crate) struct Text<'a> {
    pub(crate) text: &'a str,
    /// The key that it stands under. For a key, the key of its map.
    pub(crate) field: &'a str,
    pub(crate) at: Cursor<'a>,
}

/// Every key and scalar of a contract, apart from its free-form `metadata`.
pub(crate) fn texts(root: &Node) -> Vec<Text<'_>> {
    fn collect<'a>(node: &'a Node, field: &'a str, found: &mut Vec<Text<'a>>) {
        found.extend(node.text().map(|text| Text { text, field, at: Cursor::new(node) }));
        node.items().iter().for_each(|item| collect(item, field, found));
        for (key, value) in node.entries().iter().filter(|(key, _)| key.text() != Some("metadata"))
        {
            collect(key, field, found);
            collect(value, spelling(key).unwrap_or_default(), found);
        }
    }
    let mut found = Vec::new();
    collect(root, "", &mut found);
    found
}
