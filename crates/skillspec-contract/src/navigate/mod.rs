//! Reads one part of a contract by its handle: `routes`, `rule:ID` or `command:ID.requires`.

mod refs;
mod shapes;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use skillspec_parser::nearest;

use crate::full_json::in_full;
use crate::model::Spec;
pub use refs::{Edge, References, references};

/// Each section that has items: its name, what one item is called, and what the items are for.
const SECTIONS: [(&str, &str, &str); 17] = [
    ("routes", "route", "ways to do the task"),
    ("rules", "rule", "steering by the input's words"),
    ("phases", "phase", "steps of the routes"),
    ("tools", "tool", "names bound to real calls"),
    ("requirements", "requirement", "what phases must prove"),
    ("states", "state", "the state machine"),
    ("elicitations", "elicitation", "questions for the user"),
    ("dependencies", "dependency", "what the machine must have"),
    ("imports", "import", "instructions to load"),
    ("resources", "resource", "supporting files"),
    ("code", "code", "code blocks and scripts"),
    ("artifacts", "artifact", "what the work produces"),
    ("commands", "command", "command templates"),
    ("recipes", "recipe", "procedures"),
    ("closures", "closure", "closing work"),
    ("snippets", "snippet", "fixed texts"),
    ("tests", "test", "scenarios"),
];

fn sections() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> + Clone {
    SECTIONS.into_iter()
}

/// A name from the command line that the contract does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the contract has no {kind} `{name}`")]
pub struct UnknownName {
    /// What was looked for, such as `route`.
    pub kind: &'static str,
    /// The name as given.
    pub name: String,
    /// The name that was probably meant.
    pub nearest: Option<String>,
    /// The names of that kind.
    pub known: Vec<String>,
}

impl UnknownName {
    pub(crate) fn new<'a>(
        kind: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let nearest = nearest(name, known.clone()).map(str::to_owned);
        Self { kind, name: name.to_owned(), nearest, known: known.map(str::to_owned).collect() }
    }
}

/// How much of a part to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// Only ids and the names of fields.
    Index,
    /// The fields that the contract states.
    Summary,
    /// Every field, empty ones included.
    Full,
}

/// What a handle names.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Target {
    /// A section or top-level field, or the kind of an item.
    pub kind: String,
    /// The item's id.
    pub id: Option<String>,
    /// The fields and list positions below it.
    pub field_path: Vec<String>,
}

/// One section of a contract, in brief.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Section {
    /// The section's handle.
    pub name: &'static str,
    /// What its items are for.
    pub role: &'static str,
    /// How many items it has.
    pub count: usize,
    /// Their ids.
    pub ids: Vec<String>,
    /// The items themselves, except in the index view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<Value>>,
}

/// Every section of `spec` that can have items.
pub fn overview(spec: &Spec, view: View) -> Vec<Section> {
    let json = if view == View::Full { in_full(spec) } else { spec.to_json() };
    let all = sections().map(|(name, _, role)| {
        let (ids, items): (Vec<_>, Vec<_>) = items(&json, name)
            .into_iter()
            .map(|(id, item)| (id.clone(), with_id(&id, item)))
            .unzip();
        Section {
            name,
            role,
            count: ids.len(),
            ids,
            items: Some(items).filter(|_| view != View::Index),
        }
    });
    all.collect()
}

/// One part of a contract.
#[derive(Clone, Debug)]
pub struct Part {
    /// What the handle names.
    pub target: Target,
    /// The part for programs, which can count on its keys.
    pub value: Value,
    /// The part for people: without its empty fields, except in the full view.
    pub brief: Value,
}

/// The part of `spec` that `handle` names.
pub fn query(spec: &Spec, handle: &str, view: View) -> Result<Part, UnknownName> {
    let full = in_full(spec);
    let (target, whole) = select(&full, handle)?;
    let brief = spec.to_json();
    let stated = select(&brief, handle).map_or(whole.clone(), |(_, value)| value);
    let value = shapes::shaped(&full, &target, whole.clone(), view);
    let brief = match (view, &target.id, &stated) {
        (View::Full, ..) => whole,
        _ if !target.field_path.is_empty() => stated,
        (View::Index, Some(id), Value::Object(fields)) => {
            json!({ "id": id, "fields": fields.keys().collect::<Vec<_>>() })
        }
        (View::Index, None, _) if sections().any(|(name, ..)| name == target.kind) => {
            items(&brief, &target.kind).into_iter().map(|(id, _)| id).collect()
        }
        _ => stated,
    };
    Ok(Part { target, value, brief })
}

