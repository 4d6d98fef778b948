//! The audit, from folders on disk to findings.
#![cfg(unix)]

mod archive;
mod properties;
mod reach;
mod rules;
