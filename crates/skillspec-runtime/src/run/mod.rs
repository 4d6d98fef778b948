//! A run directory, opened for reading.

mod changes;
mod cycles;
mod on_disk;
mod record;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_contract::Contract;
use skillspec_contract::boundary::Policy;
use skillspec_contract::v2::Quote;
use skillspec_harness::loader::is_same;
use skillspec_parser::files;

pub use self::record::Record;
use crate::brief::Snapshot;
use crate::digest::{digest, digest_file};
use crate::ledger::chain::Head;
use crate::ledger::checkpoint::{Checkpoint, read_hashed, write_hashed};
use crate::ledger::{self, Batch, Ledger};
use crate::setup::{self, hash_of_source};
use crate::state::NeedSlot;
use crate::{Brief, Context, Error, Evidence, Freshness, Row, Standing, State, Trace, evidence};

const POLICY_FILE: &str = "policy.json";

/// A run: its directory and its current [`State`]. Use a [`Step`](crate::Step) to change it, and a
/// [`Record`] to read its rows.
#[derive(Debug)]
pub struct Run {
    dir: PathBuf,
    id: String,
    root: PathBuf,
    location: Location,
    pub(crate) state: State,
    pub(crate) head: Head,
    /// The line at which an interrupted write begins.
    pub(crate) torn: Option<usize>,
    /// The contract of a v0 run, until a step adopts the run and stores the contract in it.
    pub(crate) v0_brief: Option<Box<Brief>>,
}

/// Where a run directory is, compared with where it was made.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Location {
    /// It has not moved.
    Original,
    /// It is at the same path inside a project that was itself moved or checked out elsewhere.
    Moved,
    /// It was copied out of its project.
    Copied,
    /// It was unpacked from a receipt, which holds no logs.
    Receipt,
}

/// The content of `policy.json`, which saves a hook from loading the contract on every call.
#[derive(Serialize, Deserialize)]
struct CachedPolicy {
    /// What the policy was compiled from: skillspec's version, the hashes of the contract and of its
    /// boundaries, the route that was chosen, and the phase.
    key: [Option<String>; 4],
    policy: Policy,
}

impl Run {
    /// Opens a run from its checkpoint, which takes the same time however long the ledger is. The
    /// ledger is replayed only if it has changed since the checkpoint was written.
    pub fn open(dir: &Path) -> Result<Self, Error> {
        Self::open_with(dir, None, &Context::new(dir, 0))
    }

    /// Like [`Self::open`], but with the contract and context that a v0 run needs, as it stores
    /// neither.
    pub fn open_with(
        dir: &Path,
        contract: Option<&Contract>,
        context: &Context,
    ) -> Result<Self, Error> {
        Self::load(dir, &Ledger::shared(dir)?, contract, context)
    }

    /// Like [`Self::open`], but it never writes a checkpoint.
    pub(crate) fn peek(dir: &Path, context: &Context) -> Result<Self, Error> {
        Ok(Record::read(dir, None, context)?.run)
    }

    /// `contract` and `context` matter only for a v0 run.
    pub(crate) fn load(
        dir: &Path,
        ledger: &Ledger,
        contract: Option<&Contract>,
        context: &Context,
    ) -> Result<Self, Error> {
        match Checkpoint::read(dir) {
            Some(found) if found.describes(ledger) => {
                Ok(Self::new(dir, found.state.into_owned(), found.head, None, None))
            }
            stale => {
                let run = Record::replay(dir, ledger, stale, contract, context)?.run;
                // Keep a checkpoint that disagrees with the ledger: it is the evidence of the
                // damage.
                if run.state.faults().is_empty() && run.torn.is_none() && run.v0_brief.is_none() {
                    Checkpoint::write(dir, ledger, &run.head, run.head.seq, &run.state);
                }
                Ok(run)
            }
        }
    }

