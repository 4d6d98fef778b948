//! The steps that a hook takes in a guard run, in place of the agent.

use std::path::Path;

use skillspec_harness::hooks::Outcome;

use super::Step;
use crate::guard::{CheckResult, Sighting};
use crate::state::NeedSlot;
use crate::tree::Tree;
use crate::tree::rows::Moment;
use crate::{Context, Error, Event, Evidence, Grade, Refusal, Row, Run, Test, registry};

/// A run of a check that a hook has seen end.
pub(crate) struct SeenCheck<'a> {
    /// The command as the contract has it.
    pub(crate) declared: &'a str,
    pub(crate) sighting: Sighting,
    pub(crate) outcome: &'a Outcome,
    /// The run's latest tree when the line began, if the hook saw that.
    pub(crate) tree_before: Option<&'a str>,
}

impl<'a> Step<'a> {
    /// Locks a guard run. It goes by its own copy of the contract.
    pub(crate) fn of_guard(dir: &Path, context: &'a Context) -> Result<Self, Error> {
        Self::lock(dir, None, false, context)
    }

    /// Writes the step's rows, without a gate and without waiting for the disk.
    pub(crate) fn save(mut self) -> Result<Run, Error> {
        if !self.batch.rows().is_empty() {
            self.run.append(&self.ledger, &mut self.batch, false)?;
        }
        if !self.run.state.is_open() {
            registry::mark_ended(self.run.dir(), &[self.run.root()])?;
        }
        Ok(self.run)
    }

    /// Adds a row that has only its event.
    pub(crate) fn note(&mut self, event: Event) -> Result<(), Refusal> {
        self.push(Row::new(event))
    }

    /// Records that the agent ends its turn on the files that this step has recorded.
    pub(crate) fn end_turn(&mut self) -> Result<(), Refusal> {
        let latest = self.run.state.files.latest().map(|hash| Tree::load(self.run.dir(), hash));
        self.record_tree(&self.run.latest_root(), latest, Moment::AgentStops)?;
        match self.run.state.awaiting_user().count() {
            0 => Ok(()),
            _ => self.note(Event::AgentStopped),
        }
    }

    /// Looks at the needs that the files decide, and closes each phase but the last whose needs are
    /// met. An optional phase that is not met is passed over.
    pub(crate) fn close_met_phases(&mut self) -> Result<(), Refusal> {
        self.verify_closed_phases()?;
        loop {
            self.verify_gate()?;
            let state = &self.run.state;
            let phase = state.phase().filter(|_| state.has_next_phase()).map(str::to_owned);
            let row = match &phase {
                None => break,
                Some(_) if state.awaited(state.gate()).next().is_none() => {
                    Row { status: Some("pass".into()), ..Row::new(Event::PhaseCompleted) }
                }
                Some(id) if state.setup().additions.optional.contains(id) => {
                    let message = Some("a guard does not wait for it".to_owned());
                    Row { message, ..Row::new(Event::PhaseSkipped) }
                }
                Some(_) => break,
            };
            self.push(Row { phase, ..row })?;
        }
        self.verify_again(self.run.state.standings().len())
    }

    /// Records what `seen` shows about the needs that have this check. If it leaves one unmet that
    /// the agent owes, and may think met, returns why, worded to follow the command.
    pub(crate) fn take_check(&mut self, seen: &SeenCheck) -> Result<Option<String>, Error> {
        let state = &self.run.state;
        let is_open = |slot: &NeedSlot| slot.gate >= state.gate();
        let has_it = |slot: &NeedSlot| state.need(*slot).test.command() == Some(seen.declared);
        let mut remark = None;
        for slot in state.reached_slots().filter(is_open).filter(has_it).collect::<Vec<_>>() {
            let why = self.take_check_for(slot, seen)?;
            remark = remark.or(why.filter(|_| self.run.state.due().contains(&slot)));
        }
        Ok(remark)
    }

    fn take_check_for(
        &mut self,
        slot: NeedSlot,
        seen: &SeenCheck,
    ) -> Result<Option<String>, Error> {
        let (need, sighting) = (self.run.state.need(slot).clone(), seen.sighting);
        let demands = self.run.state.added_to(&need).clone();
        let is_stale = || {
            let changed = seen.tree_before.and_then(|tree| self.run.changed_since(tree).ok());
            changed.is_none_or(|paths| !self.run.watched(&demands.watch, &paths).is_empty())
        };
        let (code, why) = match sighting.result(&demands, seen.outcome, is_stale) {
            CheckResult::Uncounted(why) => return Ok(why),
            CheckResult::Counted { code, shortfall } => (code, shortfall),
        };
        let is_check = matches!(need.test, Test::Check(_));
        let evidence = Evidence {
            sha256: seen.outcome.output_sha256(),
            exit_code: Some(code),
            tree_sha256: self.run.state.files.latest().filter(|_| is_check).map(str::to_owned),
            scripts_changed: self.note_changed_scripts(seen.declared)?,
            ..Evidence::new("command", seen.declared)
        };
        self.push(self.row_for(slot, why.is_none(), Grade::Observed, evidence))?;
        // The agent has seen for itself if the command failed.
        Ok(why.filter(|_| code == 0))
    }
}
