//! `skillspec plan` and `skillspec act`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::boundary::{Call, Effect, Place, Policy};
use skillspec_contract::{
    BoundaryDefault, Checklist, Contract, Decision, ToolName, keyword, stated_boundaries,
};
use skillspec_runtime::{Run, TracePaths, find_run};

use super::decide::{Task, record};
use super::spec_arg::SpecArg;
use super::{joined, print_names};
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::BOLD;
use crate::{Status, escape};

#[derive(clap::Args)]
pub(crate) struct PlanArgs {
    #[command(flatten)]
    task: Task,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Draw the phases and jumps as a Mermaid flowchart
    #[arg(long, conflicts_with = "json")]
    mermaid: bool,
}

#[derive(clap::Args)]
pub(crate) struct ActArgs {
    #[command(flatten)]
    spec: SpecArg,
    /// The user's words
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    input: Option<String>,
    /// Record the decision in a new run directory below this folder
    #[arg(long, value_name = "DIR")]
    trace_dir: Option<PathBuf>,
    /// Take the input, the route and the current phase from this run
    #[arg(long, value_name = "RUN")]
    run: Option<PathBuf>,
    /// The phase to show, in place of the first or the run's current one
    #[arg(long, value_name = "ID")]
    phase: Option<String>,
    /// Only judge this shell line, without running it; exit 1 if it is denied
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    command: Option<String>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// The checklist of `skillspec plan` and `skillspec act`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    #[serde(flatten)]
    checklist: Checklist,
    /// The run directory, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<TracePaths>,
    /// The verdict on `--command`.
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Judged>,
}

#[derive(Serialize, JsonSchema)]
struct Judged {
    /// `deny`, `ask` or `allow`.
    effect: String,
    reason: String,
}

pub(super) fn first_phase(decision: &Decision) -> Option<String> {
    decision.phases().first().map(|phase| phase.id.to_string())
}

pub(super) fn plan(args: &PlanArgs, env: &Env) -> Result<Status, CliError> {
    let (contract, decision, trace) = args.task.decide(env)?;
    if args.mermaid {
        output::raw(skillspec_contract::mermaid(&decision));
    } else if args.json {
        let checklist = Checklist::new(&contract, &decision, first_phase(&decision).as_deref())?;
        output::json(&Report { checklist, trace, verdict: None });
    } else {
        print_plan(&contract, &decision);
    }
    Ok(Status::Done)
}

fn print_route(decision: &Decision) {
    match &decision.route_selection {
        Some(selection) => outln!("route: {BOLD}{}{BOLD:#} ({})", selection.route, selection.why()),
        None => outln!("route: none (the contract has no routes)"),
    }
}

pub(super) fn print_plan(contract: &Contract, decision: &Decision) {
    print_route(decision);
    print_names("ask first", &decision.elicit);
    print_names(
        "forbidden throughout",
        skillspec_contract::effective_boundary(contract, decision, None).forbid,
    );
    if decision.phases().is_empty() {
        outln!("phases: none; the whole task is one step");
    }
    for (index, phase) in decision.phases().iter().enumerate() {
        let description =
            phase.description.as_deref().map(|text| format!(": {}", escape::line(text.trim())));
        outln!("{}. {BOLD}{}{BOLD:#}{}", index + 1, phase.id, description.unwrap_or_default());
        let boundary = phase.tool_boundary.clone().unwrap_or_default();
        print_names("   requires", &phase.requires);
        print_names("   forbids", phase.forbid.iter().chain(&boundary.forbid));
        print_names("   asks before", &boundary.permission_required_for);
        print_names(
            if boundary.default == Some(BoundaryDefault::Deny) {
                "   allows only"
            } else {
                "   allows"
            },
            &boundary.allow,
        );
        print_names("   hands off to", phase.handoff.iter().map(|handoff| &handoff.to_skill));
        print_names(
            "   jumps",
            phase.jumps.iter().map(|jump| format!("{} -> {}", jump.when, jump.to_phase)),
        );
    }
    print_names("afterwards", &decision.after_success);
}

pub(super) fn act(args: &ActArgs, env: &Env) -> Result<Status, CliError> {
    let contract = env.with_params(args.spec.load(env)?)?;
    let (decision, current, trace) = position(args, &contract, env)?;
    let phase = args.phase.clone().or(current);
    let checklist = Checklist::new(&contract, &decision, phase.as_deref())?;
    let verdict = args.command.as_ref().map(|line| {
        Policy::new(&contract, &decision, phase.as_deref())
            .judge(&Call::Run(line.clone()), &Place::default())
    });
    let status =
        Status::passed_if(verdict.as_ref().is_none_or(|verdict| verdict.effect != Effect::Deny));
    let verdict = verdict
        .map(|verdict| Judged { effect: keyword(&verdict.effect), reason: verdict.to_string() });
    match verdict {
        _ if args.json => output::json(&Report { checklist, trace, verdict }),
        Some(Judged { effect, reason }) => outln!("{effect}: {}", escape::line(&reason)),
        None => print_checklist(&contract, &decision, &checklist),
    }
    Ok(status)
}

