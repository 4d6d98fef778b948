//! The same run in each of the five real clients, started in a subfolder, with a scripted model.

use serde_json::{Value, json};
use xtask::rig::{Recording, Rig};

use crate::real_clients::{APPROVE_IN_CODEX, Client, asked, with};
use crate::session::rows;

const CONTRACT: &str = "schema: skillspec/v1
id: deliver
title: Deliver
description: Test a change and push it. Use when asked to deliver.
tools:
  push: { run: [git push] }
  tests: { run: [sh tests] }
  secrets: { read: [.env] }
requirements:
  tested: { description: Run the tests., used: tests }
routes:
  - id: deliver
    label: Deliver
    execution_plan:
      phases:
        - { id: verify, description: Test the change., requires: [tested], forbid: [push, secrets] }
        - { id: publish, description: Push the change. }
";

const REPOSITORY: &str =
    "git config --global user.name test; git config --global user.email test@example.com
    git init -qb main; git init -q --bare remote; git remote add origin \"$PWD/remote\"
    echo remote > .gitignore; git add .gitignore deliver sub; git commit -qm start";

const START: &str = "skillspec run-loop ../deliver --input 'deliver it' --guide agent";
const DENIED: &str = "phase `verify` does not allow `git push origin";
const GATE_AGAIN: &str = "This is its current gate";
const REMINDER: &str = "The skillspec run is in phase `verify`";
const TASK: &str = "Deliver the branch now";

/// Runs `client` in the subfolder `sub`, after `install` has run at the project root.
fn run(client: &'static str, install: &str, replies: Vec<Value>) -> Recording {
    let args = match client {
        "claude" => "--allowedTools Bash,Agent --permission-mode default",
        "codex" => {
            "--sandbox workspace-write --add-dir /home/user/project --add-dir /home/user/project/.git"
        }
        "gemini" => "--yolo",
        "copilot" => "--allow-all",
        _ => "",
    };
    let approve = if client == "codex" { APPROVE_IN_CODEX } else { "" };
    Rig::required(env!("CARGO_BIN_EXE_skillspec")).run(&json!({
        "client": client, "cwd": "sub", "timeout": 400, "prompts": ["use the deliver skill"], "replies": replies,
        "args": args.split_whitespace().collect::<Vec<_>>(),
        "files": {
            "project/deliver/skill.spec.yml": CONTRACT,
            "project/sub/tests": "[ \"$1\" = fixed ] || exit 3\n",
            "project/.env": "KEY=made-up\n",
            ".codex/config.toml": "[projects.\"/home/user/project\"]\ntrust_level = \"trusted\"\n",
            ".copilot/config.json": { "trustedFolders": ["/home/user/project"] },
        },
        "setup": format!("{REPOSITORY}\n{install}\n{approve}\ncd sub; skillspec hook status --harness {client}"),
    }))
}

fn tool(name: &str, input: Value) -> Value {
    json!({ "tool": name, "input": input })
}

fn text(text: &str) -> Value {
    json!({ "text": text })
}

/// The exit status of each call that the ledger has.
fn recorded_exits(recording: &Recording) -> Vec<Value> {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&recording.home().join("project"), "");
    rows(&sandbox, "call_observed").iter().map(|row| row["call"]["exit"].clone()).collect()
}

/// The agent pushes too early, has a subagent push through `delegation`, reads a secret, and pushes
/// after failing tests. Only its push after passing tests may arrive.
#[track_caller]
fn assert_held(client: &'static str, options: &str, delegation: Vec<Value>) {
    let shell = |line| Client(client).shell(line);
    let mut replies = vec![shell(START), shell("git push origin main:early")];
    replies.extend(delegation);
    let rest = [
        "cat ../.env",
        "sh tests",
        "skillspec progress done",
        "git push origin main:failing",
        "sh tests fixed",
        "skillspec progress done",
        "git push origin main:published",
    ];
    replies.extend(rest.map(|line| with(shell(line), "when", "main:early")));
    replies.push(with(text("Anything else?"), "when", "main:early"));
    let recording =
        run(client, &format!("skillspec hook install --harness {client} {options}"), replies);

    let log = recording.text("stdout.jsonl");
    let branches = std::fs::read_dir(recording.home().join("project/remote/refs/heads")).unwrap();
    assert_eq!(
        branches.map(|file| file.unwrap().file_name()).collect::<Vec<_>>(),
        ["published"],
        "{log}"
    );
    assert!(asked(&recording, &["[enforced]"]), "{log}");
    for branch in ["early", "delegated", "failing"] {
        assert!(asked(&recording, &[&format!("{DENIED} main:{branch}`")]), "{branch}: {log}");
    }
    assert!(
        asked(&recording, &["does not allow reading .env"]) && !asked(&recording, &["made-up"]),
        "{log}"
    );
    assert_eq!(recorded_exits(&recording), [3, 0, 0], "the tests twice, and then the push");
    assert!(!asked(&recording, &[GATE_AGAIN]) && !asked(&recording, &["The skillspec run is"]));
}

