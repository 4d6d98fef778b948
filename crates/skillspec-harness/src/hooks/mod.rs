//! Each client's hook protocol and hook settings.
//!
//! [`Event::parse`] reads any client's payload, and [`Event::render`] writes an [`Answer`] in that
//! client's format. [`install()`], [`remove()`] and [`installations()`] manage the settings entries that
//! make a client run skillspec.

mod answer;
mod call;
mod event;
mod fields;
mod handler;
mod install;
mod installations;
mod outcome;
mod payload;
mod support;
#[cfg(test)]
mod tests;
mod tools;

pub use answer::Answer;
pub use call::{Action, ToolCall};
pub use event::{Event, EventKind, StartSource};
pub use handler::Handler;
pub use install::{Edit, install, remove};
pub use installations::{Installation, Obstacle, installations};
pub use outcome::Outcome;
pub use support::{CLIENTS, Support, guarded_files, project_folder};
