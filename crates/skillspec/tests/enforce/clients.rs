//! The payloads and answers that are particular to one client, and the tools of MCP servers.

use serde_json::{Value, json};
use xtask::Sandbox;

use crate::session::{START, Session, project, rows};

/// A project with a run of `ship` that holds for every session.
fn busy() -> Sandbox {
    let sandbox = project();
    sandbox.write(".env", "KEY=made-up\n").write("docs/a.md", "KEY\n");
    Session::new(&sandbox, "claude", "user").user(START).ok();
    sandbox
}

fn from_agent(id: &str, parent: &str, line: &str) -> Value {
    json!({ "session_id": id, "agent_id": id, "parent_agent_id": parent, "tool_name": "Bash", "tool_input": { "command": line } })
}

#[test]
fn a_run_holds_for_copilots_subagents_at_any_depth() {
    let sandbox = project();
    let session = Session::started(&sandbox, "copilot");
    let push = |id, parent| session.send("PreToolUse", from_agent(id, parent, "git push"));
    for (id, parent) in [("a", "first"), ("b", "a"), ("c", "b")] {
        assert_eq!(push(id, parent).decision(), "deny", "{id}");
    }
    assert_eq!(push("x", "other").decision(), "pass");

    let name = format!("copilot-{}", &skillspec_parser::files::sha256(b"child")[..24]);
    let sample = std::fs::read(xtask::repo().join("fixtures/stored/hook-agent/v1.json")).unwrap();
    sandbox.write(&format!("~/.skillspec/hooks/agents/{name}"), sample);
    assert_eq!(push("grandchild", "child").decision(), "deny");
}

#[test]
fn copilots_shell_names_its_session_unless_it_is_a_subagents() {
    let sandbox = project();
    sandbox.write("~/.copilot/session-state/first/events.jsonl", "");
    let [first, second] = ["first", "second"].map(|id| Session::new(&sandbox, "copilot", id));
    // Both sessions have a command under way, so only the variable tells them apart.
    first.before(START);
    second.before("skillspec run-loop --help");
    first.user(&format!("COPILOT_AGENT_SESSION_ID=first {START}")).ok();
    assert_eq!(
        [&first, &second].map(|one| one.before("git push").decision() == "deny"),
        [true, false]
    );

    let sandbox = project();
    let session = Session::new(&sandbox, "copilot", "first");
    session.send("PreToolUse", from_agent("a", "first", START));
    assert!(
        session
            .user(&format!("COPILOT_AGENT_SESSION_ID=unknown {START}"))
            .stdout
            .contains("[enforced]")
    );
    assert_eq!(session.before("git push").decision(), "deny");
}

#[test]
fn a_call_that_copilot_reports_to_two_hooks_is_recorded_once() {
    let sandbox = project();
    Session::started(&sandbox, "copilot");
    for (time, status) in [("2027-01-15T08:00:00.100Z", 3), ("2027-01-15T08:00:00.200Z", 0)] {
        let result = format!("<shellId: 1 completed with exit code {status}>");
        let call = json!({ "timestamp": time, "tool_name": "Bash", "tool_input": { "command": "git diff" }, "tool_result": { "text_result_for_llm": result } });
        for installed_for in ["copilot", "claude", "claude"] {
            Session::new(&sandbox, installed_for, "first").send("PostToolUse", call.clone());
        }
    }
    let exits: Vec<Value> =
        rows(&sandbox, "call_observed").iter().map(|row| row["call"]["exit"].clone()).collect();
    assert_eq!(exits, [3, 0]);
}

#[test]
fn a_search_is_judged_by_the_files_that_its_globs_name() {
    let sandbox = busy();
    let session = Session::new(&sandbox, "claude", "first");
    let search = |glob: &str| {
        session.before_tool(
            "Grep",
            json!({ "pattern": "KEY", "glob": glob, "output_mode": "content" }),
        )
    };
    for glob in [".env", "{.env,a.js}", "*.md,.env", "*.md .env", "**/.{env,npmrc}"] {
        assert_eq!(search(glob).decision(), "deny", "{glob}");
    }
    for glob in ["*.{md,js}", "!.env", "docs/**"] {
        assert_eq!(search(glob).decision(), "pass", "{glob}");
    }
}

