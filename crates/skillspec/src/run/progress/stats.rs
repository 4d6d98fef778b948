//! `progress stats` and `progress final-response`: what the agent reports about itself.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};
use skillspec_runtime::{Event, Evidence, Row};

use super::rows::NamedRun;
use crate::Status;
use crate::env::Env;
use crate::error::CliError;

#[derive(clap::Args)]
struct Report {
    #[command(flatten)]
    named: NamedRun,
    /// The phase of the requirements
    #[arg(long, value_name = "ID")]
    phase: Option<String>,
    /// A requirement that this report meets
    #[arg(long, value_name = "ID", requires = "phase")]
    requirement: Vec<String>,
    /// A remark to keep with the row
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

impl Report {
    fn append(
        self,
        event: Event,
        fields: Map<String, Value>,
        evidence: Evidence,
        env: &Env,
    ) -> Result<Status, CliError> {
        let row = |event| {
            let mut row = Row::new(event);
            (row.status, row.evidence) = (Some("pass".to_owned()), Some(evidence.clone()));
            row
        };
        let met = self.requirement.into_iter().map(|id| {
            let mut met = row(Event::RequirementSatisfied);
            (met.phase, met.requirement) = (self.phase.clone(), Some(id));
            met
        });
        let mut report = row(event);
        (report.extra, report.message) = (fields, self.message);
        self.named.append_row(report, met.collect(), env)
    }
}

/// The fields that were given.
fn stated(flags: &impl Serialize) -> Map<String, Value> {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(flags) else { return Map::new() };
    fields.retain(|_, value| !value.is_null());
    fields
}

#[derive(clap::Args, Serialize)]
struct Figures {
    /// All the tokens that the task took
    #[arg(long, value_name = "N")]
    total_tokens: Option<u64>,
    /// The tokens in the agent's context
    #[arg(long, value_name = "N")]
    context_tokens: Option<u64>,
    /// The tokens of query results
    #[arg(long, value_name = "N")]
    query_result_tokens: Option<u64>,
    /// The tokens of cached responses
    #[arg(long, value_name = "N")]
    response_tokens_cached: Option<u64>,
    /// The tokens saved
    #[arg(long, value_name = "N")]
    saved_tokens: Option<u64>,
    /// The saving as a percentage
    #[arg(long, value_name = "PERCENT")]
    reduction_percent: Option<f64>,
    /// The tokens that the agent saw
    #[arg(long, value_name = "N")]
    agent_visible_tokens: Option<u64>,
    /// The tokens kept in files, out of the context
    #[arg(long, value_name = "N")]
    artifact_tokens_preserved: Option<u64>,
    /// The tokens that the agent did not have to read
    #[arg(long, value_name = "N")]
    avoided_tokens: Option<u64>,
}

#[derive(clap::Args)]
pub(crate) struct StatsArgs {
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    figures: Figures,
    /// A file of figures, to hash as the evidence
    #[arg(long, value_name = "FILE", visible_alias = "workspace-stats-report")]
    workspace_stats_json: Option<PathBuf>,
    /// The workspace that the figures are about
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// Where the figures come from, such as `estimated`
    #[arg(long, value_name = "SOURCE")]
    metrics_source: Option<String>,
}

pub(super) fn stats(args: StatsArgs, env: &Env) -> Result<Status, CliError> {
    let mut fields = stated(&args.figures);
    let evidence = match args.workspace_stats_json {
        Some(file) => Evidence::new("file", file.to_string_lossy()),
        None if fields.is_empty() => {
            return Err(CliError::failed(
                "there is no figure to record",
                "add one, such as --total-tokens N",
            ));
        }
        None => {
            let figures: Vec<_> =
                fields.iter().map(|(name, value)| format!("{name} {value}")).collect();
            Evidence::new("stats", figures.join(", "))
        }
    };
    let labels = [("workspace", args.workspace), ("metrics_source", args.metrics_source)];
    fields.extend(
        labels.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?.into()))),
    );
    args.report.append(Event::StatsCollected, fields, evidence, env)
}

#[derive(clap::Args, Serialize)]
struct Included {
    /// It gave the result
    #[arg(long = "result")]
    included_result: bool,
    /// It named the evidence
    #[arg(long = "evidence")]
    included_evidence: bool,
    /// It gave the verdict
    #[arg(long = "alignment")]
    included_alignment: bool,
    /// It gave the token figures
    #[arg(long = "token-savings")]
    included_token_savings: bool,
}

#[derive(clap::Args)]
pub(crate) struct ResponseArgs {
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    included: Included,
}

pub(super) fn response(args: ResponseArgs, env: &Env) -> Result<Status, CliError> {
    let evidence = Evidence::new("note", "the final response was sent");
    args.report.append(Event::FinalResponseSent, stated(&args.included), evidence, env)
}
