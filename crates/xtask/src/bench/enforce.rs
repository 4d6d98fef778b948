//! The enforce group.

use super::Bench;

pub(super) fn run(_bench: &Bench) {}
