//! Parts of the model as JSON with every field present, which is how v0 tools expect them.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// `value` as JSON, with `null`, `false`, `[]` or `{}` for each field that it leaves out.
pub fn in_full<T: Serialize + JsonSchema>(value: &T) -> Value {
    let schema = schemars::schema_for!(T).to_value();
    let mut json = serde_json::to_value(value).unwrap_or_default();
    fill(&mut json, &schema, &schema);
    crate::v2::restore_fields(&mut json);
    json
}

fn fill(value: &mut Value, schema: &Value, root: &Value) {
    let schema = resolved(schema.get("anyOf").map_or(schema, |forms| &forms[0]), root);
    match (value, schema["properties"].as_object()) {
        (Value::Array(items), _) => {
            items.iter_mut().for_each(|item| fill(item, &schema["items"], root))
        }
        (Value::Object(fields), Some(properties)) => {
            let complete = properties.iter().map(|(name, property)| {
                let mut field =
                    fields.get_mut(name).map_or_else(|| empty(name, property, root), Value::take);
                fill(&mut field, property, root);
                (name.clone(), field)
            });
            *fields = complete.collect::<Map<_, _>>();
        }
        (Value::Object(entries), None) => {
            entries
                .values_mut()
                .for_each(|entry| fill(entry, &schema["additionalProperties"], root));
        }
        _ => {}
    }
}

fn resolved<'a>(schema: &'a Value, root: &'a Value) -> &'a Value {
    schema["$ref"].as_str().and_then(|name| root.pointer(name.strip_prefix('#')?)).unwrap_or(schema)
}

fn empty(name: &str, property: &Value, root: &Value) -> Value {
    match resolved(property, root)["type"].as_str() {
        Some("array") => json!([]),
        Some("object") => json!({}),
        Some("boolean") => json!(false),
        // A `requires` may be written as null, but is never absent from the model.
        _ if name == "requires" => json!({}),
        _ => Value::Null,
    }
}
