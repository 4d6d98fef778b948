//! Merges a YAML tree into the one that it overrides.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use skillspec_parser::yaml::{Node, Value};

use crate::cursor::spelling;

/// The lists of names that an overriding file adds to instead of replacing.
const ADDITIVE: [&str; 9] = [
    "before",
    "forbid",
    "forbid_before_decision",
    "permission_required_for",
    "requires",
    "checks",
    "elicit",
    "after_success",
    "review_required",
];
/// The maps that are replaced whole instead of merged key by key.
const WHOLE: [&str; 4] = ["when", "expect", "source", "provenance"];
/// A requirement has one of these, so stating one replaces the inherited one.
const EVIDENCE: [&str; 5] = ["check", "exists", "changed", "used", "user_turn"];
/// What is demanded of that evidence. It goes with the evidence that is replaced.
const DEMANDS: [&str; 3] = ["fails", "output", "contains"];

pub(super) struct Merge<'a> {
    pub(super) weakens: &'a IndexMap<String, String>,
    /// The offsets of the parent's files.
    pub(super) inherited: Range<usize>,
    /// Whether the upper tree is a fragment, which drops nothing from a list that adds up.
    pub(super) is_fragment: bool,
    /// The offsets of the upper tree's files that the lower tree was composed of too.
    pub(super) shared: Vec<Range<usize>>,
}

impl Merge<'_> {
    /// Merges `over` into `base`. Both are values of `field`.
    pub(super) fn node(&self, base: Node, over: Node, field: &str) -> Node {
        let identity = match field {
            "routes" | "rules" | "phases" | "choices" | "options" => "id",
            "jumps" => "when",
            "tests" => "name",
            _ => "",
        };
        let is_shared = self.is_shared(&over);
        let value = match (base.value, over.value) {
            (Value::Map(base), Value::Map(over)) if !WHOLE.contains(&field) => {
                Value::Map(self.map(base, over, field))
            }
            (Value::List(base), Value::List(over)) if ADDITIVE.contains(&field) => {
                Value::List(self.names(base, over))
            }
            (Value::List(base), Value::List(over)) if !identity.is_empty() => {
                Value::List(self.items(base, over, field, identity))
            }
            (kept, _) if is_shared => return Node { span: base.span, value: kept },
            (_, over) => over,
        };
        Node { span: over.span, value }
    }

    /// Whether `node` comes from a file that is in the lower tree already. That tree has the value
    /// too, or a change to it that must not be undone.
    fn is_shared(&self, node: &Node) -> bool {
        self.shared.iter().any(|file| file.contains(&node.span.start))
    }

    fn map(
        &self,
        mut base: Vec<(Node, Node)>,
        mut over: Vec<(Node, Node)>,
        field: &str,
    ) -> Vec<(Node, Node)> {
        let is_evidence =
            |(key, _): &(Node, Node)| key.text().is_some_and(|key| EVIDENCE.contains(&key));
        let is_about_evidence = |entry: &(Node, Node)| {
            is_evidence(entry) || entry.0.text().is_some_and(|key| DEMANDS.contains(&key))
        };
        if field == "requirement" && base.iter().any(is_evidence) {
            over.retain(|entry| !(is_about_evidence(entry) && self.is_shared(&entry.1)));
        }
        if field == "requirement" && over.iter().any(is_evidence) {
            base.retain(|entry| !is_about_evidence(entry));
        }
        let name = |key: &Node| spelling(key).unwrap_or_default().to_owned();
        let mut merged: IndexMap<_, _> =
            base.into_iter().map(|entry| (name(&entry.0), Some(entry))).collect();
        for (key, value) in over {
            let name = name(&key);
            // In a map of ids the key is the author's, and must not be taken for a field.
            let inner = match field {
                "requirements" => "requirement",
                "tools" | "states" | "elicitations" | "dependencies" | "imports" | "resources"
                | "code" | "artifacts" | "recipes" | "commands" | "snippets" | "params"
                | "quotes" => "",
                _ => &name,
            };
            let value = match merged.get_mut(&name).and_then(Option::take) {
                Some((_, under)) => self.node(under, value, inner),
                None => value,
            };
            merged.insert(name, Some((key, value)));
        }
        merged.into_values().flatten().collect()
    }

    /// Merges items that have the same `identity`, and keeps the order of `base`. A new item goes
    /// last, except that a new phase goes before the next inherited phase that `over` names.
    fn items(&self, base: Vec<Node>, over: Vec<Node>, field: &str, identity: &str) -> Vec<Node> {
        let id = |item: &Node| item.get(identity).and_then(Node::text).map(str::to_owned);
        let mut positions: FxHashMap<_, _> =
            base.iter().enumerate().filter_map(|(index, item)| Some((id(item)?, index))).collect();
        let mut slots: Vec<Vec<Node>> = base.into_iter().map(|item| vec![item]).collect();
        let mut new = Vec::new();
        for item in over {
            let Some(slot) =
                id(&item).and_then(|id| positions.remove(&id)).map(|at| &mut slots[at])
            else {
                new.push(item);
                continue;
            };
            let merged = slot.pop().map(|under| self.node(under, item, ""));
            if field == "phases" {
                slot.append(&mut new);
            }
            slot.extend(merged);
        }
        slots.into_iter().flatten().chain(new).collect()
    }

    /// Both lists together. A name that `over` leaves out is dropped if `weakens` names it, or if
    /// `over` adds nothing to the parent's list and so can only have been written to drop it.
    fn names(&self, mut base: Vec<Node>, mut over: Vec<Node>) -> Vec<Node> {
        let names = |list: &[Node]| -> IndexSet<String> {
            list.iter().filter_map(Node::text).map(str::to_owned).collect()
        };
        let (had, stated) = (names(&base), names(&over));
        let only_omits = stated.is_subset(&had);
        base.retain(|item| {
            let Some(name) =
                item.text().filter(|name| !self.is_fragment && !stated.contains(*name))
            else {
                return true;
            };
            !(self.weakens.contains_key(name)
                || (only_omits && self.inherited.contains(&item.span.start)))
        });
        over.retain(|item| item.text().is_none_or(|name| !had.contains(name)));
        base.append(&mut over);
        base
    }
}
