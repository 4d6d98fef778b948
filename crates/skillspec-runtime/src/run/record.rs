//! Reads a run in full, verifying and replaying every row.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillspec_contract::Contract;
use skillspec_parser::files;

use crate::brief::Snapshot;
use crate::ledger::chain::{self, Scan};
use crate::ledger::checkpoint::{Checkpoint, TrustedHead};
use crate::ledger::{self, Ledger};
use crate::setup::{self, sources_of};
use crate::{Brief, Context, Error, Event, Fault, Origin, Row, Run, Setup, State, Trace};

/// A run together with all of its ledger's rows. Reading one writes nothing.
#[derive(Debug)]
#[non_exhaustive]
pub struct Record {
    /// The run. Any damage that was found is among its state's faults.
    pub run: Run,
    /// The rows in order, without those of an interrupted write.
    pub rows: Vec<Row>,
    /// The numbers of the lines in a v0 ledger that could not be read as rows.
    pub skipped_lines: Vec<usize>,
}

impl Record {
    /// Replays the ledger in `dir`, and checks it against the last row that a hook saw. `contract`
    /// is used only for a v0 run, which keeps no copy of its own.
    pub fn read(dir: &Path, contract: Option<&Contract>, context: &Context) -> Result<Self, Error> {
        let ledger = Ledger::shared(dir)?;
        let mut record = Self::replay(dir, &ledger, Checkpoint::read(dir), contract, context)?;
        let trusted =
            context.user_dir.as_ref().map(|user| TrustedHead::path(user, record.run.id()));
        if let Some(TrustedHead { head, .. }) = trusted.and_then(|path| TrustedHead::read(&path))
            && !record.rows.iter().any(|row| row.seq == head.seq && row.hash == head.hash)
        {
            record.run.state.add_fault(Fault::Lost { seq: head.seq });
        }
        Ok(record)
    }

    pub(crate) fn replay(
        dir: &Path,
        ledger: &Ledger,
        checkpoint: Option<Checkpoint<'_>>,
        contract: Option<&Contract>,
        context: &Context,
    ) -> Result<Self, Error> {
        let bytes = ledger.read_all()?;
        let scan = chain::scan(&bytes);
        let first = scan.rows.iter().find(|row| row.event == Event::RunStarted && row.is_chained());
        let opening = first.and_then(|row| row.origin.clone().zip(row.setup.clone()));
        let (mut state, v0_brief) = match opening {
            Some((origin, _))
                if ![setup::SCHEMA, setup::SCHEMA_V2].contains(&origin.schema.as_str()) =>
            {
                return Err(Error::Newer { path: dir.join(ledger::FILE), schema: origin.schema });
            }
            Some((origin, setup)) => (State::new(*origin, *setup), None),
            None => {
                reconstruct(dir, contract, context).map(|(state, brief)| (state, Some(brief)))?
            }
        };
        scan.faults.iter().for_each(|fault| state.add_fault(fault.clone()));
        scan.rows.iter().for_each(|row| state.replay(row));
        let cut_short = scan.torn.is_some() && !bytes.ends_with(b"\n");
        if let Some(earlier) = checkpoint.filter(|earlier| !scan.holds(&earlier.head))
            && !(cut_short && only_progress_is_lost(&earlier, &scan, &state))
        {
            state.add_fault(Fault::Lost { seq: earlier.head.seq });
        }
        let run = Run::new(dir, state, scan.head, scan.torn, v0_brief);
        Ok(Self { run, rows: scan.rows, skipped_lines: scan.skipped })
    }

    /// Adds rows from another ledger file, in memory only. They count as claims, like v0 rows.
    pub fn extend(&mut self, claims: impl IntoIterator<Item = Row>) {
        for claim in claims {
            let seq = self.rows.last().map_or(0, |row| row.seq).saturating_add(1);
            let row = Row { seq, prev: None, ..claim };
            self.run.state.replay(&row);
            self.rows.push(row);
        }
    }
}

/// Whether rows that the checkpoint knows, and the ledger lacks, can be put down to a power cut
/// rather than to tampering. They can if only the last command's rows are gone, and none of them
/// recorded a failure or a violation.
fn only_progress_is_lost(earlier: &Checkpoint<'_>, scan: &Scan, now: &State) -> bool {
    let failures = |state: &State| {
        let slots = state.all_slots();
        let failed = slots.filter(|slot| state.proof_at(*slot).is_some_and(|proof| !proof.passed));
        let flags: u64 = state.outline().forbids.iter().map(|forbid| state.flags(&forbid.id)).sum();
        [failed.count() as u64, state.violations().len() as u64, flags]
    };
    scan.head.seq == earlier.settled
        && earlier.state.is_open()
        && failures(&earlier.state).into_iter().zip(failures(now)).all(|(then, now)| then <= now)
}

/// Rebuilds the initial state from the decision trace, for a ledger that has no `run_started` row.
/// That is either a v0 run or a damaged one.
fn reconstruct(
    dir: &Path,
    given: Option<&Contract>,
    context: &Context,
) -> Result<(State, Brief), Error> {
    let trace = Trace::read(dir)?;
    let input = trace.input().ok_or_else(|| Error::damaged(dir, "its trace holds no input"))?;
    let snapshot = trace.field("spec_fingerprint").and_then(|hash| Snapshot::read(dir, hash));
    let (spec, sources) = match (snapshot, given) {
        (Some(spec), _) => (spec, Vec::new()),
        (None, Some(contract)) => (contract.spec().clone(), sources_of(contract, &context.cwd)),
        (None, None) => {
            let path = named_contract(dir, context).ok_or_else(|| Error::NoContract(dir.into()))?;
            let contract = Contract::load(&path)?;
            (contract.spec().clone(), sources_of(&contract, &context.cwd))
        }
    };
    let folder = sources.first().and_then(|(path, _)| path.parent()).unwrap_or(dir).to_owned();
    let brief = Brief::new(spec, folder, input, None);
    let fingerprint = Snapshot::of(brief.written()).fingerprint;
    let origin = Origin::new(dir, &brief, &trace, context);
    let mut state =
        State::new(origin, Setup::new(&brief, fingerprint, sources, &context.project, None));
    if trace.has_chained_ledger() {
        state.add_fault(Fault::Headless);
    }
    Ok((state, brief))
}

/// Finds the contract that a v0 run's status files name. They hold the path as it was typed, so it
/// is tried from the working directory and from each folder above the run.
fn named_contract(dir: &Path, context: &Context) -> Option<PathBuf> {
    let named = |file: &str, pointer: &str| {
        let bytes = files::read(&dir.join(file), 16 << 20).ok()?;
        let document: Value = serde_json::from_slice(&bytes).ok()?;
        document.pointer(pointer)?.as_str().map(PathBuf::from)
    };
    let path =
        named("guide-state.json", "/start/spec").or_else(|| named("alignment.json", "/spec"))?;
    let bases = [context.cwd.as_path()].into_iter().chain(dir.ancestors());
    bases.map(|base| base.join(&path)).find(|path| path.is_file())
}
