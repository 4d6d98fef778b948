//! The conformance suite is embedded in full, covers the format, and agrees with the JSON Schema.

use std::collections::BTreeSet;

use serde_json::Value;
use skillspec_contract::conformance::{self, Case};
use skillspec_contract::{Code, Contract, find_contracts, json_schema};
use skillspec_parser::{Source, yaml};

fn suite() -> Vec<Case> {
    conformance::embedded().unwrap()
}

fn as_json(text: &str) -> Option<Value> {
    Some(yaml::parse(Source::from_text(text).text()).ok()?.to_json())
}

#[test]
fn every_case_passes() {
    let mut failures = Vec::new();
    for case in suite() {
        let scratch = tempfile::tempdir().unwrap();
        let departures = case.run(&case.write(scratch.path()).unwrap());
        failures.extend(departures.iter().map(|departure| format!("{}: {departure}", case.name)));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_whole_folder_is_embedded_and_names_are_unique() {
    let names = |cases: Vec<Case>| cases.into_iter().map(|case| case.name).collect::<Vec<_>>();
    let embedded = names(suite());
    assert_eq!(embedded, names(conformance::read(&xtask::repo().join("conformance")).unwrap()));
    assert_eq!(embedded.iter().collect::<BTreeSet<_>>().len(), embedded.len());
    assert!(embedded.len() >= 120);
}

#[test]
fn every_code_has_a_case() {
    let raised: BTreeSet<_> =
        suite().into_iter().flat_map(|case| [case.error, case.warning]).flatten().collect();
    let untested = Code::ALL.iter().filter(|code| !raised.contains(code.as_str()));
    // A conflict takes two contracts, and a case has one.
    assert_eq!(untested.collect::<Vec<_>>(), [&Code::ContractConflict]);
}

/// Collects `TYPE.field` and `TYPE.value` for each part of `schema` that `value` uses.
fn note_uses(
    value: &Value,
    schema: &Value,
    owner: &str,
    root: &Value,
    used: &mut BTreeSet<String>,
) {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/")) {
        return note_uses(value, &root["$defs"][name], name, root, used);
    }
    for form in ["anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()).flatten() {
        note_uses(value, form, owner, root, used);
    }
    match value {
        Value::String(word) if schema["const"] == *word => {
            _ = used.insert(format!("{owner}.{word}"))
        }
        Value::Array(items) => {
            items.iter().for_each(|item| note_uses(item, &schema["items"], owner, root, used));
        }
        Value::Object(fields) => {
            for (name, inner) in fields.iter().filter(|(_, inner)| !inner.is_null()) {
                let field = schema["properties"].get(name);
                used.extend(field.map(|_| format!("{owner}.{name}")));
                note_uses(
                    inner,
                    field.unwrap_or(&schema["additionalProperties"]),
                    owner,
                    root,
                    used,
                );
            }
        }
        _ => {}
    }
}

#[test]
fn every_field_and_value_appears_in_a_valid_case() {
    let schema = json_schema();
    let mut used = BTreeSet::new();
    for case in suite().iter().filter(|case| case.error.is_none()) {
        note_uses(&as_json(&case.contract).unwrap(), &schema, "Contract", &schema, &mut used);
    }
    let all = crate::grammar::types(&schema).flat_map(|(owner, definition)| {
        crate::grammar::members(definition).map(move |(name, _)| format!("{owner}.{name}"))
    });
    assert_eq!(all.filter(|member| !used.contains(member)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_schema_and_the_model_agree_on_every_shape() {
    let schema = jsonschema::validator_for(&json_schema()).unwrap();
    let of_shape = [
        Code::UnsupportedSchema,
        Code::UnknownField,
        Code::MissingField,
        Code::WrongType,
        Code::UnknownValue,
    ];
    let mut disagreements = Vec::new();
    for case in suite().iter().filter(|case| !case.yaml_only) {
        let expected = match case.error.as_deref() {
            None => true,
            Some(error) if of_shape.iter().any(|code| code.as_str() == error) => false,
            Some(_) => continue,
        };
        if schema.is_valid(&as_json(&case.contract).unwrap()) != expected {
            disagreements.push(case.name.clone());
        }
    }
    assert_eq!(disagreements, [""; 0]);

    let fixtures = find_contracts(&xtask::repo().join("fixtures")).into_iter().flatten();
    let valid: Vec<_> = fixtures.filter(|file| Contract::load(file).is_ok()).collect();
    assert!(!valid.is_empty());
    for file in valid {
        let json = as_json(&std::fs::read_to_string(&file).unwrap());
        assert!(schema.is_valid(&json.unwrap()), "{}", file.display());
    }
}

#[test]
fn a_case_cannot_write_outside_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let text = "format: skillspec.conformance/v1\ncases: [{ name: a, contract: '', files: { ../../x: y } }]";
    xtask::write(&folder.path().join("cases.yml"), text);
    let case = conformance::read(folder.path()).unwrap().remove(0);
    let error = case.write(&folder.path().join("scratch")).unwrap_err();
    assert_eq!(error.to_string(), "cases/a: the file `../../x` is outside the case's folder");
    assert!(!folder.path().join("x").exists());
}
