//! The steps that an agent takes in a run.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use skillspec_align::{Against, Report, Status, align};
use skillspec_runtime::{
    self as runtime, Attestation, CheckOutcome, Context, Ending, Guide, Record, Refusal, Run, Step,
    Stream, View, Warning,
};

use super::RunSettings;
use crate::{Error, Workspace};

const DEFAULT_CHECK_SECONDS: u64 = 1800;

/// A run that was found, and takes one step. No lock is held until the step is taken.
#[derive(Debug)]
pub struct Progress<'a> {
    workspace: &'a Workspace,
    pub(super) context: Context,
    pub(super) dir: PathBuf,
    pub(super) view: View,
}

/// Where a run stands after a step.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reply {
    /// The run, with the step's rows.
    pub run: Run,
    /// The gate to show the agent.
    pub guide: Guide,
    /// Why the step was refused, in whole or in part.
    pub refusal: Option<Refusal>,
    /// False if the whole step was refused, so that the gate is as it was.
    pub committed: bool,
    /// After [`Progress::check`], how the command ended.
    pub check: Option<CheckOutcome>,
    /// After [`Progress::finish`] has sealed the run, its verdict.
    pub report: Option<Report>,
}

/// A run whose limits have been lifted.
#[derive(Debug)]
#[non_exhaustive]
pub enum Aborted {
    /// Its ledger says so, and this is its last gate.
    Recorded(Box<Guide>),
    /// Its ledger says so, but its last gate cannot be shown.
    NotShown(runtime::Error),
    /// Its ledger could not take the row that says so.
    NotRecorded(runtime::Error),
}

impl Workspace {
    /// Finds the run in the folder, or with the id, `run`, to take a step in it. By default that
    /// is the open run of this agent session or project. `view` is the form in which the agent
    /// will get the next gate.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// use skillspec_runtime::View;
    ///
    /// let file = workspace.machine().cwd.join("ship/skill.spec.yml");
    /// let contract = skillspec_contract::Contract::load(&file)?;
    /// workspace.start_run(&contract, "ship it", &Default::default())?;
    ///
    /// let reply = workspace.progress(None, View::Text)?.done(&[])?;
    /// assert!(reply.refusal.is_some(), "the phase needs proof");
    ///
    /// let reply = workspace.progress(None, View::Text)?.done(&["diff_read=a typo fix".into()])?;
    /// assert_eq!(reply.run.state().phase(), Some("publish"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn progress(&self, run: Option<&Path>, view: View) -> Result<Progress<'_>, Error> {
        let context = self.run_context();
        let dir = run.map_or_else(
            || runtime::current_run(&context),
            |run| runtime::find_run(run, &context),
        )?;
        Ok(Progress { workspace: self, context, dir, view })
    }
}

