use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::Harness;

fn event(client: Harness, payload: &Value) -> Event {
    Event::parse(client, payload.to_string().as_bytes())
}

fn call(client: Harness, tool: &str, input: &Value) -> ToolCall {
    match event(
        client,
        &json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }),
    )
    .kind
    {
        EventKind::BeforeCall(call) => call,
        other => panic!("{other:?}"),
    }
}

#[test]
fn tools_become_neutral_actions() {
    use Action::*;
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+*** Add File: text\n*** Delete File: c\n*** End Patch";
    let writes = ["a", "b", "c"].map(|path| Write(path.into()));
    assert_eq!(call(Harness::Codex, "apply_patch", &json!({ "command": patch })).actions, writes);
    assert_eq!(call(Harness::Copilot, "Edit", &json!(patch)).actions, writes);
    assert_eq!(
        call(Harness::Copilot, "view", &json!(r#"{"path":"a"}"#)).actions,
        [Read("a".into())]
    );
    assert_eq!(
        call(Harness::Codex, "shell", &json!({ "command": ["sh", "it's"] })).actions,
        [Shell(r"'sh' 'it'\''s'".into())]
    );
    assert_eq!(
        call(Harness::Claude, "Grep", &json!({ "glob": "**/*.pem" })).actions[1],
        Read("./*.pem".into())
    );
    assert_eq!(
        call(Harness::Claude, "WebSearch", &json!({ "query": "a" })).actions,
        [Fetch(String::new())]
    );
    let prompt = json!({ "prompt": "Summarise (https://a.example/x)." });
    assert_eq!(
        call(Harness::Gemini, "web_fetch", &prompt).actions,
        [Fetch("https://a.example/x".into())]
    );
    assert_eq!(call(Harness::Cursor, "MCP:github:merge", &json!({})).name, "mcp__github__merge");
}

/// The actions of a call, in a short form such as `read a; run b`.
fn effects(client: Harness, tool: &str, input: &Value) -> String {
    let short = |action| match action {
        Action::Shell(line) => format!("run {line}"),
        Action::Read(path) => format!("read {path}"),
        Action::Write(path) => format!("write {path}"),
        Action::Fetch(url) => format!("fetch {url}"),
        Action::Skill(name) => format!("skill {name}"),
    };
    call(client, tool, input).actions.into_iter().map(short).collect::<Vec<_>>().join("; ")
}

#[test]
#[cfg(unix)]
fn each_clients_own_tools_are_understood() {
    use Harness::*;
    #[rustfmt::skip]
    let cases = [
        (Claude, "PowerShell", json!({ "command": "gc 'a'" }), r"run pwsh -Command 'gc '\''a'\'''"),
        (Codex, "exec_command", json!({ "cmd": "dir", "shell": r"C:\Windows\CMD.EXE" }), "run cmd /c 'dir'"),
        (Claude, "Grep", json!({ "pattern": "a" }), "read ."),
        (Claude, "Grep", json!({ "pattern": "-a", "path": "d", "glob": "*.{b,c}", "output_mode": "content" }),
            "read d; read d/*.c; read d/*.b; run rg --hidden -s -g '*.{b,c}' -e '-a' -- 'd'"),
        (Gemini, "grep_search", json!({ "pattern": "a" }), "read .; run rg --hidden -i -e 'a' -- '.'"),
        (Gemini, "grep_search", json!({ "pattern": "a", "names_only": true }), "read ."),
        (Copilot, "Grep", json!({ "pattern": "a", "paths": ["b", "c"] }), "read b; read c"),
        (Copilot, "Glob", json!({ "pattern": "a", "paths": "b" }), "read b"),
        (Copilot, "grep_search", json!({ "query": "a", "includePattern": "/b" }),
            "read .; read /b; run rg --hidden -i -g '/b' -e 'a' -- '.'"),
        (Copilot, "multi_replace_string_in_file", json!({ "replacements": [{ "filePath": "a" }, { "filePath": "b" }] }),
            "write a; write b"),
        (Copilot, "insert_edit_into_file", json!({ "filePath": "a" }), "write a"),
        (Copilot, "edit_notebook_file", json!({ "filePath": "a" }), "write a"),
        (Copilot, "create_directory", json!({ "dirPath": "a" }), "write a"),
        (Copilot, "fetch_webpage", json!({ "urls": ["a", "b"] }), "fetch a; fetch b"),
        (Copilot, "send_to_terminal", json!({ "id": "1", "command": "ls" }), "run ls"),
        (OpenCode, "apply_patch", json!({ "patchText": "*** Begin Patch\n*** Add File: a\n*** End Patch" }), "write a"),
    ];
    for (client, tool, input, expected) in cases {
        assert_eq!(effects(client, tool, &input), expected, "{tool}");
    }
    for tool in ["update_topic", "invoke_agent", "sql", "read_bash", "ListAgents", "SendMessage"] {
        assert!(call(Copilot, tool, &json!({})).housekeeping, "{tool}");
    }
}

#[test]
fn an_mcp_tools_effect_follows_from_its_name_and_arguments() {
    #[rustfmt::skip]
    let cases = [
        ("mcp__fs__edit_file", json!({ "path": "a" }), "write a"),
        ("mcp__fs__edit_file", json!({ "path": "a", "dryRun": true }), ""),
        ("mcp__fs__move_file", json!({ "source": "a", "destination": "b" }), "write a; write b"),
        ("mcp__fs__copy", json!({ "src": "a", "dest": "b" }), "read a; write b"),
        ("mcp__fs__read_multiple_files", json!({ "paths": ["a", "b"] }), "read a; read b"),
        ("mcp__ide__replaceSymbolBody", json!({ "relative_path": "a" }), "write a"),
        ("mcp__ide__get_edit_history", json!({ "path": "a" }), "read a"),
        ("mcp_fs_write_file", json!({ "path": "a" }), "write a"),
        ("MCP:write_file", json!({ "path": "a" }), "write a"),
        ("mcp__desktop__start_process", json!({ "command": "git", "args": ["push"] }), "run git 'push'"),
        ("mcp__desktop__start_process", json!({ "command": "dir", "shell": "powershell.exe" }), "run pwsh -Command 'dir'"),
        ("mcp__web__fetch", json!({ "url": "https://a.example" }), "fetch https://a.example"),
        ("mcp__redis__run_command", json!({ "command": "GET (" }), ""),
        ("mcp__github__create_or_update_file", json!({ "repo": "r", "path": "a" }), ""),
        ("mcp__tracker__move_issue", json!({ "from": "src", "to": "done" }), ""),
    ];
    for (tool, input, expected) in cases {
        assert_eq!(effects(Harness::Claude, tool, &input), expected, "{tool}");
    }
}

#[test]
fn copilots_settings_tell_where_a_servers_name_ends() {
    let home = tempfile::tempdir().unwrap();
    xtask::write(&home.path().join(".copilot/mcp-config.json"), r#"{"mcpServers":{"docs":{}}}"#);
    let machine = crate::Machine { home: Some(home.path().to_owned()), ..Default::default() };
    for (tool, expected) in [
        ("github-merge", "mcp__github__merge"),
        ("github-mcp-server-get_issue", "mcp__github-mcp-server__get_issue"),
        ("docs-find-page", "mcp__docs__find-page"),
        ("read_bash", "read_bash"),
    ] {
        let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": tool }).to_string();
        let event = Event::parse_on(&machine, Harness::Copilot, payload.as_bytes());
        assert!(
            matches!(event.kind, EventKind::BeforeCall(call) if call.name == expected),
            "{tool}"
        );
    }
}

#[test]
fn copilots_status_is_the_last_note_of_the_result() {
    let exit = |text: &str| {
        let payload = json!({
            "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": { "command": "x" },
            "tool_result": { "text_result_for_llm": text },
        });
        let EventKind::AfterCall(_, outcome) = event(Harness::Copilot, &payload).kind else {
            panic!()
        };
        outcome.exit()
    };
    assert_eq!(
        exit("<shellId: 0 completed with exit code 0>\n<shellId: 1 completed with exit code 3>"),
        Some(3)
    );
    assert_eq!(
        exit("done with exit code 0>\n<command started in background with shellId: s>"),
        None
    );
}

#[test]
fn notifications_and_reminders_are_not_the_users_prompts() {
    let from_user = |text: &str| {
        let prompt = event(
            Harness::Copilot,
            &json!({ "hook_event_name": "UserPromptSubmit", "prompt": text }),
        );
        assert!(prompt.takes_context());
        matches!(prompt.kind, EventKind::Prompt { from_user: true, .. })
    };
    let stop = event(Harness::Copilot, &json!({ "hook_event_name": "Stop" }));
    let reminder: Value =
        serde_json::from_str(&stop.render(&Answer::Continue("go on".into())).unwrap()).unwrap();
    assert!(from_user("go on") && !from_user("<system_notification>done"));
    assert!(!from_user(reminder["reason"].as_str().unwrap()));
}

#[test]
fn geminis_check_before_each_request_is_a_compaction_only_after_a_drop() {
    let folder = tempfile::tempdir().unwrap();
    let compacted = |sizes: &[(&str, u32)]| {
        let file = folder.path().join("chat.jsonl");
        let row = |(id, size): &(&str, u32)| {
            format!("{}\n", json!({ "id": id, "tokens": { "input": size } }))
        };
        std::fs::write(&file, sizes.iter().map(row).collect::<String>()).unwrap();
        let payload =
            json!({ "hook_event_name": "PreCompress", "trigger": "auto", "transcript_path": file });
        event(Harness::Gemini, &payload).kind == EventKind::Compact
    };
    assert!(!compacted(&[]) && !compacted(&[("a", 900), ("b", 880)]));
    assert!(compacted(&[("a", 900), ("b", 300), ("b", 300)]));
    assert!(!compacted(&[("a", 900), ("b", 300), ("c", 310)]));
}

#[test]
fn a_path_with_spaces_is_called_in_powershell() {
    let handler = Handler { program: "C:/a b/skillspec.exe".into(), observe: false, route: false };
    let command = handler.powershell_command(Harness::Gemini);
    assert_eq!(command, "& 'C:/a b/skillspec.exe' hook run gemini");
    assert_eq!(Handler::of(&json!({ "command": command })), Some(handler));
}

#[test]
fn a_cut_off_payload_keeps_its_session_and_never_blocks_a_prompt() {
    let cut = Event::parse(
        Harness::Claude,
        br#"{"session_id":"s","hook_event_name":"PreToolUse","tool_input":{"comm"#,
    );
    assert!(matches!(cut.kind, EventKind::Unreadable(_)));
    assert_eq!(cut.session.as_deref(), Some("s"));
    let prompt =
        Event::parse(Harness::Claude, br#"{"hook_event_name":"UserPromptSubmit","prompt":"a"#);
    assert_eq!(prompt.render(&Answer::Deny("no".into())), None);
}

#[test]
fn each_client_gets_its_own_denial() {
    let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": "x" });
    let asked = |client| event(client, &payload).render(&Answer::Ask("why".into())).unwrap();
    let nested = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"why"}}"#;
    assert_eq!(asked(Harness::Codex).trim_end(), nested);
    assert_eq!(asked(Harness::Claude).trim_end(), nested.replace("deny", "ask"));
    assert_eq!(asked(Harness::Gemini), "{\"decision\":\"deny\",\"reason\":\"why\"}\n");
    assert!(asked(Harness::Cursor).starts_with(r#"{"permission":"deny""#));
    assert_eq!(event(Harness::Cursor, &payload).render(&Answer::Nothing).unwrap(), "{}\n");
    assert!(asked(Harness::Copilot).starts_with(r#"{"permissionDecision":"ask""#));
    assert_eq!(event(Harness::Claude, &json!({ "cursor_version": "3" })).client, Harness::Cursor);
}

#[test]
#[ignore = "needs the data set"]
fn recorded_results_give_the_true_exit_status_or_none() {
    let shared = xtask::data_set();
    let exit = |client, name: &str| {
        let payload =
            std::fs::read(shared.join("harness/payloads").join(name).with_extension("json"))
                .unwrap();
        let EventKind::AfterCall(_, outcome) = Event::parse(client, &payload).kind else {
            panic!("{name}")
        };
        outcome.exit()
    };
    let claude = [
        ("PostToolUse-Bash", Some(0)),
        ("PostToolUseFailure-Bash", Some(3)),
        ("PostToolUse-Bash-exit1-no-match", Some(1)),
        ("PostToolUse-Bash-background", None),
        ("PostToolUse-Bash-timed-out", None),
        ("PostToolUseFailure-Read", None),
    ];
    for (name, expected) in claude {
        assert_eq!(exit(Harness::Claude, &format!("claude-code/{name}")), expected, "{name}");
    }
    assert_eq!(exit(Harness::Gemini, "gemini-cli/AfterTool-run_shell_command"), Some(3));
    assert_eq!(exit(Harness::Codex, "codex/PostToolUse-Bash-exit3"), None);
    let payload = json!({
        "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": { "command": "x" },
        "tool_use_id": "exec-86c0583a-1838-41da-b9f3-e6ae91b79008",
        "transcript_path": shared.join("harness/payloads/codex/transcript.jsonl"),
    });
    assert!(
        matches!(event(Harness::Codex, &payload).kind, EventKind::AfterCall(_, outcome) if outcome.exit() == Some(3))
    );
}

#[test]
fn a_question_to_the_user_counts_as_waiting() {
    let waiting = |message: &str| {
        let stop = event(
            Harness::Claude,
            &json!({ "hook_event_name": "Stop", "last_assistant_message": message }),
        );
        stop.kind == EventKind::Stop { continued: false, waiting: true }
    };
    assert!(
        waiting("**Which version?**\n\n1. 1.4.0\n2. 2.0.0")
            && waiting("続けますか？")
            && waiting("Let me know the name.")
    );
    assert!(!waiting("Done. See https://example.com/?q=1"));
}

#[test]
fn a_stored_receipt_restores_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, receipts) = (folder.path().join("settings.json"), folder.path().join("receipts"));
    let support = Support::of(Harness::Claude).unwrap();
    let handler = Handler { program: "/a b/skillspec".into(), observe: true, route: true };
    install(support, &file, &handler, Some(&receipts)).unwrap().apply().unwrap();
    let settings = crate::settings::read(&file).unwrap();
    assert_eq!(Handler::of(&settings["hooks"]["Stop"][0]["hooks"][0]), Some(handler));

    let receipt = std::fs::read_dir(&receipts).unwrap().next().unwrap().unwrap().path();
    std::fs::copy(xtask::repo().join(Path::new("fixtures/stored/hook-receipt/v1.json")), receipt)
        .unwrap();
    std::fs::write(&file, "installed").unwrap();
    assert_eq!(remove(support, &file, Some(&receipts)).unwrap().after.unwrap(), b"{}\n");
}

proptest! {
    #![proptest_config(xtask::seeded!(300))]

    #[test]
    fn any_damage_to_a_payload_gives_an_event(cut in 0usize..120, byte: u8, at in 0usize..120) {
        let mut payload = br#"{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git push \u00e9"}}"#.to_vec();
        let whole = payload.len();
        payload.truncate(cut);
        prop_assert!(cut >= whole || matches!(Event::parse(Harness::Claude, &payload).kind, EventKind::Unreadable(_)));
        payload.insert(at.min(payload.len()), byte);
        Event::parse(Harness::Codex, &payload);
    }
}
