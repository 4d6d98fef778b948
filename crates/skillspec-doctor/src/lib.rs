//! Audits skills: rules, score, fixes, reach and budget.

pub mod budget;
