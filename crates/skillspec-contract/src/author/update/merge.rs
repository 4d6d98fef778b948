//! Adds to a contract's text the parts of a draft that it lacks and never had.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use skillspec_parser::yaml::{self, Node};

use super::edit::{Addition, Editor, is_null};
use super::parts::{Known, Path};

pub(super) struct Merge<'a> {
    pub(super) editor: Editor<'a>,
    pub(super) known: &'a Known<'a>,
}

impl Merge<'_> {
    /// Merges `draft` into `current`. Both are the value at `path`.
    pub(super) fn node(&mut self, current: &Node, draft: &Value, path: &Path) {
        if current.to_json() == *draft {
            return;
        }
        let (edits, alias) = (self.editor.edits.len(), self.editor.alias);
        match (&current.value, draft) {
            (yaml::Value::Map(_), Value::Object(draft)) => self.map(current, draft, path),
            (yaml::Value::List(_), Value::Array(draft)) => self.list(current, draft, path),
            _ => {}
        }
        // An edit below an alias would land in its anchor.
        if self.editor.edits.len() > edits && alias.is_none() {
            self.editor.is_alias(current);
        }
    }

    fn map(&mut self, current: &Node, draft: &Map<String, Value>, path: &Path) {
        let entries = current.entries();
        let positions: FxHashMap<_, _> =
            entries.iter().enumerate().map(|(index, (key, _))| (key.text(), index)).collect();
        let (mut after, mut additions) = (entries.len().checked_sub(1), Vec::new());
        for (key, value) in draft {
            let inner = path.join(key);
            if inner.0 == ["metadata"] {
                continue;
            }
            let Some(&index) = positions.get(&Some(key.as_str())) else {
                let new = match path.has_whole_entries() {
                    true => self.is_new(&inner).then(|| value.clone()),
                    false => self.new_parts(value, &inner),
                };
                additions.extend(new.map(|value| Addition {
                    after,
                    key: Some(key.clone()),
                    value,
                }));
                continue;
            };
            after = Some(index);
            let (name, old) = &entries[index];
            if path.has_whole_entries() {
                continue;
            } else if inner.follows_prose() {
                let old_value = old.to_json();
                if old_value != *value && self.known.has(&inner.hash_with(&old_value)) {
                    self.editor.replace(current, name, old, value);
                }
            } else if !is_null(old) {
                self.node(old, value, &inner);
            } else if let Some(new) = self.new_parts(value, &inner) {
                self.editor.replace(current, name, old, &new);
            }
        }
        self.editor.add(current, additions);
    }

    fn list(&mut self, current: &Node, draft: &[Value], path: &Path) {
        let items = current.items().iter().enumerate();
        let positions: FxHashMap<_, _> =
            items.map(|(index, item)| (path.identity(&item.to_json()), index)).collect();
        // Only the order of phases has a meaning that a new first item must keep.
        let is_ordered = path.0.last().is_some_and(|field| field.ends_with("phases"));
        let mut after = current.items().len().checked_sub(1).filter(|_| !is_ordered);
        let mut additions = Vec::new();
        for item in draft {
            let identity = path.identity(item);
            let inner = path.join(&identity);
            if let Some(&index) = positions.get(&identity) {
                after = Some(index);
                self.node(&current.items()[index], item, &inner);
            } else if self.is_new(&inner) {
                additions.push(Addition { after, key: None, value: item.clone() });
            }
        }
        self.editor.add(current, additions);
    }

    fn is_new(&self, path: &Path) -> bool {
        !self.known.has(&path.hash())
    }

    /// `value`, which the contract lacks, without the parts that were deleted by hand. `None` if no
    /// part is left.
    fn new_parts(&self, value: &Value, path: &Path) -> Option<Value> {
        match value {
            _ if path.follows_prose() => None,
            Value::Array(items) => {
                let new = items.iter().filter(|item| self.is_new(&path.join(&path.identity(item))));
                Some(new.cloned().collect::<Vec<_>>())
                    .filter(|new| !new.is_empty())
                    .map(Value::from)
            }
            Value::Object(map) => {
                let (mut kept, mut has_new) = (Map::new(), false);
                for (key, value) in map {
                    let inner = path.join(key);
                    let new = match path.has_whole_entries() {
                        true => self.is_new(&inner).then(|| value.clone()),
                        false => self.new_parts(value, &inner),
                    };
                    has_new |= new.is_some();
                    let is_field =
                        !(value.is_object() || value.is_array() || path.has_whole_entries());
                    let new = new.or_else(|| is_field.then(|| value.clone()));
                    kept.extend(new.map(|value| (key.clone(), value)));
                }
                has_new.then_some(Value::Object(kept))
            }
            _ => None,
        }
    }
}
