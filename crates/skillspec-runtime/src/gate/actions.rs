//! Describes a contract's commands, recipes, code blocks, closures and v0 states in a gate's text.

use indexmap::IndexSet;
use serde_json::Value;
use skillspec_contract::{Recipe, Safety, State, StateId, Step, keyword};
use skillspec_parser::commands::QUERY;
use skillspec_parser::text::{join, one_line};

use super::GateInputs;

/// The list of `states` describes actions in full until it is this many bytes long. It then only
/// names them, for `NAMED` bytes more.
const DESCRIBED: usize = 2_400;
const NAMED: usize = 1_200;
const MAX_STEPS: usize = 24;
const MAX_RECIPES: usize = 4;
const MAX_INLINE_CODE: usize = 600;

/// Everything that the contract says about `id`. The same id may name a requirement, a recipe, a
/// closure, a command and a code block, or none of them.
pub(super) fn describe(inputs: &GateInputs<'_>, id: &str) -> String {
    let spec = &inputs.brief.spec;
    let closure = spec.closures.get(id).and_then(|closure| match closure {
        Value::String(text) => Some(text.clone()),
        Value::Null => None,
        other => {
            Some(other["description"].as_str().map_or_else(|| other.to_string(), str::to_owned))
        }
    });
    let recipe = spec.recipes.get(id);
    let words = (spec.requirements.get(id).and_then(|r| r.description.clone()))
        .or_else(|| recipe?.description.clone())
        .or(closure.filter(|text| text != "{}"));
    let parts = [words.as_deref().map(one_line), command(inputs, id), code(inputs, id)];
    let mut text = join(parts.into_iter().flatten(), " ");
    if let Some(recipe) = recipe {
        text += &steps(inputs, recipe);
    }
    text
}

fn command(inputs: &GateInputs<'_>, id: &str) -> Option<String> {
    let command = inputs.brief.spec.commands.get(id)?;
    let mut text =
        command.description.as_ref().map_or(String::new(), |words| one_line(words) + " ");
    text += &literal(&command.template);
    let risky = [Safety::NetworkWrite, Safety::CredentialRequest, Safety::Destructive];
    if let Some(safety) = command.safety.filter(|safety| risky.contains(safety)) {
        text += &format!(" ({})", keyword(&safety).replace('_', " "));
    }
    if !command.success_when.is_empty() {
        let terms = command.success_when.iter().map(|(name, value)| format!("{name} = {value}"));
        text += &format!(" It worked if {}.", join(terms, ", "));
    }
    Some(text)
}

fn code(inputs: &GateInputs<'_>, id: &str) -> Option<String> {
    let block = inputs.brief.spec.code.get(id)?;
    let place = match (&block.source.file, &block.source.inline) {
        (Some(file), _) => format!("in {}", inputs.skill_file(file)),
        (_, Some(inline)) if inline.len() <= MAX_INLINE_CODE => literal(inline),
        _ => format!("shown by `{QUERY} {} code:{id} --view full`", inputs.spec_argument()),
    };
    let purpose = block.purpose.as_ref().map_or(String::new(), |purpose| one_line(purpose) + " ");
    Some(format!("{purpose}The {} code {place}", block.language))
}

/// Formats code inline, or as an indented block if it has several lines or a backtick.
fn literal(code: &str) -> String {
    match code.trim() {
        code if code.contains(['\n', '`']) => {
            code.lines().flat_map(|line| ["\n      ", line]).collect()
        }
        code => format!("`{code}`"),
    }
}

fn steps(inputs: &GateInputs<'_>, recipe: &Recipe) -> String {
    let numbered = recipe.steps.iter().take(MAX_STEPS).enumerate().map(|(index, one)| {
        let mark = if recipe.ordered { format!("{}.", index + 1) } else { "-".to_owned() };
        format!("\n    {mark} {}", step(inputs, one))
    });
    let left = recipe.steps.len().saturating_sub(MAX_STEPS);
    let rest =
        (left > 0).then(|| format!("\n    and {left} more steps, in {}", inputs.spec_path()));
    numbered.chain(rest).collect()
}

fn step(inputs: &GateInputs<'_>, step: &Step) -> String {
    let spec = &inputs.brief.spec;
    let artifact = |verb, id: &str| match spec.artifacts.get(id).and_then(|a| a.path.as_ref()) {
        Some(path) => format!("{verb} {id} ({path})"),
        None => format!("{verb} {id}"),
    };
    let read = |path: &String| format!("Read {}", inputs.skill_file(path));
    let text = match step {
        Step::Note(note) => Some(one_line(note)),
        Step::LoadImport(id) => spec.imports.get(id).map(|import| read(&import.path)),
        Step::LoadResource(id) => spec.resources.get(id).map(|resource| read(&resource.path)),
        Step::RunCommand(id) => command(inputs, id),
        Step::RunCode(id) => code(inputs, id),
        Step::ProduceArtifact(id) => Some(artifact("Produce", id)),
        Step::ConsumeArtifact(id) => Some(artifact("Use", id)),
        Step::Ask(id) => ask(inputs, id),
        Step::Branch(branch) => {
            let otherwise =
                branch.otherwise.as_ref().map_or(String::new(), |id| format!(", else {id}"));
            Some(format!("If {}: {}{otherwise}", one_line(&branch.condition), branch.then))
        }
    };
    text.unwrap_or_default()
}

