//! Grades each obligation in a run's plan by the evidence in its ledger.

use std::collections::BTreeSet;

use skillspec_parser::text::{one_line, series};
use skillspec_runtime::{
    Brief, Evidence, Forbid, Freshness, Grade, Need, NeedKind, PhaseOutline, Run, Standing, State,
};

use crate::{Kind, Obligation, Status};

impl Obligation {
    fn unproven(id: &str, kind: Kind, phase: Option<&str>, message: impl Into<String>) -> Self {
        Self {
            id: id.to_owned(),
            description: None,
            quote: None,
            kind,
            source: match kind {
                Kind::Elicitation => "decision.elicit",
                Kind::Requirement => "phase.requires",
                Kind::Phase => "route.execution_plan",
                Kind::RouteCheck => "route.checks",
                Kind::Route => "decision.route",
                Kind::AfterSuccess => "decision.after_success",
                Kind::Forbid => "decision.forbid",
            },
            phase: phase.map(str::to_owned),
            status: Status::Unproven,
            grade: None,
            message: message.into(),
            evidence: None,
            row: None,
        }
    }

    fn met(self, grade: Grade, message: impl Into<String>) -> Self {
        Self { status: Status::Pass, grade: Some(grade), message: message.into(), ..self }
    }

    pub(crate) fn reject_if_only_claimed(&mut self) {
        if self.status == Status::Pass && self.grade == Some(Grade::Claimed) {
            self.status = Status::Unproven;
            self.message = format!("only claimed: {}", self.message);
        }
    }
}

pub(crate) fn all(run: &Run, brief: Option<&Brief>, notes: &mut Vec<String>) -> Vec<Obligation> {
    let (state, outline) = (run.state(), run.state().outline());
    let mut all: Vec<_> = outline.questions.iter().map(|q| question(state, &q.id)).collect();
    for (index, (phase, standing)) in outline.phases.iter().zip(state.standings()).enumerate() {
        if *standing == Standing::Skipped {
            notes.push(skipped(state, phase));
            continue;
        }
        all.extend(phase.needs.iter().map(|one| need(run, Some(&phase.id), one)));
        let open = Obligation::unproven(&phase.id, Kind::Phase, None, "not closed");
        all.push(match (standing, state.phase_grade(index)) {
            (Standing::Closed, Some(grade)) => open.met(grade, "closed"),
            (Standing::Closed, None) => {
                Obligation { message: "closed without its proof".into(), ..open }
            }
            _ => open,
        });
    }
    all.extend(outline.closing.iter().map(|one| need(run, None, one)));
    let unenforced =
        |id: &str| brief.and_then(|brief| brief.spec.why_unenforced(&brief.decision, id));
    all.extend(outline.forbids.iter().map(|one| forbid(state, one, unenforced(&one.id))));
    // A v0 row or a hook can report something that the plan does not list, or no longer does.
    let reported: BTreeSet<_> = state.violations().keys().chain(state.doubted_forbids()).collect();
    let unnamed = reported.into_iter().filter(|id| outline.forbids.iter().all(|f| f.id != **id));
    all.extend(unnamed.map(|id| forbid(state, &Forbid { id: id.clone(), bound: false }, None)));
    if state.cycle() > 1 {
        notes.push(format!("the phases ran {} times, and the last cycle is graded", state.cycle()));
    }
    if let Some(brief) = brief {
        all.iter_mut()
            .for_each(|one| one.description = description(brief, one).map(|text| one_line(&text)));
    }
    notes.extend(state.lapse().map(|why| format!("no hook saw all of the run: {why}")));
    let unseen: BTreeSet<_> =
        outline.forbids.iter().flat_map(|one| state.unseen(&one.id)).collect();
    if !unseen.is_empty() {
        notes.push(format!(
            "skillspec cannot see the effects of {}",
            series(unseen.iter().map(|program| format!("`{program}`")))
        ));
    }

    let evidence = all.iter().filter_map(|obligation| obligation.evidence.as_ref());
    let unchecked = evidence.filter(|evidence| run.freshness(evidence) == Freshness::Unchecked);
    let mut unchecked: Vec<_> = unchecked.map(|evidence| evidence.reference.as_str()).collect();
    unchecked.sort_unstable();
    unchecked.dedup();
    if !unchecked.is_empty() {
        notes.push(format!("these evidence files could not be checked: {}", unchecked.join(", ")));
    }
    all
}

/// The note about a phase that was passed over.
fn skipped(state: &State, phase: &PhaseOutline) -> String {
    let has_failed =
        |need: &&Need| state.proof(Some(&phase.id), &need.id).is_some_and(|proof| !proof.passed);
    let failed = series(phase.needs.iter().filter(has_failed).map(|need| format!("`{}`", need.id)));
    let failed = if failed.is_empty() { failed } else { format!(" after {failed} had failed") };
    match state.skipped_because(&phase.id).map(one_line) {
        Some(why) => format!("the optional phase `{}` was skipped{failed}: {why}", phase.id),
        None => format!("a declared jump passed over the phase `{}`{failed}", phase.id),
    }
}

/// The contract's own words for an obligation.
fn description(brief: &Brief, obligation: &Obligation) -> Option<String> {
    let (spec, id) = (&brief.spec, obligation.id.as_str());
    match obligation.kind {
        Kind::Elicitation => Some(spec.elicitations.get(id)?.question.clone()),
        Kind::Phase => brief.decision.phase(id)?.description.clone(),
        Kind::Route => brief.route().map(|route| route.label.clone()),
        Kind::Forbid => {
            let tool = spec.tools.get(id)?;
            let patterns = tool.patterns().into_iter().flat_map(|(kind, patterns)| {
                patterns.iter().map(move |one| format!("{kind} `{one}`"))
            });
            tool.description
                .clone()
                .or_else(|| tool.is_bound().then(|| skillspec_parser::text::join(patterns, ", ")))
        }
        _ => (spec.requirements.get(id).and_then(|one| one.description.clone()))
            .or_else(|| spec.commands.get(id)?.description.clone()),
    }
}

