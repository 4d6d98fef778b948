//! Each client's hook protocol and hook settings.
//!
//! [`Event::parse`] reads any client's payload, and [`Event::render`] writes an [`Answer`] in that
//! client's format. [`install()`], [`remove()`] and [`installations()`] manage the settings entries that
//! make a client run skillspec.

mod activation;
mod allow_rules;
mod answer;
mod call;
mod claude_settings;
mod command;
mod entry;
mod event;
pub(crate) mod fields;
mod guards;
mod handler;
mod install;
mod installations;
pub(crate) mod local;
mod mcp;
mod obstacle;
mod outcome;
mod payload;
mod plugin;
mod search;
mod support;
mod switches;
#[cfg(test)]
mod tests;
mod texts;
mod tools;
mod transcript;
mod trust;

pub use answer::Answer;
pub use call::{Action, ToolCall};
pub use event::{Event, EventKind, StartSource};
pub use guards::{INSTALLED_GUARDS, PROJECT_GUARD, installed_guard_path};
pub use handler::Handler;
pub use install::{
    Edit, install, install_allowing, install_for_subfolders, remove, remove_for_subfolders,
};
pub use installations::{Installation, installations, warnings};
pub use obstacle::Obstacle;
pub use outcome::Outcome;
pub(crate) use payload::is_from_user;
pub use payload::stops_unfinished;
pub use support::{CLIENTS, Support, guarded_files, project_folder};
pub use texts::text_edits;
pub(crate) use trust::approval;