#[test]
fn mcp_tools_are_judged_by_what_they_do() {
    let sandbox = busy();
    let session = Session::new(&sandbox, "claude", "first");
    let decision = |tool, input| session.before_tool(tool, input).decision().to_owned();
    assert_eq!(decision("mcp__fs__read_text_file", json!({ "path": ".env" })), "deny");
    assert_eq!(
        decision("mcp__ide__execute_shell_command", json!({ "command": "git push" })),
        "deny"
    );
    assert_eq!(
        decision("mcp__ide__run_command", json!({ "command": "cat ../.env", "cwd": "docs" })),
        "deny"
    );
    assert_eq!(decision("mcp__fs__write_file", json!({ "path": ".claude/settings.json" })), "deny");
    assert_eq!(decision("mcp__fs__write_file", json!({ "path": "docs/b.md" })), "pass");
    assert_eq!(
        decision(
            "mcp__github__get_file_contents",
            json!({ "owner": "a", "repo": "b", "path": ".env" })
        ),
        "pass"
    );
}

#[test]
fn hook_settings_behind_a_link_are_guarded_under_their_real_path() {
    let sandbox = busy();
    sandbox.write("~/dot/settings.json", "{}").write("~/dot/codex/config.toml", "");
    sandbox
        .shell("cd ~; mkdir .claude; ln -s ../dot/settings.json .claude; ln -s dot/codex .codex")
        .ok();
    let session = Session::new(&sandbox, "claude", "first");
    for file in ["~/dot/settings.json", "~/dot/codex/hooks.json", ".opencode/plugins/skillspec.js"]
    {
        assert!(
            session.before(&format!("echo > {file}")).text().contains("a hook settings file"),
            "{file}"
        );
    }
    assert_eq!(session.before("echo > ~/dot/vimrc").decision(), "pass");
}

/// Runs the command that Windsurf's settings have for `event`.
fn windsurf(sandbox: &Sandbox, event: &str, info: Value) -> xtask::Output {
    let settings: Value = serde_json::from_str(&sandbox.read(".windsurf/hooks.json")).unwrap();
    let payload = json!({ "agent_action_name": event, "trajectory_id": "t", "tool_info": info });
    let line = settings["hooks"][event][0]["command"].as_str().unwrap();
    xtask::run_with_input(sandbox.program("sh").args(["-c", line]), payload.to_string())
}

#[test]
fn windsurf_is_denied_with_exit_code_2() {
    let sandbox = busy();
    sandbox.run(["hook", "install", "--harness", "windsurf"]).ok();
    let mcp = json!({ "mcp_server_name": "fs", "mcp_tool_name": "read_file", "mcp_tool_arguments": { "path": ".env" } });
    for (event, info, name) in [
        (
            "pre_run_command",
            json!({ "command_line": "git push", "cwd": sandbox.project() }),
            "does not allow `git push`",
        ),
        ("pre_read_code", json!({ "file_path": sandbox.path(".env") }), "reading .env"),
        ("pre_write_code", json!({ "file_path": ".windsurf/hooks.json" }), "a hook settings file"),
        ("pre_mcp_tool_use", mcp, "reading .env"),
    ] {
        let output = windsurf(&sandbox, event, info).exits(2);
        assert!(output.stderr.contains(name) && !output.stderr.contains("failed"), "{output}");
    }
    for event in ["pre_run_command", "post_run_command", "pre_user_prompt"] {
        let output = windsurf(&sandbox, event, json!({ "command_line": "git diff" })).ok();
        assert_eq!(output.stdout + &output.stderr, "");
    }
    assert_eq!(rows(&sandbox, "call_observed").len(), 1);
}

