//! One rule of a model's answer, read from its JSON.

use serde_json::Value;
use skillspec_parser::text::{one_line, truncate};

use super::example::Example;
use crate::Tool;
use crate::author::draft::{Action, Calls, Check};
use crate::v2::std_tools;

const PATTERNS: [&str; 5] = ["run", "read", "write", "fetch", "call"];
const OF_ANY_RULE: [&str; 8] =
    ["name", "quote", "file", "line", "action", "instead", "stop", "pass"];
const OF_A_TOOL: [&str; 4] = ["tool", "content", "except", "direct"];
const OF_A_CHECK: [&str; 3] = ["check", "before", "watch"];
/// Fields in which models explain themselves. Any other might be a condition that no hook would keep.
const REMARKS: [&str; 9] =
    ["id", "reason", "why", "rationale", "description", "summary", "note", "notes", "comment"];
const MAX_NAME: usize = 48;
const MAX_INSTEAD: usize = 200;

pub(super) struct Proposed {
    /// A `std.*` name, or an id that may be taken.
    pub(super) name: String,
    pub(super) action: Action,
    pub(super) instead: Option<String>,
    pub(super) stop: Vec<Example>,
    pub(super) pass: Vec<Example>,
}

impl Proposed {
    /// The error is the reason to refuse it.
    pub(super) fn read(rule: &Value) -> Result<Self, String> {
        let word = rule["action"].as_str().unwrap_or_default().trim().to_lowercase();
        let (action, fields) = match &*word {
            "deny" => (Action::Deny(calls(rule)?), [&PATTERNS[..], &OF_A_TOOL].concat()),
            "ask" => (Action::Ask(calls(rule)?), [&PATTERNS[..], &OF_A_TOOL].concat()),
            "check" => (Action::Check(check(rule)?), OF_A_CHECK.to_vec()),
            _ => return Err("its `action` is none of `deny`, `ask` and `check`".to_owned()),
        };
        only_fields(rule, &[&fields[..], &OF_ANY_RULE, &REMARKS].concat())?;
        let name = match (&texts(rule, "tool")?[..], &action) {
            ([], Action::Deny(calls) | Action::Ask(calls)) if *calls == Calls::default() => {
                return Err("it has no `tool` and no pattern".to_owned());
            }
            ([], _) => identifier(rule["name"].as_str().or(rule["id"].as_str()).unwrap_or(&word)),
            ([tool], _) if !std_tools::names().any(|name| name == tool) => {
                return Err(format!("there is no built-in tool `{tool}`"));
            }
            ([tool], Action::Deny(calls) | Action::Ask(calls)) if *calls == Calls::default() => {
                tool.clone()
            }
            _ => return Err("a `tool` stands alone, without patterns or a second one".to_owned()),
        };
        let instead =
            rule["instead"].as_str().map(|text| truncate(&one_line(text), MAX_INSTEAD, "…"));
        let instead = instead.filter(|text| !text.is_empty());
        Ok(Self {
            name,
            action,
            instead,
            stop: examples(rule, "stop")?,
            pass: examples(rule, "pass")?,
        })
    }
}

fn calls(rule: &Value) -> Result<Calls, String> {
    let except = &rule["except"];
    if !(except.is_object() || is_unset(except)) {
        return Err("its `except` is not a map of patterns".to_owned());
    }
    only_fields(except, &PATTERNS)?;
    // In JSON, a `\b` with one backslash is a backspace.
    let content = texts(rule, "content")?.iter().map(|it| it.replace('\u{8}', r"\b")).collect();
    Ok(Calls { tool: tool(rule)?, content, except: tool(except)?, direct: rule["direct"] == true })
}

fn tool(map: &Value) -> Result<Tool, String> {
    let [run, read, write, fetch, call] = PATTERNS.map(|field| texts(map, field));
    Ok(Tool {
        description: None,
        run: run?,
        read: read?,
        write: write?,
        fetch: fetch?,
        call: call?,
    })
}

fn check(rule: &Value) -> Result<Check, String> {
    let [command] =
        texts(rule, "check")?.try_into().map_err(|_| "its `check` is not one command")?;
    Ok(Check { command, before: texts(rule, "before")?, watch: texts(rule, "watch")? })
}

fn examples(rule: &Value, field: &str) -> Result<Vec<Example>, String> {
    let all: Option<_> = items(&rule[field]).iter().map(Example::from_json).collect();
    all.ok_or_else(|| format!("an example under `{field}` is no shell line and no other call"))
}

fn texts(map: &Value, field: &str) -> Result<Vec<String>, String> {
    let all: Option<_> =
        items(&map[field]).iter().map(|it| Some(it.as_str()?.to_owned())).collect();
    all.ok_or_else(|| format!("its `{field}` is not a list of texts"))
}

/// A list's items. A single value stands for a list of one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        _ if is_unset(value) => &[],
        one => std::slice::from_ref(one),
    }
}

/// Models often fill in every field that they were shown.
fn is_unset(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        other => other.is_null() || *other == false || *other == "",
    }
}

fn only_fields(map: &Value, known: &[&str]) -> Result<(), String> {
    let mut set = map.as_object().into_iter().flatten().filter(|(_, value)| !is_unset(value));
    match set.find(|(field, _)| !known.contains(&field.as_str())) {
        Some((field, _)) => Err(format!("`{field}` is not a field of such a rule")),
        None => Ok(()),
    }
}

fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let id = truncate(&words.collect::<Vec<_>>().join("_").to_lowercase(), MAX_NAME, "");
    if id.starts_with(char::is_alphabetic) { id } else { format!("rule{id}") }
}