fn select(json: &Value, handle: &str) -> Result<(Target, Value), UnknownName> {
    let (kind, id, path, value) = match handle.split_once(':') {
        Some((kind, rest)) => {
            let (section, kind, _) =
                sections().find(|(_, item, _)| *item == kind).ok_or_else(|| {
                    UnknownName::new("kind of item", kind, sections().map(|(_, item, _)| item))
                })?;
            let (id, path, item) = item(&items(json, section), kind, rest)?;
            (kind, Some(id.clone()), path, with_id(&id, item))
        }
        None => {
            let (name, path) = handle.split_once('.').unwrap_or((handle, ""));
            (name, None, path, top_level(json, name)?)
        }
    };
    let field_path: Vec<_> =
        path.split('.').filter(|step| !step.is_empty()).map(str::to_owned).collect();
    let value = field_path.iter().try_fold(&value, |value, step| field(value, step))?.clone();
    Ok((Target { kind: kind.to_owned(), id, field_path }, value))
}

fn top_level(json: &Value, name: &str) -> Result<Value, UnknownName> {
    if sections().any(|(section, ..)| section == name) {
        return Ok(items(json, name).into_iter().map(|(id, item)| with_id(&id, item)).collect());
    }

    json.get(name).cloned().ok_or_else(|| UnknownName::new("section", name, keys(json)))
}

/// Splits `rest` into an id and a path. Ids may hold dots, so the longest that fits is taken. A
/// phase's id is `ROUTE/PHASE`, or its own alone, which names the first such phase.
fn item<'a, 'h>(
    items: &[(String, &'a Value)],
    kind: &'static str,
    rest: &'h str,
) -> Result<(String, &'h str, &'a Value), UnknownName> {
    let ends = [rest.len()].into_iter().chain(rest.rmatch_indices('.').map(|(at, _)| at));
    let mut splits = ends.map(|end| rest.split_at(end));
    let found = splits.find_map(|(name, path)| {
        let is_named =
            |(id, item): &&(String, &Value)| id == name || (kind == "phase" && item["id"] == name);
        items.iter().find(is_named).map(|(id, item)| (id.clone(), path, *item))
    });
    found.ok_or_else(|| UnknownName::new(kind, rest, items.iter().map(|(id, _)| id.as_str())))
}

fn field<'a>(value: &'a Value, step: &str) -> Result<&'a Value, UnknownName> {
    let items = value.as_array().map_or(&[][..], Vec::as_slice);
    let listed = || {
        items
            .iter()
            .find(|item| item["id"] == step)
            .or_else(|| items.get(step.parse::<usize>().ok()?))
    };
    value.get(step).or_else(listed).ok_or_else(|| {
        let ids = items.iter().filter_map(|item| item["id"].as_str());
        UnknownName::new("field", step, keys(value).chain(ids))
    })
}

/// The items of a section, each with its id.
fn items<'a>(json: &'a Value, section: &str) -> Vec<(String, &'a Value)> {
    let listed = |list: &'a Value| {
        let id = |item: &Value| {
            item.get("id").unwrap_or(&item["name"]).as_str().unwrap_or_default().to_owned()
        };
        list.as_array().into_iter().flatten().map(move |item| (id(item), item))
    };
    match &json[section] {
        _ if section == "phases" => listed(&json["routes"])
            .flat_map(|(route, item)| {
                listed(&item["execution_plan"]["phases"])
                    .map(move |(id, phase)| (format!("{route}/{id}"), phase))
            })
            .collect(),
        Value::Object(entries) => entries.iter().map(|(id, item)| (id.clone(), item)).collect(),
        list => listed(list).collect(),
    }
}

/// An item of a map, made to carry its key as the items of a list do.
fn with_id(id: &str, item: &Value) -> Value {
    match item.as_object() {
        Some(fields) if item.get("id").is_none() && item["name"] != id => {
            [("id".to_owned(), id.into())].into_iter().chain(fields.clone()).collect()
        }
        _ => item.clone(),
    }
}

/// The keys of a map, and none for any other value.
fn keys(map: &Value) -> impl Iterator<Item = &str> + Clone {
    map.as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str))
}
