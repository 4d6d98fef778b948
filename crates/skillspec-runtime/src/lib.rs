//! Guided runs: the run directory, its ledger, the gates that an agent is shown, and a hook's
//! verdicts on tool calls.
//!
//! # Terms
//!
//! - A **run** is one execution of a contract for one request. It lives in a run directory.
//! - The **decision trace** ([`Trace`]) records which rules matched the request and which route
//!   they chose. It is written once, when the run starts.
//! - The **ledger** is `execution.jsonl`, an append-only list of [`Row`]s. Each row holds the hash
//!   of the one before it, so an edit can be detected.
//! - The **plan** ([`Outline`]) lists the run's phases and their **needs** ([`Need`]): the
//!   requirements, checks and closing work that take proof.
//! - A **gate** is a point at which the run waits for proof. Each phase has one, and the **closing
//!   gate** follows the last phase. The word also means the instructions that the agent is shown
//!   there ([`Guide`]).
//! - A **guard run** is one that a hook opens and advances by itself, from the agent's ordinary
//!   calls. Any other run is **guided**: the agent is shown gates, and takes the steps.
//! - A **tree** is a record of the project's files at one moment.
//! - A **forbid** is the name of something that the contract prohibits.
//! - The **user folder** is skillspec's state folder in the user's home. A sandboxed agent can read
//!   it but not write to it.
//! - A **v0 run** was written in the `skillspec/v0` format, whose ledger has no hashes and no plan.
//!   The first [`Step`] on such a run adopts it, by adding both.
//!
//! # How a run changes
//!
//! A run's [`State`] is computed from the ledger's rows alone. Each row is checked against that
//! state before it is written, and again whenever the ledger is replayed. An agent's command adds
//! rows through a [`Step`], and a hook adds them through [`enforce::Hook`].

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
mod guard;
mod ledger;
mod observation;
mod outline;
mod params;
mod plan_additions;
mod prune;
pub mod receipt;
mod registry;
#[doc(hidden)]
pub mod replay;
mod row;
mod run;
mod setup;
mod start;
mod state;
mod step;
mod trace;
mod tree;

pub use brief::Brief;
pub use check::{Check, CheckOutcome, Stream, spelled};
pub use context::{Context, Mode};
pub use error::{Ending, Error, Fault, Refusal};
pub use event::Event;
pub use evidence::{Evidence, Freshness, Grade};
pub use gate::{Guide, Position, Progress, View, Warning};
#[doc(hidden)]
pub use guard::catch_up;
pub use outline::{Forbid, Need, NeedKind, Outline, PhaseOutline, Question, Test};

use observation::HookObservation;
#[doc(hidden)]
pub use prune::{abandoned_runs, prune};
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
