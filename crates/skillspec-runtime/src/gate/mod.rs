//! The gate: all that the agent needs for where the run stands, and nothing else.

mod actions;
mod background;
mod build;
mod commands;
mod guide;
mod inputs;
mod limits;
mod progress;

mod text;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::commands::RESUME;

pub(crate) use self::commands::PROOF_PLACEHOLDER;
pub use self::guide::{Guide, Position, View};
pub(crate) use self::guide::{is_stored, store};
pub(crate) use self::inputs::{GateInputs, GateOptions};
pub use self::progress::Progress;
use crate::{Brief, Context, Error, Mode, Run};

/// What a hook may add to the agent's context before its client cuts it off.
const MAX_INJECTED: usize = 9_000;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Warning {
    pub kind: &'static str,
    pub message: String,
}

impl Warning {
    pub fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

/// The fields from `phase` to `when_to_advance` are v0's.
#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Gate {
    /// Null on a route without phases, and after the last phase.
    phase: Option<String>,
    owner_skill: Option<String>,
    route_scope: Option<String>,
    description: Option<String>,
    open_requirements: Vec<String>,
    checks: Vec<String>,
    do_now: Vec<String>,
    do_not: Vec<String>,
    allowed_now: Vec<String>,
    allowed_commands: Vec<String>,
    recommended_queries: Vec<String>,
    progress_to_record: Vec<ToRecord>,
    when_to_advance: Vec<String>,
    /// Such as `verify, step 3 of 4`.
    position: String,
    /// Whether a hook is watching; null if the run is advisory.
    enforcement: Option<Mode>,
    /// What to know first: prose, what to read, missing dependencies, a pause.
    context: Vec<String>,
    /// This gate's requirements that are met, each with its grade.
    proven: Vec<String>,
    questions: Vec<Ask>,
    /// What takes the user's permission.
    ask_first: Vec<String>,
    jumps: Vec<Exit>,
    /// The command that leaves this gate; null once the run has ended.
    advance: Option<String>,
    /// One plain line to tell the user.
    status_line: String,
    #[serde(skip)]
    installed: Option<Mode>,
    /// The size of the prose that `context` points to and says to read now.
    #[serde(skip)]
    assigned_tokens: usize,
    /// Each item of `do_now` with the command that proves it, if `advance` does not.
    #[serde(skip)]
    tasks: Vec<(String, Option<String>)>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct ToRecord {
    event: &'static str,
    phase: Option<String>,
    requirement: Option<String>,
    command: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Ask {
    id: String,
    question: String,
    choices: Vec<Offer>,
    default: Option<String>,
    /// Whether the gate stays shut without an answer.
    required: bool,
    command: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Offer {
    id: String,
    label: String,
    description: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Exit {
    when: String,
    to_phase: String,
    reason: Option<String>,
    command: String,
}

impl Run {
    /// The current gate, for an agent that may have lost its place. It adds no row, and
    /// rewrites the run's derived files if it can.
    pub fn show(&self, context: &Context) -> Result<Guide, Error> {
        let brief = self.brief()?;
        let guide = self.guide(&brief, context);
        store(self, &brief, &guide, context);
        Ok(guide)
    }

    /// [`Self::show`] as text that is short enough for a hook to pass on. It writes nothing.
    pub(crate) fn gate_text(&self, context: &Context) -> Result<String, Error> {
        let mut text = self.guide(&self.brief()?, context).render(View::Text);
        if text.len() > MAX_INJECTED {
            text.truncate(text.floor_char_boundary(MAX_INJECTED));
            text += &format!("…\nThe rest of this gate:\n  $ {RESUME}\n");
        }
        Ok(text)
    }

    fn guide(&self, brief: &Brief, context: &Context) -> Guide {
        let torn = self.torn.map(|line| Warning {
            kind: "torn_line",
            message: format!("line {line} of the ledger was cut short, and does not count"),
        });
        let broken = self.state.faults().iter();
        let broken =
            broken.map(|fault| Warning { kind: "broken_record", message: fault.to_string() });
        let warnings = torn.into_iter().chain(broken).collect();
        let options =
            GateOptions { introduces: true, resumed: true, warnings, ..GateOptions::default() };
        Guide::of(&GateInputs::new(self, brief, context, &options, false))
    }
}
