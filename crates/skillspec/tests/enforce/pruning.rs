//! Projects with many runs that were never finished.

use std::fs;
use std::time::{Duration, SystemTime};

use xtask::Sandbox;

use crate::session::{START, Session, project};

/// A project with twelve open runs of other sessions.
fn littered() -> Sandbox {
    let sandbox = project();
    let starts =
        format!("for n in $(seq 12); do CLAUDE_CODE_SESSION_ID=old-$n {START} || exit; done");
    Session::new(&sandbox, "claude", "user").user(&starts).ok();
    sandbox
}

/// Lets the session's hook see a list of open runs that has not changed for a while.
fn settle(session: &Session) {
    let list = fs::File::open(session.sandbox.path(".skillspec/open")).unwrap();
    list.set_modified(SystemTime::now() - Duration::from_secs(10)).unwrap();
    session.before("ls");
}

#[test]
fn a_session_does_not_load_other_sessions_runs_again_but_sees_its_own() {
    let sandbox = littered();
    let session = Session::new(&sandbox, "claude", "new");
    let oldest = crate::session::run_dir(&sandbox);
    settle(&session);
    let (ledger, moved) = (oldest.join("execution.jsonl"), oldest.join("moved"));
    fs::rename(&ledger, &moved).unwrap();
    assert_eq!(session.before("git push").decision(), "pass", "the damaged run was not loaded");
    fs::rename(&moved, &ledger).unwrap();
    session.shell(&format!("skillspec run-loop --resume {}", oldest.display())).ok();
    assert_eq!(session.before("git push").decision(), "deny");
    settle(&session);
    assert_eq!(session.before("git push").decision(), "deny");
}

#[test]
fn an_idle_run_of_the_whole_project_holds_again_after_its_next_step() {
    let sandbox = littered();
    let session = Session::new(&sandbox, "claude", "new");
    session.minutes.set(1);
    session.user(START).ok();
    let newest =
        session.user("skillspec trace list --limit 1 --json").json()["runs"][0]["run_id"].clone();
    session.minutes.set(500);
    settle(&session);
    assert_eq!(session.before("git push").decision(), "pass");
    session.user(&format!("skillspec progress block --run {newest} --reason lunch")).ok();
    assert_eq!(session.before("git push").decision(), "deny");
}

#[test]
fn prune_ends_the_idle_runs_and_keeps_their_records() {
    let sandbox = littered();
    let session = Session::new(&sandbox, "claude", "new");
    session.minutes.set(500);
    session.shell(START).ok();
    let open = || fs::read_dir(sandbox.path(".skillspec/open")).unwrap().count();
    assert!(
        session.user("skillspec trace prune --dry-run").ok().stdout.starts_with("Would end 12")
    );
    assert_eq!(open(), 13);
    assert_eq!(
        session.user("skillspec trace prune --json").json()["runs"].as_array().unwrap().len(),
        12
    );
    assert_eq!((open(), session.before("git push").decision()), (1, "deny"));
    assert_eq!(session.user("skillspec trace list").stdout.matches("aborted").count(), 12);
    assert_eq!(session.before("skillspec trace prune --idle-minutes 0").decision(), "ask");
}
