//! The files that a contract names, and the same contract after they have moved.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use skillspec_parser::yaml::{self, Node};
use skillspec_parser::{Source, Span};

use super::quote::flow_scalar;
use crate::compose::{PATH_FIELDS, is_external};
use crate::{Spec, v2};

/// A quote only cites its file. It follows a move, but does not make the file a part of the skill.
const QUOTED_FILE: &[&str] = &["quotes", "*", "file"];

/// Every path from the contract's folder, as it is written but without a `#` anchor.
pub fn named_files(spec: &Spec) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    each_path(&mut spec.to_json(), &mut |path, field| {
        found.extend((!is_external(path)).then(|| split(path, field).0.to_owned()));
    });
    found
}

/// Every path that the text of a contract gives for a file to read or to build on, whether or not
/// the contract is valid here.
#[doc(hidden)]
pub fn written_paths(text: &str) -> BTreeSet<String> {
    let mut contract = yaml::parse(text).map(|tree| tree.to_json()).unwrap_or_default();
    let mut found = BTreeSet::new();
    // A dependency's file is only tested for, and is often meant to lie elsewhere.
    let read = PATH_FIELDS.into_iter().filter(|fields| fields[0] != "dependencies");
    for fields in read.chain([&["extends"][..], &["include"]]) {
        let last = fields[fields.len() - 1];
        follow(&mut contract, fields, &mut |path| found.extend([split(path, last).0.to_owned()]));
    }
    found
}

/// New paths for some of a contract's [`named_files`].
#[derive(Debug, Clone, Default)]
pub struct Moves(pub BTreeMap<String, String>);

impl Moves {
    /// The model with the new paths.
    pub fn applied_to(&self, spec: &Spec) -> Spec {
        let mut json = serde_json::json!(spec);
        let mut shift = |path: &mut String, field: &str| {
            if let Some(moved) = self.moved(path, field) {
                *path = moved;
            }
        };
        each_path(&mut json, &mut shift);
        let quoted = [&["metadata", v2::VERSION], QUOTED_FILE].concat();
        follow(&mut json, &quoted, &mut |path| shift(path, "file"));
        serde_json::from_value(json).expect("only the text of paths has changed")
    }

    /// One contract file with the new paths, and its comments and layout as they were.
    pub fn applied_to_file(&self, source: &Source) -> Vec<u8> {
        let mut edits = Vec::new();
        if let Ok(tree) = yaml::parse(source.text()) {
            for fields in PATH_FIELDS.into_iter().chain([QUOTED_FILE]) {
                self.edit(&tree, fields, fields[fields.len() - 1], &mut edits);
            }
        }
        for (span, _) in &mut edits {
            // A block scalar's span takes in the line end that the next key needs.
            span.end = span.start + source.slice(*span).trim_end().len();
        }
        source.encode(&source.edited(&edits))
    }

    fn edit(&self, node: &Node, fields: &[&str], last: &str, edits: &mut Vec<(Span, String)>) {
        node.items().iter().for_each(|item| self.edit(item, fields, last, edits));
        if let [field, rest @ ..] = fields {
            let entries = node.entries().iter();
            let wanted = entries.filter(|(key, _)| *field == "*" || key.text() == Some(field));
            wanted.for_each(|(_, value)| self.edit(value, rest, last, edits));
        } else if let Some(moved) = node.text().and_then(|path| self.moved(path, last)) {
            edits.push((node.span, flow_scalar(&moved).into_owned()));
        }
    }

    fn moved(&self, path: &str, field: &str) -> Option<String> {
        let (file, anchor) = split(path, field);
        Some(format!("{}{anchor}", self.0.get(file)?))
    }
}

/// The file, and the anchor with its `#`. Only a `read` has anchors.
fn split<'a>(path: &'a str, field: &str) -> (&'a str, &'a str) {
    path.split_at(path.find('#').filter(|_| field == "read").unwrap_or(path.len()))
}

fn each_path(contract: &mut Value, visit: &mut dyn FnMut(&mut String, &str)) {
    for fields in PATH_FIELDS {
        follow(contract, fields, &mut |path| visit(path, fields[fields.len() - 1]));
    }
}

fn follow(value: &mut Value, fields: &[&str], visit: &mut dyn FnMut(&mut String)) {
    match (value, fields) {
        (Value::Array(items), _) => items.iter_mut().for_each(|v| follow(v, fields, visit)),
        (Value::Object(entries), [field, rest @ ..]) => entries
            .iter_mut()
            .filter(|(key, _)| *field == "*" || key == field)
            .for_each(|(_, value)| follow(value, rest, visit)),
        (Value::String(path), []) => visit(path),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_change_in_a_file() {
        let before = "entry:\r\n  read: 'a.md'  # a.md\r\ntools: { t: { read: [a.md] } }\r\n\
                      routes:\r\n  - read: [\"a.md#One, two\", b.md]\r\n";
        let after = "entry:\r\n  read: c.md  # a.md\r\ntools: { t: { read: [a.md] } }\r\n\
                     routes:\r\n  - read: [\"c.md#One, two\", b.md]\r\n";
        let moves = Moves([("a.md".to_owned(), "c.md".to_owned())].into());
        assert_eq!(moves.applied_to_file(&Source::decode(before.into())), after.as_bytes());
    }
}
