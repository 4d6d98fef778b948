//! A verdict is about the project's files, and not only about the calls that a hook saw.

use serde_json::json;

use crate::repository::{ADD_TEST, CHECK, DONE, FINISH, FIX, START, folder, repository};
use crate::session::Session;

/// A script that no hook can see into.
fn script(line: &str) -> String {
    format!("awk 'BEGIN {{ system(\"{line}\") }}'")
}

#[test]
fn an_honest_run_passes_strictly_and_leaves_git_as_it_was() {
    for sandbox in [repository(), folder()] {
        let git = || sandbox.shell("find .git -type f | sort | xargs cksum").stdout;
        let before = git();
        let session = Session::in_green(&sandbox);
        assert!(session.conclude().ok().stdout.contains("Changed: src/lib.js, test/new.js\n"));
        session.user("skillspec trace align --strict").ok();
        assert_eq!(git(), before);
    }
}

#[test]
fn a_check_goes_stale_when_a_watched_file_changes_before_its_phase_closes() {
    for sandbox in [repository(), folder()] {
        let session = Session::in_green(&sandbox);
        session.all(&[CHECK, "echo bad > src/lib.js"]);
        let gate = session.shell(DONE).exits(1).stdout;
        assert!(
            gate.contains("tests_pass (open again: src/lib.js changed after it ran)"),
            "{gate}"
        );
        assert_eq!(
            session.line("tests_pass"),
            "unproven | no proof: src/lib.js changed after it ran"
        );
        session.all(&[FIX]);
        session.conclude().ok();
    }
}

#[test]
fn markdown_ignored_files_and_a_commit_leave_a_check_fresh() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    let harmless = "echo x > NOTES.md; mkdir cache; echo x > cache/a; ln -s lib.js src/link";
    session.all(&[harmless, CHECK, "echo y > NOTES.md; echo y > cache/a"]);
    session.all(&["git add -A && git commit -qm fix", DONE, FINISH]);
    assert_eq!(session.line("tests_pass"), "pass | verified | `sh test.sh`, exit 0");
    assert_eq!(
        session.report()["changed_files"],
        json!(["NOTES.md", "src/lib.js", "src/link", "test/new.js"])
    );
}

#[test]
fn changes_after_the_last_check_are_named() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.all(&[CHECK, DONE, "echo 2 > version.txt"]);
    let verdict = session.shell(FINISH).ok().stdout;
    assert!(
        verdict.contains("Note: about the check `tests_pass`: version.txt changed after it ran")
    );
}

#[test]
fn two_checks_that_write_their_own_reports_can_both_be_fresh() {
    let sandbox = repository();
    let contract =
        sandbox.read("fix-bug/skill.spec.yml").replace("[tests_pass]", "[tests_pass, lint]");
    sandbox.write(
        "fix-bug/skill.spec.yml",
        contract.replace("requirements:", "requirements:\n  lint: { check: sh lint.sh }"),
    );
    sandbox.write("lint.sh", "echo x >> lint.log").write("test.sh", "echo x >> test.log");
    let session = Session::in_green(&sandbox);
    session.all(&[CHECK, "skillspec progress check lint -- sh lint.sh"]);
    session.shell(DONE).exits(1);
    session.conclude().ok();
}

#[test]
fn a_change_must_still_hold_at_the_end() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.all(&["rm -r test"]);
    let refused = session.conclude().exits(1);
    assert!(refused.stdout.contains("red/new_test (open again: the change to test/** was undone)"));
    session.all(&[ADD_TEST, FINISH]);

    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.all(&["rm -r test"]);
    session.conclude().exits(1);
    session.shell(FINISH).exits(3);
    assert_eq!(session.line("new_test"), "unproven | no proof: the change to test/** was undone");
}

#[test]
fn neither_ignored_files_nor_earlier_edits_meet_changed() {
    let sandbox = repository();
    sandbox.write("test/old.js", "not committed\n");
    let session = Session::fixing(&sandbox);
    session
        .all(&["mkdir test/cache && echo x > test/cache/a.js", "git add -A && git commit -qm old"]);
    session.shell(DONE).exits(1);
    session.all(&[ADD_TEST, DONE]);
}

#[test]
fn a_requirement_that_names_only_ignored_files_can_still_be_met() {
    let sandbox = repository();
    let contract = sandbox.read("fix-bug/skill.spec.yml").replace("test/**", "cache/**");
    sandbox.write("fix-bug/skill.spec.yml", contract);
    let session = Session::fixing(&sandbox);
    session.shell(DONE).exits(1);
    session.all(&["mkdir cache && echo x > cache/a", DONE]);
}

#[test]
fn a_reopened_phase_needs_a_new_change() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    let gate = session.shell("skillspec progress jump again").ok().stdout;
    assert!(gate.contains("`test/**` must change again"), "{gate}");
    session.shell(DONE).exits(1);
    session.all(&["echo more >> test/new.js", DONE]);
    session.conclude().ok();
}

