//! Finding skills and their files on disk.

pub(crate) mod bundle;
mod listing;
pub(crate) mod problem;
pub(crate) mod skills;
mod traversal;

pub use listing::Listing;
pub use traversal::{Candidate, Visit, Walker};
