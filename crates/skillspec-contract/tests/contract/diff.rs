//! What `diff` reports for single edits.

use skillspec_contract::{Diff, diff};

use crate::contract;

const OLD: &str = "\
tools: { push: { run: [git push] }, tag: { run: [git tag] }, web: { fetch: ['*'] } }
requirements: { tested: { check: make test } }
routes:
  - id: ship
    label: Ship
    execution_plan:
      phases:
        - { id: verify, requires: [tested], forbid: [push, tag] }
        - { id: publish, tool_boundary: { permission_required_for: [push] } }
  - { id: peek, label: Peek }
rules:
  - { id: preview, when: { user_says_any: [preview] }, prefer: peek }
  - { id: offline, when: { user_says_any: [offline, plane] }, forbid: [web] }
";

fn after(old: &str, new: &str) -> Diff {
    assert!(OLD.contains(old), "{old}");
    diff(&contract("a", OLD), &contract("a", &OLD.replace(old, new)))
}

#[test]
fn each_weakening_is_named() {
    for (old, new, name) in [
        ("[push, tag]", "[push]", "tag"),
        ("requires: [tested], ", "", "tested"),
        ("make test", "'true'", "tested"),
        ("[git push]", "[git push origin]", "push"),
        ("permission_required_for: [push]", "permission_required_for: []", "push"),
        ("[offline, plane]", "[offline]", "web"),
        ("forbid: [web]", "forbid: [web], allow: { tag: any }", "tag"),
        ("label: Peek", "label: Peek, rank: 1", "ship"),
    ] {
        let names: Vec<_> = after(old, new).weakenings.into_iter().map(|loss| loss.name).collect();
        assert_eq!(names, [name], "{old} to {new}");
    }
}

#[test]
fn tightening_renaming_and_new_triggers_weaken_nothing() {
    for (old, new) in [
        ("[push, tag]", "[web, tag, push]"),
        ("[git push]", "[git]"),
        ("[offline, plane]", "[offline, plane, train]"),
        ("tool_boundary: { permission_required_for: [push] }", "forbid: [push]"),
        ("[preview]", "[preview, rehearse]"),
        ("id: verify", "id: check"),
        ("id: offline", "id: away"),
        ("forbid: [web] }", "forbid: [] }\nentry: { tool_boundary: { forbid: [web] } }"),
    ] {
        let found = after(old, new);
        assert_eq!(found.weakenings, [], "{old} to {new}");
        assert!(!found.changes.is_empty(), "{old} to {new}");
    }
}

#[test]
fn wording_and_the_order_of_names_are_not_behaviour() {
    for (old, new) in [("label: Ship", "label: Release"), ("[push, tag]", "[tag, push]")] {
        let found = after(old, new);
        assert_eq!((found.changes, found.other_changes.len()), (vec![], 1), "{old} to {new}");
    }
}

#[test]
fn a_changed_decision_comes_with_an_input() {
    let found = after("[offline, plane]", "[offline]");
    let [decided] = found.decisions.as_slice() else { panic!("{found:?}") };
    assert_eq!((decided.input.as_str(), decided.changes[0].path.as_str()), ("plane", "forbid"));
}
