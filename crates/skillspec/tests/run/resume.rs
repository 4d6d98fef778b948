//! Finding a run again, and the three fingerprints.

use serde_json::json;

use crate::support::{CONTRACT, GOOD, Project, SPEC, assert_has, assert_lacks};

fn in_session(project: &Project, session: &str, line: &str) -> xtask::Output {
    project.shell(&format!("CLAUDE_CODE_SESSION_ID={session} skillspec {line}"))
}

#[test]
fn resume_finds_the_run_from_a_subfolder_and_repeats_what_was_settled() {
    let project = Project::after(2);
    let gate = project.shell("cd out && skillspec run-loop --resume").ok();
    assert_has(&gate.stdout, &["verify, step 2 of 3", "The request: ship it", "channel = stable"]);
}

#[test]
fn a_different_input_or_contract_is_refused() {
    let project = Project::after(0);
    project.call("run-loop --resume --input 'ship it'").ok();
    assert_has(
        &project.call("run-loop --resume --input 'ship that'").exits(1).stderr,
        &["different input"],
    );
    project.write("other/skill.spec.yml", CONTRACT.replace("id: ship\n", "id: other\n"));
    assert_has(
        &project.call("run-loop other --resume RUN").exits(1).stderr,
        &["follows the contract `ship`"],
    );
}

#[test]
fn an_edit_outside_the_plan_warns_once() {
    let project = Project::after(1);
    project.edit_contract("Test it.", "Test it well.");
    project.edit_contract("rules:", "  - { id: spare, label: Spare }\nrules:");
    assert_has(
        &project.progress(GOOD[1]).ok().stdout,
        &["Warning: the contract was edited", "Test it well."],
    );
    assert_lacks(&project.progress(GOOD[2]).ok().stdout, &["Warning"]);
}

#[test]
fn each_change_to_the_plan_demands_a_replan() {
    let edits = [
        ("routes:", "routes:\n  - { id: first, label: First, rank: 1 }", "the route"),
        ("- id: publish", "- id: deliver", "the phases"),
        ("sh test.sh", "sh other.sh", "the requirements"),
        ("forbid: [force_push]", "forbid: []", "the forbids"),
        ("[git push --force]", "[git push --mirror]", "the forbids"),
    ];
    let project = Project::after(2);
    for (from, to, part) in edits {
        project.write(SPEC, CONTRACT.replace(from, to));
        assert_has(&project.call("run-loop --resume").exits(1).stderr, &[part, "--replan"]);
    }
    project.write(SPEC, CONTRACT);
    project.finish_from(2);
}

#[test]
fn a_replan_keeps_the_proof_that_still_applies() {
    let project = Project::after(4);
    project.edit_contract("requirements:", "requirements:\n  linted: { description: Lint it. }");
    project.edit_contract("requires: [tests]", "requires: [tests, linted]");
    let gate = project.call("run-loop --resume --replan --json").ok().json()["current_gate"].take();
    assert_eq!(
        (&gate["phase"], &gate["open_requirements"]),
        (&json!("verify"), &json!(["linted"]))
    );
    project.edit_contract("sh test.sh", "sh test.sh --all");
    project.call("run-loop --resume --replan").ok();
    assert_eq!(project.gate()["open_requirements"], json!(["tests", "linted"]));
    project.progress("check tests -- sh test.sh --all").ok();
    project.progress("done --proof linted=clean").ok();
    assert_has(&project.finish_from(4).stdout, &["replanned for changes to the requirements"]);
}

#[test]
fn a_run_outlives_its_contract() {
    let project = Project::after(2);
    std::fs::remove_file(project.path(SPEC)).unwrap();
    assert_has(&project.call("run-loop --resume").ok().stdout, &["goes by its own copy"]);
    project.finish_from(2);
}

#[test]
fn sessions_keep_to_their_own_runs_and_a_new_one_takes_over_after_a_crash() {
    let project = Project::with(CONTRACT);
    let start = |session| {
        in_session(&project, session, "run-loop ship --input ship --guide agent --json").ok().json()
    };
    let (first, second) = (start("a"), start("b"));
    let answered = in_session(&project, "a", "progress answer channel beta --json").ok().json();
    assert_eq!(answered["start"]["run_dir"], first["start"]["run_dir"]);
    assert_has(&in_session(&project, "c", "run-loop --resume").exits(2).stderr, &["take one over"]);

    in_session(&project, "a", "progress abort --reason gone").ok();
    in_session(&project, "c", "progress done").exits(2);
    in_session(&project, "c", "run-loop --resume").exits(2);
    let line = format!("run-loop --resume {} --json", second["start"]["run_dir"].as_str().unwrap());
    let resumed = in_session(&project, "c", &line).ok().json();
    assert_eq!(resumed["start"]["run_dir"], second["start"]["run_dir"]);
    in_session(&project, "c", "progress answer channel beta").ok();
}

#[test]
fn a_second_run_is_told_of_the_first_and_its_commands_name_it() {
    let mut project = Project::after(2);
    let first = project.run.clone();
    let gate = project.start("ship it");
    assert_has(&gate.stdout, &["still open", "progress done --run run-"]);
    assert_has(
        &xtask::agent::follow(&project, gate, &[], |_| {}).pop().unwrap().stdout,
        &["Verdict: pass"],
    );
    project.call("trace align").ok();
    assert_eq!(project.call("run-loop --resume --json").ok().json()["start"]["run_dir"], first);
}

#[test]
fn a_repeated_done_does_not_close_a_second_phase() {
    let mut project = Project::with(&CONTRACT.replace("requires: [tests]", "requires: []"));
    project.start("ship it");
    GOOD[..2].iter().for_each(|line| drop(project.progress(line).ok()));
    assert_has(&project.progress(GOOD[1]).ok().stdout, &["# verify", "already closed"]);
}

#[test]
fn a_run_kept_elsewhere_is_still_the_project_s() {
    let project = Project::with(CONTRACT);
    project.call("run-loop ship --input ship --guide agent --trace-dir ../elsewhere").ok();
    project.finish_from(0);
    project.call("trace align").ok();
    assert_eq!(project.call("trace list --json").json()["runs"][0]["status"], "pass");
    assert_has(&project.call("run-loop --resume").exits(2).stderr, &["no run is open"]);
}
