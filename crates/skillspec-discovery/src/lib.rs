//! Fits a skill library into a client's listing budget, and undoes those changes on request.
//!
//! [`compile`] works out a [`Plan`] for each client from the files as they were before any
//! compile, and the [`Update`] that leads there from the files as they are. [`State::commit`] is
//! the only thing that writes.

#![warn(missing_docs)]

pub mod admit;

mod distil;
mod history;
mod pattern;
mod plan;
mod policy;
mod profile;
mod state;
mod status;
mod taxonomy;
mod tier;

pub use history::History;
pub use plan::{
    Compilation, Context, Facade, Placement, Plan, Size, Stage, TierTotal, compile, domains,
};
pub use policy::{Policy, Request};
pub use state::{Action, FileUpdate, State, StateError, Update};
pub use status::{ClientStatus, Drift, Move, status};
pub use taxonomy::Taxonomy;
pub use tier::Tier;
