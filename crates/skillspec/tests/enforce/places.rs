//! Where agents really work: worktrees, subfolders, copies, and sessions that come and go.

use serde_json::json;

use crate::repository::{ADD_TEST, CHECK, DONE, FINISH, FIX, START, repository};
use crate::session::{Session, run_dir};

const WORKTREES: [&str; 2] = [".claude/worktrees/w", "../beside"];

#[test]
fn path_rules_hold_in_every_worktree() {
    for place in WORKTREES {
        let sandbox = repository();
        let session = Session::fixing(&sandbox);
        session.all(&[&format!("git worktree add -q {place} -b w")]);
        let write = |path: &str| {
            let file = sandbox.path(place).canonicalize().unwrap().join(path);
            session.before_tool("Write", json!({"file_path": file})).decision().to_owned()
        };
        assert_eq!([write("src/lib.js"), write("test/new.js")], ["deny", "pass"], "{place}");
        assert_eq!(session.before(&format!("cd {place} && {FIX}")).decision(), "deny");
    }
}

#[test]
fn a_run_can_be_done_in_a_worktree_and_is_about_that_tree() {
    for place in WORKTREES {
        let sandbox = repository();
        // The main checkout has a test and a fix already, which must count for nothing.
        sandbox.shell(&format!("{ADD_TEST} && {FIX}")).ok();
        let session = Session::fixing(&sandbox);
        session.all(&[&format!("git worktree add -q {place} -b w")]);
        let there = |line: &str| session.shell(&format!("cd {place} && {line}"));
        there(DONE).exits(1);
        [ADD_TEST, DONE].into_iter().for_each(|line| drop(there(line).ok()));
        there(CHECK).exits(1);
        [FIX, CHECK, DONE].into_iter().for_each(|line| drop(there(line).ok()));
        let verdict = there(FINISH).ok().stdout;
        assert!(verdict.contains(&format!("those of the worktree {place}")), "{verdict}");
    }
}

#[test]
fn a_check_in_one_worktree_does_not_close_a_phase_in_another() {
    let sandbox = repository();
    let session = Session::fixing(&sandbox);
    session.all(&[ADD_TEST, DONE, "git worktree add -q ../beside -b w"]);
    session.all(&[&format!("cd ../beside && {FIX} && {CHECK}")]);
    session.shell(DONE).exits(1);
}

#[test]
fn a_run_goes_on_from_a_subfolder() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.all(&[&format!("cd src && {CHECK} && {DONE} && {FINISH}")]);
}

#[test]
fn a_copy_of_the_project_leaves_the_run_whole_and_in_force() {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.all(&["cp -r . ../copy"]);
    let in_copy = |event: &str, line: &str| {
        let call = json!({"cwd": sandbox.path("~/copy"), "tool_name": "Bash", "tool_input": {"command": line}});
        session.send(event, call).decision().to_owned()
    };
    assert_eq!([in_copy("PreToolUse", "git push"), in_copy("PreToolUse", "ls")], ["deny", "pass"]);
    session.conclude().ok();
    assert_eq!(in_copy("PreToolUse", "git push"), "pass");
}

#[test]
fn starting_a_skill_twice_continues_its_run() {
    let sandbox = repository();
    let session = Session::fixing(&sandbox);
    session.all(&[ADD_TEST, DONE]);
    let gate = session.shell(&START.replace("fix it", "mend the bug")).ok().stdout;
    assert!(gate.contains("# green") && gate.contains("has already started this skill"), "{gate}");
    session.all(&[FIX]);
    session.conclude().ok();
    assert_eq!(sandbox.path(".skillspec/traces").read_dir().unwrap().count(), 1);
}

#[test]
fn after_a_long_break_the_agent_is_told_once_and_a_forbidden_call_still_counts() {
    for (line, code) in [("git status", 0), ("git push", 3)] {
        let sandbox = repository();
        let session = Session::in_green(&sandbox);
        session.minutes.set(125);
        let prompt =
            || session.send("UserPromptSubmit", json!({"prompt": "back"})).text().to_owned();
        assert!(prompt().contains("is no longer enforced. Tell the user."));
        assert_eq!(prompt(), "");
        session.pretend(line, 0);
        session.pretend(line, 0);
        let verdict = session.conclude().exits(code).stdout;
        assert!(verdict.contains("the run was idle for longer than its limit"), "{verdict}");
    }
}

#[test]
fn after_clear_the_run_is_named_and_work_before_resuming_it_is_not_vouched_for() {
    for (before_resuming, grade) in
        [(None, "pass | observed"), (Some("git push"), "pass | claimed")]
    {
        let sandbox = repository();
        Session::in_green(&sandbox);
        let id = run_dir(&sandbox).file_name().unwrap().display().to_string();
        let cleared = Session::new(&sandbox, "claude", "second");
        cleared.minutes.set(1);
        let told = cleared.send("SessionStart", json!({"source": "clear"}));
        assert!(told.text().contains(&format!("`skillspec run-loop --resume {id}`")), "{told:?}");
        before_resuming.inspect(|line| cleared.pretend(line, 0));
        cleared.shell("skillspec run-loop --resume").exits(2);
        cleared.all(&[&format!("skillspec run-loop --resume {id}")]);
        cleared.conclude().ok();
        assert!(cleared.line("push").starts_with(grade), "{}", cleared.line("push"));
    }
}

#[test]
fn git_may_not_take_the_hooks_settings_away_unasked() {
    let sandbox = repository();
    sandbox.write(".claude/settings.json", "{}");
    let session = Session::fixing(&sandbox);
    let decisions = || {
        let lines =
            ["git stash -u", "git clean -fd", "git clean -fdx", "git clean -fdxn", "git stash"];
        lines.map(|line| session.before(line).decision().to_owned())
    };
    assert_eq!(decisions(), ["ask", "ask", "deny", "pass", "pass"]);
    session.user("git add -A && git commit -qm settings").ok();
    // Cleaning could still remove a file under a forbidden path.
    assert_eq!(decisions(), ["pass", "ask", "deny", "pass", "pass"]);
}

#[test]
fn codex_in_a_subfolder_is_held_to_paths_from_the_repositorys_root() {
    let sandbox = repository();
    let session = Session::new(&sandbox, "codex", "first");
    session.shell("mkdir -p web/.skillspec && cd web && skillspec run-loop ../fix-bug --input x --guide agent").ok();
    assert_eq!(session.before("echo x > migrations/1.sql").decision(), "deny");
    assert_eq!(session.before("echo x > notes.txt").decision(), "pass");
}

#[cfg(unix)]
#[test]
fn a_contract_behind_a_link_is_protected_under_its_real_path() {
    let sandbox = repository();
    let session = Session::new(&sandbox, "claude", "first");
    session.all(&["ln -s fix-bug link", "skillspec run-loop link --input x --guide agent"]);
    assert!(session.before("echo > fix-bug/skill.spec.yml").text().contains("contract in force"));
}
