//! Guided runs: run directory, ledger, gates and verdicts on tool calls.
//!
//! A run's record is its decision trace and its ledger. A [`State`] is a fold over the ledger's
//! rows, and every row is admitted by that state before it is written and again when it is
//! replayed. [`Step`] is the only way for an agent to add rows, and `Run::record_observation` the only
//! way for a hook.

#![warn(missing_docs)]

mod brief;
mod check;
mod context;
mod digest;
pub mod enforce;
mod error;
mod event;
mod evidence;
mod gate;
mod ledger;
mod observation;
mod outline;
mod registry;
mod row;
mod run;
mod setup;
mod start;
mod state;
mod step;
mod trace;

pub use brief::Brief;
pub use check::{Check, CheckOutcome, Stream, spelled};
pub use context::{Context, Mode};
pub use error::{Ending, Error, Fault, Refusal};
pub use event::Event;
pub use evidence::{Evidence, Freshness, Grade};
pub use gate::{Guide, Position, Progress, View, Warning};
pub use outline::{Forbid, Need, NeedKind, Outline, PhaseOutline, Question, Test};

use observation::HookObservation;
pub use registry::{
    OpenRun, current_run, find_run, latest_run, open_runs, project_runs, run_to_resume, runs_in,
    trace_dir,
};
pub use row::{Call, Row};
pub use run::{Record, Run};
pub use setup::{Origin, Setup};
pub use start::{record_decision, start};
pub use state::{Answer, Proof, Standing, State};
pub use step::{Attestation, Outcome, Step, abort, parse_claims};
pub use trace::{Trace, TracePaths};
