//! What v2 adds to requirements, and plans that repeat.

use serde_json::json;
use xtask::Sandbox;

use crate::repository::{ADD_TEST, CHECK, DONE, FINISH, FIX, plan, with_v2};
use crate::session::Session;

/// A contract with one phase, which needs the requirement `it`.
fn needing(fields: &str) -> Sandbox {
    with_v2(&format!(
        "requirements: {{ it: {{ {fields} }} }}\n{}",
        plan("{ id: work, requires: [it] }")
    ))
}

#[test]
fn a_check_that_must_fail_has_to_run_and_fail_with_the_right_output() {
    let sandbox = needing("check: sh probe.sh, fails: true, output: '^expected \\d+$'");
    let session = Session::fixing(&sandbox);
    for (script, complaint) in [
        ("echo expected 1", "exited 0, but must fail"),
        ("echo expected 1; no-such-program", "exited 127, so it could not start"),
        ("echo syntax error; exit 1", "its output does not match"),
        ("echo expected 1; kill -9 $$", "ended by signal"),
    ] {
        sandbox.write("probe.sh", script);
        let refusal = session.shell("skillspec progress check it -- sh probe.sh").exits(1).stderr;
        assert!(refusal.contains(complaint), "{refusal}");
        session.shell("skillspec progress done --proof it=failed").exits(1);
    }
    // The match lies in the part of the output that the log leaves out.
    sandbox.write("probe.sh", "seq 20000; echo expected 1; seq 20000; exit 3");
    session.all(&["skillspec progress check it -- sh probe.sh", DONE, FIX, FINISH]);
    assert!(session.line("it").starts_with("pass | verified | `sh probe.sh`, exit 3"));
    assert!(!session.line("it").contains("after it ran"), "the fix is meant to come later");
}

#[test]
fn a_file_must_have_the_text_at_the_end_too() {
    let sandbox = needing("exists: 'notes/*.md', contains: '^## Cause'");
    let session = Session::fixing(&sandbox);
    sandbox.write("notes/a.md", "About ## Cause\n");
    session.shell(DONE).exits(1);
    sandbox.write("notes/b.md", "# Bug\r\n## Cause\r\n");
    session.all(&[DONE, "echo > notes/b.md"]);
    assert!(session.shell(FINISH).exits(1).stdout.contains("no longer has the text"));
}

#[test]
fn only_the_watched_files_make_a_check_stale() {
    let sandbox = needing("check: 'true', watch: ['docs/**']");
    let session = Session::fixing(&sandbox);
    let check = "skillspec progress check it -- true";
    session.all(&[check, "mkdir docs && echo a > docs/a.md"]);
    assert!(session.shell(DONE).exits(1).stdout.contains("docs/a.md changed after it ran"));
    session.all(&[check, FIX, DONE, FINISH]);
    assert_eq!(session.line("it"), "pass | verified | `true`, exit 0");
}

#[test]
fn a_commit_waits_for_the_check_once_a_watched_file_has_changed() {
    let requirements =
        "requirements: { tests_pass: { check: sh test.sh, before: [std.commit] } }\n";
    let sandbox =
        with_v2(&(plan("{ id: work, requires: [tests_pass] }, { id: ship }") + requirements));
    let session = Session::fixing(&sandbox);
    let commit = || session.before("git commit -am x");
    session.all(&["echo a > NOTES.md"]);
    assert_eq!(commit().decision(), "pass", "Markdown is not watched");
    assert_eq!(session.before(&format!("{FIX} && git commit -am x")).decision(), "deny");
    session.all(&[FIX]);
    assert!(commit().text().contains(&format!("First run `{CHECK}`")), "{:?}", commit());
    session.all(&[CHECK, "git commit -qam fix", DONE, "echo better good > src/lib.js"]);
    let advice =
        commit().text().split('`').find(|part| part.contains("progress check")).unwrap().to_owned();
    session.all(&[&advice, "git commit -qam more", DONE, FINISH]);
}

