//! Grades the evidence of a run against its contract. Nothing here writes to a run.

#![warn(missing_docs)]

mod checks;
mod obligations;
mod report;
mod timeline;

use skillspec_contract::Contract;
use skillspec_runtime::{Error, Record};

pub use self::report::{
    Check, Completion, Grades, Kind, Obligation, ProofDigest, Report, Status, Summary, Tokens,
};
pub use self::timeline::{Moment, Tone, timeline};

/// The contract that a run's decision is replayed against.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    Given(&'a Contract),
    /// The contract where the run found it, if it is still there; else the run's own copy.
    Current,
    /// The run's own copy, which gives the verdict as it was at the time.
    Snapshot,
}

/// Replays the decision, checks the record and grades every obligation. With `strict`, what
/// rests on the agent's word alone is unproven.
pub fn align(record: &Record, against: Against<'_>, strict: bool) -> Result<Report, Error> {
    let mut notes = Vec::new();
    let checks = checks::all(record, against, &mut notes)?;
    let mut obligations = obligations::all(&record.run, &mut notes);
    if strict {
        obligations.iter_mut().for_each(Obligation::reject_if_only_claimed);
    }
    Ok(Report::new(record, checks, obligations, notes, strict))
}
