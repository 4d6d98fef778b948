//! Checks each rule that a model proposes, and adds to the contract those that hold.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use skillspec_parser::Source;
use skillspec_parser::text::{one_line, truncate};

use super::answer::{self, UnreadableAnswer};
use super::example::Example;
use super::proposed::Proposed;
use super::quoting::Texts;
use crate::author::draft::{Action, Check, PHASE, Prose, Rule};
use crate::author::update::{extended, listed};
use crate::boundary::{Effect, Ground, Policy};
use crate::{Contract, LoadError, losses, run_tests};

const MAX_RULES: usize = 200;
/// Calls that only a rule against everything would stop.
const HARMLESS: [&str; 2] = ["pwd", "cat README.md"];
/// How agents usually commit. The hook cannot read this message, and asks if a pattern is about it.
const COMPUTED_MESSAGE: &str = "git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\"";
const ENFORCED_ALREADY: &str = "the contract enforces it already";

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<[A-Za-z][\w ./|-]*[\w.]>").expect("the pattern is valid"));
/// Words by which a sentence leaves a call to the user.
static CONSENT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?i-u)\b(ask|confirm|approv|permission|consent|explicit|request|told|instructed|sign-off)";
    Regex::new(words).expect("the pattern is valid")
});

/// What became of a model's answer.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Review {
    /// The contract with the accepted rules.
    #[serde(skip)]
    pub text: String,
    /// The names of the rules that were added.
    pub accepted: Vec<String>,
    /// The other rules.
    pub refused: Vec<Refusal>,
    /// Why a part of the answer was not read.
    pub unread: Option<String>,
}

/// A proposed rule that was not added.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Refusal {
    /// Its place in the answer, from 1.
    pub number: usize,
    /// What the model quoted for it.
    pub quote: String,
    /// Why it was not added.
    pub reason: String,
    /// Whether its only fault is that the contract has it already.
    pub duplicate: bool,
}

/// Adds to `contract`, whose file reads `source`, each rule of `answer` that holds against `prose`.
/// `recommended` are the command lines that the prose tells the agent to run.
pub fn review(
    answer: &str,
    (contract, source): (&Contract, &Source),
    prose: &[Prose],
    recommended: &[String],
) -> Result<Review, UnreadableAnswer> {
    let answer = answer::read(answer)?;
    let reviewer = Reviewer { texts: Texts::new(prose), recommended };
    let mut current = Version::new(contract.clone(), source.clone());
    let too_many = (answer.rules.len() > MAX_RULES)
        .then(|| format!("only the first {MAX_RULES} rules were read"));
    let mut review = Review { unread: answer.fault.or(too_many), ..Review::default() };
    for (rule, number) in answer.rules.iter().take(MAX_RULES).zip(1..) {
        match reviewer.with_rule(rule, &current) {
            Ok((name, next)) => {
                review.accepted.push(name);
                current = next;
            }
            Err(reason) => {
                let quote =
                    truncate(&one_line(rule["quote"].as_str().unwrap_or_default()), 200, "…");
                review.refused.push(Refusal {
                    number,
                    quote,
                    duplicate: reason == ENFORCED_ALREADY,
                    reason,
                });
            }
        }
    }
    review.text = current.source.edited(&[]);
    Ok(review)
}

/// The contract before or after a rule is added.
struct Version {
    contract: Contract,
    source: Source,
    policy: Policy,
}

impl Version {
    fn new(contract: Contract, source: Source) -> Self {
        let policy = Policy::new(&contract, &contract.decide("any task"), Some(PHASE));
        Self { contract, source, policy }
    }

    fn with(&self, rule: &Rule) -> Result<Self, String> {
        let path: &Path = self.contract.path();
        let text =
            extended(&self.source, path, &rule.fragment()).map_err(|error| error.to_string())?;
        let contract = Contract::parse(&text, path).map_err(|error| match error {
            LoadError::Invalid { diagnostics, .. } if !diagnostics.is_empty() => {
                format!("it is not valid: {}", diagnostics[0].message)
            }
            error => format!("it is not valid: {error}"),
        })?;
        Ok(Self::new(contract, Source::from_text(text)))
    }

    /// `name`, with a number if the contract uses it for anything.
    fn free_name(&self, name: &str) -> String {
        let (spec, additions) = (self.contract.spec(), self.contract.additions());
        let is_taken = |name: &str| {
            spec.tools.contains_key(name)
                || spec.requirements.contains_key(name)
                || additions.quote(name).is_some()
                || spec.tests.iter().any(|test| test.name == name)
        };
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|n| format!("{name}_{n}")));
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }

    fn lists(&self, list: &str, name: &str) -> bool {
        listed(&self.contract.to_json()).contains(&(list, name))
    }

    fn checks(&self) -> impl Iterator<Item = &String> {
        self.contract.requirements.values().filter_map(|requirement| requirement.check.as_ref())
    }

    fn failing_tests(&self) -> Vec<String> {
        let results = run_tests(&self.contract).results.into_iter();
        results.filter(|result| !result.passed).map(|result| result.name).collect()
    }
}

