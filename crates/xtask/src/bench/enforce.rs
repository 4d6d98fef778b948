//! The enforce group: the time that a hook adds to each tool call.

use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};
use xtask::Sandbox;

use super::Bench;
use super::measure::{compare, once};

const ROUNDS: usize = 300;
const ROWS: usize = 10_000;
const ABANDONED: usize = 2_000;
const SESSION: &str = "benchmark";

pub(super) fn run(bench: &Bench) {
    let sandboxes = bench.sandboxes();
    let sandbox = &sandboxes[0];
    let version = || sandbox.command(["--version"]);
    if let Some(reference) = &bench.reference {
        let mut theirs = || sandbox.program_with(reference, ["--version"]);
        let costs = compare(ROUNDS, [&mut &version, &mut theirs]);
        bench.ratio_at_most("`--version`, times the reference's", costs, 1.0);
    }
    let time_shell_call = |what: &str, event: &str, line: &str, target: f64| {
        let what = format!("`hook run` {what}");
        for sandbox in &sandboxes {
            write_event(sandbox, event, "Bash", &json!({ "command": line }));
        }
        bench.against_baseline(&what, &sandboxes, ROUNDS, |sandbox, _| hook(sandbox));
        let costs = compare(ROUNDS, [&mut || hook(sandbox), &mut &version]);
        bench.ratio_at_most(&format!("{what}, times `--version`"), costs, target);
    };
    time_shell_call("before a call with no run", "PreToolUse", "git push", 1.5);
    time_shell_call("after a call with no run", "PostToolUse", "git diff", 1.5);

    sandboxes.iter().for_each(|sandbox| start_long_run(bench, sandbox));
    let tests = "cd app && npm test 2>&1 | tail -n 20";
    time_shell_call("passing a call at 10,000 rows", "PreToolUse", tests, 2.0);
    time_shell_call("denying a call at 10,000 rows", "PreToolUse", "git push", 2.0);
    time_shell_call("recording a call at 10,000 rows", "PostToolUse", "git diff", 3.0);
    let right = example_verdicts(sandbox);
    bench.at_least("example calls with the listed verdict", right, 58.0, "`hook run claude`");

    under_v2(bench);
    under_a_guard(bench);
    beside_abandoned_runs(bench);

    let what = "`hook run` on a payload of 50 MB";
    let large = json!({ "file_path": "a", "content": "a".repeat(50 << 20) });
    sandboxes.iter().for_each(|sandbox| write_event(sandbox, "PreToolUse", "Write", &large));
    bench.against_baseline(what, &sandboxes, 21, |sandbox, _| hook(sandbox));
    bench.figure(what, once(hook(sandbox)));
}

