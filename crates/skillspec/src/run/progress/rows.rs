//! `progress record`, `checkpoint` and `batch`: rows that the agent spells out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use skillspec_engine::Error;
use skillspec_engine::run::Progress;
use skillspec_parser::Source;
use skillspec_parser::files::slashed;
use skillspec_runtime::{Event, Evidence, Outcome, Row, View, parse_claims};

use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document, count};
use crate::run::serve::{self, Form, WithPosition};
use crate::{Status, escape};

const MAX_BATCH_BYTES: u64 = 16 << 20;

// The run, as the commands that spell out rows name it.
#[derive(clap::Args)]
pub(super) struct NamedRun {
    /// The run's folder or id
    run: PathBuf,
    #[command(flatten)]
    form: Form,
}

impl NamedRun {
    /// Commits the rows, with the gate rendered for `view`. Only warnings are printed.
    fn append(
        &self,
        view: View,
        env: &Env,
        claim: impl FnOnce(Progress) -> Result<Outcome, Error>,
    ) -> Result<Outcome, Error> {
        let outcome = claim(env.progress(Some(&self.run), view)?)?;
        if view == View::Silent {
            serve::print(&outcome.guide, view);
        }
        Ok(outcome)
    }

    /// Appends a row and those that go with it, and prints the first.
    pub(super) fn append_row(
        &self,
        row: Row,
        more: Vec<Row>,
        env: &Env,
    ) -> Result<Status, CliError> {
        let event = row.event;
        let outcome = self.append(View::Silent, env, |run| run.claim(row, more))?;
        let written = outcome.rows.into_iter().rfind(|row| row.event == event);
        match self.form.view() {
            View::Text => output::json_value(&written),
            View::Json => output::json_value(&WithPosition::at(written, outcome.guide)),
            View::Silent => {}
        }
        Ok(Status::Done)
    }
}

#[derive(clap::Args)]
pub(crate) struct RecordArgs {
    #[command(flatten)]
    named: NamedRun,
    #[arg(value_parser = event_named, help = format!("What happened: {}", event_names()))]
    event: Event,
    /// The phase that the row is about
    phase: Option<String>,
    /// The requirement that the row is about
    requirement: Option<String>,
    /// The route, check, question, forbid or after-success action that the row is about
    #[arg(long)]
    id: Option<String>,
    /// `pass` or `fail`; any other word proves nothing
    #[arg(long)]
    status: Option<String>,
    /// What sort of evidence it is; a `file` must exist, and is hashed
    #[arg(long, value_name = "KIND")]
    evidence_kind: Option<String>,
    /// The file, the note, or for an answer the choice
    #[arg(long, value_name = "REF", allow_hyphen_values = true)]
    evidence_ref: Option<String>,
    /// The skill that did the work
    #[arg(long, value_name = "SKILL")]
    source_skill: Option<String>,
    /// A remark to keep with the row
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

fn event_names() -> String {
    Event::claimable().map(Event::flag).collect::<Vec<_>>().join(", ")
}

fn event_named(name: &str) -> Result<Event, String> {
    Event::named(name).ok_or_else(|| format!("use one of {}", event_names()))
}

pub(super) fn record(args: RecordArgs, env: &Env) -> Result<Status, CliError> {
    let mut row = Row::new(args.event);
    (row.phase, row.requirement, row.id) = (args.phase, args.requirement, args.id);
    (row.status, row.message) = (args.status, args.message);
    row.source = args.source_skill.map(|skill| json!({ "skill": skill }));
    let kind = args.evidence_kind.unwrap_or_else(|| "note".to_owned());
    row.evidence = args.evidence_ref.map(|reference| Evidence::new(kind, reference));
    args.named.append_row(row, Vec::new(), env)
}

// The flags that `checkpoint` and `batch` share.
#[derive(clap::Args)]
struct BatchFlags {
    #[command(flatten)]
    named: NamedRun,
    /// A label for the output
    #[arg(long, value_name = "LABEL")]
    checkpoint: Option<String>,
    /// Print only the count of rows, and not the next gate
    #[arg(long)]
    summary: bool,
}

/// The rows that one command added.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Appended {
    run_id: String,
    run_dir: String,
    ledger: String,
    checkpoint: Option<String>,
    appended: usize,
    /// The requirements that the rows name.
    requirements: Vec<String>,
    by_event: BTreeMap<&'static str, usize>,
}

impl Document for Appended {
    const SCHEMA: &'static str = "skillspec.progress.batch.v0";
}

impl BatchFlags {
    fn append(
        self,
        env: &Env,
        claim: impl FnOnce(Progress) -> Result<Outcome, Error>,
    ) -> Result<Status, Error> {
        let form = self.named.form.view();
        let view = if form == View::Text && !self.summary { form } else { View::Silent };
        let Outcome { run, guide, mut rows, .. } = self.named.append(view, env, claim)?;
        rows.retain(|row| row.event != Event::GateServed && row.event != Event::FilesRecorded);
        if form == View::Text {
            let label = self.checkpoint.iter().map(|label| format!(" ({})", escape::line(label)));
            outln!("Recorded {}{}.", count(rows.len(), "row"), label.collect::<String>());
            if !self.summary {
                serve::print(&guide, view);
            }
        } else if form == View::Json {
            let show = |path: &Path| slashed(path.strip_prefix(env.cwd()).unwrap_or(path));
            let mut by_event = BTreeMap::new();
            rows.iter().for_each(|row| *by_event.entry(row.event.name()).or_default() += 1);
            let report = Appended {
                run_id: run.id().to_owned(),
                run_dir: show(run.dir()),
                ledger: show(&run.ledger_path()),
                checkpoint: self.checkpoint,
                appended: rows.len(),
                requirements: rows.into_iter().filter_map(|row| row.requirement).collect(),
                by_event,
            };
            output::json(&WithPosition::at(report, guide));
        }
        Ok(Status::Done)
    }
}

