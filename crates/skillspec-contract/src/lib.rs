//! The typed skill contract: validation, composition, decisions and boundaries.

pub mod author;

pub mod boundary;
