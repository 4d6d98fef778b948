//! Describes what the agent may and may not do at a gate.

use indexmap::IndexSet;
use serde_json::Value;
use skillspec_contract::{BoundaryDefault, Spec, ToolName, effective_boundary, stated_boundaries};
use skillspec_parser::commands::PROGRAM;
use skillspec_parser::text::{list_with_ellipsis, one_line};

use super::GateInputs;
use crate::state::NeedSlot;

/// How many of a tool's patterns are shown. The hook enforces all of them.
const PATTERNS_SHOWN: usize = 4;

#[derive(Default)]
pub(super) struct Limits {
    pub(super) do_not: Vec<String>,
    pub(super) allowed: Vec<String>,
    pub(super) ask_first: Vec<String>,
}

pub(super) fn of(inputs: &GateInputs<'_>, open: &[NeedSlot]) -> Limits {
    if !inputs.state.is_open() {
        return Limits::default();
    }
    let (spec, decision) = (&inputs.brief.spec, &inputs.brief.decision);
    // v0 adds default names to every boundary. They have no effect, so they are not shown.
    let stated = stated_boundaries(spec, decision, inputs.phase);
    let layers = || stated.iter().map(|(_, layer)| *layer);
    let list = |names: IndexSet<&ToolName>| {
        names.into_iter().map(|name| tool(spec, name)).collect::<Vec<_>>()
    };

    let forbids = effective_boundary(spec, decision, inputs.phase).forbid;
    let (bound, advice): (IndexSet<_>, IndexSet<_>) =
        forbids.iter().partition(|name| spec.binds(name));
    let mut do_not = list(bound);
    // Names without a description share one line. Each of the others gets its own.
    let is_described =
        |name: &&ToolName| spec.tools.get(*name).is_some_and(|tool| tool.description.is_some());
    let (described, bare): (IndexSet<_>, IndexSet<_>) = advice.into_iter().partition(is_described);
    do_not.extend(list(described).into_iter().map(|item| item + " (advice)"));
    if !bare.is_empty() {
        do_not.push(format!("{} (advice: no hook checks this)", list(bare).join(", ")));
    }

    let exception = |(name, terms): (&ToolName, &Value)| match terms {
        Value::String(terms) => format!("{}, for: {}", tool(spec, name), one_line(terms)),
        Value::Bool(true) | Value::Null => tool(spec, name),
        terms => format!("{}: {terms}", tool(spec, name)),
    };
    let mut allowed: Vec<_> = decision.allow.iter().map(exception).collect();
    let named = list(layers().flat_map(|layer| &layer.allow).collect());
    if layers().rev().find_map(|layer| layer.default) == Some(BoundaryDefault::Deny) {
        let named = if named.is_empty() { PROGRAM.to_owned() } else { named.join(", ") };
        allowed.push(format!("nothing but {named}"));
    } else {
        allowed.extend(named);
    }
    let mut ask_first = list(layers().flat_map(|layer| &layer.permission_required_for).collect());
    ask_first.extend(guarded_dependencies(inputs, open));
    Limits { do_not, allowed, ask_first }
}

/// The dependencies of this gate's commands and recipes that need the user's permission.
fn guarded_dependencies(inputs: &GateInputs<'_>, open: &[NeedSlot]) -> IndexSet<String> {
    let spec = &inputs.brief.spec;
    let needed = open.iter().map(|slot| inputs.state.need(*slot).id.as_str()).flat_map(|id| {
        let of_command = spec.commands.get(id).map(|command| &command.requires.dependencies);
        let of_recipe = spec.recipes.get(id).map(|recipe| &recipe.requires.dependencies);
        of_command.into_iter().chain(of_recipe).flatten()
    });
    let guarded = needed.filter_map(|id| {
        let permission = spec.dependencies.get(id)?.permission.as_ref().filter(|p| p.required)?;
        let reason = permission.reason.iter().map(|reason| format!(" ({})", one_line(reason)));
        Some(format!("using {id}{}", reason.collect::<String>()))
    });
    guarded.collect()
}

/// A tool's name, followed by its description and the patterns of the calls that it matches.
pub(super) fn tool(spec: &Spec, name: &str) -> String {
    let Some(tool) = spec.tools.get(name) else { return name.to_owned() };
    let calls = tool.patterns().into_iter().flat_map(|(kind, patterns)| {
        let verb = if kind == "run" { String::new() } else { format!("{kind} ") };
        patterns.iter().map(move |pattern| format!("{verb}`{pattern}`"))
    });
    let calls = Some(list_with_ellipsis(calls, PATTERNS_SHOWN)).filter(|calls| !calls.is_empty());
    let description = tool.description.as_deref().map(one_line);
    let additions = spec.additions();
    let (added, except) = (additions.tool(name), additions.tool(name).excepted());
    let quoted = |lead: &str, patterns: Vec<&String>| {
        let shown =
            list_with_ellipsis(patterns.iter().map(|one| format!("`{one}`")), PATTERNS_SHOWN);
        (!patterns.is_empty()).then(|| format!("{lead} {shown}"))
    };
    let narrowed = [
        quoted("with text that matches", added.content.iter().collect()),
        added.direct.then(|| "by hand".to_owned()),
        quoted(
            "except",
            except.patterns().into_iter().flat_map(|(_, patterns)| patterns).collect(),
        ),
    ];
    let parts: Vec<_> = description
        .into_iter()
        .chain(calls)
        .chain(narrowed.into_iter().flatten().filter(|_| tool.is_bound()))
        .collect();
    if parts.is_empty() { name.to_owned() } else { format!("{name} ({})", parts.join(" ")) }
}
