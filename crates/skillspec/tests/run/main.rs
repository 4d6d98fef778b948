//! Guided runs, through the real binary.
#![cfg(unix)]

mod checks;
mod durability;
mod gates;
mod misbehaviour;
mod reference;
mod reports;
mod resume;
mod routes;
mod support;
