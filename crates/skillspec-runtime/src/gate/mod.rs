//! Builds the gate: the instructions that the agent needs at the run's current position.
//!
//! `inputs` gathers the facts, `build` turns them into a [`Gate`], and `guide` and `text` render
//! that as JSON or text.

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

/// The most bytes of a gate that a hook adds to the agent's context. Clients cut off longer text.
const MAX_INJECTED: usize = 9_000;

/// Something that the agent should know, although the command succeeded.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Warning {
    /// A stable name for programs to match, such as `torn_line`.
    pub kind: &'static str,
    /// The explanation for people.
    pub message: String,
}

impl Warning {
    /// A warning of the given kind.
    pub fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

/// What the agent must do at the run's current position. The fields from `phase` to
/// `when_to_advance` come from v0.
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
    /// The mode of the hook that saw the command. Null if none did.
    enforcement: Option<Mode>,
    /// Paragraphs to read first: the skill's prose, files to read, missing dependencies, and why
    /// the run is paused.
    context: Vec<String>,
    /// This gate's requirements that are met, each with its grade.
    proven: Vec<String>,
    questions: Vec<Ask>,
    /// Actions that need the user's permission.
    ask_first: Vec<String>,
    jumps: Vec<Exit>,
    /// The command that passes over this phase, if it is optional.
    #[serde(skip_serializing_if = "Option::is_none")]
    skip: Option<String>,
    /// The command that closes this gate. Null once the run has ended.
    advance: Option<String>,
    /// A line that tells the user where the run is.
    status_line: String,
    #[serde(skip)]
    installed: Option<Mode>,
    /// The estimated tokens of the prose that `context` tells the agent to read from a file.
    #[serde(skip)]
    assigned_tokens: usize,
    /// Each item of `do_now`, with its own command if `advance` does not prove it.
    #[serde(skip)]
    tasks: Vec<(String, Option<String>)>,
}

/// An event that the agent must record to pass the gate, and the command that records it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
struct ToRecord {
    event: &'static str,
    phase: Option<String>,
    requirement: Option<String>,
    command: String,
}

/// A question to put to the user.
#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Ask {
    id: String,
    question: String,
    choices: Vec<Offer>,
    default: Option<String>,
    /// Whether the gate cannot be closed without an answer.
    required: bool,
    command: String,
}

/// One of the possible answers to a question.
#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Offer {
    id: String,
    label: String,
    description: Option<String>,
}

/// A jump from the current phase to another.
#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Exit {
    when: String,
    to_phase: String,
    reason: Option<String>,
    command: String,
}

impl Run {
    /// The current gate, for an agent that has lost its place. This adds no row to the ledger, but
    /// rewrites the run's status files if it can.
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
