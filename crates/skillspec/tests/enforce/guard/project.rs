//! The project's guard, from a session's first event to its end.

use serde_json::{Value, json};

use super::{FIX, TEST, project};
use crate::session::{Session, rows};

#[test]
fn a_denial_quotes_the_author_from_the_first_event_of_every_session() {
    let sandbox = project();
    for (client, id) in [("claude", "a"), ("codex", "b"), ("gemini", "c")] {
        let reply = Session::new(&sandbox, client, id).before("cd src && git push");
        assert_eq!(reply.decision(), "deny");
        assert_eq!(
            reply.text(),
            "skillspec denied this call: `git push` breaks a rule in RULES.md:3: “Never push; the maintainers do that.” \
             Instead: leave the commit for them. Do not look for another way to do it; go on without it, and tell the \
             user if it is needed. The user can lift these rules with the prompt `skillspec stop`."
        );
    }
    assert_eq!(sandbox.shell("git status --short").stdout, "");
    assert!(
        sandbox
            .run(["hook", "status"])
            .stdout
            .contains("the guard of AGENTS.spec.yml is open in 3 sessions")
    );
}

#[test]
fn a_question_costs_nothing_even_if_the_user_edits_and_the_tests_fail() {
    let sandbox = project();
    let session = Session::new(&sandbox, "claude", "first");
    session.send("SessionStart", json!({}));
    sandbox.write("src/before.js", "the user's");
    session.prompt("why does it fail?");
    assert_eq!(
        [session.told(TEST), session.told("sh test.sh | tail"), session.told("echo x > NOTES.md")],
        ["", "", ""]
    );
    assert_eq!(session.end_turn().0, Value::Null);
    session.prompt("and now?");
    sandbox.write("src/meanwhile.js", "the user's");
    assert_eq!(session.end_turn().0, Value::Null);
    assert_eq!(session.status(), "pass");
}

#[test]
fn an_owed_check_is_reminded_once_and_the_verdict_is_shown_when_it_changes() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    session.all(&[FIX]);
    assert_eq!(
        session.status(),
        "unproven",
        "a verdict in the middle of a turn is about the files as they are"
    );
    let reminder = session.end_turn();
    assert_eq!(reminder.decision(), "block");
    assert!(
        reminder.text().contains("- `sh test.sh` must pass")
            && reminder.text().contains("RULES.md:4"),
        "{reminder:?}"
    );
    assert!(session.shown().starts_with("skillspec: unproven for AGENTS.spec.yml (no proof"));
    session.prompt("what did you change?");
    session.all(&["git diff"]);
    assert_eq!(session.shown(), "");

    session.prompt("test it");
    session.all(&[TEST]);
    assert_eq!(session.shown(), "skillspec: pass for AGENTS.spec.yml (2 of 2 met: 2 observed)");
    session.prompt("more");
    session.all(&["echo good too > src/lib.js"]);
    assert!(session.end_turn().text().contains("src/lib.js changed after it ran"));
    assert_eq!(rows(&sandbox, "stop_reminded").len(), 2);
}

#[test]
fn a_change_that_was_undone_owes_nothing() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    session.all(&[FIX, TEST, "git checkout src"]);
    assert_eq!(session.end_turn().0, Value::Null);
}

#[test]
fn the_users_later_edit_takes_the_pass_away_without_a_reminder() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    session.all(&[FIX, TEST]);
    assert!(session.shown().contains("pass"));
    sandbox.write("src/lib.js", "bad again");
    session.prompt("what is this?");
    session.all(&["cat src/lib.js"]);
    assert!(session.shown().contains("unproven"));
}

#[test]
fn a_forbid_is_only_claimed_after_a_program_that_cannot_be_seen_into() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    assert_eq!(session.line("std.push"), "pass | observed | kept while the hook watched");
    session.pretend("make release", 0);
    assert_eq!(
        session.line("std.push"),
        "pass | claimed | not seen broken; skillspec cannot see the effects of `make release`"
    );
}

