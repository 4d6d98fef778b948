//! The reference grammar, written from the JSON Schema and the list of codes.

use std::fmt::Write;

use serde_json::Value;
use skillspec_contract::{Code, json_schema, keyword};

const INTRODUCTION: &str = "\
# Contract grammar

Every field of `skill.spec.yml`, and every code that `skillspec validate` reports. Start with the
[worked example](contract-example.md); the [reference](contracts.md) says how the fields work together.
`cargo xtask generate` writes this page and [the JSON Schema](../../schema/skill.spec.schema.json)
from the model.

A field in **bold** is required, unless a parent or fragment supplies it. A field marked (v1) or (v2)
needs that version of `schema`, or a later one. An absent list or map is empty, and an absent boolean is
false. A map's keys are names that you choose.
";

/// The contract and each type below it, in order of first use.
pub(crate) fn types(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let mut found = vec![("Contract", schema)];
    let mut next = 0;
    while let Some(&(_, definition)) = found.get(next) {
        next += 1;
        let named = members(definition).filter_map(|(_, member)| reference(member));
        for name in named {
            if found.iter().all(|(known, _)| *known != name) {
                found.push((name, &schema["$defs"][name]));
            }
        }
    }
    found.into_iter()
}

/// A type's fields, or the words that it allows.
pub(crate) fn members(definition: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let forms = definition["oneOf"].as_array().into_iter().flatten();
    let words = forms.clone().filter_map(|form| Some((form["const"].as_str()?, form)));
    let fields = forms.chain([definition]).filter_map(|form| form["properties"].as_object());
    words.chain(fields.flatten().map(|(name, field)| (name.as_str(), field)))
}

fn reference(schema: &Value) -> Option<&str> {
    let inner = [schema.get("items"), schema.get("additionalProperties"), schema["anyOf"].get(0)];
    let own = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/"));
    own.or_else(|| inner.into_iter().flatten().find_map(reference))
}

fn type_name(schema: &Value) -> String {
    if let Some(optional) = schema["anyOf"].get(0) {
        return type_name(optional);
    }
    if let (true, Some(name)) = (schema["$ref"].is_string(), reference(schema)) {
        return format!("[{name}](#{})", name.to_lowercase());
    }
    match (schema["type"].as_str().or(schema["type"][0].as_str()), schema.get("items")) {
        (Some("string"), Some(_)) => "text, or a list of text".to_owned(),
        (Some("string"), None) => "text".to_owned(),
        (Some("array"), _) => format!("list of {}", type_name(&schema["items"])),
        (Some("object"), _) => format!("map of {}", type_name(&schema["additionalProperties"])),
        (other, _) => other.unwrap_or("anything").to_owned(),
    }
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().expect("every part of the model is described").replace('\n', " ")
}

/// The schema states what is required apart from the types, since composed contracts are exempt.
fn required<'a>(
    demands: &'a Value,
    of: &'a Value,
    owner: &'a str,
    root: &'a Value,
) -> Vec<(&'a str, &'a str)> {
    let demands = [demands.get("items"), demands.get("additionalProperties")]
        .into_iter()
        .flatten()
        .next()
        .unwrap_or(demands);
    let names = demands["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut found: Vec<_> = names.map(|name| (owner, name)).collect();
    for (field, member) in members(of) {
        if let (Some(inner), Some(name)) = (demands["properties"].get(field), reference(member)) {
            found.extend(required(inner, &root["$defs"][name], name, root));
        }
    }
    found
}

#[test]
fn generated_contract_grammar() {
    let schema = json_schema();
    let required = required(&schema["else"], &schema, "Contract", &schema);
    let mut page = INTRODUCTION.to_owned();
    for (owner, definition) in types(&schema) {
        let is_word = definition["oneOf"][0]["const"].is_string();
        let head = if is_word {
            "| value | meaning |\n|---|---|"
        } else {
            "| field | type | meaning |\n|---|---|---|"
        };
        writeln!(page, "\n## {owner}\n\n{}\n\n{head}", description(definition)).unwrap();
        for (index, (name, member)) in members(definition).enumerate() {
            let bold = if required.contains(&(owner, name)) { "**" } else { "" };
            let kind = if is_word { String::new() } else { format!(" {} |", type_name(member)) };
            let meaning = description(definition["oneOf"].get(index).unwrap_or(member));
            writeln!(page, "| {bold}`{name}`{bold} |{kind} {meaning} |").unwrap();
        }
    }
    page += "\n## Codes\n\n| code | severity | meaning |\n|---|---|---|\n";
    for code in Code::ALL {
        writeln!(page, "| `{code}` | {} | {} |", keyword(&code.severity()), code.summary())
            .unwrap();
    }
    xtask::assert_generated("docs/reference/contract-grammar.md", &page);
}
