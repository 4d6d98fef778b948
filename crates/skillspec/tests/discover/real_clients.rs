//! Real Claude Code and Codex, with a scripted model.

use serde_json::{Value, json};
use xtask::rig::Rig;

use crate::PDF_REQUEST;

const POSTMORTEM: &str = "write the postmortem of last night's outage";
const DIRECTIVE: &str = "Run `skillspec load incident-review`";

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
    fn exec(call: &str) -> Value {
        json!({"tool": "exec", "namespace": "functions", "input": format!("text(await tools.{call})")})
    }
    session(
        "codex",
        &["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
        |line| exec(&format!("exec_command({})", json!({"cmd": line, "login": false}))),
        exec(&format!("mcp__skills__search_skills({})", json!({"query": PDF_REQUEST}))),
        "$CLIENT mcp add skills -- skillspec mcp",
    );
}
