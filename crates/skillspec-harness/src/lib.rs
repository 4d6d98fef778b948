//! What each agent client loads, lists and sends to hooks.

#![warn(missing_docs)]

pub mod changes;
pub mod destinations;
pub mod hooks;
pub mod loader;
pub mod settings;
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
mod plugin;
mod roots;
mod view;
mod visibility;

pub use choices::Choices;
pub use harness::{Harness, UnknownHarness};
pub use installed::Installed;
pub use inventory::Inventory;
pub use listing::{Entry, Fate, Limits, Line, Listing, Retention, Unit};
pub use loading::{
    FACADE_KEY, Loading, Outcome, is_facade, is_known_field, loads_everywhere, needs_activation,
};
pub use machine::Machine;
pub use plugin::{is_plugin, plugin_name};
pub use roots::{Root, Scope};
pub use view::{Problem, View};
pub use visibility::{Concealment, Visibility};
