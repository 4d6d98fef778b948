//! Where skills come from, and which of their files are installed: sources, the lock file, and how
//! installed copies differ from it. Nothing that a source holds is ever run.
//!
//! `skillspec-engine` sequences these parts into `add`, `update`, `sync`, `remove` and `list`.

#![warn(missing_docs)]

mod address;
mod changed;
mod clone;
mod error;
mod git;
mod history;
mod source;
mod submodules;

// These serve the engine, and may change in any release.
#[doc(hidden)]
pub mod builds;
#[doc(hidden)]
pub mod foreign;
#[doc(hidden)]
pub mod installed;
#[doc(hidden)]
pub mod lock;
#[doc(hidden)]
pub mod merge;
#[doc(hidden)]
pub mod originals;
#[doc(hidden)]
pub mod store;

pub use changed::changed_since;
pub use error::Error;
pub use source::{Source, fetch, fetch_repository};
