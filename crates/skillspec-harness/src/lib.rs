//! What each agent client loads, lists and sends to hooks.
//!
//! A client, such as Claude Code or Codex, is called a [`Harness`] in types and flags. This crate
//! holds the facts about each client and no policy:
//!
//! - [`Harness::inventory`] finds the skills that a client would load, and predicts the
//!   **listing**, which is the list of skill names and descriptions that the client sends to its
//!   model.
//! - [`hooks`] translates between each client's hook protocol and one common event.
//! - [`loader`] compiles a contract to a skill folder and installs it.
//! - [`settings`] and [`changes`] edit a client's files in a way that can be undone.
//! - [`transcripts`] reads skill activations from the clients' session logs.

#![warn(missing_docs)]

pub mod changes;
pub mod destinations;
#[doc(hidden)]
pub mod headless;
pub mod hooks;
#[doc(hidden)]
pub mod instructions;
pub mod loader;
#[doc(hidden)]
pub mod sessions;
pub mod settings;
#[doc(hidden)]
pub mod startup;
pub mod transcripts;

mod choices;
mod clients;
mod disk;
mod harness;
mod installed;
mod inventory;
mod listing;
mod loading;
mod machine;
mod output_limit;
mod placement;
mod plugin;
mod roots;
mod view;
mod visibility;

pub use choices::Choices;
#[doc(hidden)]
pub use clients::CODEX_SIDECAR;
pub use harness::{Harness, UnknownHarness};
pub use installed::Installed;
pub use inventory::Inventory;
pub use listing::{Entry, Fate, Limits, Line, Listing, Retention, Unit};
pub use loading::{
    FACADE_KEY, Loading, Outcome, is_facade, is_known_field, loads_everywhere, needs_activation,
};
pub use machine::Machine;
#[doc(hidden)]
pub use placement::{Misplaced, misplaced, owner_of};
pub use plugin::{is_plugin, plugin_name};
pub use roots::{Root, Scope};
pub use view::{Problem, View};
pub use visibility::{Concealment, Visibility};