#[derive(clap::Args)]
pub(crate) struct CheckpointArgs {
    #[command(flatten)]
    several: BatchFlags,
    /// A requirement is met
    #[arg(long, value_name = "PHASE/REQ=KIND:REF")]
    requirement_satisfied: Vec<String>,
    /// A phase is complete
    #[arg(long, value_name = "ID=KIND:REF")]
    phase_completed: Vec<String>,
    /// The route was followed to its end
    #[arg(long, value_name = "ID=KIND:REF")]
    route_fulfilled: Vec<String>,
    /// One of the route's checks is done
    #[arg(long, value_name = "ID=KIND:REF")]
    route_check_completed: Vec<String>,
    /// After-success work is done
    #[arg(long, value_name = "ID=KIND:REF")]
    after_success_completed: Vec<String>,
    /// A forbid held, or another obligation is met
    #[arg(long, value_name = "ID=KIND:REF")]
    obligation_satisfied: Vec<String>,
    /// A question is answered; REF is the choice
    #[arg(long, value_name = "ID=KIND:REF")]
    elicitation_answered: Vec<String>,
    /// Evidence that belongs to no one obligation
    #[arg(long, value_name = "KIND:REF")]
    evidence_attached: Vec<String>,
}

pub(super) fn checkpoint(args: CheckpointArgs, env: &Env) -> Result<Status, CliError> {
    let flags = [
        (Event::RequirementSatisfied, &args.requirement_satisfied),
        (Event::PhaseCompleted, &args.phase_completed),
        (Event::RouteFulfilled, &args.route_fulfilled),
        (Event::RouteCheckCompleted, &args.route_check_completed),
        (Event::AfterSuccessCompleted, &args.after_success_completed),
        (Event::ObligationSatisfied, &args.obligation_satisfied),
        (Event::ElicitationAnswered, &args.elicitation_answered),
        (Event::EvidenceAttached, &args.evidence_attached),
    ];
    let mut rows = Vec::new();
    for (event, values) in flags {
        for value in values {
            rows.push(flag_row(event, value).ok_or_else(|| {
                let message = format!("`{value}` is not a value for --{}", event.flag());
                CliError::failed(
                    message,
                    "`skillspec progress checkpoint --help` shows the forms; no part may be empty",
                )
            })?);
        }
    }
    if rows.is_empty() {
        return Err(CliError::failed(
            "there is nothing to record",
            "add a flag such as --phase-completed ID=KIND:REF",
        ));
    }
    Ok(args.several.append(env, |run| run.claim_together(rows))?)
}

fn flag_row(event: Event, value: &str) -> Option<Row> {
    fn split(text: &str, at: char) -> Option<(&str, &str)> {
        let (left, right) = text.split_once(at)?;
        Some((left.trim(), right.trim()))
            .filter(|(left, right)| !left.is_empty() && !right.is_empty())
    }
    let mut row = Row::new(event);
    let (name, evidence) =
        if event == Event::EvidenceAttached { ("", value) } else { split(value, '=')? };
    match event {
        Event::RequirementSatisfied => {
            let (phase, requirement) = split(name, '/')?;
            (row.phase, row.requirement) = (Some(phase.to_owned()), Some(requirement.to_owned()));
        }
        Event::PhaseCompleted => row.phase = Some(name.to_owned()),
        Event::EvidenceAttached => {}
        _ => row.id = Some(name.to_owned()),
    }
    let (kind, reference) = split(evidence, ':')?;
    (row.status, row.evidence) = (Some("pass".to_owned()), Some(Evidence::new(kind, reference)));
    Some(row)
}

#[derive(clap::Args)]
pub(crate) struct BatchArgs {
    #[command(flatten)]
    several: BatchFlags,
    /// The rows, as JSON lines or one JSON array
    #[arg(long, alias = "events")]
    file: PathBuf,
}

pub(super) fn batch(args: BatchArgs, env: &Env) -> Result<Status, CliError> {
    let rows = read_rows(&args.file)?;
    if rows.is_empty() {
        return Err(CliError::failed(format!("{} holds no rows", args.file.display()), ROW_HINT));
    }
    args.several.append(env, |run| run.claim_in_order(rows)).map_err(|error| match error {
        Error::Row { line, .. } => {
            CliError::from(error).context(format!("{}:{line}", args.file.display()))
        }
        error => error.into(),
    })
}

const ROW_HINT: &str =
    r#"write one object a line, such as {"event":"phase_started","phase":"verify"}"#;

/// The rows in a file, each with its line.
pub(in crate::run) fn read_rows(file: &Path) -> Result<Vec<(usize, Row)>, CliError> {
    parse_claims(Source::read(file, MAX_BATCH_BYTES)?.text()).map_err(|(line, why)| {
        CliError::failed(format!("{}:{line}: {why}", file.display()), ROW_HINT)
    })
}
