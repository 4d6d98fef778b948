//! `test`, which runs a contract's scenario tests.

use serde_json::json;
use xtask::Sandbox;

use crate::{edit, project, run};

/// A project where one test fails, and one contract is invalid.
fn failing() -> Sandbox {
    let sandbox = project();
    edit(&sandbox, "[preview, dry run]", "[preview]");
    edit(&sandbox, "a dry run only looks", "a <dry> run & \"more\"");
    sandbox.write("broken/skill.spec.yml", "[");
    sandbox
}

#[test]
fn an_inherited_test_is_annotated_in_its_own_file() {
    insta::assert_snapshot!(run(&failing(), "test deploy-hotfix --github"), @r#"
    exit 1
    skillspec test: 1/2 passed
    FAIL a <dry> run & "more"
      input: Do a dry run first
      route (deploy/skill.spec.yml:56)
        expected: preview
        actual:   deploy (no rule chose a route, and it ranks first)
    routes that no test takes: preview
    rules that no test matches: preview_only_looks, stay_offline
    ::error file=deploy/skill.spec.yml,line=56,col=15,title=a <dry> run & "more"::route: expected preview, actual deploy (no rule chose a route, and it ranks first)
    "#);
}

#[test]
fn junit_has_failures_and_invalid_contracts() {
    insta::assert_snapshot!(run(&failing(), "test deploy broken --junit").exits(1).stdout, @r#"
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="skillspec" tests="3" failures="1" errors="1">
      <testsuite name="deploy" file="deploy/skill.spec.yml" tests="2" failures="1" errors="0">
        <testcase classname="deploy" name="nothing is pushed before it is verified"></testcase>
        <testcase classname="deploy" name="a &#60;dry&#62; run &#38; &#34;more&#34;"><failure message="route: expected preview, actual deploy (no rule chose a route, and it ranks first)">route: expected preview, actual deploy (no rule chose a route, and it ranks first)</failure></testcase>
      </testsuite>
      <testsuite name="broken/skill.spec.yml" tests="1" failures="0" errors="1">
        <testcase classname="broken/skill.spec.yml" name="the contract is valid"><error message="broken/skill.spec.yml:1:1: unclosed bracket '['"/></testcase>
      </testsuite>
    </testsuites>
    "#);
}

#[test]
fn json_has_expected_actual_and_what_is_not_reached() {
    let report = run(&failing(), "test deploy --json").exits(1).json();
    assert_eq!([&report["passed"], &report["failed"]], [1, 1]);
    let tested = &report["contracts"][0];
    assert_eq!(tested["unreached_routes"], json!(["preview"]));
    assert_eq!(tested["unreached_rules"], json!(["preview_only_looks", "stay_offline"]));
    let failure = json!({
        "field": "route",
        "expected": "preview",
        "actual": "deploy (no rule chose a route, and it ranks first)",
        "file": "deploy/skill.spec.yml",
        "line": 56,
        "column": 15,
    });
    assert_eq!(tested["results"][1]["failures"], json!([failure]));
}