struct Reviewer<'a> {
    texts: Texts<'a>,
    recommended: &'a [String],
}

impl Reviewer<'_> {
    /// The rule's name and the contract with it, or the reason to refuse it.
    fn with_rule(&self, json: &Value, old: &Version) -> Result<(String, Version), String> {
        let mut quote = self.texts.quote(json)?;
        let proposed = Proposed::read(json)?;
        quote.instead.clone_from(&proposed.instead);
        let (name, action) = (proposed.name.clone(), proposed.action.clone());
        let mut rule = Rule { name, quote, action, stops: Vec::new(), passes: Vec::new() };
        if !rule.is_built_in() {
            rule.name = old.free_name(&rule.name);
        }
        match &proposed.action {
            Action::Check(check) => self.judge_check(check, old)?,
            Action::Deny(_) => self.judge_calls(&mut rule, &proposed, Effect::Deny, old)?,
            Action::Ask(_) => self.judge_calls(&mut rule, &proposed, Effect::Ask, old)?,
        }
        let new = old.with(&rule)?;
        if let Some(loss) = losses::losses(&old.contract, &new.contract).first() {
            return Err(format!("it would weaken the contract: {}", loss.message));
        }
        let failing = new.failing_tests();
        let failed_before = if failing.is_empty() { Vec::new() } else { old.failing_tests() };
        match failing.iter().find(|name| !failed_before.contains(name)) {
            Some(name) => Err(format!("the contract's test `{name}` would fail")),
            None => Ok((rule.name, new)),
        }
    }

    /// The agent will be told to run a check, so a model may not make one up.
    fn judge_check(&self, Check { command, .. }: &Check, old: &Version) -> Result<(), String> {
        if old.checks().any(|known| one_line(known) == one_line(command)) {
            Err(ENFORCED_ALREADY.to_owned())
        } else if !self.texts.has_commands(command) {
            Err(format!("the prose does not give the command `{command}`"))
        } else if PLACEHOLDER.is_match(command) {
            Err(format!("`{command}` has a blank to fill in"))
        } else if Example::run(command).effect(&old.policy) != Effect::Pass {
            Err(format!("the contract stops `{command}`"))
        } else {
            Ok(())
        }
    }

    /// Tries the rule on its examples and on the prose's commands, and gives it its test.
    fn judge_calls(
        &self,
        rule: &mut Rule,
        proposed: &Proposed,
        effect: Effect,
        old: &Version,
    ) -> Result<(), String> {
        let Proposed { stop, pass, .. } = proposed;
        if stop.is_empty() || pass.is_empty() {
            return Err("it needs at least one `stop` and one `pass` example".to_owned());
        }
        if effect == Effect::Ask && old.lists("forbid", &rule.name) {
            return Err(format!("it would weaken the contract, which denies `{}`", rule.name));
        }
        let policy = old.with(rule)?.policy;
        let ground = |example: &Example| example.stopped_by(&rule.name, &policy);
        if let Some(example) = stop.iter().find(|example| ground(example).is_none()) {
            return Err(format!("it does not stop its own example, {example}"));
        }
        if let Some(example) = pass.iter().find(|example| ground(example).is_some()) {
            return Err(format!("it stops {example}, which it says must pass"));
        }
        // Where the author leaves a call to the user, a model may not turn the question into a denial.
        let leaves_it_to_user = CONSENT.is_match(&rule.quote.text);
        let enough = if leaves_it_to_user || rule.is_built_in() { Effect::Ask } else { effect };
        if stop.iter().all(|example| example.effect(&old.policy) >= enough) {
            return Err(ENFORCED_ALREADY.to_owned());
        }
        if let Some(example) = HARMLESS.map(Example::run).iter().find(|it| ground(it).is_some()) {
            return Err(format!("it is too broad: it stops {example}"));
        }
        if ground(&Example::run(COMPUTED_MESSAGE)) == Some(Ground::Computed) {
            return Err("it would ask about every commit whose message is computed".to_owned());
        }
        // A file may show how to run the very command that it says to ask about.
        let may_ask = effect == Effect::Ask && leaves_it_to_user;
        let lines = self.recommended.iter().filter(|_| !may_ask).chain(old.checks());
        let mut lines = lines.map(|line| Example::run(&PLACEHOLDER.replace_all(line, "x")));
        if let Some(line) = lines.find(|it| ground(it).is_some_and(|it| it != Ground::Computed)) {
            return Err(format!("it stops {line}, which the prose recommends"));
        }
        let with_effect = |examples: &[Example], effect| -> Vec<String> {
            let lines = examples.iter().filter_map(Example::as_line);
            lines.filter(|line| Example::run(line).effect(&policy) == effect).collect()
        };
        (rule.stops, rule.passes) = (with_effect(stop, effect), with_effect(pass, Effect::Pass));
        Ok(())
    }
}
