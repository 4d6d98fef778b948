use serde_json::json;

use crate::{HEADER, edit, project, run};

#[test]
fn a_folder_is_checked_whole_and_a_parents_error_is_shown_once() {
    let sandbox = project();
    sandbox.write("deep/er/skill.spec.yml", HEADER).write("node_modules/x/skill.spec.yml", "[");
    edit(&sandbox, "to_phase: verify", "to_phase: verfy");
    insta::assert_snapshot!(run(&sandbox, "validate --github"), @r"
    exit 1
    ok: ./deep/er/skill.spec.yml is a (skillspec/v1)
    invalid: ./deploy/skill.spec.yml has 1 error
    invalid: ./deploy-hotfix/skill.spec.yml has 1 error
    1 of 3 contracts valid, 0 warnings
    ::error file=deploy/skill.spec.yml,line=33,col=47,title=unknown-reference::this route has no phase `verfy`%0Ahelp: did you mean `verify`?
    --- stderr
    error[unknown-reference]: this route has no phase `verfy`
      --> deploy/skill.spec.yml:33:47
       |
    33 |           jumps: [{ when: rejected, to_phase: verfy }]
       |                                               ^^^^^
       |
       = help: did you mean `verify`?
    ");
}

#[test]
fn json_and_sarif_place_the_same_error() {
    let sandbox = project();
    edit(&sandbox, "prefer: preview", "prefer: preveiw");
    let report = run(&sandbox, "validate deploy --json").exits(1).json();
    let expected = json!([{
        "severity": "error",
        "code": "unknown-reference",
        "message": "there is no route `preveiw`",
        "help": "did you mean `preview`?",
        "file": "deploy/skill.spec.yml",
        "line": 41,
        "column": 13,
    }]);
    assert_eq!((&report["ok"], &report["diagnostics"]), (&json!(false), &expected));

    let log = run(&sandbox, "validate deploy --sarif").exits(1).json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "unknown-reference");
    let region = &result["locations"][0]["physicalLocation"]["region"];
    assert_eq!(*region, json!({ "startLine": 41, "startColumn": 13 }));
}

#[test]
fn an_error_on_a_very_long_line_is_placed_but_not_quoted() {
    let sandbox = xtask::sandbox!();
    sandbox.write(
        "skill.spec.yml",
        format!("{HEADER}rules: [{{ reason: {}, id: R }}]", "x".repeat(5000)),
    );
    let stderr = run(&sandbox, "validate").exits(1).stderr;
    assert!(stderr.contains("skill.spec.yml:5:5025") && !stderr.contains("xxx"), "{stderr}");
}

#[test]
fn warnings_fail_only_when_asked_to() {
    let sandbox = project();
    edit(&sandbox, "forbid: [push]", "forbid: [psuh]");
    assert!(run(&sandbox, "validate deploy").ok().stderr.contains("did you mean `push`?"));
    run(&sandbox, "validate deploy --fail-on warning").exits(1);
}

#[test]
fn a_conflict_is_placed_at_the_need() {
    let sandbox = project();
    let strict = "\
activation: { summary: Keeps away from git., keywords: [go live] }
tools: { vcs: { run: [git] } }
entry: { tool_boundary: { forbid: [vcs] } }";
    sandbox.write("strict/skill.spec.yml", format!("{HEADER}{strict}"));
    insta::assert_snapshot!(run(&sandbox, "validate deploy strict"), @r#"
    exit 0
    ok: deploy/skill.spec.yml is deploy (skillspec/v1)
    ok: strict/skill.spec.yml is a (skillspec/v1)
    2 of 2 contracts valid, 1 warning
    --- stderr
    warning[contract-conflict]: `deploy` needs `git`, which `a` forbids, and "go live" triggers both
      --> deploy/skill.spec.yml:18:3
       |
    18 |   git: { kind: cli }
       |   ^^^
       |
       = help: give them different triggers, or allow it in strict/skill.spec.yml
    "#);
}

#[test]
fn what_cannot_be_read_is_exit_2_and_the_rest_is_still_checked() {
    let sandbox = project();
    let output = run(&sandbox, "validate gone.yml deploy/SKILL.md").exits(2);
    assert_eq!(output.stdout, "ok: deploy/skill.spec.yml is deploy (skillspec/v1)\n");
    sandbox.write("prose/SKILL.md", "# Prose");
    assert!(run(&sandbox, "validate prose").exits(2).stderr.contains("import-skill"));
}

#[test]
#[cfg(target_os = "linux")]
fn bombs_are_refused_under_a_256_mb_cap() {
    let aliases: String =
        (1..40).map(|n| format!("  a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let long = format!("  a: &a {}\n  b: [{}]", "x".repeat(100_000), "*a,".repeat(100_000));
    let sandbox = xtask::sandbox!();
    for body in [
        format!("metadata:\n  a0: &a0 [x, x]\n{aliases}"),
        format!("metadata:\n{long}"),
        format!("metadata: {}", "[".repeat(1_000_000)),
        format!("metadata: {}", "{a: ".repeat(1_000_000)),
        format!("applies_when:\n{}", "- ".repeat(1_000_000)),
    ] {
        sandbox.write("skill.spec.yml", format!("{HEADER}{body}"));
        let output = sandbox.shell("ulimit -v 262144 && skillspec validate").exits(1);
        assert!(output.stderr.starts_with("error[over-limit]"), "{:.200}", output.stderr);
        assert!(output.stderr.len() < 2000, "{} bytes", output.stderr.len());
    }
}
