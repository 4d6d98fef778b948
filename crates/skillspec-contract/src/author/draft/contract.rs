//! Writes a draft as a guard contract that is meant to be read and edited.

use std::fmt::Write as _;

use serde_json::{Value, json};
use skillspec_parser::text::join;

use super::{Action, Draft, PHASE, ROUTE, Rule};
use crate::author::quote::{flow_scalar, yaml_scalar};
use crate::v2;

/// A list that would be longer than this has one item on each line.
const MAX_FLOW: usize = 80;

impl Draft {
    /// The rules as a `skillspec/v2` contract with `entry.mode: guard`, with a test for each.
    pub fn guard_contract(&self, id: &str, title: &str, description: &str) -> String {
        let fragments: Vec<_> = self.rules.iter().map(Rule::fragment).collect();
        let gathered = |key: &str| -> Value {
            let maps = fragments.iter().filter_map(|parts| parts[key].as_object());
            Value::Object(maps.flatten().map(|(name, it)| (name.clone(), it.clone())).collect())
        };
        let names = |is_kind: fn(&Action) -> bool| -> Value {
            self.rules.iter().filter(|rule| is_kind(&rule.action)).map(|it| &*it.name).collect()
        };
        let boundary = json!({
            "forbid": names(|action| matches!(action, Action::Deny(_))),
            "permission_required_for": names(|action| matches!(action, Action::Ask(_))),
        });
        let phase = json!({
            "id": PHASE,
            "description": "Do the task within the rules.",
            "requires": names(|action| matches!(action, Action::Check(_))),
        });
        let route =
            json!({ "id": ROUTE, "label": "Any task", "execution_plan": { "phases": [phase] } });
        let tests: Vec<_> = fragments.iter().map(|parts| &parts["tests"][0]).collect();
        let sections = [
            json!({ "schema": v2::VERSION, "id": id, "title": title, "description": description }),
            json!({ "entry": { "mode": "guard", "tool_boundary": boundary } }),
            json!({ "tools": gathered("tools") }),
            json!({ "requirements": gathered("requirements") }),
            json!({ "quotes": gathered("quotes") }),
            json!({ "routes": [route] }),
            json!({ "tests": tests }),
        ];
        let written = sections.iter().map(block_yaml).filter(|text| !text.is_empty());
        join(written, "\n")
    }
}

/// A map as YAML in block style, with short lists of text on one line. Empty parts are left out.
pub fn block_yaml(map: &Value) -> String {
    let mut out = String::new();
    for (key, value) in map.as_object().into_iter().flatten() {
        let key = yaml_scalar(key);
        let below = match value {
            Value::Object(_) => block_yaml(value),
            Value::Array(items) => match flow(items) {
                Some(list) => {
                    let _ = writeln!(out, "{key}: {list}");
                    continue;
                }
                None => items.iter().map(item).collect(),
            },
            scalar => {
                let _ = writeln!(out, "{key}: {}", text_of(scalar));
                continue;
            }
        };
        if !below.is_empty() {
            let _ = writeln!(out, "{key}:");
            below.lines().for_each(|line| out.extend(["  ", line, "\n"]));
        }
    }
    out
}

fn flow(items: &[Value]) -> Option<String> {
    let texts: Option<Vec<_>> = items.iter().map(|it| it.as_str().map(flow_scalar)).collect();
    let list = format!("[{}]", join(texts?, ", "));
    (!items.is_empty() && list.len() <= MAX_FLOW).then_some(list)
}

fn item(value: &Value) -> String {
    let text = if value.is_object() { block_yaml(value) } else { text_of(value) };
    format!("- {}\n", text.trim_end().replace('\n', "\n  "))
}

fn text_of(scalar: &Value) -> String {
    scalar.as_str().map_or_else(|| scalar.to_string(), |text| yaml_scalar(text).into_owned())
}
