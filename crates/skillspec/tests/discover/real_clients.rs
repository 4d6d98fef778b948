//! Real clients, with a scripted model.

use serde_json::{Value, json};
use xtask::rig::Rig;

use crate::{LONG_STEPS, PDF_REQUEST, SKILLS, add_long};

const POSTMORTEM: &str = "write the postmortem of last night's outage";
const DIRECTIVE: &str = "Run `skillspec load incident-review`";

/// A call of one of Codex's tools.
fn exec(call: &str) -> Value {
    json!({"tool": "exec", "namespace": "functions", "input": format!("text(await tools.{call})")})
}

/// The prompt hook, `load`, `disallowed-tools` and the MCP server in one session.
fn session(client: &str, args: &[&str], shell: fn(&str) -> Value, search: Value, add_server: &str) {
    let rig = Rig::required(env!("CARGO_BIN_EXE_skillspec"));
    let setup = format!(
        "git init -q; mkdir -p ~/.agents; cp -r /home/bin/stage ~/.agents/skills
        skillspec hook install --harness {client} --route; {add_server}"
    );
    let load = shell("skillspec load incident-review");
    let scenario = json!({
        "client": client, "args": args, "setup": setup, "timeout": 300,
        "files": {".codex/config.toml": "[projects.\"/home/user/project\"]\ntrust_level = \"trusted\"\n"},
        "prompts": [POSTMORTEM, POSTMORTEM],
        "replies": [load, load, shell("kubectl get pods"), {"text": "Done."}, search, {"text": "Done."}],
    });
    let fixtures = xtask::repo().join("fixtures/routing");
    let recording = rig.run_with(&scenario, |stage| xtask::copy_tree(&fixtures, stage));
    let requests: Vec<String> = recording.requests().iter().map(Value::to_string).collect();
    assert!(requests[0].contains(DIRECTIVE));
    let last = requests.last().unwrap();
    for text in [
        DIRECTIVE,
        "[Skill activated: incident-review]",
        "incident-review is already loaded",
        "disallows Bash(kubectl *)",
        "Use pdf-forms: Fills in",
    ] {
        assert_eq!(last.matches(text).count(), 1, "{text}\n{}", recording.text("stdout.jsonl"));
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claude_code_is_routed_and_served() {
    session(
        "claude",
        &["--allowedTools", "Bash,mcp__skills", "--permission-mode", "default"],
        |line| json!({"tool": "Bash", "input": {"command": line}}),
        json!({"tool": "mcp__skills__search_skills", "input": {"query": PDF_REQUEST}}),
        "$CLIENT mcp add skills -- skillspec mcp",
    );
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codex_is_routed_and_served() {
    session(
        "codex",
        &["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
        |line| exec(&format!("exec_command({})", json!({"cmd": line, "login": false}))),
        exec(&format!("mcp__skills__search_skills({})", json!({"query": PDF_REQUEST}))),
        "$CLIENT mcp add skills -- skillspec mcp",
    );
}

#[test]
#[ignore = "needs the data set and real clients"]
fn every_client_passes_on_the_whole_of_each_page() {
    let (rig, sandbox) = (Rig::required(env!("CARGO_BIN_EXE_skillspec")), xtask::sandbox!());
    add_long(&sandbox);
    for (client, args, tool) in [
        ("claude", &["--allowedTools", "Bash"][..], "Bash"),
        ("codex", &["--sandbox", "workspace-write"], "exec_command"),
        ("gemini", &["--yolo"], "run_shell_command"),
        ("opencode", &[], "bash"),
        ("copilot", &["--allow-all-tools"], "bash"),
    ] {
        let load = |flags: &str| {
            let line = format!("skillspec load long {flags}");
            match client {
                "codex" => exec(&format!("{tool}({})", json!({"cmd": line, "login": false}))),
                _ => json!({"tool": tool, "input": {"command": line, "description": "Load"}}),
            }
        };
        let scenario = json!({
            "client": client, "args": args, "timeout": 300, "prompts": ["go"],
            "setup": "git init -q; mkdir -p ~/.agents; cp -r /home/bin/stage ~/.agents/skills",
            "replies": [load(""), load("--page 2"), load("--page 3"), load("--page 4"), {"text": "Done."}],
        });
        let recording =
            rig.run_with(&scenario, |stage| xtask::copy_tree(&sandbox.path(SKILLS), stage));
        let seen: String = recording.requests().iter().map(Value::to_string).collect();
        let lost = (0..LONG_STEPS).filter(|n| !seen.contains(&format!("Do step {n}, and")));
        assert_eq!(lost.count(), 0, "{client}");
    }
}
