//! Warnings: parts of a valid contract that can have no effect.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::contract_file::folder_of;
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::model::{Boundary, Handoff, Predicate, RouteId, Rule, RuleId, ToolName};
use crate::phrase::Words;
use crate::v2::params::SKILL_DIR;

impl Checker<'_> {
    pub(super) fn check_lints(&mut self, at: Cursor<'_>) {
        let spec = self.spec;
        // What is reachable depends on the whole contract, so errors would give false alarms.
        if !self.faults.has_errors() {
            self.reachability(at);
        }
        self.unbound_in_boundary(spec.entry_boundary(), at.key("entry"));
        for (route, at) in at.key("routes").each(&spec.routes) {
            self.unbound_in_boundary(route.tool_boundary.as_ref(), at);
            self.unbound_in_handoff(route.handoff.as_ref(), at);
            for (phase, at) in at.key("execution_plan").key("phases").each(route.phases()) {
                self.unbound_in(&phase.forbid, at.key("forbid"));
                self.unbound_in_boundary(phase.tool_boundary.as_ref(), at);
                self.unbound_in_handoff(phase.handoff.as_ref(), at);
            }
        }
        for (rule, at) in at.key("rules").each(&spec.rules) {
            self.unbound_in(&rule.forbid, at.key("forbid"));
            at.key("allow")
                .each_entry(&rule.allow)
                .for_each(|(name, _, at)| self.unbound(name, at.name()));
            for (forbid, allow) in spec.cancelled_forbids(rule) {
                let message = format!(
                    "`{allow}` allows every call that `{forbid}` forbids, and no hook can see what a call is for"
                );
                let help = format!(
                    "narrow the patterns of `{allow}`; until then `{forbid}` is graded `claimed`"
                );
                self.report(
                    Code::ForbidCancelled,
                    at.key("allow").key(allow).name(),
                    message,
                    help,
                );
            }
        }
        for (id, requirement, at) in at.key("requirements").each_entry(&spec.requirements) {
            requirement.check.iter().for_each(|check| self.bundled_path(check, at.key("check")));
            for (name, at) in at.key("before").each(&self.additions.requirement(id).before) {
                if spec.tools.contains_key(name.as_str()) && !spec.binds(name) {
                    let message =
                        format!("`{name}` is bound to no calls, so no hook can hold it back");
                    self.report(Code::UnboundTool, at, message, "give it patterns");
                }
            }
            let declared = requirement.used.as_ref().filter(|name| spec.tools.contains_key(*name));
            if let Some(name) = declared.filter(|name| !spec.binds(name)) {
                let message = format!("`{name}` is bound to no calls, so no hook can see it used");
                let help = "give it patterns, or remove `used` to take the agent's word";
                self.report(Code::UnboundTool, at.key("used"), message, help);
            }
        }
    }

    /// Warns of a check that names a file in the skill's folder by a path from that folder.
    fn bundled_path(&mut self, check: &str, at: Cursor<'_>) {
        let contract = &self.files.0[0].path;
        let folder = folder_of(contract);
        // At the top of a project, the contract's folder is where its checks run.
        let is_project =
            [".git", ".skillspec", "skillspec.toml"].iter().any(|name| folder.join(name).exists());
        let is_bundled = |word: &String| {
            Path::new(word).is_relative() && !word.starts_with("..") && folder.join(word).is_file()
        };
        let words = shlex::split(check).filter(|_| !is_project).unwrap_or_default();
        if let Some(path) = words.into_iter().find(is_bundled) {
            let message =
                format!("the skill has a file `{path}`, but a check runs in the project's root");
            let help = format!(
                "if the skill's own is meant, write `${{{SKILL_DIR}}}/{}`",
                path.trim_start_matches("./")
            );
            self.report(Code::BundledPath, at, message, help);
        }
    }

    fn reachability(&mut self, at: Cursor<'_>) {
        let spec = self.spec;
        let ranked = spec.ranked();
        let mut reached: FxHashSet<_> = ranked.first().into_iter().collect();
        let mut live = Vec::with_capacity(spec.rules.len());
        for (rule, at) in at.key("rules").each(&spec.rules) {
            match contradiction(&rule.when) {
                None => live.push(rule),
                Some((why, help)) => {
                    let message = format!("the rule `{}` can never match: {why}", rule.id);
                    self.report(Code::RuleNeverMatches, at.key("id"), message, help);
                }
            }
        }
        let overruled = follow(&live, &mut reached);
        let choices = spec.elicitations.values().flat_map(|question| &question.choices);
        reached.extend(choices.filter_map(|choice| choice.route.as_ref()));
        reached.extend(spec.phases().filter_map(|phase| phase.route.as_ref()));
        for (route, at) in at.key("routes").each(&spec.routes) {
            if !reached.contains(&route.id) {
                let help = match overruled.get(&route.id) {
                    Some([early, late]) => format!(
                        "the later rule `{late}` matches whenever `{early}` does, and wins; swap them"
                    ),
                    None => format!(
                        "add a rule with `prefer: {}`, or give it the lowest `rank`",
                        route.id
                    ),
                };
                self.report(
                    Code::UnreachableRoute,
                    at.key("id"),
                    format!("nothing leads to the route `{}`", route.id),
                    help,
                );
            }
        }
    }

    fn unbound_in_boundary(&mut self, boundary: Option<&Boundary>, at: Cursor<'_>) {
        if let Some(boundary) = boundary {
            let at = at.key("tool_boundary");
            self.unbound_in(&boundary.allow, at.key("allow"));
            self.unbound_in(&boundary.forbid, at.key("forbid"));
            self.unbound_in(&boundary.permission_required_for, at.key("permission_required_for"));
        }
    }

    fn unbound_in_handoff(&mut self, handoff: Option<&Handoff>, at: Cursor<'_>) {
        self.unbound_in(
            handoff.map_or(&[], |handoff| &handoff.forbid),
            at.key("handoff").key("forbid"),
        );
    }

    fn unbound_in(&mut self, names: &[ToolName], at: Cursor<'_>) {
        at.each(names).for_each(|(name, at)| self.unbound(name, at));
    }

    fn unbound(&mut self, name: &str, at: Cursor<'_>) {
        let tools = &self.spec.tools;
        if self.is_v0(at) || tools.contains_key(name) || self.is_undeclared_built_in(name) {
            return;
        }
        let help = match self.faults.nearest(name, tools.keys().map(ToolName::as_str)) {
            Some(tool) => format!("did you mean `{tool}`?"),
            None => format!(
                "bind it, as in `tools: {{ {name}: {{ run: [git push] }} }}`, or give it only a `description` to mark it as advice"
            ),
        };
        self.report(
            Code::UnboundTool,
            at,
            format!("`{name}` is bound to no calls, so it is only advice"),
            help,
        );
    }
}