    pub(crate) fn new(
        dir: &Path,
        state: State,
        head: Head,
        torn: Option<usize>,
        v0_brief: Option<Brief>,
    ) -> Self {
        let origin = state.origin();
        let same = dir == origin.run_dir || is_same(dir, &origin.run_dir);
        let inside =
            origin.run_dir.strip_prefix(&origin.root).ok().filter(|path| dir.ends_with(path));
        let (location, root) =
            match inside.and_then(|path| dir.ancestors().nth(path.iter().count())) {
                _ if same => (Location::Original, origin.root.clone()),
                Some(root) => (Location::Moved, root.to_owned()),
                None => (Location::Copied, origin.root.clone()),
            };
        let id = origin.run_dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let v0_brief = v0_brief.map(Box::new);
        Self { dir: dir.to_owned(), id, root, location, state, head, torn, v0_brief }
    }

    pub(crate) fn mark_as_receipt(&mut self) {
        self.location = Location::Receipt;
    }

    /// If this directory came with a copy of the project, the one that it is a copy of.
    pub(crate) fn original(&self) -> Option<&Path> {
        let made_in = &self.state.origin().run_dir;
        (self.location == Location::Moved && made_in.join(ledger::FILE).exists()).then_some(made_in)
    }

    /// Whether the directory is where it was made.
    pub(crate) fn is_in_place(&self) -> bool {
        self.location == Location::Original
    }

    /// The name that the run's directory had when it was created.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The run directory, as it was given when the run was opened.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The project root, where the run's globs are resolved and its checks are run.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The state after the ledger's last row.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The number and hash of the ledger's last row.
    pub fn head(&self) -> (u64, &str) {
        (self.head.seq, &self.head.hash)
    }

    /// If the ledger ends in an interrupted write, the line at which that begins. Those rows do not
    /// count.
    pub fn torn_line(&self) -> Option<usize> {
        self.torn
    }

    /// Whether the ledger carries the plan. A v0 run's does not, until a step adopts it.
    pub fn has_plan(&self) -> bool {
        self.v0_brief.is_none()
    }

    /// The path of the run's contract, followed by those of the files that it extends and includes.
    pub fn contract_files(&self) -> Vec<PathBuf> {
        let here = |path: &PathBuf| match path.strip_prefix(&self.state.origin().root) {
            Ok(inside) if self.location == Location::Moved => self.root.join(inside),
            _ => path.clone(),
        };
        self.state.setup().sources.iter().map(|(path, _)| here(path)).collect()
    }

    /// Whether the contract's files still have the hashes that the ledger last recorded.
    pub fn contract_is_unchanged(&self) -> bool {
        let mut pairs = self.contract_files().into_iter().zip(&self.state.setup().sources);
        pairs.all(|(path, (_, hash))| hash_of_source(&path).as_ref() == Some(hash))
    }

    /// The path of `execution.jsonl`.
    pub fn ledger_path(&self) -> PathBuf {
        self.dir.join(ledger::FILE)
    }

    /// The request that the run was started for.
    pub fn input(&self) -> Result<String, Error> {
        let input = Trace::read_input(&self.dir)?;
        if digest(input.as_bytes()) != self.state.origin().input_sha256 {
            return Err(Error::damaged(&self.dir, "the input in its decision trace was edited"));
        }
        Ok(input)
    }

    /// The run's contract and decision, from the copy in the run directory. If that is lost, the
    /// original file is used, provided that it has not changed.
    pub fn brief(&self) -> Result<Brief, Error> {
        if let Some(brief) = &self.v0_brief {
            return Ok(Brief::clone(brief));
        }
        let (setup, files) = (self.state.setup(), self.contract_files());
        let file = files.first().ok_or_else(|| Error::NoContract(self.dir.clone()))?;
        let spec = Snapshot::read(&self.dir, &setup.spec_fingerprint).or_else(|| {
            let spec = Contract::load(file).ok()?.spec().clone();
            (Snapshot::of(&spec).fingerprint == setup.spec_fingerprint).then_some(spec)
        });
        let spec = spec.ok_or_else(|| Error::NoContract(self.dir.clone()))?;
        let folder = file.parent().unwrap_or(file).to_owned();
        let (route, values) = (setup.rerouted.as_deref(), setup.params.clone());
        Ok(Brief::with_params(spec, folder, &self.input()?, route, values)
            .chosen_by(setup.chosen_by))
    }

