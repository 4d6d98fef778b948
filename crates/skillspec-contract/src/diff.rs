//! What changed between two versions of a contract.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::decide::Decision;
use crate::losses::{self, Loss};
use crate::model::Spec;

/// Fields that are there for people, and steer or guard nothing.
const WORDING: [&str; 10] = [
    "quotes",
    "title",
    "description",
    "label",
    "reason",
    "purpose",
    "metadata",
    "review_required",
    "applies_when",
    "tests",
];

/// Lists whose order means nothing.
const SETS: [&str; 10] = [
    "before",
    "content",
    "watch",
    "forbid",
    "allow",
    "permission_required_for",
    "requires",
    "user_says_any",
    "keywords",
    "run",
];

/// The difference between two contracts, after composition.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diff {
    /// The safeguards that the new contract has lost.
    pub weakenings: Vec<Loss>,
    /// Sample inputs, from the tests and rules of both, that are now decided differently.
    pub decisions: Vec<Redecided>,
    /// The changes to fields that steer or guard.
    pub changes: Vec<Change>,
    /// The changes to wording, notes and tests.
    pub other_changes: Vec<Change>,
}

/// An input whose decision has changed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Redecided {
    /// The input.
    pub input: String,
    /// The changes to its route, forbids, allows, questions and closing work.
    pub changes: Vec<Change>,
}

/// One value that differs. For a list of names, `old` has those removed and `new` those added.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Change {
    /// The keys and ids that lead to it, joined with dots.
    pub path: String,
    /// What the old contract has; null if it is new.
    pub old: Value,
    /// What the new contract has; null if it is gone.
    pub new: Value,
}

/// Compares two contracts.
pub fn diff(old: &Spec, new: &Spec) -> Diff {
    let mut weakenings = losses::losses(old, new);
    weakenings.extend(losses::reroutes(old, new));
    let mut found = Changes::default();
    found.compare("", &old.to_json(), &new.to_json(), false);
    let inputs = if found.behaviour.is_empty() {
        IndexSet::new()
    } else {
        &losses::probes(old, new) | &losses::probes(new, old)
    };
    let mut decisions: Vec<Redecided> = Vec::new();
    for input in inputs {
        let mut of_input = Changes::default();
        of_input.compare("", &outcome(old.decide(&input)), &outcome(new.decide(&input)), false);
        let changes = of_input.behaviour;
        // One input is enough to show each change.
        if !changes.is_empty() && decisions.iter().all(|shown| shown.changes != changes) {
            decisions.push(Redecided { input, changes });
        }
    }
    Diff { weakenings, decisions, changes: found.behaviour, other_changes: found.wording }
}

fn outcome(decision: Decision) -> Value {
    serde_json::json!({
        "route": decision.route,
        "forbid": decision.forbid,
        "allow": decision.allow.keys().collect::<Vec<_>>(),
        "elicit": decision.elicit,
        "after_success": decision.after_success,
    })
}

#[derive(Default)]
struct Changes {
    behaviour: Vec<Change>,
    wording: Vec<Change>,
}

impl Changes {
    fn add(&mut self, path: &str, old: Value, new: Value, is_wording: bool) {
        let list = if is_wording { &mut self.wording } else { &mut self.behaviour };
        list.push(Change { path: path.to_owned(), old, new });
    }

    fn compare(&mut self, path: &str, old: &Value, new: &Value, is_wording: bool) {
        if old == new {
            return;
        }
        let is_whole_item = |value: &Value| value.get("id").or(value.get("name")).is_some();
        let appears =
            (old.is_null() && is_whole_item(new)) || (new.is_null() && is_whole_item(old));
        if let Some((before, after)) = parts(old).zip(parts(new)).filter(|_| !appears) {
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                let [old, new] =
                    [&before, &after].map(|parts| parts.get(key).copied().unwrap_or(&Value::Null));
                // An item whose id happens to be the name of a wording field must not count as wording.
                let is_field = path.is_empty() || old.is_string() || new.is_string();
                let is_wording = is_wording || (is_field && WORDING.contains(key));
                self.compare(format!("{path}.{key}").trim_start_matches('.'), old, new, is_wording);
            }
            let kept = |these: &IndexMap<&str, _>, those: &IndexMap<&str, _>| -> Value {
                these.keys().copied().filter(|key| those.contains_key(key)).collect()
            };
            if old.is_array() && kept(&before, &after) != kept(&after, &before) {
                self.add(
                    &format!("{path} (order)"),
                    kept(&before, &after),
                    kept(&after, &before),
                    is_wording,
                );
            }
            return;
        }
        match names(old).zip(names(new)) {
            Some((before, after)) if before == after => {
                let is_set = path.rsplit('.').next().is_some_and(|field| SETS.contains(&field));
                self.add(path, old.clone(), new.clone(), is_wording || is_set);
            }
            Some((before, after)) => {
                let [removed, added] = [&before - &after, &after - &before].map(|names| {
                    if names.is_empty() { Value::Null } else { names.into_iter().collect() }
                });
                self.add(path, removed, added, is_wording);
            }
            None => self.add(path, old.clone(), new.clone(), is_wording),
        }
    }
}

/// The fields of a map, or the items of a list that all have an id.
fn parts(value: &Value) -> Option<IndexMap<&str, &Value>> {
    match value {
        Value::Null => Some(IndexMap::new()),
        Value::Object(fields) if !fields.is_empty() => {
            Some(fields.iter().map(|(key, value)| (key.as_str(), value)).collect())
        }
        Value::Array(items) if !items.is_empty() => {
            let by_id = items
                .iter()
                .map(|item| Some((item.get("id").or(item.get("name"))?.as_str()?, item)));
            by_id.collect::<Option<IndexMap<_, _>>>().filter(|by_id| by_id.len() == items.len())
        }
        _ => None,
    }
}

fn names(value: &Value) -> Option<IndexSet<&str>> {
    if value.is_null() {
        Some(IndexSet::new())
    } else {
        value.as_array()?.iter().map(Value::as_str).collect()
    }
}