fn ask(inputs: &GateInputs<'_>, id: &str) -> Option<String> {
    let question = inputs.brief.spec.elicitations.get(id)?;
    let command = inputs.answer_command(id, question);
    Some(format!("Ask the user: {} Record it with `{command}`", one_line(&question.question)))
}

/// The states that the run can reach. It starts from the state that the latest answer chose, or
/// else from `start` or the first state.
fn reachable<'a>(inputs: &GateInputs<'a>) -> Vec<(&'a StateId, &'a State)> {
    let spec = &inputs.brief.spec;
    let chosen = inputs.state.answers().iter().filter_map(|(id, answer)| {
        let choices = &spec.elicitations.get(id.as_str())?.choices;
        let is_given = |id: &str| answer.choices.iter().any(|given| given == id);
        let choice = choices.iter().find(|choice| is_given(&choice.id))?;
        Some((answer.seq, choice.next.as_ref()?))
    });
    let first = || spec.states.get_key_value("start").or(spec.states.first()).map(|(id, _)| id);
    let mut pending: Vec<_> =
        chosen.max().map(|(_, next)| next).or_else(first).into_iter().collect();
    let mut seen = IndexSet::new();
    while let Some(id) = pending.pop() {
        if let Some(state) = spec.states.get(id).filter(|_| seen.insert(id)) {
            pending.extend([&state.next, &state.no, &state.yes].into_iter().flatten());
        }
    }
    seen.into_iter().map(|id| (id, &spec.states[id])).collect()
}

/// Lists a v0 contract's `states` as steps. Actions are described while there is room, and only
/// named after that.
pub(super) fn walk(inputs: &GateInputs<'_>) -> Option<String> {
    let (spec, states) = (&inputs.brief.spec, reachable(inputs));
    let room = if inputs.is_whole_route() { DESCRIBED } else { 0 };
    let (mut text, mut abridged) = ("The skill's steps:".to_owned(), false);
    for (index, (id, state)) in states.iter().enumerate() {
        if text.len() > room + NAMED {
            text += &format!("\n- and {} more", states.len() - index);
            abridged = true;
            break;
        }
        let said = state.say.as_ref().and_then(|id| spec.snippets.get(id));
        let follows = states.get(index + 1).map(|(next, _)| *next);
        let turns = [("If yes", &state.yes), ("If no", &state.no), ("Then", &state.next)];
        let turns = turns.into_iter().filter_map(|(when, to)| Some((when, to.as_ref()?)));
        let turns = turns.filter(|(when, to)| *when != "Then" || Some(*to) != follows);
        let tail = (said.map(|snippet| format!("Say: {}", one_line(&snippet.text))).into_iter())
            .chain(state.ask.as_ref().and_then(|id| ask(inputs, id)))
            .chain(turns.map(|(when, to)| format!("{when}: {to}.")));
        let described: String = (state.actions.iter())
            .map(|action| format!("\n  - {action}: {}", describe(inputs, action)))
            .collect();
        if text.len() + described.len() <= room {
            text += &format!("\n- {id}:{described}");
            text.extend(tail.map(|line| format!("\n  - {line}")));
        } else {
            abridged |= !described.is_empty();
            let names: Vec<_> = state.actions.iter().map(|action| action.as_str()).collect();
            let names = (!names.is_empty()).then(|| names.join(", ") + ".");
            text += &format!("\n- {id}: {}", join(names.into_iter().chain(tail), " "));
        }
    }
    if abridged {
        let spec = inputs.spec_argument();
        text += &format!(
            "\nDetails: `{QUERY} {spec} KIND:ID`, for a state, command, recipe or closure."
        );
    }
    (!states.is_empty()).then_some(text)
}

/// Lists the recipes that no phase, route, rule or state refers to. No gate would otherwise show
/// them.
pub(super) fn unreferenced_recipes(inputs: &GateInputs<'_>) -> Option<String> {
    let spec = &inputs.brief.spec;
    let phases = spec.routes.iter().flat_map(|route| route.phases());
    let called: IndexSet<&str> =
        (phases.clone().flat_map(|phase| &phase.requires).map(|id| id.as_str()))
            .chain(phases.flat_map(|phase| &phase.checks).map(String::as_str))
            .chain(spec.routes.iter().flat_map(|route| &route.checks).map(String::as_str))
            .chain(spec.rules.iter().flat_map(|rule| &rule.after_success).map(|id| id.as_str()))
            .chain(spec.states.values().flat_map(|state| &state.actions).map(|id| id.as_str()))
            .collect();
    let loose: Vec<_> = spec.recipes.keys().filter(|id| !called.contains(id.as_str())).collect();
    let shown =
        loose.iter().take(MAX_RECIPES).map(|id| format!("\n- {id}: {}", describe(inputs, id)));
    let mut text = format!("Recipes, for when they fit:{}", shown.collect::<String>());
    if loose.len() > MAX_RECIPES || text.len() > DESCRIBED {
        text = format!("The skill has recipes: `{QUERY} {} recipes`", inputs.spec_argument());
    }
    (!loose.is_empty()).then_some(text)
}
