//! Which sessions a run's limits apply to, and for how long.

use serde_json::json;

use crate::session::{START, Session, project};

#[test]
fn a_run_holds_for_its_session_and_for_those_that_resume_it() {
    for client in ["claude", "gemini"] {
        let sandbox = project();
        let first = Session::started(&sandbox, client);
        let subagent = json!({ "agent_id": "a1", "tool_name": "Bash", "tool_input": { "command": "git push" } });
        assert_eq!(first.send("PreToolUse", subagent).decision(), "deny");
        assert_eq!(Session::new(&sandbox, client, "other").before("git push").decision(), "pass");

        let second = Session::new(&sandbox, "codex", "second");
        assert_eq!(second.before("git push").decision(), "pass");
        second.shell("skillspec run-loop --resume").exits(2);
        assert!(
            second
                .shell("skillspec run-loop --resume .skillspec/traces/run-*")
                .ok()
                .stdout
                .contains("[enforced]")
        );
        assert_eq!(
            [&first, &second].map(|session| session.before("git push").decision() == "deny"),
            [true, true]
        );
    }
}

#[test]
fn a_run_started_in_a_terminal_holds_for_its_whole_project() {
    let (sandbox, elsewhere) = (project(), project());
    let session = Session::new(&sandbox, "claude", "first");
    session.user(START).ok();
    assert_eq!(session.before("git push").decision(), "deny");
    assert_eq!(Session::new(&sandbox, "cursor", "second").before("git push").decision(), "deny");
    assert_eq!(Session::new(&elsewhere, "claude", "first").before("git push").decision(), "pass");
}

#[test]
fn leaving_the_project_lifts_nothing() {
    let sandbox = project();
    let session = Session::started(&sandbox, "codex");
    let call = json!({
        "session_id": session.id, "cwd": sandbox.temp(), "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": { "command": "cat ../home/project/.env" },
    });
    let mut handler = sandbox.command(["hook", "run", "codex"]);
    let output = xtask::run_with_input(handler.current_dir(sandbox.temp()), call.to_string());
    assert!(output.stdout.contains("reading .env"), "{output}");
}

#[test]
fn the_agent_has_no_way_out_and_the_user_has_one() {
    let sandbox = project();
    let spec = "schema: skillspec/v1\nid: free\ntitle: Free\ndescription: Anything.\nroutes: [{ id: any, label: Any }]\n";
    sandbox.write("free/skill.spec.yml", spec);
    let session = Session::started(&sandbox, "claude");
    for line in [
        "skillspec progress abort --reason x",
        "sh -c 'skillspec hook remove'",
        "skillspec hook install --mode observe",
    ] {
        assert_eq!(session.before(line).decision(), "ask", "{line}");
    }
    session.shell("SKILLSPEC_NOW_MS=1 skillspec progress block --reason waiting").ok();
    session.shell("skillspec progress finish --held").exits(1);
    session.minutes.set(1);
    session.shell("skillspec run-loop free --input x --guide agent").ok();
    let denial = session.before("git push");
    assert_eq!(denial.decision(), "deny");

    let way_out = denial.text().rsplit('`').nth(1).unwrap();
    session.user(way_out).ok();
    assert_eq!(session.before("git push").decision(), "pass");
}

#[test]
fn a_run_left_alone_stops_holding_until_it_is_resumed() {
    let sandbox = project();
    let session = Session::started(&sandbox, "claude");
    for minutes in [100, 200, 300] {
        session.minutes.set(minutes);
        session.pretend("ls", 0);
    }
    assert_eq!(session.before("git push").decision(), "deny");
    session.minutes.set(421);
    assert_eq!(session.before("git push").decision(), "pass");
    assert!(
        session
            .send("SessionStart", json!({ "source": "resume" }))
            .text()
            .contains("no longer enforced")
    );
    session.shell("skillspec run-loop --resume").ok();
    assert_eq!(session.before("git push").decision(), "deny");
}
