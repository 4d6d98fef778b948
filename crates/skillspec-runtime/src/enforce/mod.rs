//! Verdicts on tool calls during a run.
