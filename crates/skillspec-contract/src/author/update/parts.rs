//! The parts of a draft that come and go with the prose, and the hashes by which a record knows
//! them.
//!
//! A part is an item of a list, or an entry of `tools` or a section like it. Its path names it, with
//! an item's `id` in place of its position.

use rustc_hash::FxHashSet;
use serde_json::Value;
use skillspec_parser::files;

/// The sections whose entries are added whole or not at all.
const WHOLE: [&str; 5] = ["tools", "requirements", "quotes", "params", "dependencies"];
/// The sections that define the names of rules.
pub(super) const RULES: [&str; 2] = ["tools", "requirements"];
const DIGITS: usize = 8;

/// Where a value is in a contract.
#[derive(Clone, Default)]
pub(super) struct Path(pub(super) Vec<String>);

impl Path {
    pub(super) fn join(&self, step: &str) -> Self {
        Self(self.0.iter().cloned().chain([step.to_owned()]).collect())
    }

    /// Whether the entries of the map here are parts, and not fields.
    pub(super) fn has_whole_entries(&self) -> bool {
        matches!(&self.0[..], [section] if WHOLE.contains(&section.as_str()))
    }

    /// Whether the value here is copied from the prose or points into it. It changes with the prose
    /// for as long as nobody has edited it.
    pub(super) fn follows_prose(&self) -> bool {
        self.0 == ["description"] || self.0.last().is_some_and(|field| field == "read")
    }

    /// What tells `item` from the others of the list here.
    pub(super) fn identity(&self, item: &Value) -> String {
        let named = ["id", "name", "when"].iter().find_map(|field| item.get(field)?.as_str());
        match named.or(item.as_str()) {
            // A note is the same note after its lines have moved.
            Some(note) if self.0 == ["review_required"] => note.replace(char::is_numeric, ""),
            Some(name) => name.to_owned(),
            None => item.to_string(),
        }
    }

    pub(super) fn hash(&self) -> String {
        hash(&self.0.join("\n"))
    }

    pub(super) fn hash_with(&self, value: &Value) -> String {
        self.join(&value.to_string()).hash()
    }
}

pub(super) fn hash(text: &str) -> String {
    files::sha256(text.as_bytes())[..DIGITS].to_owned()
}

/// What a tool or a requirement does, whatever it is called. `None` if it only has a description.
pub(super) fn effect(rule: &Value) -> Option<String> {
    let mut fields = rule.as_object()?.clone();
    fields.shift_remove("description");
    fields.sort_keys();
    (!fields.is_empty()).then(|| Value::Object(fields).to_string())
}

/// The hashes of all that `draft` holds, as one word.
pub(in crate::author) fn hashes(draft: &Value) -> String {
    let mut found = Vec::new();
    collect(draft, &Path::default(), &mut found);
    let rules = RULES.iter().filter_map(|section| draft[section].as_object()).flatten();
    found.extend(rules.filter_map(|(_, rule)| Some(hash(&effect(rule)?))));
    let quotes = draft["quotes"].as_object().into_iter().flatten();
    found.extend(quotes.filter_map(|(_, quote)| quote["text"].as_str().map(hash)));
    found.sort();
    found.dedup();
    found.concat()
}

fn collect(value: &Value, path: &Path, found: &mut Vec<String>) {
    match value {
        _ if path.0 == ["metadata"] => {}
        _ if path.follows_prose() => found.push(path.hash_with(value)),
        Value::Object(map) if path.has_whole_entries() => {
            found.extend(map.keys().map(|name| path.join(name).hash()))
        }
        Value::Object(map) => {
            map.iter().for_each(|(key, inner)| collect(inner, &path.join(key), found))
        }
        Value::Array(items) => {
            for item in items {
                let path = path.join(&path.identity(item));
                found.push(path.hash());
                if item.is_object() {
                    collect(item, &path, found);
                }
            }
        }
        _ => {}
    }
}

/// The hashes of an earlier draft.
#[derive(Default)]
pub(super) struct Known<'a>(FxHashSet<&'a [u8]>);

impl<'a> Known<'a> {
    pub(super) fn new(hashes: &'a str) -> Self {
        Self(hashes.as_bytes().chunks(DIGITS).collect())
    }

    pub(super) fn has(&self, hash: &str) -> bool {
        self.0.contains(hash.as_bytes())
    }
}
