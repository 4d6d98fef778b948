//! The contract's JSON Schema, for editors and other implementations.

use std::collections::VecDeque;
use std::sync::LazyLock;

use serde_json::Value;

use crate::model::Spec;
use crate::v2;

/// The JSON Schema of `skill.spec.yml`. It describes shape only: validation checks much more.
pub fn json_schema() -> Value {
    let mut schema = schemars::schema_for!(Spec).to_value();
    add_v2(&mut schema);
    schema["title"] = "skillspec contract".into();
    // A contract that is composed may state only what it changes, so it can lack required fields.
    let whole = take_required(&mut schema);
    let composed =
        serde_json::json!({ "anyOf": [{ "required": ["extends"] }, { "required": ["include"] }] });
    schema["required"] = serde_json::json!(["schema", "id"]);
    schema["if"] = composed;
    schema["else"] = whole.unwrap_or(Value::Bool(true));
    schema
}

/// Adds the fields and types of v2 to the model's schema.
fn add_v2(schema: &mut Value) {
    let added = schemars::schema_for!(v2::Additions).to_value();
    let copy_fields = |owner: &str, from: &Value, to: &mut Value| {
        for field in v2::added_to(owner) {
            to["properties"][field] = from["properties"][field].clone();
        }
    };
    copy_fields("Spec", &added, schema);
    for (name, definition) in added["$defs"].as_object().into_iter().flatten() {
        match &mut schema["$defs"][name] {
            new @ Value::Null => *new = definition.clone(),
            known => copy_fields(name, definition, known),
        }
    }
    let version = serde_json::json!({
        "description": "v1, plus parameters, built-in tools, and more to say about tools, requirements and phases.",
        "type": "string",
        "const": v2::VERSION,
    });
    if let Some(versions) = schema["$defs"]["Version"]["oneOf"].as_array_mut() {
        versions.insert(0, version);
    }
}

/// The fields that lead from the type `owner` to the nearest type below it that has `field`.
pub(crate) fn way_to(owner: &str, field: &str) -> Option<String> {
    static SCHEMA: LazyLock<Value> = LazyLock::new(json_schema);
    let mut open = VecDeque::from([(Vec::new(), SCHEMA["$defs"].get(owner).unwrap_or(&SCHEMA))]);
    // Only single maps are entered: there is no telling which item of a list was meant.
    while let Some((way, definition)) = open.pop_front() {
        if definition["properties"].get(field).is_some() {
            return Some(way.join(".")).filter(|way| !way.is_empty());
        }
        for (name, property) in definition["properties"].as_object().into_iter().flatten() {
            let reference = property["anyOf"].get(0).unwrap_or(property)["$ref"].as_str();
            let inner = reference.and_then(|path| SCHEMA.pointer(path.strip_prefix('#')?));
            // A handoff has a `forbid` too, but is rarely what was meant.
            let inner = inner.filter(|_| name != "handoff");
            open.extend(inner.map(|inner| ([way.as_slice(), &[name.as_str()]].concat(), inner)));
        }
    }
    None
}

/// Removes every `required` from `root` and its definitions, and returns a schema of those alone.
fn take_required(root: &mut Value) -> Option<Value> {
    let demands = demands(root, root);
    root.as_object_mut()?.shift_remove("required");
    for definition in root["$defs"].as_object_mut()?.values_mut() {
        definition.as_object_mut()?.shift_remove("required");
    }
    demands
}

/// What `schema` requires at any depth, with its references to `root` followed.
fn demands(schema: &Value, root: &Value) -> Option<Value> {
    if let Some(reference) = schema["$ref"].as_str() {
        return demands(root.pointer(reference.strip_prefix('#')?)?, root);
    }
    if let Some(optional) = schema["anyOf"].get(0) {
        return demands(optional, root);
    }
    let mut found = serde_json::Map::new();
    found.extend(schema.get("required").map(|required| ("required".to_owned(), required.clone())));
    for keyword in ["items", "additionalProperties"] {
        found.extend(
            schema.get(keyword).and_then(|inner| Some((keyword.to_owned(), demands(inner, root)?))),
        );
    }
    // A step is one of several maps, and so has the properties of all of them.
    let forms = schema["oneOf"].as_array().into_iter().flatten().chain([schema]);
    let properties = forms.filter_map(|form| form["properties"].as_object()).flatten();
    let properties: serde_json::Map<_, _> = properties
        .filter_map(|(name, inner)| Some((name.clone(), demands(inner, root)?)))
        .collect();
    if !properties.is_empty() {
        found.insert("properties".to_owned(), properties.into());
    }
    (!found.is_empty()).then(|| found.into())
}

#[test]
fn generated_contract_schema() {
    xtask::assert_generated("schema/skill.spec.schema.json", &format!("{:#}\n", json_schema()));
}
