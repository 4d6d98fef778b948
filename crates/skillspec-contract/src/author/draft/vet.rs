//! Tries each rule with the real judge: on its own examples, and on what the text recommends.

use std::cell::OnceCell;
use std::path::Path;

use skillspec_parser::glob::Glob;

use super::document::Document;
use super::{Action, Calls, Draft, Finding, PHASE, Rule, code, targets};
use crate::boundary::{Call, Effect, Place, Policy, Reach};
use crate::v2;

/// What the texts of one draft tell the agent to do.
pub(super) struct Recommended<'d, 'a> {
    documents: &'d [Document<'a>],
    commands: OnceCell<Vec<(Reach, String)>>,
    outputs: OnceCell<Vec<(Option<String>, String)>>,
}

impl<'d, 'a> Recommended<'d, 'a> {
    pub(super) fn new(documents: &'d [Document<'a>]) -> Self {
        Self { documents, commands: OnceCell::new(), outputs: OnceCell::new() }
    }

    /// Why `finding` cannot be enforced, if there is a reason.
    pub(super) fn objection(&self, finding: &mut Finding) -> Option<String> {
        if matches!(finding.rule.action, Action::Check(_)) {
            let is_valid = policy(std::slice::from_ref(&finding.rule)).is_some();
            return (!is_valid).then(|| "its command cannot be run as a check".to_owned());
        }
        let Some(policy) = with_exceptions(finding) else {
            return Some("no pattern stops exactly what it names".to_owned());
        };
        let Action::Deny(calls) = &finding.rule.action else { return None };
        let place = Place::default();
        let mut commands = self.commands().iter();
        if let Some((_, at)) =
            commands.find(|it| policy.judge_reach(&it.0, &place).effect == Effect::Deny)
        {
            return Some(format!("it would stop the command on {at}"));
        }
        if !calls.content.is_empty() {
            let regexes: Vec<_> = calls.content.iter().flat_map(|text| v2::regex(text)).collect();
            let matches = |text: &str| regexes.iter().any(|regex| regex.is_match(text));
            let example = |it: &Document| Some(self.place(it, it.example_with(matches)?));
            return Some(format!(
                "it would stop the example on {}",
                self.documents.iter().find_map(example)?
            ));
        }
        let is_everything = finding.rule.name == "std.edit";
        let stops = |output: &Option<String>| match output {
            Some(glob) => {
                policy.judge(&Call::Write(code::example(glob)), &place).effect == Effect::Deny
                    && (is_everything
                        || calls.except.write.is_empty()
                        || finding.rule.name == "edit_project")
                    || names_same(calls, glob)
            }
            None => is_everything,
        };
        let is_by_hand_only = calls.direct && calls.except.write.is_empty();
        let stops_writes = !calls.tool.write.is_empty() && !is_by_hand_only;
        let outputs = (is_everything || stops_writes).then(|| self.outputs())?;
        let stopped: Vec<_> = outputs.iter().filter(|(output, _)| stops(output)).collect();
        let (_, at) = stopped.first()?;
        // A skill that changes nothing may still write its own report.
        let is_report =
            |glob: &String| [".md", ".html", ".txt"].iter().any(|end| glob.ends_with(end));
        let reports: Option<Vec<_>> =
            stopped.iter().map(|it| it.0.clone().filter(is_report)).collect();
        if let Some(mut reports) = reports.filter(|_| is_everything) {
            reports.sort();
            reports.dedup();
            let (name, calls) = targets::all_files_but(reports);
            (finding.rule.name, finding.rule.action) = (name, Action::Deny(calls));
            return self.objection(finding);
        }
        Some(format!("it would stop the file that {at} says to write"))
    }

    fn place(&self, document: &Document, line: usize) -> String {
        match self.documents.len() {
            1 => format!("line {line}"),
            _ => format!("line {line} of {}", document.prose.file),
        }
    }

    fn commands(&self) -> &[(Reach, String)] {
        self.commands.get_or_init(|| {
            let all = self
                .documents
                .iter()
                .flat_map(|it| it.shown().commands.iter().map(move |command| (it, command)));
            let reach = |line: &str| Reach::of(None, &[Call::Run(filled(line))], &Place::default());
            all.map(|(document, it)| (reach(&it.text), self.place(document, it.line))).collect()
        })
    }

    fn outputs(&self) -> &[(Option<String>, String)] {
        self.outputs.get_or_init(|| {
            let of = |it: &Document| -> Vec<_> {
                it.outputs().into_iter().map(|(glob, line)| (glob, self.place(it, line))).collect()
            };
            self.documents.iter().flat_map(of).collect()
        })
    }
}

fn names_same(calls: &Calls, glob: &str) -> bool {
    let covers = |own: &String| Glob::path(glob).is_ok_and(|it| it.matches(code::example(own)));
    calls.except.write.is_empty() && !glob.contains("*.") && calls.tool.write.iter().any(covers)
}

