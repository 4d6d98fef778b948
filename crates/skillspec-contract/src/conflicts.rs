//! Contracts that one input can trigger together, where one needs what the other forbids.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::boundary::{Call, Effect, Place, Policy};
use crate::decide::Decision;
use crate::diagnostic::{Code, Diagnostic};
use crate::effective::effective_boundary;
use crate::load::Contract;
use crate::model::{DependencyKind, Evidence, Phase, Spec, Step};
use crate::origin::Origins;
use crate::phrase::Words;

/// The most sample inputs that are taken from one contract.
const MAX_INPUTS: usize = 500;

/// One thing that a contract needs and another forbids.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// The position of the contract that needs it.
    pub requiring: usize,
    /// The position of the contract that forbids it.
    pub forbidding: usize,
    /// A warning, placed where the first contract states the need.
    pub diagnostic: Diagnostic,
}

/// Finds the conflicts among `contracts`.
///
/// A contract's triggers are its activation keywords and its rules. A forbid counts only if it
/// holds in every phase of the route taken, since one that a later phase lifts is only a delay.
pub fn conflicts(contracts: &[&Contract]) -> Vec<Conflict> {
    if contracts.len() < 2 {
        return Vec::new();
    }
    let inputs: Vec<_> = contracts.iter().map(|contract| sample_inputs(contract)).collect();
    let mut by_word: FxHashMap<String, BTreeSet<usize>> = FxHashMap::default();
    for (index, inputs) in inputs.iter().enumerate() {
        for input in inputs {
            // An input can trigger the contract only if it has the first word of some phrase.
            by_word
                .entry(words(input).next().unwrap_or_default().to_owned())
                .or_default()
                .insert(index);
        }
    }
    let mut search = Search {
        contracts,
        tried: FxHashSet::default(),
        reported: FxHashSet::default(),
        found: Vec::new(),
    };
    for (one, own_inputs) in inputs.iter().enumerate() {
        for input in own_inputs {
            let keys = words(input)
                .flat_map(|word| [word, word.strip_suffix('s').unwrap_or(word)])
                .chain([""]);
            let others: BTreeSet<_> =
                keys.filter_map(|key| by_word.get(key)).flatten().copied().collect();
            for other in
                others.into_iter().filter(|&other| contracts[other].id != contracts[one].id)
            {
                if inputs[other].contains(input) || triggers(contracts[other], input) {
                    search.compare(one, other, input);
                    search.compare(other, one, input);
                }
            }
        }
    }
    search.found.sort_by_key(|conflict| {
        (conflict.requiring, conflict.diagnostic.span, conflict.forbidding)
    });
    search.found
}

fn words(input: &str) -> impl Iterator<Item = &str> {
    input.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn sample_inputs(spec: &Spec) -> IndexSet<String> {
    let keywords =
        spec.activation.iter().flat_map(|activation| activation.keywords.iter().cloned());
    let phrases = spec.rules.iter().flat_map(|rule| rule.when.examples());
    let tested = spec.tests.iter().map(|test| test.input.clone());
    let all = keywords.chain(phrases).chain(tested).map(|input| input.trim().to_lowercase());
    all.filter(|input| !input.is_empty()).take(MAX_INPUTS).collect()
}

fn triggers(spec: &Spec, input: &str) -> bool {
    let words = Words::new(input);
    spec.activation.iter().any(|activation| words.first_of(&activation.keywords).is_some())
        || spec
            .rules
            .iter()
            .any(|rule| rule.when.groups().next().is_some() && rule.when.holds(&words))
}

/// A command or dependency that a route cannot do without.
#[derive(PartialEq, Eq, Hash)]
struct Need<'a> {
    /// The section that declares it, and its key there.
    place: [&'a str; 2],
    /// The shell line that it runs.
    line: Option<&'a str>,
}

struct Search<'a> {
    contracts: &'a [&'a Contract],
    /// Pairs of contracts and the steering that they were compared under.
    tried: FxHashSet<(usize, usize, Vec<String>)>,
    reported: FxHashSet<(usize, usize, [String; 2])>,
    found: Vec<Conflict>,
}

