//! Describes a ledger's rows for people.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::keyword;
use skillspec_runtime::{Event, Grade, Record, Row};

use crate::obligations::describe;

/// One thing that happened in a run.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Moment {
    /// The number of its ledger row.
    pub row: u64,
    /// When the row was written.
    pub at_unix_ms: u64,
    /// The kind of the row.
    pub event: Event,
    /// The phase during which it happened. Null outside the phases.
    pub phase: Option<String>,
    /// How it should be highlighted.
    pub tone: Tone,
    /// How far the row's evidence can be trusted, if it has any.
    pub grade: Option<Grade>,
    /// What happened, in a few words.
    pub text: String,
}

/// How a moment bears on the run's verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    /// Progress, such as a requirement that was met.
    Good,
    /// A failure, a violation or an abort.
    Bad,
    /// Something worth a look, such as a denied call or a pause.
    Notable,
    /// A routine event.
    Plain,
}

impl fmt::Display for Tone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&keyword(self))
    }
}

/// One moment for each row of the ledger, except for gates that were served and records of files
/// that show no change.
pub fn timeline(record: &Record) -> Vec<Moment> {
    let rows = record.rows.iter().filter(|row| {
        row.event != Event::GateServed
            && (row.event != Event::FilesRecorded || row.message.is_some())
    });
    let mut phase: Option<String> = None;
    let moment = |row: &Row| {
        // A row without a phase, such as an answer, belongs to the phase that is in progress.
        let within = row.phase.clone().or(phase.take().filter(|_| !row.event.is_closing()));
        let leaves = row.event.leaves_phase();
        phase = within.clone().filter(|_| !leaves);
        if let Some(setup) = row.setup.as_ref().filter(|_| row.seq == 1) {
            phase = setup.outline.phases.first().map(|first| first.id.clone());
        }
        let (tone, mut text) = describe_row(row);
        text.extend(row.message.iter().map(|message| format!(": {message}")));
        let grade = row.worth().or(row.grade.filter(|_| row.is_chained()));
        Moment {
            row: row.seq,
            at_unix_ms: row.at_unix_ms,
            event: row.event,
            phase: within,
            tone,
            grade,
            text,
        }
    };
    rows.map(moment).collect()
}

fn describe_row(row: &Row) -> (Tone, String) {
    let subject = row.subject().unwrap_or("unnamed");
    let shown =
        row.evidence.as_ref().map_or(String::new(), |evidence| format!(": {}", describe(evidence)));
    let route = row.setup.as_ref().and_then(|setup| setup.outline.route.as_ref());
    match row.event {
        event if event.is_violation() => {
            (Tone::Bad, format!("the agent broke the rule `{subject}`"))
        }
        event if event.is_proof() => match (row.succeeded(), row.worth()) {
            (Some(false), _) => (Tone::Bad, format!("{subject} failed{shown}")),
            (Some(true), Some(_)) => (Tone::Good, format!("{subject}{shown}")),
            _ => (Tone::Notable, format!("{subject}, without proof")),
        },
        Event::RunStarted => (
            Tone::Plain,
            route.map_or("started".to_owned(), |id| format!("started on the route {id}")),
        ),
        Event::PhaseCompleted => (Tone::Good, "phase closed".to_owned()),
        Event::PhaseBlocked => (Tone::Notable, "paused".to_owned()),
        Event::ElicitationAnswered => (Tone::Good, format!("answered {subject}{shown}")),
        Event::JumpTaken => (Tone::Notable, format!("jumped, on {subject}")),
        Event::PhaseSkipped => (Tone::Notable, "phase skipped".to_owned()),
        Event::CycleStarted => (Tone::Notable, "another cycle began".to_owned()),
        Event::AgentStopped => (Tone::Plain, "the agent stopped for the user".to_owned()),
        Event::UserReplied => (Tone::Good, "the user replied".to_owned()),
        Event::ForbidsHeld => (Tone::Good, "no rule was broken".to_owned()),
        Event::RunSealed => (Tone::Plain, "sealed".to_owned()),
        Event::RunAborted => (Tone::Bad, "aborted".to_owned()),
        Event::CallDenied => {
            (Tone::Notable, format!("the hook denied a call, under the rule `{subject}`"))
        }
        Event::CallFlagged => (
            Tone::Notable,
            format!("the hook would have denied a call, under the rule `{subject}`"),
        ),
        Event::FilesRecorded if row.succeeded() == Some(false) => {
            (Tone::Notable, "the files could not be recorded".to_owned())
        }
        Event::FilesRecorded => (Tone::Plain, "files changed".to_owned()),
        Event::ProofWithdrawn => (Tone::Notable, format!("{subject} is open again")),
        Event::ForbiddenFileChanged => {
            (Tone::Bad, format!("files changed, against the rule `{subject}`"))
        }
        Event::ProgramUnseen => {
            (Tone::Notable, "a program ran whose effects skillspec cannot see".to_owned())
        }
        Event::StopReminded => (Tone::Notable, "the agent was told what is still to do".to_owned()),
        Event::CallObserved => (Tone::Plain, call(row)),
        event => {
            let notable =
                matches!(event, Event::Replanned | Event::TornLineSetAside | Event::HookDetached);
            let about = row.subject().map_or(String::new(), |subject| format!(" {subject}"));
            let text = format!("{}{about}{shown}", event.name().replace('_', " "));
            (if notable { Tone::Notable } else { Tone::Plain }, text)
        }
    }
}

fn call(row: &Row) -> String {
    let Some(call) = &row.call else { return "a call".to_owned() };
    let what = if call.tools.is_empty() {
        format!("a {} call", call.kind)
    } else {
        format!("used {}", call.tools.join(", "))
    };
    call.exit.map_or(what.clone(), |code| format!("{what}, exit {code}"))
}
