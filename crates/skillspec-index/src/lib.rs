//! The skill catalogue, usage store and prompt router.
//!
//! An [`Index`] keeps itself current and answers which skill a prompt asks for. [`activation`]
//! turns a skill into what an agent reads, [`session`] remembers what it has read, and
//! [`usage`] keeps the long record.

#![warn(missing_docs)]

pub mod activation;
mod entry;
mod error;
mod index;
pub mod listing;
mod places;
mod rank;
pub mod resources;
pub mod session;
mod store;
pub mod text;
pub mod usage;

pub use entry::{Entry, Root};
pub use error::Error;
pub use index::{Index, Location};
pub use places::Places;
pub use rank::{Answer, Band, Candidate, Reason};
pub use store::Changes;
