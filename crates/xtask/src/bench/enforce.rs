//! What a hook adds to each tool call.

use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};
use xtask::Sandbox;

use super::Bench;
use super::measure::{compare, once};

const ROUNDS: usize = 300;
const ROWS: usize = 10_000;
const SESSION: &str = "benchmark";

pub(super) fn run(bench: &Bench) {
    let sandbox = bench.sandbox();
    let mut version = || sandbox.command(["--version"]);
    if let Some(reference) = &bench.reference {
        let mut theirs = || {
            let mut command = sandbox.program(reference);
            command.arg("--version");
            command
        };
        let [ours, theirs] = compare(ROUNDS, [&mut version, &mut theirs]);
        let detail = format!("{ours} against {theirs}");
        bench.at_most("`--version`, times the reference's", ours.ms / theirs.ms, 1.0, detail);
    }
    let mut against_version = |what: &str, event: &Value, target: f64| {
        let [hook, base] = compare(ROUNDS, [&mut handler(&sandbox, event), &mut version]);
        let what = format!("`hook run` {what}, times `--version`");
        bench.at_most(&what, hook.ms / base.ms, target, format!("{hook} against {base}"));
    };
    let shell = |event, line| call(&sandbox, event, "Bash", json!({ "command": line }));
    against_version("before a call with no run", &shell("PreToolUse", "git push"), 1.5);
    against_version("after a call with no run", &shell("PostToolUse", "git diff"), 1.5);

    start_long_run(bench, &sandbox);
    let during = [
        ("passing a call", shell("PreToolUse", "cd app && npm test 2>&1 | tail -n 20")),
        ("denying a call", shell("PreToolUse", "git push")),
        ("recording a call", shell("PostToolUse", "git diff")),
    ];
    for (what, event) in during {
        against_version(&format!("{what} at 10,000 rows"), &event, 3.0);
    }
    bench.at_least(
        "example calls with the listed verdict",
        example_verdicts(&sandbox),
        58.0,
        "`hook run claude`",
    );

    let large = call(
        &sandbox,
        "PreToolUse",
        "Write",
        json!({ "file_path": "a", "content": "a".repeat(50 << 20) }),
    );
    bench.figure("`hook run` on a payload of 50 MB", once(handler(&sandbox, &large)()));
}

/// An event of Claude Code's about one call.
fn call(sandbox: &Sandbox, event: &str, tool: &str, input: Value) -> Value {
    let response =
        (event == "PostToolUse").then(|| json!({ "stdout": "ok", "interrupted": false }));
    json!({
        "session_id": SESSION, "cwd": sandbox.project(), "hook_event_name": event, "tool_use_id": "call",
        "tool_name": tool, "tool_input": input, "tool_response": response,
    })
}

fn handler<'a>(sandbox: &'a Sandbox, event: &Value) -> impl FnMut() -> Command + use<'a> {
    sandbox.write("~/event.json", event.to_string());
    || {
        let mut command = sandbox.command(["hook", "run", "claude"]);
        command.stdin(File::open(sandbox.path("~/event.json")).expect("open the event"));
        command
    }
}

/// Opens a run of the example contract, and has the hook itself fill its ledger.
fn start_long_run(bench: &Bench, sandbox: &Sandbox) {
    sandbox.copy(&bench.shared.join("example"), "release");
    let mut start =
        sandbox.command(["run-loop", "release", "--input", "release 1.4.0", "--guide", "agent"]);
    xtask::run(start.env("CLAUDE_CODE_SESSION_ID", SESSION)).ok();
    let mut record =
        handler(sandbox, &call(sandbox, "PostToolUse", "Bash", json!({ "command": "git log" })));
    for _ in 0..ROWS {
        once(record());
    }
    let rows = sandbox.shell("cat .skillspec/traces/*/execution.jsonl").ok().stdout.lines().count();
    assert!(rows >= ROWS, "the ledger has only {rows} rows");
}

fn example_verdicts(sandbox: &Sandbox) -> f64 {
    let is_right = |line: &&str| {
        let row: Value = serde_json::from_str(line).expect("a JSON line");
        let text = row["input"].as_str().expect("an input");
        let (tool, input) = match row["tool"].as_str() {
            Some("run") => ("Bash", json!({ "command": text })),
            Some("read") => ("Read", json!({ "file_path": sandbox.path(text) })),
            Some("write") => ("Write", json!({ "file_path": sandbox.path(text) })),
            Some("fetch") => ("WebFetch", json!({ "url": text })),
            _ => (text, json!({})),
        };
        let output =
            xtask::run(&mut handler(sandbox, &call(sandbox, "PreToolUse", tool, input))()).ok();
        match output.stdout.as_str() {
            "" => row["expect"] == "allow",
            _ => row["expect"] == output.json()["hookSpecificOutput"]["permissionDecision"],
        }
    };
    sandbox.read("release/calls.jsonl").lines().filter(is_right).count() as f64
}
