//! `query`, `refs` and `sensemake`.

use serde_json::json;

use crate::{project, run};

#[test]
fn handles_name_sections_items_and_fields() {
    let sandbox = project();
    for (handle, expected) in [
        ("routes --view index", json!(["deploy", "preview"])),
        ("title", json!("Deploy the site")),
        ("tool:push.run", json!(["git push"])),
        ("rule:stay_offline.forbid", json!(["web"])),
        ("rule:stay_offline.elicit", json!([])),
        ("phase:publish.jumps.0.to_phase", json!("verify")),
        ("'test:a dry run only looks.input'", json!("Do a dry run first")),
    ] {
        let report = run(&sandbox, &format!("query deploy {handle} --json")).ok().json();
        assert_eq!(report["value"], expected, "{handle}");
    }
}

#[test]
fn json_has_every_field_and_text_only_those_stated() {
    let sandbox = project();
    let value =
        |handle| run(&sandbox, &format!("query deploy {handle} --json")).json()["value"].take();
    let rule = value("rule:stay_offline");
    assert_eq!([&rule["forbids"], &rule["elicit"]], [&json!(["web"]), &json!([])]);
    assert_eq!(rule["fields"], json!(["when", "forbid"]));
    assert_eq!(value("tests")[1]["expect_fields"], json!(["route"]));
    assert_eq!(value("dependencies"), json!(["git"]));
    assert_eq!(value("dependencies --view full")["git"]["kind"], "cli");
    assert_eq!(run(&sandbox, "query deploy tool:push").stdout, "id: push\nrun:\n- git push\n");
}

#[test]
fn a_route_names_what_its_phases_do() {
    insta::assert_snapshot!(run(&project(), "refs deploy route:deploy"), @r"
    exit 0
    route:deploy names:
      phase:deploy/verify, phase:deploy/publish (execution_plan.phases)
      requirement:tests_pass, requirement:notes_written (execution_plan.requires)
      tool:push (execution_plan.forbid)
      phase:deploy/verify (execution_plan.jumps.to_phase)
      tool:push (execution_plan.tool_boundary.permission_required_for)
    route:deploy is named by:
      test:nothing is pushed before it is verified (expect.route)
    ");
}

#[test]
fn a_mistyped_handle_suggests_the_nearest() {
    let sandbox = project();
    for (handle, meant) in [
        ("rotes", "routes"),
        ("rout:deploy", "route"),
        ("route:depoly", "deploy"),
        ("tool:push.rnu", "run"),
    ] {
        let stderr = run(&sandbox, &format!("query deploy {handle}")).exits(1).stderr;
        assert!(stderr.contains(&format!("did you mean `{meant}`?")), "{stderr}");
    }
}

#[test]
fn refs_go_both_ways() {
    insta::assert_snapshot!(run(&project(), "refs deploy phase:verify"), @r"
    exit 0
    phase:verify names:
      requirement:tests_pass, requirement:notes_written (requires)
      tool:push (forbid)
    phase:verify is named by:
      route:deploy (execution_plan.phases)
      phase:deploy/publish (jumps.to_phase)
    ");
}

#[test]
fn sensemake_lists_the_sections() {
    insta::assert_snapshot!(run(&project(), "sensemake deploy"), @r"
    exit 0
    Deploy the site (deploy)

    routes (2): ways to do the task
      deploy, preview

    rules (2): steering by the input's words
      preview_only_looks, stay_offline

    phases (2): steps of the routes
      deploy/verify, deploy/publish

    tools (5): names bound to real calls
      push, force_push, look, secrets, web

    requirements (2): what phases must prove
      tests_pass, notes_written

    dependencies (1): what the machine must have
      git

    tests (2): scenarios
      nothing is pushed before it is verified, a dry run only looks

    To read one item: skillspec query deploy/skill.spec.yml route:ID
    To follow its references: skillspec refs deploy/skill.spec.yml route:ID
    To start a run: skillspec run-loop deploy/skill.spec.yml --input 'TASK' --guide agent
    ");
}
