//! The audit group.

use super::Bench;

pub(super) fn run(_bench: &Bench) {}
