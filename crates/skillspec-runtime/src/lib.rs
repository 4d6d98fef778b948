//! Guided runs: run directory, ledger, gates and verdicts on tool calls.
//!
//! A run's record is its decision trace and its ledger. A [`State`] is a fold over the ledger's
//! rows, and every row is admitted by that state before it is written and again when it is
//! replayed. [`Step`] is the only way for an agent to add rows, and `Run::witness` the only
//! way for a hook.

mod brief;
mod check;
mod context;
pub mod enforce;
mod error;
mod evidence;
mod gate;
mod ledger;
mod outline;
mod record;
mod registry;
mod run;
mod setup;
mod start;
mod state;
mod step;
mod trace;
mod witness;

pub use brief::Brief;
pub use check::{Check, CheckOutcome, Stream, spelled};
pub use context::{Context, Mode};
pub use error::{Error, Refusal};
pub use evidence::Freshness;
pub use gate::{Guide, Position, Progress, Warning};
pub use ledger::row::{Call, Event, Evidence, Grade, Row};
pub use outline::{Forbid, Need, NeedKind, Outline, PhaseOutline, Question, Test};
pub use record::Record;
pub use registry::{
    OpenRun, current_run, find_run, latest_run, open_runs, project_runs, run_to_resume, runs_in,
    trace_dir,
};
pub use run::Run;
pub use setup::{Origin, Setup};
pub use start::{record_decision, start};
pub use state::{Answer, Ending, Fault, Proof, Standing, State};
pub use step::{Attestation, Outcome, Step, View, abort, parse_claims};
pub use trace::{Trace, TracePaths};
use witness::Witness;