    /// The sentence behind the tool or requirement `name`, with its file as a path from the project
    /// root if it is inside the project.
    pub(crate) fn quote(&self, name: &str) -> Option<Quote> {
        (self.state.origin().schema != setup::SCHEMA).then_some(())?;
        let mut quote = Snapshot::quote(&self.dir, &self.state.setup().spec_fingerprint, name)?;
        let file = files::normalize(&self.contract_files().first()?.parent()?.join(&quote.file));
        quote.file = files::slashed(file.strip_prefix(&self.root).unwrap_or(&file));
        Some(quote)
    }

    /// The policy for tool calls at the current gate. It is compiled once for each gate, and cached
    /// in the run directory.
    pub fn policy(&self) -> Result<Policy, Error> {
        let (setup, phase) = (self.state.setup(), self.state.phase());
        let version = Some(env!("CARGO_PKG_VERSION"));
        let plan = format!("{} {}", setup.spec_fingerprint, setup.outline.boundaries);
        let key = [version, Some(plan.as_str()), setup.rerouted.as_deref(), phase];
        let (key, path) = (key.map(|part| part.map(str::to_owned)), self.dir.join(POLICY_FILE));
        if let Some(cached) = read_hashed::<CachedPolicy>(&path).filter(|cached| cached.key == key)
        {
            return Ok(cached.policy);
        }
        let cached = CachedPolicy { key, policy: self.brief()?.policy(phase) };
        let _ = write_hashed(&path, &cached);
        Ok(cached.policy)
    }

    /// Compares a proof's file or a check's log with the hash that was recorded.
    pub fn freshness(&self, evidence: &Evidence) -> Freshness {
        if self.location == Location::Receipt {
            return if evidence.is_file() { Freshness::Unchecked } else { Freshness::Intact };
        }
        if let Some(log) = &evidence.log {
            return match digest_file(&self.dir.join(log)) {
                Ok(hash) if evidence::log_name(&hash) == *log => Freshness::Intact,
                Ok(_) => Freshness::Changed,
                Err(_) => Freshness::Missing,
            };
        }
        if !evidence.is_file() {
            return Freshness::Intact;
        }
        let Some(recorded) = &evidence.sha256 else { return Freshness::Unchecked };
        match digest_file(&self.root.join(&evidence.reference)) {
            Ok(hash) if hash == *recorded => Freshness::Intact,
            Ok(_) => Freshness::Changed,
            Err(_) if self.location == Location::Original => Freshness::Missing,
            Err(_) => Freshness::Unchecked,
        }
    }

    /// The needs that were met, but whose evidence file has since changed or disappeared.
    pub(crate) fn stale(&self) -> impl Iterator<Item = NeedSlot> {
        let state = &self.state;
        let gates = (0..=state.gate())
            .filter(|gate| state.standings().get(*gate) != Some(&Standing::Skipped));
        gates.flat_map(|gate| state.slots(gate)).filter(|slot| {
            let evidence =
                state.proof_at(*slot).filter(|p| p.passed).and_then(|p| p.evidence.as_ref());
            evidence.is_some_and(|e| {
                matches!(self.freshness(e), Freshness::Changed | Freshness::Missing)
            })
        })
    }

    /// Applies and writes rows that skillspec itself made, without checking them against the run's
    /// rules. The caller holds the exclusive lock.
    pub(crate) fn append_own(
        &mut self,
        ledger: &Ledger,
        rows: impl IntoIterator<Item = Row>,
        now_ms: u64,
        durable: bool,
    ) -> Result<(), Error> {
        let mut batch = Batch::after(&self.head);
        for row in rows {
            let row = batch.stamp(row, &self.id, now_ms);
            self.state.apply(&row);
            batch.push(row);
        }
        self.append(ledger, &mut batch, durable)
    }

    /// Writes rows that have already been applied to `self.state`, and saves a checkpoint. The
    /// caller holds the exclusive lock.
    pub(crate) fn append(
        &mut self,
        ledger: &Ledger,
        batch: &mut Batch,
        durable: bool,
    ) -> Result<(), Error> {
        if self.torn.is_some() {
            ledger.set_aside(&self.head)?;
        }
        let settled = self.head.seq;
        self.head = ledger.append(batch, durable)?;
        self.torn = None;
        Checkpoint::write(&self.dir, ledger, &self.head, settled, &self.state);
        Ok(())
    }
}
