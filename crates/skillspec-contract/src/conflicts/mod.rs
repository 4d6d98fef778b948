//! Contracts that one input can trigger together, where one needs what the other forbids.

mod needs;
mod triggers;

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::boundary::{Call, Place, Reach};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::Contract;
use crate::model::RuleId;
use crate::origin::Origins;
use needs::{Need, PhasePolicies, needs};
use triggers::Triggers;

/// The most contracts that are named as forbidding one need.
const MAX_OPPONENTS: usize = 3;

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

/// Finds the conflicts among `contracts`. Two with the same id are copies, and are not compared.
///
/// A contract's triggers are its rules, and its activation keywords or else its description. A
/// forbid counts only if it holds in every phase of the route taken, since one that a later phase
/// lifts is only a delay.
pub fn conflicts(contracts: &[&Contract]) -> Vec<Conflict> {
    if contracts.len() < 2 {
        return Vec::new();
    }
    let triggers = Triggers::of(contracts);
    let mut search = Search { contracts, ..Search::default() };
    for (input, sources) in triggers.samples() {
        search.compare(input, sources, &triggers.fired_by(input, sources));
    }
    let by_contract = search.found.into_iter();
    by_contract.flat_map(|(requiring, found)| report(contracts, requiring, found)).collect()
}

/// For each of one contract's needs, the contracts that forbid it and an input that shows it.
type ForbiddenNeeds<'a> = IndexMap<Need<'a>, BTreeMap<usize, &'a str>>;

/// What one contract needs and forbids under one decision.
struct Decided<'a> {
    needs: IndexSet<Need<'a>>,
    /// A position in [`Search::policies`].
    policies: usize,
}

#[derive(Default)]
struct Search<'a> {
    contracts: &'a [&'a Contract],
    /// By contract and matching rules, which together fix a decision.
    decided: IndexMap<(usize, Vec<RuleId>), Decided<'a>>,
    policies: IndexMap<String, PhasePolicies>,
    /// Groups of contracts, each with its decision, in which every pair has been compared.
    settled: FxHashSet<Vec<(usize, usize)>>,
    /// What each need's shell line does.
    reaches: FxHashMap<&'a str, Reach>,
    /// Caches whether the policies at a position forbid a need.
    stops: FxHashMap<(usize, Need<'a>), bool>,
    found: BTreeMap<usize, ForbiddenNeeds<'a>>,
}

impl<'a> Search<'a> {
    /// Compares the `sources` of a sample input with all the contracts that it fires.
    fn compare(&mut self, input: &'a str, sources: &[usize], fired: &[usize]) {
        if fired.len() < 2 {
            return;
        }
        let all: Vec<_> = fired.iter().map(|&owner| (owner, self.decide(owner, input))).collect();
        if self.settled.contains(&all) {
            return;
        }
        let is_source = |owner: &usize| sources.binary_search(owner).is_ok();
        let of_sources: Vec<_> =
            all.iter().copied().filter(|(owner, _)| is_source(owner)).collect();
        let mut holders: IndexMap<Need<'a>, Vec<usize>> = IndexMap::new();
        for &(owner, decision) in &all {
            for &need in &self.decided[decision].needs {
                holders.entry(need).or_default().push(owner);
            }
        }
        for (need, holders) in holders {
            let others = if holders.iter().any(is_source) { &all } else { &of_sources };
            let opponents = others.iter().filter(|&&(_, decision)| self.is_stopped(need, decision));
            let opponents: Vec<_> = opponents.map(|&(owner, _)| owner).collect();
            for holder in holders {
                self.note(holder, need, &opponents, input);
            }
        }
        self.settled.extend(Some(all).filter(|all| all.len() == of_sources.len()));
    }

    fn decide(&mut self, owner: usize, input: &str) -> usize {
        let spec = self.contracts[owner].spec();
        let matched = spec.matching(input).into_iter().map(|rule| rule.id.clone()).collect();
        let entry = self.decided.entry((owner, matched));
        let index = entry.index();
        entry.or_insert_with(|| {
            let decision = spec.decide(input);
            let policies = PhasePolicies::new(spec, &decision);
            let (policies, _) = self.policies.insert_full(policies.key(), policies);
            Decided { needs: needs(spec, &decision), policies }
        });
        index
    }

    fn is_stopped(&mut self, need: Need<'a>, decision: usize) -> bool {
        let policies = self.decided[decision].policies;
        *self.stops.entry((policies, need)).or_insert_with(|| {
            let reach = need.line.map(|line| {
                let parse = || Reach::of(None, &[Call::Run(line.to_owned())], &Place::default());
                &*self.reaches.entry(line).or_insert_with(parse)
            });
            self.policies[policies].stops(need.name, reach)
        })
    }

    fn note(&mut self, holder: usize, need: Need<'a>, opponents: &[usize], input: &'a str) {
        let is_other = |&&other: &&usize| self.contracts[other].id != self.contracts[holder].id;
        for &opponent in opponents.iter().filter(is_other) {
            let known = self.found.entry(holder).or_default().entry(need).or_default();
            if known.len() == MAX_OPPONENTS {
                break;
            }
            known.entry(opponent).or_insert(input);
        }
    }
}

fn report(contracts: &[&Contract], requiring: usize, found: ForbiddenNeeds<'_>) -> Vec<Conflict> {
    let (needy, origins) = (contracts[requiring], Origins::of(contracts[requiring]));
    let mut conflicts = Vec::new();
    for (need, opponents) in found {
        let span = origins.span(|top| top.follow(&[need.section, need.name].map(str::to_owned)));
        for (forbidding, input) in opponents {
            let strict = contracts[forbidding];
            let message = format!(
                "`{}` needs `{}`, which `{}` forbids, and {input:?} triggers both",
                needy.id,
                need.line.unwrap_or(need.name).trim(),
                strict.id
            );
            let help =
                format!("give them different triggers, or allow it in {}", strict.path().display());
            let diagnostic = origins.files.diagnostic(Code::ContractConflict, span, message, help);
            conflicts.push(Conflict { requiring, forbidding, diagnostic });
        }
    }
    conflicts.sort_by_key(|conflict| (conflict.diagnostic.span, conflict.forbidding));
    conflicts
}
