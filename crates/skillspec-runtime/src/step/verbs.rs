//! The operations behind `progress done`, `answer`, `jump`, `skip`, `block`, `check` and `finish`.

use skillspec_contract::v2::params::{SKILL_DIR, Syntax, expand};
use skillspec_parser::files;

use super::Step;
use crate::check::matches_declared;
use crate::digest::digest;
use crate::state::NeedSlot;
use crate::tree::rows::Moment;
use crate::{
    Check, CheckOutcome, Error, Event, Evidence, Grade, NeedKind, Refusal, Row, Standing, Test,
    evidence,
};

/// What the agent says about the forbids when it finishes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Attestation {
    /// It says nothing, so only a hook can show that the forbids held.
    Silent,
    /// It says that it respected all of them.
    Held,
    /// It admits that it broke these.
    Broke(Vec<String>),
}

impl Step<'_> {
    /// Finds a need by `ID` or `PHASE/ID`.
    fn find(&self, name: &str) -> Result<NeedSlot, Refusal> {
        let state = &self.run.state;
        state.locate(None, name).or_else(|unknown| match name.split_once('/') {
            Some((phase, id)) => state.locate(Some(phase), id),
            None => Err(unknown),
        })
    }

    /// A row that records the result for a need, with the event that fits the need's kind.
    pub(super) fn row_for(
        &self,
        slot: NeedSlot,
        passed: bool,
        grade: Grade,
        evidence: Evidence,
    ) -> Row {
        let (need, outline) = (self.run.state.need(slot), self.run.state.outline());
        let (phase, id) = (outline.phase_id(slot.gate).map(str::to_owned), Some(need.id.clone()));
        let named = |event| Row { id: id.clone(), ..Row::new(event) };
        let row = match need.kind {
            NeedKind::Requirement if passed => {
                Row { phase, requirement: id, ..Row::new(Event::RequirementSatisfied) }
            }
            NeedKind::Requirement => {
                Row { phase, requirement: id, ..Row::new(Event::RequirementFailed) }
            }
            NeedKind::RouteCheck => named(Event::RouteCheckCompleted),
            NeedKind::AfterSuccess => named(Event::AfterSuccessCompleted),
            NeedKind::Route | NeedKind::Task => named(Event::RouteFulfilled),
        };
        let status = Some(if passed { "pass" } else { "fail" }.to_owned());
        Row { status, grade: Some(grade), evidence: Some(evidence), ..row }
    }

    /// Adds the agent's claim `ID=NOTE_OR_FILE`. `ID` names a need that it has met, or a forbid
    /// that it has respected.
    pub fn prove(&mut self, pair: &str) -> Result<(), Error> {
        // v0 allows any text as an id, so the id may itself contain `=`.
        let mut splits = pair.match_indices('=').map(|(at, _)| (&pair[..at], &pair[at + 1..]));
        let first = splits.clone().next().ok_or_else(|| Refusal::NotAPair(pair.to_owned()))?;
        let (name, text) = splits.find(|(name, _)| self.find(name).is_ok()).unwrap_or(first);
        let evidence = evidence::interpret(text, [&self.context.cwd, self.run.root()]);
        let is_forbid = self.run.state.outline().forbids.iter().any(|forbid| forbid.id == name);
        let row = match self.find(name) {
            Ok(slot) => self.row_for(slot, true, Grade::Claimed, evidence),
            Err(_) if is_forbid => Row {
                id: Some(name.to_owned()),
                evidence: Some(evidence),
                ..Row::new(Event::ObligationSatisfied)
            },
            Err(unknown) => return Err(unknown.into()),
        };
        self.submit(row)
    }

    /// Closes the current phase. At the closing gate it adds no such row, and only checks that the
    /// gate's needs are met.
    ///
    /// After a refusal the step still holds the proofs that it accepted, so commit it anyway.
    pub fn close_gate(&mut self) -> Result<(), Refusal> {
        if self.repeats_earlier_phase() {
            let message =
                "that proof belongs to a phase that is already closed, so this one stays open";
            self.warn("already_closed", message.to_owned());
            return Ok(());
        }
        self.verify_gate()?;
        let phase = self.run.state.phase().map(str::to_owned);
        if phase.is_none() {
            return self.run.state.admit_leaving();
        }
        self.push(Row { phase, status: Some("pass".into()), ..Row::new(Event::PhaseCompleted) })
    }

    /// Whether all of this step's proofs are for earlier phases. An agent that missed the output of
    /// `done` sends the command again, and that must not close a second phase.
    fn repeats_earlier_phase(&self) -> bool {
        let state = &self.run.state;
        let mut slots = self.batch.rows().iter().filter_map(|row| state.slot_of(row)).peekable();
        state.phase().is_some()
            && slots.peek().is_some()
            && slots.all(|slot| slot.gate < state.gate())
    }

    /// Records the user's answer to a question. A choice that names a route switches the run to
    /// that route.
    pub fn answer(
        &mut self,
        question: &str,
        choices: &[String],
        note: Option<String>,
    ) -> Result<(), Error> {
        self.submit(Row {
            id: Some(question.to_owned()),
            status: Some("pass".to_owned()),
            evidence: Some(Evidence::new("choice", choices.join(","))),
            message: note,
            ..Row::new(Event::ElicitationAnswered)
        })
    }

    /// Takes the current phase's jump whose `when` is `label`.
    pub fn jump(&mut self, label: &str) -> Result<(), Refusal> {
        self.record_files()?;
        let phase = self.run.state.phase().map(str::to_owned);
        self.push(Row { phase, id: Some(label.to_owned()), ..Row::new(Event::JumpTaken) })
    }

    /// Passes over the current phase, which must be optional.
    pub fn skip(&mut self, reason: &str) -> Result<(), Refusal> {
        let (phase, message) = (self.run.state.phase().map(str::to_owned), Some(reason.to_owned()));
        self.record_files()?;
        self.push(Row { phase, message, ..Row::new(Event::PhaseSkipped) })
    }

    /// Pauses the run at its current gate. Hooks go on enforcing it.
    pub fn block(&mut self, reason: &str) -> Result<(), Refusal> {
        let (phase, message) = (self.run.state.phase().map(str::to_owned), Some(reason.to_owned()));
        self.push(Row { phase, message, ..Row::new(Event::PhaseBlocked) })
    }

    /// Prepares the check of the need `name`. `command` must be exactly the declared command.
    ///
    /// Drop the step before running the check, so that the ledger is not locked meanwhile.
    pub fn check(&self, name: &str, command: &[String]) -> Result<Check, Refusal> {
        let (slot, state) = (self.find(name)?, &self.run.state);
        state.admit_slot(slot)?;
        let (id, test) = (state.need(slot).id.clone(), &state.need(slot).test);
        let declared = test.command().ok_or_else(|| Refusal::NoCheck(id.clone()))?.to_owned();
        // The skill's folder may be typed as the contract has it, too.
        let folder =
            self.brief.params.clone().into_iter().filter(|(name, _)| name == SKILL_DIR).collect();
        let expanded: Vec<_> =
            command.iter().map(|word| expand(word, Syntax::Shell, &folder)).collect();
        if !matches_declared(&declared, command) && !matches_declared(&declared, &expanded) {
            return Err(Refusal::WrongCommand { id, declared });
        }
        let phase = state.outline().phase_id(slot.gate).map(str::to_owned);
        let before =
            self.run.look_at_files(&self.root).zip(state.files.latest().map(str::to_owned));
        let demands = state.added_to(state.need(slot)).clone();
        Ok(Check { phase, id, declared, root: self.root.clone(), demands, before })
    }

    /// Records a check's result as verified evidence, and saves its log in the run directory.
    pub fn record_check(&mut self, outcome: &CheckOutcome) -> Result<(), Error> {
        let check = &outcome.check;
        let slot = self.run.state.locate(check.phase.as_deref(), &check.id)?;
        // If another command has recorded the files meanwhile, its tree is the newer one.
        let before = check
            .before
            .clone()
            .filter(|(_, latest)| self.run.state.files.latest() == Some(latest));
        self.record_tree(&check.root, before.map(|(tree, _)| tree), Moment::Step)?;
        self.record_tree(
            &check.root,
            self.run.look_at_files(&check.root),
            Moment::AfterCheck(&check.declared),
        )?;
        if self.run.state.admit_slot(slot).is_err() {
            let message =
                format!("`{}` does not count, as the run is back at an earlier phase", check.id);
            self.warn("check_out_of_order", message);
            return Ok(());
        }
        let scripts_changed = self.note_changed_scripts(&check.declared)?;
        let is_check = matches!(self.run.state.need(slot).test, Test::Check(_));
        let log = evidence::log_name(&digest(&outcome.log));
        let path = self.run.dir().join(&log);
        let evidence = Evidence {
            sha256: Some(outcome.output_sha256.clone()),
            exit_code: outcome.exit_code,
            duration_ms: outcome.duration.as_millis().try_into().ok(),
            log: Some(log),
            tree_sha256: self.run.state.files.latest().filter(|_| is_check).map(str::to_owned),
            scripts_changed,
            ..Evidence::new("command", &check.declared)
        };
        let shortfall = outcome.shortfall();
        let row = self.row_for(slot, shortfall.is_none(), Grade::Verified, evidence);
        // The evidence has the exit code, so a message is kept only if it says more.
        let message =
            shortfall.filter(|why| outcome.exit_code.is_none() || *why != outcome.ending());
        self.push(Row { message, ..row })?;
        files::write_atomic(&path, &outcome.log).map_err(Error::writing(&path))
    }

    /// Records what the agent says about the forbids, and finishes the run. Unmet needs of the
    /// closing gate do not prevent this; they stay unproven.
    ///
    /// After a refusal the step still holds any violations that the agent admitted, so commit it
    /// anyway.
    pub fn seal(&mut self, attestation: &Attestation) -> Result<(), Error> {
        if let Attestation::Broke(forbids) = attestation {
            for id in forbids {
                self.submit(Row { id: Some(id.clone()), ..Row::new(Event::ForbidViolated) })?;
            }
        }
        self.run.state.admit_finish()?;
        self.verify_gate()?;
        // The files that were just recorded may have begun another cycle.
        self.run.state.admit_finish()?;
        self.verify_closed_phases()?;
        let state = &self.run.state;
        let withdrawn = self.batch.rows().iter().filter(|row| row.event == Event::ProofWithdrawn);
        let withdrawn =
            withdrawn.filter_map(|row| state.slot_of_need(row.phase.as_deref(), row.subject()?));
        let stale: Vec<_> =
            self.run.stale().chain(withdrawn).map(|slot| state.name_of(slot)).collect();
        // A run with a violation fails anyway, so there is no point in asking for new evidence.
        if !stale.is_empty() && self.run.state.violations().is_empty() {
            return Err(Refusal::StaleEvidence(stale).into());
        }
        self.fulfil_route()?;
        if *attestation == Attestation::Held && !self.run.state.outline().forbids.is_empty() {
            self.push(Row { grade: Some(Grade::Claimed), ..Row::new(Event::ForbidsHeld) })?;
        }
        Ok(self.push(Row::new(Event::RunSealed))?)
    }

    /// Records a route with phases or checks as fulfilled if they are all proven, at the grade of
    /// the weakest.
    fn fulfil_route(&mut self) -> Result<(), Refusal> {
        let state = &self.run.state;
        let closing = |kind| state.slots(state.gate()).filter(move |s| state.need(*s).kind == kind);
        let Some(slot) = closing(NeedKind::Route).next() else { return Ok(()) };
        let closed = (0..state.gate()).filter(|gate| state.standings()[*gate] == Standing::Closed);
        let checks = closing(NeedKind::RouteCheck).map(|slot| state.passed_grade(slot));
        // `None` is the minimum, so one unproven part leaves the route unproven.
        let weakest = closed.map(|gate| state.phase_grade(gate)).chain(checks).min();
        // If every phase was passed over, there is only the agent's word that none was needed.
        let Some(grade) = weakest.unwrap_or(Some(Grade::Claimed)) else { return Ok(()) };
        self.push(self.row_for(slot, true, grade, Evidence::new("ledger", "its phases and checks")))
    }
}
