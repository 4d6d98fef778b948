//! What the hook records after a call.

use serde_json::{Value, json};

use crate::session::{START, Session, grade, ledger, project, rows, run_dir};

#[test]
fn only_a_call_that_worked_meets_a_requirement() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    session.pretend("git diff nothing", 128);
    session.pretend("echo git diff", 0);
    session.before("git diff");
    session.shell("skillspec progress done").exits(1);
    session.shell("skillspec progress done --proof diff_read=trust-me").exits(1);
    session.advance();
    let exits: Vec<Value> =
        rows(&sandbox, "call_observed").iter().map(|row| row["call"]["exit"].clone()).collect();
    assert_eq!(exits, [128, 0]);
    assert_eq!(grade(&session.report(), "diff_read"), "observed");
}

#[test]
fn an_exit_status_is_true_or_unknown() {
    let sandbox = project();
    let session = Session::started(&sandbox, "codex");
    let row = json!({ "payload": { "item": { "type": "CommandExecution", "id": "exec-1", "exit_code": 3 } } });
    sandbox.write("~/rollout.jsonl", format!("{row}\n"));
    for id in ["exec-1", "exec-2"] {
        let call = json!({
            "tool_name": "Bash", "tool_input": { "command": "git diff" }, "tool_response": "",
            "tool_use_id": id, "transcript_path": sandbox.path("~/rollout.jsonl"),
        });
        session.send("PostToolUse", call);
    }
    let exits: Vec<Value> =
        rows(&sandbox, "call_observed").iter().map(|row| row["call"]["exit"].clone()).collect();
    assert_eq!(exits, [json!(3), json!("unknown")]);
}

#[test]
fn no_command_text_or_output_is_stored() {
    let sandbox = project();
    let session = Session::started(&sandbox, "codex");
    for line in ["git push --repo hunter2", "$X hunter2", "git diff hunter2"] {
        session.before(line);
    }
    session.after("git diff hunter2", 0, "+password = hunter2");
    assert_eq!(
        (rows(&sandbox, "call_denied").len(), rows(&sandbox, "call_observed").len()),
        (2, 1)
    );
    let files = walkdir::WalkDir::new(sandbox.home()).into_iter().map(Result::unwrap);
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let text = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
        assert!(!text.contains("hunter2"), "{}", file.path().display());
    }
}

#[test]
fn a_forbid_is_observed_only_if_the_hook_watched_the_whole_run() {
    let graded = |lapse: &dyn Fn(&Session)| {
        let sandbox = project();
        let session = Session::new(&sandbox, "claude", "first");
        lapse(&session);
        session.advance();
        session.shell("skillspec progress done && skillspec progress finish --held").ok();
        grade(&session.report(), "push").clone()
    };
    assert_eq!(graded(&|session| drop(session.shell(START))), "observed");
    assert_eq!(
        graded(&|session| assert!(session.unannounced(START).stdout.contains("[advisory]"))),
        "claimed"
    );
    let interruptions = [
        "skillspec hook install --harness claude && skillspec hook remove",
        "rm .skillspec/open/*",
    ];
    for interruption in interruptions {
        let interrupted = |session: &Session| {
            session.shell(START).ok();
            session.before("sh tidy.sh");
            session.user(interruption).ok();
            session.after("sh tidy.sh", 0, "");
            session
                .shell(&format!(
                    "skillspec run-loop --resume {}",
                    run_dir(session.sandbox).display()
                ))
                .ok();
        };
        assert_eq!(graded(&interrupted), "claimed", "{interruption}");
    }
}

#[test]
fn the_line_that_starts_a_run_is_judged_once_it_has_run() {
    for (line, status) in
        [(format!("cat .env; {START}"), "unproven"), (format!("{START}; cat .env"), "fail")]
    {
        let sandbox = project();
        let session = Session::new(&sandbox, "claude", "first");
        session.shell(&line);
        assert_eq!(session.report()["status"], status, "{line}");
    }
}

#[test]
fn a_ledger_put_back_to_an_earlier_state_shows() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    xtask::copy_tree(&run_dir(&sandbox), &sandbox.path("~/earlier"));
    session.before("git push");
    sandbox.copy(&sandbox.path("~/earlier"), run_dir(&sandbox).to_str().unwrap());
    assert!(!ledger(&sandbox).contains("call_denied"));

    assert!(session.before("ls").text().contains("was once in the ledger"));
    assert_eq!(session.report()["status"], "fail");
}

#[test]
fn parallel_calls_lose_no_row() {
    let sandbox = project();
    let first = Session::started(&sandbox, "claude");
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                assert_eq!(
                    Session::new(&sandbox, "claude", "first").before("git push").decision(),
                    "deny"
                )
            });
        }
    });
    assert_eq!(rows(&sandbox, "call_denied").len(), 8);
    assert_eq!(first.report()["status"], "unproven");
}
