//! Each client's hook protocol and hook settings, behind one neutral event.

mod answer;
mod event;
mod fields;
mod outcome;
mod payload;
mod tools;

pub use answer::Answer;
pub use event::{Action, Event, EventKind, StartSource, ToolCall};
pub use outcome::Outcome;

use crate::Harness;

/// The clients whose hooks skillspec speaks.
pub const CLIENTS: &[Harness] =
    &[Harness::Claude, Harness::Codex, Harness::Gemini, Harness::Cursor, Harness::Copilot];