/// Adds the routes that `rules` lead to. Where a later rule has the same phrases as an earlier one
/// and prefers another route, returns the route that loses with the two rules.
fn follow<'a>(
    rules: &[&'a Rule],
    reached: &mut FxHashSet<&'a RouteId>,
) -> FxHashMap<&'a RouteId, [&'a RuleId; 2]> {
    let phrases = |rule: &'a Rule| rule.when.groups().flat_map(|(_, phrases)| phrases);
    let mut later: FxHashMap<&String, &Rule> = FxHashMap::default();
    let mut overruled = FxHashMap::default();
    for &rule in rules.iter().rev() {
        let Some(route) = rule.prefer.as_ref().or(rule.route_order.first()) else { continue };
        let mut rivals = phrases(rule).filter_map(|phrase| later.get(phrase));
        match rivals.find(|rival| !reached.contains(route) && rival.when.covers(&rule.when)) {
            Some(rival) => _ = overruled.insert(route, [&rule.id, &rival.id]),
            None => _ = reached.insert(route),
        }
        if rule.prefer.is_some() {
            later.extend(phrases(rule).map(|phrase| (phrase, rule)));
        }
    }
    overruled
}

/// Why no input can meet `when`, and what to do about it.
fn contradiction(when: &Predicate) -> Option<(String, &'static str)> {
    if when.groups().next().is_none() && when.signals().next().is_none() {
        let help =
            "add `when: { user_says_any: [...] }`; what holds for every input belongs in `entry`";
        return Some(("it has no conditions".to_owned(), help));
    }
    for (field, phrases) in when.groups() {
        let usable = || phrases.iter().filter(|phrase| !phrase.trim().is_empty());
        if usable().next().is_none() {
            return Some((
                format!("a list in `{field}` has no phrase"),
                "add a phrase, or remove the list",
            ));
        }
        for signal in when.signals().filter(|signal| !signal.wanted) {
            if usable().all(|phrase| Words::new(phrase).first_of(signal.phrases).is_some()) {
                let why = format!("each of its phrases makes `{}` true", signal.field);
                return Some((why, "remove that condition, or use other phrases"));
            }
        }
    }
    None
}
