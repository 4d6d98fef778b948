//! Grades the evidence of a run against its contract. Nothing here writes to a run.
//!
//! [`align`] gives the verdict. It checks that the ledger is intact and that the contract still
//! makes the same decision, and then grades each obligation: every question, requirement, phase and
//! forbid of the run's plan. [`timeline()`] describes the ledger's rows for people.

#![warn(missing_docs)]

mod checks;
mod files;
mod guard;
mod obligations;
pub mod receipt;
mod report;
mod timeline;

use skillspec_contract::Contract;
use skillspec_runtime::{Error, Record};

pub use self::report::{
    Check, Completion, DeniedCall, Grades, Kind, Obligation, ProofDigest, Report, Status, Summary,
    Tokens,
};
pub use self::timeline::{Moment, Tone, timeline};

/// The contract that a run's decision is replayed against.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    /// A contract that the caller has loaded.
    Given(&'a Contract),
    /// The contract's file as it is now. If that cannot be read, the run's own copy is used.
    Current,
    /// The run's own copy, so that later edits to the contract do not affect the verdict.
    Snapshot,
}

/// Replays the decision, checks the ledger and grades every obligation. With `strict`, an
/// obligation that is only claimed counts as unproven.
pub fn align(record: &Record, against: Against<'_>, strict: bool) -> Result<Report, Error> {
    grade(record, against, strict, Vec::new())
}

/// [`align`], with `more_checks` counted in the verdict.
fn grade(
    record: &Record,
    against: Against<'_>,
    strict: bool,
    more_checks: Vec<Check>,
) -> Result<Report, Error> {
    let mut notes = Vec::new();
    let mut checks = checks::all(record, against, &mut notes)?;
    let brief = record.run.brief().ok();
    let brief = brief.as_ref();
    let mut obligations = obligations::all(&record.run, brief, &mut notes);
    if record.run.state().is_guard() {
        guard::keep_owed(record.run.state(), &mut obligations, &mut notes);
    }
    let (files_check, changed_files) =
        files::grade(&record.run, brief, &mut obligations, &mut notes);
    checks.extend(files_check.into_iter().chain(more_checks));
    if strict {
        obligations.iter_mut().for_each(Obligation::reject_if_only_claimed);
    }
    Ok(Report::new(record, brief, checks, obligations, notes, strict, changed_files))
}