/// The decision, the phase that it stands at, and its run directory.
fn position(
    args: &ActArgs,
    contract: &Contract,
    env: &Env,
) -> Result<(Decision, Option<String>, Option<TracePaths>), CliError> {
    let Some(run) = &args.run else {
        let input = args.input.as_deref().unwrap_or_default();
        let trace = record(contract, input, args.trace_dir.as_deref(), env)?;
        let decision = contract.decide(input);
        let phase = first_phase(&decision);
        return Ok((decision, phase, trace));
    };
    let context = env.run_context();
    let run = Run::open_with(&find_run(run, &context)?, Some(contract), &context)?;
    let (started_for, route) = (run.input()?, run.state().outline().route.clone());
    if args.input.as_ref().is_some_and(|input| *input != started_for) {
        return Err(CliError::failed(
            format!("the run was started for another input: {started_for:?}"),
            "leave out `--input`",
        ));
    }
    let mut decision = contract.decide(&started_for);
    if let Some(route) = route.filter(|route| decision.route.as_deref() != Some(route)) {
        decision.reroute(contract, &route.into());
    }
    let trace = TracePaths::of(run.dir().strip_prefix(env.cwd()).unwrap_or(run.dir()));
    Ok((decision, run.state().phase().map(str::to_owned), Some(trace)))
}

fn print_checklist(contract: &Contract, decision: &Decision, checklist: &Checklist) {
    print_route(decision);
    let phase = checklist.current_phase.as_ref();
    if let Some((index, phase)) =
        decision.phases().iter().enumerate().find(|(_, other)| Some(*other) == phase)
    {
        outln!("phase: {BOLD}{}{BOLD:#} ({} of {})", phase.id, index + 1, decision.phases().len());
    }
    let questions =
        checklist.elicitations.iter().filter_map(|id| Some((id, contract.elicitations.get(id)?)));
    print_list(
        "ask first",
        questions.map(|(id, asked)| {
            format!(
                "{id}: {} ({})",
                asked.question,
                joined(asked.choices.iter().map(|choice| &choice.id), ", ")
            )
        }),
    );
    print_list("do now", checklist.allowed_now.iter().cloned());
    let described = |name: &ToolName| describe(contract, name);
    print_list("forbidden", checklist.tool_boundary.lists.forbid.iter().map(described));
    let stated: Vec<_> = stated_boundaries(contract, decision, phase)
        .into_iter()
        .map(|(_, boundary)| boundary)
        .collect();
    print_list(
        "needs permission",
        stated.iter().flat_map(|boundary| &boundary.permission_required_for).map(described),
    );
    let is_closed =
        stated.iter().rev().find_map(|boundary| boundary.default) == Some(BoundaryDefault::Deny);
    print_list(
        if is_closed { "allowed, and nothing else" } else { "allowed" },
        stated.iter().flat_map(|boundary| &boundary.allow).map(described),
    );
    let own = checklist.required_transitions.iter().filter_map(|text| match phase {
        Some(phase) => text.strip_prefix(&format!("{}: ", phase.id)).map(str::to_owned),
        None => decision.phases().is_empty().then(|| text.clone()),
    });
    print_list("next", own);
    print_names("afterwards", &checklist.after_success);
}

/// A name with the calls that it is bound to, or marked as advice.
fn describe(contract: &Contract, name: &ToolName) -> String {
    let tool = contract.tools.get(name).cloned().unwrap_or_default();
    let patterns = tool.patterns().into_iter().filter(|(_, patterns)| !patterns.is_empty());
    let patterns: Vec<_> =
        patterns.map(|(kind, patterns)| format!("{kind} `{}`", patterns.join("`, `"))).collect();
    match &tool.description {
        _ if tool.is_bound() => format!("{name}: {}", patterns.join("; ")),
        Some(description) => format!("{name} (advice): {description}"),
        None => format!("{name} (advice)"),
    }
}

fn print_list(title: &str, items: impl Iterator<Item = String>) {
    for (index, item) in items.enumerate() {
        if index == 0 {
            outln!("{title}:");
        }
        outln!("  - {}", escape::line(item.trim()));
    }
}
