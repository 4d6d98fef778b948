//! Edits to one file's YAML tree that make it ready to merge.

use std::path::Path;

use rustc_hash::FxHashSet;
use skillspec_parser::files;
use skillspec_parser::yaml::{Node, Style, Value};

use crate::cursor::spelling;
use crate::diagnostic::Code;
use crate::faults::Faults;

/// The fields that hold paths from the file's folder. `*` is any key; lists are passed through.
pub(crate) const PATH_FIELDS: [&[&str]; 8] = [
    &["imports", "*", "path"],
    &["resources", "*", "path"],
    &["code", "*", "source", "file"],
    &["dependencies", "*", "path"],
    &["dependencies", "*", "check", "path"],
    &["entry", "read"],
    &["routes", "read"],
    &["routes", "execution_plan", "phases", "read"],
];

/// Shifts every span to the file's range, and reports and removes keys that cannot be used.
pub(super) fn tidy(node: &mut Node, start: usize, faults: &mut Faults) {
    node.span = node.span.shifted(start);
    match &mut node.value {
        Value::Scalar(..) => {}
        Value::List(items) => items.iter_mut().for_each(|item| tidy(item, start, faults)),
        Value::Map(entries) => {
            for (key, value) in entries.iter_mut() {
                key.span = key.span.shifted(start);
                tidy(value, start, faults);
            }
            let mut unusable = unusable_keys(entries, faults).into_iter().peekable();
            let mut index = 0..;
            entries.retain(|_| index.next().and_then(|at| unusable.next_if_eq(&at)).is_none());
        }
    }
}

/// The positions of keys that repeat an earlier one or are not text.
fn unusable_keys(entries: &[(Node, Node)], faults: &mut Faults) -> Vec<usize> {
    // Most maps are a handful of fields, for which a scan is cheaper than a set.
    const SMALL: usize = 12;
    let mut seen = FxHashSet::default();
    let mut unusable = Vec::new();
    for (index, (key, _)) in entries.iter().enumerate() {
        let mut is_repeat = |name| match entries.len() {
            ..SMALL => entries[..index].iter().any(|(earlier, _)| spelling(earlier) == Some(name)),
            _ => !seen.insert(name),
        };
        match spelling(key) {
            Some(name) if is_repeat(name) => {
                let message = format!("the key `{name}` is given twice");
                faults.add(Code::DuplicateKey, key.span, message, "remove or rename one of them");
            }
            Some(_) => continue,
            None => {
                let help = "put text that starts with `{` or `[` in quotes";
                faults.add(Code::WrongType, key.span, "a key must be text", help);
            }
        }
        unusable.push(index);
    }
    unusable
}

/// Moves the entries with these keys out of the map `node`, into a map of their own.
pub(super) fn take(node: &mut Node, keys: &[&str]) -> Node {
    let taken = match &mut node.value {
        Value::Map(entries) => entries
            .extract_if(.., |(key, _)| key.text().is_some_and(|key| keys.contains(&key)))
            .collect(),
        _ => Vec::new(),
    };
    Node { span: skillspec_parser::Span::at(node.span.start), value: Value::Map(taken) }
}

/// Adds entries to the map `node`.
pub(super) fn fill(node: &mut Node, added: &[(&str, &str)]) {
    let span = node.span;
    let scalar = |text: &str| Node { span, value: Value::Scalar(text.to_owned(), Style::Quoted) };
    if let Value::Map(entries) = &mut node.value {
        entries.extend(added.iter().map(|(key, value)| (scalar(key), scalar(value))));
    }
}

/// Makes the file's paths relative to the root contract's folder. `folder` is the file's own
/// folder, relative to that one.
pub(super) fn rebase(tree: &mut Node, folder: &Path) {
    if !folder.as_os_str().is_empty() {
        PATH_FIELDS.iter().for_each(|fields| rebase_at(tree, fields, folder));
    }
}

fn rebase_at(node: &mut Node, fields: &[&str], folder: &Path) {
    let is_relative = node.text().is_some_and(|path| !path.trim().is_empty() && !is_external(path));
    match (&mut node.value, fields) {
        (Value::List(items), _) => {
            items.iter_mut().for_each(|item| rebase_at(item, fields, folder))
        }
        (Value::Map(entries), [field, rest @ ..]) => entries
            .iter_mut()
            .filter(|(key, _)| *field == "*" || key.text() == Some(field))
            .for_each(|(_, value)| rebase_at(value, rest, folder)),
        (Value::Scalar(path, _), []) if is_relative => {
            *path = format!("{}/{path}", files::slashed(folder))
        }
        _ => {}
    }
}

/// Whether `path` is absolute, starts at the home folder, or is a URL.
pub(crate) fn is_external(path: &str) -> bool {
    Path::new(path).has_root() || path.starts_with("~/") || path.contains("://")
}
