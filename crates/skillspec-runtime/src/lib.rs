//! Guided runs: run directory, ledger, gates and verdicts on tool calls.

pub mod enforce;
