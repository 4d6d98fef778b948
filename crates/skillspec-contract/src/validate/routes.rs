//! The entry, routes, phases and rules.

use rustc_hash::FxHashSet;

use super::{Checker, Kind, Names};
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::model::{Phase, Plan, Reading, keyword};
use crate::prose::{Library, ProseError};
use crate::v2;

impl Checker<'_> {
    pub(super) fn check_routes(&mut self, at: Cursor<'_>, library: &mut Library) {
        let spec = self.spec;
        if let Some(entry) = &spec.entry {
            self.required_in_v0(entry.prompt.is_some(), at.key("entry"), "prompt");
            self.reading(&entry.read, at.key("entry"), library);
        }
        self.ids(&spec.routes, at.key("routes"), "route", |route| &route.id);
        for (route, at) in at.key("routes").each(&spec.routes) {
            self.reading(&route.read, at, library);
            if let Some(plan) = &route.execution_plan {
                self.plan(plan, at.key("execution_plan").key("phases"), library);
            }
        }
        self.ids(&spec.rules, at.key("rules"), "rule", |rule| &rule.id);
        for (rule, at) in at.key("rules").each(&spec.rules) {
            self.refers(Kind::Route, rule.prefer.as_ref(), at, "prefer");
            self.all_refer(Kind::Route, &rule.route_order, at, "route_order");
            self.all_refer(Kind::Elicitation, &rule.elicit, at, "elicit");
            self.all_refer(Kind::Action, &rule.after_success, at, "after_success");
        }
        let record = spec.trace.as_ref().map_or(&[][..], |trace| &trace.record);
        let mut seen = FxHashSet::default();
        for (kind, at) in at.key("trace").key("record").each(record) {
            if self.was_read(at) && !seen.insert(*kind as u8) {
                self.report(
                    Code::DuplicateId,
                    at,
                    format!("`{}` is listed twice", keyword(kind)),
                    "remove one",
                );
            }
        }
    }

    fn plan(&mut self, plan: &Plan, at: Cursor<'_>, library: &mut Library) {
        if plan.phases.is_empty() {
            let help = "add a phase, or remove `execution_plan`";
            self.report(Code::EmptyValue, at, "the plan has no phases", help);
        }
        self.ids(&plan.phases, at, "phase of this route", |phase| &phase.id);
        let ids: Names<'_> = plan.phases.iter().map(|phase| phase.id.as_str()).collect();
        for (phase, at) in at.each(&plan.phases) {
            self.required_in_v0(phase.owner_skill.is_some(), at, "owner_skill");
            self.refers(Kind::Route, phase.route.as_ref(), at, "route");
            self.reading(&phase.read, at, library);
            self.jumps(phase, &ids, at.key("jumps"));
            // A contract without `requirements` uses free labels, as all v0 contracts do.
            for (name, at) in at.key("requires").each(&phase.requires) {
                if !self.spec.requirements.is_empty() && !self.is_v0(at) {
                    self.reference(Kind::Requirement, name, at);
                }
            }
        }
    }

    fn jumps(&mut self, phase: &Phase, ids: &Names<'_>, at: Cursor<'_>) {
        let mut labels = FxHashSet::default();
        for (jump, at) in at.each(&phase.jumps) {
            let target = &jump.to_phase;
            if target.as_str() != v2::END || !self.spec.is_v2() {
                self.one_of(target, ids, at.key("to_phase"), || match target.as_str() {
                    v2::END => format!(
                        "this route has no phase `end`, and only {} can jump to its end",
                        v2::VERSION
                    ),
                    _ => format!("this route has no phase `{target}`"),
                });
            }
            if !self.is_v0(at)
                && self.not_blank(&jump.when, at, "when")
                && !labels.insert(&jump.when)
            {
                let message = format!("another jump of this phase is labelled `{}`", jump.when);
                self.report(
                    Code::DuplicateId,
                    at.key("when"),
                    message,
                    "give each jump its own label",
                );
            }
        }
    }

    fn reading(&mut self, read: &Reading, at: Cursor<'_>, library: &mut Library) {
        self.only_in_v1(at, &["read"]);
        for (reference, at) in at.key("read").each(read) {
            let file = reference.split_once('#').map_or(reference.as_str(), |(file, _)| file);
            if file.trim().is_empty() {
                let help = "write `FILE`, `FILE#heading` or `FILE#L10-L20`; quote a value that starts with `#`";
                self.report(Code::InvalidPath, at, "`read` names no file", help);
            } else if self.stays_inside(file, at)
                && let Err(error) = library.locate(reference)
            {
                let (code, help) = match &error {
                    ProseError::Unreadable(cause) if cause.is_not_found() => {
                        (Code::MissingFile, self.file_help(file))
                    }
                    ProseError::Unreadable(_) => {
                        let help = format!("make `{file}` a readable text file inside the skill");
                        (Code::MissingFile, help)
                    }
                    ProseError::NoHeading { wanted, anchors, .. } => {
                        let anchors = anchors.iter().map(String::as_str);
                        (
                            Code::MissingSection,
                            self.faults.suggest(wanted, anchors, "add the heading"),
                        )
                    }
                    _ => (
                        Code::MissingSection,
                        "the prose has changed; update the reference".to_owned(),
                    ),
                };
                self.report(code, at, error.to_string(), help);
            }
        }
    }
}
