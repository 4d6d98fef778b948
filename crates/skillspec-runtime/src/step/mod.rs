//! One command's changes to a run. Its rows are collected while the ledger is locked, checked one
//! by one against the state, and then written together.

mod claims;
mod files;
mod guard;
mod replan;
mod route;
mod verbs;

use std::path::{Path, PathBuf};

use skillspec_contract::Contract;
use skillspec_parser::tokens;

pub use self::claims::parse_claims;
pub(crate) use self::guard::SeenCheck;
pub use self::verbs::Attestation;
use crate::brief::Snapshot;
use crate::gate::{self, GateInputs, GateOptions};
use crate::ledger::{Batch, Ledger};
use crate::tree::worktree;
use crate::{
    Brief, Context, Error, Event, Guide, Refusal, Row, Run, Trace, View, Warning, registry,
};

/// The most bytes of the agent's own text that one row may hold.
const MAX_TEXT: usize = 8 << 10;

/// A run that is locked for writing, with the rows that one command has added so far. Nothing
/// reaches the ledger until [`Step::commit`].
pub struct Step<'a> {
    run: Run,
    ledger: Ledger,
    context: &'a Context,
    brief: Brief,
    batch: Batch,
    options: GateOptions,
    /// Whether to mark the run open on commit, so that hooks and `progress` commands find it.
    registers: bool,
    /// The run's root, or the same folder in the git worktree that the caller is in.
    root: PathBuf,
    /// Whether this step has recorded the project's files.
    files_recorded: bool,
}

/// The result of committing a [`Step`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The run with the step's rows applied.
    pub run: Run,
    /// The gate that the run is now at.
    pub guide: Guide,
    /// The gate in the form that was asked for.
    pub output: String,
    /// The rows that were written.
    pub rows: Vec<Row>,
}

impl<'a> Step<'a> {
    /// Locks a run for one command.
    ///
    /// If its contract has been edited and still gives the same plan, the run switches to the
    /// edited contract. If the plan differs, the step is refused. Pass `contract` if the file has
    /// moved, or if the run does not record where it is.
    pub fn begin(
        dir: &Path,
        contract: Option<&Contract>,
        context: &'a Context,
    ) -> Result<Self, Error> {
        Self::open(dir, contract, false, context)
    }

    /// Like [`Self::begin`], but also applies the run to the caller's sessions and introduces it
    /// again. `input`, if given, must be the run's original request. With `replan`, a changed plan
    /// is accepted, and the proofs that still apply are kept.
    pub fn resume(
        dir: &Path,
        contract: Option<&Contract>,
        input: Option<&str>,
        replan: bool,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let mut step = Self::open(dir, contract, replan, context)?;
        if input.is_some_and(|input| input != step.brief.decision.input) {
            return Err(Refusal::DifferentInput.into());
        }
        step.push(Row { sessions: context.sessions.clone(), ..Row::new(Event::RunResumed) })?;
        if step.run.state.files.agent_stopped {
            step.record_files()?;
        }
        Trace::restore_summaries(dir);
        step.introduce();
        step.options.resumed = true;
        Ok(step)
    }

    fn open(
        dir: &Path,
        contract: Option<&Contract>,
        replan: bool,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let mut step = Self::lock(dir, contract, replan, context)?;
        if step.run.state.is_guard() {
            return Err(Refusal::Reserved("guard").into());
        }
        step.follow_contract(contract, replan)?;
        Ok(step)
    }

    fn lock(
        dir: &Path,
        contract: Option<&Contract>,
        replan: bool,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let ledger = Ledger::exclusive(dir)?;
        let run = Run::load(dir, &ledger, contract, context)?;
        if let Some(ending) = run.state.ending() {
            return Err(Refusal::Ended(ending).into());
        }
        if let Some(fault) = run.state.faults().first() {
            return Err(Refusal::Broken(fault.clone()).into());
        }
        if run.state.is_idle(context.now_ms) {
            registry::announce(run.root());
        }
        let (brief, batch) = (run.brief()?, Batch::after(&run.head));
        let options = GateOptions::default();
        let root = worktree::at(run.root(), &context.cwd);
        let mut step = Self {
            run,
            ledger,
            context,
            brief,
            batch,
            options,
            registers: false,
            root,
            files_recorded: false,
        };
        if step.run.v0_brief.take().is_some() {
            step.adopt(replan)?;
        }
        if let Some(line) = step.run.torn {
            let message = format!(
                "line {line} of the ledger was cut short, and is set aside in execution.torn"
            );
            step.warn("torn_line_set_aside", message);
            step.push(Row::torn_line(line))?;
        }
        Ok(step)
    }