/// Times the judging of calls under a v2 contract with parameters and built-in tools.
fn under_v2(bench: &Bench) {
    let sandbox = &bench.sandbox();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/test-first"), "skill");
    sandbox.write("package.json", r#"{"scripts": {"test": "jest"}}"#);
    start(sandbox, "skill", SESSION);
    let edit = json!({ "file_path": "test/a.js", "old_string": "it(", "new_string": "it.skip(" });
    let shell = json!({ "command": "cd app && npm test 2>&1 | tail -n 20" });
    for (what, tool, input) in
        [("passing a command", "Bash", shell), ("denying an edit's text", "Edit", edit)]
    {
        write_event(sandbox, "PreToolUse", tool, &input);
        let costs =
            compare(ROUNDS, [&mut || hook(sandbox), &mut || sandbox.command(["--version"])]);
        bench.ratio_at_most(&format!("`hook run` {what} under v2, times `--version`"), costs, 2.0);
    }
}

/// Times calls in a repository whose `AGENTS.spec.yml` has 50 rules of the usual kinds.
fn under_a_guard(bench: &Bench) {
    let mut contract = json!({
        "schema": "skillspec/v2", "id": "rules", "title": "Rules", "description": "Fifty rules.",
        "requirements": {
            "tests": { "check": "npm test", "before": ["std.commit"] },
            "lint": { "check": "npm run lint" },
            "types": { "check": "npx tsc --noEmit" },
        },
        "routes": [{ "id": "main", "label": "Main", "execution_plan": {
            "phases": [{ "id": "work", "requires": ["tests", "lint", "types"] }],
        } }],
    });
    let mut forbid: Vec<_> =
        ["push_default_branch", "force_push", "skip_hooks", "publish", "secrets"]
            .map(|name| format!("std.{name}"))
            .into();
    for number in 0..42 {
        contract["tools"][format!("rule_{number}")] = match number % 6 {
            0..3 => json!({ "run": [format!("tool{number} reset --all")] }),
            3 | 4 => json!({ "write": [format!("generated{number}/**")], "direct": true }),
            _ => json!({ "write": ["**/*.ts"], "content": [format!(r"\bbanned{number}\(")] }),
        };
        forbid.push(format!("rule_{number}"));
    }
    for (line, name) in forbid.iter().enumerate() {
        let text =
            format!("Never do what {name} stands for, since the maintainers do that themselves.");
        contract["quotes"][name] = json!({ "text": text, "file": "AGENTS.md", "line": line + 1 });
    }
    contract["entry"] = json!({ "mode": "guard", "tool_boundary": { "forbid": forbid } });
    let sandbox = &bench.sandbox();
    sandbox.write("AGENTS.spec.yml", contract.to_string());
    sandbox.shell("git init -q && git add -A && git commit -qm start && skillspec validate AGENTS.spec.yml").ok();

    let shell = |line| json!({ "command": line });
    let edit = json!({ "file_path": "src/a.ts", "old_string": "one(", "new_string": "two(" });
    for (what, event, tool, input) in [
        (
            "passing a command",
            "PreToolUse",
            "Bash",
            shell("cd app && git log --oneline | head -n 20"),
        ),
        ("denying a command", "PreToolUse", "Bash", shell("tool6 reset --all")),
        ("passing an edit", "PreToolUse", "Edit", edit),
        (
            "after a command",
            "PostToolUse",
            "Bash",
            shell("cd app && git log --oneline | head -n 20"),
        ),
    ] {
        write_event(sandbox, event, tool, &input);
        let is_denied = xtask::run(&mut hook(sandbox)).ok().stdout.contains("breaks a rule");
        assert_eq!(is_denied, what.starts_with("denying"));
        let costs =
            compare(ROUNDS, [&mut || hook(sandbox), &mut || sandbox.command(["--version"])]);
        bench.ratio_at_most(
            &format!("`hook run` {what} under a guard of 50 rules, times `--version`"),
            costs,
            2.0,
        );
    }
    write_event(sandbox, "PreToolUse", "Bash", &shell("npm test"));
    bench.figure("`hook run` before a check, which records the files", once(hook(sandbox)));
}

/// Times a call in a project where other sessions have left their runs open.
fn beside_abandoned_runs(bench: &Bench) {
    let [littered, clean] = &[bench.sandbox(), bench.sandbox()];
    for (sandbox, others) in [(littered, ABANDONED), (clean, 0)] {
        sandbox.copy(&xtask::repo().join("fixtures/hooks/ship"), "skill");
        (0..others).for_each(|number| start(sandbox, "skill", &format!("other-{number}")));
        start(sandbox, "skill", SESSION);
        write_event(sandbox, "PreToolUse", "Bash", &json!({ "command": "git push" }));
    }
    bench.figure("a session's first `hook run` beside 2,000 abandoned runs", once(hook(littered)));
    let costs = compare(ROUNDS, [&mut || hook(littered), &mut || hook(clean)]);
    bench.ratio_at_most("its later ones, times those beside none", costs, 1.1);
}

fn start(sandbox: &Sandbox, skill: &str, session: &str) {
    let mut start =
        sandbox.command(["run-loop", skill, "--input", "release 1.4.0", "--guide", "agent"]);
    xtask::run(start.env("CLAUDE_CODE_SESSION_ID", session)).ok();
}

/// Writes the Claude Code event that [`hook`] sends from now on.
fn write_event(sandbox: &Sandbox, event: &str, tool: &str, input: &Value) {
    let response =
        (event == "PostToolUse").then(|| json!({ "stdout": "ok", "interrupted": false }));
    let event = json!({
        "session_id": SESSION, "cwd": sandbox.project(), "hook_event_name": event, "tool_use_id": "call",
        "tool_name": tool, "tool_input": input, "tool_response": response,
    });
    sandbox.write("~/event.json", event.to_string());
}

fn hook(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(["hook", "run", "claude"]);
    command.stdin(File::open(sandbox.path("~/event.json")).expect("open the event"));
    command
}

/// Opens a run of the example contract, and has the hook itself fill its ledger.
fn start_long_run(bench: &Bench, sandbox: &Sandbox) {
    sandbox.copy(&bench.shared.join("example"), "release");
    start(sandbox, "release", SESSION);
    write_event(sandbox, "PostToolUse", "Bash", &json!({ "command": "git log" }));
    for _ in 0..ROWS {
        once(hook(sandbox));
    }
    let rows = sandbox.shell("cat .skillspec/traces/*/execution.jsonl").ok().stdout.lines().count();
    assert!(rows >= ROWS, "the ledger has only {rows} rows");
}

/// The number of the example's calls that get the verdict listed for them.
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
        write_event(sandbox, "PreToolUse", tool, &input);
        let output = xtask::run(&mut hook(sandbox)).ok();
        match output.stdout.as_str() {
            "" => row["expect"] == "allow",
            _ => row["expect"] == output.json()["hookSpecificOutput"]["permissionDecision"],
        }
    };
    sandbox.read("release/calls.jsonl").lines().filter(is_right).count() as f64
}