impl Search<'_> {
    fn compare(&mut self, requiring: usize, forbidding: usize, input: &str) {
        let (needy, strict) = (self.contracts[requiring], self.contracts[forbidding]);
        let (wanted, guarded) = (needy.decide(input), strict.decide(input));
        let steering = [&wanted, &guarded].map(|d| {
            d.matched_rules.iter().map(|rule| rule.id.as_str()).collect::<Vec<_>>().join(" ")
        });
        let needs = needs(needy, &wanted);
        if needs.is_empty() || !self.tried.insert((requiring, forbidding, steering.into())) {
            return;
        }
        let mut gates: Vec<Option<&Phase>> = guarded.phases().iter().map(Some).collect();
        gates.extend(gates.is_empty().then_some(None));
        let gates: Vec<_> = gates
            .into_iter()
            .map(|phase| {
                (
                    effective_boundary(strict, &guarded, phase).forbid,
                    Policy::new(strict, &guarded, phase.map(|phase| phase.id.as_str())),
                )
            })
            .collect();
        for need in needs {
            let name = need.place[1];
            let is_stopped = gates.iter().all(|(forbidden, policy)| {
                let is_denied = |line: &str| {
                    policy.judge(&Call::Run(line.to_owned()), &Place::default()).effect
                        == Effect::Deny
                };
                need.line.is_some_and(is_denied)
                    || (!strict.binds(name) && forbidden.iter().any(|forbid| forbid == name))
            });
            if is_stopped
                && self.reported.insert((requiring, forbidding, need.place.map(str::to_owned)))
            {
                let what = need.line.unwrap_or(name);
                let message = format!(
                    "`{}` needs `{what}`, which `{}` forbids, and {input:?} triggers both",
                    needy.id, strict.id
                );
                let help = format!(
                    "give them different triggers, or allow it in {}",
                    strict.path().display()
                );
                self.found.push(Conflict {
                    requiring,
                    forbidding,
                    diagnostic: place(needy, need.place, message, help),
                });
            }
        }
    }
}

fn needs<'a>(spec: &'a Spec, decision: &'a Decision) -> IndexSet<Need<'a>> {
    let phases = decision.phases().iter();
    let demanded = phases.flat_map(|phase| {
        phase.requires.iter().map(|id| id.as_str()).chain(phase.checks.iter().map(String::as_str))
    });
    let mut names: IndexSet<&str> =
        demanded.chain(decision.after_success.iter().map(|id| id.as_str())).collect();
    let steps =
        names.iter().filter_map(|name| spec.recipes.get(*name)).flat_map(|recipe| &recipe.steps);
    let commands: Vec<_> = steps
        .filter_map(|step| if let Step::RunCommand(id) = step { Some(id.as_str()) } else { None })
        .collect();
    names.extend(commands);
    let mut needs = IndexSet::new();
    for name in names {
        let line =
            spec.requirements.get(name).and_then(|requirement| match requirement.evidence() {
                Evidence::Check(command) => Some(command),
                // With several patterns, the agent may have one that is not forbidden.
                Evidence::Used(tool) => spec
                    .tools
                    .get(tool)
                    .filter(|tool| tool.run.len() == 1)
                    .map(|tool| tool.run[0].as_str()),
                _ => None,
            });
        needs.extend(line.map(|line| Need { place: ["requirements", name], line: Some(line) }));
        needs.extend(
            spec.commands
                .get(name)
                .map(|command| Need { place: ["commands", name], line: Some(&command.template) }),
        );
    }
    needs.extend(spec.dependencies.iter().map(|(id, dependency)| {
        let program = dependency.target(id).split_whitespace().next();
        Need {
            place: ["dependencies", id],
            line: program.filter(|_| dependency.kind == DependencyKind::Cli),
        }
    }));
    needs
}

fn place(contract: &Contract, path: [&str; 2], message: String, help: String) -> Diagnostic {
    let origins = Origins::of(contract);
    let span = origins.span(|top| top.follow(&path.map(str::to_owned)));
    origins.diagnostic(Code::ContractConflict, span, message, help)
}