impl Draft {
    /// The first command that this text has the agent run and that a rule of `other` denies, with
    /// that rule. Rules about files are left out, as they hold only while their skill is in use.
    pub fn forbidden_by<'a>(&'a self, other: &'a Self) -> Option<(&'a str, &'a Rule)> {
        let is_about_commands = |rule: &&Rule| match &rule.action {
            Action::Deny(_) if rule.is_built_in() => {
                !matches!(&*rule.name, "std.edit" | "std.secrets" | "std.web")
            }
            Action::Deny(calls) => !calls.tool.run.is_empty(),
            _ => false,
        };
        let checks = self.rules.iter().filter_map(|rule| match &rule.action {
            Action::Check(check) => Some(&check.command),
            _ => None,
        });
        let required: Vec<_> = checks.chain(&self.recommended).collect();
        let mut rules =
            other.rules.iter().filter(|_| !required.is_empty()).filter(is_about_commands);
        rules.find_map(|rule| {
            let policy = policy(std::slice::from_ref(rule))?;
            let line =
                required.iter().find(|line| effect(&policy, &filled(line)) == Effect::Deny)?;
            Some((line.as_str(), rule))
        })
    }
}

/// `line` with a word in place of each `<placeholder>`.
fn filled(line: &str) -> String {
    let mut parts = line.split('<');
    let mut out = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('>').filter(|_| part.starts_with(char::is_alphabetic)) {
            Some((_, rest)) => out.extend(["value", rest]),
            None => out.extend(["<", part]),
        }
    }
    out
}

/// The policy of a contract with `rules`, if that is valid.
fn policy(rules: &[Rule]) -> Option<Policy> {
    let draft = Draft { rules: rules.to_vec(), ..Draft::default() };
    let checked = crate::check_text(
        &draft.guard_contract("draft", "Draft", "Draft."),
        Path::new(crate::FILE_NAME),
    );
    let contract = checked.contract.filter(|_| checked.diagnostics.is_empty())?;
    Some(Policy::new(&contract, &contract.decide(""), Some(PHASE)))
}

fn effect(policy: &Policy, line: &str) -> Effect {
    policy.judge(&Call::Run(line.to_owned()), &Place::default()).effect
}

/// Excepts from the rule what its own sentences allow. Returns its policy if it then stops its
/// examples.
fn with_exceptions(finding: &mut Finding) -> Option<Policy> {
    let mut policy = policy(std::slice::from_ref(&finding.rule))?;
    let is_built_in = finding.rule.is_built_in();
    if let Action::Deny(calls) | Action::Ask(calls) = &mut finding.rule.action
        && !is_built_in
        && let Some(banned) = calls.tool.run.first()
    {
        let stopped =
            finding.allowed.iter().filter(|code| effect(&policy, &filled(code)) != Effect::Pass);
        let exceptions: Vec<_> = stopped.filter_map(|code| exception(banned, code)).collect();
        if !exceptions.is_empty() {
            calls.except.run.extend(exceptions);
            calls.except.run.dedup();
            policy = self::policy(std::slice::from_ref(&finding.rule))?;
        }
    }
    finding.rule.stops.iter().all(|line| effect(&policy, line) != Effect::Pass).then_some(policy)
}

/// A pattern for what sets the `allowed` command apart from the `banned` one: a wrapper, a path,
/// an option or an operand.
fn exception(banned: &str, allowed: &str) -> Option<String> {
    let (banned, words): (Vec<_>, Vec<_>) =
        (banned.split(' ').collect(), allowed.split_whitespace().collect());
    let Some(more) = words.strip_prefix(&banned[..]) else {
        let wrapper = words.iter().take_while(|word| **word != banned[0] && !word.starts_with('-'));
        let length = if words.first()?.ends_with(banned[0]) { 1 } else { wrapper.count().min(2) };
        return code::run_pattern(&words[..length].join(" ")).filter(|it| it != banned[0]);
    };
    let option = more.iter().find(|word| code::is_option(word)).and_then(|it| it.split('=').next());
    let operand = more.first().map(|word| if code::is_placeholder(word) { "***" } else { word });
    Some(format!("{} {}", banned.join(" "), option.or(operand)?))
}

/// Keeps only the examples that hold once all `rules` are in force. A question about calls that
/// another rule denies is never asked, and is dropped.
pub(super) fn settle(rules: &mut Vec<Rule>) {
    let Some(policy) = policy(rules).filter(|_| !rules.is_empty()) else { return };
    rules.retain_mut(|rule| {
        let wanted = if matches!(rule.action, Action::Ask(_)) { Effect::Ask } else { Effect::Deny };
        rule.passes.retain(|line| effect(&policy, line) == Effect::Pass);
        rule.stops.iter().all(|line| effect(&policy, line) == wanted)
    });
}
