//! Any part of a contract as a nested list. It goes by the model's JSON, so no field is left out.

use serde_json::Value;

use super::text::{code, code_block, inline, prefixed};

/// The fields that hold sentences. Other text is a name, a path or a command.
const PROSE: [&str; 17] = [
    "description",
    "label",
    "reason",
    "purpose",
    "question",
    "summary",
    "name",
    "note",
    "notes",
    "text",
    "prompt",
    "input",
    "if",
    "use_when",
    "load_when",
    "review_required",
    "applies_when",
];

/// A map from ids to items, each under its id.
pub(super) fn by_id(items: &Value) -> String {
    let entries = items.as_object().into_iter().flatten();
    entries.map(|(id, item)| entry(&code(id), "", item)).collect::<Vec<_>>().join("\n")
}

/// The content of the field `key`.
pub(super) fn list(key: &str, value: &Value) -> String {
    let lines: Vec<_> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| entry(&label(key), key, value)).collect()
        }
        Value::Array(items) => items.iter().zip(1..).map(|(v, n)| item(key, v, n)).collect(),
        scalar => vec![format!("- {}", text(key, scalar))],
    };
    lines.join("\n")
}

fn entry(label: &str, key: &str, value: &Value) -> String {
    let is_word = |item: &Value| item.as_str().is_some_and(|text| !text.contains([' ', '\n']));
    match value {
        Value::Array(items) if items.is_empty() => format!("- {label}: none"),
        Value::Array(items) if items.iter().all(is_word) => {
            let words: Vec<_> = items.iter().map(|item| text(key, item)).collect();
            format!("- {label}: {}", words.join(", "))
        }
        Value::Array(_) | Value::Object(_) => {
            format!("- {label}:\n{}", prefixed("  ", &list(key, value))).trim_end().to_owned()
        }
        Value::String(lines) if lines.trim().contains('\n') && !PROSE.contains(&key) => {
            format!("- {label}:\n{}", prefixed("  ", &code_block(lines)))
        }
        scalar => format!("- {label}: {}", text(key, scalar)),
    }
}

/// One item of a list. A map is numbered, and its first field heads the others.
fn item(key: &str, value: &Value, number: usize) -> String {
    if !value.is_object() && !value.is_array() {
        return format!("- {}", text(key, value));
    }
    let (marker, fields) = (format!("{number}. "), list(key, value));
    let fields = prefixed(&" ".repeat(marker.len()), &fields);
    marker + fields.trim_start().trim_start_matches("- ")
}

fn text(key: &str, scalar: &Value) -> String {
    match scalar {
        Value::String(text) if PROSE.contains(&key) => inline(text),
        Value::String(text) => code(text),
        Value::Bool(on) => if *on { "yes" } else { "no" }.to_owned(),
        other => other.to_string(),
    }
}

fn label(key: &str) -> String {
    inline(&key.replace('_', " "))
}
