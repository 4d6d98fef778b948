//! The typed skill contract: validation, composition, decisions and boundaries.
//!
//! [`Contract::load`] gives a contract that is known to be valid, and [`check`] gives everything
//! that is wrong with one. Nothing in this crate runs a command.

pub mod author;
pub mod boundary;
mod compose;
mod cursor;
mod decide;
mod diagnostic;
mod effective;
mod faults;
mod load;
mod losses;
pub mod model;
mod phrase;
pub mod prose;
mod schema;
mod shape;
mod validate;

pub use decide::{Basis, Decision, MatchedRule, RouteSelection};
pub use diagnostic::{Code, Diagnostic, Severity};
pub use effective::{EffectiveBoundary, effective_boundary, forbidden, stated_boundaries};
pub use load::{
    Checked, Contract, FILE_NAME, LoadError, MAX_BYTES, check, check_text, contract_path,
};
pub use losses::{Loss, LossKind};
pub use model::*;
pub use phrase::{Outcome, phrase_matches};
pub use schema::json_schema;
