//! What each agent client loads, lists and sends to hooks.

pub mod hooks;

pub mod loader;

pub mod transcripts;

mod client;
mod machine;

pub use client::{Harness, UnknownHarness};
pub use machine::Machine;
