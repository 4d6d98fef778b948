//! Which items an item names, and which name it.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Target, UnknownName, items, sections, select};
use crate::full_json::in_full;
use crate::model::Spec;

/// The references from and to one item.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct References {
    /// The item.
    pub target: Target,
    /// What it names, by its own fields.
    pub outgoing: Vec<Edge>,
    /// What names it, by their fields.
    pub incoming: Vec<Edge>,
}

/// The items of one kind at the other end of one field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Edge {
    /// The field that holds the names, such as `requires.dependencies`.
    pub field: String,
    /// The kind of the items, as a handle spells it.
    pub kind: String,
    /// Their ids.
    pub ids: Vec<String>,
}

/// A field, and the kind and id of an item at its other end.
type Link = (String, String, String);

/// The references from and to the item that `handle` names.
pub fn references(spec: &Spec, handle: &str) -> Result<References, UnknownName> {
    let json = in_full(spec);
    let (target, _) = select(&json, handle)?;
    let Some(id) = &target.id else {
        let first = sections()
            .find(|(name, ..)| *name == target.kind)
            .and_then(|(name, kind, _)| Some((kind, items(&json, name).into_iter().next()?.0)));
        let examples: Vec<_> = first.iter().map(|(kind, id)| format!("{kind}:{id}")).collect();
        return Err(UnknownName::new("single item", handle, examples.iter().map(String::as_str)));
    };
    let all = sections().flat_map(|(name, kind, _)| {
        items(&json, name).into_iter().map(move |(id, item)| (kind, id, item))
    });
    let (mut outgoing, mut incoming) = (Vec::new(), Vec::new());
    for (kind, owner, item) in all.chain([("entry", "entry".to_owned(), &json["entry"])]) {
        let mut links = Vec::new();
        if kind != "closure" {
            collect(spec, &owner, item, "", &mut links);
        }
        let to_target = links.iter().filter(|(_, kind, named)| *kind == target.kind && named == id);
        incoming
            .extend(to_target.map(|(field, ..)| (field.clone(), kind.to_owned(), owner.clone())));
        if kind == target.kind && owner == *id {
            outgoing = links;
        } else if (kind, target.kind.as_str()) == ("phase", "route") && route_of(&owner) == id {
            outgoing.extend(links.into_iter().map(through_plan));
        }
    }
    Ok(References { target, outgoing: grouped(outgoing), incoming: grouped(incoming) })
}

/// The route in a phase's id.
fn route_of(phase: &str) -> &str {
    phase.split('/').next().unwrap_or(phase)
}

/// What a phase names, as its route names it.
fn through_plan((field, kind, id): Link) -> Link {
    (format!("execution_plan.{field}"), kind, id)
}

fn grouped(links: Vec<Link>) -> Vec<Edge> {
    let mut groups: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for (field, kind, id) in links {
        groups.entry((field, kind)).or_default().insert(id);
    }
    groups
        .into_iter()
        .map(|((field, kind), ids)| Edge { field, kind, ids: ids.into_iter().collect() })
        .collect()
}

/// Adds the names in `value`, which stands at `path` in the item `owner`.
fn collect(spec: &Spec, owner: &str, value: &Value, path: &str, links: &mut Vec<Link>) {
    let field = path.rsplit('.').next().unwrap_or(path);
    let mut link =
        |kind: &str, id: &str| links.push((path.to_owned(), kind.to_owned(), id.to_owned()));
    let text = |key: &str| value[key].as_str().unwrap_or_default();
    match (field, value) {
        ("sets" | "parse" | "success_when" | "schema" | "denies" | "asks" | "allows", _) => {}
        (_, Value::Array(items)) => {
            items.iter().for_each(|item| collect(spec, owner, item, path, links))
        }
        ("used_by" | "produced_by" | "consumed_by", _) => link(text("kind"), text("id")),
        ("phases", _) => link("phase", &format!("{owner}/{}", text("id"))),
        ("to_phase", Value::String(id)) => link("phase", &format!("{}/{id}", route_of(owner))),
        ("allow", Value::Object(names)) => names.keys().for_each(|name| link("tool", name)),
        (_, Value::Object(fields)) => {
            for (name, inner) in fields {
                collect(
                    spec,
                    owner,
                    inner,
                    format!("{path}.{name}").trim_start_matches('.'),
                    links,
                );
            }
        }
        (_, Value::String(id)) => {
            kind_of(spec, field, id).into_iter().for_each(|kind| link(kind, id))
        }
        _ => {}
    }
}

/// The kind of item that a name in `field` refers to, if the field holds names.
fn kind_of(spec: &Spec, field: &str, id: &str) -> Option<&'static str> {
    let actions = [
        ("command", spec.commands.contains_key(id)),
        ("recipe", spec.recipes.contains_key(id)),
        ("code", spec.code.contains_key(id)),
        ("closure", spec.closures.contains_key(id)),
    ];
    let action = actions.into_iter().find_map(|(kind, is_declared)| is_declared.then_some(kind));
    Some(match field.trim_start_matches("not_").trim_end_matches("_exact") {
        "prefer" | "route" | "route_order" => "route",
        "matched_rules" => "rule",
        "forbid" if !spec.tools.contains_key(id) => "forbid",
        "forbid" | "allow" | "permission_required_for" | "forbid_before_decision" | "used" => {
            "tool"
        }
        "requires" if spec.requirements.contains_key(id) => "requirement",
        "requires" => action.unwrap_or("requirement"),
        "checks" | "do" | "after_success" | "then" | "otherwise" => action?,
        "next" | "yes" | "no" => "state",
        "say" => "snippet",
        "ask" | "elicit" => "elicitation",
        "dependencies" => "dependency",
        "import" | "imports" | "load_import" => "import",
        "resource" | "resources" | "from_resource" | "load_resource" => "resource",
        "artifacts" | "inputs" | "outputs" | "produce_artifact" | "consume_artifact" => "artifact",
        "run_command" => "command",
        "run_code" => "code",
        "to_skill" | "owner_skill" => "skill",
        "files" => "file",
        _ => return None,
    })
}
