use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "stale-loader",
    group: Group::Contract,
    severity: Severity::Error,
    summary: "A compiled loader no longer matches its contract.",
    explanation: "The contract or the loader was edited after `skillspec compile`, so the skill \
        that clients list, or the fallback that it carries, is not the one that the contract \
        describes.",
    help: "run `skillspec compile DIR --out DIR` on the skill",
    basis: Basis::POLICY,
    penalty: Some(10),
    ceiling: 10,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    if let Some(stale) = subject.contract.as_ref().and_then(|reading| reading.stale.as_ref()) {
        hits.at(subject.skill.source().line_span(stale.line), stale.to_string());
    }
}
