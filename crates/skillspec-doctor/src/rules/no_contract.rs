use super::prelude::*;
use crate::subject::contract::{CheckedContract, steers};

pub(crate) static RULE: Rule = Rule {
    id: "no-contract",
    group: Group::Contract,
    severity: Severity::Info,
    summary: "Nothing but prose holds the skill's rules and steps.",
    explanation: "A contract turns rules into checks and steps into gates. The penalty is a \
        point for every two hard rules or six numbered steps, so a skill that demands little \
        pays nothing. Only a valid contract that steers a run and passes tests of its own \
        removes it. A v2 contract, and any behind a loader, must also stop a call or verify a \
        requirement.",
    help: "`skillspec guard` enforces the rules that name a command or file, and \
        `skillspec import-skill` turns steps into gates",
    basis: Basis::POLICY,
    penalty: None,
    ceiling: 12,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let (rules, steps) = subject.demands();
    let points = (3 * rules + steps) / 6;
    let state = match &subject.contract {
        _ if points == 0 => return,
        None => "no contract",
        Some(reading) if reading.is_proven() => return,
        Some(reading) => match &reading.contract {
            None => "an invalid contract",
            Some(contract) if !steers(contract) => "a contract with no rules, phases or boundary",
            Some(_) if reading.enforces_nothing() => "a contract that enforces nothing",
            Some(_) => "a contract without passing tests",
        },
    };
    let message = format!("the skill has {}, and {state}", subject.describe_demands());
    let hit = hits.at(subject.body_start(), message).penalty(points);
    if subject.contract.as_ref().is_some_and(CheckedContract::enforces_nothing) {
        hit.help("give its tools patterns, or its requirements a `check`");
    } else if subject.contract.is_some() {
        hit.help("complete the contract until `skillspec test` passes");
    }
}
