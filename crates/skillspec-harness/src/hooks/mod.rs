//! Each client's hook protocol and hook settings, behind one neutral event.

mod answer;
mod event;
mod fields;
mod handler;
mod health;
mod layout;
mod outcome;
mod payload;
mod setup;
#[cfg(test)]
mod tests;
mod tools;

pub use answer::Answer;
pub use event::{Action, Event, EventKind, StartSource, ToolCall};
pub use handler::Handler;
pub use health::{Installation, Obstacle, installations};
pub use layout::{CLIENTS, Support, guarded_files, project_folder};
pub use outcome::Outcome;
pub use setup::{Edit, install, remove};