impl Progress<'_> {
    /// Takes each `ID=NOTE_OR_FILE` as proof, and closes the current phase. Good proof is kept
    /// even when the phase cannot close yet.
    pub fn done(self, proofs: &[String]) -> Result<Reply, Error> {
        self.step(|step| {
            proofs.iter().try_for_each(|pair| step.prove(pair))?;
            Ok(step.close_gate().err())
        })
    }

    /// Records the user's answer to a question, with their own words in `note`.
    pub fn answer(
        self,
        question: &str,
        choices: &[String],
        note: Option<String>,
    ) -> Result<Reply, Error> {
        self.step(|step| step.answer(question, choices, note).map(|()| None))
    }

    /// Takes the current phase's jump whose `when` is `label`.
    pub fn jump(self, label: &str) -> Result<Reply, Error> {
        self.step(|step| Ok(step.jump(label).map(|()| None)?))
    }

    /// Passes over the current phase, which must be optional. The verdict gives `reason`.
    pub fn skip(self, reason: &str) -> Result<Reply, Error> {
        self.step(|step| Ok(step.skip(reason).map(|()| None)?))
    }

    /// Moves the run to the route `id`. What the rules forbid stays forbidden.
    pub fn route(self, id: &str) -> Result<Reply, Error> {
        self.step(|step| step.choose_route(id).map(|()| None))
    }

    /// Pauses the run where it stands. Its limits stay in force.
    pub fn block(self, reason: &str) -> Result<Reply, Error> {
        self.step(|step| Ok(step.block(reason).map(|()| None)?))
    }

    /// Runs a requirement's declared command, which `command` must spell out, and records how it
    /// ended. Its output goes to `sink` as it comes. It is stopped once `interrupted` is set, or
    /// after `seconds`; by default that limit comes from the settings.
    pub fn check(
        mut self,
        requirement: &str,
        command: &[String],
        seconds: Option<u64>,
        interrupted: &AtomicBool,
        sink: impl FnMut(Stream, &[u8]),
    ) -> Result<Reply, Error> {
        let settings = self.workspace.settings::<RunSettings>("run")?.value;
        let seconds = seconds.or(settings.check_timeout_seconds).unwrap_or(DEFAULT_CHECK_SECONDS);
        // The lock is let go here, since hooks and other commands need the ledger meanwhile.
        let check = match self.begin().and_then(|step| Ok(step.check(requirement, command)?)) {
            Ok(check) => check,
            Err(error) => return self.refused(error),
        };
        let outcome = check.execute(Duration::from_secs(seconds), interrupted, sink);
        self.context.now_ms = self.workspace.now_ms();
        let mut step = self.begin()?;
        step.record_check(&outcome)?;
        Ok(Reply { check: Some(outcome), ..Reply::of(step, self.view, None)? })
    }

    /// Takes the last proofs and the agent's word on the forbids, seals the run and grades it.
    /// With nothing to add, a run that is sealed already is graded again.
    pub fn finish(self, proofs: &[String], attestation: &Attestation) -> Result<Reply, Error> {
        let adds_nothing = proofs.is_empty() && *attestation == Attestation::Silent;
        let sealed = |run: &Run| run.state().ending() == Some(Ending::Sealed);
        if adds_nothing && let Some(run) = Run::open(&self.dir).ok().filter(sealed) {
            return self.graded(Reply::unchanged(run, &self.context)?);
        }
        let tried = self.begin().and_then(|mut step| {
            proofs.iter().try_for_each(|pair| step.prove(pair))?;
            Ok((step.seal(attestation), step))
        });
        match tried {
            Ok((Ok(()), step)) => {
                // The report takes the place of a gate, so no gate is counted as served.
                let reply = self.graded(Reply::of(step, View::Silent, None)?)?;
                self.workspace.record_run(&reply.run, reply.report.as_ref().map(|r| r.status));
                Ok(reply)
            }
            // These leave the run open, with the proof and any confession kept.
            Ok((
                Err(runtime::Error::Refused(
                    why @ (Refusal::Unfinished(_) | Refusal::StaleEvidence(_)),
                )),
                step,
            )) => Reply::of(step, self.view, Some(why)),
            Ok((Err(error), step)) => {
                drop(step);
                self.refused(error)
            }
            Err(error) => self.refused(error),
        }
    }

    /// Ends the run unfinished and lifts its limits, even if its ledger is damaged.
    pub fn abort(self, reason: &str) -> Result<Aborted, Error> {
        match runtime::abort(&self.dir, reason, &self.context)? {
            Err(error @ runtime::Error::Refused(_)) => return Err(error.into()),
            Err(error) => return Ok(Aborted::NotRecorded(error)),
            Ok(()) => {}
        }
        let run = Run::open(&self.dir)?;
        let clean = run.state().violations().is_empty() && run.state().faults().is_empty();
        self.workspace.record_run(&run, Some(if clean { Status::Unproven } else { Status::Fail }));
        Ok(run.show(&self.context).map(Box::new).map_or_else(Aborted::NotShown, Aborted::Recorded))
    }

    pub(super) fn begin(&self) -> Result<Step<'_>, runtime::Error> {
        Step::begin(&self.dir, None, &self.context)
    }

    /// Makes a change under the ledger's lock, and commits it. `change` returns an error to record
    /// nothing, or a refusal to keep what it has added so far.
    fn step(
        &self,
        change: impl FnOnce(&mut Step<'_>) -> Result<Option<Refusal>, runtime::Error>,
    ) -> Result<Reply, Error> {
        match self.begin().and_then(|mut step| Ok((change(&mut step)?, step))) {
            Ok((refusal, step)) => Reply::of(step, self.view, refusal),
            Err(error) => self.refused(error),
        }
    }

    /// A refusal comes with the gate as it still stands. The lock must have been let go.
    fn refused(&self, error: runtime::Error) -> Result<Reply, Error> {
        let runtime::Error::Refused(refusal) = &error else { return Err(error.into()) };
        if Run::open(&self.dir).is_ok_and(|run| run.state().is_guard()) {
            return Err(error.into());
        }
        let Ok(mut reply) =
            Run::open(&self.dir).and_then(|run| Reply::unchanged(run, &self.context))
        else {
            return Err(error.into());
        };
        reply.guide.warnings.push(Warning::new("refused", refusal.to_string()));
        Ok(Reply { refusal: Some(refusal.clone()), ..reply })
    }

    fn graded(&self, reply: Reply) -> Result<Reply, Error> {
        let record = Record::read(&self.dir, None, &self.context)?;
        Ok(Reply {
            report: Some(align(&record, Against::Current, false)?),
            run: record.run,
            ..reply
        })
    }
}

impl Reply {
    /// Commits `step`.
    fn of(step: Step<'_>, view: View, refusal: Option<Refusal>) -> Result<Self, Error> {
        let runtime::Outcome { run, guide, .. } = step.commit(view)?;
        Ok(Self { run, guide, refusal, committed: true, check: None, report: None })
    }

    fn unchanged(run: Run, context: &Context) -> Result<Self, runtime::Error> {
        let guide = run.show(context)?;
        Ok(Self { run, guide, refusal: None, committed: false, check: None, report: None })
    }
}
