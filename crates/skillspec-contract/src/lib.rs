//! The typed skill contract: validation, composition, decisions and boundaries.
//!
//! [`Contract::load`] gives a contract that is known to be valid, and [`check`] gives everything
//! that is wrong with one. Nothing in this crate runs a command.

#![warn(missing_docs)]

pub mod author;
pub mod boundary;
mod checklist;
mod compose;
mod conflicts;
pub mod conformance;
mod contract_file;
mod cursor;
mod decide;
pub mod deps;
mod diagnostic;
mod diff;
mod effective;
mod faults;
mod find;
mod full_json;
mod load;
mod losses;
mod mermaid;
pub mod model;
pub mod navigate;
mod origin;
mod phrase;
pub mod prose;
mod scenario;
mod schema;
mod shape;
#[doc(hidden)]
pub mod v2;
mod validate;

pub use checklist::{Checklist, ToolBoundary};
pub use conflicts::{Conflict, conflicts};
pub use contract_file::{FILE_NAME, MAX_BYTES, PROJECT_FILE_NAME, contract_path};
pub use decide::{Basis, Decision, MatchedRule, RouteSelection};
pub use diagnostic::{Code, Diagnostic, Severity};
pub use diff::{Change, Diff, Redecided, diff};
pub use effective::{EffectiveBoundary, effective_boundary, forbidden, stated_boundaries};
pub use find::find_contracts;
pub use full_json::in_full;
pub use load::{Checked, Contract, LoadError, check, check_text};
pub use losses::{Loss, LossKind};
pub use mermaid::mermaid;
pub use model::*;
pub use navigate::UnknownName;
pub use origin::Location;
pub use phrase::Outcome;
pub use scenario::{Failure, TestReport, TestResult, run_tests};
pub use schema::json_schema;
