use xtask::Sandbox;

use crate::{HEADER, run};

/// A suite whose second and third cases are wrong.
fn suite() -> Sandbox {
    let cases = format!(
        "\
format: skillspec.conformance/v1
prelude: {HEADER:?}
cases:
  - {{ name: right, contract: 'x: 1', error: unknown-field }}
  - {{ name: verdict, contract: '', error: orphan }}
  - name: decision
    contract: 'routes: [{{ id: a, label: A }}]'
    decisions: [{{ input: x, expect: {{ route: b }} }}]
"
    );
    let sandbox = xtask::sandbox!();
    sandbox.write("suite/own.yml", cases);
    sandbox
}

#[test]
fn the_embedded_suite_passes_outside_the_checkout() {
    let report = run(&xtask::sandbox!(), "conformance --json").ok().json();
    assert!(report["passed"].as_u64().unwrap() >= 120 && report["failed"] == 0);
}

#[test]
fn wrong_cases_fail_and_are_annotated() {
    insta::assert_snapshot!(run(&suite(), "conformance suite --github"), @r#"
    exit 1
    FAIL own/verdict
      expected orphan, got []
    FAIL own/decision
      route for "x": expected "b", got "a"
    skillspec conformance: 1/3 passed
    ::error file=suite/own.yml,line=5,col=1,title=own/verdict::expected orphan, got []
    ::error file=suite/own.yml,line=6,col=1,title=own/decision::route for "x": expected "b", got "a"
    "#);
}

#[test]
fn another_program_is_held_to_verdicts_and_decisions() {
    let sandbox = suite();
    insta::assert_snapshot!(run(&sandbox, "conformance suite --against skillspec"), @r#"
    exit 1
    FAIL own/verdict
      accepted a contract with the error orphan
    FAIL own/decision
      route for "x": expected "b", got "a"
    skillspec conformance: 1/3 passed
    "#);
    run(&sandbox, "conformance --against skillspec --filter v1-boundaries").ok();
    run(&sandbox, "conformance --against no-such-program").exits(2);
}

#[test]
fn a_malformed_case_is_refused_with_its_line() {
    let sandbox = suite();
    sandbox
        .write("suite/own.yml", sandbox.read("suite/own.yml").replace("error: orphan", "eror: x"));
    let stderr = run(&sandbox, "conformance suite").exits(2).stderr;
    assert!(stderr.contains("own.yml:5: unknown field `eror`"), "{stderr}");
}
