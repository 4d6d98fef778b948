//! Fits a skill library into a listing budget, and puts it back.

pub mod admit;