    /// Starts the hash chain of a v0 run. Its existing rows remain claims.
    fn adopt(&mut self, replan: bool) -> Result<(), Error> {
        self.compare_with_trace(&Trace::read(self.run.dir())?, replan)?;
        Snapshot::of(self.brief.written()).write(self.run.dir())?;
        let state = &self.run.state;
        Ok(self.push(Row::run_started(
            state.origin().clone(),
            state.setup().clone(),
            self.context,
        ))?)
    }

    /// Makes the gate introduce the run, and marks the run open on commit.
    pub(crate) fn introduce(&mut self) {
        self.options.introduces = true;
        self.registers = true;
    }

    /// The run, with this step's rows so far applied to its state.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The contract and decision that the run now follows.
    pub fn brief(&self) -> &Brief {
        &self.brief
    }

    /// Sets the ids of the contract's dependencies that this machine lacks, so that the gate names
    /// them.
    pub fn lacks(&mut self, dependencies: Vec<String>) {
        self.options.missing = dependencies;
    }

    /// Makes the guide list every phase, and the commands that query the contract.
    pub fn in_full(&mut self) {
        self.options.full = true;
    }

    pub(crate) fn warn(&mut self, kind: &'static str, message: String) {
        self.options.warnings.push(Warning { kind, message });
    }

    /// Checks a row against the state, applies it, and queues it for the commit. Every row of a
    /// step goes through here.
    fn push(&mut self, row: Row) -> Result<(), Refusal> {
        let row = Row { watch: self.context.watch, ..row };
        let row = self.batch.stamp(row, self.run.id(), self.context.now_ms);
        if row.message.as_ref().is_some_and(|message| message.len() > MAX_TEXT) {
            return Err(Refusal::TooLong(MAX_TEXT));
        }
        self.run.state.admit(&row)?;
        self.run.state.apply(&row);
        self.batch.push(row);
        Ok(())
    }

    /// The gate as it will be once the step is committed.
    fn guide(&self) -> Guide {
        let inputs =
            GateInputs::new(&self.run, &self.brief, self.context, &self.options, self.registers);
        Guide::of(&inputs)
    }

    /// Writes the step's rows, waits until they are on the disk, and renders the resulting gate as
    /// `view`.
    pub fn commit(mut self, view: View) -> Result<Outcome, Error> {
        if self.registers
            && let Err(error) = registry::mark_open(self.run.root(), self.run.dir())
        {
            self.registers = false;
            let root = self.run.root().display();
            let message = format!("no hook can find this run: cannot write in {root}: {error}");
            self.warn("not_registered", message);
        }
        let guide = self.guide();
        let output = guide.render(view);
        if !output.is_empty() && self.run.state.is_open() {
            let read = tokens::estimate(&output) + guide.assigned_tokens();
            self.push(Row { tokens: Some(read as u64), ..Row::new(Event::GateServed) })?;
        }
        if !self.batch.rows().is_empty() {
            self.run.append(&self.ledger, &mut self.batch, true)?;
        }
        if view != View::Silent || !self.run.state.is_open() || !gate::is_stored(&self.run) {
            gate::store(&self.run, &self.brief, &guide, self.context);
        }
        if !self.run.state.is_open() {
            // A leftover marker is harmless, because whoever follows it finds an ended run.
            let _ = registry::mark_ended(self.run.dir(), &[self.run.root(), &self.context.cwd]);
        }
        Ok(Outcome { run: self.run, guide, output, rows: self.batch.into_rows() })
    }
}

/// Ends a run in any state, so that hooks stop enforcing it.
///
/// The outer error means that the run is still marked open. The inner one means that it is no
/// longer enforced, but that its ledger could not record the abort.
pub fn abort(dir: &Path, reason: &str, context: &Context) -> Result<Result<(), Error>, Error> {
    let mut root = context.project.clone();
    let mut record = || {
        let ledger = Ledger::exclusive(dir)?;
        let mut run = Run::load(dir, &ledger, None, context)?;
        run.root().clone_into(&mut root);
        if let Some(ending) = run.state.ending() {
            return Err(Refusal::Ended(ending).into());
        }
        let mut rows = Vec::new();
        if let Some(brief) = run.v0_brief.take() {
            Snapshot::of(brief.written()).write(dir)?;
            rows.push(Row::run_started(
                run.state.origin().clone(),
                run.state.setup().clone(),
                context,
            ));
        }
        rows.extend(run.torn.map(Row::torn_line));
        let message = Some(reason[..reason.floor_char_boundary(MAX_TEXT)].to_owned());
        rows.push(Row { message, watch: context.watch, ..Row::new(Event::RunAborted) });
        run.append_own(&ledger, rows, context.now_ms, true)?;
        drop(ledger);
        let _ = run.show(context);
        Ok(())
    };
    let recorded = record();
    registry::mark_ended(dir, &[&root, &context.cwd])?;
    Ok(recorded)
}
