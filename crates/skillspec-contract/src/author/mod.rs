//! Writing contracts: a draft from a skill's prose, and a contract as prose again.

#[doc(hidden)]
pub mod draft;
#[doc(hidden)]
pub mod drift;
#[doc(hidden)]
pub mod guard;
mod import;
mod language;
mod markdown;
mod paths;
mod quote;
#[doc(hidden)]
pub mod update;
mod words;

#[doc(hidden)]
pub use import::update_draft;
pub use import::{Draft, DraftSummary, GuidedRun, UnreadRule, draft};
pub use markdown::{linked_markdown, standalone_markdown};
pub use paths::{Moves, named_files, written_paths};
pub use quote::yaml_scalar;