fn question(state: &State, id: &str) -> Obligation {
    let open = Obligation::unproven(id, Kind::Elicitation, None, "not answered");
    let Some(answer) = state.answers().get(id) else { return open };
    let message =
        if answer.choices.is_empty() { "waived".to_owned() } else { answer.choices.join(", ") };
    Obligation { row: Some(answer.seq), ..open.met(Grade::Claimed, message) }
}

fn need(run: &Run, phase: Option<&str>, need: &Need) -> Obligation {
    let (kind, lack) = match need.kind {
        NeedKind::Route => (Kind::Route, "the route was not followed to its end".to_owned()),
        NeedKind::Task => (Kind::Route, run.state().demand(need)),
        NeedKind::Requirement => (Kind::Requirement, run.state().demand(need)),
        NeedKind::RouteCheck => (Kind::RouteCheck, run.state().demand(need)),
        NeedKind::AfterSuccess => (Kind::AfterSuccess, run.state().demand(need)),
    };
    let lack = run.state().withdrawn(phase, &need.id).map_or(lack, str::to_owned);
    let open = Obligation::unproven(&need.id, kind, phase, format!("no proof: {lack}"));
    let Some(proof) = run.state().proof(phase, &need.id) else { return open };
    let recorded = Obligation { evidence: proof.evidence.clone(), row: Some(proof.seq), ..open };
    let shown = proof.evidence.as_ref().map_or(String::new(), describe);
    let added = run.state().added_to(need);
    let has_log = proof.evidence.as_ref().is_some_and(|evidence| evidence.log.is_some());
    let (status, message) = match proof.evidence.as_ref().map(|evidence| run.freshness(evidence)) {
        _ if !proof.passed && (added.fails || added.output.is_some()) => {
            (Status::Fail, format!("left failed {shown}: {}", run.state().demand(need)))
        }
        _ if !proof.passed => (Status::Fail, format!("left failed {shown}").trim_end().to_owned()),
        // An edited log is tampering. A project file may change in the course of normal work.
        Some(Freshness::Changed) if has_log => (Status::Fail, "its log was edited".to_owned()),
        Some(Freshness::Missing) if has_log => (Status::Unproven, "its log is gone".to_owned()),
        Some(Freshness::Changed) => {
            (Status::Unproven, format!("{shown} has changed since it was recorded"))
        }
        Some(Freshness::Missing) => (Status::Unproven, format!("{shown} is gone")),
        _ => return recorded.met(proof.grade, shown),
    };
    Obligation { status, message, grade: (!proof.passed).then_some(proof.grade), ..recorded }
}

/// A short description of a piece of evidence, for messages.
pub(crate) fn describe(evidence: &Evidence) -> String {
    match evidence.exit_code {
        Some(code) => format!("`{}`, exit {code}", evidence.reference),
        None if ["exists", "changed"].contains(&evidence.kind.as_str()) => {
            format!("{} {}", evidence.reference, evidence.kind)
        }
        None if evidence.kind == "existed" => {
            format!("{} existed, and was gone at the end", evidence.reference)
        }
        None => evidence.reference.clone(),
    }
}

/// `unenforced` says why a hook cannot enforce all of the forbid, if it cannot.
fn forbid(state: &State, forbid: &Forbid, unenforced: Option<String>) -> Obligation {
    let open = Obligation::unproven(
        &forbid.id,
        Kind::Forbid,
        None,
        "nothing shows that the rule was kept",
    );
    let denied = match state.denials(&forbid.id) {
        0 => String::new(),
        1 => "; 1 call was denied".to_owned(),
        calls => format!("; {calls} calls were denied"),
    };
    let unseen = series(state.unseen(&forbid.id).map(|program| format!("`{program}`")));
    let unseen =
        (!unseen.is_empty()).then(|| format!("skillspec cannot see the effects of {unseen}"));
    let doubt: String =
        unenforced.into_iter().chain(unseen).map(|why| format!("; {why}")).collect();
    if let Some(row) = state.violations().get(&forbid.id) {
        Obligation { status: Status::Fail, message: "broken".to_owned(), row: Some(*row), ..open }
    } else if let Some(paths) = state.forbidden_change(&forbid.id) {
        Obligation { message: format!("{paths} changed while that was forbidden"), ..open }
    } else if state.flags(&forbid.id) > 0 && state.is_guard() {
        Obligation { message: "a call that breaks it was let through".to_owned(), ..open }
    } else if state.flags(&forbid.id) > 0 {
        Obligation { message: "a hook saw a call that it would have denied".to_owned(), ..open }
    } else if forbid.bound && state.watched_throughout() && doubt.is_empty() {
        open.met(Grade::Observed, format!("kept while the hook watched{denied}"))
    } else if state.is_guard() && state.watched_throughout() {
        let unbound = if forbid.bound { "" } else { "; it has no patterns for a hook to look for" };
        open.met(Grade::Claimed, format!("not seen broken{unbound}{doubt}{denied}"))
    } else if let Some(row) = state.held(&forbid.id) {
        let message = format!("kept, the agent says{doubt}{denied}");
        Obligation { row: Some(row), ..open.met(Grade::Claimed, message) }
    } else {
        Obligation { message: format!("{}{doubt}", open.message), ..open }
    }
}
