//! Compaction, resuming and stopping.

use serde_json::{Value, json};

use crate::session::{Session, project};

#[test]
fn the_gate_returns_after_compaction_and_resume() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    session.advance();
    for source in ["compact", "resume"] {
        let reply = session.send("SessionStart", json!({ "source": source }));
        assert!(reply.text().contains("Push the change and publish the package."), "{reply:?}");
        assert!(!reply.text().contains("Review the change."));
    }
    let other = Session::new(&sandbox, "claude", "other");
    assert_eq!(other.send("SessionStart", json!({ "source": "compact" })).0, Value::Null);
}

#[test]
fn a_client_that_starts_no_session_gets_the_gate_with_the_next_event() {
    let sandbox = project();
    let session = Session::started(&sandbox, "gemini");
    assert_eq!(session.send("PreCompress", json!({})).0, Value::Null);
    assert!(session.after("ls", 0, "").text().contains("Review the change."));
    assert_eq!(session.after("ls", 0, "").0, Value::Null);
}

#[test]
fn an_early_stop_gets_one_reminder_unless_the_agent_asked_a_question() {
    let sandbox = project();
    let session = Session::started(&sandbox, "codex");
    let stop = |message: &str, again: bool| {
        session
            .send("Stop", json!({ "last_assistant_message": message, "stop_hook_active": again }))
    };
    assert_eq!(stop("Which remote do you want?", false).0, Value::Null);
    assert_eq!(stop("Done.", true).0, Value::Null);
    let reminder = stop("Done.", false);
    assert_eq!(reminder.decision(), "block");
    assert!(reminder.text().contains("phase `verify` (still open: diff_read)"));
    assert_eq!(stop("Done.", false).0, Value::Null);

    session.advance();
    session.before("npm publish");
    assert_eq!(stop("I cannot go on alone.", false).0, Value::Null);
    session.send("UserPromptSubmit", json!({ "prompt": "pause it" }));
    session.shell("skillspec progress block --reason later").ok();
    assert_eq!(stop("Paused.", false).0, Value::Null);
}
