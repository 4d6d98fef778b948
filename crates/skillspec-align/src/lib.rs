//! Grades the evidence of a run against its contract.
