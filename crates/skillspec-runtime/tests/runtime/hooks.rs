//! What a hook answers and records while a run is open.

use serde_json::json;
use skillspec_harness::hooks::{Answer, Event};
use skillspec_harness::{Harness, Machine};
use skillspec_runtime::enforce::Hook;
use skillspec_runtime::{Grade, Mode, abort};

use crate::{NOW_MS, Project};

fn ship() -> Project {
    Project::start("hooks/ship", "ship it")
}

/// Sends Claude Code's event `name` about the shell command `line`.
fn send(project: &Project, mode: Mode, name: &str, line: &str) -> Answer {
    let payload = json!({
        "hook_event_name": name, "session_id": "session", "cwd": project.root(),
        "tool_name": "Bash", "tool_input": { "command": line }, "tool_response": { "stdout": "" },
    });
    let event = Event::parse(Harness::Claude, payload.to_string().as_bytes());
    let machine = Machine { cwd: project.root().to_owned(), ..Machine::default() };
    Hook { event: &event, mode, machine: &machine, user_dir: None, now_ms: NOW_MS }.answer()
}

fn before(project: &Project, line: &str) -> Answer {
    send(project, Mode::Enforce, "PreToolUse", line)
}

#[test]
fn a_forbidden_call_is_denied_and_counted_until_the_run_ends() {
    let project = ship();
    assert_eq!(before(&project, "git status"), Answer::Nothing);
    let Answer::Deny(reason) = before(&project, "make && git push") else { panic!("not denied") };
    assert!(reason.contains("phase `verify` does not allow `git push`"), "{reason}");
    assert_eq!(project.run().state().denials("push"), 1);

    abort(&project.run_dir, "not today", &project.context).unwrap().unwrap();
    assert_eq!(before(&project, "git push"), Answer::Nothing);
}

#[test]
fn an_observing_hook_flags_a_forbidden_call_and_lets_it_pass() {
    let project = ship();
    assert_eq!(send(&project, Mode::Observe, "PreToolUse", "git push"), Answer::Nothing);
    let run = project.run();
    assert_eq!((run.state().flags("push"), run.state().denials("push")), (1, 0));
}

#[test]
fn an_observed_call_meets_a_requirement_and_the_next_phase_has_its_own_limits() {
    let project = ship();
    send(&project, Mode::Enforce, "PostToolUse", "git diff");
    let run = project.run();
    assert_eq!(run.state().proof(Some("verify"), "diff_read").unwrap().grade, Grade::Observed);

    project.close_phase();
    assert_eq!(before(&project, "git push"), Answer::Nothing);
    assert!(matches!(before(&project, "npm publish"), Answer::Ask(_)));
}
