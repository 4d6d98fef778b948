//! Runs a contract's scenario tests.

use std::cell::LazyCell;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::boundary::{Call, Effect, Place, Policy};
use crate::cursor::Cursor;
use crate::decide::Decision;
use crate::load::Contract;
use crate::model::{Expect, PhaseId, RouteId, RuleId, keyword};
use crate::origin::{Location, Origins};

/// The outcome of all of a contract's tests.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TestReport {
    /// One result for each test, in order.
    pub results: Vec<TestResult>,
    /// The routes that no test's input takes.
    pub unreached_routes: Vec<RouteId>,
    /// The rules that no test's input matches.
    pub unreached_rules: Vec<RuleId>,
}

impl TestReport {
    /// How many tests pass.
    pub fn passed(&self) -> usize {
        self.results.iter().filter(|result| result.passed).count()
    }

    /// How many tests fail.
    pub fn failed(&self) -> usize {
        self.results.len() - self.passed()
    }

    /// Whether no test fails. That is so for a contract without tests, too.
    pub fn ok(&self) -> bool {
        self.failed() == 0
    }
}

/// The outcome of one test.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TestResult {
    /// The test's name.
    pub name: String,
    /// The test's input.
    pub input: String,
    /// Whether every assertion holds.
    pub passed: bool,
    /// The assertions that do not.
    pub failures: Vec<Failure>,
}

/// One assertion that does not hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Failure {
    /// The field of `expect`, such as `route` or `denies.verify`.
    pub field: String,
    /// What the test asks for.
    pub expected: String,
    /// What the contract gives.
    pub actual: String,
    /// Where the assertion is written.
    #[serde(flatten)]
    pub location: Location,
}

/// Decides each test's input and compares the decision with what the test expects.
pub fn run_tests(contract: &Contract) -> TestReport {
    let (mut routes, mut rules) = (FxHashSet::default(), FxHashSet::default());
    let origins = LazyCell::new(|| Origins::of(contract));
    let results = contract.tests.iter().enumerate().map(|(index, test)| {
        let decision = contract.decide(&test.input);
        let mut failures = Failures::default();
        failures.steering(&test.expect, &decision);
        failures.attachments(&test.expect, &decision);
        let Expect { denies, asks, allows, .. } = &test.expect;
        for (field, lines, effect) in [
            ("denies", denies, Effect::Deny),
            ("asks", asks, Effect::Ask),
            ("allows", allows, Effect::Pass),
        ] {
            failures.verdicts(field, lines, effect, contract, &decision);
        }
        routes.extend(decision.route);
        rules.extend(decision.matched_rules.into_iter().map(|rule| rule.id));
        let Failures(mut failures) = failures;
        for failure in &mut failures {
            let span = origins.span(|top| {
                let expect = top.key("tests").item(index).key("expect");
                Some(failure.field.splitn(2, '.').fold(expect, Cursor::key).name().span)
            });
            failure.location = origins.location(span);
        }
        TestResult {
            name: test.name.clone(),
            input: test.input.clone(),
            passed: failures.is_empty(),
            failures,
        }
    });
    TestReport {
        results: results.collect(),
        unreached_routes: contract
            .routes
            .iter()
            .map(|route| route.id.clone())
            .filter(|id| !routes.contains(id))
            .collect(),
        unreached_rules: contract
            .rules
            .iter()
            .map(|rule| rule.id.clone())
            .filter(|id| !rules.contains(id))
            .collect(),
    }
}

#[derive(Default)]
struct Failures(Vec<Failure>);

impl Failures {
    fn add(
        &mut self,
        field: impl Into<String>,
        expected: impl Into<String>,
        actual: impl Into<String>,
    ) {
        self.0.push(Failure {
            field: field.into(),
            expected: expected.into(),
            actual: actual.into(),
            location: Location::default(),
        });
    }

