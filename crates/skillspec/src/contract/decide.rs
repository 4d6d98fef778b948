//! `skillspec decide` and `skillspec explain`.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use skillspec_contract::{Contract, Decision, Outcome, Rule, RuleId, in_full};
use skillspec_runtime::{TracePaths, record_decision};

use super::spec_arg::SpecArg;
use super::{joined, print_names};
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::DIM;
use crate::{Status, escape};

// A contract and an input to decide.
#[derive(clap::Args)]
pub(super) struct Task {
    #[command(flatten)]
    spec: SpecArg,
    /// The user's words; without them, the contract's default route is taken
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        default_value = "",
        hide_default_value = true
    )]
    input: String,
    /// Record the decision in a new run directory below this folder
    #[arg(long, value_name = "DIR")]
    trace_dir: Option<PathBuf>,
}

impl Task {
    pub(super) fn decide(
        &self,
        env: &Env,
    ) -> Result<(Contract, Decision, Option<TracePaths>), CliError> {
        let contract = self.spec.load(env)?;
        let trace = record(&contract, &self.input, self.trace_dir.as_deref(), env)?;
        let decision = contract.decide(&self.input);
        Ok((contract, decision, trace))
    }
}

/// Writes the decision trace if there is a folder for it, and refuses if the contract demands one.
pub(super) fn record(
    contract: &Contract,
    input: &str,
    trace_dir: Option<&Path>,
    env: &Env,
) -> Result<Option<TracePaths>, CliError> {
    match trace_dir {
        Some(folder) => Ok(Some(record_decision(contract, input, folder, &env.run_context())?)),
        None if contract.trace.as_ref().is_some_and(|trace| trace.required) => {
            Err(CliError::failed(
                format!(
                    "`{}` sets `trace.required`, so each decision must be recorded",
                    contract.id
                ),
                "add `--trace-dir .skillspec/traces`",
            ))
        }
        None => Ok(None),
    }
}

#[derive(clap::Args)]
pub(crate) struct DecideArgs {
    #[command(flatten)]
    task: Task,
    /// Print the decision as JSON, which is the only form
    #[arg(long)]
    json: bool,
}

/// A decision, with every field of its plan present.
#[derive(Serialize, JsonSchema)]
pub(super) struct Decided {
    #[serde(flatten)]
    #[schemars(with = "Decision")]
    decision: Value,
}

impl Decided {
    pub(super) fn new(mut decision: Decision) -> Self {
        let plan = decision.execution_plan.take();
        let mut decision = serde_json::json!(decision);
        decision["execution_plan"] = plan.as_ref().map_or(Value::Null, in_full);
        Self { decision }
    }
}

pub(super) fn decide(args: &DecideArgs, env: &Env) -> Result<Status, CliError> {
    output::json(&Decided::new(args.task.decide(env)?.1));
    Ok(Status::Done)
}

#[derive(clap::Args)]
pub(crate) struct ExplainArgs {
    #[command(flatten)]
    task: Task,
    /// Also say why each other rule does not match
    #[arg(long)]
    all: bool,
    /// Print the report as JSON, with every rule
    #[arg(long)]
    json: bool,
}

/// A decision, and how each rule fared.
#[derive(Serialize, JsonSchema)]
pub(super) struct Explained<'a> {
    #[serde(flatten)]
    decision: &'a Decision,
    /// Every rule, in file order.
    rules: Vec<RuleResult<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RuleResult<'a> {
    id: &'a RuleId,
    matched: bool,
    conditions: Vec<Outcome<'a>>,
}

impl<'a> RuleResult<'a> {
    fn new(rule: &'a Rule, input: &str) -> Self {
        let conditions = rule.when.explain(input);
        let matched = !conditions.is_empty() && conditions.iter().all(|outcome| outcome.holds);
        Self { id: &rule.id, matched, conditions }
    }

    /// The phrases that fired the rule, or the conditions that stopped it.
    fn cause(&self) -> String {
        let relevant = self.conditions.iter().filter(|outcome| outcome.holds == self.matched);
        let causes = relevant.map(|Outcome { condition, phrase, .. }| match phrase {
            Some(phrase) => format!("\"{phrase}\" ({condition})"),
            None => format!("no phrase of {condition}"),
        });
        if self.conditions.is_empty() {
            "it has no conditions".to_owned()
        } else {
            joined(causes, " and ")
        }
    }
}

pub(super) fn explain(args: &ExplainArgs, env: &Env) -> Result<Status, CliError> {
    let (contract, decision, _) = args.task.decide(env)?;
    let rules: Vec<_> =
        contract.rules.iter().map(|rule| RuleResult::new(rule, &decision.input)).collect();
    if args.json {
        output::json(&Explained { decision: &decision, rules });
        return Ok(Status::Done);
    }
    outln!(
        "input: {}\nroute: {}",
        escape::line(&decision.input),
        decision.route.as_deref().unwrap_or("none")
    );
    if let Some(selection) = &decision.route_selection {
        outln!(
            "because: {}\nroute_order: {}",
            selection.why(),
            joined(&decision.route_order, " -> ")
        );
    }
    print_names("forbid", &decision.forbid);
    print_names("allow", decision.allow.keys());
    print_names("elicit", &decision.elicit);
    print_names("after_success", &decision.after_success);
    outln!("matched_rules:{}", if decision.matched_rules.is_empty() { " none" } else { "" });
    for (rule, tried) in contract.rules.iter().zip(&rules).filter(|(_, tried)| tried.matched) {
        outln!("  - {}\n    fired by: {}", rule.id, tried.cause());
        if let Some(route) = &rule.prefer {
            let outcome =
                if decision.route.as_ref() == Some(route) { "" } else { " (a later rule wins)" };
            outln!("    prefers: {route}{outcome}");
        }
        print_names("    forbids", &rule.forbid);
        print_names("    reason", &rule.reason);
    }
    if args.all && rules.iter().any(|tried| !tried.matched) {
        outln!("other_rules:");
        for tried in rules.iter().filter(|tried| !tried.matched) {
            outln!("  - {}: {DIM}{}{DIM:#}", tried.id, tried.cause());
        }
    }
    Ok(Status::Done)
}
