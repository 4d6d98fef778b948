//! Updates a run's plan when its contract is edited.

use std::path::PathBuf;

use skillspec_contract::Contract;

use super::Step;
use crate::brief::Snapshot;
use crate::guard::Guard;
use crate::setup::{Chooser, sources_of};
use crate::{Brief, Error, Event, Refusal, Row, Setup, Trace, params};

const STABLE: &str = "spec_changed_decision_stable";

impl Step<'_> {
    /// Switches the run to the contract on disk if that has been edited. Nothing is parsed unless
    /// the hash of one of its files has changed.
    pub(crate) fn follow_contract(
        &mut self,
        given: Option<&Contract>,
        replan: bool,
    ) -> Result<(), Error> {
        let (files, setup) = (self.run.contract_files(), self.run.state.setup());
        let loaded;
        let contract = match (given, files.first()) {
            (Some(contract), _) => contract,
            (None, Some(file)) => {
                if self.run.contract_is_unchanged() && !replan {
                    return self.keep_snapshot();
                }
                match Contract::load(file) {
                    Ok(contract) => loaded = contract,
                    Err(error) if replan => return Err(error.into()),
                    Err(error) => {
                        let message = format!("{error}; the run goes by its own copy");
                        self.warn("spec_unreadable", message);
                        return Ok(());
                    }
                }
                &loaded
            }
            (None, None) => return Ok(()),
        };
        if contract.id != setup.skill_id.as_str() {
            let (run, given) = (setup.skill_id.clone(), contract.id.to_string());
            return Err(Refusal::DifferentContract { run, given }.into());
        }
        let sources = sources_of(contract, &self.context.cwd);
        if sources == setup.sources && !replan {
            return self.keep_snapshot();
        }
        let dir = self.context.absolute(contract.dir());
        let skill = self.run.state.guard().and_then(Guard::skill).unwrap_or(&dir);
        let mut values = params::values(contract, skill, self.context);
        if !replan {
            values = params::after_edit(values, self.brief.written(), &setup.params);
        }
        if sources == setup.sources && values == setup.params {
            return self.keep_snapshot();
        }
        let (input, route) = (&self.brief.decision.input, setup.rerouted.as_deref());
        let brief = Brief::with_params(contract.spec().clone(), dir, input, route, values);
        let edited = brief.spec != self.brief.spec;
        let changes = setup.outline.differences(&crate::Outline::new(&brief.spec, &brief.decision));
        if !changes.is_empty() && !replan {
            return Err(Refusal::PlanChanged(changes).into());
        }
        let (kind, message) = match changes.as_slice() {
            [] => (STABLE, "the contract was edited; its plan for this run is the same".to_owned()),
            changes => ("replanned", format!("replanned for changes to {}", changes.join(", "))),
        };
        self.replan(brief, sources, &message, setup.chosen_by)?;
        if edited {
            self.warn(kind, message);
        }
        Ok(())
    }

    /// Writes the run's copy of the contract again if it is missing.
    fn keep_snapshot(&self) -> Result<(), Error> {
        if Snapshot::is_kept(self.run.dir(), &self.run.state.setup().spec_fingerprint) {
            return Ok(());
        }
        Snapshot::of(self.brief.written()).write(self.run.dir())
    }

    pub(super) fn replan(
        &mut self,
        brief: Brief,
        sources: Vec<(PathBuf, String)>,
        why: &str,
        chosen_by: Option<Chooser>,
    ) -> Result<(), Error> {
        // What has changed so far is judged by the plan that was in force.
        self.record_files()?;
        let snapshot = Snapshot::of(brief.written());
        snapshot.write(self.run.dir())?;
        let earlier = Some(self.run.state.setup());
        let setup = Setup::new(&brief, snapshot.fingerprint, sources, self.run.root(), earlier);
        let setup = Setup { chosen_by, ..setup };
        self.brief = brief.chosen_by(chosen_by);
        let changed = setup.outline != *self.run.state.outline();
        let status = Some(if changed { "changed" } else { "same" }.to_owned());
        let (setup, message) = (Some(Box::new(setup)), Some(why.to_owned()));
        Ok(self.push(Row { setup, status, message, ..Row::new(Event::Replanned) })?)
    }

    /// Checks that the contract still gives the decision in a v0 run's trace. Such a run has no
    /// stored plan to compare with.
    pub(super) fn compare_with_trace(&self, trace: &Trace, replan: bool) -> Result<(), Refusal> {
        let (run, given) = (trace.field("skill_id").unwrap_or_default(), &self.brief.spec.id);
        if *given != run {
            let (run, given) = (run.to_owned(), given.to_string());
            return Err(Refusal::DifferentContract { run, given });
        }
        let changes = trace.differences(&self.brief.spec, &self.brief.decision);
        if changes.is_empty() || replan { Ok(()) } else { Err(Refusal::PlanChanged(changes)) }
    }
}
