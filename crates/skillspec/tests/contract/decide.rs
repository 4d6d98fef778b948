//! The commands that show a decision, such as `decide`, `explain` and `act`.

use serde_json::Value;

use crate::{edit, project, run};

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn json_has_the_keys_that_v0_tools_read() {
    let sandbox = project();
    let decision = run(&sandbox, "decide deploy --input '--offline'").ok().json();
    assert_eq!(
        keys(&decision),
        "schema input route route_selection route_order execution_plan forbid allow elicit after_success matched_rules reason"
    );
    assert_eq!([&decision["input"], &decision["forbid"][0]], ["--offline", "web"]);
    assert_eq!(keys(&decision["route_selection"]), "route basis rule_id reason");
    assert_eq!(
        keys(&decision["execution_plan"]["phases"][0]),
        "id owner_skill route description read requires checks forbid handoff jumps tool_boundary"
    );

    let checklist = run(&sandbox, "act deploy --input '' --phase publish --json").ok().json();
    assert_eq!(
        keys(&checklist),
        "schema input selected_route route_selection matched_rules current_phase phases forbidden elicitations after_success allowed_now required_transitions before_tool_call ooda_loop tool_boundary authority"
    );
    insta::assert_snapshot!(format!("{:#}", checklist["tool_boundary"]), @r#"
    {
      "default": "deny",
      "allow": [
        "skillspec_cli",
        "current_phase_owner_skill",
        "declared_commands_dependencies_imports_resources",
        "local_files_referenced_by_active_spec"
      ],
      "forbid": [
        "force_push",
        "secrets"
      ],
      "permission_required_for": [
        "any_unlisted_tool",
        "any_forbidden_action",
        "any_new_data_source",
        "any_new_execution_substrate",
        "any_new_provider_or_adapter",
        "any_external_side_effect",
        "push"
      ],
      "sources": [
        "runtime_default",
        "entry.tool_boundary",
        "phase:publish.tool_boundary"
      ],
      "instruction": "Never do what is forbidden, and ask the user before anything that needs permission or is not listed.",
      "bound": [
        "force_push",
        "secrets",
        "push"
      ]
    }
    "#);
}

#[test]
fn explain_says_why_other_rules_do_not_match() {
    insta::assert_snapshot!(run(&project(), "explain deploy --input 'dry runs' --all"), @r#"
    exit 0
    input: dry runs
    route: preview
    because: the rule `preview_only_looks` prefers it
    route_order: deploy -> preview
    matched_rules:
      - preview_only_looks
        fired by: "dry run" (user_says_any)
        prefers: preview
    other_rules:
      - stay_offline: no phrase of user_says_any
    "#);
}

#[test]
fn act_marks_unbound_names_as_advice() {
    let sandbox = project();
    edit(&sandbox, "forbid: [push]", "forbid: [push, guessing]");
    insta::assert_snapshot!(run(&sandbox, "act deploy --input deploy"), @r"
    exit 0
    route: deploy (no rule chose a route, and it ranks first)
    phase: verify (1 of 2)
    do now:
      - Prove tests_pass: The tests pass. (`sh test.sh`)
      - Prove notes_written: Describe the change.
    forbidden:
      - push: run `git push`
      - guessing (advice)
      - force_push: run `git push --force`, `git push -f`
      - secrets: read `.env`
    next:
      - finish it before publish
    ");
}

#[test]
fn a_mistyped_phase_suggests_the_nearest() {
    insta::assert_snapshot!(run(&project(), "act deploy --input deploy --phase verfy"), @r"
    exit 1
    --- stderr
    error: the contract has no phase on this route named `verfy`
    hint: did you mean `verify`?
    ");
}

#[test]
fn a_required_trace_is_demanded_and_act_follows_the_run() {
    let sandbox = project();
    edit(&sandbox, "requires: [tests_pass, notes_written]", "requires: []");
    edit(&sandbox, "\nrules:", "\ntrace: { mode: event_log, required: true }\nrules:");
    assert!(run(&sandbox, "decide deploy --input x").exits(1).stderr.contains("--trace-dir"));
    let planned = run(&sandbox, "plan deploy --input x --trace-dir traces --json").ok().json();
    let folder = planned["trace"]["run_dir"].as_str().unwrap();
    assert!(sandbox.read(&format!("{folder}/trace.jsonl")).contains("route_selected"));

    let phase = || {
        let report = run(&sandbox, &format!("act deploy --run {folder} --json")).ok().json();
        report["current_phase"]["id"].clone()
    };
    assert_eq!(phase(), "verify");
    run(&sandbox, &format!("progress done --run {folder}")).ok();
    assert_eq!(phase(), "publish");
}

#[test]
fn an_invalid_contract_decides_nothing() {
    let sandbox = project();
    edit(&sandbox, "prefer: preview", "prefer: gone");
    let output = run(&sandbox, "decide deploy --input x").exits(1);
    assert!(output.stdout.is_empty() && output.stderr.contains("there is no route `gone`"));
}
