//! Judges skills before they are installed. Nothing of theirs is run, and nothing is written
//! but the [`Register`].

mod collisions;
mod judge;
mod namesake;
mod needs;
mod offer;
mod pairs;
mod policy;
mod register;
mod report;
mod signature;

pub use judge::{AdmitError, Gate};
pub use offer::Offer;
pub use policy::{Concern, Policy};
pub use register::{Register, RegisterError};
pub use report::{Admission, Judged, Objection, Plugin, Standing, Update};
pub use signature::Signature;