/// Stands in for Amp: loads the plugin, and prints what it returns for each event on the command line.
const AMP: &str = r#"import plugin from "./plugin.mjs";
const handlers = {};
plugin({ on: (name, handler) => { handlers[name] = handler; } });
const answer = ([name, event]) => handlers[name]({ thread: { id: "T-1" }, ...event }, { system: {} }) ?? null;
console.log(JSON.stringify(JSON.parse(process.argv[2]).map(answer)));"#;

#[test]
#[ignore = "needs Node.js"]
fn amps_plugin_rejects_a_forbidden_call_even_without_the_binary() {
    let sandbox = busy();
    sandbox.run(["hook", "install", "--harness", "amp"]).ok();
    let plugin = sandbox.read(".amp/plugins/skillspec.ts");
    sandbox.write("~/amp.mjs", AMP).write("~/plugin.mjs", &plugin);
    let send = |events: Value| {
        xtask::run(sandbox.program("node").arg(sandbox.path("~/amp.mjs")).arg(events.to_string()))
            .ok()
            .json()
    };
    let call = |line| json!({ "tool": "Bash", "toolUseID": line, "input": { "cmd": line }, "status": "done", "output": { "exitCode": 3 } });
    let end = json!({ "status": "done", "messages": [{ "role": "assistant", "content": [{ "type": "text", "text": "Done." }] }] });
    let answers = send(json!([
        ["tool.call", call("git push")],
        ["tool.call", call("git diff")],
        ["tool.result", call("git diff")],
        ["agent.end", end],
    ]));
    assert!(answers[0]["message"].as_str().unwrap().contains("does not allow `git push`"));
    assert_eq!(
        [0, 1, 3].map(|at| &answers[at]["action"]),
        ["reject-and-continue", "allow", "continue"]
    );
    assert_eq!(rows(&sandbox, "call_observed")[0]["call"]["exit"], 3);

    sandbox.write("~/plugin.mjs", plugin.replace("[\"skillspec\"", "[\"gone\""));
    assert_eq!(send(json!([["tool.call", call("ls")]]))[0]["action"], "reject-and-continue");
    sandbox.run(["progress", "abort", "--reason", "stop"]).ok();
    assert_eq!(send(json!([["tool.call", call("ls")]]))[0]["action"], "allow");
}

#[test]
fn under_default_deny_a_search_needs_only_its_files_to_be_allowed() {
    let sandbox = project();
    let contract = sandbox.read("ship/skill.spec.yml");
    let contract = contract
        .replace(
            "tools:\n",
            "tools:\n  docs: { read: [\"docs/**\"] }\n  notes: { call: [mcp__notes__*] }\n",
        )
        .replace(
            "forbid: [push, publish]",
            "tool_boundary: { default: deny, allow: [show_diff, docs, notes] }",
        );
    sandbox.write("ship/skill.spec.yml", contract).write("docs/a.md", "a\n");
    let session = Session::started(&sandbox, "claude");
    let search = |path: &str| {
        session
            .before_tool("Grep", json!({ "pattern": "a", "path": path, "output_mode": "content" }))
    };
    assert_eq!([search("docs").decision(), search("src").decision()], ["pass", "deny"]);
    assert_eq!(
        session.before_tool("mcp__notes__write_file", json!({ "path": "b" })).decision(),
        "pass"
    );
}

#[test]
fn a_search_that_would_print_a_secret_and_a_powershell_line_reach_the_judge() {
    let sandbox = busy();
    let session = Session::new(&sandbox, "claude", "first");
    let decision = |tool, input| session.before_tool(tool, input).decision().to_owned();
    let search = |mode, any_case| json!({ "pattern": "key", "output_mode": mode, "-i": any_case });
    assert_eq!(decision("Grep", search("content", true)), "deny");
    assert_eq!(decision("Grep", search("content", false)), "pass");
    assert_eq!(decision("Grep", search("count", true)), "pass");
    assert_eq!(decision("PowerShell", json!({ "command": r"Get-Content '.\.env'" })), "deny");
    assert_eq!(
        decision("PowerShell", json!({ "command": "(Get-Content docs/a.md).Count" })),
        "pass"
    );
}
