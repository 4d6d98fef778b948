//! Moves a run to another route.

use skillspec_parser::commands::CHOOSE_ROUTE;
use skillspec_parser::text::series;

use super::Step;
use crate::setup::Chooser;
use crate::{Brief, Error, Mode, Refusal, Run};

impl Step<'_> {
    /// Moves the run to the route `id`. What the rules forbid stays forbidden, and the ledger
    /// records who chose.
    pub fn choose_route(&mut self, id: &str) -> Result<(), Error> {
        self.brief.spec.route(id).ok_or_else(|| self.unknown_route(id))?;
        self.record_files()?;
        let in_session = self.context.watch.is_some() || !self.context.sessions.is_empty();
        let chooser = if in_session { Chooser::Agent } else { Chooser::Terminal };
        let old = self.run.state.outline().route.as_deref().unwrap_or_default();
        let mut why = format!("{chooser} chose the route {id} instead of {old}");
        why.extend(self.run.lost_by_route(&self.brief, id).map(|lost| format!(", so {lost}")));
        self.reroute(id, &why, Some(chooser))
    }

    /// Like [`Self::choose_route`], for the command that starts or resumes a run. A hook has not
    /// judged that command, so under one the run stays where it is if the user should be asked.
    pub fn choose_first_route(&mut self, id: &str) -> Result<(), Error> {
        let lost = self.run.lost_by_route(&self.brief, id);
        let Some(lost) = lost.filter(|_| self.context.watch == Some(Mode::Enforce)) else {
            return self.choose_route(id);
        };
        let message = format!(
            "the route has not changed, because on `{id}` {lost}. `{CHOOSE_ROUTE} {id}` asks the user, and changes it"
        );
        self.warn("route_needs_approval", message);
        Ok(())
    }

    fn unknown_route(&self, id: &str) -> Refusal {
        Refusal::unknown("route", id, self.brief.spec.routes.iter().map(|route| &route.id))
    }

    pub(super) fn reroute(
        &mut self,
        route: &str,
        why: &str,
        chooser: Option<Chooser>,
    ) -> Result<(), Error> {
        if self.run.state.outline().route.as_deref() == Some(route) {
            return Ok(());
        }
        let hashes = self.run.state.setup().sources.iter().map(|(_, hash)| hash.clone());
        let sources = self.run.contract_files().into_iter().zip(hashes).collect();
        self.options.introduces = true;
        self.replan(self.brief.on_route(route), sources, why, chooser)
    }
}

impl Run {
    /// What the user would lose if the run moved to the route `to`, as a clause: limits, their own
    /// choice of route, or proof for work that has been done already.
    pub(crate) fn lost_by_route(&self, brief: &Brief, to: &str) -> Option<String> {
        let (state, setup) = (&self.state, self.state.setup());
        let from = setup.outline.route.as_deref().filter(|from| *from != to)?;
        let target = brief.spec.route(to)?;
        let mut lost = brief.spec.limits_lifted(from, state.phase(), to);
        if setup.rerouted.is_some() && setup.chosen_by.is_none() {
            lost.push("the user's own choice of route is set aside".to_owned());
        }
        if self.changed_files().is_some_and(|changed| changed.is_ok_and(|paths| !paths.is_empty()))
        {
            let is_kept = |id: &str| {
                target.checks.iter().any(|check| check == id)
                    || target
                        .phases()
                        .iter()
                        .any(|phase| phase.requires.iter().any(|kept| kept == id))
            };
            let open = (state.gate()..state.standings().len()).flat_map(|gate| state.unmet(gate));
            let dropped: Vec<_> =
                open.map(|slot| &state.need(slot).id).filter(|id| !is_kept(id)).collect();
            if !dropped.is_empty() {
                let dropped = series(dropped.iter().map(|id| format!("`{id}`")));
                lost.push(format!("the files that have changed no longer need {dropped}"));
            }
        }
        (!lost.is_empty()).then(|| series(lost))
    }
}
