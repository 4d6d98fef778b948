//! What users of the reference rely on, and each way in which it goes wrong. The numbers are
//! those of section 6 of the data set's `v0/README.md`.

use serde_json::{Value, json};
use xtask::sandbox;

use crate::support::{CONTRACT, GOOD, Project, SPEC, assert_has, assert_lacks, obligation};

#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    for key in keys.split_whitespace() {
        assert!(object.get(key).is_some(), "no `{key}` in {object}");
    }
}

#[test]
#[ignore = "needs the data set"]
fn the_command_lines_of_installed_loaders_work_as_written() {
    let shared = xtask::data_set();
    let sandbox = sandbox!();
    sandbox.copy(&shared.join("v0/release-example"), "release").write("out.txt", "done");
    let start = r#"skillspec run-loop release/skill.spec.yml --input 'release the next minor version' --trace-dir "${PWD}/.skillspec/traces" --guide agent --json"#;
    let mut guide = sandbox.shell(start).ok().json();
    let run = guide["start"]["run_dir"].as_str().unwrap().to_owned();
    let line = |text: &str| {
        let output =
            sandbox.shell(&text.replace("RUN", &run).replace("SPEC", "release/skill.spec.yml"));
        assert!(!text.ends_with("--quiet") || output.stdout.is_empty(), "{output}");
        output
    };
    line("skillspec progress checkpoint RUN --elicitation-answered bump_kind=user:minor --quiet")
        .ok();
    while let Some(phase) = guide["current_gate"]["phase"].as_str() {
        let open = guide["current_gate"]["open_requirements"].as_array().unwrap().iter();
        let flags: String = open
            .map(|id| {
                format!("--requirement-satisfied {phase}/{}=file:out.txt ", id.as_str().unwrap())
            })
            .collect();
        line(&format!(r#"skillspec progress checkpoint RUN {flags}--phase-completed {phase}=note:done --checkpoint "checkpointing evidence" --quiet"#)).ok();
        guide = line("skillspec run-loop SPEC --resume RUN --guide agent --json").ok().json();
    }
    line("skillspec progress show SPEC --run RUN --quiet").ok();
    line("skillspec progress stats RUN --agent-visible-tokens 900 --artifact-tokens-preserved 40 --avoided-tokens 10 --metrics-source estimated --phase publish --requirement publish_crate --quiet").ok();
    line("skillspec progress final-response RUN --phase publish --requirement user_approved --result --evidence --alignment --token-savings --quiet").ok();
    let align = "skillspec trace align SPEC --decision-trace RUN --execution-trace RUN/execution.jsonl --proof-digest RUN/proof-digest.json --quiet";
    line(align).exits(3);
    assert_has(
        &sandbox.read(&format!("{run}/proof-digest.json")),
        &["skillspec.align.proof_digest/v0", "report_release"],
    );
    let held = ["force_push", "skip_tests", "edit_files"]
        .map(|id| format!("--obligation-satisfied {id}=note:held "))
        .concat();
    line(&format!("skillspec progress checkpoint RUN --route-fulfilled full_release=file:out.txt --after-success-completed report_release=note:told {held}--quiet")).ok();
    line(align).ok();
    assert_has(&sandbox.read(&format!("{run}/alignment.json")), &[r#""status": "pass""#]);
    assert_has(
        &sandbox.read(&format!("{run}/execution.jsonl")),
        &[r#""avoided_tokens":10"#, r#""included_token_savings":true"#],
    );
}

#[test]
fn a_report_can_meet_after_success_work_under_a_phase_of_another_route() {
    let project = Project::after(5);
    project.progress("final-response RUN --phase closure --requirement notes").exits(1);
    project.progress("final-response RUN --phase closure --requirement announce").ok();
    project.progress("finish --held").ok();
}

#[test]
fn reports_have_the_reference_keys() {
    let project = Project::after(2);
    let guide = project.call("run-loop --resume RUN --guide full --json").ok().json();
    let gate = "phase owner_skill route_scope description open_requirements checks do_now do_not allowed_now allowed_commands recommended_queries progress_to_record when_to_advance";
    assert_keys(&guide, "schema mode guide warnings state_paths");
    assert_keys(&guide["current_gate"], gate);
    assert_keys(
        &guide["start"],
        "spec spec_id run_dir input_sha256 spec_fingerprint decision_fingerprint selected_route route_selection matched_rules route_candidates_seen first_phase current_phase",
    );
    assert_keys(
        &guide["path"],
        "phase_order completed_phases blocked_phases remaining_phases required_transitions",
    );
    assert_keys(
        &guide["end"],
        "done_when route_fulfillment_event token_stats_command final_progress_command alignment_command final_response_must_include proof_paths",
    );
    assert_keys(&guide["resume"], "command guide_state guide_summary");
    assert_eq!(
        guide["current_gate"]["progress_to_record"][0]["command"],
        "skillspec progress check tests -- sh test.sh"
    );
    for query in guide["current_gate"]["recommended_queries"].as_array().unwrap() {
        project.shell(query.as_str().unwrap()).ok();
    }

    let progress = project.progress("show --json").ok().json();
    assert_keys(
        &progress,
        "schema run_id run_dir input selected_route completed_phases current_phase blocked_phases remaining_phases open_requirements phases execution_proof",
    );
    let row = project.progress("record RUN phase-started verify --source-skill other").ok().json();
    assert_eq!(
        (&row["schema"], &row["source"]),
        (&json!("skillspec.execution.v1"), &json!({ "skill": "other" }))
    );
    let report = project.report();
    assert_keys(
        &report,
        "schema ok status summary spec decision_trace execution_traces checks obligations proof_rows",
    );
    assert_keys(
        &report["summary"]["completion"],
        "decision_replay phase_order requirements missing_proof forbidden_actions alignment",
    );
    let plan = project.call("run-loop ship --input ship --json").ok().json();
    assert_keys(&plan, "spec_id spec_path input sensemake decision act batched_commands");
    assert_keys(
        &project.call("trace compact RUN").ok().json(),
        "run_id run_dir event_count trace_jsonl summary_json",
    );
    assert_keys(&report["obligations"][0], "id kind status source message grade");
}

#[test]
#[ignore = "needs the data set"]
fn both_stored_runs_open_with_their_rows_as_claims() {
    let shared = xtask::data_set();
    let sandbox = sandbox!();
    sandbox
        .copy(&shared.join("v0/specs/skill-router"), "specs/skill-router")
        .copy(&shared.join("v0/runs"), "runs");
    for (name, code) in [("finished", 0), ("mid-run", 3)] {
        let report = sandbox
            .shell(&format!("skillspec trace align runs/{name}/run-* --json"))
            .exits(code)
            .json();
        let grades = &report["summary"]["grades"];
        assert!(
            grades["claimed"].as_u64() > Some(0)
                && grades["verified"] == 0
                && grades["observed"] == 0
        );
        sandbox.shell(&format!("skillspec trace align runs/{name}/run-* --strict")).exits(3);
        sandbox.shell(&format!("skillspec trace show runs/{name}/run-*")).ok();
    }
    // An unfinished run is found where the reference left it, and can be finished.
    sandbox.shell("mkdir -p .skillspec/traces && mv runs/mid-run/run-* .skillspec/traces").ok();
    let gate = sandbox.run(["run-loop", "--resume"]).ok();
    assert_has(&gate.stdout, &["visibility_apply_or_restore, step 2 of 3"]);
    assert_has(
        &xtask::agent::follow(&sandbox, gate, &[], |_| {}).pop().unwrap().stdout,
        &["Verdict: pass"],
    );
}

/// A run as the reference writes it, of [`CONTRACT`], with these rows.
fn old_run(rows: &[Value]) -> Project {
    let mut project = Project::with(CONTRACT);
    project.start("ship it");
    for entry in std::fs::read_dir(project.file("events")).unwrap() {
        let path = entry.unwrap().path();
        let mut event: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        event.as_object_mut().unwrap().remove("ledger");
        xtask::write(&path, event.to_string());
    }
    std::fs::remove_file(project.file("state.json")).unwrap();
    project.set_ledger(rows.iter().map(|row| format!("{row}\n")).collect::<String>());
    project
}

#[test]
fn an_old_row_with_half_its_evidence_is_read_and_proves_nothing() {
    let row = |evidence| json!({ "event": "requirement_satisfied", "phase": "build", "requirement": "notes", "evidence": evidence });
    let status = |evidence| {
        let report = old_run(&[row(evidence)]).report();
        assert_eq!(
            report["notes"],
            json!([
                "this run has no record of the project's files, so later edits were not looked for"
            ])
        );
        obligation(&report, "notes")["status"].clone()
    };
    assert_eq!(status(json!({ "kind": "command", "ref": null })), "unproven");
    assert_eq!(status(json!({ "kind": null, "ref": "written" })), "pass");
}

#[test]
fn item_1_rows_without_evidence_prove_nothing() {
    let project = Project::after(0);
    project.progress("record RUN obligation-satisfied --id force_push").ok();
    assert_eq!(obligation(&project.report(), "force_push")["status"], "unproven");
    project.progress("record RUN obligation-satisfied --id force_push --status fail").ok();
    assert_eq!(project.report()["status"], "fail");

    let bare = ["release", "force_push", "channel", "announce"]
        .map(|id| json!({ "event": "obligation_satisfied", "id": id }));
    let report = old_run(&bare).report();
    assert_eq!(
        (&report["status"], &report["summary"]["grades"]["claimed"]),
        (&json!("unproven"), &json!(0))
    );
}

#[test]
fn item_2_disorder_and_violations_fail() {
    let reversed = ["publish", "verify", "build"]
        .map(|phase| json!({ "event": "phase_completed", "phase": phase }));
    assert_has(&old_run(&reversed).call("trace align RUN").exits(1).stdout, &["out of order"]);
    old_run(&[json!({ "event": "forbid_violated", "id": "force_push" })])
        .call("trace align RUN")
        .exits(1);
}

#[test]
fn item_3_gates_gate() {
    let project = Project::after(2);
    project.progress("checkpoint RUN --phase-completed verify=note:done").exits(1);
    project.progress("record RUN phase-blocked verify --message 'no network'").ok();
    assert_eq!(project.gate()["phase"], "verify");
    assert_eq!(project.gate()["status_line"], "Ship it: paused (no network)");
    project.finish_from(2);
}

#[test]
fn item_4_a_jump_back_reopens_phases() {
    let project = Project::after(3);
    let gate = project.progress("jump broken --json").ok().json()["current_gate"].take();
    assert_eq!(
        (&gate["phase"], &gate["open_requirements"]),
        (&json!("build"), &json!(["notes", "built"]))
    );
    project.progress(GOOD[1]).ok();
    assert_has(&project.progress("done").exits(1).stderr, &["still open: tests"]);
    project.finish_from(2);
}

#[test]
fn item_5_unproven_has_an_exit_code_of_its_own() {
    let project = Project::after(0);
    assert_eq!(project.call("trace align ship --decision-trace RUN --quiet").exits(3).stdout, "");
    assert_eq!(project.report()["ok"], false);
}

#[test]
fn item_6_a_faulty_plan_opens_no_run() {
    let faults = [
        ("to_phase: build", "to_phase: nowhere"),
        ("- id: publish", "- id: verify"),
        ("- id: publish", "- id: Publish It"),
        ("- id: publish", "- id: publish\n          route: nowhere"),
        (
            "    label: Release",
            "    label: Other\n    execution_plan: { phases: [] }\n  - id: second\n    label: Release",
        ),
        ("closures:", "commands:\n  a: { template: x }\n  a: { template: y }\nclosures:"),
    ];
    for (from, to) in faults {
        let project = Project::with(&CONTRACT.replace(from, to));
        assert_has(
            &project.call("run-loop ship --input ship --guide agent").exits(1).stderr,
            &["skill.spec.yml:"],
        );
        assert!(!project.path(".skillspec").exists(), "{to}");
    }
}

#[test]
fn item_7_a_torn_line_is_set_aside_and_reported() {
    let project = Project::after(2);
    project.set_ledger(project.ledger() + r#"{"schema":"skillspec.exec"#);
    assert_has(&project.call("trace align").exits(3).stdout, &["cut short"]);
    assert_has(&project.progress("show").ok().stdout, &["cut short"]);
    assert_has(&project.call("run-loop --resume").ok().stdout, &["set aside in execution.torn"]);
    assert_eq!(
        std::fs::read_to_string(project.file("execution.torn")).unwrap(),
        "{\"schema\":\"skillspec.exec\n"
    );
    project.finish_from(2);
}

#[test]
fn item_8_resumes_can_run_side_by_side() {
    let project = Project::after(2);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for _ in 0..3 {
                    let guide =
                        project.call("run-loop ship --resume RUN --guide agent --json").ok().json();
                    assert_eq!(guide["current_gate"]["phase"], "verify");
                    serde_json::from_slice::<Value>(
                        &std::fs::read(project.file("guide-state.json")).unwrap(),
                    )
                    .unwrap();
                }
            });
        }
    });
    project.finish_from(2);
}

#[test]
fn item_9_every_error_is_reported_with_its_line() {
    let project = Project::with(
        &CONTRACT.replace("[channel]", "[chanel]").replace("[announce]", "[anounce]"),
    );
    let output = project.call("run-loop ship --input ship --guide agent").exits(1);
    assert_has(&output.stderr, &["skill.spec.yml:32:", "skill.spec.yml:33:", "has 2 errors"]);
}

#[test]
fn item_10_the_ledger_takes_only_what_fits() {
    let project = Project::after(0);
    let before = project.ledger();
    let refused = [
        ("record RUN phase-started biuld", "did you mean `build`?"),
        (
            "record RUN requirement-satisfied build nothing --evidence-ref x",
            "use one of: notes, built",
        ),
        (
            "record RUN obligation-satisfied --id nothing --evidence-ref x",
            "no requirement `nothing`",
        ),
        (
            "checkpoint RUN --requirement-satisfied build/notes=file:gone.md",
            "gone.md cannot be read",
        ),
        ("checkpoint RUN --elicitation-answered channel=user:nightly", "use one of: stable, beta"),
        (
            "checkpoint RUN --requirement-satisfied build/notes=note:ok --phase-completed verify=note:ok",
            "out of order",
        ),
        ("checkpoint RUN --phase-completed build=note:", "no part may be empty"),
        ("checkpoint RUN", "nothing to record"),
        ("stats RUN", "no figure"),
    ];
    for (line, why) in refused {
        assert_has(&project.progress(line).exits(1).stderr, &[why]);
    }
    assert_eq!(project.ledger(), before);
    project.progress("record typo phase-started build").exits(2);
    assert!(!project.path("typo").exists());
}

#[test]
fn item_11_a_failed_requirement_can_be_retried() {
    let project = Project::after(1);
    project.progress("record RUN requirement-failed build notes --message 'not yet'").ok();
    assert_eq!(project.gate()["open_requirements"], json!(["notes", "built"]));
    project.progress(GOOD[1]).ok();
    assert_eq!(
        project.progress("show --json").json()["phases"][0]["requirements"][0]["status"],
        "satisfied"
    );
    project.finish_from(2);
}

#[test]
fn item_12_the_gate_holds_what_the_agent_needs() {
    let mut project = Project::with(&format!(
        "{CONTRACT}commands:\n  notes: {{ template: git log, description: Lists the changes. }}\n"
    ));
    assert_has(
        &project.start("ship it").stdout,
        &[
            "Which channel?",
            "beta: For testers",
            "Lists the changes. `git log`",
            "`git push --force`",
        ],
    );
    let gates = GOOD.map(|line| project.progress(line).ok().stdout);
    assert_lacks(&gates.concat(), &["Which channel?"]);
    assert_has(&gates[3], &["Ask the user before: publish (`npm publish`)"]);
    assert_has(&gates[4], &["announce: Tell the user."]);
}

#[test]
fn item_13_following_the_json_guide_passes() {
    let project = Project::with(CONTRACT);
    let mut state = project.call("run-loop ship --input ship --guide agent --json").ok().json();
    while let Some(command) = state["current_gate"]["progress_to_record"][0]["command"].as_str() {
        project.shell(&xtask::agent::fill(command, &[])).ok();
        let run = state["start"]["run_dir"].as_str().unwrap();
        state = project
            .run(["run-loop", SPEC, "--resume", run, "--guide", "agent", "--json"])
            .ok()
            .json();
    }
    assert_eq!(state["ending"], "sealed");
    project.call("trace align").ok();
}

#[test]
fn item_14_a_new_title_changes_nothing() {
    let project = Project::after(2);
    project.edit_contract("title: Ship it", "title: Send it");
    let guide = project.call("run-loop ship --resume RUN --guide agent --json").ok().json();
    assert_eq!(guide["warnings"][0]["kind"], "spec_changed_decision_stable");
    project.finish_from(2);
    project.edit_contract("title: Send it", "title: Sent");
    assert_has(&project.call("trace align").ok().stdout, &["has been edited since the run"]);
}

#[test]
fn item_15_act_follows_the_run_and_the_input_is_always_traced() {
    let mut project = Project::with(&format!(
        "{CONTRACT}trace: {{ mode: event_log, record: [route_selected] }}\n"
    ));
    project.start("ship it");
    GOOD[..2].iter().for_each(|line| drop(project.progress(line).ok()));
    assert_eq!(
        project.call("act ship --run RUN --json").ok().json()["current_phase"]["id"],
        "verify"
    );
    project.finish_from(2);
}

#[test]
fn item_16_nothing_is_written_beside_the_input() {
    let project = Project::after(6);
    let listing = || project.shell("find . -type f -exec cksum {} + | sort").stdout;
    let before = listing();
    for line in
        ["validate ship", "run-loop ship --input ship", "trace align", "trace list", "trace show"]
    {
        project.call(line).ok();
    }
    project.call("route --index none.sqlite --query ship").exits(2);
    assert_eq!(listing(), before);
    assert_eq!(project.shell("ls -A ship").stdout, "skill.spec.yml\n");
}

#[test]
fn item_17_files_are_read_as_people_save_them() {
    let mut project = Project::with(&format!("\u{feff}{}", CONTRACT.replace('\n', "\r\n")));
    project.start("ship it");
    let row = "\u{feff}{\"event\":\"elicitation-answered\",\"id\":\"channel\",\"evidence\":{\"kind\":\"user\",\"ref\":\"beta\"}}\r\n\r\n";
    project.write("rows.jsonl", row.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.progress("batch RUN --events rows.jsonl").ok();
    project.finish_from(1);
    // A checkout on Windows does this to a run that was committed.
    project.set_ledger(project.ledger().replace('\n', "\r\n"));
    project.call("trace align").ok();
}
