//! Has the drafter read a skill's rules, and settles where in a run each of them holds.

use serde_json::Value;
use skillspec_parser::Source;
use skillspec_parser::text::{join, truncate_words};

use super::Importer;
use super::content::{Content, Limits, Placed};
use super::note::ReviewNote;
use super::words::{mentions, plain};
use super::workflows::Scope;
use crate::author::draft::{self, Action, Kind, Proposal, Prose, Rule};
use crate::author::quote::{flow_list, flow_scalar};
use crate::v2::Quote;

impl Importer<'_> {
    /// Adds the rules that can be enforced, and a note for each that is only in doubt. Returns the
    /// lines of the sentences that read as rules and are not enforced.
    pub(super) fn add_rules(&self, content: &mut Content) -> Vec<usize> {
        let mut found = self.drafted(self.skill.source(), &content.prose);
        let mut local = self.rules_of_steps(content);
        let is_local = |quoted: &Quote| {
            local.iter().any(|it| {
                it.rule.quote.line == quoted.line && overlap(&it.rule.quote.text, &quoted.text)
            })
        };
        found.rules.retain(|rule| !is_local(&rule.quote));
        found.proposals.retain(|proposal| !is_local(&proposal.quote));
        let is_of_project = |placed: &mut Placed| matches!(&placed.rule.action, Action::Check(check) if !check.command.contains("${skill}"));
        let unsure = local.extract_if(.., is_of_project);
        found
            .proposals
            .extend(unsure.map(|it| proposed(it.rule, "not every project has that command")));
        content.of_one_step = local.iter().map(|placed| placed.rule.name.clone()).collect();
        content.notes.extend(found.proposals.iter().filter_map(note));
        let general = found.rules.into_iter().map(|rule| Placed { scope: self.scope(&rule), rule });
        content.rules = general.chain(local).collect();
        content.rules.sort_by_key(|placed| placed.rule.quote.line);
        for index in 0..content.rules.len() {
            self.list(content, index);
        }
        found.proposals.iter().map(|proposal| proposal.quote.line as usize).collect()
    }

    pub(super) fn drafted(&self, source: &Source, file: &str) -> draft::Draft {
        let folder = Some(self.skill.folder());
        draft::draft(&[Prose { file: file.to_owned(), source, folder, kind: Kind::Skill }])
    }

    /// A rule holds in the part of the skill that states it. "Never" reaches beyond its step, unless
    /// it is about writing files, which is often the work of another step.
    fn scope(&self, rule: &Rule) -> Scope {
        let start = self.skill.source().line_span(rule.quote.line as usize).start;
        let outlasts_step = match &rule.action {
            Action::Deny(calls) | Action::Ask(calls) => {
                let writes = rule.name == "std.edit" || !calls.tool.write.is_empty();
                mentions(&rule.quote.text, "never") && !writes
            }
            Action::Check(_) => false,
        };
        match Scope::of(start, &self.workflows) {
            Scope::Step(..) if outlasts_step && self.workflows.len() == 1 => Scope::Everywhere,
            Scope::Step(index, _) if outlasts_step => Scope::Workflow(index),
            scope => scope,
        }
    }

    /// Names the rule `index` in the boundary or the phases that it belongs to.
    fn list(&self, content: &mut Content, index: usize) {
        let Placed { rule, scope } = &content.rules[index];
        let limits: &mut Limits = match (&rule.action, *scope) {
            (Action::Check(check), scope) => {
                for at in scope.workflows(&self.workflows) {
                    let step = if let Scope::Step(_, step) = scope { Some(step) } else { None };
                    let step = step.or_else(|| self.first_step_with(at, &check.before));
                    content.routes[at].phase_or_last(step).requires.push(rule.name.clone());
                }
                return;
            }
            (_, Scope::Everywhere) => &mut content.limits,
            (_, Scope::Workflow(at)) => &mut content.routes[at].limits,
            (_, Scope::Step(at, step)) => &mut content.routes[at].phases[step].limits,
        };
        let is_asked = matches!(rule.action, Action::Ask(_));
        (if is_asked { &mut limits.ask } else { &mut limits.forbid }).push(rule.name.clone());
    }

    /// The first step that speaks of one of `tools`, such as `std.commit`. A check that holds those
    /// calls back cannot be run before its own phase.
    fn first_step_with(&self, workflow: usize, tools: &[String]) -> Option<usize> {
        let verbs = tools.iter().filter_map(|name| name.strip_prefix("std.")?.split('_').next());
        let verbs = join(verbs.map(|verb| if verb == "pull" { "pull pr" } else { verb }), " ");
        let steps = &self.workflows[workflow].steps;
        steps.iter().position(|step| {
            let text = self.text()[step.span.range()].replace('`', " ");
            !verbs.is_empty() && mentions(&text, &verbs)
        })
    }
}

/// Whether the letters and digits of one text are part of those of the other.
pub(super) fn overlap(a: &str, b: &str) -> bool {
    let [a, b] =
        [a, b].map(|text| plain(text).to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""));
    a.contains(&b) || b.contains(&a)
}

fn proposed(rule: Rule, reason: &str) -> Proposal {
    Proposal { quote: rule.quote.clone(), reason: reason.to_owned(), candidate: Some(rule) }
}

/// Says why a sentence that names calls is not enforced, and what would enforce it.
fn note(proposal: &Proposal) -> Option<ReviewNote> {
    let rule = proposal.candidate.as_ref()?;
    let how = match &rule.action {
        Action::Check(check) => format!("require `check: {}`", flow_scalar(&check.command)),
        Action::Deny(calls) | Action::Ask(calls) => {
            let verb = if matches!(rule.action, Action::Ask(_)) { "ask about" } else { "forbid" };
            match rule.is_built_in() {
                true => format!("{verb} `{}`", rule.name),
                false => format!("{verb} a tool with `{}`", flow_map(&calls.fields())),
            }
        }
    };
    let (sentence, reason) = (truncate_words(&proposal.quote.text, 120), &proposal.reason);
    let text = format!("“{sentence}” is not enforced: {reason}. If it always holds, {how}");
    Some(ReviewNote::new(proposal.quote.line as usize, text))
}

/// A tool's fields as YAML on one line.
fn flow_map(fields: &Value) -> String {
    let field = |(key, value): (&String, &Value)| match value {
        Value::Array(items) => {
            format!("{key}: {}", flow_list(items.iter().filter_map(Value::as_str)))
        }
        Value::Object(_) => format!("{key}: {}", flow_map(value)),
        other => format!("{key}: {other}"),
    };
    format!("{{ {} }}", join(fields.as_object().into_iter().flatten().map(field), ", "))
}
