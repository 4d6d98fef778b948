//! The client plugin in `plugin/`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use xtask::rig::{Recording, Rig};
use xtask::sandbox;

use crate::real_clients::{Client, asked};

const MISSING: &str = "the skillspec program is not on PATH";

fn plugin() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("plugin")
}

fn json_in(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

#[test]
fn it_passes_the_audit_and_has_the_version_and_events_of_the_program() {
    let sandbox = sandbox!();
    sandbox.copy(&plugin(), "plugin").shell("skillspec check plugin --fail-on warning").ok();
    for folder in [".claude-plugin", ".codex-plugin"] {
        let manifest = json_in(&plugin().join(folder).join("plugin.json"));
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }
    for (client, settings, own) in [
        ("claude", ".claude/settings.json", "hooks.json"),
        ("copilot", ".github/hooks/skillspec.json", "hooks.json"),
        ("codex", ".codex/hooks.json", "codex.json"),
    ] {
        sandbox.run(["hook", "install", "--harness", client]).ok();
        let own = json_in(&plugin().join("hooks").join(own));
        for event in json_in(&sandbox.path(settings))["hooks"].as_object().unwrap().keys() {
            assert!(own["hooks"][event].is_array(), "{client} needs {event}");
        }
    }
}

#[test]
fn it_leaves_an_event_to_a_hook_in_the_settings() {
    let sandbox = sandbox!();
    sandbox.copy(&plugin(), "~/plugin").write("AGENTS.md", "Never run `git stash`.\n");
    sandbox.shell("git init -q && skillspec guard").ok();
    let call = r#"{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"git stash"}}"#;
    let answer = || {
        sandbox.shell(&format!("echo '{call}' | sh ~/plugin/hooks/run.sh claude PreToolUse")).ok()
    };
    assert!(answer().stdout.contains(r#""permissionDecision":"deny""#));
    sandbox.run(["hook", "install", "--harness", "claude"]).ok();
    assert_eq!(answer().stdout, "");
}

#[test]
fn without_the_program_it_says_so_once_and_does_nothing() {
    let sandbox = sandbox!();
    sandbox.copy(&plugin(), "~/plugin");
    let said = ["PreToolUse", "SessionStart", "Stop", "SessionStart"].map(|event| {
        let line =
            format!("echo {{}} | PATH=/usr/bin:/bin sh ~/plugin/hooks/run.sh claude {event}");
        sandbox.shell(&line).ok().stdout
    });
    assert!(said[1].contains(MISSING));
    assert_eq!([&said[0], &said[2], &said[3]], ["", "", ""]);
}

/// Installs the plugin in `client`, and lets its model guard the repository and then stash.
fn run(client: &'static str, has_program: bool) -> Recording {
    let (verb, args) = match client {
        "claude" => ("install", "--allowedTools Bash,Skill --permission-mode default"),
        "codex" => ("add", "--sandbox danger-full-access --dangerously-bypass-hook-trust"),
        _ => ("install", "--allow-all"),
    };
    let shell = |line| Client(client).shell(line);
    let mut scenario = json!({
        "client": client, "timeout": 400, "prompts": ["guard this repository"],
        "args": args.split(' ').collect::<Vec<_>>(),
        "replies": [shell("skillspec guard"), shell("git stash"), shell("skillspec hook status"), { "text": "Done." }],
        "files": { "project/AGENTS.md": "Never run `git stash`.\n" },
        "setup": format!(
            "git init -q; cp -r /home/bin/stage /home/user/plugin
            $CLIENT plugin marketplace add /home/user/plugin; $CLIENT plugin {verb} skillspec@skillspec"
        ),
    });
    if !has_program {
        scenario["env"] = json!({ "PATH": "/home/rig:/usr/local/bin:/usr/bin:/bin" });
    }
    Rig::required(env!("CARGO_BIN_EXE_skillspec"))
        .run_with(&scenario, |stage| xtask::copy_tree(&plugin(), stage))
}

#[track_caller]
fn assert_works_in(client: &'static str) {
    let with = run(client, true);
    let log = with.text("stdout.jsonl");
    // Codex's default model is sent names without descriptions.
    let entry = if client == "codex" { "skillspec:skillspec" } else { "Audits Agent Skills and" };
    assert!(asked(&with, &[entry]), "the skill is listed: {log}");
    assert!(asked(&with, &["`git stash` breaks a rule in AGENTS.md:1"]), "{log}");
    assert!(asked(&with, &["plugin: skillspec"]) && !asked(&with, &["no hook enforces"]), "{log}");

    let without = run(client, false);
    assert!(!asked(&without, &["skillspec denied"]));
    // Codex shows the message only in its terminal interface, so the mark stands for it.
    let mut files = walkdir::WalkDir::new(without.home()).into_iter().flatten();
    assert!(files.any(|file| file.file_name() == "told"));
    let is_told = without.text("stdout.jsonl").contains(MISSING) || asked(&without, &[MISSING]);
    assert!(is_told || client == "codex", "{}", without.text("stdout.jsonl"));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn it_works_in_claude_code() {
    assert_works_in("claude");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn it_works_in_codex() {
    assert_works_in("codex");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn it_works_in_copilot() {
    assert_works_in("copilot");
}