    fn steering(&mut self, expect: &Expect, decision: &Decision) {
        if let Some(route) =
            expect.route.as_ref().filter(|&route| decision.route.as_ref() != Some(route))
        {
            let actual = decision
                .route_selection
                .as_ref()
                .map(|selection| format!("{} ({})", selection.route, selection.why()));
            self.add("route", route.as_str(), actual.unwrap_or_else(|| "no route".to_owned()));
        }
        if !expect.route_order.is_empty() && expect.route_order != decision.route_order {
            self.add("route_order", list(&expect.route_order), list(&decision.route_order));
        }
        let phases = phase_ids(decision);
        if !expect.plan_phases.is_empty() && expect.plan_phases != phases {
            self.add("plan_phases", list(&expect.plan_phases), list(&phases));
        }
        let jumps = decision.phases().iter().flat_map(|phase| {
            phase.jumps.iter().map(|jump| format!("{}:{}->{}", phase.id, jump.when, jump.to_phase))
        });
        self.names("plan_jumps", &expect.plan_jumps, &None, &[], &jumps.collect::<Vec<_>>());
    }

    fn attachments(&mut self, e: &Expect, decision: &Decision) {
        let matched: Vec<_> = decision.matched_rules.iter().map(|rule| rule.id.clone()).collect();
        self.names("forbid", &e.forbid, &e.forbid_exact, &e.not_forbid, &decision.forbid);
        self.names("elicit", &e.elicit, &e.elicit_exact, &e.not_elicit, &decision.elicit);
        self.names(
            "after_success",
            &e.after_success,
            &e.after_success_exact,
            &e.not_after_success,
            &decision.after_success,
        );
        self.names(
            "matched_rules",
            &e.matched_rules,
            &e.matched_rules_exact,
            &e.not_matched_rules,
            &matched,
        );
    }

    fn names<T: AsRef<str>>(
        &mut self,
        field: &str,
        some: &[T],
        exact: &Option<Vec<T>>,
        none: &[T],
        actual: &[T],
    ) {
        let has: FxHashSet<&str> = actual.iter().map(AsRef::as_ref).collect();
        let missing: Vec<_> = some.iter().filter(|name| !has.contains(name.as_ref())).collect();
        if !missing.is_empty() {
            self.add(field, format!("to have {}", list(&missing)), list(actual));
        }
        if let Some(exact) =
            exact.as_ref().filter(|exact| has != exact.iter().map(AsRef::as_ref).collect())
        {
            self.add(format!("{field}_exact"), list(exact), list(actual));
        }
        let unwanted: Vec<_> = none.iter().filter(|name| has.contains(name.as_ref())).collect();
        if !unwanted.is_empty() {
            self.add(format!("not_{field}"), format!("to lack {}", list(&unwanted)), list(actual));
        }
    }

    fn verdicts(
        &mut self,
        field: &str,
        by_phase: &IndexMap<PhaseId, Vec<String>>,
        effect: Effect,
        contract: &Contract,
        decision: &Decision,
    ) {
        for (gate, lines) in by_phase {
            let field = format!("{field}.{gate}");
            let phase = decision.phase(gate).map(|phase| phase.id.as_str());
            if phase.is_none() && decision.route.as_deref() != Some(gate) {
                let route = decision.route.as_deref().unwrap_or("no route");
                self.add(
                    field,
                    format!("a phase {gate}"),
                    format!("{route}, with the phases {}", list(&phase_ids(decision))),
                );
                continue;
            }
            let policy = Policy::new(contract, decision, phase);
            for line in lines {
                let verdict = policy.judge(&Call::Run(line.clone()), &Place::default());
                if verdict.effect != effect {
                    let cause =
                        verdict.cause.as_ref().map(|_| format!(": {verdict}")).unwrap_or_default();
                    self.add(
                        &field,
                        format!("{} for `{line}`", keyword(&effect)),
                        keyword(&verdict.effect) + &cause,
                    );
                }
            }
        }
    }
}

fn phase_ids(decision: &Decision) -> Vec<PhaseId> {
    decision.phases().iter().map(|phase| phase.id.clone()).collect()
}

fn list(names: &[impl AsRef<str>]) -> String {
    format!("[{}]", names.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", "))
}