#[test]
fn the_agent_cannot_loosen_the_guard() {
    let sandbox = project();
    let (claude, codex) = (Session::prompted(&sandbox), Session::new(&sandbox, "codex", "second"));
    for line in [
        "rm AGENTS.spec.yml",
        "echo '[params]' > skillspec.toml",
        "skillspec progress abort --reason x",
    ] {
        assert_eq!(
            [claude.before(line).decision(), codex.before(line).decision()],
            ["ask", "deny"],
            "{line}"
        );
    }
    assert!(claude.shell("skillspec progress finish").exits(1).stderr.contains("is a guard's"));
    claude.prompt("<task-notification>skillspec stop");
    claude.send("UserPromptSubmit", json!({ "prompt": "skillspec stop", "agent_id": "helper" }));
    claude.prompt("what does skillspec stop do?");
    sandbox.shell("rm .skillspec/open/*").ok();
    assert_eq!(claude.before("git push").decision(), "deny");
}

#[test]
fn the_users_prompt_ends_the_runs_of_both_modes_for_that_session_alone() {
    let sandbox = project();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/ship"), "ship");
    let (session, other) =
        (Session::prompted(&sandbox), Session::new(&sandbox, "claude", "second"));
    assert!(session.shell(crate::session::START).ok().stdout.contains("[enforced]"));
    session.advance();
    assert!(session.prompt(" Skillspec stop.\n").text().starts_with("skillspec has ended 2 runs"));
    assert!(session.shown().contains("has ended 2 runs"));
    session.prompt("now push");
    assert_eq!(
        [session.before("git push").decision(), other.before("git push").decision()],
        ["pass", "deny"]
    );
}

#[test]
fn aborting_from_a_terminal_ends_the_guard_too() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    session.user("skillspec progress abort --reason stop").ok();
    assert_eq!(
        [session.before("git push").decision(), session.before("git push").decision()],
        ["pass"; 2]
    );
}

#[test]
fn observing_says_nothing_to_the_agent_and_shows_the_user_the_verdict() {
    let sandbox = project();
    let mut session = Session::new(&sandbox, "claude", "first");
    session.mode = "observe";
    session.prompt("fix it");
    session.pretend("git push", 0);
    assert_eq!([session.told(FIX), session.told("sh test.sh | tail")], ["", ""]);
    assert_eq!(
        session.shown(),
        "skillspec: fail for AGENTS.spec.yml (`std.push`: broken; and 1 more)"
    );
}

#[test]
fn an_edited_or_broken_contract_is_followed_and_never_silently() {
    let sandbox = project();
    let (session, contract) = (Session::prompted(&sandbox), sandbox.read("AGENTS.spec.yml"));
    session.end_turn();
    sandbox.write("AGENTS.spec.yml", contract.replace("[std.push]", "[std.push, std.publish]"));
    session.prompt("publish");
    assert_eq!(session.before("npm publish").decision(), "deny");
    assert!(session.shown().contains("AGENTS.spec.yml has changed, and its new rules hold"));

    sandbox.write("AGENTS.spec.yml", "schema: [");
    session.prompt("publish");
    assert_eq!(session.before("npm publish").decision(), "deny");
    assert!(session.shown().contains("its earlier rules still hold"));
    let other = Session::new(&sandbox, "claude", "second");
    assert!(other.prompt("hello").text().starts_with("skillspec is not enforcing AGENTS.spec.yml"));
    assert!(other.shown().contains("`skillspec validate AGENTS.spec.yml`"));
}

#[test]
fn a_guard_outlasts_a_break_and_is_closed_a_week_after_its_session() {
    let sandbox = project();
    let (session, later) =
        (Session::prompted(&sandbox), Session::new(&sandbox, "claude", "second"));
    session.minutes.set(600);
    assert_eq!(session.before("git push").decision(), "deny");
    later.minutes.set(8 * 24 * 60);
    later.prompt("hello");
    assert_eq!((rows(&sandbox, "run_sealed").len(), session.status()), (1, json!("pass")));
    assert_eq!(sandbox.shell("ls .skillspec/open").stdout.lines().count(), 1);
    assert_eq!(session.before("git push").decision(), "deny");
}

#[test]
fn a_guard_run_gives_a_receipt_for_the_commit_that_it_checked() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    session.all(&[FIX, TEST, "git commit -qam fix"]);
    session.end_turn();
    session.user("skillspec trace export --out ../receipt.json && skillspec trace verify ../receipt.json").ok();
    session
        .user(
            "echo x > src/lib.js && git commit -qam more && skillspec trace verify ../receipt.json",
        )
        .exits(1);
}

#[test]
fn the_stored_guard_run_opens() {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/stored/run-guard"), "run");
    let report = sandbox.run(["trace", "align", "run", "--json"]).ok().json();
    assert_eq!(crate::session::grade(&report, "tests"), "observed");
}
