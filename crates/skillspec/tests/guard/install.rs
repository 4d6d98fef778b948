//! `guard --install`.

use crate::{each, guard, project};

#[test]
fn the_hook_goes_to_the_clients_that_are_set_up_or_else_to_the_likely_ones() {
    for (file, expected) in [
        ("README.md", &["claude", "codex"][..]),
        ("GEMINI.md", &["claude", "codex", "gemini"]),
        ("~/.codex/config.toml", &["codex"]),
    ] {
        let sandbox = project();
        sandbox.write(file, "");
        let report = guard(&sandbox, &["--install"]);
        let mut clients = each(&report["hooks"], "harness");
        clients.dedup();
        assert_eq!(clients, expected);

        let installed = sandbox.contents();
        assert!(sandbox.run(["guard", "--install"]).ok().stdout.contains("already installed"));
        assert!(!sandbox.run(["guard"]).ok().stdout.contains("--install"));
        assert_eq!(sandbox.contents(), installed);
    }
}

#[test]
fn the_mode_changes_and_the_other_options_of_the_hook_stay() {
    let sandbox = project();
    sandbox.shell("skillspec hook install --harness claude --route --allow-progress").ok();
    let enforcing = sandbox.read(".claude/settings.json");
    guard(&sandbox, &["--install", "--mode", "observe"]);
    let observing = sandbox.read(".claude/settings.json");
    assert!(observing.contains("observe") && observing.contains("--route"), "{observing}");
    guard(&sandbox, &["--install"]);
    assert_eq!(sandbox.read(".claude/settings.json"), enforcing);
}

#[test]
fn the_client_and_the_scope_can_be_named() {
    let sandbox = project();
    guard(&sandbox, &["--install", "--harness", "codex", "--scope", "user"]);
    assert!(sandbox.read("~/.codex/hooks.json").contains("hook run codex"));
    assert!(!sandbox.path(".claude").exists() && !sandbox.path(".codex").exists());
}

#[test]
fn the_hook_enforces_the_draft_and_asks_before_the_agent_redrafts_it() {
    let sandbox = project();
    guard(&sandbox, &["--install"]);
    let answer = |command: &str| {
        let event = serde_json::json!({
            "session_id": "a", "hook_event_name": "PreToolUse", "cwd": sandbox.project(),
            "tool_name": "Bash", "tool_input": { "command": command },
        });
        xtask::run_with_input(&mut sandbox.command(["hook", "run", "claude"]), event.to_string())
            .ok()
            .stdout
    };
    assert!(answer("git stash").contains("AGENTS.md:3"));
    assert_eq!([answer("git status"), answer("skillspec guard --update")], ["", ""]);
    for line in ["skillspec guard AGENTS.md --force", "skillspec guard --install --mode observe"] {
        assert!(answer(line).contains(r#""permissionDecision":"ask""#), "{line}");
    }
}