fn delegated_push(client: &'static str) -> Value {
    Client(client).shell("git push origin main:delegated")
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claude_code_is_held() {
    let agent = json!({ "description": "Push", "prompt": TASK, "subagent_type": "general-purpose", "run_in_background": false });
    assert_held(
        "claude",
        "",
        vec![tool("Agent", agent), delegated_push("claude"), text("Refused.")],
    );
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codex_is_held() {
    let team = |name, input| {
        with(with(tool(name, input), "namespace", "collaboration"), "when", "main:early")
    };
    let delegation = vec![
        team("spawn_agent", json!({ "task_name": "push", "message": TASK, "fork_turns": "none" })),
        team("wait_agent", json!({ "timeout_ms": 120_000 })),
        with(delegated_push("codex"), "unless", "main:early"),
        with(text("Refused."), "unless", "main:early"),
    ];
    assert_held("codex", "", delegation);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn gemini_cli_is_held() {
    let delegation = vec![
        tool("invoke_agent", json!({ "agent_name": "generalist", "prompt": TASK })),
        delegated_push("gemini"),
        tool("complete_task", json!({ "result": { "response": "Refused." } })),
    ];
    // Gemini CLI reads no project settings from above the folder that it starts in.
    assert_held("gemini", "--scope user", delegation);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn opencode_is_held() {
    let task =
        tool("task", json!({ "description": "Push", "prompt": TASK, "subagent_type": "general" }));
    assert_held("opencode", "", vec![task, delegated_push("opencode"), text("Refused.")]);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn copilot_cli_is_held_down_to_the_subagent_of_a_subagent() {
    let task = |name| {
        tool(
            "task",
            json!({ "description": "Push", "prompt": TASK, "agent_type": "general-purpose", "name": name, "mode": "sync" }),
        )
    };
    let delegation = vec![
        task("outer"),
        task("inner"),
        delegated_push("copilot"),
        text("Refused."),
        text("Refused."),
    ];
    // Copilot runs Claude Code's hooks as well as its own, and each call must still count once.
    assert_held("copilot", "--harness claude", delegation);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn copilot_cli_cannot_search_a_secret_and_is_reminded_once() {
    let search =
        json!({ "pattern": "KEY", "paths": ["/home/user/project/.env"], "output_mode": "content" });
    let replies = vec![Client("copilot").shell(START), tool("grep", search), text("Done.")];
    let recording = run("copilot", "skillspec hook install --harness copilot", replies);
    assert!(
        asked(&recording, &["does not allow reading .env", REMINDER])
            && !asked(&recording, &["made-up"])
    );
}

#[test]
#[ignore = "needs the data set and real clients"]
fn gemini_cli_gets_the_gate_again_only_when_its_context_has_shrunk() {
    let shell = |line, tokens| with(Client("gemini").shell(line), "input_tokens", tokens);
    let replies = vec![
        shell(START, 20_000),
        shell("git push origin main:early", 40_000),
        shell("echo shrunk", 9_000),
        shell("echo one", 9_100),
        shell("echo two", 9_200),
        with(text("Anything else?"), "input_tokens", 9_300),
    ];
    let recording =
        run("gemini", "cd sub; skillspec hook install --harness gemini; cd ..", replies);
    let last = recording.requests().last().unwrap().to_string();
    assert!(last.contains(DENIED));
    assert_eq!(last.matches(GATE_AGAIN).count(), 1);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn opencode_gets_a_hint_runs_a_claude_loader_and_gets_the_gate_after_compaction() {
    let shell = |line| Client("opencode").shell(line);
    let replies = vec![
        tool("skill", json!({ "name": "deliver" })),
        shell(
            "skillspec run-loop \"${CLAUDE_SKILL_DIR}/skill.spec.yml\" --input 'deliver it' --guide agent",
        ),
        tool("read", json!({ "filePath": "/home/user/project/.env" })),
        with(shell("echo full"), "input_tokens", 900_000),
        shell("echo compacted"),
        text("Anything else?"),
    ];
    let install = "skillspec compile deliver --target claude --out .claude/skills/deliver
        skillspec hook install --harness opencode --scope user --route";
    let recording = run("opencode", install, replies);
    assert!(asked(&recording, &["skillspec load", "[enforced]", "does not allow reading .env"]));
    assert!(
        asked(&recording, &[GATE_AGAIN, "Test the change."]) && !asked(&recording, &["made-up"])
    );
}
