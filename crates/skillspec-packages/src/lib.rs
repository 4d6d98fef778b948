//! Where skills come from: a local path, or a temporary clone of a git repository. Nothing that
//! a source holds is ever run.

#![warn(missing_docs)]

mod address;
mod changed;
mod clone;
mod error;
mod git;
mod source;

pub use changed::changed_since;
pub use error::Error;
pub use source::{Source, fetch};
