//! What each agent client loads, lists and sends to hooks.

pub mod changes;
pub mod destinations;
pub mod hooks;
pub mod loader;
pub mod settings;
pub mod transcripts;

mod choices;
mod client;
mod clients;
mod inventory;
mod listing;
mod loading;
mod machine;
mod roots;
mod view;
mod visibility;

pub use choices::Choices;
pub use client::{Harness, UnknownHarness};
pub use inventory::{Installed, Inventory};
pub use listing::{Entry, Fate, Limits, Line, Listing, Retention, Unit};
pub use loading::{
    FACADE_KEY, Loading, Outcome, is_facade, is_known_field, is_plugin, loads_everywhere,
    needs_activation,
};
pub use machine::Machine;
pub use roots::{Root, Scope, plugin_name};
pub use view::{Problem, View};
pub use visibility::{Concealment, Visibility};
