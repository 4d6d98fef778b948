//! Conflicts between two contracts.

use skillspec_contract::{Contract, conflicts};

use crate::contract;

const PUBLISHER: &str = "\
activation: { summary: Publishes., keywords: [release] }
requirements: { published: { check: npm publish } }
dependencies: { docker: { kind: cli } }
routes: [{ id: a, label: A, execution_plan: { phases: [{ id: p, requires: [published] }] } }]
";

fn messages(other: &str) -> Vec<String> {
    let tools = "tools: { publish: { run: [npm publish] }, containers: { run: [docker] } }\n";
    let pair = [contract("publisher", PUBLISHER), contract("other", &format!("{tools}{other}"))];
    let found = conflicts(&[&pair[0], &pair[1]]);
    assert!(found.iter().all(|conflict| (conflict.requiring, conflict.forbidding) == (0, 1)));
    found.into_iter().map(|conflict| conflict.diagnostic.message).collect()
}

fn rule(phrase: &str, forbid: &str) -> String {
    format!("rules: [{{ id: r, when: {{ user_says_any: [{phrase}] }}, forbid: [{forbid}] }}]")
}

#[test]
fn a_shared_trigger_and_a_forbidden_need_conflict() {
    assert_eq!(
        messages(&rule("release", "publish")),
        ["`publisher` needs `npm publish`, which `other` forbids, and \"release\" triggers both"]
    );
    for (phrase, forbid) in
        [("Releases", "publish"), ("release", "containers"), ("release", "docker")]
    {
        assert_eq!(messages(&rule(phrase, forbid)).len(), 1, "{phrase}, {forbid}");
    }
}

#[test]
fn without_keywords_the_description_is_the_trigger() {
    let mut strict =
        contract("strict", "entry: { tool_boundary: { forbid: [docker] } }").spec().clone();
    for (description, expected) in [("Use for all releases.", 1), ("Use for reviews.", 0)] {
        strict.description = description.to_owned();
        let strict = Contract::parse(&strict.to_yaml(), "strict.yml".as_ref()).unwrap();
        assert_eq!(conflicts(&[&contract("publisher", PUBLISHER), &strict]).len(), expected);
    }
}

#[test]
fn copies_of_one_contract_do_not_conflict() {
    let body = format!("{PUBLISHER}{}", rule("release", "docker"));
    let count = |id| conflicts(&[&contract("a", &body), &contract(id, &body)]).len();
    assert_eq!((count("a"), count("b")), (0, 2));
}

#[test]
fn other_triggers_other_forbids_and_delays_do_not_conflict() {
    let delay = "\
activation: { summary: Checks., keywords: [release] }
routes: [{ id: a, label: A, execution_plan: { phases: [{ id: p, forbid: [publish] }, { id: q }] } }]";
    for other in [&rule("review", "publish"), &rule("release", "guessing"), delay] {
        assert_eq!(messages(other), [""; 0], "{other}");
    }
}
