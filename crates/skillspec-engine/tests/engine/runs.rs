//! Guided runs, and the hook that enforces them.

use serde_json::{Value, json};
use skillspec_align::Status;
use skillspec_contract::Contract;
use skillspec_engine::hook::HookOptions;
use skillspec_engine::run::{Aborted, Progress};
use skillspec_engine::{Error, Harness, Workspace};
use skillspec_runtime::{Attestation, Refusal, View};

use crate::sample;

fn start(workspace: &Workspace, folder: &str) {
    let contract = Contract::load(&workspace.machine().cwd.join(folder).join("skill.spec.yml"));
    workspace.start_run(&contract.unwrap(), "ship it", &Default::default()).unwrap();
}

fn progress(workspace: &Workspace) -> Progress<'_> {
    workspace.progress(None, View::Text).unwrap()
}

/// The hook's answer to a shell call in the session `s`.
fn before(
    workspace: &Workspace,
    client: Harness,
    line: &str,
    options: HookOptions,
) -> Option<Value> {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": workspace.machine().cwd,
        "tool_name": "Bash", "tool_input": {"command": line},
    });
    let answer = workspace.hook(client, payload.to_string().as_bytes(), options)?;
    Some(serde_json::from_str::<Value>(&answer).unwrap()["hookSpecificOutput"].take())
}

fn decision(workspace: &Workspace, line: &str) -> Option<Value> {
    Some(before(workspace, Harness::Claude, line, Default::default())?["permissionDecision"].take())
}

/// The same workspace, as the shell of the session `s` sees it.
fn in_session(workspace: &Workspace) -> Workspace {
    let mut machine = workspace.machine().clone();
    machine.vars.insert("CLAUDE_CODE_SESSION_ID".into(), "s".into());
    Workspace::new(machine)
}

#[test]
fn a_run_goes_from_its_first_gate_to_a_verdict() {
    let (workspace, _home) = sample::workspace();
    start(&workspace, "ship");
    assert_eq!(decision(&workspace, "git push").unwrap(), "deny");

    progress(&workspace).done(&["diff_read=one typo".into()]).unwrap();
    assert_eq!(decision(&workspace, "git push"), None);
    assert_eq!(decision(&workspace, "npm publish").unwrap(), "ask");

    progress(&workspace).done(&[]).unwrap();
    let reply = progress(&workspace).finish(&[], &Attestation::Held).unwrap();
    assert_eq!(reply.report.unwrap().status, Status::Pass);
    assert_eq!(decision(&workspace, "cat .env"), None);

    let usage = workspace.usage(&Default::default()).unwrap();
    assert_eq!((usage.skills[0].name.as_str(), usage.skills[0].passed), ("ship", 1));
}

#[test]
fn good_proof_is_kept_when_the_phase_cannot_close() {
    let (workspace, _home) = sample::workspace();
    let file = workspace.machine().cwd.join("ship/skill.spec.yml");
    let contract = std::fs::read_to_string(&file).unwrap();
    let contract = contract.replace("requires: [diff_read]", "requires: [diff_read, agreed]");
    xtask::write(
        &file,
        contract.replace("requirements:\n", "requirements:\n  agreed: { description: Ask. }\n"),
    );
    start(&workspace, "ship");

    let reply = progress(&workspace).done(&["diff_read=one typo".into()]).unwrap();
    let open = vec!["agreed".to_owned()];
    assert_eq!(reply.refusal, Some(Refusal::StillOpen { gate: "verify".into(), open }));
    let reply = progress(&workspace).done(&["agreed=they said yes".into()]).unwrap();
    assert_eq!((reply.refusal, reply.run.state().phase()), (None, Some("publish")));
}

#[test]
fn a_refused_step_records_nothing_and_still_gives_the_gate() {
    let (workspace, _home) = sample::workspace();
    start(&workspace, "ship");
    let reply = progress(&workspace).done(&["diff_read=fine".into(), "no pair".into()]).unwrap();
    assert_eq!(reply.refusal, Some(Refusal::NotAPair("no pair".into())));
    assert!(!reply.committed);
    assert!(reply.run.state().proof(Some("verify"), "diff_read").is_none());
}

#[test]
fn an_abort_lifts_the_limits() {
    let (workspace, _home) = sample::workspace();
    start(&workspace, "ship");
    assert!(matches!(progress(&workspace).abort("not today"), Ok(Aborted::Recorded(_))));
    assert_eq!(decision(&workspace, "git push"), None);
    let no_run = workspace.progress(None, View::Text);
    assert!(matches!(no_run, Err(Error::Run(skillspec_runtime::Error::NoOpenRun { .. }))));
}

#[test]
fn a_run_and_a_loaded_skill_give_one_verdict() {
    let (workspace, _home) = sample::workspace();
    let skill = "---\nname: frozen\ndescription: Holds releases.\ndisallowed-tools: Bash(npm:*)\n---\nWait.\n";
    xtask::write(&workspace.machine().cwd.join("frozen/SKILL.md"), skill);
    start(&workspace, "ship");
    progress(&workspace).done(&["diff_read=one typo".into()]).unwrap();
    in_session(&workspace).load("./frozen", &Default::default()).unwrap();

    // The run would only ask. No approval is offered for a call that the skill denies anyway.
    for client in [Harness::Claude, Harness::Codex] {
        let answer = before(&workspace, client, "npm publish", Default::default()).unwrap();
        assert_eq!(answer["permissionDecision"], "deny");
        let reason = "The skill frozen disallows Bash(npm:*) until the user's next prompt.";
        assert_eq!(answer["permissionDecisionReason"], reason);
    }
    let mut observing = HookOptions::default();
    observing.observe = true;
    assert_eq!(before(&workspace, Harness::Claude, "npm publish", observing), None);
}

#[test]
fn a_call_that_a_loaded_skill_denies_does_not_vouch_for_a_later_command() {
    let (workspace, _home) = sample::workspace();
    let skill =
        "---\nname: frozen\ndescription: Holds releases.\ndisallowed-tools: Bash\n---\nWait.\n";
    xtask::write(&workspace.machine().cwd.join("frozen/SKILL.md"), skill);
    let shell = in_session(&workspace);
    shell.load("./frozen", &Default::default()).unwrap();
    assert_eq!(decision(&workspace, "skillspec progress show").unwrap(), "deny");
    assert_eq!(shell.run_context().watch, None);
}

#[test]
fn an_agent_cannot_approve_its_own_call() {
    let (workspace, _home) = sample::workspace();
    let refused = in_session(&workspace).approve_call("5f3a9c01");
    assert!(matches!(refused, Err(Error::OwnApproval(Harness::Claude))));
}
