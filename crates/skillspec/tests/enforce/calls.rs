//! The hook's answer before a tool call.

use serde_json::{Value, json};

use crate::session::{Session, project, rows, run_dir};

#[test]
fn a_call_is_denied_only_in_the_phase_that_forbids_it() {
    for client in ["claude", "codex", "gemini"] {
        let sandbox = project();
        let session = Session::new(&sandbox, client, "first");
        assert_eq!(session.before("git push").0, Value::Null);
        assert!(session.shell(crate::session::START).ok().stdout.contains("[enforced]"));
        assert_eq!(session.before("git push").decision(), "deny");
        session.advance();
        session.pretend("git push", 0);
        assert_eq!(session.before("touch src/a").decision(), "deny");
        session.shell("skillspec progress done && skillspec progress finish").ok();
        assert_eq!(session.before("touch src/a; cat .env").0, Value::Null);
        assert_eq!(session.report()["status"], "pass", "{client}");
    }
}

#[test]
fn a_denial_gives_the_rule_the_reason_and_the_next_step() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    let id = run_dir(&sandbox).file_name().unwrap().to_str().unwrap().to_owned();
    let denial = |line| session.before(line).text().replace(&id, "RUN");
    insta::assert_snapshot!(denial("git -C app push"), @"skillspec denied this call: phase `verify` does not allow `git -C app push`. It becomes possible in phase `publish`. Do not look for another way to do it; go on with the current gate (still open: diff_read), which `skillspec run-loop --resume` prints. The user can end the run with the prompt `skillspec stop`, or from a terminal: `skillspec progress abort --run RUN --reason stop`");
    let secret = "rule `keep_secrets` does not allow reading .env. Reason: What the agent reads";
    assert!(denial("cat .env").contains(secret));
}

#[test]
#[ignore = "needs the data set"]
fn the_example_calls_get_their_verdicts() {
    let shared = xtask::data_set();
    let sandbox = project();
    sandbox.copy(&shared.join("example"), "release");
    let session = Session::new(&sandbox, "claude", "first");
    session.shell("skillspec run-loop release --input 'release 1.4.0' --guide agent").ok();
    let calls = sandbox.read("release/calls.jsonl");
    for row in calls.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let input = row["input"].as_str().unwrap();
        let reply = match row["tool"].as_str().unwrap() {
            "run" => session.before(input),
            "read" => session.before_tool("Read", json!({ "file_path": sandbox.path(input) })),
            "write" => session
                .before_tool("Write", json!({ "file_path": sandbox.path(input), "content": "" })),
            "fetch" => {
                session.before_tool("WebFetch", json!({ "url": input, "prompt": "read it" }))
            }
            _ => session.before_tool(input, json!({})),
        };
        match row["expect"].as_str().unwrap() {
            "allow" => assert_eq!(reply.0, Value::Null, "{row}"),
            verdict => assert_eq!(reply.decision(), verdict, "{row}"),
        }
    }
    assert_eq!(calls.lines().count(), 58);
}

#[test]
fn what_follows_a_step_is_judged_by_the_phase_that_it_runs_in() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    let verdicts = [
        ("skillspec progress done && echo a > src/a", "deny"),
        ("skillspec progress jump back; touch src/a", "deny"),
        ("skillspec progress done && git push", "deny"),
        ("echo a > src/a && skillspec progress done | tail -n 5", "pass"),
    ];
    for (line, verdict) in verdicts {
        assert_eq!(session.before(line).decision(), verdict, "{line}");
    }
}

#[test]
fn links_wildcards_and_patches_are_followed_to_their_files() {
    let sandbox = project();
    sandbox.write(".env", "KEY=1").write("docs/a.md", "");
    std::os::unix::fs::symlink("../.env", sandbox.path("docs/settings")).unwrap();
    let session = Session::started(&sandbox, "codex");
    assert_eq!(session.before("cat docs/settings").decision(), "deny");
    assert_eq!(session.before("cat docs/*").decision(), "deny");
    assert_eq!(session.before("cat docs/*.md").decision(), "pass");
    session.advance();
    let patch = |file: &str| {
        let patch = format!(
            "*** Begin Patch\n*** Add File: notes\n+a\n*** Update File: {file}\n*** End Patch"
        );
        session.before_tool("apply_patch", json!({ "command": patch }))
    };
    assert_eq!((patch("src/a.js").decision(), patch("docs/a.md").decision()), ("deny", "pass"));
}

#[test]
fn the_agent_cannot_edit_what_enforcement_rests_on() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    let ledger = run_dir(&sandbox).join("execution.jsonl");
    let files = [
        "ship/skill.spec.yml",
        ".claude/settings.local.json",
        "~/.codex/config.toml",
        "~/.skillspec/heads/a",
    ];
    for file in files.map(|file| sandbox.path(file)).into_iter().chain([ledger.clone()]) {
        let reply = session.before_tool("Edit", json!({ "file_path": file }));
        assert_eq!(reply.decision(), "deny", "{}", file.display());
    }
    let lines = [
        "rm -rf .skillspec",
        "rm .skillspec/open/*",
        "mv .claude old",
        "git clean -fdx",
        "sed -i /forbid/d ship/*.yml",
        "echo {} > ~/.claude/settings.json",
        "cd .skillspec/traces/run-* && : > execution.jsonl",
    ];
    for line in lines {
        assert_eq!(session.before(line).decision(), "deny", "{line}");
    }
    for line in [
        &format!("cat {} ship/skill.spec.yml", ledger.display()),
        "echo a > ship/notes.md",
        "mkdir -p .claude/skills",
    ] {
        assert_eq!(session.before(line).decision(), "pass", "{line}");
    }
}

#[test]
fn where_a_client_cannot_ask_the_user_approves_one_call() {
    let sandbox = project();
    let session = Session::started(&sandbox, "codex");
    session.advance();
    let reply = session.before("npm publish");
    assert_eq!(reply.decision(), "deny");
    let approve =
        reply.text().split('`').find(|part| part.starts_with("skillspec hook approve")).unwrap();

    assert_eq!(session.before(approve).decision(), "deny");
    session.unannounced(approve).exits(1);
    assert_eq!(session.before("npm publish").decision(), "deny");

    assert!(session.user(approve).ok().stdout.contains("publish"));
    assert_eq!(session.before("npm publish --tag next").decision(), "deny");
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "npm publish" }, "tool_use_id": "a" });
    for handler in ["project", "user"] {
        assert_eq!(session.send("PreToolUse", call.clone()).decision(), "pass", "{handler}");
    }
    assert_eq!(session.before("npm publish").decision(), "deny");
    session.user("skillspec hook approve 00000000").exits(1);
}

#[test]
fn observe_mode_records_and_blocks_nothing() {
    let sandbox = project();
    let mut session = Session::new(&sandbox, "claude", "first");
    session.mode = "observe";
    assert!(session.shell(crate::session::START).ok().stdout.contains("[observed, not blocked]"));
    assert_eq!(session.before("cat .env").0, Value::Null);
    assert_eq!(session.send_bytes("{").0, Value::Null);
    assert_eq!(session.send("Stop", json!({})).0, Value::Null);
    assert_eq!(session.report()["status"], "unproven");

    session.pretend("git push", 0);
    let flagged: Vec<Value> =
        rows(&sandbox, "call_flagged").iter().map(|row| row["id"].clone()).collect();
    assert_eq!(flagged, ["secrets", "push"]);
    assert_eq!(session.report()["status"], "fail");
}
