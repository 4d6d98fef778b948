//! Rules, routes, phases and questions, in the words of instructions.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::text::{code, codes, inline, prefixed, sentence};
use super::{Page, details};
use crate::{
    Boundary, BoundaryDefault, Evidence, Handoff, HandoffBoundary, Phase, Predicate, Route, Rule,
    ToolName,
};

impl Page<'_> {
    pub(super) fn choice(&mut self) {
        let spec = self.spec;
        if spec.routes.len() < 2 && spec.rules.is_empty() {
            return;
        }
        self.block("## Choose a route".to_owned());
        if let Some(first) = spec.ranked().first() {
            self.block(format!("Take {} unless a rule names another route.", code(first)));
        }
        let rules: Vec<_> = spec.rules.iter().map(|rule| self.rule(rule)).collect();
        self.list("Apply each rule that fits the request. The last route named wins.", rules);
    }

    fn rule(&self, rule: &Rule) -> String {
        let mut effects = Vec::new();
        effects.extend(rule.prefer.iter().map(|route| format!("Take the route {}.", code(route))));
        let lists = [
            ("Rank the routes in the order", codes(&rule.route_order)),
            ("Ask the question", codes(&rule.elicit)),
            ("After success, carry out", codes(&rule.after_success)),
        ];
        let lists = lists.iter().filter(|(_, names)| !names.is_empty());
        effects.extend(lists.map(|(verb, names)| format!("{verb} {names}.")));
        effects.extend(rule.forbid.iter().map(|name| format!("Forbidden: {}", self.tool(name))));
        effects.extend(rule.allow.iter().map(|(name, purpose)| {
            let purpose = purpose.as_str().map_or_else(|| code(&purpose.to_string()), inline);
            format!("Allowed as an exception ({purpose}): {}", self.tool(name))
        }));
        effects.extend(rule.reason.iter().map(|reason| format!("Why: {}", sentence(reason))));
        let effects: String = effects.iter().map(|effect| format!("\n  - {effect}")).collect();
        format!("{}, {}:{effects}", code(&rule.id), condition(&rule.when))
    }

    pub(super) fn route(&mut self, route: &Route) {
        self.block(format!("## Route {}: {}", code(&route.id), inline(&route.label)));
        self.paragraphs(&route.description);
        self.prose(&route.read);
        self.handoff(route.handoff.as_ref());
        self.boundary(route.tool_boundary.as_ref());
        self.list("Show before you finish:", route.checks.iter().map(|check| code(check)));
        if let Some(plan) = &route.execution_plan {
            self.block("Take the phases in order, and finish each before the next.".to_owned());
            self.paragraphs(&plan.reason);
            let additions = self.spec.additions();
            if additions.repeats(&route.id) {
                self.block(
                    "After the last phase, begin again at the first for each further change."
                        .to_owned(),
                );
            }
            for (phase, number) in plan.phases.iter().zip(1..) {
                self.phase(phase, number, additions.is_optional(&route.id, &phase.id));
            }
        }
    }

    fn phase(&mut self, phase: &Phase, number: usize, is_optional: bool) {
        let mark = if is_optional { " (optional)" } else { "" };
        self.block(format!("### Phase {number}: {}{mark}", code(&phase.id)));
        self.paragraphs(&phase.description);
        self.prose(&phase.read);
        let owner = phase.owner_skill.iter().map(|skill| format!("Done by {}.", code(skill)));
        let scope =
            phase.route.iter().map(|route| format!("It stands for the route {}.", code(route)));
        self.block(owner.chain(scope).collect::<Vec<_>>().join(" "));
        self.handoff(phase.handoff.as_ref());
        let needs: Vec<_> = phase.requires.iter().map(|id| self.requirement(id)).collect();
        self.list("Required before moving on:", needs);
        self.list("Look at:", phase.checks.iter().map(|check| code(check)));
        self.tools("Forbidden in this phase:", &phase.forbid);
        self.boundary(phase.tool_boundary.as_ref());
        for jump in &phase.jumps {
            let reason = jump.reason.iter().map(|reason| format!(" {}", sentence(reason)));
            let (when, to) = (code(&jump.when), code(&jump.to_phase));
            self.block(format!("On {when}, go to {to}.{}", reason.collect::<String>()));
        }
    }

    fn handoff(&mut self, handoff: Option<&Handoff>) {
        let Some(handoff) = handoff else { return };
        let then = match handoff.boundary {
            HandoffBoundary::StopCurrentSkill => "and stop here",
            HandoffBoundary::ResumeAfterHandoff => "and come back when it is done",
        };
        self.block(format!("Hand the work to the skill {}, {then}.", code(&handoff.to_skill)));
        self.paragraphs(&handoff.reason);
        self.list("Pass on:", handoff.pass_context.iter().map(|item| code(item)));
        self.tools("Forbidden during the handoff:", &handoff.forbid);
    }

    pub(super) fn boundary(&mut self, boundary: Option<&Boundary>) {
        let Some(boundary) = boundary else { return };
        self.tools("Forbidden:", &boundary.forbid);
        self.tools("Ask the user first:", &boundary.permission_required_for);
        self.tools("Allowed:", &boundary.allow);
        if boundary.default == Some(BoundaryDefault::Deny) {
            self.block("Use no tool that is not listed as allowed.".to_owned());
        }
    }

    pub(super) fn tools(&mut self, lead: &str, names: &[ToolName]) {
        let items: Vec<_> = names.iter().map(|name| self.tool(name)).collect();
        self.list(lead, items);
    }

    fn tool(&self, name: &str) -> String {
        let Some(tool) = self.spec.tools.get(name) else { return code(name) };
        let additions = self.spec.additions();
        let (added, except) = (additions.tool(name), additions.tool(name).excepted());
        let own =
            tool.patterns().into_iter().chain([("adding text that matches", &added.content[..])]);
        let lists =
            own.map(|list| ("", list)).chain(except.patterns().map(|list| ("except ", list)));
        let lists = lists.filter(|(_, (_, patterns))| !patterns.is_empty());
        let calls =
            lists.map(|(lead, (verb, patterns))| format!("{lead}{verb} {}", codes(patterns)));
        let calls: Vec<_> = calls.chain(added.direct.then(|| "only by hand".to_owned())).collect();
        let calls =
            if calls.is_empty() { String::new() } else { format!(" ({})", calls.join("; ")) };
        let words = tool.description.iter().map(|text| format!(": {}", sentence(text)));
        format!("{}{calls}{}", code(name), words.collect::<String>())
    }

    fn requirement(&self, id: &str) -> String {
        let Some(requirement) = self.spec.requirements.get(id) else { return code(id) };
        let additions = self.spec.additions();
        let added = additions.requirement(id);
        let evidence = match requirement.evidence() {
            Evidence::Check(command) if added.fails => {
                Some(format!("{} has to fail.", code(command)))
            }
            Evidence::Claim if added.user_turn => {
                Some("Stop, and wait for the user's reply.".to_owned())
            }
            Evidence::Check(command) => Some(format!("{} has to succeed.", code(command))),
            Evidence::Exists(path) => Some(format!("{} has to exist.", code(path))),
            Evidence::Changed(path) => Some(format!("{} has to change.", code(path))),
            Evidence::Used(tool) => Some(format!("Use {}", self.tool(tool))),
            Evidence::Claim => None,
        };
        let parts = requirement.description.iter().map(|text| sentence(text)).chain(evidence);
        let more = [
            added.output.as_ref().map(|regex| format!("Its output has to match {}.", code(regex))),
            added.contains.as_ref().map(|regex| format!("Its text has to match {}.", code(regex))),
            (!added.watch.is_empty())
                .then(|| format!("Do it again after a change to {}.", codes(&added.watch))),
            (!added.before.is_empty()).then(|| format!("Do it before {}.", codes(&added.before))),
        ];
        let text = parts.chain(more.into_iter().flatten()).collect::<Vec<_>>().join(" ");
        if text.is_empty() { code(id) } else { format!("{}: {text}", code(id)) }
    }

    pub(super) fn questions(&mut self) {
        let questions = self.spec.elicitations.iter().map(|(id, question)| {
            let mut rest = json!(question);
            rest.as_object_mut().map(|fields| fields.shift_remove("question"));
            let rest = prefixed("  ", &details::list("", &rest));
            format!("- {}: {}\n{rest}", code(id), inline(&question.question))
        });
        self.section("Questions for the user", questions.collect::<Vec<_>>().join("\n"));
    }

    /// The tools and requirements that nothing above has spelled out.
    pub(super) fn unused(&mut self) {
        let shown: FxHashSet<&str> = self.out.split('`').collect();
        let tools = self.spec.tools.keys().filter(|name| !shown.contains(name.as_str()));
        let needs = self.spec.requirements.keys().filter(|id| !shown.contains(id.as_str()));
        let items = tools.map(|name| self.tool(name)).chain(needs.map(|id| self.requirement(id)));
        let items: Vec<_> = items.map(|item| format!("- {item}")).collect();
        self.section("Defined but not in force", items.join("\n"));
    }
}

fn condition(when: &Predicate) -> String {
    let says = |phrases: &Vec<String>| {
        let quoted: Vec<_> =
            phrases.iter().map(|phrase| format!("\"{}\"", inline(phrase))).collect();
        format!("says {}", quoted.join(" or "))
    };
    let any = Some(&when.user_says_any).filter(|phrases| !phrases.is_empty());
    let mut parts: Vec<_> = any.into_iter().chain(&when.user_says_all_groups).map(says).collect();
    let traits = [
        (when.task_recurrence_likely, "likely to recur"),
        (when.domain_object_task, "about a record such as a ticket or an invoice"),
        (when.interactive_prompt_likely, "likely to need a login or a prompt"),
        (when.command_likely_long_running, "likely to run for long"),
    ];
    let stated = traits.iter().filter_map(|(holds, words)| Some(((*holds)?, words)));
    parts.extend(
        stated.map(|(holds, words)| format!("is {}{words}", if holds { "" } else { "not " })),
    );
    if parts.is_empty() {
        "which fits no request".to_owned()
    } else {
        format!("if it {}", parts.join(", and "))
    }
}