#[test]
fn a_user_turn_is_a_prompt_after_the_agent_has_stopped() {
    let sandbox = needing("user_turn: true");
    let session = Session::fixing(&sandbox);
    let says = |prompt: &str| session.send("UserPromptSubmit", json!({ "prompt": prompt }));
    says("typed while the agent was at work");
    session.shell("skillspec progress done --proof it='they agreed'").exits(1);
    assert_eq!(session.send("Stop", json!({})).decision(), "pass", "it must be able to stop");
    says("<task-notification>done</task-notification>");
    session.shell(DONE).exits(1);
    session.minutes.set(300);
    says("go ahead");
    session.all(&[DONE, FINISH]);
    assert_eq!(session.line("it"), "pass | observed | the user replied");
}

#[test]
fn without_a_hook_a_user_turn_is_claimed() {
    let sandbox = needing("user_turn: true");
    let terminal = Session::new(&sandbox, "claude", "none");
    terminal
        .user(&format!("{} && {DONE} --proof it=agreed && {FINISH}", crate::repository::START))
        .ok();
    assert_eq!(terminal.line("it"), "pass | claimed | agreed");
}

fn cycling() -> Sandbox {
    with_v2(
        r#"tools: { code: { write: ["src/**"] }, tests: { write: ["test/**"] } }
requirements: { new_test: { changed: "test/**" }, tests_pass: { check: sh test.sh } }
routes:
  - id: fix
    label: Fix
    execution_plan:
      repeat: true
      phases:
        - { id: red, requires: [new_test], forbid: [code] }
        - { id: green, requires: [tests_pass], forbid: [tests] }
"#,
    )
}

#[test]
fn a_new_test_begins_the_next_cycle_once_the_last_one_is_whole() {
    let sandbox = cycling();
    let session = Session::in_green(&sandbox);
    let next_test = "echo more > test/next.js";
    assert_eq!(session.before(next_test).decision(), "deny");
    session.all(&[CHECK]);
    assert_eq!(session.before(&format!("{next_test} && {FIX}")).decision(), "deny");
    assert_eq!(session.before(next_test).decision(), "pass");
    session.unannounced(next_test).ok();
    assert!(session.after(next_test, 0, "").text().contains("red, step 1 of 2 in cycle 2"));
    assert_eq!(session.before(FIX).decision(), "deny");
    session.shell(FINISH).exits(1);
    session.all(&[DONE]);
    session.shell(DONE).exits(1);
    assert!(session.conclude().ok().stdout.contains("the phases ran 2 times"));
}

#[test]
fn without_a_hook_a_run_cannot_end_in_the_middle_of_a_cycle() {
    let sandbox = cycling();
    let terminal = Session::new(&sandbox, "claude", "none");
    let cycle = [crate::repository::START, ADD_TEST, DONE, FIX, CHECK, DONE].join(" && ");
    terminal
        .user(&format!("{cycle} && echo more > test/next.js && echo good too > src/lib.js"))
        .ok();
    assert!(terminal.user(FINISH).exits(1).stderr.contains("while `red` is open"));
    terminal.user(&[DONE, CHECK, DONE, FINISH].join(" && ")).exits(3);
    assert!(terminal.line("code").contains("src/lib.js changed while that was forbidden"));
}

#[test]
fn an_edit_to_what_v2_adds_changes_the_plan_and_takes_its_proof() {
    let sandbox = needing("check: 'false', fails: true");
    let session = Session::fixing(&sandbox);
    session.all(&["skillspec progress check it -- false"]);
    session.user("sed -i.old 's/, fails: true//' fix-bug/skill.spec.yml && rm fix-bug/*.old").ok();
    assert!(session.shell(DONE).exits(1).stderr.contains("has changed the requirements"));
    session.user("skillspec run-loop --resume --replan").ok();
    assert!(session.line("it").starts_with("unproven"));
}

#[test]
fn the_stored_v2_run_opens() {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/stored/run-v2"), "run");
    assert!(sandbox.read("run/state.json").contains("skillspec.checkpoint/v2"));
    let report = sandbox.run(["trace", "align", "run", "--json"]).ok().json();
    let failing =
        report["obligations"].as_array().unwrap().iter().find(|one| one["id"] == "seen_failing");
    assert_eq!(failing.unwrap()["message"], "`sh test.sh`, exit 1");
    assert!(sandbox.run(["trace", "show", "run"]).ok().stdout.contains("phase skipped: no manual"));
}
