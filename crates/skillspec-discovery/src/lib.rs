//! Fits a skill library into a listing budget, and puts it back.

pub mod admit;

mod distil;
mod profile;
mod taxonomy;

pub use distil::Distiller;
pub use profile::{Lexicon, Profile};
pub use taxonomy::{Domain, OTHER, Taxonomy};
