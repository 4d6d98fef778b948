use super::prelude::*;
use crate::subject::contract::CheckedContract;
use crate::subject::documents::is_test;

pub(crate) static RULE: Rule = Rule {
    id: "no-evidence",
    group: Group::Contract,
    severity: Severity::Info,
    summary: "The skill has no tests, and its runs leave no trace.",
    explanation: "Nothing shows that the skill works, or that a change kept it working. Files \
        under `evals/` or `tests/` count, and so does a contract with passing tests, whose runs \
        are recorded. The penalty is a point for every four hard rules or twelve numbered steps.",
    help: "add scenario tests to a contract, or cases under `evals/`",
    basis: Basis::POLICY,
    penalty: None,
    ceiling: 6,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let (rules, steps) = subject.demands();
    let points = (3 * rules + steps) / 12;
    let is_tested = || {
        subject.contract.as_ref().is_some_and(CheckedContract::is_proven)
            || subject.bundle.files.iter().any(|file| file.bytes > 0 && is_test(&file.path))
    };
    if points > 0 && !is_tested() {
        let message = format!("no test or trace covers its {}", subject.describe_demands());
        hits.at(subject.body_start(), message).penalty(points);
    }
}
