//! A bad payload or a damaged run makes the hook deny calls, but only while a run is open.

use std::fs;

use serde_json::{Value, json};

use crate::session::{START, Session, project, run_dir};

#[test]
#[ignore = "needs the data set"]
fn every_recorded_payload_is_handled() {
    let shared = xtask::data_set();
    let (idle, busy) = (project(), project());
    Session::new(&busy, "claude", "user").user(START).ok();
    let mut handled = 0;
    for (client, folder) in
        [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini-cli")]
    {
        let files = fs::read_dir(shared.join("harness/payloads").join(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        for file in files.filter(|file| file.extension().unwrap() == "json") {
            let (name, payload) =
                (file.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&file).unwrap());
            let send = |sandbox: &xtask::Sandbox| {
                Session::new(sandbox, client, "")
                    .send_bytes(payload.replace("/home/user", sandbox.home().to_str().unwrap()))
            };
            assert_eq!(send(&idle).0, Value::Null, "{name}");
            let reply = send(&busy);
            match name {
                "SessionStart-compact" | "SessionStart-resume" => {
                    assert!(reply.text().contains("Review the change."))
                }
                "Stop" | "AfterAgent" => {
                    assert!(reply.0.is_null() || reply.text().contains("phase `verify`"))
                }
                _ => assert_eq!(reply.0, Value::Null, "{name}"),
            }
            handled += 1;
        }
    }
    assert_eq!(handled, 61);
    assert!(!idle.path(".skillspec/traces").exists());
}

#[test]
fn a_bad_payload_denies_only_during_a_run() {
    let sandbox = project();
    let session = Session::new(&sandbox, "claude", "first");
    let cut = br#"{"session_id":"first","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"comm"#;
    let no_command = br#"{"session_id":"first","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{}}"#;
    let deep = "[".repeat(100_000);
    let payloads: [&[u8]; 6] = [b"", cut, no_command, b"null", b"\xff\xfe\0", deep.as_bytes()];
    for payload in payloads {
        assert_eq!(session.send_bytes(payload).0, Value::Null);
    }
    session.shell(START).ok();
    for payload in payloads {
        let reply = session.send_bytes(payload);
        assert_eq!(reply.decision(), "deny");
        assert!(reply.text().contains("skillspec progress abort"));
    }
    assert_eq!(
        session
            .send_bytes(r#"{"session_id":"first","hook_event_name":"UserPromptSubmit","prompt":"a"#)
            .0,
        Value::Null
    );
    assert_eq!(
        Session::new(&sandbox, "claude", "other").send_bytes(r#"{"session_id":"other","tool"#).0,
        Value::Null
    );
}

#[test]
fn a_payload_of_50_mb_is_judged() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    let filler = "a".repeat(50 << 20);
    let head = r#"{"session_id":"first","hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"content":""#;
    let reply =
        session.send_bytes([head, &filler, r#"","file_path":"ship/skill.spec.yml"}}"#].concat());
    assert!(reply.text().contains("the contract in force"));
    assert_eq!(session.before(&filler[..1 << 20]).decision(), "ask");
}

#[test]
fn a_run_that_cannot_be_read_denies_until_the_user_ends_it() {
    let damages = [
        "echo x > \"$RUN/execution.jsonl\"",
        "sed -i.old 1s/verify/vanish/ \"$RUN/execution.jsonl\"",
        ": > \"$RUN/execution.jsonl\"",
        "rm -r \"$RUN\"",
    ];
    for damage in damages {
        let sandbox = project();
        let session = Session::started(&sandbox, "claude");
        session.user(&format!("RUN={}; {damage}", run_dir(&sandbox).display())).ok();
        let denial = session.before("ls");
        assert_eq!(denial.decision(), "deny", "{damage}");
        assert_eq!(session.before_tool("AskUserQuestion", json!({})).decision(), "pass");
        assert_eq!(session.send("UserPromptSubmit", json!({ "prompt": "go on" })).0, Value::Null);

        let way_out = denial.text().rsplit('`').nth(1).unwrap();
        assert_eq!(session.before(way_out).decision(), "ask");
        session.user(way_out).ok();
        assert_eq!(session.before("git push").decision(), "pass", "{damage}");
    }
}

#[test]
fn a_home_that_cannot_be_written_still_enforces() {
    let sandbox = project();
    sandbox.write("~/.skillspec", "a file where the folder should be");
    let session = Session::started(&sandbox, "claude");
    assert_eq!(session.before("git push").decision(), "deny");
}

#[test]
fn an_option_from_another_version_blocks_nothing() {
    let output = project().run(["hook", "run", "claude", "--from-the-future"]).ok();
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("", ""));
}
