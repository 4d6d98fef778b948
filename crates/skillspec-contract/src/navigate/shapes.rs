//! A part of a contract as JSON, in the shapes that readers of v0 reports expect.

use serde_json::{Value, json};

use super::{Target, View, items, keys, sections, with_id};

/// `whole` is the part and `full` the whole contract, both with every field present.
pub(super) fn shaped(full: &Value, target: &Target, whole: Value, view: View) -> Value {
    let section = sections().find(|(name, ..)| *name == target.kind);
    match (&target.id, section, view) {
        _ if !target.field_path.is_empty() => whole,
        (Some(id), _, View::Index) => json!({ "id": id, "fields": Value::from_iter(keys(&whole)) }),
        (Some(_), _, View::Summary) => summary(&target.kind, whole),
        (None, Some((name, ..)), View::Full) => full.get(name).cloned().unwrap_or(whole),
        (None, Some((name, kind, _)), _) => {
            let has_items =
                view == View::Summary && (name == "commands" || !full[name].is_object());
            let shown = items(full, name).into_iter().map(|(id, item)| {
                if has_items { summary(kind, with_id(&id, item)) } else { id.into() }
            });
            shown.collect()
        }
        _ => whole,
    }
}

/// An item with the extra keys that a summary of its kind has.
fn summary(kind: &str, mut item: Value) -> Value {
    match kind {
        "rule" => {
            item["fields"] = stated(&item).filter(|name| *name != "id").collect();
            item["forbids"] = item["forbid"].clone();
            item["allows"] = keys(&item["allow"]).collect();
        }
        "command" => item["parse_fields"] = keys(&item["parse"]).collect(),
        "test" => {
            let expect = item["expect"].clone();
            item["expect_fields"] = stated(&expect).collect();
            for (name, value) in expect.as_object().into_iter().flatten() {
                item[name] = value.clone();
            }
        }
        _ => {}
    }
    item
}

/// The fields of `item` that are not empty.
fn stated(item: &Value) -> impl Iterator<Item = &str> {
    let is_empty = |value: &Value| [Value::Null, json!([]), json!({})].contains(value);
    let fields = item.as_object().into_iter().flatten();
    fields.filter(move |(_, value)| !is_empty(value)).map(|(name, _)| name.as_str())
}