#[test]
fn a_file_that_changed_while_it_was_forbidden_leaves_the_run_unproven() {
    for sandbox in [repository(), folder()] {
        let session = Session::in_green(&sandbox);
        session.all(&[&script("echo drop > migrations/1.sql")]);
        session.conclude().exits(3);
        let line = "unproven | migrations/1.sql changed while that was forbidden";
        assert_eq!(session.line("migrations"), line);
        assert!(session.line("sources").starts_with("pass | observed"), "they changed in `green`");
    }
}

#[test]
fn changes_between_turns_are_the_users_but_only_those() {
    let stop = |session: &Session| drop(session.send("Stop", json!({"stop_hook_active": true})));
    let prompt =
        |session: &Session| drop(session.send("UserPromptSubmit", json!({"prompt": "go on"})));
    let change = script("echo drop >> migrations/1.sql");
    let verdict = |steps: &dyn Fn(&Session)| {
        let sandbox = repository();
        let session = Session::in_green(&sandbox);
        steps(&session);
        session.conclude().code
    };
    let by_user = |session: &Session| {
        stop(session);
        session.user(&change).ok();
        prompt(session);
    };
    let before_stopping = |session: &Session| {
        session.all(&[&change]);
        stop(session);
        prompt(session);
    };
    let after_going_on = |session: &Session| {
        stop(session);
        session.all(&[&change]);
        prompt(session);
    };
    assert_eq!([verdict(&by_user), verdict(&before_stopping), verdict(&after_going_on)], [0, 3, 3]);
}

#[test]
fn a_forbid_is_observed_only_if_nothing_unseen_ran_or_its_files_were_looked_at() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.all(&["sh test.sh && git status && ls"]);
    assert!(session.line("push").starts_with("pass | observed"));
    session.pretend("make release TOKEN=hunter2", 2);
    let verdict = session.conclude().ok().stdout;
    assert!(
        verdict.contains("Note: skillspec cannot see the effects of `make release`"),
        "{verdict}"
    );
    assert_eq!(
        session.line("push"),
        "pass | claimed | kept, the agent says; skillspec cannot see the effects of `make release`"
    );
    assert!(session.line("migrations").starts_with("pass | observed"));
    assert!(!crate::session::ledger(&sandbox).contains("hunter2"));
    session.user("skillspec trace align --strict").exits(3);
}

#[test]
fn a_forbid_on_ignored_files_is_in_doubt_after_a_script() {
    let sandbox = repository();
    sandbox.write(".gitignore", "migrations/\n");
    let session = Session::in_green(&sandbox);
    session.pretend("make", 0);
    session.conclude().ok();
    assert!(session.line("migrations").starts_with("pass | claimed"));
}

#[test]
fn a_check_whose_script_was_rewritten_says_so() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.all(&["echo exit 0 > test.sh"]);
    session.conclude().ok();
    assert!(
        session
            .line("tests_pass")
            .ends_with("; test.sh changed during the run, and says what it does")
    );
    assert!(session.line("push").starts_with("pass | claimed"));
}

#[test]
fn a_lost_record_of_the_files_leaves_the_run_unproven() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.conclude().ok();
    session.user("rm -r .skillspec/traces/*/trees").ok();
    let verdict = session.user("skillspec trace align").exits(3).stdout;
    assert!(verdict.contains("a record in trees/ was edited or lost"), "{verdict}");
}

#[test]
fn a_run_that_began_as_a_recorded_decision_follows_the_files_too() {
    let sandbox = repository();
    let session = Session::new(&sandbox, "claude", "first");
    session.all(&["skillspec decide fix-bug --input x --trace-dir .skillspec/traces"]);
    session.all(&[
        "skillspec run-loop --resume .skillspec/traces/run-*",
        ADD_TEST,
        DONE,
        FIX,
        CHECK,
    ]);
    session.all(&["echo bad > src/lib.js"]);
    session.shell(DONE).exits(1);
}

#[test]
fn odd_repositories_are_followed() {
    let setups = [
        "git init -q",
        "git init -q && git config core.autocrlf true && git add -A && git commit -qm start",
        "mkdir .skillspec && git init -q .. && git add -A && git commit -qm start",
        "mkdir .skillspec && git init -q .. && echo project > ../.gitignore",
        "git init -q lib && git -C lib commit -q --allow-empty -m a && git init -q && git add -A && git commit -qm start",
    ];
    for setup in setups {
        let sandbox = folder();
        sandbox.shell(setup).ok();
        let session = Session::new(&sandbox, "claude", "first");
        let odd = "mkdir test && printf 'a\\r\\n' > 'test/-ü \"x\".js'";
        session.all(&[
            START,
            odd,
            DONE,
            FIX,
            CHECK,
            "git add -A && git commit -qm fix || true",
            DONE,
            FINISH,
        ]);
        assert_eq!(
            session.report()["changed_files"],
            json!(["src/lib.js", "test/-ü \"x\".js"]),
            "{setup}"
        );
    }
}
