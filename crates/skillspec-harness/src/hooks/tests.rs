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
